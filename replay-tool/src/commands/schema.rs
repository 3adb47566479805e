//! `lockjoint schema`: the JSON Schema of scene files, for an editor to check and complete them with.

use serde_json::Value;

use crate::console::Console;
use crate::failure::{Exit, Result};

const SCHEMA: &str = include_str!("../../assets/scene.schema.json");

pub fn execute(console: &mut Console) -> Result<Exit> {
    console.result(|| serde_json::from_str::<Value>(SCHEMA).ok(), || SCHEMA.trim_end().into());
    Ok(Exit::Agreed)
}
