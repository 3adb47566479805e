//! Where a step's time goes, from the call stacks that Linux `perf` samples. The engine needs no clock for it.

use std::process::Command;
use std::time::{Duration, Instant};

use lockjoint_measure::{Engine, MEASURED_TICKS, Ours};
use rayon::ThreadPoolBuilder;

use crate::growth::copies_for_threads;
use crate::scenes::Scene;
use crate::table::{heading, markdown, row};
use crate::{Result, Scenes, output_of};

/// The modes in which this program runs itself under `perf`.
pub const ON_ONE_THREAD: &str = "be-sampled";
pub const ON_TWO_THREADS: &str = "be-sampled-on-threads";

/// Each column's title, and its functions. A stack belongs to the first that names one of its own. The engine keeps these
/// from being inlined.
const PHASES: [(&str, &[&str]); 9] = [
    ("Slices", &["::retake"]),
    ("Broad phase", &["::gather_bodies", "::expect_motors", "::expect_arcs", "::wake_touched"]),
    ("Narrow phase", &["::find_contacts"]),
    ("Islands", &["::find_joints", "island::find"]),
    ("Direct", &["solver::direct::"]),
    ("Joints", &["solver::iterate::joints::", "solver::joint::", "solver::springs::"]),
    ("Contacts", &["Tick::solve", "lockjoint_sim::solver::"]),
    ("Publish", &["::settle_joints", "::watch_calm", "::publish"]),
    ("Rest", &[""]),
];

/// Plays the measured ticks over and over, for long enough to be sampled well.
#[inline(never)]
fn be_sampled(scene: &Scene, parallel: bool) {
    let edits = scene.edits();
    let mut engine = Ours { world: scene.world(), events: &edits };
    engine.allow_reuse(false);
    (0..MEASURED_TICKS.start).for_each(|_| engine.step());
    // Only now, because another thread's stack does not show which tick it is working on.
    engine.world.set_parallel(parallel);
    let (start, started) = (engine.save(), Instant::now());
    while started.elapsed() < Duration::from_millis(750) {
        engine.restore(&start);
        measured_steps(&mut engine);
    }
}

#[inline(never)]
fn measured_steps(engine: &mut Ours) {
    MEASURED_TICKS.for_each(|_| engine.step());
}

pub fn play(mode: &str, scenes: &Scenes) -> Result<()> {
    for &(name, build) in scenes {
        if mode == ON_TWO_THREADS {
            let scene = build().times(copies_for_threads(name));
            ThreadPoolBuilder::new().num_threads(2).build()?.install(|| be_sampled(&scene, true));
        } else {
            be_sampled(&build(), false);
        }
    }
    Ok(())
}

/// Stacks that have a function on each line, the innermost first, and a blank line after them.
fn sample(mode: &str, scene: &str, hertz: &str) -> Result<String> {
    let data = std::env::current_exe()?.with_extension(format!("{}.perf", std::process::id()));
    let mut record = Command::new("perf");
    record.args(["record", "-q", "-N", "-e", "cpu-clock:u", "-F", hertz, "--call-graph", "dwarf,32768", "-o"]);
    let recorded = output_of(record.arg(&data).arg(std::env::current_exe()?).args([mode, scene]));
    let script = ["script", "--no-inline", "-F", "ip,sym", "-i"];
    let stacks = recorded.and_then(|_| output_of(Command::new("perf").args(script).arg(&data)));
    // There is no file if `perf` did not start.
    let _ = std::fs::remove_file(data);
    stacks
}

/// Samples for each of [`PHASES`].
fn tally(stacks: &str) -> [usize; PHASES.len()] {
    let mut counts = [0; PHASES.len()];
    for stack in stacks.split("\n\n").filter(|stack| stack.contains("::measured_steps")) {
        let phase = PHASES.iter().position(|(_, functions)| functions.iter().any(|name| stack.contains(name)));
        phase.inspect(|&phase| counts[phase] += 1);
    }
    counts
}

