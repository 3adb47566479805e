//! What a rollback frame costs.
//!
//! A frame is what a client does when a late input arrives: restore the state of 7 ticks ago, step and save 8 times,
//! and hash. It ends one tick further on. In a corrected frame the first of those ticks gains an impulse, and
//! earlier results may be reused. A full frame simulates everything.

use std::collections::VecDeque;
use std::hint::black_box;
use std::ops::Range;

use super::{Engine, MEASURED_TICKS, Samples};

const ROLLBACK_TICKS: usize = 7;

/// The times are medians, in milliseconds.
pub struct FrameFigures {
    /// One save.
    pub save_ms: f64,
    /// One restore.
    pub restore_ms: f64,
    /// One hash.
    pub hash_ms: f64,
    /// A frame that simulates everything again.
    pub full_frame_ms: f64,
    /// A frame that corrects one body, and may reuse the rest.
    pub corrected_frame_ms: f64,
    /// The size of the last state.
    pub snapshot_bytes: usize,
}

/// Runs two copies of a scene: one does full frames, and one corrected frames.
pub struct FrameMeter<E: Engine> {
    full: Client<E>,
    corrected: Client<E>,
}

impl<E: Engine> FrameMeter<E> {
    /// Frames are timed on one measured tick in `frame_every`.
    pub fn new(start: impl Fn() -> E, frame_every: u64) -> Self {
        let client = |corrects| Client::new(start(), corrects, frame_every);
        Self { full: client(false), corrected: client(true) }
    }

    /// `ticks` are the next of [`turns`](super::turns).
    pub fn run(&mut self, ticks: Range<u64>) {
        ticks.clone().for_each(|tick| self.full.leave(tick));
        // Listing every object evicts the engine from the cache, so it is not done before each frame.
        self.corrected.awake = self.corrected.engine.awake();
        ticks.for_each(|tick| self.corrected.leave(tick));
    }

    /// Of the measured ticks that have run.
    pub fn figures(&self) -> FrameFigures {
        FrameFigures {
            save_ms: self.full.saves.median_ms(),
            restore_ms: self.full.restores.median_ms(),
            hash_ms: self.full.hashes.median_ms(),
            full_frame_ms: self.full.frames.median_ms(),
            corrected_frame_ms: self.corrected.frames.median_ms(),
            snapshot_bytes: self.full.engine.snapshot_bytes(),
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
