//! `lockjoint diff`: the first tick where two replays part, or the properties in which two snapshots differ.

use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Comparison, Ending, Replay};
use serde::Serialize;

use crate::code::Code;
use crate::console::{Console, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Kind};
use crate::report::changes::{self, Change};
use crate::report::diagnostic::Diagnostic;
use crate::report::divergence::{self, Finding};
use crate::report::{count, hex};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a snapshot
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
}

pub fn execute(Args { a, b }: &Args, code: Code, console: &mut Console) -> Result<Exit> {
    match (files::kind(a)?, files::kind(b)?) {
        (Kind::Replay, Kind::Replay) => Ok(exit(replays([a, b], code, console)?.as_ref())),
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
pub fn replays(paths: [&Path; 2], code: Code, console: &mut Console) -> Result<Option<Finding>> {
    let (Comparison { first_tick, last_tick, states, .. }, finding) = compare(paths, code)?;
    if states == 0 && finding.is_none() {
        return Err(Failure::new("the two are of one session, but have no tick in common").exit(Exit::NothingFound));
    }
    let divergence = finding.as_ref().map(Finding::json);
    console.result(
        || ReplayReport { same: finding.is_none(), first_tick, last_tick, divergence },
        || match (&finding, (last_tick - first_tick).saturating_sub(states.saturating_sub(1))) {
            (Some(finding), _) => finding.error().to_string(),
            (None, 0) => format!("the same from tick {first_tick} to {last_tick}"),
            (None, missed) => {
                format!(
                    "the same from tick {first_tick} to {last_tick}, but for {} that one lacks",
                    count(missed, "state")
                )
            }
        },
    );
    Ok(finding)
}

pub fn compare(paths @ [a, b]: [&Path; 2], code: Code) -> Result<(Comparison, Option<Finding>)> {
    let (mut first, mut second) = (open(a, code)?, open(b, code)?);
    let both = |error| Failure::of_replay(format_args!("{} and {}", a.display(), b.display()), &error);
    let comparison = first.compare(&second).map_err(both)?;
    let finding = Finding::between([&mut first, &mut second], paths, ["a", "b"], &comparison, code);
    Ok((comparison, finding))
}

/// A difference between two versions of the simulation or the rules is not a desync.
pub fn exit(finding: Option<&Finding>) -> Exit {
    finding.map_or(Exit::Agreed, |finding| if finding.versions.is_some() { Exit::OtherVersion } else { Exit::Diverged })
}

fn open(path: &Path, code: Code) -> Result<Replay> {
    let replay = files::replay(path, code)?;
    let (path, last) = (path.display(), replay.summary().last_tick);
    match replay.summary().ending {
        Ending::Finished => {}
        Ending::Cut => warn(format_args!("{path} is cut short after tick {last}")),
        _ => warn(format_args!("{path} is damaged after tick {last}")),
    }
    Ok(replay)
}

#[derive(Serialize)]
struct SnapshotReport<'a> {
    same: bool,
    tick: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    changes: Vec<Change<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<&'a str>,
}

fn snapshots(a: &Path, b: &Path, console: &mut Console) -> Result<Exit> {
    let (first, second) = (files::snapshot(a)?, files::snapshot(b)?);
    let saved_under = first.simulation_version.zip(second.simulation_version);
    let (first, second) = (first.state, second.state);
    let same = first.to_bytes() == second.to_bytes();
    let versions = saved_under
        .filter(|(x, y)| !same && x != y)
        .map(|(x, y)| format!("a was saved under version {x} of the simulation, and b under version {y}"));
    let (tick, differences) = (first.tick(), first.differences(&second));
    console.result(
        || SnapshotReport {
            same,
            tick,
            cause: (!same).then_some("start"),
            changes: changes::json(&differences),
            versions: versions.as_deref(),
        },
        || match same {
            true => format!("the same: tick {tick}, hash {}", hex(first.hash())),
            false => {
                let mut report = match &versions {
                    None => Diagnostic::new("error[start]: the snapshots differ"),
                    Some(versions) => Diagnostic::new(format_args!("error[version]: {versions}")),
                };
                report.place(format_args!("a: {}", a.display()));
                report.place(format_args!("b: {}", b.display()));
                report.section("what differs", &changes::text(&differences, ["a", "b"]));
                if versions.is_some() {
                    report.note("a snapshot from another version loads without its contacts and sleep");
                }
                report.to_string()
            }
        },
    );
    Ok(match (same, versions) {
        (true, _) => Exit::Agreed,
        (false, None) => Exit::Diverged,
        (false, Some(_)) => Exit::OtherVersion,
    })
}
