//! Where the command's worlds come from, so that `LOCKJOINT_SIMD` reaches all of them, and how a scene drives one.

use std::env;

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Edit, Error, World};

use crate::failure::{Failure, Result};

const SIMD_VARIABLE: &str = "LOCKJOINT_SIMD";

/// `None` if the variable holds something unknown.
fn simd_setting() -> Option<bool> {
    match env::var_os(SIMD_VARIABLE).unwrap_or_default().to_str()?.trim().to_lowercase().as_str() {
        "" | "auto" => Some(true),
        "scalar" => Some(false),
        _ => None,
    }
}

/// A mistyped value must not let someone believe that they tested the scalar path.
pub fn check_simd_setting() -> Result<bool> {
    simd_setting().ok_or_else(|| Failure::new(format!("{SIMD_VARIABLE} can only be `scalar` or `auto`")))
}

pub fn simd_allowed() -> bool {
    simd_setting().unwrap_or(true)
}

/// Puts a new world on the path that the user chose.
pub fn prepared(mut world: World) -> World {
    world.set_simd(simd_allowed());
    world
}

/// The scene's events as plain values, in order.
pub fn timed_edits(scene: &Scene) -> Vec<(u64, Edit)> {
    scene.events().iter().map(|event| (event.tick(), event.edit().clone())).collect()
}

/// Applies this tick's events and steps. An event that no longer applies does nothing; `told` hears of each.
pub fn advance(scene: &Scene, world: &mut World, mut told: impl FnMut(&Edit, Option<Error>)) {
    for event in scene.events_at(world.tick()) {
        told(event.edit(), world.apply(event.edit()).err());
    }
    world.step();
}
