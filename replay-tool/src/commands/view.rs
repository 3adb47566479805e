//! `lockjoint view`: one HTML page that plays a replay, or two overlaid.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::code::Code;
use crate::console::{Console, printable, warn};
use crate::contents::Contents;
use crate::failure::{Exit, Failure, Result};
use crate::output::Output;
use crate::report::count;
use crate::viewer::{self, Page, Span};

#[derive(clap::Args)]
pub struct Args {
    /// A replay
    a: PathBuf,
    /// Another, drawn over it as a ghost
    b: Option<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    span: Span,
}

pub fn execute(Args { a, b, out, span }: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    if span.from.zip(span.to).is_some_and(|(from, to)| from > to) {
        return Err(Failure::new("--from is after --to"));
    }
    let paths = Vec::from_iter([a].into_iter().chain(b).map(PathBuf::as_path));
    let Page { html, first_tick, last_tick, states, divergence, notes } = write(&paths, out, *span, code)?;
    notes.iter().for_each(warn);
    let (file, bytes) = (out.display().to_string(), html.len());
    console.result(
        || {
            json!({
                "file": file, "bytes": bytes, "first_tick": first_tick, "last_tick": last_tick, "states": states,
                "divergence": divergence,
            })
        },
        || {
            let parting = divergence.map(|tick| format!("; the two part at tick {tick}")).unwrap_or_default();
            let (file, states, megabytes) = (printable(&file), count(states, "state"), bytes as f64 / 1e6);
            format!("wrote {file} ({megabytes:.1} MB): {states} from tick {first_tick} to {last_tick}{parting}")
        },
    );
    Ok(Exit::Agreed)
}

pub fn write(paths: &[&Path], out: &Path, span: Span, code: &Code) -> Result<Page> {
    let output = Output::create_for(Contents::Page, out)?;
    let page = viewer::page(paths, span, code)?;
    output.fill(page.html.as_bytes())?;
    Ok(page)
}
