//! The `lockjoint` command as a library: it runs scenes, simulates sessions, verifies replays and finds where two part.

#![allow(dead_code, unused_imports)]

mod cli;
mod commands;
mod console;
mod failure;
mod files;
mod measure;
mod output;
mod report;
mod stage;

pub use cli::run;
