//! Opening what the user named, saying what it is when it is the wrong kind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Replay, ReplayError};
use lockjoint_sim::Snapshot;
use lockjoint_sim::scene::Scene;
use walkdir::WalkDir;

use crate::code::Code;
use crate::console;
use crate::failure::{Exit, Failure, Result};
use crate::stage;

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
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(64).read_to_end(&mut start))
        .map_err(|error| unreadable(path, &error))?;
    Ok(start)
}

/// Tells files apart by how they begin, not by their names.
pub fn kind(path: &Path) -> Result<Kind> {
    let start = first_bytes(path)?;
    Ok(match (Replay::is_replay(&start), Snapshot::is_snapshot(&start)) {
        (true, _) => Kind::Replay,
        (_, true) => Kind::Snapshot,
        _ => Kind::Other,
    })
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
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let state = Snapshot::from_bytes(&bytes).map_err(|error| Failure::about(path, error))?;
    Ok(Saved { state, bytes: bytes.len(), simulation_version: Snapshot::simulation_version_of(&bytes) })
}

/// Opens a replay, with the game's logic attached if it can be.
pub fn replay(path: &Path, code: Code) -> Result<Replay> {
    Ok(prepared(open_replay(path)?, code).0)
}

/// The same, but refuses a replay whose logic should be checked and cannot be.
pub fn replay_under_these_rules(path: &Path, code: Code) -> Result<Replay> {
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
        // A checkout without LFS leaves these in place of the goldens, and is the usual way to get here in CI.
        let help = if first_bytes(path)?.starts_with(b"version https://git-lfs.") {
            "it is a Git LFS pointer: run `git lfs pull`, or check out with `lfs: true`"
        } else {
            "`lockjoint run SCENE --record FILE.ljr` makes one"
        };
        return Err(Failure::about(path, "this is not a replay").help(help));
    }
    Replay::open(path).map_err(|error| Failure::of_replay(path.display(), &error))
}

/// Sets a replay up as the commands play it, and says whether the game's logic could be attached.
pub fn prepared(mut replay: Replay, code: Code) -> (Replay, Result<(), ReplayError>) {
    replay.set_simd(stage::simd_allowed());
    replay.set_parallel(true);
    let attached = (code.attach)(&mut replay);
    (replay, attached)
}

pub fn no_replay_found() -> Failure {
    Failure::new("found no replay").help("replays end in .ljr").exit(Exit::NothingFound)
}

/// The files named, and the `.ljr` files under the folders named, in order of name and each once.
pub fn find_replays(paths: &[PathBuf], mut failed: impl FnMut(&Path, Failure)) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for root in paths {
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 || is_ljr(entry.path()) => found.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => match (error.path().unwrap_or(root), error.io_error()) {
                    // A link back up the tree leads to nothing new, and nor does a dead link that is not a replay's.
                    (_, None) => {}
                    (path, _) if error.depth() > 0 && path.is_symlink() && !path.exists() && !is_ljr(path) => {}
                    (path, Some(cause)) => failed(path, unreadable(path, cause)),
                },
            }
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    found
}

fn is_ljr(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ljr"))
}

/// The last part of a path.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
