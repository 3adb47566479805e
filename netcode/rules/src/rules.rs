//! The core that sessions and replays call: rules as a value, over bytes.

use std::any::Any;
use std::fmt;

use lockjoint_sim::World;
use serde::{Deserialize, Serialize};

use crate::bytes::Malformed;
use crate::description::Description;
use crate::erased::Checkpoint;
use crate::player::PlayerId;
use crate::tick::Tick;

/// Which game, and which version of its rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameId {
    /// As [`Game::ID`](crate::Game::ID).
    pub id: String,
    /// As [`Game::RULES_VERSION`](crate::Game::RULES_VERSION).
    pub rules_version: u32,
}

impl GameId {
    /// The game with this name and version.
    pub fn new(id: impl Into<String>, rules_version: u32) -> Self {
        Self { id: id.into(), rules_version }
    }
}

/// What some of a game's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The game's own state.
    State,
    /// What one player holds in one tick.
    Input,
    /// Something that a player does once.
    Command,
    /// What the host chose for the whole session.
    Config,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::State => "state",
            Self::Input => "input",
            Self::Command => "command",
            Self::Config => "config",
        })
    }
}

/// A game whose name and types are known only at run time, as in another language or a mod. A game in Rust implements
/// [`Game`](crate::Game), from which [`rules_of`](crate::rules_of) makes these. The same demands hold for both.
pub trait Rules: Send + Sync + 'static {
    /// A host turns away clients of any other.
    fn id(&self) -> GameId;

    /// Reads a state and a session's config.
    ///
    /// # Errors
    ///
    /// They are not this game's.
    fn open(&self, state: &[u8], config: &[u8]) -> Result<Box<dyn GameState>, Malformed>;

    /// The input that means "nothing".
    fn idle_input(&self) -> Vec<u8>;

    /// Stands in for a missing input, given the player's last, which has passed [`check`](Self::check).
    fn guess(&self, last: &[u8]) -> Vec<u8> {
        last.into()
    }

    /// Judges an input or a command from another machine, before a tick is given it.
    ///
    /// # Errors
    ///
    /// The game cannot read it.
    fn check(&self, part: Part, bytes: &[u8]) -> Result<(), Malformed> {
        let _ = (part, bytes);
        Ok(())
    }

    /// A value as JSON, so that reports can name its fields. Otherwise they show its bytes.
    fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        let _ = (part, bytes);
        None
    }

    /// Adds a value that is being recorded to its replay's description, if its bytes are the `postcard` form of something. Its
    /// fields can then be named without these rules, and [converted](Self::convert) by later ones.
    fn describe(&self, part: Part, bytes: &[u8], description: &mut Description) {
        let _ = (part, bytes, description);
    }

    /// The bytes that these rules write for a value that any version of them recorded, for recording a replay again.
    ///
    /// # Errors
    ///
    /// It has no such value, for the reason given.
    fn convert(&self, part: Part, bytes: &[u8], description: &Description) -> Result<Vec<u8>, String> {
        let _ = (part, description);
        Ok(bytes.into())
    }
}

/// One machine's running state under some [`Rules`].
pub trait GameState: Any + Send {
    /// As [`Game::tick`](crate::Game::tick).
    ///
    /// # Errors
    ///
    /// It cannot read an input or a command, and has changed nothing.
    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, dyn GameState>) -> Result<(), Malformed>;

    /// The bytes that are hashed, recorded and sent to joiners. Equal states must give equal bytes.
    fn save(&self) -> Vec<u8>;

    /// Becomes the state that gave these bytes.
    ///
    /// # Errors
    ///
    /// No state did, and nothing has changed.
    fn load(&mut self, state: &[u8]) -> Result<(), Malformed>;

    /// As [`Game::veto`](crate::Game::veto).
    fn veto(&self, world: &World, player: PlayerId, command: &[u8]) -> Option<String> {
        let _ = (world, player, command);
        None
    }

    /// Whether the next tick, which has this number, must not be predicted. It then runs once on each machine. This is what
    /// [`Tick::defer`] is made of.
    fn awaits_confirmation(&self, tick: u64) -> bool {
        let _ = tick;
        false
    }

    /// A copy to roll back to. By default it is the saved bytes.
    fn checkpoint(&self) -> Box<dyn Checkpoint> {
        Box::new(self.save())
    }

    /// Becomes one of its own checkpoints again.
    fn restore(&mut self, checkpoint: &dyn Checkpoint) {
        self.load(&checkpoint.save()).unwrap_or_else(|why| panic!("the game cannot load what it saved: {why}"));
    }

    /// The state that this one stands in front of, if it is a wrapper.
    #[doc(hidden)]
    fn wrapped(&self) -> Option<&dyn GameState> {
        None
    }
}
