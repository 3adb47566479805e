//! Scene files: what they mean, the forms that they may take, how wrong ones are refused, and saving.

#![cfg(feature = "scene")]

mod errors;
mod events;
mod files;
mod forms;
mod materials;
mod obj;
mod objects;
mod saving;
mod shapes;

use std::fs;
use std::path::{Path, PathBuf};

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Object, World};

const BALL: &str = r#""shape": { "type": "sphere", "radius": 0.5 }"#;

/// Reads a scene in which the word `BALL` stands for a shape.
fn scene(text: &str) -> Scene {
    text.replace("BALL", BALL).parse().unwrap_or_else(|error| panic!("{error}"))
}

fn named(world: &World, name: &str) -> Object {
    world.named(name).next().unwrap_or_else(|| panic!("nothing is named {name}")).to_object()
}

/// The world after `ticks` steps, with the scene's events applied on the way.
fn played(scene: &Scene, ticks: u64) -> World {
    let mut world = scene.world();
    for tick in 0..ticks {
        for event in scene.events_at(tick) {
            world.apply(event.edit()).unwrap();
        }
        world.step();
    }
    world
}

/// Writes a file in the folder that cargo keeps for tests.
fn file(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}
