//! Giving a track to a replay that was recorded without one.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use lockjoint_sim::{Shape, Snapshot};

use super::TrackWriter;
use crate::audit::Audit;
use crate::chunk::{self, SHAPE, TRACK};
use crate::cursor::{Cursor, Piece};
use crate::error::ReplayError;
use crate::playback::Replay;
use crate::record::Record;

/// How much is copied at a time.
const COPIED_BYTES: u64 = 1 << 20;

impl Replay {
    /// Writes this replay's bytes as they are, and then a track of poses, unless it has one. `play` is given each tick in
    /// order, and gives the world after it, which only the simulation that recorded it can make. `lockjoint upgrade` does
    /// this for replays of an earlier simulation.
    ///
    /// If the replay is cut short in the middle of a chunk, that piece stays last.
    ///
    /// # Errors
    ///
    /// The replay is damaged, `play` fails or gives another tick's state, or writing fails.
    pub fn copy_with_track(
        &self,
        mut sink: impl Write,
        play: impl FnMut(&Record) -> io::Result<Snapshot>,
    ) -> Result<(), ReplayError> {
        match Audit::of(&self.setup).flaw {
            None | Some(ReplayError::Cut { .. }) => {}
            Some(flaw) => return Err(flaw),
        }
        self.copy(0..self.index.end.offset, &mut sink)?;
        if !self.has_track() {
            self.write_track(&mut sink, play)?;
        }
        self.copy(self.index.end.offset..self.summary().bytes, &mut sink)?;
        Ok(sink.flush()?)
    }

    pub(crate) fn copy(&self, bytes: Range<u64>, sink: &mut dyn Write) -> Result<(), ReplayError> {
        for offset in bytes.clone().step_by(COPIED_BYTES as usize) {
            let piece = self.setup.file.source.read(offset, COPIED_BYTES.min(bytes.end - offset));
            sink.write_all(&piece.map_err(|flaw| flaw.after(None))?)?;
        }
        Ok(())
    }

    fn write_track(
        &self,
        sink: &mut dyn Write,
        mut play: impl FnMut(&Record) -> io::Result<Snapshot>,
    ) -> Result<(), ReplayError> {
        let (file, places) = (&self.setup.file, self.shape_places()?);
        let place = |shape: &Shape| {
            let place = places.get(&shape.fingerprint()).copied();
            place.ok_or_else(|| io::Error::other("a state has a shape that the replay does not hold"))
        };
        let (mut cursor, mut writer) = (Cursor::new(file, file.beginning()), TrackWriter::default());
        let (mut before, mut first) = (file.start.state.world.clone(), None);
        loop {
            match cursor.next() {
                Ok(Some(Piece::Tick(record))) => {
                    let after = play(&record)?;
                    if after.tick() != cursor.tick() {
                        return Err(ReplayError::OutOfOrder { expected: cursor.tick(), given: after.tick() });
                    }
                    writer.push([&before, &after], place)?;
                    before = after;
                    first.get_or_insert(record.tick);
                    if let Some(first) = first.take_if(|_| cursor.tick() == cursor.place.tick) {
                        chunk::write(sink, TRACK, self.index.end.tick, 0, &writer.take(first))?;
                    }
                }
                Ok(Some(Piece::Keyframe(keyframe) | Piece::Resync(_, keyframe))) => {
                    before = keyframe.state.world;
                    writer.pass_keyframe();
                }
                Ok(Some(Piece::HostChecks(_))) => {}
                Ok(None) | Err(ReplayError::Cut { .. }) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }

    /// No shape may follow the end mark, so the track names those that the replay's edits and keyframes brought.
    fn shape_places(&self) -> Result<BTreeMap<Option<u128>, u64>, ReplayError> {
        let (shapes, mut places) = (self.setup.file.shapes(), BTreeMap::new());
        for chunk in self.index.heads(&self.setup.file) {
            let (offset, head) = chunk?;
            if head.kind == SHAPE {
                let place = offset - shapes.origin;
                places.insert(shapes.shape(place).map_err(|flaw| flaw.after(Some(head.tick)))?.fingerprint(), place);
            }
        }
        Ok(places)
    }
}
