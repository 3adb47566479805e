//! `lockjoint diff`: the first tick where two replays part, or the properties in which two snapshots differ.

use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Comparison, Ending, Replay, Summary};
use lockjoint_sim::World;
use serde::Serialize;

use crate::choice::Choice;
use crate::code::Code;
use crate::console::{Console, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Kind};
use crate::report::changes::{self, Change};
use crate::report::chosen::{self, Outcome};
use crate::report::diagnostic::Diagnostic;
use crate::report::divergence::{self, Finding};
use crate::report::{count, hex, session};

#[derive(clap::Args)]
pub struct Args {
    /// A replay or a snapshot
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

pub fn execute(Args { a, b, choice }: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    match (files::kind(a)?, files::kind(b)?) {
        (Kind::Replay, Kind::Replay) => Ok(exit(replays([a, b], choice, code, console)?.as_ref())),
        (Kind::Snapshot, Kind::Snapshot) => snapshots(a, b, choice, console),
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
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    others_part: Option<u64>,
    #[serde(flatten)]
    divergence: Option<divergence::Json<'a>>,
}

/// Compares two replays and prints the result.
pub fn replays(paths: [&Path; 2], choice: &Choice, code: &Code, console: &mut Console) -> Result<Option<Finding>> {
    let Compared { mut replays, comparison, mut finding, shares_play, unfinished, flaws } = compare(paths, code)?;
    flaws.iter().for_each(warn);
    let mut others_part = None;
    if finding.is_none() && !choice.is_all() {
        chosen::require(&mut replays[0], choice)?;
    }
    if let Some(found) = finding.as_mut().filter(|_| !choice.is_all()) {
        match chosen::search(replays.each_mut(), &comparison, &found.divergence, choice)? {
            Outcome::AtOnce => found.narrow(chosen::filter(&found.divergence.changes, choice), None),
            Outcome::Later { tick, is_first, changes } => found.narrow(changes, Some((tick, is_first))),
            Outcome::Never { skipped: 0 } => others_part = finding.take().map(|found| found.divergence.tick),
            Outcome::Never { skipped } => {
                found.narrow(Vec::new(), None);
                warn(format_args!(
                    "{} may differ in {} that cannot be rebuilt here, and in no other",
                    choice.label(),
                    count(skipped, "state")
                ));
            }
        }
    }
    let Comparison { first_tick, last_tick, states, fork, .. } = comparison;
    if finding.is_none() {
        if !shares_play {
            let failure = Failure::new("the two have no tick in common, so nothing was compared");
            return Err(fork.map(session::fork).into_iter().fold(failure, Failure::help).exit(Exit::NothingFound));
        }
        if let Some(path) = unfinished {
            let reason = format_args!("it ends too soon, so nothing after tick {last_tick} was compared");
            let so_far = format_args!("the two are the same from tick {first_tick} to there");
            return Err(Failure::about(path, reason).help(so_far));
        }
    }
    let divergence = finding.as_ref().map(Finding::json);
    let rest = others_part
        .map(|tick| format!("that holds for {} alone: the replays part at tick {tick}", printable(choice.label())));
    let remarks =
        String::from_iter(fork.map(session::fork).into_iter().chain(rest).map(|remark| format!("\n{remark}")));
    console.result(
        || ReplayReport { same: finding.is_none(), first_tick, last_tick, fork, others_part, divergence },
        || match (&finding, (last_tick - first_tick).saturating_sub(states.saturating_sub(1))) {
            (Some(finding), _) => finding.error().to_string(),
            (None, 0) => format!("the same from tick {first_tick} to {last_tick}{remarks}"),
            (None, missed) => {
                format!(
                    "the same from tick {first_tick} to {last_tick}, but for {} that one lacks{remarks}",
                    count(missed, "state")
                )
            }
        },
    );
    Ok(finding)
}

pub struct Compared<'a> {
    pub replays: [Replay; 2],
    pub comparison: Comparison,
    pub finding: Option<Finding>,
    /// Whether the two hold a step in common, or else neither holds any.
    pub shares_play: bool,
    /// One that is cut short or damaged where the other may go on.
    unfinished: Option<&'a Path>,
    /// How each ends that is not whole.
    flaws: Vec<String>,
}

pub fn compare<'a>(paths @ [a, b]: [&'a Path; 2], code: &Code) -> Result<Compared<'a>> {
    let (mut first, mut second) = (files::replay(a, code)?, files::replay(b, code)?);
    let both = |error| Failure::of_replay(format_args!("{} and {}", a.display(), b.display()), &error);
    let comparison = first.compare(&second).map_err(both)?;
    let finding = Finding::between([&mut first, &mut second], paths, ["a", "b"], &comparison, code);

    let [x, y] = [first.summary(), second.summary()];
    let is_whole = |summary: &Summary| summary.ending == Ending::Finished;
    let shares_play = session::shares_play(&comparison, [x, y]);
    let ends_too_soon = |ours: &Summary, theirs: &Summary| {
        !is_whole(ours)
            && comparison.fork.is_none()
            && (ours.last_tick < theirs.last_tick || ours.last_tick == theirs.last_tick && !is_whole(theirs))
    };
    let unfinished = ends_too_soon(x, y).then_some(a).or(ends_too_soon(y, x).then_some(b));
    let flaws = [(a, x), (b, y)].into_iter().filter(|(_, summary)| !is_whole(summary)).map(|(path, summary)| {
        let flaw = if summary.ending == Ending::Cut { "cut short" } else { "damaged" };
        format!("{} is {flaw} after tick {}", path.display(), summary.last_tick)
    });
    let flaws = flaws.collect();
    Ok(Compared { replays: [first, second], comparison, finding, shares_play, unfinished, flaws })
}

/// A difference between two versions of the simulation or the rules is not a desync.
pub fn exit(finding: Option<&Finding>) -> Exit {
    finding.map_or(Exit::Agreed, |finding| if finding.versions.is_some() { Exit::OtherVersion } else { Exit::Diverged })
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

fn snapshots(a: &Path, b: &Path, choice: &Choice, console: &mut Console) -> Result<Exit> {
    let (first, second) = (files::snapshot(a)?, files::snapshot(b)?);
    let saved_under = first.simulation_version.zip(second.simulation_version);
    let (first, second) = (first.state, second.state);
    let (tick, mut differences) = (first.tick(), first.differences(&second));
    if !choice.is_all() {
        choice.require_in(&[&World::from(&first), &World::from(&second)])?;
        differences = chosen::filter(&differences, choice);
    }
    let same = if choice.is_all() { first.to_bytes() == second.to_bytes() } else { differences.is_empty() };
    let versions = saved_under
        .filter(|(x, y)| !same && x != y)
        .map(|(x, y)| format!("a was saved under version {x} of the simulation, and b under version {y}"));

    console.result(
        || SnapshotReport {
            same,
            tick,
            cause: (!same).then_some("start"),
            changes: changes::json(&differences),
            versions: versions.as_deref(),
        },
        || match same {
            true if !choice.is_all() => format!("the same in {}", printable(choice.label())),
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
