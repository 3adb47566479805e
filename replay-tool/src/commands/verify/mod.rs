//! `lockjoint verify`: replays against their own hashes, against the host's, and against each other.

mod case;
mod github;
mod junit;
mod plan;
mod session;
mod suite;

use std::path::{Path, PathBuf};

use serde_json::json;

pub use self::case::Case;
use self::plan::Shard;
pub use self::suite::{Tally, check_all};
use crate::code::Code;
use crate::console::{Console, complain, warn};
use crate::contents::Contents;
use crate::failure::{Exit, Failure, Result};
use crate::output::{self, Output};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Replays, or folders to search for .ljr files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Verify only part I of N, counted from 1. A session's replays stay together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print failures as GitHub annotations too. It is the default under GitHub Actions
    #[arg(long)]
    github: bool,
}

impl Args {
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }
}

pub fn execute(args: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    let junit = args.junit.as_deref().map(open_report).transpose()?;
    let cases = check_all(&args.paths, args.shard, code, |case| print(case, console));
    let tally = Tally::of(&cases);
    if let Some(output) = junit {
        let xml = junit::report(&cases).map_err(|error| Failure::about(output.path(), error))?;
        output.fill(xml.as_bytes())?;
    }
    if args.github || std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        github::report(&cases, console);
    }
    if cases.is_empty() {
        warn("this shard is empty, since there are more shards than sessions");
    }
    let Tally { agreed, diverged, unchecked, exit } = tally;
    if exit != Exit::NothingFound || agreed > 0 {
        console.result(
            || json!({ "ok": exit == Exit::Agreed, "agreed": agreed, "diverged": diverged, "unchecked": unchecked }),
            || tally.to_string(),
        );
    }
    Ok(exit)
}

fn open_report(path: &Path) -> Result<Output> {
    path.parent().map(output::create_folder).transpose()?;
    Output::create_for(Contents::Report, path)
}

fn print(case: &Case, console: &mut Console) {
    case.json.iter().for_each(|line| console.data(|| line));
    if matches!(case.exit, Exit::Agreed | Exit::Diverged) { console.say(&case.text) } else { complain(&case.text) }
}
