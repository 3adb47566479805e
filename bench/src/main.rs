//! Lockjoint and Rapier side by side: the same scenes, in turn, in one process and on one thread.
//!
//! `cargo run --release` measures every scene. Names after `--` pick some.

// The same code as `lockjoint bench`, which prints a few more of its figures.
#[path = "../../replay-tool/src/measure/mod.rs"]
#[expect(dead_code)]
mod measure;
mod rapier;
mod scenes;

use std::process::ExitCode;

use lockjoint_sim::World;
use measure::{Figures, MEASURED_TICKS, Meter, Ours};
use rapier::Rapier;
use scenes::Scene;

/// A frame is 8 steps, so timing one on every tick would take minutes for no better median.
const FRAME_EVERY: u64 = 10;

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let known = scenes::ALL.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("error: there is no scene {unknown:?}; the choices are {}", known.join(", "));
        return ExitCode::from(2);
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; add --release");
    }
    let (first, last, simd) = (MEASURED_TICKS.start, MEASURED_TICKS.end, World::new().simd());
    println!("Medians over ticks {first} to {last}, SIMD {simd}. Each cell: ours / Rapier's = ratio.\n");
    row("scene", ["step, ms", "full frame, ms", "corrected frame, ms", "snapshot, kB"].map(String::from));
    println!("|{}|{}", "-".repeat(9), format!("{}:|", "-".repeat(26)).repeat(4));
    for (name, build) in scenes::ALL {
        if wanted.is_empty() || wanted.iter().any(|each| each == name) {
            let (ours, theirs) = measure(&build());
            let cell = |decimals, figure: fn(&Figures) -> f64| {
                let (ours, theirs) = (figure(&ours), figure(&theirs));
                format!("{ours:.decimals$} / {theirs:.decimals$} = {:.3}", ours / theirs)
            };
            let (step, bytes) = (cell(3, |f| f.step_ms), cell(0, |f| f.snapshot_bytes as f64 / 1000.0));
            row(name, [step, cell(2, |f| f.full_frame_ms), cell(2, |f| f.corrected_frame_ms), bytes]);
        }
    }
    ExitCode::SUCCESS
}

fn row(name: &str, [step, full, corrected, bytes]: [String; 4]) {
    println!("| {name:7} | {step:>25} | {full:>25} | {corrected:>25} | {bytes:>25} |");
}

fn measure(scene: &Scene) -> (Figures, Figures) {
    let events = scene.events();
    let mut ours = Meter::new(|| Ours { world: scene.world(), events: &events }, FRAME_EVERY);
    let mut theirs = Meter::new(|| Rapier::new(scene), FRAME_EVERY);
    while ours.advance().and(theirs.advance()).is_some() {}
    (ours.figures(), theirs.figures())
}
