//! The files that hold a server's secrets.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use etcetera::BaseStrategy;
use lockjoint_netcode::quic::Key;
use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

/// Well over any key or token.
const MAX_BYTES: u64 = 4096;

/// One word, from a file in any encoding that an editor or a shell saves.
pub fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::about(path, error))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Failure::about(path, "it is over 4 KiB, so it is no key or token"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.trim().into())
}

/// Reads it, or makes it where only this user can read it. A file that is there is never replaced.
pub fn private_key(path: Option<&Path>) -> Result<Key> {
    let path = path.map_or_else(usual_place, |path| Ok(path.into()))?;
    if !path.exists() {
        create(&path, &Key::generate().map_err(Failure::new)?).map_err(|error| {
            Failure::about(&path, error).help("--key-file names another place for the server's key")
        })?;
    }
    let bytes = BASE64_STANDARD.decode(text(&path)?).ok().and_then(|bytes| bytes.try_into().ok());
    bytes.map(Key::from_bytes).ok_or_else(|| {
        Failure::about(&path, "this is not a server's private key")
            .help("name a file that does not exist, and one is made")
    })
}

fn usual_place() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(|error| Failure::new(error).help("give --key-file"))?;
    Ok(folders.data_dir().join("lockjoint").join("server.key"))
}

fn create(path: &Path, key: &Key) -> std::io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{}", BASE64_STANDARD.encode(key.to_bytes()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(&path) {
        // Another server has just made it.
        Err(refusal) if refusal.error.kind() != ErrorKind::AlreadyExists => Err(refusal.error),
        _ => Ok(()),
    }
}
