//! What a step and a rollback frame cost, for any engine. The side-by-side benchmark compiles this module too, so it
//! imports nothing from the rest of this crate.
//!
//! A frame is what a client does when a late input arrives: restore the state of 7 ticks ago, step and save 8 times,
//! and hash. It ends one tick further on. In a corrected frame the first of those ticks gains an impulse, and
//! earlier results may be reused. A full frame simulates everything.

mod ours;

use std::collections::VecDeque;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

pub use ours::Ours;

/// Earlier ticks let the scene settle.
pub const MEASURED_TICKS: Range<u64> = 120..420;
const ROLLBACK_TICKS: usize = 7;

pub trait Engine {
    type Saved;

    /// Applies the current tick's events, and steps.
    fn step(&mut self);
    fn save(&self) -> Self::Saved;
    fn restore(&mut self, saved: &Self::Saved);
    fn hash(&self) -> u64;
    /// The objects that are awake, by id.
    fn awake(&self) -> Vec<u64>;
    /// An impulse that adds 0.1 m/s upward, if the object exists.
    fn nudge(&mut self, id: u64);
    fn snapshot_bytes(&self) -> usize;
    /// Whether it may take results from the prediction that a restore abandoned, if it can.
    fn allow_reuse(&mut self, _allowed: bool) {}
}

/// Medians, in milliseconds.
pub struct Figures {
    pub step_ms: f64,
    pub save_ms: f64,
    pub restore_ms: f64,
    pub hash_ms: f64,
    pub full_frame_ms: f64,
    pub corrected_frame_ms: f64,
    pub snapshot_bytes: usize,
}

/// Runs three copies of a scene: one only steps, one does full frames, one corrected frames.
pub struct Meter<E: Engine> {
    stepping: E,
    steps: Samples,
    full: Client<E>,
    corrected: Client<E>,
    tick: u64,
}

impl<E: Engine> Meter<E> {
    /// Steps are timed on every measured tick, and frames on one in `frame_every`.
    pub fn new(start: impl Fn() -> E, frame_every: u64) -> Self {
        let client = |corrects| Client::new(start(), corrects, frame_every);
        Self { stepping: start(), steps: Samples::default(), full: client(false), corrected: client(true), tick: 0 }
    }

    /// The next stretch of ticks: long enough to warm the caches, short enough that two meters which take turns meet
    /// the same load. Returns the tick reached, or `None` when all is measured.
    pub fn advance(&mut self) -> Option<u64> {
        let ticks = self.tick..MEASURED_TICKS.end.min(self.tick + 30);
        for tick in ticks.clone() {
            if MEASURED_TICKS.contains(&tick) {
                self.steps.time(|| self.stepping.step());
            } else {
                self.stepping.step();
            }
        }
        ticks.clone().for_each(|tick| self.full.leave(tick));
        // Listing every object evicts the engine from the cache, so it is not done before each frame.
        self.corrected.awake = self.corrected.engine.awake();
        ticks.clone().for_each(|tick| self.corrected.leave(tick));
        self.tick = ticks.end;
        (!ticks.is_empty()).then_some(self.tick)
    }

    pub fn figures(self) -> Figures {
        Figures {
            step_ms: self.steps.median_ms(),
            save_ms: self.full.saves.median_ms(),
            restore_ms: self.full.restores.median_ms(),
            hash_ms: self.full.hashes.median_ms(),
            full_frame_ms: self.full.frames.median_ms(),
            corrected_frame_ms: self.corrected.frames.median_ms(),
            snapshot_bytes: self.stepping.snapshot_bytes(),
        }
    }
}

struct Client<E: Engine> {
    engine: E,
    /// The current state and those of the 7 ticks before it, oldest first.
    history: VecDeque<E::Saved>,
    /// The bodies to correct. With none, its frames are full ones.
    awake: Vec<u64>,
    frame_every: u64,
    frames: Samples,
    saves: Samples,
    restores: Samples,
    hashes: Samples,
}

impl<E: Engine> Client<E> {
    fn new(mut engine: E, corrects: bool, frame_every: u64) -> Self {
        engine.allow_reuse(corrects);
        let [frames, saves, restores, hashes] = Default::default();
        Self { engine, history: VecDeque::new(), awake: Vec::new(), frame_every, frames, saves, restores, hashes }
    }

    /// Goes from state `tick` to the next.
    fn leave(&mut self, tick: u64) {
        if MEASURED_TICKS.contains(&tick) && tick.is_multiple_of(self.frame_every) {
            return self.frame();
        }
        self.engine.step();
        if tick + ROLLBACK_TICKS as u64 + 1 >= MEASURED_TICKS.start {
            self.history.push_back(self.engine.save());
            if self.history.len() > ROLLBACK_TICKS + 1 {
                self.history.pop_front();
            }
        }
    }

    fn frame(&mut self) {
        let Self { engine, history, awake, frames, saves, restores, hashes, .. } = self;
        // A prime stride spreads the corrections over the scene.
        let nudged = (frames.0.len() * 7919).checked_rem(awake.len()).map(|index| awake[index]);
        frames.time(|| {
            restores.time(|| engine.restore(&history[0]));
            if let Some(id) = nudged {
                engine.nudge(id);
            }
            for slot in history.iter_mut() {
                engine.step();
                // Freeing the state that it replaces is part of a save's cost.
                saves.time(|| *slot = engine.save());
            }
            hashes.time(|| {
                black_box(engine.hash());
            });
        });
    }
}

#[derive(Default)]
struct Samples(Vec<Duration>);

impl Samples {
    fn time(&mut self, work: impl FnOnce()) {
        let started = Instant::now();
        work();
        self.0.push(started.elapsed());
    }

    fn median_ms(mut self) -> f64 {
        self.0.sort_unstable();
        self.0.get(self.0.len() / 2).map_or(0.0, |median| median.as_nanos() as f64 / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// `(tick before, tick after)` for each restore, and the id of each nudge.
    type Log = RefCell<(Vec<(u64, u64)>, Vec<u64>)>;

    /// Its state is its tick.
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
            8
        }
    }

    #[test]
    fn a_frame_goes_back_seven_ticks_and_ends_one_further_on() {
        for (every, frames) in [(1, 300), (10, 30)] {
            let log = RefCell::default();
            let mut meter = Meter::new(|| Counter(0, &log), every);
            while meter.advance().is_some() {}
            assert_eq!([meter.stepping.0, meter.full.engine.0, meter.corrected.engine.0], [420; 3]);
            assert_eq!((meter.steps.0.len(), meter.full.saves.0.len()), (300, 8 * frames));
            let (restores, nudges) = log.take();
            assert_eq!((restores.len(), nudges.len()), (2 * frames, frames));
            assert!(restores.iter().all(|(from, to)| MEASURED_TICKS.contains(from) && from - to == 7));
            assert!(nudges.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
