//! `lockjoint bench`: what a scene costs on this machine.

use std::path::PathBuf;

use lockjoint_measure::{Figures, FrameFigures, MEASURED_TICKS, Meter, Ours, turns};
use serde_json::json;

use crate::console::{Console, Progress};
use crate::failure::{Exit, Failure, Result};
use crate::report::{Table, count};
use crate::{files, stage};

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// How many threads share each step
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let scene = files::scene(&args.scene)?;
    if cfg!(debug_assertions) {
        crate::console::warn("this is a debug build, which is slower than a release build");
    }
    let events = stage::rehearse(&scene, MEASURED_TICKS.end)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.into()).build();
    let pool = pool.map_err(|error| Failure::new(format!("cannot start {} threads: {error}", args.threads)))?;
    let threads = pool.current_num_threads();
    let start = || {
        let mut world = stage::prepared(scene.world());
        world.set_parallel(threads > 1);
        Ours { world, events: &events }
    };
    let mut meter = Meter::new(start);
    let mut progress = Progress::new("measuring", MEASURED_TICKS.end);
    for ticks in turns() {
        pool.install(|| meter.run(ticks.clone()));
        progress.reach(ticks.end);
    }
    drop(progress);

    let world = start().world;
    let Figures { step_ms, mean_step_ms, worst_step_ms, frames } = meter.figures();
    let FrameFigures { save_ms, restore_ms, hash_ms, full_frame_ms, corrected_frame_ms, snapshot_bytes } = frames;
    let json = || {
        json!({
            "step_ms": step_ms, "mean_step_ms": mean_step_ms, "worst_step_ms": worst_step_ms,
            "save_ms": save_ms, "restore_ms": restore_ms, "hash_ms": hash_ms,
            "full_frame_ms": full_frame_ms, "corrected_frame_ms": corrected_frame_ms,
            "snapshot_bytes": snapshot_bytes, "simd": world.simd(), "threads": threads, "objects": world.len(),
        })
    };
    console.result(json, || {
        let rows = [
            ("step", step_ms, ""),
            ("mean step", mean_step_ms, "the mean of those steps, not the median"),
            ("worst step", worst_step_ms, "the slowest of them"),
            ("save", save_ms, ""),
            ("restore", restore_ms, ""),
            ("hash", hash_ms, ""),
            ("full frame", full_frame_ms, "restore 7 ticks back, 8 x (step, save), hash"),
            ("corrected frame", corrected_frame_ms, "the same, with a late impulse on one body"),
        ];
        let mut table = Table::new(["", ">ms", ""]);
        for (name, ms, note) in rows {
            table.row([name.into(), format!("{ms:.4}"), note.into()]);
        }
        let (objects, simd) = (count(world.len() as u64, "object"), world.simd());
        let (first, last) = (MEASURED_TICKS.start, MEASURED_TICKS.end);
        let threads = count(threads as u64, "thread");
        format!(
            "{objects}, SIMD {simd}, {threads}, medians over ticks {first} to {last}\n{table}\nsnapshot: {snapshot_bytes} bytes"
        )
    });
    Ok(Exit::Agreed)
}
