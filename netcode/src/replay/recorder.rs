//! Writing a replay as it happens.

use std::collections::BTreeMap;
use std::io::{self, Write};

use lockjoint_sim::{Edit, SIMULATION_VERSION, Snapshot, World};

use super::chunk::{self, END, FORMAT_VERSION, HEADER, HOST_CHECKS, KEYFRAME, MAGIC, TICKS};
use super::error::ReplayError;
use super::header::{Header, Level, Origin};
use super::record::{write_keyframe, write_record};
use crate::bytes::encode;
use crate::log::delta::Delta;
use crate::log::{Check, Entry};
use crate::rules::State;

/// The most play that a crash can lose.
const CHUNK_SECONDS: u32 = 2;
/// A chunk is also written once it holds this much, which bounds the recorder's memory.
const CHUNK_BYTES: usize = 1 << 20;
/// The most play that a seek has to simulate.
const KEYFRAME_SECONDS: u32 = 30;

/// Where to record, and how.
#[must_use]
pub struct Recording {
    sink: Box<dyn Write + Send>,
    level: Level,
    metadata: BTreeMap<String, String>,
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

/// Records a world that is stepped without a session. Hosts and clients have a `record` method instead.
///
/// Dropping it writes the ticks that it holds but no end mark, so the replay reads as cut short.
pub struct Recorder {
    /// `None` once a write has failed, since nothing after a gap could be read.
    sink: Option<Box<dyn Write + Send>>,
    level: Level,
    tick_rate: u32,
    state: State,
    /// The world in the first keyframe, which the others are deltas from.
    start: Snapshot,
    keyframe_tick: u64,
    /// The chunk in the making.
    ticks: u16,
    bytes: Vec<u8>,
    log: Delta,
    host_checks: Vec<Check>,
}

impl Recorder {
    /// Writes the header and `world` as the starting state.
    pub fn start(recording: Recording, world: &World) -> Result<Self, ReplayError> {
        let origin = Origin { tick_rate: world.settings().tick_rate, ..Origin::default() };
        Self::start_at(recording, origin, &State { world: world.save(), game: Vec::new() })
    }

    pub(super) fn start_at(recording: Recording, origin: Origin, state: &State) -> Result<Self, ReplayError> {
        let (Recording { mut sink, level, metadata }, Origin { tick_rate, session, player, game, config }) =
            (recording, origin);
        let (format_version, simulation_version) = (FORMAT_VERSION, SIMULATION_VERSION);
        let header =
            Header { format_version, simulation_version, level, tick_rate, session, player, game, metadata, config };
        sink.write_all(&MAGIC)?;
        let mut recorder = Self {
            sink: Some(sink),
            level,
            tick_rate,
            state: state.clone(),
            start: state.world.clone(),
            keyframe_tick: state.world.tick(),
            ticks: 0,
            bytes: Vec::new(),
            log: Delta::default(),
            host_checks: Vec::new(),
        };
        recorder.write_chunk(HEADER, 0, &encode(&header))?;
        recorder.write_chunk(KEYFRAME, 0, &write_keyframe(state, None))?;
        Ok(recorder)
    }

    /// Adds a tick: the edits that applied before the step, and the world after it.
    pub fn record_tick(&mut self, edits: &[Edit], after: &World) -> Result<(), ReplayError> {
        self.record(&Entry::default(), edits, &State { world: after.save(), game: Vec::new() })
    }

    pub(crate) fn record(&mut self, entry: &Entry, edits: &[Edit], after: &State) -> Result<(), ReplayError> {
        let (expected, given) = (self.tick().saturating_add(1), after.world.tick());
        if given != expected {
            return Err(ReplayError::OutOfOrder { expected, given });
        }
        write_record(&mut self.bytes, self.level, &self.log.write(entry), edits, &self.state, after);
        self.state.clone_from(after);
        self.ticks += 1;
        // Keyframes fall on the same ticks in every replay, so that two can be compared there.
        let every = |seconds: u32| given.is_multiple_of((seconds * self.tick_rate).into());
        let (is_chunk, is_keyframe) = (every(CHUNK_SECONDS), every(KEYFRAME_SECONDS));
        if is_chunk || self.bytes.len() >= CHUNK_BYTES {
            self.write_ticks()?;
        }
        if is_keyframe {
            self.write_keyframe()?;
        }
        Ok(())
    }

    pub(crate) fn record_host_check(&mut self, check: Check) -> Result<(), ReplayError> {
        self.host_checks.push(check);
        if self.host_checks.len() * size_of::<Check>() >= CHUNK_BYTES {
            self.write_ticks()?;
        }
        Ok(())
    }

    /// Writes the last ticks, the last state and the end mark.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.write_ticks()?;
        if self.keyframe_tick != self.tick() {
            self.write_keyframe()?;
        }
        Ok(self.write_chunk(END, 0, &[])?)
    }

    fn tick(&self) -> u64 {
        self.state.world.tick()
    }

    fn write_ticks(&mut self) -> io::Result<()> {
        let (ticks, bytes) = (std::mem::take(&mut self.ticks), std::mem::take(&mut self.bytes));
        let checks = std::mem::take(&mut self.host_checks);
        self.log = Delta::default();
        if ticks > 0 {
            self.write_chunk(TICKS, ticks, &bytes)?;
        }
        if checks.is_empty() { Ok(()) } else { self.write_chunk(HOST_CHECKS, 0, &encode(&checks)) }
    }

    fn write_keyframe(&mut self) -> io::Result<()> {
        self.keyframe_tick = self.tick();
        self.write_chunk(KEYFRAME, 0, &write_keyframe(&self.state, Some(&self.start)))
    }

    fn write_chunk(&mut self, kind: u8, ticks: u16, plain: &[u8]) -> io::Result<()> {
        let mut sink = self.sink.take().ok_or_else(|| io::Error::other("an earlier write to this replay failed"))?;
        chunk::write(&mut sink, kind, self.tick() - u64::from(ticks), ticks, plain)?;
        sink.flush()?;
        self.sink = Some(sink);
        Ok(())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // There is nobody to tell, and the replay reads as cut short either way.
        let _ = self.write_ticks();
    }
}
