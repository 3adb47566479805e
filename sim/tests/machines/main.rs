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
mod conveyors;
mod energy;
mod fixtures;
mod gears;
mod impacts;
mod joint_friction;
mod locks;
mod mass;
mod materials;
mod motors;
mod one_way;
mod ragdolls;
mod six_dof;
mod solvers;
mod springs;
mod stacks;
mod turning;
mod winches;
