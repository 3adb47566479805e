//! What a frame of a real rollback game costs its client.
//!
//! `game` and `session` are also built against earlier commits, through `alone.rs`, so they keep to the oldest API that
//! serves and import nothing of this crate but the ragdoll.

mod earlier;
mod game;
mod session;

use std::time::Duration;

use lockjoint_measure::Samples;

use crate::table::{figure, heading, markdown, row};
use crate::{RUNS, Result, race};

/// One frame of a 144 Hz display.
const BUDGET: Duration = Duration::from_nanos(1_000_000_000 / 144);

struct Run {
    frames: Samples,
    rollbacks: u64,
    deepest: u64,
}

fn run() -> Result<Run> {
    let session::Played { frames, statistics, world } = session::play(session::TICKS)?;
    eprintln!("played the party, to hash {:016x}", world.hash());
    Ok(Run { frames: Samples(frames), rollbacks: statistics.rollbacks, deepest: statistics.deepest_rollback.into() })
}

/// A row for each build. They take turns, and each frame's time is its best.
fn compare(builds: &[(&str, &dyn Fn() -> Result<Run>)]) -> Result<String> {
    let mut runs = Vec::from_iter(builds.iter().map(|_| Vec::new()));
    for _ in 0..RUNS {
        for ((_, run), runs) in builds.iter().zip(&mut runs) {
            runs.push(run()?);
        }
    }
    let mut rows = heading(&[
        "A client's frame",
        "Median, ms",
        "99th percentile, ms",
        "Worst, ms",
        "Over 1/144 s",
        "Rolls back",
        "Deepest, ticks",
    ]);
    for ((name, _), runs) in builds.iter().zip(runs) {
        let Run { rollbacks, deepest, .. } = runs[0];
        let [frames] = race::best_of(runs.into_iter().map(|run| [run.frames]));
        let share = |count: f64| format!("{:.1}%", 100.0 * count / frames.0.len() as f64);
        let late = frames.0.iter().filter(|&&frame| frame > BUDGET).count();
        let times = [frames.median_ms(), frames.percentile_ms(99), frames.worst_ms()].map(figure);
        rows.push(row(
            name,
            times.into_iter().chain([share(late as f64), share(rollbacks as f64), deepest.to_string()]),
        ));
    }
    Ok(markdown(&rows))
}

pub fn table() -> Result<String> {
    compare(&[("Lockjoint", &run)])
}

pub fn beside(commit: &str) -> Result<String> {
    let program = earlier::build(commit)?;
    compare(&[("This checkout", &run), (commit, &|| earlier::run(&program))])
}

#[cfg(test)]
mod tests {
    use lockjoint_netcode::PlayerId;
    use lockjoint_sim::{Fx, fx};

    use super::*;

    #[test]
    fn the_players_get_about_on_their_feet_and_every_run_does_the_same_work() {
        let [first, second] = [(); 2].map(|()| session::play(180).unwrap());
        let work = |of: &session::Played| (of.world.hash(), of.statistics, of.frames.len());
        assert_eq!(work(&first), work(&second));
        assert!(first.statistics.rollbacks > 30 && first.statistics.deepest_rollback >= 7, "{:?}", first.statistics);

        let start = game::yard();
        let paths = (0..game::PLAYERS)
            .map(|seat| [&start, &first.world].map(|world| game::position(world, PlayerId::new(seat))));
        let paths = Vec::from_iter(paths);
        assert!(paths.iter().all(|&[from, to]| (to - from).length() > fx!(0.5)), "{paths:?}");
        // A pelvis that lies on the ground is 0.1 m up.
        let height = paths.iter().map(|[_, to]| to.y).sum::<Fx>() / i32::from(game::PLAYERS);
        assert!(fx!(0.5) < height && height < fx!(2), "{paths:?}");
    }
}
