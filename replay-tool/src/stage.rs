//! Where the command's worlds come from, so that `LOCKJOINT_SIMD` reaches all of them, and how a scene drives one.

use std::env;

use lockjoint_sim::scene::{Event, Scene};
use lockjoint_sim::{Edit, Error, World};

use crate::console::Progress;
use crate::failure::{Failure, Result};
use crate::scripting::Scripting;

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

/// Applies the scripts' edits and then this tick's events, in the order that a host would, and steps. An event that no
/// longer applies does nothing; `told` hears of each edit.
pub fn advance(scene: &Scene, scripted: &[Edit], world: &mut World, mut told: impl FnMut(&Edit, Option<Error>)) {
    for edit in scripted.iter().chain(scene.events_at(world.tick()).iter().map(Event::edit)) {
        told(edit, world.apply(edit).err());
    }
    world.step();
}

/// Plays the scene with its scripts, and gives every edit that applied: what a client would be sent.
pub fn rehearse(scene: &Scene, ticks: u64) -> Result<Vec<(u64, Edit)>> {
    let (mut world, mut scripting, mut log) = (prepared(scene.world()), Scripting::new(scene), Vec::new());
    let mut progress = Progress::new("rehearsing", ticks);
    for tick in 0..ticks {
        let scripted = scripting.edits(&world, &progress)?;
        advance(scene, &scripted, &mut world, |edit, error| log.extend(error.is_none().then(|| (tick, edit.clone()))));
        progress.reach(tick + 1);
    }
    Ok(log)
}
