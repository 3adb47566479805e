//! Opening what the user named, saying what it is when it is the wrong kind.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Replay, ReplayError};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Snapshot, SnapshotError};
use walkdir::WalkDir;

use crate::code::Code;
use crate::failure::{Exit, Failure, Result};
use crate::{console, contents, stage};

/// How the name of a file ends until it is whole.
pub const DRAFT: &str = ".partial";
const KEEP_LINE_ENDINGS: &str = "Git does that to a file that it takes for text: put `*.ljr -text` and `*.ljs -text` in \
                                 .gitattributes, and check out or commit the original again";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Replay,
    Snapshot,
    Other,
}

fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    // A pipe would lose these bytes to the first look, and opening one waits for a writer.
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Err(Failure::about(path, "this is a pipe or a device, and a replay or snapshot must be a file")
            .help("save it to a file first"));
    }
    contents::start_of(path).map_err(|error| unreadable(path, &error))
}

/// Tells files apart by how they begin, not by their names. One that Git has left unusable is an error that says how.
pub fn kind(path: &Path) -> Result<Kind> {
    match &first_bytes(path)?[..] {
        start if Replay::is_replay(start) => Ok(Kind::Replay),
        start if Snapshot::is_snapshot(start) => Ok(Kind::Snapshot),
        start if start.starts_with(b"version https://git-lfs.") => {
            Err(Failure::about(path, "this is a Git LFS pointer, and not the file that it stands for")
                .help("run `git lfs pull`, or check out with `lfs: true`"))
        }
        start if is_converted_replay(start) => {
            Err(Failure::about(path, "this replay is damaged: its line endings were converted").help(KEEP_LINE_ENDINGS))
        }
        _ => Ok(Kind::Other),
    }
}

/// A replay's magic number holds both kinds of line ending, so a conversion either way adds or drops a `\r` in it.
fn is_converted_replay(start: &[u8]) -> bool {
    Vec::from_iter(start.iter().copied().filter(|&byte| byte != b'\r')).starts_with(b"\x89LJR\n\x1a\n")
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::about(path, format_args!("cannot read it: {error}"))
}

pub fn neither(path: &Path) -> Failure {
    Failure::about(path, "this is neither a replay nor a snapshot")
        .help("`lockjoint run SCENE` makes them, with --record FILE.ljr and --save FILE.ljs")
}

/// Loads a scene and prints its warnings.
pub fn scene(path: &Path) -> Result<Scene> {
    // A pipe can be read only once, so only a plain file gets a first look.
    if path.is_file() && kind(path)? != Kind::Other {
        return Err(Failure::about(path, "this is a replay or a snapshot, not a scene")
            .help("`lockjoint inspect` opens it, and `lockjoint run SCENE --from` resumes a snapshot"));
    }
    let scene = Scene::load(path)?;
    scene.warnings().iter().for_each(|warning| console::complain(&warning.render()));
    Ok(scene)
}

/// A snapshot file.
pub struct Saved {
    pub state: Snapshot,
    pub bytes: usize,
    pub simulation_version: Option<u32>,
}

pub fn snapshot(path: &Path) -> Result<Saved> {
    if kind(path)? != Kind::Snapshot {
        return Err(
            Failure::about(path, "this is not a snapshot").help("`lockjoint run SCENE --save FILE.ljs` makes one")
        );
    }
    if fs::metadata(path).map_err(|error| unreadable(path, &error))?.len() > Snapshot::MAX_BYTES as u64 {
        return Err(Failure::about(path, SnapshotError::TooLarge));
    }
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let state = Snapshot::from_bytes(&bytes).map_err(|error| refused_snapshot(path, &bytes, &error))?;
    Ok(Saved { state, bytes: bytes.len(), simulation_version: Snapshot::simulation_version_of(&bytes) })
}

/// A snapshot's magic number holds no line ending. But the rest holds both kinds by chance, until it is converted.
fn refused_snapshot(path: &Path, bytes: &[u8], error: &SnapshotError) -> Failure {
    let failure = Failure::about(path, error);
    let has = |after_return: bool| bytes.windows(2).any(|pair| pair[1] == b'\n' && (pair[0] == b'\r') == after_return);
    match (matches!(error, SnapshotError::Damaged(_)), has(true), has(false)) {
        (true, true, false) => failure.help(format_args!("its line endings were converted. {KEEP_LINE_ENDINGS}")),
        // A small snapshot may never have held a CRLF.
        (true, false, true) => {
            failure.help(format_args!("its line endings may have been converted. {KEEP_LINE_ENDINGS}"))
        }
        _ => failure,
    }
}

/// Opens a replay, with the game's logic attached if it can be.
pub fn replay(path: &Path, code: &Code) -> Result<Replay> {
    Ok(prepared(open_replay(path)?, code).0)
}

/// The same, but refuses a replay whose logic should be checked and cannot be.
pub fn replay_under_these_rules(path: &Path, code: &Code) -> Result<Replay> {
    match prepared(open_replay(path)?, code) {
        (replay, Ok(())) => Ok(replay),
        (replay, Err(ReplayError::OtherGame { .. })) if code.takes_other_games || replay.header().game.is_none() => {
            Ok(replay)
        }
        (_, Err(error)) => Err(Failure::of_replay(path.display(), &error)),
    }
}

fn open_replay(path: &Path) -> Result<Replay> {
    if kind(path)? != Kind::Replay {
        return Err(
            Failure::about(path, "this is not a replay").help("`lockjoint run SCENE --record FILE.ljr` makes one")
        );
    }
    Replay::open(path).map_err(|error| Failure::of_replay(path.display(), &error))
}

/// Sets a replay up as the commands play it, and says whether the game's logic could be attached.
pub fn prepared(mut replay: Replay, code: &Code) -> (Replay, Result<(), ReplayError>) {
    replay.set_simd(stage::simd_allowed());
    replay.set_parallel(true);
    let attached = replay.attach_rules(code.rules.clone());
    (replay, attached)
}

pub fn no_replay_found() -> Failure {
    Failure::new("found no replay").help("replays end in .ljr").exit(Exit::NothingFound)
}

/// The files named, and the replays under the folders named, in order of name and each once. `failed` hears of each
/// place that cannot be searched, and of each of `paths` that holds nothing.
pub fn find_replays(paths: &[PathBuf], mut failed: impl FnMut(&Path, Failure)) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for root in paths {
        let mut is_empty = true;
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if entry.depth() == 0 || is_ljr(entry.path()) || is_unfinished(entry.path()) => {
                    found.push(entry.into_path());
                }
                Ok(_) => continue,
                Err(error) => match (error.path().unwrap_or(root), error.io_error()) {
                    // A link back up the tree leads to nothing new.
                    (_, None) => continue,
                    // Whatever its name, it may have led to a folder of replays.
                    (path, Some(cause)) if cause.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
                        failed(path, Failure::about(path, "this link leads nowhere").help("mend it or remove it"));
                    }
                    (path, Some(cause)) => failed(path, unreadable(path, cause)),
                },
            }
            is_empty = false;
        }
        if is_empty {
            let failure = Failure::about(root, "found no replay here").help("replays end in .ljr");
            failed(root, failure.exit(Exit::NothingFound));
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    found
}

fn is_ljr(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ljr"))
}

/// Whether it is the draft of a recording: one that was killed or failed, or is still being made.
pub fn is_unfinished(path: &Path) -> bool {
    let is_recording = || contents::start_of(path).map_or(true, |start| Replay::is_replay(&start));
    name(path).ends_with(DRAFT) && path.is_file() && is_recording()
}

/// The last part of a path.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
