//! The `lockjoint` command, driven from outside as a script would drive it.

mod demo;
mod desk;
mod fixtures;
mod goldens;
mod replays;
mod run;
mod sessions;
mod usage;
