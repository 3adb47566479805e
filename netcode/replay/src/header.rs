//! What a replay says about itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use lockjoint_rules::bytes::{Reader, encode};
use lockjoint_rules::runner::Runner;
use lockjoint_rules::time::Pace;
use lockjoint_rules::{GameId, PlayerId, Rules};
use lockjoint_sim::stored::{Sections, put_bytes, put_value};
use serde::{Deserialize, Serialize};

use super::chunk::{Flaw, OPTIONAL};
use super::counts::require_few_notes;

/// How much a replay stores for each tick, besides the log and the hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Level {
    /// A hash of the game's edits. It is the smallest, and playing it needs the game's code. A plain run has no
    /// game, so it is recorded at [`Edits`](Self::Edits) instead.
    Inputs,
    /// The game's edits, so that it plays without the game's code, and a [`Track`](super::Track) of poses, so that it can
    /// be watched under any later simulation.
    #[default]
    Edits,
    /// The edits and the state that changed, so that a difference can be named even where it cannot be reproduced.
    Full,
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
    /// The id under which the match began, so it is the same in all its replays, whatever
    /// [handovers](super::Replay::handovers) follow. `None` for a plain run.
    pub session: Option<u64>,
    /// What recorded it.
    pub recorded_by: RecordedBy,
    /// Who was playing on that machine when the recording began.
    pub players: Vec<PlayerId>,
    /// `None` for a plain run.
    pub game: Option<GameId>,
    /// Whatever the recorder's owner added.
    pub metadata: BTreeMap<String, String>,
    /// Whether it was [trimmed](super::Replay::trim) out of another. It is then compared with any replay where they overlap.
    pub is_trimmed: bool,
    pub(crate) config: Vec<u8>,
}

// The two versions come first in every format. These sections follow.
const LEVEL: u8 = 1;
const TICK_RATE: u8 = 2;
const SESSION: u8 = 3;
const RECORDED_BY: u8 = 4;
const PLAYERS: u8 = 5;
const GAME: u8 = 6;
const METADATA: u8 = 7;
const CONFIG: u8 = 8;
const TRIMMED: u8 = OPTIONAL | 9;
const FIRST_UNKNOWN: u8 = 9;

impl Header {
    /// Whether the two may each hold part of one history, so that only the ticks of both can be compared.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.session.is_some() && self.session == other.session || self.is_trimmed || other.is_trimmed
    }

    pub(crate) fn write(&self) -> Vec<u8> {
        let mut out = encode(&(self.format_version, self.simulation_version));
        put_value(&mut out, LEVEL, &self.level);
        put_value(&mut out, TICK_RATE, &self.tick_rate);
        put_value(&mut out, SESSION, &self.session);
        put_value(&mut out, RECORDED_BY, &self.recorded_by);
        put_value(&mut out, PLAYERS, &self.players);
        put_value(&mut out, GAME, &self.game.as_ref().map(|GameId { id, rules_version, .. }| (id, rules_version)));
        put_value(&mut out, METADATA, &self.metadata);
        put_bytes(&mut out, CONFIG, &self.config);
        put_value(&mut out, TRIMMED, &self.is_trimmed);
        out
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        let mut reader = Reader(bytes);
        let (format_version, simulation_version) = reader.value()?;
        let sections = Sections::read(reader.0, FIRST_UNKNOWN)?;
        require_few_notes(sections.bytes(METADATA))?;
        Ok(Self {
            format_version,
            simulation_version,
            level: sections.value(LEVEL)?,
            tick_rate: sections.value(TICK_RATE)?,
            session: sections.value(SESSION)?,
            recorded_by: sections.value(RECORDED_BY)?,
            players: sections.value(PLAYERS)?,
            game: sections.value::<Option<(String, _)>>(GAME)?.map(|(id, version)| GameId::new(id, version)),
            metadata: sections.value(METADATA)?,
            is_trimmed: sections.value(TRIMMED)?,
            config: sections.bytes(CONFIG).to_vec(),
        })
    }
}

/// The part of a header that the recording machine supplies.
#[derive(Default)]
#[doc(hidden)]
#[expect(missing_debug_implementations, reason = "rules have none")]
pub struct Origin {
    pub tick_rate: u32,
    pub session: Option<u64>,
    pub recorded_by: RecordedBy,
    pub players: Vec<PlayerId>,
    pub game: Option<GameId>,
    /// They describe the game's values.
    pub rules: Option<Arc<dyn Rules>>,
    pub config: Vec<u8>,
    pub is_trimmed: bool,
}

#[doc(hidden)]
impl Origin {
    pub fn host(session: u64, pace: Pace, runner: &Runner) -> Self {
        Self { recorded_by: RecordedBy::Host, ..Self::client(session, &[], pace, runner) }
    }

    /// A spectator has no `players`.
    pub fn client(session: u64, players: &[PlayerId], pace: Pace, runner: &Runner) -> Self {
        Self {
            tick_rate: pace.0,
            session: Some(session),
            recorded_by: if players.is_empty() { RecordedBy::Spectator } else { RecordedBy::Client },
            players: players.to_vec(),
            game: Some(runner.rules.id()),
            rules: Some(runner.rules.clone()),
            config: runner.config.clone(),
            is_trimmed: false,
        }
    }
}
