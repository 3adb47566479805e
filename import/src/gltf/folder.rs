//! Reads a level's files from disk, and none from outside its folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits;

pub struct Folder {
    root: PathBuf,
    /// What has been read, with links followed.
    pub files: Vec<PathBuf>,
}

impl Folder {
    /// With the level's own bytes.
    pub fn open(level: &Path) -> io::Result<(Self, Vec<u8>)> {
        let root = level.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut folder = Self { root: root.canonicalize()?, files: Vec::new() };
        if fs::metadata(level)?.len() > limits::BYTES {
            return Err(io::Error::other("a level may be at most 1 GiB"));
        }
        let bytes = folder.take(level.canonicalize()?, limits::BYTES)?;
        Ok((folder, bytes))
    }

    /// The first `length` bytes of a file under the folder.
    pub fn read(&mut self, relative: &str, length: u64) -> io::Result<Vec<u8>> {
        let path = self.root.join(relative).canonicalize()?;
        if !path.starts_with(&self.root) {
            return Err(io::Error::other("a link leads out of the level's folder"));
        }
        self.take(path, length)
    }

    fn take(&mut self, path: PathBuf, length: u64) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for a writer.
        if !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        File::open(&path)?.take(length).read_to_end(&mut bytes)?;
        self.files.push(path);
        Ok(bytes)
    }
}
