//! What a replay stores for one tick, and for a keyframe.

use lockjoint_sim::{Edit, Snapshot};

use super::header::Level;
use crate::bytes::{Malformed, Reader, decode, encode, put_sized};
use crate::log::delta::Delta;
use crate::log::{Entry, Hashes, hash_bytes};
use crate::player::{PlayerCommand, PlayerId, PlayerInput};
use crate::rules::State;

/// One recorded tick: what the log said, what the game did, and the hashes of the state that followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(super) tick: u64,
    pub(super) entry: Entry,
    pub(super) edits: Option<Vec<Edit>>,
    pub(super) edits_hash: u64,
    pub(super) after: Hashes,
    /// At [`Level::Full`], the world's delta, and the game's state if it changed.
    pub(super) change: Option<(Vec<u8>, Option<Vec<u8>>)>,
}

impl Record {
    /// The tick of the state that it starts from.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Each player's input, as `postcard` bytes. For one that was filled in, the bytes are the last that arrived.
    pub fn inputs(&self) -> impl Iterator<Item = PlayerInput<&[u8]>> {
        self.entry.slots.iter().map(|slot| PlayerInput {
            player: slot.player,
            input: &*slot.input,
            filled_in: slot.filled_in,
        })
    }

    /// The players' commands, as `postcard` bytes.
    pub fn commands(&self) -> impl Iterator<Item = PlayerCommand<&[u8]>> {
        self.entry.commands().map(|sent| PlayerCommand { player: sent.player, command: &*sent.bytes, id: sent.id })
    }

    /// Who joined.
    pub fn joined(&self) -> impl Iterator<Item = PlayerId> {
        self.entry.joined()
    }

    /// Who left.
    pub fn left(&self) -> impl Iterator<Item = PlayerId> {
        self.entry.left()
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

    pub(super) fn read(reader: &mut Reader<'_>, log: &mut Delta, level: Level, tick: u64) -> Result<Self, Malformed> {
        let entry = log.read(reader.sized()?)?;
        let (edits, edits_hash) = if level == Level::Inputs {
            (None, reader.word()?)
        } else {
            let bytes = reader.sized()?;
            (Some(decode(bytes, "a tick's edits are unreadable")?), hash_bytes(bytes))
        };
        let after = Hashes { game: reader.word()?, world: reader.word()? };
        let change = (level == Level::Full).then(|| reader.value()).transpose()?;
        Ok(Self { tick, entry, edits, edits_hash, after, change })
    }

    /// The state that follows `before`, if the replay stores it.
    pub(super) fn stored_state(&self, before: &State) -> Result<Option<State>, Malformed> {
        let Some((delta, game)) = &self.change else { return Ok(None) };
        let world = before.world.apply_delta(delta).ok().filter(|world| world.tick() == self.tick + 1);
        let world = world.ok_or(Malformed("a tick's stored state is unreadable"))?;
        Ok(Some(State { world, game: game.as_ref().unwrap_or(&before.game).clone() }))
    }
}

pub(super) fn hash_edits(edits: &[Edit]) -> u64 {
    hash_bytes(&encode(edits))
}

/// Appends what [`Record::read`] reads. `entry` is already a delta.
pub(super) fn write_record(
    out: &mut Vec<u8>,
    level: Level,
    entry: &[u8],
    edits: &[Edit],
    before: &State,
    after: &State,
) {
    put_sized(out, entry);
    match level {
        Level::Inputs => out.extend(hash_edits(edits).to_le_bytes()),
        Level::Edits | Level::Full => put_sized(out, &encode(edits)),
    }
    let hashes = after.hashes();
    out.extend([hashes.game, hashes.world].map(u64::to_le_bytes).as_flattened());
    if level == Level::Full {
        out.extend(encode(&(
            after.world.delta_from(&before.world),
            (after.game != before.game).then_some(&after.game),
        )));
    }
}

/// The world is a delta from `start`, if that is given, so that what has not changed is not stored again.
pub(super) fn write_keyframe(state: &State, start: Option<&Snapshot>) -> Vec<u8> {
    let mut out = Vec::new();
    put_sized(&mut out, &start.map_or_else(|| state.world.to_bytes(), |start| state.world.delta_from(start)));
    put_sized(&mut out, &state.game);
    out
}

pub(super) fn read_keyframe(bytes: &[u8], tick: u64, start: Option<&Snapshot>) -> Result<State, Malformed> {
    let mut reader = Reader(bytes);
    let world = match (reader.sized()?, start) {
        (delta, Some(start)) if !Snapshot::is_snapshot(delta) => start.apply_delta(delta),
        (whole, _) => Snapshot::from_bytes(whole),
    };
    let world = world.ok().filter(|world| world.tick() == tick);
    Ok(State { world: world.ok_or(Malformed("a keyframe is unreadable"))?, game: reader.sized()?.to_vec() })
}
