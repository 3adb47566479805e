//! Failures as workflow commands, which GitHub Actions shows on the run's summary and beside the file.

use std::path::{Component, Path, PathBuf, absolute};

use super::case::Case;
use crate::failure::Exit;

pub fn annotation(case: &Case) -> Option<String> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = crate::console::printable(in_workspace(&case.path).display());
    let file = if cfg!(windows) { file.replace('\\', "/") } else { file };
    let (file, title, text) = (property(&file), property(&case.summary), data(case.text.trim_end()));
    (case.exit != Exit::Agreed).then(|| format!("::error file={file},title={title}::{text}"))
}

/// GitHub takes a path to be from the repository's root, wherever the command ran.
fn in_workspace(path: &Path) -> PathBuf {
    let inside = || {
        let whole = without_detours(&absolute(path).ok()?);
        Some(whole.strip_prefix(std::env::var_os("GITHUB_WORKSPACE")?).ok()?.to_path_buf())
    };
    inside().unwrap_or_else(|| path.into())
}

fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            direct.pop();
        } else {
            direct.push(part);
        }
    }
    direct
}
