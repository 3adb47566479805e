//! Who plays, and what the log says they did.

use std::fmt;

use lockjoint_sim::Spawner;
use serde::{Deserialize, Serialize};

/// A seat in a session, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(u8);

impl PlayerId {
    /// The seat with this number.
    pub const fn new(index: u8) -> Self {
        Self(index)
    }

    /// The seat's number.
    pub const fn index(self) -> u8 {
        self.0
    }

    /// The player's own range of object ids. What is spawned in it keeps its id when others' inputs arrive late.
    pub const fn spawner(self) -> Spawner {
        Spawner::player(self.0)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One player's input for one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerInput<I> {
    /// Whose it is.
    pub player: PlayerId,
    /// The input.
    pub input: I,
    /// Whether the real one missed the host's deadline, and this stands in for it.
    pub filled_in: bool,
}

/// A player's command, in the tick that carries it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerCommand<C> {
    /// Who sent it.
    pub player: PlayerId,
    /// The command.
    pub command: C,
    pub(crate) id: CommandId,
}

/// Tells one client's commands apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommandId(#[doc(hidden)] pub u64);