pub fn table(scenes: &Scenes) -> Result<String> {
    let mut rows = heading(&["Scene"]);
    rows[0].extend(PHASES.map(|(phase, _)| phase.to_owned()));
    for &(name, _) in scenes {
        eprintln!("sampling {name}");
        let stacks = sample(ON_ONE_THREAD, name, "997")?;
        if !stacks.contains("::measured_steps") || !stacks.contains("Tick::solve") {
            return Err(
                "perf saw no `Tick::solve` in a step: it cannot unwind stacks, or the phases were inlined".into()
            );
        }
        let counts = tally(&stacks);
        let total: usize = counts.iter().sum();
        rows.push(row(name, counts.map(|count| format!("{:.0}%", 100.0 * count as f64 / total as f64))));
    }
    Ok(markdown(&rows))
}

/// Samples of work that the stepping thread does alone, and of work that is handed to either thread. A thread whose
/// innermost known function only waits or hands out work counts as neither.
fn tally_threads(stacks: &str) -> [usize; 2] {
    const WAITING: [&str; 3] = ["rayon_core", "threads::stages", "threads::vigil"];
    let mut counts = [0; 2];
    for stack in stacks.split("\n\n").filter(|it| it.contains("::measured_steps") || !it.contains("::be_sampled")) {
        let innermost = stack.lines().find(|line| line.contains("lockjoint_sim") || line.contains("rayon"));
        if innermost.is_some_and(|line| !WAITING.iter().any(|name| line.contains(name))) {
            let in_step = stack.split_once("::take_step").map_or(stack, |(inner, _)| inner);
            counts[usize::from(in_step.contains("rayon") || in_step.contains("threads::stages"))] += 1;
        }
    }
    counts
}

/// The share of a step's work that only one thread can do: the serial fraction of Amdahl's law.
pub fn serial_share(scene: &str) -> Result<f64> {
    // These runs are longer, and unwinding a stack takes about a millisecond.
    match tally_threads(&sample(ON_TWO_THREADS, scene, "307")?) {
        [0, _] => Err("perf cannot unwind stacks".into()),
        [serial, shared] => Ok(serial as f64 / (serial + shared) as f64),
    }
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
            "Tick::find_contacts\nSlicer::retake\nphases::measured_steps",
            "World::apply\nphases::measured_steps",
            "Tick::find_contacts\nphases::be_sampled",
        ];
        assert_eq!(tally(&stacks.join("\n\n")), [1, 0, 1, 0, 0, 1, 1, 0, 1]);
    }

    #[test]
    fn work_under_rayon_is_shared_and_waiting_is_not_work() {
        let (stepper, worker) = ("phases::measured_steps\nphases::be_sampled\nrayon_core::job", "rayon_core::registry");
        for (inner, outer, counts) in [
            ("lockjoint_sim::publish\nlockjoint_sim::take_step\nrayon_core::scope", stepper, [1, 0]),
            ("lockjoint_sim::sweep\nlockjoint_sim::threads::stages::run\nlockjoint_sim::take_step", stepper, [0, 1]),
            ("lockjoint_sim::threads::stages::run\nlockjoint_sim::take_step", stepper, [0, 0]),
            ("crossbeam::steal\nlockjoint_sim::threads::vigil::run", worker, [0, 0]),
            ("lockjoint_sim::solve\nrayon_core::join\nlockjoint_sim::step", stepper, [0, 1]),
            ("rayon_core::sleep\nrayon::iter::bridge\nlockjoint_sim::step", stepper, [0, 0]),
            ("rayon::iter::bridge", worker, [0, 1]),
            ("sched_yield", worker, [0, 0]),
            ("lockjoint_sim::step", "phases::be_sampled\nrayon_core::job", [0, 0]),
        ] {
            assert_eq!(tally_threads(&format!("{inner}\n{outer}")), counts, "{inner}");
        }
    }
}
