//! A game's rules, and the log that they play. Sessions and replays both stand on this crate, and games use it through
//! `lockjoint-netcode`.

mod description;
mod erased;
mod game;
mod playable;
mod player;
mod rules;
mod tick;
mod typed;

// These serve the other crates of Lockjoint, and change freely.
#[doc(hidden)]
pub mod bytes;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod storable;
#[doc(hidden)]
pub mod time;

#[doc(inline)]
pub use bytes::Malformed;
pub use description::Description;
pub use erased::{AnyEvent, Checkpoint};
pub use game::Game;
#[doc(inline)]
pub use limits::MAX_PLAYERS;
#[doc(inline)]
pub use log::Desync;
pub use playable::Playable;
pub use player::{CommandId, PlayerCommand, PlayerId, PlayerInput};
pub use rules::{GameId, GameState, Part, Rules};
pub use tick::{Tick, View};
pub use typed::rules_of;
