//! `lockjoint diff`: the first tick where two replays part, or the properties in which two snapshots differ.

use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Comparison, Ending, Replay};
use serde::Serialize;

use crate::console::{Console, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Kind};
use crate::report::changes::{self, Change};
use crate::report::{divergence, hex};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a snapshot
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
}

pub fn execute(Args { a, b }: &Args, console: &mut Console) -> Result<Exit> {
    match (files::kind(a)?, files::kind(b)?) {
        (Kind::Replay, Kind::Replay) => {
            Ok(if replays(a, b, console)?.divergence.is_none() { Exit::Agreed } else { Exit::Diverged })
        }
        (Kind::Snapshot, Kind::Snapshot) => snapshots(a, b, console),
        (Kind::Other, _) => Err(files::neither(a)),
        (_, Kind::Other) => Err(files::neither(b)),
        _ => Err(Failure::new("one is a replay and the other a snapshot").help("give two of the same kind")),
    }
}

#[derive(Serialize)]
struct ReplayReport<'a> {
    same: bool,
    first_tick: u64,
    last_tick: u64,
    #[serde(flatten)]
    divergence: Option<divergence::Json<'a>>,
}

/// Compares two replays and prints the result.
pub fn replays(a: &Path, b: &Path, console: &mut Console) -> Result<Comparison> {
    let (comparison, tick_rate) = compare(a, b)?;
    let Comparison { first_tick, last_tick, ref divergence, .. } = comparison;
    console.result(
        || ReplayReport {
            same: divergence.is_none(),
            first_tick,
            last_tick,
            divergence: divergence.as_ref().map(divergence::json),
        },
        || match divergence {
            None => format!("the same from tick {first_tick} to {last_tick}"),
            Some(found) => format!("{}\n{}", legend(a, b), divergence::text(found, tick_rate, ["a", "b"])),
        },
    );
    Ok(comparison)
}

/// Also gives the tick rate.
pub fn compare(a: &Path, b: &Path) -> Result<(Comparison, u32)> {
    let (first, second) = (open(a)?, open(b)?);
    let both = |error| Failure::of_replay(format_args!("{} and {}", a.display(), b.display()), &error);
    Ok((first.compare(&second).map_err(both)?, first.header().tick_rate))
}

fn open(path: &Path) -> Result<Replay> {
    let replay = files::replay(path)?;
    let last = replay.summary().last_tick;
    match replay.summary().ending {
        Ending::Finished => {}
        Ending::Cut => warn(format_args!("{} is cut short after tick {last}", path.display())),
        _ => return Err(Failure::about(path, format_args!("the replay is damaged after tick {last}"))),
    }
    Ok(replay)
}

pub fn legend(a: &Path, b: &Path) -> String {
    format!("a: {}\nb: {}", printable(a.display()), printable(b.display()))
}

#[derive(Serialize)]
struct SnapshotReport<'a> {
    same: bool,
    tick: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    changes: Vec<Change<'a>>,
}

fn snapshots(a: &Path, b: &Path, console: &mut Console) -> Result<Exit> {
    let (first, second) = (files::snapshot(a)?.state, files::snapshot(b)?.state);
    let same = first.to_bytes() == second.to_bytes();
    let (tick, differences) = (first.tick(), first.differences(&second));
    console.result(
        || SnapshotReport { same, tick, cause: (!same).then_some("start"), changes: changes::json(&differences) },
        || match same {
            true => format!("the same: tick {tick}, hash {}", hex(first.hash())),
            false => format!("{}\nthe states differ\n{}", legend(a, b), changes::text(&differences, ["a", "b"])),
        },
    );
    Ok(if same { Exit::Agreed } else { Exit::Diverged })
}
