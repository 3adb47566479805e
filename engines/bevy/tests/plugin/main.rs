//! Headless apps, on a clock that the tests turn.

mod authoring;
mod colliders;
mod hierarchy;
mod joints;
#[path = "../../examples/yard/level.rs"]
mod level;
mod loading;
mod mirror;
mod network;
mod rig;
mod rounds;
#[path = "../../examples/yard/rules.rs"]
mod rules;
mod seeing;
mod sessions;
