//! Writing a replay as it happens.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use lockjoint_rules::Description;
use lockjoint_rules::log::{Check, Entry};
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, SIMULATION_VERSION, World};

use super::chunk::{END, FORMAT_VERSION, KEYFRAME, RECONNECT, REPAIR};
use super::error::ReplayError;
use super::handover::Handover;
use super::header::{Header, Level, Origin};
use super::keyframe::{Change, Keyframe};
use super::record::{Record, hash_edits};
use super::writer::Writer;

/// The most play that a crash can lose.
const CHUNK_SECONDS: u32 = 2;
/// A chunk is also written once it holds this much, which bounds the recorder's memory.
const CHUNK_BYTES: usize = 1 << 20;
/// The same for its track. It is larger, as each chunk of track gives every moving object's pose afresh.
const TRACK_BYTES: usize = 16 << 20;
/// The most play that a seek has to simulate.
const KEYFRAME_SECONDS: u32 = 30;

/// Where to record, and how.
#[must_use]
pub struct Recording {
    pub(crate) sink: Box<dyn Write + Send>,
    pub(crate) level: Level,
    pub(crate) metadata: BTreeMap<String, String>,
}

impl Recording {
    /// Records to `sink`, which is only ever appended to, a whole chunk at a time. It needs no buffer.
    pub fn new(sink: impl Write + Send + 'static) -> Self {
        Self { sink: Box::new(sink), level: Level::default(), metadata: BTreeMap::new() }
    }

    /// How much to store. [`Level::Edits`] by default.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Adds a note to the header.
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("level", &self.level)
            .field("metadata", &self.metadata)
            .finish_non_exhaustive()
    }
}

/// Records a world that is stepped without a session. Hosts and clients have a `record` method instead.
///
/// Dropping it writes the ticks that it holds but no end mark, so the replay reads as cut short.
pub struct Recorder {
    writer: Writer,
    tick_rate: u32,
    state: State,
    /// After a resync to an earlier tick: its kind, and the tick that play has reached since.
    behind: Option<(u8, u64)>,
}

impl Recorder {
    /// Writes the header and `world` as the starting state.
    ///
    /// # Errors
    ///
    /// Writing fails, or the header or the state is [too large](ReplayError::TooLarge).
    pub fn start(recording: Recording, world: &World) -> Result<Self, ReplayError> {
        let origin = Origin { tick_rate: world.settings().tick_rate, ..Origin::default() };
        Self::start_at(recording, origin, &State { world: world.save(), game: Vec::new() })
    }

    pub(crate) fn start_at(recording: Recording, origin: Origin, state: &State) -> Result<Self, ReplayError> {
        let Recording { sink, level, metadata } = recording;
        let Origin { tick_rate, session, recorded_by, players, game, rules, config, is_trimmed } = origin;
        let level = if level == Level::Inputs && game.is_none() { Level::Edits } else { level };

        let (format_version, simulation_version) = (FORMAT_VERSION, SIMULATION_VERSION);
        let header = Header {
            format_version,
            simulation_version,
            level,
            tick_rate,
            session,
            recorded_by,
            players,
            game,
            metadata,
            is_trimmed,
            config,
        };
        let writer = Writer::start(sink, &header, (rules, Description::default()), &Keyframe::of(state))?;
        Ok(Self { writer, tick_rate, state: state.clone(), behind: None })
    }

    /// Adds a tick: the edits that applied before the step, and the world after it. [`World::record_edits`] and
    /// [`World::take_edits`] collect the edits.
    ///
    /// # Errors
    ///
    /// `after` is not one step past the last state, the tick is [too large](ReplayError::TooLarge), or writing fails.
    pub fn record_tick(&mut self, edits: &[Edit], after: &World) -> Result<(), ReplayError> {
        self.record(&Entry::default(), edits, &State { world: after.save(), game: Vec::new() })
    }

