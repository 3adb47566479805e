//! A replay's chunks, written from ticks and states as they are given. Recording and trimming decide what those are.

use std::io::{self, Write};
use std::sync::Arc;

use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::{Check, Entry};
use lockjoint_rules::{Description, Part, Rules};
use lockjoint_sim::Snapshot;

use super::chunk::{DESCRIPTION, HANDOVER, HOST_CHECKS, KEYFRAME, MAX_DESCRIPTION_BYTES, Sink, TICKS, TRACK};
use super::counts::require_few_notes;
use super::game_states::GameWriter;
use super::handover::Handover;
use super::header::{Header, Level};
use super::keyframe::Keyframe;
use super::record::{Draft, Record};
use super::shapes::ShapeWriter;
use super::track::TrackWriter;

pub(crate) struct Writer {
    pub sink: Sink,
    pub shapes: ShapeWriter,
    pub level: Level,
    /// The world in the first keyframe, which the others are deltas from.
    start: Snapshot,
    pub keyframe_tick: u64,
    pub draft: Draft,
    /// A replay of inputs is meant to be small, and a full one has every state.
    pub track: Option<TrackWriter>,
    pub host_checks: Vec<Check>,
    pub game: GameWriter,
    rules: Option<Arc<dyn Rules>>,
    description: Description,
    described_bytes: usize,
    /// The inputs of the last tick, which are described.
    inputs: Vec<Arc<[u8]>>,
}

impl Writer {
    /// Writes the header and the starting state. The `rules` add to the `description` as values come.
    pub fn start(
        out: Box<dyn Write + Send>,
        header: &Header,
        (rules, description): (Option<Arc<dyn Rules>>, Description),
        start: &Keyframe,
    ) -> io::Result<Self> {
        require_few_notes(&encode(&header.metadata.len()))?;
        let tick = start.state.world.tick();
        let mut writer = Self {
            sink: Sink::start(out, tick, &header.write())?,
            shapes: ShapeWriter::default(),
            level: header.level,
            start: Keyframe::first_base(),
            keyframe_tick: tick,
            draft: Draft::default(),
            track: (header.level == Level::Edits).then(TrackWriter::default),
            host_checks: Vec::new(),
            game: GameWriter::default(),
            rules,
            description,
            described_bytes: 0,
            inputs: Vec::new(),
        };
        writer.describe(Part::Config, &header.config);
        writer.write_state(KEYFRAME, start)?;
        writer.start = start.state.world.clone();
        Ok(writer)
    }

    /// Adds a tick to the chunk under way. `game` is the state after it, and what the tick stores of that.
    pub fn push(&mut self, record: Record, (game, change): (&[u8], &[u8])) -> io::Result<()> {
        self.describe_log(&record.entry);
        if !change.is_empty() || record.change.as_ref().is_some_and(|change| change.game.is_some()) {
            self.describe(Part::State, game);
        }
        self.draft.push((&mut self.shapes, &mut self.sink), record, change)
    }

    /// Adds that tick's poses.
    pub fn push_poses(&mut self, worlds: [&Snapshot; 2]) -> io::Result<()> {
        let Self { track, shapes, sink, .. } = self;
        track.iter_mut().try_for_each(|track| track.push(worlds, |shape| shapes.place(sink, shape)))
    }

    pub fn write_ticks(&mut self) -> io::Result<()> {
        let (draft, checks) = (std::mem::take(&mut self.draft), std::mem::take(&mut self.host_checks));
        if draft.ticks > 0 {
            self.write_description()?;
            let track = self.track.as_mut().map(|track| track.take(self.sink.tick));
            self.sink.write(TICKS, draft.ticks, &draft.bytes)?;
            track.iter().try_for_each(|track| self.sink.write(TRACK, 0, track).map(drop))?;
        }
        if !checks.is_empty() {
            self.sink.write(HOST_CHECKS, 0, &encode(&checks))?;
        }
        Ok(())
    }

    pub fn write_state(&mut self, kind: u8, keyframe: &Keyframe) -> io::Result<()> {
        let (bytes, tick) =
            (keyframe.write(&self.start, &mut self.shapes, &mut self.sink)?, keyframe.state.world.tick());
        self.track.iter_mut().for_each(TrackWriter::pass_keyframe);
        self.game.pass_keyframe(&keyframe.state.game);
        (self.keyframe_tick, self.sink.tick) = (tick, tick);
        self.sink.write(kind, 0, &bytes)?;
        self.describe(Part::State, &keyframe.state.game);
        self.write_description()
    }

    pub fn write_handover(&mut self, handover: Handover) -> io::Result<()> {
        self.sink.write(HANDOVER, 0, &handover.write()).map(drop)
    }

    fn describe_log(&mut self, entry: &Entry) {
        self.inputs.truncate(entry.slots.len());
        for (at, slot) in entry.slots.iter().enumerate() {
            match self.inputs.get_mut(at) {
                Some(last) if *last == slot.input => continue,
                Some(last) => last.clone_from(&slot.input),
                None => self.inputs.push(slot.input.clone()),
            }
            self.describe(Part::Input, &slot.input);
        }
        entry.commands().for_each(|command| self.describe(Part::Command, &command.bytes));
    }

    fn describe(&mut self, part: Part, bytes: &[u8]) {
        if let Some(rules) = self.rules.as_ref().filter(|_| !self.description.reads(part, bytes)) {
            rules.describe(part, bytes, &mut self.description);
        }
    }

    fn write_description(&mut self) -> io::Result<()> {
        let Some(news) = self.description.take_news() else { return Ok(()) };
        self.described_bytes += news.len();
        if self.described_bytes > MAX_DESCRIPTION_BYTES {
            // What is not described shows as bytes, which is no reason to lose the match.
            self.rules = None;
            return Ok(());
        }
        self.sink.write(DESCRIPTION, 0, &news).map(drop)
    }
}
