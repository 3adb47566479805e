//! Lockjoint beside Rapier, and beside itself on more threads and larger scenes. The README lists the modes.

mod growth;
mod level;
// The same code as `lockjoint bench`, which prints a few more of its figures.
#[path = "../../replay-tool/src/measure/mod.rs"]
#[expect(dead_code)]
mod measure;
mod page;
mod phases;
mod plot;
mod rapier;
mod scenes;
mod table;
mod versus;

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

use scenes::Builder;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Scenes = [(&'static str, Builder)];

const MODES: [&str; 7] = ["rapier", "level", "threads", "scale", "memory", "phases", "docs"];

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; add --release");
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
    let has_mode = words.first().is_some_and(|word| MODES.contains(&word.as_str()) || word == phases::SUBJECT);
    let mode = if has_mode { words.remove(0) } else { MODES[0].into() };
    let known = scenes::ALL.map(|(name, _)| name);
    if let Some(unknown) = words.iter().find(|word| !known.contains(&word.as_str())) {
        let (modes, known) = (MODES.join(", "), known.join(", "));
        return Err(format!("{unknown:?} is not a scene; give a mode ({modes}) and then any scenes ({known})").into());
    }
    let wanted = |(name, _): &(&str, _)| words.is_empty() || words.iter().any(|word| word == name);
    let scenes: Vec<_> = scenes::ALL.into_iter().filter(wanted).collect();
    match mode.as_str() {
        phases::SUBJECT => scenes.iter().for_each(|(_, build)| phases::be_sampled(&build())),
        "docs" if words.is_empty() => write_docs()?,
        "level" if !words.is_empty() => return Err("`level` has a scene of its own, so it takes no names".into()),
        "docs" => return Err("`docs` measures every scene, so it takes no names".into()),
        mode => println!("{}\n{}", page::machine(), section(mode, &scenes)?),
    }
    Ok(())
}

fn section(mode: &str, scenes: &Scenes) -> Result<String> {
    Ok(match mode {
        "level" => level::table()?,
        "threads" => growth::threads(scenes)?,
        "scale" => growth::scale(scenes),
        "memory" => memory(scenes)?,
        "phases" => phases::table(scenes)?,
        _ => versus::table(&versus::measure(scenes)),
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

/// Each table is written as soon as it is measured. The one that needs `perf` is last, in case there is none.
fn write_docs() -> Result<()> {
    let (machine, rows) = (page::machine(), versus::measure(&scenes::ALL));
    page::replace("machine", &machine)?;
    page::replace("rapier", &versus::table(&rows))?;
    page::write_plot(&plot::svg(&rows))?;
    for mode in ["level", "threads", "scale", "memory", "phases"] {
        page::replace(mode, &section(mode, &scenes::ALL)?)?;
    }
    Ok(())
}
