//! Sessions and replays, through the public API and on a virtual clock.

mod commands;
mod connections;
mod cost;
mod desyncs;
mod divergences;
mod feel;
mod figures;
mod games;
mod hardship;
mod joining;
mod link;
mod panics;
mod prediction;
mod reconnecting;
mod relays;
mod render;
mod replays;
mod rig;
mod shaky;
mod storable;
mod storm;
