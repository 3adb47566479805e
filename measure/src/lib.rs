//! What a step and a rollback frame cost, for any engine. `lockjoint bench` and the side-by-side benchmark share it.

mod frames;
mod ours;
mod samples;

use std::ops::Range;

pub use frames::{FrameFigures, FrameMeter};
pub use ours::Ours;
pub use samples::Samples;

/// Earlier ticks let the scene settle.
pub const MEASURED_TICKS: Range<u64> = 120..420;

/// All the ticks to run, in stretches: long enough to warm the caches, and short enough that engines which take turns
/// meet the same load.
pub fn turns() -> impl Iterator<Item = Range<u64>> {
    const TICKS: u64 = 30;
    (0..MEASURED_TICKS.end).step_by(TICKS as usize).map(|first| first..MEASURED_TICKS.end.min(first + TICKS))
}

/// A scene in some physics engine.
pub trait Engine {
    /// A state to roll back to.
    type Saved;

    /// Applies the current tick's events, and steps.
    fn step(&mut self);
    /// The present state.
    fn save(&self) -> Self::Saved;
    /// Goes back to a state.
    fn restore(&mut self, saved: &Self::Saved);
    /// Of the present state, as peers would compare it.
    fn hash(&self) -> u64;
    /// The objects that are awake, by id.
    fn awake(&self) -> Vec<u64>;
    /// An impulse that adds 0.1 m/s upward, if the object exists.
    fn nudge(&mut self, id: u64);
    /// The size of the present state as it would be sent.
    fn snapshot_bytes(&self) -> usize;
    /// Whether it may take results from the prediction that a restore abandoned, if it can.
    fn allow_reuse(&mut self, _allowed: bool) {}
}

/// In milliseconds.
pub struct Figures {
    /// The median.
    pub step_ms: f64,
    /// The mean.
    pub mean_step_ms: f64,
    /// The longest.
    pub worst_step_ms: f64,
    /// What rolling back costs.
    pub frames: FrameFigures,
}

/// Runs one copy of a scene that only steps, beside those that roll back.
pub struct Meter<E: Engine> {
    stepping: E,
    steps: Samples,
    frames: FrameMeter<E>,
}

impl<E: Engine> Meter<E> {
    /// `start` gives the scene at tick 0, once for each copy.
    pub fn new(start: impl Fn() -> E) -> Self {
        Self { stepping: start(), steps: Samples::default(), frames: FrameMeter::new(start, 1) }
    }

    /// `ticks` are the next of [`turns`].
    pub fn run(&mut self, ticks: Range<u64>) {
        for tick in ticks.clone() {
            if MEASURED_TICKS.contains(&tick) {
                self.steps.time(|| self.stepping.step());
            } else {
                self.stepping.step();
            }
        }
        self.frames.run(ticks);
    }

    /// Of the measured ticks that have run.
    pub fn figures(&self) -> Figures {
        Figures {
            step_ms: self.steps.median_ms(),
            mean_step_ms: self.steps.mean_ms(),
            worst_step_ms: self.steps.worst_ms(),
            frames: self.frames.figures(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// `(tick before, tick after)` for each restore, and the id of each nudge.
    type Log = RefCell<(Vec<(u64, u64)>, Vec<u64>)>;

    /// Its state is its tick, and so is the size of its snapshot.
    struct Counter<'a>(u64, &'a Log);

    impl Engine for Counter<'_> {
        type Saved = u64;

        fn step(&mut self) {
            self.0 += 1;
        }
        fn save(&self) -> u64 {
            self.0
        }
        fn restore(&mut self, saved: &u64) {
            self.1.borrow_mut().0.push((self.0, *saved));
            self.0 = *saved;
        }
        fn hash(&self) -> u64 {
            self.0
        }
        fn awake(&self) -> Vec<u64> {
            (1..=100).collect()
        }
        fn nudge(&mut self, id: u64) {
            self.1.borrow_mut().1.push(id);
        }
        fn snapshot_bytes(&self) -> usize {
            self.0 as usize
        }
    }

    #[test]
    fn a_meter_times_the_measured_steps_and_a_frame_on_each() {
        let log = RefCell::default();
        let mut meter = Meter::new(|| Counter(0, &log));
        turns().for_each(|ticks| meter.run(ticks));
        assert_eq!((meter.stepping.0, meter.steps.0.len(), log.take().0.len()), (420, 300, 2 * 300));
    }

    #[test]
    fn a_frame_goes_back_seven_ticks_and_ends_one_further_on() {
        for (every, frames) in [(1, 300), (10, 30)] {
            let log = RefCell::default();
            let mut meter = FrameMeter::new(|| Counter(0, &log), every);
            turns().for_each(|ticks| meter.run(ticks));
            assert_eq!(meter.figures().snapshot_bytes, 420);
            let (restores, nudges) = log.take();
            assert_eq!((restores.len(), nudges.len()), (2 * frames, frames));
            assert!(
                restores.iter().all(|(from, to)| from % every == 0 && MEASURED_TICKS.contains(from) && from - to == 7)
            );
            assert!(nudges.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
