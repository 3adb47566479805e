//! The game's own state between keyframes. A tick stores how it changed if the replay has room for that, so a report can
//! name a field at the tick where it parts, without the game's code.

use lockjoint_rules::bytes::{Malformed, Reader, encode};
use lockjoint_rules::log::hash_bytes;

use super::splice::Splice;

/// The share of a replay that these changes may take, in percent.
const SHARE: u64 = 3;
/// A replay counts as at least this long, so that the first seconds have room for a few changes.
const LEAST_FILE_BYTES: u64 = 8 << 10;
/// When room is short, it goes to the ticks that are divisible by the highest power of two, up to this one. So two replays
/// of one match store much the same ticks.
const RANKS: u32 = 6;

/// The last state that was written.
#[derive(Default)]
pub(crate) struct GameWriter {
    last: Vec<u8>,
    spent_bytes: u64,
}

impl GameWriter {
    pub fn pass_keyframe(&mut self, game: &[u8]) {
        game.clone_into(&mut self.last);
    }

    /// What a tick stores of the state at `tick`, in a replay that has reached `file_bytes`.
    pub fn change(&mut self, tick: u64, game: &[u8], file_bytes: u64) -> Vec<u8> {
        if game == self.last {
            return Vec::new();
        }
        let change = encode(&Splice::between(&self.last, game));
        // With its section's kind and length.
        let bytes = change.len() as u64 + 2;
        let reserve = bytes * 2 * u64::from(RANKS.saturating_sub(tick.trailing_zeros()));
        if self.spent_bytes + bytes + reserve > file_bytes.max(LEAST_FILE_BYTES) * SHARE / 100 {
            return Vec::new();
        }
        self.spent_bytes += bytes;
        self.pass_keyframe(game);
        change
    }

    /// The same for a copy of a replay that had room for it.
    pub fn copy(&mut self, game: &[u8]) -> Vec<u8> {
        self.spent_bytes = 0;
        self.change(0, game, u64::MAX / SHARE)
    }
}

/// The last state that was read.
#[derive(Default)]
pub(crate) struct KnownGame {
    pub bytes: Vec<u8>,
    hash: u64,
    /// The last tick that it is known to be the state of.
    pub tick: u64,
}

impl KnownGame {
    pub fn set(&mut self, game: &[u8]) {
        game.clone_into(&mut self.bytes);
        self.hash = hash_bytes(game);
    }

    pub fn apply(&mut self, change: &[u8]) -> Result<(), Malformed> {
        if !change.is_empty() {
            Splice::read(&mut Reader(change))?.apply(&mut self.bytes)?;
            self.hash = hash_bytes(&self.bytes);
        }
        Ok(())
    }

    /// It stays the state for as long as the recorded hash is its own.
    pub fn reach(&mut self, tick: u64, hash: u64) {
        if hash == self.hash {
            self.tick = tick;
        }
    }
}
