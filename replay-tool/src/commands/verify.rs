//! `lockjoint verify`: replays against their own hashes, against the host's, and against each other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::Verification;
use serde::Serialize;
use serde_json::json;

use super::diff;
use crate::console::{Console, Progress, complain, printable};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::report::{count, divergence, session};

#[derive(clap::Args)]
pub struct Args {
    /// Replays, or folders to search for .ljr files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let mut tally = Tally::default();
    let paths = files::find_replays(&args.paths, |failure| tally.fail(&failure));
    if paths.is_empty() && tally.exit == Exit::Agreed {
        return Err(Failure::new("found no replay to verify").help("replays end in .ljr").exit(Exit::NothingFound));
    }
    // For each session, the replays that could be read, and whether each agreed.
    let mut sessions = BTreeMap::<u64, Vec<(&Path, bool)>>::new();
    for path in &paths {
        match check(path, console) {
            Ok((session, agrees)) => {
                tally.count(agrees);
                session.into_iter().for_each(|session| sessions.entry(session).or_default().push((path, agrees)));
            }
            Err(failure) => {
                let (error, code) = (failure.message.trim_start_matches("error: "), failure.exit as u8);
                console.data(|| json!({ "file": path.to_string_lossy(), "ok": false, "error": error, "code": code }));
                tally.fail(&failure);
            }
        }
    }
    for (&id, members) in sessions.iter().filter(|(_, members)| members.len() > 1) {
        cross_check(id, members, &mut tally, console);
    }
    let Tally { agreed, diverged, unchecked, exit } = tally;
    console.result(
        || json!({ "ok": exit == Exit::Agreed, "agreed": agreed, "diverged": diverged, "unchecked": unchecked }),
        || {
            let rest = [(diverged, "diverged"), (unchecked, "could not be checked")];
            let rest = rest.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!(", {number} {what}"));
            let disagree = if exit == Exit::Diverged && diverged == 0 { " alone, but not with each other" } else { "" };
            format!("{} agreed{disagree}{}", count(agreed, "replay"), String::from_iter(rest))
        },
    );
    Ok(exit)
}

#[derive(Default)]
struct Tally {
    agreed: u64,
    diverged: u64,
    unchecked: u64,
    exit: Exit,
}

impl Tally {
    fn count(&mut self, agrees: bool) {
        if agrees {
            self.agreed += 1;
        } else {
            self.diverged += 1;
            self.exit = self.exit.and(Exit::Diverged);
        }
    }

    fn fail(&mut self, failure: &Failure) {
        complain(&failure.message);
        self.unchecked += 1;
        self.exit = self.exit.and(failure.exit);
    }
}

#[derive(Serialize)]
struct FileReport<'a> {
    file: &'a str,
    ok: bool,
    first_tick: u64,
    last_tick: u64,
    logic_checked: bool,
    host_hashes: u64,
    desync: Option<String>,
    divergence: Option<divergence::Json<'a>>,
}

/// Verifies one replay and prints the result. Gives its session, and whether it agreed.
fn check(path: &Path, console: &mut Console) -> Result<(Option<u64>, bool)> {
    let replay = files::replay_under_these_rules(path)?;
    let progress = std::sync::Mutex::new(Progress::new(files::name(path), replay.summary().ticks));
    let result = replay.verify(|done| progress.lock().into_iter().for_each(|mut progress| progress.reach(done)));
    drop(progress);
    let result = result.map_err(|error| Failure::of_replay(path.display(), &error))?;

    let (header, file, ok) = (replay.header(), path.to_string_lossy(), result.agrees());
    let Verification { first_tick, last_tick, logic_checked, host_hashes, .. } = result;
    let desync = result.desync.as_ref().map(session::desync);
    let json = || {
        let (desync, divergence) = (desync.clone(), result.divergence.as_ref().map(divergence::json));
        FileReport { file: &file, ok, first_tick, last_tick, logic_checked, host_hashes, desync, divergence }
    };
    console.result(json, || {
        let logic = match &header.game {
            None => "no game logic to check".into(),
            Some(_) if logic_checked => "game logic checked".into(),
            Some(game) => format!("the logic of `{}` NOT checked", printable(&game.id)),
        };
        let host =
            if host_hashes > 0 { format!(", {host_hashes} of the host's hashes matched") } else { String::new() };
        let (verdict, file) = (if ok { "ok  " } else { "FAIL" }, printable(&file));
        let mut lines = vec![format!("{verdict} {file}: ticks {first_tick} to {last_tick}, {logic}{host}")];
        lines.extend(
            result.divergence.iter().map(|found| divergence::text(found, header.tick_rate, ["recorded", "here"])),
        );
        lines.extend(desync.clone());
        indented(&lines)
    });
    Ok((header.session, ok))
}

#[derive(Serialize)]
struct PairReport<'a> {
    session: &'a str,
    files: [&'a str; 2],
    ok: bool,
    divergence: Option<divergence::Json<'a>>,
}

/// Compares each replay of a session with one that agreed, if any did.
fn cross_check(id: u64, members: &[(&Path, bool)], tally: &mut Tally, console: &mut Console) {
    let (reference, _) = *members.iter().find(|(_, agrees)| *agrees).unwrap_or(&members[0]);
    let (session, mut all_agree) = (crate::report::hex(id), true);
    for &(other, _) in members.iter().filter(|(path, _)| *path != reference) {
        let (found, tick_rate) = match diff::compare(reference, other) {
            Ok((comparison, tick_rate)) => (comparison.divergence, tick_rate),
            Err(failure) => {
                tally.fail(&failure);
                all_agree = false;
                continue;
            }
        };
        let [a, b] = [reference, other].map(Path::to_string_lossy);
        let divergence = found.as_ref().map(divergence::json);
        console.data(|| PairReport { session: &session, files: [&a, &b], ok: found.is_none(), divergence });
        if let Some(found) = &found {
            let heading = format!("FAIL session {session}: two of its replays differ");
            console.say(indented(&[
                heading,
                diff::legend(reference, other),
                divergence::text(found, tick_rate, ["a", "b"]),
            ]));
            (tally.exit, all_agree) = (tally.exit.and(Exit::Diverged), false);
        }
    }
    if all_agree {
        console.say(format_args!("ok   session {session}: its {} replays match each other", members.len()));
    }
}

/// Sets every line after the first under the first's text.
fn indented(lines: &[String]) -> String {
    lines.join("\n").replace('\n', "\n     ")
}
