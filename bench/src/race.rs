//! Timing the steps of several contenders side by side, on a machine that is doing other things too.

use lockjoint_measure::{MEASURED_TICKS, Samples, turns};

use crate::engines::Contender;

/// Runs the contenders from tick 0 in turns, and times their measured steps. After each of those, and off the clock,
/// `watch` is given the contender's place, the tick and the contender.
pub fn run<const N: usize>(
    mut contenders: [Box<dyn Contender + '_>; N],
    mut watch: impl FnMut(usize, u64, &dyn Contender),
) -> [Samples; N] {
    let mut times = [(); N].map(|()| Samples::default());
    for ticks in turns() {
        for (place, contender) in contenders.iter_mut().enumerate() {
            for tick in ticks.clone() {
                if MEASURED_TICKS.contains(&tick) {
                    times[place].time(|| contender.advance());
                    watch(place, tick, &**contender);
                } else {
                    contender.advance();
                }
            }
        }
    }
    times
}

/// Each sample's least time over the runs. Every run does the same work, so all that they differ by is noise.
pub fn best_of<const N: usize>(runs: impl IntoIterator<Item = [Samples; N]>) -> [Samples; N] {
    let best = runs.into_iter().reduce(|mut best, run| {
        for (best, run) in best.iter_mut().zip(run) {
            assert_eq!(best.0.len(), run.0.len(), "the runs did different work");
            best.0.iter_mut().zip(run.0).for_each(|(best, time)| *best = time.min(*best));
        }
        best
    });
    best.expect("there is at least one run")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_pause_in_one_run_is_dropped_and_a_tick_that_is_slow_in_all_is_kept() {
        let run = |ms: [u64; 3]| [Samples(ms.map(Duration::from_millis).into())];
        let [best] = best_of([run([50, 9, 2]), run([1, 8, 60])]);
        assert_eq!(best.0, [1, 8, 2].map(Duration::from_millis));
    }
}
