//! The log: what the host fixed for each tick. Sessions send it and replays store it, in the same encoding.

mod check;
pub mod delta;

use std::sync::Arc;

pub use check::{Check, Desync, Dispute, Hashes, History, hash_bytes};
use lockjoint_sim::Edit;
use serde::{Deserialize, Serialize};

use crate::player::{CommandId, PlayerCommand, PlayerId, PlayerInput};

/// Everything from outside that one tick depends on. Inputs and commands are bytes, so reading it needs no game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// One for each player present, in order.
    pub slots: Vec<Slot>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub player: PlayerId,
    /// If set, `input` is the last one that arrived, and the game sees its own guess from that.
    pub filled_in: bool,
    pub input: Arc<[u8]>,
}

// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    Join(PlayerId),
    Leave(PlayerId),
    Command(Command),
    Edit(Edit),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub player: PlayerId,
    pub id: CommandId,
    pub bytes: Vec<u8>,
}

impl Slot {
    pub fn as_input(&self) -> PlayerInput<&[u8]> {
        PlayerInput { player: self.player, input: &self.input, filled_in: self.filled_in }
    }
}

impl Command {
    pub fn as_sent(&self) -> PlayerCommand<&[u8]> {
        PlayerCommand { player: self.player, command: &self.bytes, id: self.id }
    }
}

impl Entry {
    pub fn joined(&self) -> impl Iterator<Item = PlayerId> {
        self.items.iter().filter_map(|item| if let Item::Join(player) = item { Some(*player) } else { None })
    }

    pub fn left(&self) -> impl Iterator<Item = PlayerId> {
        self.items.iter().filter_map(|item| if let Item::Leave(player) = item { Some(*player) } else { None })
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.items.iter().filter_map(|item| if let Item::Command(command) = item { Some(command) } else { None })
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.items.iter().filter_map(|item| if let Item::Edit(edit) = item { Some(edit) } else { None })
    }
}
