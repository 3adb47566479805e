//! Lockjoint beside itself: on two threads, and with ten times the bodies or the sleepers.

use lockjoint_measure::{FrameMeter, Ours, turns};
use rayon::ThreadPoolBuilder;

use crate::scenes::{self, Scene};
use crate::table::{figure, heading, markdown, row};
use crate::{Result, Scenes, phases, race};

/// The scenes for threads, unless others are asked for: many islands, one large island, and too little work to share.
pub const THREADED: [&str; 5] = ["chains", "pile", "sleepy", "washer", "cars"];

/// The copies of a scene that threads are measured on. Ten, where one is many small islands.
pub fn copies_for_threads(scene: &str) -> i32 {
    if ["chains", "arena"].contains(&scene) { 10 } else { 1 }
}

/// The median step in milliseconds, in two scenes that each have threads allowed or not.
fn step_ms(scenes: [(&Scene, bool); 2]) -> [f64; 2] {
    let edits = scenes.map(|(scene, _)| scene.edits());
    let contenders = [0, 1].map(|at| {
        let (scene, parallel) = scenes[at];
        let mut world = scene.world();
        world.set_parallel(parallel);
        Box::new(Ours { world, events: &edits[at] }) as _
    });
    race::run(contenders, |_, _, _| {}).map(|steps| steps.median_ms())
}

pub fn threads(scenes: &Scenes) -> Result<String> {
    let pool = ThreadPoolBuilder::new().num_threads(2).build()?;
    let mut rows = heading(&["Scene", "One thread, ms", "Two threads, ms", "Speed-up", "Serial share"]);
    for &(name, build) in scenes {
        eprintln!("measuring {name} on two threads");
        let copies = copies_for_threads(name);
        let scene = build().times(copies);
        let [one, two] = pool.install(|| step_ms([(&scene, false), (&scene, true)]));
        let serial = ["chains", "pile"].contains(&name).then(|| phases::serial_share(name));
        let serial =
            serial.and_then(|share| share.inspect_err(|error| eprintln!("warning: no serial share: {error}")).ok());
        let serial = serial.map_or(String::new(), |share| format!("{:.0}%", 100.0 * share));
        rows.push(row(&format!("{name} × {copies}"), [figure(one), figure(two), figure(one / two), serial]));
    }
    Ok(markdown(&rows))
}

pub fn scale(scenes: &Scenes) -> String {
    let mut rows = heading(&["Scene", "As it is, ms", "Ten times, ms", "Ratio"]);
    let mut add = |name: &str, [small, large]: [f64; 2]| {
        rows.push(row(name, [figure(small), figure(large), figure(large / small)]));
    };
    for &(name, build) in scenes {
        eprintln!("measuring {name} at ten times its size");
        if name == "sleepy" {
            let mut meters = [10_000, 100_000].map(|count| {
                let scene = scenes::sleepers(count);
                FrameMeter::new(|| Ours { world: scene.world(), events: &[] }, 1)
            });
            turns().for_each(|ticks| meters.iter_mut().for_each(|meter| meter.run(ticks.clone())));
            let figures = meters.each_ref().map(FrameMeter::figures);
            add("sleepy, full frame", figures.each_ref().map(|of| of.full_frame_ms));
            add("sleepy, corrected frame", figures.each_ref().map(|of| of.corrected_frame_ms));
        } else {
            let (scene, large) = (build(), build().times(10));
            add(&format!("{name}, step"), step_ms([(&scene, false), (&large, false)]));
        }
    }
    markdown(&rows)
}
