//! Writing files whole or not at all, never over a file of another kind, and keeping what a recording had reached.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Replay, ReplayError};
use tempfile::TempPath;

use crate::console::warn;
use crate::contents::{self, Contents};
use crate::failure::{Failure, Result};
use crate::files;

/// A draft's name holds this much of its file's, which leaves it within the 255 bytes that file systems allow.
const NAME_BYTES: usize = 128;
/// Linux follows no more in one path.
const MAX_LINKS: usize = 40;

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Failure::about(path, format_args!("cannot make this folder: {error}")))
}

/// Whether two paths, which need not exist yet, lead to one file, by any kind of link.
pub fn same(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe waits for a writer.
    if a.is_file() && b.is_file() {
        return same_file::is_same_file(a, b).unwrap_or(false);
    }
    matches!((resolved(a), resolved(b)), (Ok(a), Ok(b)) if a == b)
}

pub fn refuse_replacing(read: &Path, written: &Path) -> Result<()> {
    match same(read, written) {
        true => {
            Err(Failure::about(written, "the command reads this file, and would replace it").help("name another file"))
        }
        false => Ok(()),
    }
}

/// Where a path leads, even through a link to a file that is not there yet.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(fs::canonicalize(folder)?.join(name)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// A file in the making. It takes its name on `commit`, and until then any older file stays. A drop leaves nothing,
/// unless it is of a recording.
pub struct Output {
    path: PathBuf,
    file: File,
    /// The file's name for now, and the one it will take. `None` for a device or a pipe, which is written directly.
    rename: Option<(TempPath, PathBuf)>,
    /// Whether it is made from another file, and so can be made again.
    is_rewrite: bool,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, None));
            }
            if path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(ErrorKind::IsADirectory.into());
            }
            // Replace what a link points to, not the link.
            let target = resolved(path)?;
            let (folder, name) = (target.parent().unwrap_or(&target), files::name(&target));
            let prefix = format!(".lockjoint-{}-", &name[..name.floor_char_boundary(NAME_BYTES)]);
            let mut builder = tempfile::Builder::new();
            let draft = builder.prefix(&prefix).suffix(files::DRAFT).make_in(folder, |name| File::create_new(name))?;
            let (file, name) = draft.into_parts();
            if cfg!(unix)
                && let Ok(older) = fs::metadata(&target)
            {
                // Some file systems have no permissions to set.
                let _ = file.set_permissions(older.permissions());
            }
            Ok((file, Some((name, target))))
        };
        let (file, rename) = open().map_err(|error| unwritable(path, &error))?;
        Ok(Self { path: path.into(), file, rename, is_rewrite: false })
    }

    /// The same, for a command that should hear of a file in the way before its work and not after it.
    pub fn create_for(contents: Contents, path: &Path) -> Result<Self> {
        let output = Self::create(path)?;
        output.make_way_for(contents).map(|()| output)
    }

    /// For a replay that is made from another, which it may replace. A drop leaves nothing.
    pub fn rewrite(path: &Path) -> Result<Self> {
        let mut output = Self::create(path)?;
        output.is_rewrite = true;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A handle for a recorder to own.
    pub fn sink(&self) -> Result<File> {
        self.make_way_for(Contents::Replay)?;
        self.file.try_clone().map_err(|error| unwritable(&self.path, &error))
    }

    pub fn fill(mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| unwritable(&self.path, &error))?;
        self.commit()
    }

    /// Gives up, but leaves what was written under its temporary name if `is_of_use` says so of that file.
    #[cfg(feature = "quic")]
    pub fn salvage(mut self, is_of_use: impl FnOnce(&Path) -> bool) -> Option<PathBuf> {
        let (draft, _) = self.rename.take_if(|(draft, _)| is_of_use(draft))?;
        draft.keep().ok()
    }

    /// Whether it is a recording without a single tick, which is no reason to replace a match.
    #[cfg(feature = "quic")]
    pub fn lacks_play(&self) -> bool {
        self.rename.as_ref().is_some_and(|(draft, _)| !holds_play(draft))
    }

    pub fn commit(mut self) -> Result<()> {
        let Some((draft, _)) = &self.rename else { return Ok(()) };
        let written = self.file.sync_all().and_then(|()| contents::start_of(draft));
        self.make_way_for(Contents::of(&written.map_err(|error| unwritable(&self.path, &error))?))?;
        let Some((draft, target)) = self.rename.take() else { return Ok(()) };
        draft.persist(&target).map_err(|refusal| {
            self.rename = Some((refusal.path, target));
            unwritable(&self.path, &refusal.error)
        })
    }

    fn make_way_for(&self, new: Contents) -> Result<()> {
        let Some((_, target)) = &self.rename else { return Ok(()) };
        match Contents::found_in(target) {
            Ok(Some(old)) if old != new || old == Contents::Other => {
                let reason = format_args!("this is {}, and {} would replace it", old.name(), new.name());
                Err(Failure::about(&self.path, reason).help("name another file, or remove this one first"))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => Err(files::unreadable(&self.path, &error)),
            _ => Ok(()),
        }
    }
}

