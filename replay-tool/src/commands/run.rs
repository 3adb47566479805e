//! `lockjoint run`: steps a scene, and prints, records or saves it.

use std::path::PathBuf;

use lockjoint_netcode::replay::{Level, Recorder, Recording};
use lockjoint_sim::{Edit, SIMULATION_VERSION, World, scene};

use crate::console::{Console, Progress, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::output::{self, Output};
use crate::report::state;
use crate::scripting::Scripting;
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
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Store each tick's changed state in the replay too
    #[arg(long, requires = "record")]
    full: bool,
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
    refuse_overwriting(args, &scene)?;
    // Outputs open first, so that a wrong path is reported before the work and not after it.
    let save = args.save.as_deref().map(Output::create).transpose()?;
    let mut tape = args.record.as_deref().map(|path| Tape::start(Output::create(path)?, args, &world)).transpose()?;

    let mut scripting = Scripting::new(&scene);
    let mut progress = Progress::new("running", args.ticks);
    for done in 1..=args.ticks {
        let (tick, mut edits) = (world.tick(), Vec::new());
        let scripted = scripting.edits(&world, &progress)?;
        stage::advance(&scene, &scripted, &mut world, |edit, error| match error {
            None => edits.push(edit.clone()),
            Some(error) => progress.suspend(|| warn(format_args!("an event at tick {tick} did nothing: {error}"))),
        });
        if let Some(tape) = &mut tape {
            tape.record(&edits, &world)?;
        }
        if done < args.ticks && args.every.is_some_and(|every| world.tick().is_multiple_of(every)) {
            progress.suspend(|| state::print(console, &world, LISTED_OBJECTS));
            if console.is_closed() && tape.is_none() && save.is_none() {
                return Ok(Exit::Agreed);
            }
        }
        progress.reach(done);
    }
    drop(progress);

    state::print(console, &world, LISTED_OBJECTS);
    tape.map(Tape::finish).transpose()?;
    if let Some(output) = save {
        let bytes = if is_json(output.path()) { scene::to_json(&world).into_bytes() } else { world.save().to_bytes() };
        output.fill(&bytes)?;
    }
    for path in args.record.iter().chain(&args.save) {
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

/// A file may be replaced by one of its own kind, but not by another, and not at the cost of its events.
fn refuse_overwriting(args: &Args, scene: &scene::Scene) -> Result<()> {
    if !scene.events().is_empty() && args.save.as_ref().is_some_and(|path| output::same(path, &args.scene)) {
        return Err(Failure::about(&args.scene, "saving over this scene would lose its events").help("name a new file"));
    }
    let snapshot = args.save.as_ref().filter(|path| !is_json(path));
    let scene = Some(&args.scene);
    let record = args.record.as_ref();
    for pair in [(record, scene), (record, args.from.as_ref()), (record, args.save.as_ref()), (snapshot, scene)] {
        if let (Some(written), Some(other)) = pair
            && output::same(written, other)
        {
            return Err(Failure::about(written, "this file is named twice, and would be overwritten"));
        }
    }
    Ok(())
}

/// A recorder and the file that it fills.
struct Tape {
    output: Output,
    recorder: Recorder,
}

impl Tape {
    fn start(output: Output, args: &Args, world: &World) -> Result<Self> {
        let recording = Recording::new(output.sink()?)
            .level(if args.full { Level::Full } else { Level::Edits })
            .metadata("scene", files::name(&args.scene));
        let recorder = Recorder::start(recording, world).map_err(|error| Failure::about(output.path(), error))?;
        Ok(Self { output, recorder })
    }

    fn record(&mut self, edits: &[Edit], after: &World) -> Result<()> {
        self.recorder.record_tick(edits, after).map_err(|error| Failure::about(self.output.path(), error))
    }

    fn finish(self) -> Result<()> {
        self.recorder.finish().map_err(|error| Failure::about(self.output.path(), error))?;
        self.output.commit()
    }
}
