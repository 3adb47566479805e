//! `lockjoint accept`: recording again the golden replays that no longer verify, and showing what moved.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Level, Recording, Replay, ReplayError};
use serde::Serialize;

use super::batch::{self, Batch};
use crate::code::Code;
use crate::console::{Console, Progress, printable};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::report::Table;
use crate::report::divergence::{self, Finding};
use crate::report::spread::{self, Distance};

/// The table lists this many of the objects that moved. JSON has them all.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Replays, or folders to search for .ljr files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what would move, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Store this much for each tick. A replay at another level is recorded again even if it verifies
    #[arg(long)]
    level: Option<Detail>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Detail {
    Inputs,
    Edits,
    Full,
}

impl From<Detail> for Level {
    fn from(detail: Detail) -> Self {
        match detail {
            Detail::Inputs => Self::Inputs,
            Detail::Edits => Self::Edits,
            Detail::Full => Self::Full,
        }
    }
}

pub fn execute(args: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    if is_ci() && !args.dry_run {
        return Err(Failure::new("`accept` does not write under CI, where it would make any replay pass")
            .help("run it on your own machine and commit the result, or add --dry-run to see what moved"));
    }
    let mut batch = Batch::find(&args.paths)?;
    while let Some(path) = batch.next() {
        let outcome = accept(&path, code, args, console);
        batch.note(path, outcome);
    }
    Ok(batch.finish(if args.dry_run { "would be recorded again" } else { "recorded again" }, !args.dry_run, console))
}

/// Most services set `CI`. Azure Pipelines, Jenkins and TeamCity have names of their own.
fn is_ci() -> bool {
    let is_on = |value: &str| !["", "0", "false"].contains(&value.trim().to_lowercase().as_str());
    let names = ["CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"];
    names.iter().filter_map(std::env::var_os).any(|value| is_on(&value.to_string_lossy()))
}

#[derive(Serialize)]
struct Report<'a> {
    file: &'a str,
    changed: bool,
    /// Where the replay that was replaced now is.
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<&'a str>,
    divergence: Option<divergence::Json<'a>>,
    moved: &'a [Distance],
}

/// Says whether the replay had to be recorded again.
fn accept(path: &Path, code: &Code, args: &Args, console: &mut Console) -> Result<bool> {
    let (failed, file) = (|error: ReplayError| refusal(path, &error), path.to_string_lossy());
    let mut old = files::replay(path, code)?;
    let is_foreign = old.header().game.is_some() && !code.knows(&old);
    let can_verify = old.has_game() || old.header().game.is_none() || is_foreign && code.takes_other_games;
    let level = args.level.map_or(old.header().level, Level::from);
    if level == Level::Inputs && old.header().game.is_none() {
        return Err(Failure::about(path, "a plain run has no inputs, so its edits are all that can play it"));
    }
    if can_verify && level == old.header().level && verifies(&old, path) {
        let logic = if is_foreign { ", but its game's logic was NOT checked" } else { "" };
        console.result(
            || Report { file: &file, changed: false, original: None, divergence: None, moved: &[] },
            || format!("ok   {}: unchanged{logic}", printable(&file)),
        );
        return Ok(false);
    }

    let draft = tempfile::tempfile().map_err(|error| failed(error.into()))?;
    let mut new = record_again(&old, &draft, level, code).map_err(failed)?;
    if !verifies(&new, path) {
        return Err(Failure::about(path, "its new recording does not verify either, so the game is not deterministic")
            .help("`verify` shows where; recording again cannot cure that")
            .exit(Exit::Diverged));
    }
    let comparison = old.compare(&new).map_err(failed)?;
    let finding = Finding::between([&mut old, &mut new], [path; 2], ["old", "new"], &comparison, code);
    let last = comparison.last_tick;
    let moved = old.seek(last).and(new.seek(last)).map(|()| spread::distances(old.world(), new.world()));
    let moved = moved.map_err(failed)?;
    drop((old, new));
    let original = if args.dry_run { None } else { Some(replace(path, draft)?.to_string_lossy().into_owned()) };
    let (original, divergence) = (original.as_deref(), finding.as_ref().map(Finding::json));
    let kept = original.map(|original| format!("the original is kept as {original}"));
    console.result(
        || Report { file: &file, changed: true, original, divergence, moved: &moved },
        || match &finding {
            None => printable(format_args!(
                "NEW  {file}: nothing moved{}",
                kept.map(|kept| format!("; {kept}")).unwrap_or_default()
            )),
            Some(finding) => {
                let mut report = finding.change();
                report.section(format_args!("what had moved by the last state, {last}"), &table(&moved));
                finding.versions.iter().chain(&kept).for_each(|note| report.note(note));
                format!("NEW  {}\n{report}\n", printable(&file))
            }
        },
    );
    Ok(true)
}

/// Puts the new recording in the old one's place, and says where that went. It is another match, and may be the only copy.
fn replace(path: &Path, draft: File) -> Result<PathBuf> {
    let original =
        keep(path).map_err(|error| Failure::about(path, format_args!("cannot keep the original: {error}")))?;
    batch::replace(path, draft).inspect_err(|_| drop(fs::remove_file(&original)))?;
    Ok(original)
}

/// Copies `match.ljr` to the first of `match.ljr.1.old`, `match.ljr.2.old` and so on that is free.
fn keep(path: &Path) -> io::Result<PathBuf> {
    let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.into() };
    let mut copy = tempfile::NamedTempFile::with_prefix_in(".lockjoint-", path.parent().unwrap_or(&path))?;
    fs::copy(&path, &copy)?;
    copy.as_file().sync_all()?;
    let mut number = 1_u64;
    loop {
        let name = path.with_added_extension(format!("{number}.old"));
        match copy.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                (copy, number) = (taken.file, number + 1)
            }
            Err(failed) => return Err(failed.error),
        }
    }
}

fn verifies(replay: &Replay, path: &Path) -> bool {
    let progress = std::sync::Mutex::new(Progress::new(files::name(path), replay.summary().ticks));
    let reach = |done| progress.try_lock().into_iter().for_each(|mut progress| progress.reach(done));
    replay.verify(reach).is_ok_and(|result| result.agrees())
}

fn record_again(old: &Replay, draft: &File, level: Level, code: &Code) -> Result<Replay, ReplayError> {
    let recording = Recording::new(draft.try_clone()?).level(level);
    if code.knows(old) { old.rerecord_with(code.rules.clone(), recording) } else { old.rerecord(recording) }?;
    Ok(files::prepared(Replay::new(draft.try_clone()?)?, code).0)
}

fn refusal(path: &Path, error: &ReplayError) -> Failure {
    match error {
        ReplayError::HoldsDesync { .. } => Failure::about(path, error)
            .help("find its cause with `verify`, and record a new session")
            .exit(Exit::Diverged),
        ReplayError::Unconvertible { .. } => Failure::about(path, error)
            .help("give a new field #[serde(default)], and a renamed field or variant #[serde(alias = \"old name\")]"),
        ReplayError::OtherTypes { .. } => {
            Failure::about(path, "the game's types no longer read what it stores").help("record a new session")
        }
        _ => Failure::of_replay(path.display(), error),
    }
}

fn table(moved: &[Distance]) -> String {
    let mut table = Table::headless();
    moved.iter().take(LISTED).for_each(|distance| table.row([distance.label(), distance.length()]));
    match moved.len() {
        0..=LISTED => table.to_string(),
        all => format!("{table}\n  and {} more; --json lists them all", all - LISTED),
    }
}
