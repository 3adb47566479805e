//! Writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Result};

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Failure::about(path, format_args!("cannot make this folder: {error}")))
}

/// Whether two paths, which need not exist yet, lead to one place.
pub fn same(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    resolved(a) == resolved(b)
}

/// A file in the making. It takes its name on `commit`; until then any older file stays, and a drop leaves nothing.
pub struct Output {
    path: PathBuf,
    file: File,
    /// The file's name for now, and the one it will take. `None` for a device or a pipe, which is written directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, None));
            }
            // Replace what a link points to, not the link.
            let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().unwrap_or(&target);
            let mut builder = tempfile::Builder::new();
            let draft =
                builder.prefix(".lockjoint-").suffix(".partial").make_in(folder, |name| File::create_new(name))?;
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
        Ok(Self { path: path.into(), file, rename })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A handle for a recorder to own.
    pub fn sink(&self) -> Result<File> {
        self.file.try_clone().map_err(|error| unwritable(&self.path, &error))
    }

    pub fn fill(mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| unwritable(&self.path, &error))?;
        self.commit()
    }

    /// Gives up, but leaves what was written under its temporary name if `is_of_use` says so of that file.
    #[cfg(feature = "quic")]
    pub fn salvage(self, is_of_use: impl FnOnce(&Path) -> bool) -> Option<PathBuf> {
        let (draft, _) = self.rename?;
        if is_of_use(&draft) { draft.keep().ok() } else { None }
    }

    pub fn commit(self) -> Result<()> {
        let Some((draft, target)) = self.rename else { return Ok(()) };
        let placed = self.file.sync_all().and_then(|()| Ok(draft.persist(target)?));
        placed.map_err(|error| unwritable(&self.path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::about(path, format_args!("cannot write it: {error}"))
}
