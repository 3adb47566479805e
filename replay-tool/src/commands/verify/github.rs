//! Failures for GitHub Actions: as annotations, which it shows on the run and beside the file, and in the job's summary.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, absolute};

use super::case::Case;
use crate::console::{Console, printable, warn};
use crate::failure::Exit;
use crate::report::count;

/// GitHub drops a step's later errors without a word.
const MAX_ANNOTATIONS: usize = 10;
/// GitHub drops the whole of a summary over 1 MiB. This leaves room for the last line.
const MAX_SUMMARY_BYTES: u64 = 1_000_000;

pub fn report(cases: &[Case], console: &mut Console) {
    let mut failures = Vec::from_iter(cases.iter().filter(|case| case.exit != Exit::Agreed));
    // Unreadable files must not crowd out a divergence.
    failures.sort_by_key(|case| case.exit);
    let shown = if failures.len() > MAX_ANNOTATIONS { MAX_ANNOTATIONS - 1 } else { failures.len() };
    let (annotated, rest) = failures.split_at(shown);
    annotated.iter().for_each(|case| console.workflow_command(&annotation(case)));
    if !rest.is_empty() {
        let (title, lines) =
            (count(rest.len() as u64, "more failure"), Vec::from_iter(rest.iter().map(|case| line(case))));
        let text = format!("The job's summary and log have all {}.\n{}", failures.len(), lines.join("\n"));
        console.workflow_command(&format!("error title={title}::{}", data(&text)));
    }
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty() && !failures.is_empty());
    if let Some(Err(error)) = summary.map(|path| summarise(&failures, path.as_ref())) {
        warn(format_args!("cannot write the job's summary: {error}"));
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn annotation(case: &Case) -> String {
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = printable(in_workspace(&case.path).display());
    let file = if cfg!(windows) { file.replace('\\', "/") } else { file };
    format!("error file={},title={}::{}", property(&file), property(&case.summary), data(case.text.trim_end()))
}

fn line(case: &Case) -> String {
    // An error names its file already.
    if case.summary.starts_with(&case.name) { case.summary.clone() } else { format!("{}: {}", case.name, case.summary) }
}

/// Adds a line for each failure. They are indented as a block of code, in which Markdown and HTML are only text.
fn summarise(failures: &[&Case], path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
    let mut text = format!("\n### Replays: {}\n\n", count(failures.len() as u64, "failure"));
    for (listed, case) in failures.iter().enumerate() {
        let line = format!("    {}\n", line(case));
        if (text.len() + line.len()) as u64 > room {
            text += &format!("\nThe log has {} more.\n", failures.len() - listed);
            break;
        }
        text += &line;
    }
    file.write_all(text.as_bytes())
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
