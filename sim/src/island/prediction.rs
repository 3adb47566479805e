//! Remembers the ticks that a rollback may simulate again.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Plan;
use crate::id::ObjectId;
use crate::state::{Contact, Reaction, State, WheelState};

/// The most ticks that are remembered, however far back a restore goes.
const DEEPEST: u64 = 240;
/// Steps after which a deep restore may be forgotten.
const LATELY_STEPS: u32 = 2048;
/// A frame is held by the pool, and by the world or by the prediction that began with it.
const OWN_HOLDERS: usize = 2;

/// One step as it was last simulated.
#[derive(Clone)]
pub(crate) struct Prediction {
    /// Which of its tick's steps it is.
    pub step: u32,
    /// With that tick's edits made, its characters set going, and the islands that it woke awake.
    pub before: State,
    pub after: State,
    /// In id order.
    pub plans: Vec<Arc<Plan>>,
}

impl Prediction {
    fn time(&self) -> (u64, u32) {
        (self.before.tick, self.step)
    }

    pub fn plan_of(&self, id: ObjectId) -> Option<&Arc<Plan>> {
        self.plans.binary_search_by_key(&id, |plan| plan.own.0).ok().map(|at| &self.plans[at])
    }

    pub fn carry_over(&self) -> (&[Contact], &[Reaction], &[WheelState]) {
        (&self.after.frame().contacts, &self.after.frame().reactions, &self.after.frame().wheels)
    }
}

/// It remembers as many ticks as the deepest restore of late went back, and any earlier ones that are still saved one after
/// another. Those cost no memory, and spare the first rollback. A world that is never saved remembers none.
#[derive(Clone, Default)]
pub(crate) struct Predictions {
    disabled: bool,
    depth: u64,
    /// The deepest restore in the last `steps` steps.
    lately: u64,
    steps: u32,
    /// Whether the present tick began in a state that is saved.
    saved: bool,
    /// In tick order.
    all: VecDeque<Prediction>,
}

impl Predictions {
    pub fn disable(&mut self, disabled: bool) {
        if disabled != self.disabled {
            *self = Self { disabled, ..Self::default() };
        }
    }

    /// Before a tick.
    pub fn note_start(&mut self, state: &State) {
        let own = self.all.back().is_some_and(|last| core::ptr::eq(last.after.frame(), state.frame()));
        self.saved = !self.disabled && state.frame_holders() > OWN_HOLDERS + usize::from(own);
        if !self.are_kept() {
            self.all.clear();
        }
    }

    pub fn are_kept(&self) -> bool {
        self.depth > 0 || self.saved
    }

    /// Whether the oldest tick and the next are both still saved.
    fn is_oldest_saved(&self) -> bool {
        let mut ticks = self.all.iter().enumerate().filter(|(_, old)| old.step == 0).take(2);
        self.all.front().is_some_and(|old| old.step == 0)
            && ticks.all(|(at, old)| old.before.frame_holders() > OWN_HOLDERS + usize::from(at > 0))
    }

    pub fn note_restore(&mut self, from: u64, to: u64) {
        if !self.disabled && (1..=DEEPEST).contains(&from.saturating_sub(to)) {
            (self.depth, self.lately) = (self.depth.max(from - to), self.lately.max(from - to));
        }
        self.all.retain(|old| (to.saturating_sub(DEEPEST)..=to.saturating_add(self.depth)).contains(&old.before.tick));
    }

    pub fn of(&self, state: &State, step: u32) -> Option<&Prediction> {
        let at = self.all.binary_search_by_key(&(state.tick, step), Prediction::time).ok()?;
        Some(&self.all[at]).filter(|old| old.before.settings == state.settings)
    }

    pub fn keep(&mut self, new: Prediction) {
        self.steps = (self.steps + 1) % LATELY_STEPS;
        if self.steps == 0 {
            self.depth = core::mem::take(&mut self.lately).max(self.depth.min(1));
        }
        let tick = new.before.tick;
        while let Some(age) = self.all.front().map(|old| tick.saturating_sub(old.before.tick))
            && age >= self.depth.max(1)
            && (age >= DEEPEST || !self.is_oldest_saved())
        {
            self.all.pop_front();
        }
        match self.all.binary_search_by_key(&new.time(), Prediction::time) {
            Ok(at) => self.all[at] = new,
            Err(at) => self.all.insert(at, new),
        }
    }
}
