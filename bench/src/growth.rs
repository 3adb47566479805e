//! Lockjoint beside itself: on two threads, and with ten times the bodies or the sleepers.

use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::measure::{Engine, MEASURED_TICKS, Meter, Ours};
use crate::scenes::{self, Scene};
use crate::table::{at_least, at_most, figure, heading, markdown};
use crate::{Result, Scenes};

/// Ticks that one contender runs before the other has its turn.
const TURN: u64 = 30;

/// The median step of each scene, in milliseconds, on its pool if it has one.
fn step_ms(contenders: [(&Scene, Option<&ThreadPool>); 2]) -> [f64; 2] {
    let events = contenders.map(|(scene, _)| scene.events());
    let mut runs = [0, 1].map(|at| (Ours { world: contenders[at].0.world(), events: &events[at] }, Vec::new()));
    for _ in 0..MEASURED_TICKS.end.div_ceil(TURN) {
        for ((engine, times), (_, pool)) in runs.iter_mut().zip(contenders) {
            engine.world.set_parallel(pool.is_some());
            let mut turn = || {
                for _ in 0..TURN {
                    let (measured, started) = (MEASURED_TICKS.contains(&engine.world.tick()), Instant::now());
                    engine.step();
                    times.extend(measured.then(|| started.elapsed()));
                }
            };
            match pool {
                Some(pool) => pool.install(turn),
                None => turn(),
            }
        }
    }
    runs.map(|(_, mut times)| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}

pub fn threads(scenes: &Scenes) -> Result<String> {
    let pool = ThreadPoolBuilder::new().num_threads(2).build()?;
    let mut rows = heading(&["Scene", "One thread, ms", "Two threads, ms", "Speed-up"]);
    for (name, build) in scenes {
        // The others are one island, or too little work to share, and show what threads cannot do.
        let many_islands = ["chains", "arena"].contains(name);
        let copies = if many_islands { 10 } else { 1 };
        eprintln!("measuring {name} on two threads");
        let scene = build().times(copies);
        let [one, two] = step_ms([(&scene, None), (&scene, Some(&pool))]);
        let gain = if many_islands { at_least(one / two, 1.5) } else { figure(one / two) };
        rows.push(vec![format!("{name} × {copies}"), figure(one), figure(two), gain]);
    }
    Ok(markdown(&rows))
}

pub fn scale(scenes: &Scenes) -> String {
    let mut rows = heading(&["Scene", "As it is, ms", "Ten times, ms", "Ratio"]);
    let mut add = |name: String, [small, large]: [f64; 2], target| {
        rows.push(vec![name, figure(small), figure(large), at_most(large / small, target)]);
    };
    for &(name, build) in scenes {
        eprintln!("measuring {name} at ten times its size");
        if name == "sleepy" {
            let mut meters = [10_000, 100_000].map(|count| {
                let scene = scenes::sleepers(count);
                Meter::new(|| Ours { world: scene.world(), events: &[] }, 1)
            });
            while meters.each_mut().map(Meter::advance) != [None; 2] {}
            let figures = meters.map(Meter::figures);
            add("sleepy, full frame".into(), figures.each_ref().map(|of| of.full_frame_ms), 1.5);
            add("sleepy, corrected frame".into(), figures.each_ref().map(|of| of.corrected_frame_ms), 1.5);
        } else {
            let scene = build();
            add(format!("{name}, step"), step_ms([(&scene, None), (&scene.times(10), None)]), 12.0);
        }
    }
    markdown(&rows)
}
