//! What a replay says about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bytes::{Malformed, Reader, encode};
use crate::game::Game;
use crate::player::PlayerId;
use crate::time::Pace;

/// How much a replay stores for each tick, besides the log and the hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Level {
    /// A hash of the game's edits. It is the smallest, and playing it needs the game's code. A plain run has no
    /// game, so it is recorded at [`Edits`](Self::Edits) instead.
    Inputs,
    /// The game's edits, so that it plays without the game's code.
    #[default]
    Edits,
    /// The edits and the state that changed, so that a difference can be named even where it cannot be reproduced.
    Full,
}

/// Which game a replay is of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameId {
    /// Its [`Game::ID`].
    pub id: String,
    /// Its [`Game::RULES_VERSION`].
    pub rules_version: u32,
}

impl GameId {
    pub(super) fn of<G: Game>() -> Self {
        Self { id: G::ID.into(), rules_version: G::RULES_VERSION }
    }
}

/// What kind of machine recorded a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RecordedBy {
    /// A world that was stepped without a session.
    #[default]
    Run,
    /// A session's host.
    Host,
    /// A client with one or more players.
    Client,
    /// A client with none.
    Spectator,
}

/// The facts at the front of a replay. Its text comes from the file, so escape it for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The version of the file's layout.
    pub format_version: u32,
    /// The version of the physics that recorded it.
    pub simulation_version: u32,
    /// How much it stores.
    pub level: Level,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The same in all replays of one session. `None` for a plain run.
    pub session: Option<u64>,
    /// What recorded it.
    pub recorded_by: RecordedBy,
    /// Who was playing on that machine when the recording began.
    pub players: Vec<PlayerId>,
    /// `None` for a plain run.
    pub game: Option<GameId>,
    /// Whatever the recorder's owner added.
    pub metadata: BTreeMap<String, String>,
    pub(super) config: Vec<u8>,
}

impl Header {
    pub(super) fn write(&self) -> Vec<u8> {
        let Self { level, tick_rate, session, recorded_by, players, game, metadata, config, .. } = self;
        let versions = (self.format_version, self.simulation_version);
        encode(&(versions, level, tick_rate, session, recorded_by, players, game, metadata, config))
    }

    /// Ignores what follows the fields that it knows.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let (
            (format_version, simulation_version),
            level,
            tick_rate,
            session,
            recorded_by,
            players,
            game,
            metadata,
            config,
        ) = Reader(bytes).value()?;
        Ok(Self {
            format_version,
            simulation_version,
            level,
            tick_rate,
            session,
            recorded_by,
            players,
            game,
            metadata,
            config,
        })
    }
}

/// The part of a header that the recording machine supplies.
#[derive(Default)]
pub(crate) struct Origin {
    pub tick_rate: u32,
    pub session: Option<u64>,
    pub recorded_by: RecordedBy,
    pub players: Vec<PlayerId>,
    pub game: Option<GameId>,
    pub config: Vec<u8>,
}

impl Origin {
    pub fn host<G: Game>(session: u64, pace: Pace, config: &G::Config) -> Self {
        Self { recorded_by: RecordedBy::Host, ..Self::client::<G>(session, &[], pace, config) }
    }

    /// A spectator has no `players`.
    pub fn client<G: Game>(session: u64, players: &[PlayerId], pace: Pace, config: &G::Config) -> Self {
        Self {
            tick_rate: pace.0,
            session: Some(session),
            recorded_by: if players.is_empty() { RecordedBy::Spectator } else { RecordedBy::Client },
            players: players.to_vec(),
            game: Some(GameId::of::<G>()),
            config: encode(config),
        }
    }
}