    pub(crate) fn record(&mut self, entry: &Entry, edits: &[Edit], after: &State) -> Result<(), ReplayError> {
        let reached = self.behind.map_or(self.tick(), |(_, tick)| tick);
        let (expected, given) = (reached.saturating_add(1), after.world.tick());
        if given != expected {
            return Err(ReplayError::OutOfOrder { expected, given });
        }
        if let Some((kind, _)) = self.behind {
            return self.resync(kind, after);
        }
        if let Err(error) = self.draft(entry, edits, after) {
            // Half a tick has been drafted, so only those before it can still be written.
            let _ = self.writer.write_ticks();
            self.writer.sink.close();
            return Err(error.into());
        }
        self.state.clone_from(after);
        // Keyframes fall on the same ticks in every replay, so that two can be compared there.
        let every = |seconds: u32| given.is_multiple_of(u64::from(seconds) * u64::from(self.tick_rate));
        let (is_chunk, is_keyframe) = (every(CHUNK_SECONDS), every(KEYFRAME_SECONDS));
        let is_large = self.writer.draft.bytes.len() >= CHUNK_BYTES
            || self.writer.track.as_ref().is_some_and(|track| track.bytes() >= TRACK_BYTES);
        if is_chunk || is_large || self.writer.draft.ticks == u16::MAX {
            self.writer.write_ticks()?;
        }
        if is_keyframe {
            self.write_state(KEYFRAME)?;
        }
        Ok(())
    }

    fn draft(&mut self, entry: &Entry, edits: &[Edit], after: &State) -> io::Result<()> {
        let (Self { writer, state: before, .. }, tick) = (&mut *self, after.world.tick());
        let has_edits = writer.level != Level::Inputs;
        let change = (writer.level == Level::Full).then(|| Change::between((&before.world, &before.game), after));
        let game_change =
            if change.is_some() { Vec::new() } else { writer.game.change(tick, &after.game, writer.sink.written) };
        // Edits that are stored are hashed when they are read.
        let (edits, edits_hash) = if has_edits { (Some(edits.into()), 0) } else { (None, hash_edits(edits)) };
        let record = Record { tick: tick - 1, entry: entry.clone(), edits, edits_hash, after: after.hashes(), change };
        writer.push(record, (&after.game, &game_change))?;
        writer.push_poses([&before.world, &after.world])
    }

    pub(crate) fn record_host_check(&mut self, check: Check) -> Result<(), ReplayError> {
        self.writer.host_checks.push(check);
        if self.writer.host_checks.len() * size_of::<Check>() >= CHUNK_BYTES {
            self.writer.write_ticks()?;
        }
        Ok(())
    }

    /// It is written at once, so that a file which is cut later never gives the new host's ticks to the old one.
    pub(crate) fn record_handover(&mut self, handover: Handover) -> Result<(), ReplayError> {
        Ok(self.writer.write_handover(handover)?)
    }

    /// The confirmed state was wrong, and is now `state`.
    pub(crate) fn record_repair(&mut self, state: &State) -> Result<(), ReplayError> {
        self.resync(REPAIR, state)
    }

    /// The machine was away, and goes on from `state`.
    pub(crate) fn record_reconnect(&mut self, state: &State) -> Result<(), ReplayError> {
        self.resync(RECONNECT, state)
    }

    /// Keeps the old state as well as the new, since the two show what a desync had changed.
    fn resync(&mut self, kind: u8, state: &State) -> Result<(), ReplayError> {
        // What is written stands, so the new state takes over only when play has got back to it.
        self.behind = (state.world.tick() < self.tick()).then_some((kind, state.world.tick()));
        if self.behind.is_none() {
            self.write_present()?;
            self.state.clone_from(state);
            self.write_state(kind)?;
        }
        Ok(())
    }

    /// Writes the last ticks, the last state and the end mark.
    ///
    /// # Errors
    ///
    /// Writing fails.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.write_present()?;
        self.writer.sink.write(END, 0, &[])?;
        Ok(())
    }

    fn tick(&self) -> u64 {
        self.state.world.tick()
    }

    fn write_present(&mut self) -> io::Result<()> {
        self.writer.write_ticks()?;
        if self.writer.keyframe_tick == self.tick() { Ok(()) } else { self.write_state(KEYFRAME) }
    }

    fn write_state(&mut self, kind: u8) -> io::Result<()> {
        self.writer.write_state(kind, &Keyframe::of(&self.state))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("level", &self.writer.level)
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // There is nobody to tell, and the replay reads as cut short either way.
        let _ = self.writer.write_ticks();
    }
}
