//! `lockjoint run`: steps a scene, and prints, records or saves it.

use std::path::PathBuf;

use lockjoint_sim::{Edit, SIMULATION_VERSION, World, scene};

use crate::console::{Console, Progress, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::output::{self, Output};
use crate::report::state;
use crate::stage;

/// A table lists this many objects. JSON has them all.
const LISTED_OBJECTS: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// How many ticks to step
    #[arg(long, value_name = "N", value_parser = super::ticks_from(0))]
    ticks: u64,
    /// Also print each tick divisible by K
    #[arg(long, value_name = "K", value_parser = super::ticks_from(1))]
    every: Option<u64>,
    /// Write the last state: FILE.ljs as an exact snapshot, FILE.json as a scene
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Resume this snapshot for N more ticks, with the scene's remaining events
    #[arg(long, value_name = "SNAPSHOT")]
    from: Option<PathBuf>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let scene = files::scene(&args.scene)?;
    let mut world = stage::prepared(starting_world(args, &scene)?);
    refuse_overwriting(args)?;
    // Outputs open first, so that a wrong path is reported before the work and not after it.
    let save = args.save.as_deref().map(Output::create).transpose()?;

    let mut progress = Progress::new("running", args.ticks);
    for done in 1..=args.ticks {
        let (tick, mut edits) = (world.tick(), Vec::new());
        stage::advance(&scene, &mut world, |edit, error| match error {
            None => edits.push(edit.clone()),
            Some(error) => progress.suspend(|| warn(format_args!("an event at tick {tick} did nothing: {error}"))),
        });
        if done < args.ticks && args.every.is_some_and(|every| world.tick().is_multiple_of(every)) {
            progress.suspend(|| state::print(console, &world, LISTED_OBJECTS));
            if console.is_closed() && save.is_none() {
                return Ok(Exit::Agreed);
            }
        }
        progress.reach(done);
    }
    drop(progress);

    state::print(console, &world, LISTED_OBJECTS);
    if let Some(output) = save {
        let bytes = if is_json(output.path()) { scene::to_json(&world).into_bytes() } else { world.save().to_bytes() };
        output.fill(&bytes)?;
    }
    if let Some(path) = &args.save {
        console.say(format_args!("wrote {}", printable(path.display())));
    }
    Ok(Exit::Agreed)
}

fn is_json(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc"))
}

fn starting_world(args: &Args, scene: &scene::Scene) -> Result<World> {
    let Some(path) = &args.from else { return Ok(scene.world()) };
    let saved = files::snapshot(path)?;
    if let Some(version) = saved.simulation_version.filter(|&version| version != SIMULATION_VERSION) {
        warn(format_args!("{} is from simulation version {version}, so it may go on differently", path.display()));
    }
    Ok(World::from(&saved.state))
}

/// A file may be replaced by one of its own kind, but not by another.
fn refuse_overwriting(args: &Args) -> Result<()> {
    let snapshot = args.save.as_ref().filter(|path| !is_json(path));
    let scene = Some(&args.scene);
    let record = None::<&PathBuf>;
    for pair in [(record, scene), (record, args.from.as_ref()), (record, args.save.as_ref()), (snapshot, scene)] {
        if let (Some(written), Some(other)) = pair
            && output::same(written, other)
        {
            return Err(Failure::about(written, "this file is named twice, and would be overwritten"));
        }
    }
    Ok(())
}
