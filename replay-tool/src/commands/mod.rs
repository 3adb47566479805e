//! One file for each command: its arguments, and an `execute` that carries it out.

pub mod accept;
mod batch;
pub mod bench;
pub mod completions;
pub mod demo;
pub mod diff;
#[cfg(feature = "quic")]
pub mod host;
pub mod import;
pub mod inspect;
#[cfg(feature = "quic")]
pub mod join;
pub mod netsim;
pub mod run;
pub mod schema;
#[cfg(feature = "quic")]
pub mod serve;
pub mod synctest;
pub mod trim;
pub mod upgrade;
pub mod verify;
pub mod view;

/// The most ticks that a command takes: over two years at 60 a second.
const MAX_TICKS: u64 = u32::MAX as u64;

fn ticks_from(least: u64) -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(least..=MAX_TICKS)
}
