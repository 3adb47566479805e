//! Rewriting many replays, so that one which is refused does not stop the rest.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::console::{Console, complain};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::output::Output;
use crate::report::count;

/// Puts a replay that is whole and checked in the place of the one at `path`.
pub fn replace(path: &Path, mut draft: File) -> Result<()> {
    let output = Output::rewrite(path)?;
    let mut sink = output.sink()?;
    draft.rewind().and_then(|()| io::copy(&mut draft, &mut sink)).map_err(|error| Failure::about(path, error))?;
    output.commit()
}

pub struct Batch {
    waiting: std::vec::IntoIter<PathBuf>,
    changed: u64,
    unchanged: u64,
    failures: Vec<(PathBuf, Failure)>,
}

impl Batch {
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let mut failures = Vec::new();
        let found = files::find_replays(paths, |path, failure| failures.push((path.to_path_buf(), failure)));
        if found.is_empty() && failures.is_empty() {
            return Err(files::no_replay_found());
        }
        Ok(Self { waiting: found.into_iter(), changed: 0, unchanged: 0, failures })
    }

    pub fn next(&mut self) -> Option<PathBuf> {
        self.waiting.next()
    }

    /// `outcome` says whether the replay was changed.
    pub fn note(&mut self, path: PathBuf, outcome: Result<bool>) {
        match outcome {
            Ok(true) => self.changed += 1,
            Ok(false) => self.unchanged += 1,
            Err(failure) => self.failures.push((path, failure)),
        }
    }

    /// Prints the failures and the totals. `verb` is what became of those that changed.
    pub fn finish(self, verb: &str, written: bool, console: &mut Console) -> Exit {
        let Self { changed, unchanged, failures, .. } = self;
        for (path, Failure { exit, message }) in &failures {
            let error = message.trim_start_matches("error: ");
            console.data(|| json!({ "file": path.to_string_lossy(), "error": error, "code": *exit as u8 }));
            complain(message);
        }
        let refused = failures.len();
        console.result(
            || json!({ "changed": changed, "unchanged": unchanged, "refused": refused, "written": written }),
            || {
                let refused = if refused > 0 { format!(", {refused} refused") } else { String::new() };
                format!("{} {verb}, {unchanged} unchanged{refused}", count(changed, "replay"))
            },
        );
        failures.iter().fold(Exit::Agreed, |exit, (_, failure)| exit.and(failure.exit))
    }
}
