//! Queries and debug drawing through the public API, against theory and a model in `f64`.

#![allow(clippy::disallowed_types)]

mod model;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

mod casts;
mod drawing;
mod promises;
mod rays;
mod truth;
