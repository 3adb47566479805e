//! The file that a session is recorded to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Recording, ReplayError};
use tempfile::TempPath;

use crate::error::Error;

/// Whether a session leaves a replay.
#[derive(Clone, Debug, Default)]
pub enum Record {
    /// It is recorded among the system's temporary files, and kept only if a machine desyncs.
    #[default]
    OnDesync,
    /// It is recorded to this file, which is replaced once the world has arrived. Later rounds go beside it: `match.ljr`, then `match-2.ljr`.
    To(PathBuf),
    /// It is not recorded.
    Never,
}

pub(crate) struct ReplayFiles {
    record: Record,
    round: u32,
    path: Option<PathBuf>,
    /// Deletes the file when it is dropped.
    temporary: Option<TempPath>,
}

impl ReplayFiles {
    pub fn new(record: Record) -> Self {
        Self { record, round: 0, path: None, temporary: None }
    }

    /// Opens the next round's file, if there is to be one.
    pub fn next_round(&mut self) -> Result<Option<Recording>, Error> {
        self.round += 1;
        (self.path, self.temporary) = (None, None);
        let (recording, path) = match &self.record {
            Record::Never => return Ok(None),
            Record::To(path) => {
                let path = numbered(path, self.round);
                (Recording::new(LazyFile::new(&path).map_err(|error| unwritable(&path, error))?), path)
            }
            Record::OnDesync => {
                let made = tempfile::Builder::new().prefix("lockjoint-").suffix(".ljr").tempfile();
                let (file, path) = made.map_err(|error| unwritable(&std::env::temp_dir(), error))?.into_parts();
                (Recording::new(file), self.temporary.insert(path).to_path_buf())
            }
        };
        self.path = Some(path);
        Ok(Some(recording))
    }

    pub fn is_wanted(&self) -> bool {
        matches!(self.record, Record::To(_))
    }

    /// Keeps this round's file, and gives its path as a shell reads it.
    pub fn keep(&mut self) -> Option<String> {
        self.temporary.iter_mut().for_each(|path| path.disable_cleanup(true));
        shlex::try_quote(&self.path.as_ref()?.to_string_lossy()).ok().map(Into::into)
    }

    pub fn blame(&self, error: ReplayError) -> Error {
        Error::Replay { path: self.path.clone().unwrap_or_default(), error }
    }
}

/// A file that is left as it is until the first write, so that a session that never begins costs no earlier replay.
struct LazyFile {
    path: PathBuf,
    file: Option<File>,
}

impl LazyFile {
    /// It fails if the file could not be written.
    fn new(path: &Path) -> io::Result<Self> {
        match File::create_new(path).map(drop) {
            Ok(()) => fs::remove_file(path)?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => drop(File::options().write(true).open(path)?),
            Err(error) => return Err(error),
        }
        Ok(Self { path: std::path::absolute(path)?, file: None })
    }
}

impl Write for LazyFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.file {
            Some(file) => file.write(bytes),
            unopened => unopened.insert(File::create(&self.path)?).write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), File::flush)
    }
}

fn numbered(path: &Path, round: u32) -> PathBuf {
    if round == 1 {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{round}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::Replay { path: path.into(), error: ReplayError::Io(error) }
}
