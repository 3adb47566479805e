//! A whole state in a replay: the start, a later keyframe, or the one that a resync put in place.

use std::io;

use lockjoint_sim::{Snapshot, World};

use super::chunk::{Flaw, Sink};
use super::shapes::{ShapeReader, ShapeWriter};
use crate::bytes::{Malformed, Reader, put_sized};
use crate::log::Hashes;
use crate::rules::State;

#[derive(Clone)]
pub(super) struct Keyframe {
    pub state: State,
    /// As recorded. Under another simulation version the state loads without its carry-over, and hashes otherwise.
    pub hashes: Hashes,
}

impl Keyframe {
    /// What the first keyframe is a delta from. The others are deltas from the first.
    pub fn first_base() -> Snapshot {
        World::new().save()
    }

    pub fn write(state: &State, base: &Snapshot, shapes: &mut ShapeWriter, sink: &mut Sink) -> io::Result<Vec<u8>> {
        let (hashes, (delta, new)) = (state.hashes(), state.world.split_delta_from(base));
        let mut out = [hashes.game, hashes.world].map(u64::to_le_bytes).concat();
        put_sized(&mut out, &delta);
        shapes.put_list(sink, &mut out, &new)?;
        put_sized(&mut out, &state.game);
        Ok(out)
    }

    pub fn read(bytes: &[u8], tick: u64, base: &Snapshot, shapes: &ShapeReader<'_>) -> Result<Self, Flaw> {
        let mut reader = Reader(bytes);
        let hashes = Hashes { game: reader.word()?, world: reader.word()? };
        let world = base.apply_split_delta(reader.sized()?, &shapes.read_list(&mut reader)?);
        let world = world.ok().filter(|world| world.tick() == tick).ok_or(Malformed("a keyframe is unreadable"))?;
        Ok(Self { state: State { world, game: reader.sized()?.to_vec() }, hashes })
    }
}
