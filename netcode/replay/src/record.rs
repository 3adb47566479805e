//! What a replay stores for one tick.

use std::io;

use lockjoint_rules::bytes::{Reader, decode_tagged, encode, put_sized};
use lockjoint_rules::log::delta::Delta;
use lockjoint_rules::log::{Command, Entry, Hashes, Item, Slot, hash_bytes};
use lockjoint_rules::runner::State;
use lockjoint_rules::{PlayerCommand, PlayerId, PlayerInput};
use lockjoint_sim::stored::{Sections, put_bytes};
use lockjoint_sim::{Edit, Shape};

use super::chunk::{Flaw, Sink};
use super::counts::require_few_edits;
use super::game_states::KnownGame;
use super::header::Level;
use super::keyframe::{Change, FIRST_UNKNOWN, GAME_CHANGE};
use super::shapes::{ShapeReader, ShapeWriter, take_shapes};

/// One recorded tick: what the log said, what the game did, and the hashes of the state that followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(crate) tick: u64,
    pub(crate) entry: Entry,
    pub(crate) edits: Option<Vec<Edit>>,
    pub(crate) edits_hash: u64,
    pub(crate) after: Hashes,
    /// What the tick did to the state, at [`Level::Full`].
    pub(crate) change: Option<Change>,
}

impl Record {
    /// The tick of the state that it starts from.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Each player's input, as `postcard` bytes. For one that was filled in, the bytes are the last that arrived.
    pub fn inputs(&self) -> impl Iterator<Item = PlayerInput<&[u8]>> {
        self.entry.slots.iter().map(Slot::as_input)
    }

    /// The players' commands, as `postcard` bytes.
    pub fn commands(&self) -> impl Iterator<Item = PlayerCommand<&[u8]>> {
        self.entry.commands().map(Command::as_sent)
    }

    /// Who joined.
    pub fn joined(&self) -> impl Iterator<Item = PlayerId> {
        self.entry.joined()
    }

    /// Who left.
    pub fn left(&self) -> impl Iterator<Item = PlayerId> {
        self.entry.left()
    }

    /// The edits that the host put in the log, whether or not they applied.
    pub fn host_edits(&self) -> impl Iterator<Item = &Edit> {
        self.entry.edits()
    }

    /// Every edit that applied, the host's and then the game's. `None` at [`Level::Inputs`].
    pub fn edits(&self) -> Option<&[Edit]> {
        self.edits.as_deref()
    }

    /// The world's hash after the step.
    pub fn world_hash(&self) -> u64 {
        self.after.world
    }

    /// The hash of the game's state after the tick.
    pub fn game_hash(&self) -> u64 {
        self.after.game
    }

    pub(crate) fn read(
        reader: &mut Reader<'_>,
        (log, game): (&mut Delta, &mut KnownGame),
        shapes: &ShapeReader<'_>,
        level: Level,
        tick: u64,
    ) -> Result<Self, Flaw> {
        let mut entry = log.read(reader.sized()?)?;
        shapes.put_back(reader, logged_edits(&mut entry))?;
        let (edits, edits_hash) = if level == Level::Inputs {
            (None, reader.word()?)
        } else {
            let bytes = require_few_edits(reader.sized()?)?;
            let mut edits: Vec<Edit> = decode_tagged(bytes, "a tick's edits are unreadable")?;
            let taken = shapes.put_back(reader, &mut edits)?;
            (Some(edits), hash_stripped(bytes, &taken))
        };
        let after = Hashes { game: reader.word()?, world: reader.word()? };
        let sections = Sections::read(reader.sized()?, FIRST_UNKNOWN)?;
        game.apply(sections.bytes(GAME_CHANGE))?;
        let change = (level == Level::Full).then(|| Change::read(&sections, shapes)).transpose()?;
        Ok(Self { tick, entry, edits, edits_hash, after, change })
    }

    /// The state that follows `before`, if the replay stores it.
    pub(crate) fn stored_state(&self, before: &State) -> Result<Option<State>, Flaw> {
        let apply = |change: &Change| {
            change.apply((&before.world, &before.game), self.tick + 1, "a tick's stored state is unreadable")
        };
        self.change.as_ref().map(apply).transpose()
    }
}

pub(crate) fn logged_edits(entry: &mut Entry) -> impl Iterator<Item = &mut Edit> {
    entry.items.iter_mut().filter_map(|item| if let Item::Edit(edit) = item { Some(edit) } else { None })
}

/// It does not depend on where a replay keeps the shapes, so it can be compared between replays.
fn hash_stripped(bytes: &[u8], taken: &[Option<Shape>]) -> u64 {
    let fingerprints = taken.iter().flatten().filter_map(Shape::fingerprint).flat_map(u128::to_le_bytes);
    hash_bytes(&Vec::from_iter(bytes.iter().copied().chain(fingerprints)))
}

pub(crate) fn hash_edits(edits: &[Edit]) -> u64 {
    let mut edits = edits.to_vec();
    let taken = take_shapes(&mut edits);
    hash_stripped(&encode(&edits), &taken)
}

/// A chunk of ticks in the making.
#[derive(Default)]
pub(crate) struct Draft {
    pub ticks: u16,
    pub bytes: Vec<u8>,
    log: Delta,
}

impl Draft {
    /// Appends what [`Record::read`] reads. Shapes that are new go to the file at once.
    pub fn push(
        &mut self,
        (shapes, sink): (&mut ShapeWriter, &mut Sink),
        Record { mut entry, edits, edits_hash, after, change, .. }: Record,
        game_change: &[u8],
    ) -> io::Result<()> {
        let (out, taken) = (&mut self.bytes, take_shapes(logged_edits(&mut entry)));
        put_sized(out, &self.log.write(&entry));
        shapes.put_taken(sink, out, &taken)?;
        if let Some(mut edits) = edits {
            let taken = take_shapes(&mut edits);
            put_sized(out, require_few_edits(&encode(&edits))?);
            shapes.put_taken(sink, out, &taken)?;
        } else {
            out.extend(edits_hash.to_le_bytes());
        }
        out.extend([after.game, after.world].map(u64::to_le_bytes).as_flattened());
        let mut sections = Vec::new();
        change.iter().try_for_each(|change| change.write(&mut sections, (shapes, sink)))?;
        put_bytes(&mut sections, GAME_CHANGE, game_change);
        put_sized(out, &sections);
        self.ticks += 1;
        Ok(())
    }
}
