//! Three rows that hold their speeds under one bound, which follows a contact's pressure between solves: its friction, or
//! its rolling resistance.

use core::ops::Range;

use super::bundle::length;
use super::row::{CUT, LIMIT, Row, State, by_unit, share};
use super::system::System;
use crate::constants::{CREEP_BITS, FRICTION_TOLERANCE_BITS, IMPACT_TOLERANCE_BITS, TWIST_LAG};
use crate::math::fine::each;
use crate::solver::num::format::{Coefficient, Format, Unit};

#[derive(Clone, Debug, Default)]
pub struct Grip {
    pub rows: Range<usize>,
    /// It has none if its rows are iterated.
    bundle: Option<usize>,
    coefficient: i64,
}

impl Grip {
    pub fn new(first: usize, coefficient: i64, system: &mut System) -> Self {
        let rows = first..first + 3;
        for row in &mut system.rows[rows.clone()] {
            (row.target, row.state) = (-row.carried, State::Active);
        }
        Self { bundle: (system.rows[first].block != CUT).then(|| system.bundle(rows.clone())), rows, coefficient }
    }

    /// The most impulse under this pressure.
    pub fn bound(&self, pressure: i64) -> i64 {
        let product = i128::from(pressure.clamp(0, LIMIT / 8)) * i128::from(self.coefficient);
        // A bound of `LIMIT` itself would mark a row that has none.
        (product >> Coefficient::BITS).min((LIMIT - 1).into()) as i64
    }

    /// The lengths of its impulse and its slip.
    fn sizes(&self, rows: &[Row]) -> [i64; 2] {
        let rows = &rows[self.rows.clone()];
        [length(each!(|at| rows[at].impulse)), length(each!(|at| rows[at].target - rows[at].speed))]
    }

    pub fn is_slipping(&self, system: &System) -> bool {
        self.bundle.is_some_and(|at| system.bundles[at].radial.is_some())
    }

    /// After its rows were built. If it has no impulses to go by, and is at rest, it is taken to bear the impulse `guess`:
    /// whether a contact holds may depend on its friction, as in an arch.
    pub fn build(&self, system: &mut System, pressure: i64, guess: Option<i64>) {
        let ([impulse, slip], creep) = (self.sizes(&system.rows), system.rows[self.rows.start].tolerance << CREEP_BITS);
        self.set_bound(system, guess.filter(|_| slip < creep).unwrap_or_else(|| self.bound(pressure)), true);
        if let Some(bundle) = self.bundle.map(|at| &mut system.bundles[at]) {
            bundle.radial = (impulse > bundle.bound / 8 * 7 && slip > creep / 4).then_some([0; 3]);
        }
    }

    /// Aims its first two rows so that their impulses turn only by degrees while the third slips, or a tall spinning body would
    /// whirl. It changes nothing once they oppose the slip.
    pub fn ease(&self, rows: &mut [Row]) {
        let ([impulse, slip], rows) = (self.sizes(rows), &mut rows[self.rows.clone()]);
        let twisting = rows[2].target - rows[2].speed;
        if slip < rows[2].tolerance << CREEP_BITS || rows[2].impulse * twisting.signum() <= impulse / 4 {
            return;
        }
        let lag = by_unit(share(twisting.abs(), slip), Unit::of(TWIST_LAG[1]));
        for row in &mut rows[..2] {
            let opposed = by_unit(slip, share(row.impulse.abs(), impulse)) * row.impulse.signum();
            row.target = (row.target + by_unit(row.speed - row.target + opposed, lag)).clamp(-LIMIT, LIMIT);
        }
    }

    fn set_bound(&self, System { rows, bundles, .. }: &mut System, whole: i64, afresh: bool) {
        self.bundle.inspect(|&at| bundles[at].bound = whole);
        let slip = if self.bundle.is_none() { self.sizes(rows)[1] } else { 0 };
        for row in &mut rows[self.rows.clone()] {
            let mut bound = whole;
            if row.block == CUT {
                // Each is bounded alone, so one that slides gets its part of the bound.
                if slip > row.tolerance << (CREEP_BITS + 4) {
                    bound = by_unit(bound, share((row.target - row.speed).abs(), slip).max(Unit::ONE / 4));
                }
                row.impulse = row.impulse.clamp(-bound, bound);
            } else if afresh {
                row.grip(bound);
            }
            (row.low, row.high) = (-bound, bound);
        }
    }

    /// Follows the pressure, and tells whether that calls for another solve. `lenience` is log₂ of the tolerances to allow.
    pub fn follow(&self, system: &mut System, pressure: i64, lenience: u32) -> bool {
        let wanted = self.bound(pressure);
        let Some(bound) = self.bundle.map(|at| system.bundles[at].bound) else {
            self.set_bound(system, wanted, false);
            return false;
        };
        let (row, [impulse, slip]) = (&system.rows[self.rows.start], self.sizes(&system.rows));
        let (margin, tolerance) =
            ((wanted >> FRICTION_TOLERANCE_BITS) + (row.slack << lenience), row.tolerance << lenience);
        // It is too strong, or it gives way when it need not.
        let gives =
            (self.is_slipping(system) || bound == 0) && slip > tolerance || slip > tolerance << (CREEP_BITS - 3);
        let lags = impulse > wanted + margin || gives && wanted > bound + margin;
        if lags {
            self.set_bound(system, wanted, wanted > 2 * bound);
        }
        lags
    }

    /// Follows it closely, and tells whether it had to. If `wary`, it goes half way, in case the two seesaw.
    pub fn track(&self, system: &mut System, pressure: i64, wary: bool) -> bool {
        let wanted = self.bound(pressure);
        let had = self.bundle.map_or(wanted, |at| system.bundles[at].bound);
        self.set_bound(system, if wary { (wanted + had) / 2 } else { wanted }, true);
        (wanted - had).abs() > (wanted >> IMPACT_TOLERANCE_BITS) + system.rows[self.rows.start].slack
    }
}
