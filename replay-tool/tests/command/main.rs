//! The `lockjoint` command, driven from outside as a script would drive it.

mod assemblies;
mod demo;
mod desk;
mod fixtures;
mod goldens;
mod replays;
mod run;
mod scripts;
mod sessions;
mod usage;