/// A match cannot be played again, so no error or panic may cost what was recorded of it.
impl Drop for Output {
    fn drop(&mut self) {
        let Some((draft, _)) = self.rename.take_if(|(draft, _)| !self.is_rewrite && holds_play(draft)) else { return };
        if let Ok(kept) = draft.keep() {
            warn(format_args!("what was recorded for {} is kept in {}", self.path.display(), kept.display()));
        }
    }
}

fn holds_play(draft: &Path) -> bool {
    // A recorder that is dropped after its file still writes its last ticks, and a panic picks no order.
    if std::thread::panicking() {
        return contents::start_of(draft).map_or(true, |start| Replay::is_replay(&start));
    }
    match Replay::open(draft) {
        Ok(replay) => replay.summary().ticks > 0,
        Err(error) => !matches!(error, ReplayError::NotAReplay | ReplayError::Cut { .. }),
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::about(path, format_args!("cannot write it: {error}"))
}

#[cfg(test)]
mod tests {
    use lockjoint_netcode::replay::{Recorder, Recording};
    use lockjoint_sim::World;

    use super::*;

    fn record(output: &Output, ticks: u64) -> Recorder {
        let mut world = World::new();
        let mut recorder = Recorder::start(Recording::new(output.sink().unwrap()), &world).unwrap();
        for _ in 0..ticks {
            world.step();
            recorder.record_tick(&[], &world).unwrap();
        }
        recorder
    }

    fn ticks_of_each_draft(folder: &Path) -> Vec<u64> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let drafts = paths.filter(|path| files::name(path).ends_with(files::DRAFT));
        let mut ticks = Vec::from_iter(drafts.map(|path| Replay::open(path).unwrap().summary().ticks));
        ticks.sort_unstable();
        ticks
    }

    #[test]
    fn a_panic_keeps_every_tick_and_so_does_the_next_run() {
        let folder = tempfile::tempdir().unwrap();
        for ticks in [7, 300] {
            let crash = || {
                let output = Output::create(&folder.path().join("match.ljr")).unwrap();
                let recorder = record(&output, ticks);
                let _dropped_in_this_order = (output, recorder);
                panic!("a bug");
            };
            assert!(std::panic::catch_unwind(crash).is_err());
        }
        assert_eq!(ticks_of_each_draft(folder.path()), [7, 300]);
    }

    #[test]
    fn a_file_that_appears_during_a_recording_costs_neither() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match");
        let output = Output::create(&path).unwrap();
        record(&output, 9).finish().unwrap();
        fs::write(&path, "notes").unwrap();
        assert!(output.commit().is_err());
        assert_eq!((fs::read(&path).unwrap(), ticks_of_each_draft(folder.path())), (b"notes".into(), vec![9]));
    }
}
