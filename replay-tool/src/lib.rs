//! The `lockjoint` command as a library: it runs scenes, simulates sessions, verifies replays and finds where two part.

mod cli;
mod commands;
mod console;
mod failure;
mod files;
mod measure;
mod output;
mod playground;
mod report;
mod scripting;
mod stage;

pub use cli::run;

/// Runs the examples in the README and the manual as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/joints.md")]
#[doc = include_str!("../../docs/queries.md")]
#[doc = include_str!("../../docs/shapes.md")]
struct Manual;
