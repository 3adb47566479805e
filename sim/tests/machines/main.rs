//! Joints that meet contacts, through the public API. Right answers come from theory, worked out in `f64`.

#![cfg(feature = "scene")]
#![allow(clippy::disallowed_types)]

mod meter;
mod random;
mod rig;
#[allow(dead_code)]
#[path = "../engine/scenes.rs"]
mod scenes;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

mod balls;
mod breaking;
mod carriers;
mod cars;
mod chains;
mod energy;
mod fixtures;
mod impacts;
mod locks;
mod motors;
mod ragdolls;
mod solvers;
mod springs;
mod stacks;
mod turning;
