//! One chunk of a track, read in order to be written into another replay.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use lockjoint_rules::bytes::Reader;
use lockjoint_sim::stored::Sections;
use lockjoint_sim::{Object, ObjectId};

use super::{FIRST_UNKNOWN, OBJECTS, PATHS, Track};
use crate::chunk::Flaw;
use crate::error::ReplayError;
use crate::splice::Splice;

/// Paths name nothing outside their chunk, so they stay as they are. Objects name shapes and earlier bytes.
pub(crate) struct Passage {
    pub(super) objects: Vec<(u16, ObjectId, Option<Object>)>,
    pub(super) paths: Vec<u8>,
}

impl Track {
    /// The first `ticks` of the chunk that begins at `tick`, if there is one.
    pub(crate) fn passage(&mut self, tick: u64, ticks: u16) -> Result<Option<Passage>, ReplayError> {
        let Ok(at) = self.chunks.binary_search_by_key(&tick, |chunk| chunk.tick) else { return Ok(None) };
        self.seek(tick)?;
        let bytes = self.file.source.contents(self.chunks[at].offset, &self.chunks[at].head);
        bytes.and_then(|bytes| self.read_passage(&bytes, ticks)).map(Some).map_err(|flaw| flaw.after(Some(tick)))
    }

    fn read_passage(&self, bytes: &[u8], ticks: u16) -> Result<Passage, Flaw> {
        let sections = Sections::read(bytes, FIRST_UNKNOWN)?;
        let (mut reader, mut changed, mut objects) = (Reader(sections.bytes(OBJECTS)), BTreeMap::new(), Vec::new());
        while !reader.0.is_empty() {
            let (time, id, exists): (u16, ObjectId, bool) = reader.value()?;
            if time > ticks {
                break;
            }
            let bytes = match changed.entry(id) {
                Entry::Occupied(bytes) => bytes.into_mut(),
                Entry::Vacant(gap) => gap.insert(self.stored.get(&id).cloned().unwrap_or_default()),
            };
            if exists {
                Splice::read(&mut reader)?.apply(bytes)?
            } else {
                bytes.clear()
            }
            objects.push((time, id, exists.then(|| self.file.shapes().object(bytes)).transpose()?));
        }
        Ok(Passage { objects, paths: sections.bytes(PATHS).into() })
    }
}
