//! `lockjoint trim`: part of a replay, as a whole one.

use std::path::PathBuf;

use lockjoint_netcode::replay::{Ending, Recording, ReplayError, Trim, Trimmed};
use serde_json::json;

use crate::code::Code;
use crate::console::{Console, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::output::{self, Output};
use crate::report::count;

#[derive(clap::Args)]
pub struct Args {
    /// A replay, which may be cut short
    replay: PathBuf,
    /// The replay to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Start at this tick
    #[arg(long, value_name = "T")]
    from: Option<u64>,
    /// End at this tick
    #[arg(long, value_name = "T")]
    to: Option<u64>,
    /// Keep only what can affect the objects with this name or id. It may be given again
    #[arg(long = "object", value_name = "O")]
    objects: Vec<String>,
}

pub fn execute(
    args @ Args { replay: path, out, from, to, .. }: &Args,
    code: &Code,
    console: &mut Console,
) -> Result<Exit> {
    if from.zip(*to).is_some_and(|(from, to)| from > to) {
        return Err(Failure::new("--from is after --to"));
    }
    let replay = files::replay(path, code)?;
    output::refuse_replacing(path, out)?;
    let write = |to: u64| -> Result<_> {
        let output = Output::rewrite(out)?;
        let trim = args.objects.iter().fold(Trim::default().from(from.unwrap_or(0)).to(to), Trim::object);
        let trimmed = replay.trim(&trim, Recording::new(output.sink()?));
        if trimmed.is_ok() {
            output.commit()?;
        }
        Ok(trimmed)
    };
    let (trimmed, is_damaged) = match write(to.unwrap_or(u64::MAX))? {
        Err(ReplayError::Damaged { whole_until: Some(tick), .. }) if to.is_none() && Some(tick) > *from => {
            (write(tick)?, true)
        }
        trimmed => (trimmed, false),
    };
    let Trimmed { ticks, objects, .. } = trimmed.map_err(|error| refusal(args, &error))?;

    let (first, last) = ticks.into_inner();
    if from.is_some_and(|from| first < from) {
        warn(format_args!("it starts at tick {first}, the last before --from whose whole state can be rebuilt here"));
    }
    match replay.summary().ending {
        _ if is_damaged => warn(format_args!("{} is damaged after tick {last}", path.display())),
        _ if last < replay.summary().last_tick || Some(last) == *to => {}
        Ending::Finished => {}
        Ending::Cut => warn(format_args!("{} is cut short after tick {last}", path.display())),
        _ => warn(format_args!("{} is damaged after tick {last}", path.display())),
    }
    let file = out.to_string_lossy();
    console.result(
        || {
            let [kept, of] = [0, 1].map(|at| objects.map(|objects| objects[at]));
            json!({ "file": file, "first_tick": first, "last_tick": last, "objects_kept": kept, "objects": of })
        },
        || {
            let objects = objects.map(|[kept, of]| format!(", with {kept} of {}", count(of, "object")));
            format!("wrote {}: ticks {first} to {last}{}", printable(&file), objects.unwrap_or_default())
        },
    );
    Ok(Exit::Agreed)
}

fn refusal(args: &Args, error: &ReplayError) -> Failure {
    let failure = Failure::of_replay(args.replay.display(), error);
    match error {
        ReplayError::Io(_) => {
            Failure::new(format_args!("cannot trim {} into {}: {error}", args.replay.display(), args.out.display()))
        }
        ReplayError::Damaged { whole_until: Some(tick), .. } => {
            failure.help(format_args!("--to {tick} keeps that much"))
        }
        ReplayError::NotReproduced { tick, .. } if !args.objects.is_empty() => failure.help(format_args!(
            "--object has to play every tick: end with --to {tick}, or leave it out to keep the failure"
        )),
        ReplayError::NoSuchObject { .. } => failure.help("`inspect FILE --tick T` lists the objects"),
        _ => failure,
    }
}
