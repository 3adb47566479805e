//! Finds the speeds at which every row's impulse agrees with its speed.
//!
//! Those speeds minimise a convex cost: the energy of the change from z*, plus each row's penalty. Newton's method takes each
//! row as linear, as it is at the present speeds. If a row reaches or leaves a bound within the step, the step is cut short
//! where the cost stops falling. So every step improves on the last, and a solve that runs out of them has lost nothing.

use super::row::{CUT, LIMIT, Model, State, by_unit};
use super::system::{SPEED_LIMIT, System};
use crate::constants::{FRICTION_TOLERANCE_BITS, NEWTON_STEPS};
use crate::solver::num::format::{Format, Unit};

/// Most times that the cost's slope is worked out for one step.
const SEARCHES: u32 = 12;

/// A row, or a bundle, that the whole step would take off its linear model.
#[derive(Clone, Copy, Debug)]
pub enum Strayed {
    Row(u32),
    Bundle(u32),
}

impl System {
    /// Tells whether it converged. If the rows' states are `guessed`, the first step trusts them.
    #[inline(never)]
    pub fn solve(&mut self, guessed: bool) -> bool {
        let mut model = if guessed { Model::Guessed } else { Model::Exact };
        for pass in 0..NEWTON_STEPS {
            if self.budget == 0 && model == Model::Exact {
                break;
            }
            self.budget = self.budget.saturating_sub(self.rows.len() + self.ordering.updates.len());
            self.rows.iter_mut().filter(|row| !row.bundled && row.block != CUT).for_each(|row| row.linearise(model));
            self.bundles.iter_mut().for_each(|bundle| bundle.linearise(&mut self.rows, model));
            let decrease = self.find_step();
            self.find_strays(pass.min(10));
            let converged = self.strayed.is_empty();
            if model != Model::Exact {
                // A whole step brings every locked row to its target, and later ones keep it there. Only what pushes with a
                // fixed impulse could throw the bodies far the other way.
                self.strayed.retain(|strayed| match *strayed {
                    Strayed::Row(at) => {
                        self.rows[at as usize].slope == 0
                            && self.rows[at as usize].impulse != 0
                            && self.rows[at as usize].after(0)[1] == 0
                    }
                    Strayed::Bundle(at) => self.bundles[at as usize].radial.is_some(),
                });
            }
            let step = if self.strayed.is_empty() { Unit::ONE } else { self.search(decrease) };
            self.take_step(step, converged);
            if converged {
                return true;
            }
            model = if model == Model::Guessed && step < Unit::ONE / 8 * 7 { Model::Viscous } else { Model::Exact };
        }
        false
    }

    fn find_strays(&mut self, lenience: u32) {
        self.strayed.clear();
        for (at, row) in (0..).zip(&self.rows).filter(|(_, row)| !row.bundled && row.block != CUT && row.can_stray()) {
            let margin = if row.state == State::Active { row.slack } else { by_unit(row.tolerance, row.stiffness) };
            self.strayed.extend((row.after(Unit::ONE)[1].abs() > margin << lenience).then_some(Strayed::Row(at)));
        }
        for (at, bundle) in (0..).zip(&self.bundles).filter(|(_, bundle)| bundle.bound > 0) {
            let margin = (bundle.bound >> FRICTION_TOLERANCE_BITS) + (self.rows[bundle.rows.start].slack << lenience);
            let strays = bundle.after(&self.rows, Unit::ONE)[1].iter().any(|part| part.saturating_abs() > margin);
            self.strayed.extend(strays.then_some(Strayed::Bundle(at)));
        }
    }

    /// How fast the cost rises at this share of the step. It starts by falling at the rate `decrease`.
    fn slope(&self, decrease: i128, step: i64) -> i128 {
        let work = |change: i64, excess: i64| (i128::from(change) * i128::from(excess)) >> Self::COST_SHIFT;
        let each = self.strayed.iter().map(|strayed| match *strayed {
            Strayed::Row(at) => work(self.rows[at as usize].change, self.rows[at as usize].after(step)[1]),
            Strayed::Bundle(at) => {
                let bundle = &self.bundles[at as usize];
                let excess = bundle.after(&self.rows, step)[1];
                self.rows[bundle.rows.clone()].iter().zip(excess).map(|(row, excess)| work(row.change, excess)).sum()
            }
        });
        let spare = (128 - decrease.leading_zeros()).saturating_sub(64);
        -((((decrease >> spare) * i128::from(Unit::ONE - step)) >> Unit::BITS) << spare) - each.sum::<i128>()
    }

    /// The share of the step at which the cost is least, or a little more, so that what stops it has changed its state.
    fn search(&self, decrease: i128) -> i64 {
        let (mut low, mut high) = ((0, -decrease), (Unit::ONE, self.slope(decrease, Unit::ONE)));
        for search in 0..SEARCHES {
            // A gentle rise over a long way can undo a steep fall over a short one.
            if high.1 <= decrease / if low.0 >= high.0 / 2 { 16 } else { 4096 } || high.0 - low.0 <= high.0 >> 10 {
                break;
            }
            // The slope is nearly linear past the rows that stop the step, and so is followed from both sides in turn.
            let spare = (128 - (high.1 - low.1).leading_zeros()).saturating_sub(60);
            let crossing = ((-low.1 >> spare) * i128::from(high.0 - low.0) / ((high.1 - low.1) >> spare).max(1)) as i64;
            let step = low.0 + if search % 2 == 0 { (high.0 - low.0) / 2 } else { crossing.max((high.0 - low.0) / 8) };
            let tried = (step, self.slope(decrease, step));
            *(if tried.1 < 0 { &mut low } else { &mut high }) = tried;
        }
        high.0
    }

    fn take_step(&mut self, step: i64, converged: bool) {
        for (z, &change) in self.speeds.as_flattened_mut().iter_mut().zip(self.changes.as_flattened()) {
            *z = z.saturating_add(by_unit(change, step)).clamp(-SPEED_LIMIT, SPEED_LIMIT);
        }
        for bundle in self.bundles.iter().filter(|bundle| bundle.bound > 0) {
            let [impulses, _] = bundle.after(&self.rows, step);
            self.rows[bundle.rows.clone()].iter_mut().zip(impulses).for_each(|(row, impulse)| row.impulse = impulse);
        }
        for row in &mut self.rows {
            if !row.bundled && row.block != CUT {
                row.impulse = if row.state == State::Active || !converged { row.after(step)[0] } else { row.impulse };
            }
            row.speed = (row.speed + by_unit(row.change, step)).clamp(-LIMIT, LIMIT);
        }
    }
}
