//! Vehicles, through the public API. Right answers come from theory, worked out in `f64`.

#![allow(clippy::disallowed_types)]

mod rig;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

mod carriers;
mod driving;
mod ground;
mod state;
mod suspension;
