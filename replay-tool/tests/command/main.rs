//! The `lockjoint` command, driven from outside as a script would drive it.

mod accept;
mod assemblies;
mod ci;
mod demo;
mod desk;
mod fixtures;
mod game;
mod goldens;
mod handovers;
mod import;
mod names;
mod older;
mod panics;
mod replays;
mod run;
mod schema;
mod scripts;
#[cfg(feature = "quic")]
mod serve;
mod sessions;
mod trim;
#[cfg(feature = "quic")]
mod udp;
mod upgrade;
mod usage;
mod view;
