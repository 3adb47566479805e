//! Sessions and replays, through the public API and on a virtual clock.

mod commands;
mod connections;
mod cost;
mod desyncs;
mod divergences;
mod figures;
mod games;
mod hardship;
mod link;
mod prediction;
mod replays;
mod rig;
