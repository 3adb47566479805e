//! Writing a replay as it happens.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::{Check, Entry};
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, SIMULATION_VERSION, Snapshot, World};

use super::chunk::{END, FORMAT_VERSION, HANDOVER, HOST_CHECKS, KEYFRAME, RECONNECT, REPAIR, Sink, TICKS, TRACK};
use super::counts::require_few_notes;
use super::error::ReplayError;
use super::handover::Handover;
use super::header::{Header, Level, Origin};
use super::keyframe::Keyframe;
use super::record::Draft;
use super::shapes::ShapeWriter;
use super::track::TrackWriter;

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
    sink: Box<dyn Write + Send>,
    level: Level,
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
    sink: Sink,
    shapes: ShapeWriter,
    level: Level,
    tick_rate: u32,
    state: State,
    /// The world in the first keyframe, which the others are deltas from.
    start: Snapshot,
    keyframe_tick: u64,
    draft: Draft,
    /// A replay of inputs is meant to be small, and a full one has every state.
    track: Option<TrackWriter>,
    host_checks: Vec<Check>,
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
        let Origin { tick_rate, session, recorded_by, players, game, config } = origin;
        let level = if level == Level::Inputs && game.is_none() { Level::Edits } else { level };
        require_few_notes(&encode(&metadata.len())).map_err(io::Error::from)?;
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
            config,
        };
        let mut recorder = Self {
            sink: Sink::start(sink, state.world.tick(), &header.write())?,
            shapes: ShapeWriter::default(),
            level,
            tick_rate,
            state: state.clone(),
            start: Keyframe::first_base(),
            keyframe_tick: state.world.tick(),
            draft: Draft::default(),
            track: (level == Level::Edits).then(TrackWriter::default),
            host_checks: Vec::new(),
            behind: None,
        };
        recorder.write_state(KEYFRAME)?;
        recorder.start = state.world.clone();
        Ok(recorder)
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
            let _ = self.write_ticks();
            self.sink.close();
            return Err(error.into());
        }
        self.state.clone_from(after);
        // Keyframes fall on the same ticks in every replay, so that two can be compared there.
        let every = |seconds: u32| given.is_multiple_of(u64::from(seconds) * u64::from(self.tick_rate));
        let (is_chunk, is_keyframe) = (every(CHUNK_SECONDS), every(KEYFRAME_SECONDS));
        let is_large = self.draft.bytes.len() >= CHUNK_BYTES
            || self.track.as_ref().is_some_and(|track| track.bytes() >= TRACK_BYTES);
        if is_chunk || is_large || self.draft.ticks == u16::MAX {
            self.write_ticks()?;
        }
        if is_keyframe {
            self.write_state(KEYFRAME)?;
        }
        Ok(())
    }

    fn draft(&mut self, entry: &Entry, edits: &[Edit], after: &State) -> io::Result<()> {
        let Self { draft, track, shapes, sink, level, state, .. } = self;
        draft.push((shapes, sink), *level, entry, edits, [state, after])?;
        track
            .iter_mut()
            .try_for_each(|track| track.push([&state.world, &after.world], |shape| shapes.place(sink, shape)))
    }

    pub(crate) fn record_host_check(&mut self, check: Check) -> Result<(), ReplayError> {
        self.host_checks.push(check);
        if self.host_checks.len() * size_of::<Check>() >= CHUNK_BYTES {
            self.write_ticks()?;
        }
        Ok(())
    }

    /// It is written at once, so that a file which is cut later never gives the new host's ticks to the old one.
    pub(crate) fn record_handover(&mut self, handover: Handover) -> Result<(), ReplayError> {
        self.sink.write(HANDOVER, 0, &handover.write())?;
        Ok(())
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
        self.sink.write(END, 0, &[])?;
        Ok(())
    }

    fn tick(&self) -> u64 {
        self.state.world.tick()
    }

    fn write_present(&mut self) -> io::Result<()> {
        self.write_ticks()?;
        if self.keyframe_tick == self.tick() { Ok(()) } else { self.write_state(KEYFRAME) }
    }

    fn write_ticks(&mut self) -> io::Result<()> {
        let (draft, checks) = (std::mem::take(&mut self.draft), std::mem::take(&mut self.host_checks));
        if draft.ticks > 0 {
            let track = self.track.as_mut().map(|track| track.take(self.sink.tick));
            self.sink.write(TICKS, draft.ticks, &draft.bytes)?;
            track.iter().try_for_each(|track| self.sink.write(TRACK, 0, track).map(drop))?;
        }
        if !checks.is_empty() {
            self.sink.write(HOST_CHECKS, 0, &encode(&checks))?;
        }
        Ok(())
    }

    fn write_state(&mut self, kind: u8) -> io::Result<()> {
        let bytes = Keyframe::write(&self.state, &self.start, &mut self.shapes, &mut self.sink)?;
        self.track.iter_mut().for_each(TrackWriter::pass_keyframe);
        (self.keyframe_tick, self.sink.tick) = (self.tick(), self.tick());
        self.sink.write(kind, 0, &bytes).map(drop)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("level", &self.level).field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // There is nobody to tell, and the replay reads as cut short either way.
        let _ = self.write_ticks();
    }
}
