//! The `lockjoint` command as a library: it runs scenes, simulates sessions, verifies replays and finds where two part.
//!
//! A game needs two calls from here. [`run_game`] gives its own binary the replay commands, and [`assert_replays`] checks
//! a folder of replays in `cargo test`. Both re-run the game's logic from the recorded inputs, which the stock command
//! cannot. They need no Cargo feature, so depend on this crate with `default-features = false`.

#![warn(missing_debug_implementations, unnameable_types)]
// All that is printed goes through `console`.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod bot_match;
mod choice;
mod cli;
mod code;
mod commands;
mod console;
mod contents;
mod escape;
mod failure;
mod files;
mod game;
#[cfg(feature = "quic")]
mod live;
mod output;
mod report;
mod saving;
mod scripting;
mod stage;
mod viewer;

pub use cli::run;
pub use game::{assert_replays, run_game};

/// Runs the examples in the README and the manual as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/surfaces.md")]
#[doc = include_str!("../../docs/character.md")]
#[doc = include_str!("../../docs/joints.md")]
#[doc = include_str!("../../docs/queries.md")]
#[doc = include_str!("../../docs/shapes.md")]
#[doc = include_str!("../../docs/vehicles.md")]
#[cfg_attr(feature = "quic", doc = include_str!("../../docs/multiplayer.md"))]
#[cfg_attr(feature = "quic", doc = include_str!("../../docs/server.md"))]
#[doc = include_str!("../../docs/transport.md")]
struct Manual;
