//! `lockjoint run`: steps a scene, and prints, records or saves it.

use std::path::PathBuf;

use lockjoint_netcode::replay::{Level, Recorder, Recording};
use lockjoint_sim::{Edit, SIMULATION_VERSION, World, scene};

use crate::choice::Choice;
use crate::console::{Console, Progress, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::output::{self, Output};
use crate::report::state;
use crate::scripting::Scripting;
use crate::{files, saving, stage};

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
    // The one to save in is dropped until then, so that a run that is killed leaves no empty draft.
    let open_save = || args.save.as_deref().map(saving::open).transpose();
    open_save()?;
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
            progress.suspend(|| state::print(console, &world, LISTED_OBJECTS, Choice::ALL));
            if console.is_closed() && tape.is_none() && args.save.is_none() {
                return Ok(Exit::Agreed);
            }
        }
        progress.reach(done);
    }
    drop(progress);

    state::print(console, &world, LISTED_OBJECTS, Choice::ALL);
    tape.map(Tape::finish).transpose()?;
    open_save()?.map(|output| saving::save(&world, output)).transpose()?;
    for path in args.record.iter().chain(&args.save) {
        console.say(format_args!("wrote {}", printable(path.display())));
    }
    Ok(Exit::Agreed)
}

fn starting_world(args: &Args, scene: &scene::Scene) -> Result<World> {
    let Some(path) = &args.from else { return Ok(scene.world()) };
    let saved = files::snapshot(path)?;
    if let Some(version) = saved.simulation_version.filter(|&version| version != SIMULATION_VERSION) {
        warn(format_args!("{} is from simulation version {version}, so it may go on differently", path.display()));
    }
    Ok(World::from(&saved.state))
}

fn refuse_overwriting(args: &Args, scene: &scene::Scene) -> Result<()> {
    for written in args.record.iter().chain(&args.save) {
        if args.from.iter().chain([&args.scene]).chain(scene.files()).any(|read| output::same(written, read)) {
            return Err(Failure::about(written, "the run starts from this file, and would replace it")
                .help("name another file"));
        }
    }
    match (&args.record, &args.save) {
        (Some(record), Some(save)) if output::same(record, save) => {
            Err(Failure::about(save, "--record and --save both name this file"))
        }
        _ => Ok(()),
    }
}

/// A recorder and the file that it fills. If the run fails, the recorder is dropped first and writes its last ticks.
struct Tape {
    recorder: Recorder,
    output: Output,
}

impl Tape {
    fn start(output: Output, args: &Args, world: &World) -> Result<Self> {
        let recording = Recording::new(output.sink()?)
            .level(if args.full { Level::Full } else { Level::Edits })
            .metadata("scene", files::name(&args.scene));
        let recorder = Recorder::start(recording, world).map_err(|error| Failure::about(output.path(), error))?;
        Ok(Self { recorder, output })
    }

    fn record(&mut self, edits: &[Edit], after: &World) -> Result<()> {
        self.recorder.record_tick(edits, after).map_err(|error| Failure::about(self.output.path(), error))
    }

    fn finish(self) -> Result<()> {
        self.recorder.finish().map_err(|error| Failure::about(self.output.path(), error))?;
        self.output.commit()
    }
}
