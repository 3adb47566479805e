//! Lockjoint beside Rapier and Box3D, and beside itself on more threads and larger scenes. The README lists the modes.

mod accuracy;
mod engines;
mod floats;
mod frames;
mod growth;
mod level;
mod page;
mod party;
mod phases;
mod plot;
mod race;
mod ragdoll;
mod scenes;
mod steps;
mod table;
mod vehicles;
mod walkers;

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

use plot::Panel;
use scenes::Builder;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Scenes = [(&'static str, Builder)];

const MODES: [&str; 12] = [
    "peers", "steps", "frames", "party", "level", "vehicles", "walkers", "threads", "scale", "memory", "phases", "docs",
];
const SAMPLED_MODES: [&str; 2] = [phases::ON_ONE_THREAD, phases::ON_TWO_THREADS];

/// Each tick's time is its best in this many runs: in the full comparison, and in the quick one.
const RUNS: usize = 3;
const QUICK_RUNS: usize = 2;

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; add --release");
    }
    if !option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG")) {
        eprintln!("warning: Box3D's assertions are on, which slows it; run cargo in bench/, with CFLAGS unset");
    }
    run(std::env::args().skip(1).collect()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(mut words: Vec<String>) -> Result<()> {
    let has_mode = words.first().is_some_and(|word| MODES.iter().chain(&SAMPLED_MODES).any(|mode| mode == word));
    let mode = if has_mode { words.remove(0) } else { MODES[0].into() };
    match (mode.as_str(), words.as_slice()) {
        ("docs", []) => write_docs()?,
        ("docs", _) => return Err("`docs` measures every scene, so it takes no names".into()),
        ("level" | "vehicles" | "walkers", [_, ..]) => {
            return Err(format!("`{mode}` has a scene of its own, so it takes no names").into());
        }
        ("party", [commit]) => println!("{}\n{}", page::machine(), party::beside(commit)?),
        ("party", [_, _, ..]) => return Err("`party` takes one commit to compare with, or none".into()),
        (mode, names) if SAMPLED_MODES.contains(&mode) => phases::play(mode, &chosen(mode, names)?)?,
        (mode, names) => println!("{}\n{}", page::machine(), section(mode, &chosen(mode, names)?)?),
    }
    Ok(())
}

/// The scenes that are named, or with no names, the mode's usual ones.
fn chosen(mode: &str, names: &[String]) -> Result<Vec<(&'static str, Builder)>> {
    let known = scenes::ALL.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        let (modes, known) = (MODES.join(", "), known.join(", "));
        return Err(format!("{unknown:?} is not a scene; give a mode ({modes}) and then any scenes ({known})").into());
    }
    let usual: &[&str] = match mode {
        "threads" => &growth::THREADED,
        "scale" => &scenes::SCALED,
        _ => &known,
    };
    let wanted =
        |name: &str| if names.is_empty() { usual.contains(&name) } else { names.iter().any(|word| word == name) };
    Ok(scenes::ALL.into_iter().filter(|(name, _)| wanted(name)).collect())
}

fn section(mode: &str, scenes: &Scenes) -> Result<String> {
    let steps = |runs, audit| {
        let rows = steps::measure(scenes, runs, audit);
        format!("{}\n{}", steps::table(&rows), steps::summary(&rows))
    };
    Ok(match mode {
        "steps" => steps(QUICK_RUNS, false),
        "frames" => frames::table(&frames::measure(scenes)),
        "party" => party::table()?,
        "level" => level::table()?,
        "walkers" => walkers::table(),
        "vehicles" => vehicles::table(),
        "threads" => growth::threads(scenes)?,
        "scale" => growth::scale(scenes),
        "memory" => memory(scenes)?,
        "phases" => phases::table(scenes)?,
        _ => format!("{}\n{}", steps(RUNS, true), section("frames", scenes)?),
    })
}

/// Counting allocations slows them, so another program does it.
fn memory(scenes: &Scenes) -> Result<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--release", "--quiet", "--bin", "heap", "--"]).args(scenes.iter().map(|(name, _)| name));
    output_of(cargo.current_dir(env!("CARGO_MANIFEST_DIR")))
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", output.status).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Each table is written as soon as it is measured. The one that fails without `perf` is last.
fn write_docs() -> Result<()> {
    let (machine, steps) = (page::machine(), steps::measure(&scenes::ALL, RUNS, true));
    page::replace("machine", &machine)?;
    page::replace("summary", &steps::summary(&steps))?;
    page::replace("steps", &steps::table(&steps))?;
    let frames = frames::measure(&scenes::ALL);
    page::replace("frames", &frames::table(&frames))?;
    let panels = [
        Panel { title: "Step", peer: "Rapier", ratios: steps.iter().map(|of| of.ratios()[0]).collect() },
        Panel { title: "Step", peer: "Box3D", ratios: steps.iter().map(|of| of.ratios()[1]).collect() },
        Panel { title: "Full frame", peer: "Rapier", ratios: frames.iter().map(|of| of.ratios()[0]).collect() },
        Panel { title: "Corrected frame", peer: "Rapier", ratios: frames.iter().map(|of| of.ratios()[1]).collect() },
    ];
    page::write_plot(&plot::svg(&scenes::ALL.map(|(name, _)| name), &panels))?;
    for mode in ["party", "level", "vehicles", "walkers", "threads", "scale", "memory", "phases"] {
        page::replace(mode, &section(mode, &chosen(mode, &[])?)?)?;
    }
    Ok(())
}
