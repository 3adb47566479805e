//! `lockjoint upgrade`: giving replays of an earlier simulation the track of poses that lets this release show them.

mod engine;

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use lockjoint_netcode::replay::{Level, Record, Replay, ReplayError};
use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{SIMULATION_VERSION, Snapshot, World};
use serde_json::json;

use super::batch::{self, Batch};
use crate::code::Code;
use crate::console::{Console, Progress, printable};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::report::count;

#[derive(clap::Args)]
pub struct Args {
    /// Replays, or folders to search for .ljr files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    source: engine::Source,
}

pub fn execute(args: &Args, code: &Code, console: &mut Console) -> Result<Exit> {
    let (mut batch, mut engine) = (Batch::find(&args.paths)?, None);
    while let Some(path) = batch.next() {
        let outcome = match files::replay(&path, code).and_then(|replay| if_it_needs_a_track(replay, &path)) {
            Ok(Some(replay)) => {
                let engine = match &engine {
                    Some(built) => built,
                    None => engine.insert(args.source.engine()?),
                };
                upgrade(replay, &path, engine).map(Some)
            }
            other => other.map(|_| None),
        };
        if let Ok(ticks) = outcome {
            let file = path.to_string_lossy();
            console.result(
                || json!({ "file": file, "changed": ticks.is_some(), "ticks_checked": ticks.unwrap_or(0) }),
                || match ticks {
                    Some(ticks) => {
                        format!("NEW  {}: {} checked, and a track added", printable(&file), count(ticks, "tick"))
                    }
                    None => format!("ok   {}: needs no upgrade", printable(&file)),
                },
            );
        }
        batch.note(path, outcome.map(|ticks| ticks.is_some()));
    }
    Ok(batch.finish("upgraded", true, console))
}

fn if_it_needs_a_track(replay: Replay, path: &Path) -> Result<Option<Replay>> {
    let header = replay.header();
    let needs_none = header.level == Level::Full || replay.has_track() || replay.summary().ticks == 0;
    match header.simulation_version {
        _ if needs_none => Ok(None),
        SIMULATION_VERSION => Ok(None),
        _ if header.level == Level::Inputs => Err(Failure::about(
            path,
            "it holds only inputs, so only the build of its game that recorded it can play it",
        )
        .help("run `accept --level edits` on a copy with that build's own binary, and upgrade the copy")
        .exit(Exit::OtherVersion)),
        engine::SIMULATION_VERSION => Ok(Some(replay)),
        other => Err(Failure::about(path, format_args!("this release cannot build simulation version {other}"))
            .exit(Exit::OtherVersion)),
    }
}

/// Gives the number of ticks that had their recorded hashes. The file is replaced only if all do.
fn upgrade(replay: Replay, path: &Path, engine: &Path) -> Result<u64> {
    let draft = tempfile::tempfile().map_err(|error| Failure::about(path, error))?;
    let unusable = |error| Failure::about(engine, format_args!("cannot run it: {error}"));
    let mut player = Command::new(engine);
    let mut player = player.arg(path).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(unusable)?;
    let mut states = BufReader::new(player.stdout.take().expect("it was piped"));

    let mut progress = Progress::new(files::name(path), replay.summary().ticks);
    let (mut last, mut ticks) = (World::new().save(), 0);
    let copied = replay.copy_with_track(&draft, |record| {
        (last, ticks) = (next_state(&mut states, &last, record)?, ticks + 1);
        progress.reach(ticks);
        Ok(last.clone())
    });
    // With its pipe closed, a player that has more to say stops.
    drop((states, replay));
    let ended = player.wait_with_output().map_err(unusable)?;
    match copied {
        Ok(()) => batch::replace(path, draft).map(|()| ticks),
        Err(ReplayError::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
            let said = if ended.stderr.is_empty() {
                ended.status.to_string().into()
            } else {
                String::from_utf8_lossy(&ended.stderr)
            };
            let failure = Failure::about(path, format_args!("under simulation {}, {said}", engine::SIMULATION_VERSION));
            Err(failure.exit(if ended.status.code() == Some(1) { Exit::Diverged } else { Exit::BadInput }))
        }
        Err(error) => Err(Failure::of_replay(path.display(), &error)),
    }
}

/// Reads what `assets/simulation-1.rs` writes for one tick.
fn next_state(states: &mut impl Read, last: &Snapshot, record: &Record) -> io::Result<Snapshot> {
    let mut words = [[0; 8]; 2];
    states.read_exact(words.as_flattened_mut())?;
    let [hash, length] = words.map(u64::from_le_bytes);
    if hash != record.world_hash() {
        return Err(io::Error::other(format!("the earlier engine gave another state for tick {}", record.tick())));
    }
    let mut delta = Vec::new();
    states.take(length).read_to_end(&mut delta)?;
    last.apply_delta(&delta).map_err(io::Error::other)
}
