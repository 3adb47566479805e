//! Lockjoint beside itself: on two threads, and with ten times the bodies or the sleepers.

use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::measure::{Engine, MEASURED_TICKS, Meter, Ours};
use crate::rapier::Rapier;
use crate::scenes::{self, Scene};
use crate::table::{figure, heading, markdown};
use crate::{Result, Scenes};

/// Ticks that one contender runs before the other has its turn.
const TURN: u64 = 30;

fn take_turn(engine: &mut impl Engine, first_tick: u64, times: &mut Vec<Duration>) {
    for tick in first_tick..first_tick + TURN {
        let started = Instant::now();
        engine.step();
        times.extend(MEASURED_TICKS.contains(&tick).then(|| started.elapsed()));
    }
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// The median step of each scene, in milliseconds, on its pool if it has one.
fn step_ms(contenders: [(&Scene, Option<&ThreadPool>); 2]) -> [f64; 2] {
    let events = contenders.map(|(scene, _)| scene.events());
    let mut runs = [0, 1].map(|at| (Ours { world: contenders[at].0.world(), events: &events[at] }, Vec::new()));
    for first in (0..MEASURED_TICKS.end).step_by(TURN as usize) {
        for ((engine, times), (_, pool)) in runs.iter_mut().zip(contenders) {
            engine.world.set_parallel(pool.is_some());
            let mut turn = || take_turn(engine, first, times);
            match pool {
                Some(pool) => pool.install(turn),
                None => turn(),
            }
        }
    }
    runs.map(|(_, times)| median_ms(times))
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
        rows.push(vec![format!("{name} × {copies}"), figure(one), figure(two), figure(one / two)]);
    }
    Ok(markdown(&rows))
}

/// The median step of Rapier in each scene, in milliseconds.
fn rapier_step_ms(scenes: [&Scene; 2]) -> [f64; 2] {
    let mut runs = scenes.map(|scene| (Rapier::new(scene), Vec::new()));
    for first in (0..MEASURED_TICKS.end).step_by(TURN as usize) {
        runs.iter_mut().for_each(|(engine, times)| take_turn(engine, first, times));
    }
    runs.map(|(_, times)| median_ms(times))
}

pub fn scale(scenes: &Scenes) -> String {
    let mut rows = heading(&["Scene", "As it is, ms", "Ten times, ms", "Ratio", "Rapier's ratio"]);
    let mut add = |name: String, [small, large]: [f64; 2], theirs: String| {
        rows.push(vec![name, figure(small), figure(large), figure(large / small), theirs]);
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
            add("sleepy, full frame".into(), figures.each_ref().map(|of| of.full_frame_ms), String::new());
            add("sleepy, corrected frame".into(), figures.each_ref().map(|of| of.corrected_frame_ms), String::new());
        } else {
            let (scene, large) = (build(), build().times(10));
            let [one, ten] = rapier_step_ms([&scene, &large]);
            add(format!("{name}, step"), step_ms([(&scene, None), (&large, None)]), figure(ten / one));
        }
    }
    markdown(&rows)
}
