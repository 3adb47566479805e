//! What kind of thing a file holds, so that a command replaces only a file of the kind that it writes.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use lockjoint_netcode::replay::Replay;
use lockjoint_sim::Snapshot;
use lockjoint_sim::scene::Scene;

/// Enough to hold a page's title and a report's root element.
const START_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contents {
    Replay,
    Snapshot,
    Scene,
    /// The viewer's.
    Page,
    /// JUnit XML.
    Report,
    /// Nothing that a command writes.
    Other,
}

impl Contents {
    /// Of bytes that a command writes, from how they begin.
    pub fn of(bytes: &[u8]) -> Self {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(START_BYTES as usize)]);
        match bytes.first() {
            _ if Replay::is_replay(bytes) => Self::Replay,
            _ if Snapshot::is_snapshot(bytes) => Self::Snapshot,
            Some(b'{') => Self::Scene,
            Some(b'<') if start.contains("<title>Lockjoint replay") => Self::Page,
            Some(b'<') if start.contains("<testsuite") => Self::Report,
            _ => Self::Other,
        }
    }

    /// Of a file that is about to be replaced. `None` if it is a placeholder, such as `mktemp` makes.
    pub fn found_in(path: &Path) -> io::Result<Option<Self>> {
        let (file, start) = (File::open(path)?, start_of(path)?);
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_markup = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii().starts_with(b"<");
        Ok(Some(match (Self::of(&start), &*ending) {
            // A scene may name these, however they begin and even if they are empty.
            (_, "lua" | "luau" | "obj") if !Replay::is_replay(&start) => Self::Other,
            _ if start.is_empty() => return Ok(None),
            // Not all JSON is a scene, and a scene may open with a comment or be in UTF-16.
            (Self::Scene | Self::Other, _) if Scene::load(path).is_ok() => Self::Scene,
            (Self::Scene, _) => Self::Other,
            // A damaged file or a Git LFS pointer has only its name to go by. With two names, it has not even that.
            (Self::Other, _) if is_markup || has_other_names(&file.metadata()?) => Self::Other,
            (Self::Other, "ljr") => Self::Replay,
            (Self::Other, "ljs") => Self::Snapshot,
            (contents, _) => contents,
        }))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Replay => "a replay",
            Self::Snapshot => "a snapshot",
            Self::Scene => "a scene",
            Self::Page => "a page of the viewer",
            Self::Report => "a JUnit report",
            Self::Other => "a file of another kind",
        }
    }
}

/// As much of a file as tells its kind.
pub fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

/// Stable Rust cannot count the links here. Replacing a file under one name leaves it whole under the others.
#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
