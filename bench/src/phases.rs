//! Where a step's time goes, from the call stacks that Linux `perf` samples. The engine needs no clock for it.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::measure::{Engine, MEASURED_TICKS, Ours};
use crate::scenes::Scene;
use crate::table::{heading, markdown};
use crate::{Result, Scenes, output_of};

/// The mode in which this program runs itself under `perf`.
pub const SUBJECT: &str = "be-sampled";

/// A stack belongs to the first row that names one of its functions. The engine keeps these from being inlined.
const PHASES: [(&str, &[&str]); 9] = [
    ("Gather bodies, broad phase", &["::gather_bodies", "::expect_motors", "::wake_touched"]),
    ("Find contacts", &["::find_contacts"]),
    ("Find joints and islands", &["::find_joints", "island::find"]),
    ("Solve directly", &["solver::direct::"]),
    ("Solve joints in lanes", &["solver::iterate::joints::", "solver::joint::"]),
    ("Solve contacts in lanes, integrate", &["Tick::solve", "solver::Solver::"]),
    ("Joint loads, sleep", &["::settle_joints", "::watch_calm"]),
    ("Publish", &["::publish"]),
    ("Touches, edits, the rest", &[""]),
];

/// Plays the measured ticks over and over, for long enough to be sampled well.
pub fn be_sampled(scene: &Scene) {
    let events = scene.events();
    let mut engine = Ours { world: scene.world(), events: &events };
    engine.allow_reuse(false);
    (0..MEASURED_TICKS.start).for_each(|_| engine.step());
    let (start, started) = (engine.save(), Instant::now());
    while started.elapsed() < Duration::from_secs(2) {
        engine.restore(&start);
        measured_steps(&mut engine);
    }
}

#[inline(never)]
fn measured_steps(engine: &mut Ours) {
    MEASURED_TICKS.for_each(|_| engine.step());
}

/// Samples for each of [`PHASES`], from stacks that have a function on each line and a blank line after them.
fn tally(stacks: &str) -> [usize; PHASES.len()] {
    let mut counts = [0; PHASES.len()];
    for stack in stacks.split("\n\n").filter(|stack| stack.contains("::measured_steps")) {
        let phase = PHASES.iter().position(|(_, functions)| functions.iter().any(|name| stack.contains(name)));
        phase.inspect(|&phase| counts[phase] += 1);
    }
    counts
}

fn sample(scene: &str) -> Result<String> {
    let data = std::env::current_exe()?.with_extension(format!("{}.perf", std::process::id()));
    let mut record = Command::new("perf");
    record.args(["record", "-q", "-N", "-e", "cpu-clock:u", "-F", "997", "--call-graph", "dwarf,32768", "-o"]);
    let recorded = output_of(record.arg(&data).arg(std::env::current_exe()?).args([SUBJECT, scene]));
    let script = ["script", "--no-inline", "-F", "ip,sym", "-i"];
    let stacks = recorded.and_then(|_| output_of(Command::new("perf").args(script).arg(&data)));
    // There is no file if `perf` did not start.
    let _ = std::fs::remove_file(data);
    stacks
}

pub fn table(scenes: &Scenes) -> Result<String> {
    let mut rows = heading(&["Share of a step"]);
    rows.extend(PHASES.map(|(phase, _)| vec![phase.to_owned()]));
    for &(name, _) in scenes {
        eprintln!("sampling {name}");
        let counts = tally(&sample(name)?);
        let total: usize = counts.iter().sum();
        if counts[0] == 0 {
            return Err("perf saw no `gather_bodies`: it cannot unwind stacks, or the phases were inlined".into());
        }
        rows[0].push(name.into());
        for (row, count) in rows[1..].iter_mut().zip(counts) {
            row.push(format!("{:.0}%", 100.0 * count as f64 / total as f64));
        }
    }
    Ok(markdown(&rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_counts_for_the_phase_that_called_it_and_only_in_measured_steps() {
        let stacks = [
            "sqrt\nsolver::iterate::joints::factor\nTick::solve\nphases::measured_steps",
            "sqrt\nTick::solve\nphases::measured_steps",
            "narrowphase::pair::renew\nTick::find_contacts\nphases::measured_steps",
            "World::apply\nphases::measured_steps",
            "Tick::find_contacts\nphases::be_sampled",
        ];
        assert_eq!(tally(&stacks.join("\n\n")), [0, 1, 0, 0, 1, 1, 0, 0, 1]);
    }
}
