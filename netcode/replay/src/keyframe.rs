//! The states in a replay: whole ones, and at the full level what each tick changed.

use std::io;

use lockjoint_rules::log::Hashes;
use lockjoint_rules::runner::State;
use lockjoint_sim::stored::{Deltas, Sections, put_bytes, put_value};
use lockjoint_sim::{Shape, Snapshot, SnapshotError, World};

use super::chunk::{Flaw, OPTIONAL, Sink};
use super::shapes::{ShapeReader, ShapeWriter};

// The sections of a keyframe, and of the end of a tick's record.
const WORLD: u8 = 1;
const SHAPES: u8 = 2;
const GAME: u8 = 3;
const HASHES: u8 = 4;
/// In a tick that stores no whole state: how the game's state differs from the last that was stored.
pub(crate) const GAME_CHANGE: u8 = OPTIONAL | 5;
pub(crate) const FIRST_UNKNOWN: u8 = 5;

/// A state, as its difference from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub delta: Vec<u8>,
    /// Those that the earlier world lacks.
    pub shapes: Vec<Shape>,
    /// The game's state, if it changed.
    pub game: Option<Vec<u8>>,
}

impl Change {
    pub fn between((base, game): (&Snapshot, &[u8]), after: &State) -> Self {
        let (delta, shapes) = after.world.split_delta_from(base);
        Self { delta, shapes, game: (after.game != game).then(|| after.game.clone()) }
    }

    /// Appends its sections. Shapes that are new go to the file at once.
    pub fn write(&self, out: &mut Vec<u8>, (shapes, sink): (&mut ShapeWriter, &mut Sink)) -> io::Result<()> {
        put_bytes(out, WORLD, &self.delta);
        put_value(out, SHAPES, &shapes.places(sink, &self.shapes)?);
        put_value(out, GAME, &self.game);
        Ok(())
    }

    pub fn read(sections: &Sections<'_>, shapes: &ShapeReader<'_>) -> Result<Self, Flaw> {
        let shapes = shapes.at_places(sections.value(SHAPES)?)?;
        Ok(Self { delta: sections.bytes(WORLD).to_vec(), shapes, game: sections.value(GAME)? })
    }

    /// The state that it makes of an earlier one, which must be that of `tick`.
    pub fn apply(&self, (base, game): (&Snapshot, &[u8]), tick: u64, otherwise: &'static str) -> Result<State, Flaw> {
        match base.apply_split_delta(&self.delta, &self.shapes) {
            Ok(world) if world.tick() == tick => Ok(State { world, game: self.game.as_deref().unwrap_or(game).into() }),
            Err(SnapshotError::NewerFormat(_)) => Err(Flaw::Newer),
            _ => Err(Flaw::Damaged(otherwise)),
        }
    }
}

/// The start, a later keyframe, or the state that a resync put in place.
#[derive(Clone)]
pub(crate) struct Keyframe {
    pub state: State,
    /// As recorded. Under another simulation version the state loads without its carry-over, and hashes otherwise.
    pub hashes: Hashes,
}

impl Keyframe {
    /// What the first keyframe's world is a delta from. The others' are deltas from the first.
    pub fn first_base() -> Snapshot {
        World::new().save()
    }

    pub fn of(state: &State) -> Self {
        Self { state: state.clone(), hashes: state.hashes() }
    }

    pub fn write(&self, base: &Snapshot, shapes: &mut ShapeWriter, sink: &mut Sink) -> io::Result<Vec<u8>> {
        let (hashes, mut out) = (self.hashes, Vec::new());
        Change::between((base, &[]), &self.state).write(&mut out, (shapes, sink))?;
        put_value(&mut out, HASHES, &[hashes.game, hashes.world].map(u64::to_le_bytes));
        Ok(out)
    }

    pub fn read(bytes: &[u8], shapes: &ShapeReader<'_>) -> Result<(Change, Hashes), Flaw> {
        let sections = Sections::read(bytes, FIRST_UNKNOWN)?;
        let [game, world] = sections.value::<[_; 2]>(HASHES)?.map(u64::from_le_bytes);
        Ok((Change::read(&sections, shapes)?, Hashes { game, world }))
    }

    pub fn build((change, hashes): (Change, Hashes), tick: u64, base: &Snapshot) -> Result<Self, Flaw> {
        Ok(Self { state: change.apply((base, &[]), tick, "a keyframe is unreadable")?, hashes })
    }
}
