//! `lockjoint schema`: the JSON Schema of scene files, for an editor to check and complete them with.

use serde_json::Value;

use crate::console::Console;
use crate::failure::{Exit, Result};

pub fn execute(console: &mut Console) -> Result<Exit> {
    let schema = lockjoint_sim::scene::schema();
    console.result(|| serde_json::from_str::<Value>(&schema).ok(), || schema.trim_end().into());
    Ok(Exit::Agreed)
}
