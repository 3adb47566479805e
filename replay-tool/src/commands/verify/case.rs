//! One check and what came of it: a replay by itself, or a session's replays against each other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lockjoint_netcode::replay::{Correction, Ending, Replay, ResyncKind, Verification};
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use crate::code::Code;
use crate::console::printable;
use crate::failure::{Exit, Failure, Result, panic_message};
use crate::files;
use crate::report::changes::{self, Change, GameChange};
use crate::report::diagnostic::Diagnostic;
use crate::report::divergence::{self, Finding};
use crate::report::{count, next, session};

/// Its text is ready for the terminal.
pub struct Case {
    pub name: String,
    pub is_session: bool,
    /// Nothing is wrong, but there was nothing to compare.
    pub is_skipped: bool,
    /// The file to blame.
    pub path: PathBuf,
    pub exit: Exit,
    /// What went wrong, in one line.
    pub summary: String,
    pub text: String,
    pub json: Vec<Box<RawValue>>,
    pub time: Duration,
}

#[derive(Serialize)]
struct FileJson<'a> {
    file: &'a str,
    ok: bool,
    first_tick: u64,
    last_tick: u64,
    logic_checked: bool,
    host_hashes: u64,
    diverges_again: &'a [u64],
    desync: Option<&'a str>,
    correction: Option<CorrectionJson<'a>>,
    divergence: Option<divergence::Json<'a>>,
    commands: Vec<String>,
}

#[derive(Serialize)]
struct CorrectionJson<'a> {
    tick: u64,
    changes: Vec<Change<'a>>,
    game_changes: Vec<GameChange<'a>>,
}

impl Case {
    pub(super) fn new(path: &Path, exit: Exit, summary: &str, text: String, json: Option<impl Serialize>) -> Self {
        let json = Vec::from_iter(json.and_then(|json| to_raw_value(&json).ok()));
        let (name, summary) = (printable(path.display()), printable(summary));
        let (path, time) = (path.into(), Duration::ZERO);
        Self { name, is_session: false, is_skipped: false, path, exit, summary, text, json, time }
    }

    pub fn unchecked(path: &Path, failure: &Failure) -> Self {
        let (error, code) = (failure.message.trim_start_matches("error: "), failure.exit as u8);
        let json = json!({ "file": path.to_string_lossy(), "ok": false, "error": error, "code": code });
        Self::new(path, failure.exit, error.lines().next().unwrap_or_default(), failure.message.clone(), Some(json))
    }

    pub fn of_replay(path: &Path, code: &Code, progress: impl Fn(u64) + Sync) -> Self {
        let started = Instant::now();
        let case = caught(path, || Self::verify(path, code, progress)).unwrap_or_else(|failure| {
            const UNFINISHED: &str =
                "this recording was killed, failed or is still being made: move it away or remove it";
            Self::unchecked(path, &if files::is_unfinished(path) { failure.help(UNFINISHED) } else { failure })
        });
        Self { time: started.elapsed(), ..case }
    }

