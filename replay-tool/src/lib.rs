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
mod stage;

pub use cli::run;
