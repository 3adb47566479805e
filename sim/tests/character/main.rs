//! The character controller through the public API. Right answers come from geometry and mechanics, in `f64`.

#![allow(clippy::disallowed_types)]

mod rig;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

mod air;
mod bodies;
mod holding;
mod movers;
mod promises;
mod ragdolls;
mod shoving;
mod stepped;
mod walking;
