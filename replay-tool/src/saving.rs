//! Writing one state to a file, as a snapshot or a scene.

use std::path::Path;

use lockjoint_sim::{World, scene};

use crate::contents::Contents;
use crate::failure::{Failure, Result};
use crate::output::Output;

pub fn open(path: &Path) -> Result<Output> {
    Output::create_for(saved_as(path), path)
}

pub fn save(world: &World, output: Output) -> Result<()> {
    let bytes = match saved_as(output.path()) {
        Contents::Scene => scene::try_to_json(world)?.into_bytes(),
        _ => world.save().try_to_bytes().map_err(|error| Failure::about(output.path(), error))?,
    };
    output.fill(&bytes)
}

fn saved_as(path: &Path) -> Contents {
    let ending = path.extension().unwrap_or_default();
    let is_json = ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc");
    if is_json { Contents::Scene } else { Contents::Snapshot }
}