    fn verify(path: &Path, code: &Code, progress: impl Fn(u64) + Sync) -> Result<Self> {
        let mut replay = files::replay_under_these_rules(path, code)?;
        let result = replay.verify(progress).map_err(|error| Failure::of_replay(path.display(), &error))?;
        let finding = result.divergence.clone().map(|found| Finding::here(&mut replay, path, found, code));
        let desync = match (&result.desync, &result.correction) {
            (Some(desync), _) => Some(session::desync(desync)),
            (None, Some(correction)) => Some(format!("the state at tick {} was not the host's", correction.tick)),
            (None, None) => None,
        };

        let (ok, file) = (result.agrees(), path.to_string_lossy());
        let verdict = if ok { "ok  " } else { "FAIL" };
        let mut parts = vec![format!("{verdict} {}: {}", printable(&file), extent(&replay, &result))];
        let of_desync = result.desync.iter().flat_map(|desync| [desync.after, desync.by]);
        let ticks: Vec<u64> = match &result.divergence {
            Some(divergence) => next::ticks_of(divergence).into(),
            None => Vec::from_iter(of_desync.chain(result.correction.as_ref().map(|correction| correction.tick))),
        };
        let span = ticks.iter().min().zip(ticks.iter().max());
        let commands = span.map(|(&first, &last)| next::commands(&[path], [first, last], &replay, code));
        let mut reports = Vec::from_iter(finding.iter().map(|finding| {
            let mut report = finding.error();
            after_resyncs(&replay, &result).iter().for_each(|note| report.note(note));
            report
        }));
        reports.extend(desync.iter().map(|desync| desync_report(desync, path, &replay, &result)));
        reports.iter_mut().zip(&commands).for_each(|(report, commands)| next::advise(report, commands));
        parts.extend(reports.iter().map(|report| format!("{report}\n")));

        let Verification { first_tick, last_tick, logic_checked, host_hashes, .. } = result;
        let json = FileJson {
            file: &file,
            ok,
            first_tick,
            last_tick,
            logic_checked,
            host_hashes,
            diverges_again: &result.diverges_again,
            desync: desync.as_deref(),
            correction: result.correction.as_ref().map(|correction| CorrectionJson {
                tick: correction.tick,
                changes: changes::json(&correction.changes),
                game_changes: changes::game_json(&correction.game_changes),
            }),
            divergence: finding.as_ref().map(Finding::json),
            commands: commands.unwrap_or_default(),
        };
        let summary = finding.as_ref().map(Finding::summary).or(desync.clone()).unwrap_or_default();
        Ok(Self::new(path, if ok { Exit::Agreed } else { Exit::Diverged }, &summary, parts.join("\n"), Some(json)))
    }
}

/// A game that panics in one replay must not cost the others their results, or the run its report.
pub(super) fn caught<T>(path: &Path, play: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|payload| {
        Err(Failure::about(path, format_args!("playing it panicked: {}", panic_message(&*payload)))
            .help("verify this file alone with RUST_BACKTRACE=1 to see where"))
    })
}

/// What was checked.
fn extent(replay: &Replay, result: &Verification) -> String {
    let mut parts = vec![format!("ticks {} to {}", result.first_tick, result.last_tick)];
    parts.push(match &replay.header().game {
        None => "no game logic to check".into(),
        Some(_) if result.logic_checked => "game logic checked".into(),
        Some(game) => format!("the logic of `{}` NOT checked", printable(&game.id)),
    });
    parts.extend((result.host_hashes > 0).then(|| format!("{} of the host's hashes matched", result.host_hashes)));
    for (kind, noun) in [(ResyncKind::Repair, "repair"), (ResyncKind::Reconnect, "reconnect")] {
        let number = replay.resyncs().filter(|resync| resync.kind == kind).count() as u64;
        parts.extend((number > 0).then(|| count(number, noun)));
    }
    parts.extend((replay.summary().ending != Ending::Finished).then(|| "then cut short or damaged".into()));
    parts.join(", ")
}

/// How the replay fared once a resync had replaced the state that diverged.
fn after_resyncs(replay: &Replay, result: &Verification) -> Option<String> {
    let tick = result.divergence.as_ref()?.tick;
    let resumed = replay.resyncs().find(|resync| resync.from > tick)?.to;
    Some(match result.diverges_again[..] {
        [] => format!("its state was replaced at {resumed}, and from there it plays as recorded"),
        [next, ..] => {
            let times = count(result.diverges_again.len() as u64, "more time");
            format!("its state was replaced at {resumed}, but it diverges {times}, next at tick {next}")
        }
    })
}

fn desync_report(desync: &str, path: &Path, replay: &Replay, result: &Verification) -> Diagnostic {
    let mut report = Diagnostic::new(format_args!("error[desync]: {desync}"));
    report.place(divergence::place(path, replay.header()));
    // A divergence before the repair has named the same fault, before it had spread.
    let is_news =
        |correction: &&Correction| result.divergence.as_ref().is_none_or(|found| found.tick >= correction.tick);
    if let Some(correction) = result.correction.as_ref().filter(is_news) {
        let tables = changes::with_game(&correction.changes, &correction.game_changes, ["recorded", "host"]);
        report.section(format_args!("what the repair of state {} put right", correction.tick), &tables);
    }
    if result.divergence.is_none() {
        report.help("`diff` it with another replay of this session for the very tick and the cause");
    }
    report
}
