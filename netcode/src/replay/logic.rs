//! A game's code behind an interface without generics, for replays to call.

use std::collections::BTreeMap;

use lockjoint_sim::{Edit, World};
use serde_json::Value;

use super::error::ReplayError;
use crate::bytes::{Malformed, encode};
use crate::game::Game;
use crate::log::Entry;
use crate::rules::{Rules, read_game};

pub(super) trait Logic: Send {
    fn load(&mut self, state: &[u8]) -> Result<(), ReplayError>;
    fn save(&self) -> Vec<u8>;
    /// Plays a tick up to its step, and gives the edits made.
    fn run(&mut self, world: &mut World, entry: &Entry) -> Result<Vec<Edit>, ReplayError>;
    /// The leaves of a state by path. A state that has no JSON form is one leaf, of its bytes.
    fn fields(&self, state: &[u8]) -> BTreeMap<String, String>;
}

/// Makes a game's logic from a stored state and config.
pub(super) type MakeLogic = fn(&[u8], &[u8]) -> Result<Box<dyn Logic>, ReplayError>;

pub(super) fn make_logic<G: Game>(state: &[u8], config: &[u8]) -> Result<Box<dyn Logic>, ReplayError> {
    Ok(Box::new(Rules::<G>::read(state, config).map_err(other_types)?))
}

fn other_types(Malformed(why): Malformed) -> ReplayError {
    ReplayError::OtherTypes { why }
}

impl<G: Game> Logic for Rules<G> {
    fn load(&mut self, state: &[u8]) -> Result<(), ReplayError> {
        self.game = read_game(state).map_err(other_types)?;
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.game)
    }

    fn run(&mut self, world: &mut World, entry: &Entry) -> Result<Vec<Edit>, ReplayError> {
        Ok(self.play(world, entry).map_err(other_types)?.edits)
    }

    fn fields(&self, state: &[u8]) -> BTreeMap<String, String> {
        fields_of::<G>(state)
    }
}

pub(super) fn fields_of<G: Game>(state: &[u8]) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::new();
    match read_game::<G>(state).ok().and_then(|game| serde_json::to_value(game).ok()) {
        Some(value) => flatten(&value, "game".into(), &mut fields),
        None => drop(fields.insert("game".into(), format!("{state:02x?}"))),
    }
    fields
}

fn flatten(value: &Value, path: String, fields: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(map) => map.iter().for_each(|(key, value)| flatten(value, format!("{path}.{key}"), fields)),
        Value::Array(list) => {
            list.iter().zip(0_u64..).for_each(|(value, at)| flatten(value, format!("{path}[{at}]"), fields))
        }
        leaf => drop(fields.insert(path, leaf.to_string())),
    }
}
