//! Remembers the ticks that a rollback may simulate again.

use alloc::collections::VecDeque;

use crate::state::{Contact, Reaction, State};

/// The most ticks that are remembered, however far back a restore goes.
const DEEPEST: u64 = 240;
/// Steps after which a deep restore may be forgotten.
const LATELY_STEPS: u32 = 2048;

/// One tick as it was last simulated.
#[derive(Clone)]
pub(crate) struct Prediction {
    /// With that tick's edits made, and the islands that it woke awake.
    pub before: State,
    pub after: State,
}

impl Prediction {
    pub fn carry_over(&self) -> (&[Contact], &[Reaction]) {
        (&self.after.frame().contacts, &self.after.frame().reactions)
    }
}

/// It remembers as many ticks as the deepest restore of late went back, and so none in a world that never rolls back.
#[derive(Clone, Default)]
pub(crate) struct Predictions {
    disabled: bool,
    depth: u64,
    /// The deepest restore in the last `steps` steps.
    lately: u64,
    steps: u32,
    /// In tick order.
    all: VecDeque<Prediction>,
}

impl Predictions {
    pub fn disable(&mut self, disabled: bool) {
        if disabled != self.disabled {
            *self = Self { disabled, ..Self::default() };
        }
    }

    pub fn are_kept(&self) -> bool {
        self.depth > 0
    }

    pub fn note_restore(&mut self, from: u64, to: u64) {
        if !self.disabled && (1..=DEEPEST).contains(&from.saturating_sub(to)) {
            (self.depth, self.lately) = (self.depth.max(from - to), self.lately.max(from - to));
        }
        self.all.retain(|old| old.before.tick.abs_diff(to) <= self.depth);
    }

    pub fn of(&self, state: &State) -> Option<&Prediction> {
        let at = self.all.binary_search_by_key(&state.tick, |old| old.before.tick).ok()?;
        Some(&self.all[at]).filter(|old| old.before.settings == state.settings)
    }

    pub fn keep(&mut self, new: Prediction) {
        self.steps = (self.steps + 1) % LATELY_STEPS;
        if self.steps == 0 {
            self.depth = core::mem::take(&mut self.lately).max(1);
        }
        let tick = new.before.tick;
        while self.all.pop_front_if(|old| tick.saturating_sub(old.before.tick) >= self.depth).is_some() {}
        match self.all.binary_search_by_key(&tick, |old| old.before.tick) {
            Ok(at) => self.all[at] = new,
            Err(at) => self.all.insert(at, new),
        }
    }
}
