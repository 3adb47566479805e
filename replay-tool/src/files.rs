//! Opening what the user named, saying what it is when it is the wrong kind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Replay, ReplayError};
use lockjoint_sim::Snapshot;
use lockjoint_sim::scene::Scene;
use walkdir::WalkDir;

use crate::console;
use crate::failure::{Failure, Result};
use crate::playground::Playground;
use crate::stage;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Replay,
    Snapshot,
    Other,
}

/// Tells files apart by how they begin, not by their names.
pub fn kind(path: &Path) -> Result<Kind> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(64).read_to_end(&mut start))
        .map_err(|error| unreadable(path, &error))?;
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

/// Opens a replay, with the playground's logic attached if it is a replay of that under today's rules.
pub fn replay(path: &Path) -> Result<Replay> {
    open_replay(path, |error| matches!(error, ReplayError::OtherGame { .. } | ReplayError::OtherRules { .. }))
}

/// The same, but refuses a replay of the playground under other rules.
pub fn replay_under_these_rules(path: &Path) -> Result<Replay> {
    open_replay(path, |error| matches!(error, ReplayError::OtherGame { .. }))
}

fn open_replay(path: &Path, opens_without_logic: fn(&ReplayError) -> bool) -> Result<Replay> {
    if kind(path)? != Kind::Replay {
        return Err(
            Failure::about(path, "this is not a replay").help("`lockjoint run SCENE --record FILE.ljr` makes one")
        );
    }
    let mut replay = Replay::open(path).map_err(|error| Failure::of_replay(path.display(), &error))?;
    replay.set_simd(stage::simd_allowed());
    match replay.attach_game::<Playground>() {
        Err(error) if !opens_without_logic(&error) => Err(Failure::of_replay(path.display(), &error)),
        _ => Ok(replay),
    }
}

/// The files named, and the `.ljr` files under the folders named, in order of name and each once.
pub fn find_replays(paths: &[PathBuf], mut failed: impl FnMut(Failure)) -> Vec<PathBuf> {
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
                    (path, Some(cause)) => failed(unreadable(path, cause)),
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
