//! The game whose logic the commands can run, behind an interface without generics.

use lockjoint_netcode::Game;
use lockjoint_netcode::replay::{Recording, Replay, ReplayError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::playground::Playground;

/// Reads one of the game's values from its bytes, and writes it as JSON.
pub type ToJson = fn(&[u8]) -> Option<String>;

#[derive(Clone, Copy)]
pub struct Code {
    pub id: &'static str,
    /// Whether another game's replay is checked for its physics alone. A game's own binary refuses it instead, since a
    /// changed `Game::ID` would otherwise turn off the check of its logic.
    pub takes_other_games: bool,
    pub attach: fn(&mut Replay) -> Result<(), ReplayError>,
    pub rerecord: fn(&Replay, Recording) -> Result<(), ReplayError>,
    /// An input's bytes as JSON.
    pub input: ToJson,
    /// A command's bytes as JSON.
    pub command: ToJson,
}

impl Code {
    pub fn of<G: Game>() -> Self {
        Self {
            id: G::ID,
            takes_other_games: false,
            attach: Replay::attach_game::<G>,
            rerecord: Replay::rerecord_game::<G>,
            input: as_json::<G::Input>,
            command: as_json::<G::Command>,
        }
    }

    /// That of the `lockjoint` command.
    pub fn stock() -> Self {
        Self { takes_other_games: true, ..Self::of::<Playground>() }
    }

    /// Whether the replay is of this game, under any version of its rules.
    pub fn knows(&self, replay: &Replay) -> bool {
        replay.header().game.as_ref().is_some_and(|game| game.id == self.id)
    }
}

fn as_json<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<String> {
    let (value, rest) = postcard::take_from_bytes::<T>(bytes).ok()?;
    serde_json::to_string(&value).ok().filter(|_| rest.is_empty())
}
