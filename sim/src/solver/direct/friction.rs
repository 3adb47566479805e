//! Coulomb friction in the direct solver. Its rows are in the factor, and its bounds follow the pressure between solves.

use core::ops::Range;

use super::bundle::{Bundle, length};
use super::row::{CUT, LIMIT, Row, State, by_unit, share};
use super::system::System;
use crate::constants::{CREEP_BITS, FRICTION_TOLERANCE_BITS};
use crate::solver::num::format::{Coefficient, Format, Unit};

#[derive(Clone, Debug, Default)]
pub struct Friction {
    /// The rows of its points. Two tangents and the twist come next.
    points: Range<usize>,
    /// The tangents', unless they are iterated.
    bundle: Option<usize>,
    coefficient: i64,
    /// Each point's distance from the centre of friction, over the twist row's arm.
    arms: [i32; 4],
}

impl Friction {
    /// The tangents aim for the speeds `slip`.
    pub fn new(points: Range<usize>, coefficient: i64, arms: [i32; 4], slip: [i64; 2], system: &mut System) -> Self {
        for (row, slip) in system.rows[points.end..].iter_mut().zip([slip[0], slip[1], 0]) {
            (row.target, row.state, row.bundled) = (slip - row.carried, State::Active, false);
        }
        let bundle = (system.rows[points.end].block != CUT).then(|| system.bundle(points.end..points.end + 2));
        Self { points, bundle, coefficient, arms }
    }

    /// The most impulse along the tangents, and about the normal.
    fn bounds(&self, rows: &[Row]) -> [i64; 2] {
        // A bound of `LIMIT` itself would mark a row that has none.
        let times = |value: i64, factor: i64| {
            let product = i128::from(value.clamp(0, LIMIT / 8)) * i128::from(factor);
            (product >> Coefficient::BITS).min((LIMIT - 1).into()) as i64
        };
        let (mut pressure, mut leverage) = (0, 0);
        for (row, arm) in rows[self.points.clone()].iter().zip(self.arms) {
            (pressure, leverage) = (pressure + row.impulse.clamp(0, LIMIT), leverage + times(row.impulse, arm.into()));
        }
        [times(pressure, self.coefficient), times(leverage, self.coefficient)]
    }

    /// The lengths of the tangents' impulse and slip.
    fn sizes(&self, rows: &[Row]) -> [i64; 2] {
        let [a, b] = [&rows[self.points.end], &rows[self.points.end + 1]];
        [length([a.impulse, b.impulse, 0]), length([a.target - a.speed, b.target - b.speed, 0])]
    }

    /// After its rows were built. A contact that has no impulses to go by, and is at rest, is taken to bear the impulse
    /// `guess`: whether it holds may depend on its friction, as in an arch.
    pub fn build(&self, system: &mut System, guess: Option<i64>) {
        let ([impulse, slip], creep) = (self.sizes(&system.rows), system.rows[self.points.end].tolerance << CREEP_BITS);
        let bounds = guess.filter(|_| slip < creep).map_or_else(|| self.bounds(&system.rows), |guess| [guess, 0]);
        self.set_bounds(system, bounds, true);
        if let Some(bundle) = self.bundle.map(|at| &mut system.bundles[at]) {
            bundle.radial = (impulse > bundle.bound / 8 * 7 && slip > creep / 4).then_some([0; 3]);
        }
        let twist = &mut system.rows[self.points.end + 2];
        let (slip, strained) = (twist.target - twist.speed, twist.impulse.abs() > twist.high / 8 * 7);
        twist.state = if !strained || slip.abs() < creep / 4 {
            State::Active
        } else if slip > 0 {
            State::High
        } else {
            State::Low
        };
    }

    fn set_bounds(&self, System { rows, bundles, .. }: &mut System, [sliding, twisting]: [i64; 2], afresh: bool) {
        let slip = self.sizes(rows)[1];
        self.bundle.inspect(|&at| bundles[at].bound = sliding);
        for (at, (row, mut bound)) in rows[self.points.end..].iter_mut().zip([sliding, sliding, twisting]).enumerate() {
            if row.block == CUT {
                // Each is bounded alone, so one that slides gets its part of the bound.
                if at < 2 && slip > row.tolerance << (CREEP_BITS + 4) {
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
    pub fn follow(&self, system: &mut System, lenience: u32) -> bool {
        let bounds @ [sliding, twisting] = self.bounds(&system.rows);
        let Some(Bundle { bound, radial, .. }) = self.bundle.map(|at| system.bundles[at].clone()) else {
            self.set_bounds(system, bounds, false);
            return false;
        };
        let (twist, [impulse, slip]) = (&system.rows[self.points.end + 2], self.sizes(&system.rows));
        let (margin, tolerance) =
            ((sliding >> FRICTION_TOLERANCE_BITS) + (twist.slack << lenience), twist.tolerance << lenience);
        // It is too strong, or it gives way when it need not.
        let gives = (radial.is_some() || bound == 0) && slip > tolerance || slip > tolerance << (CREEP_BITS - 3);
        let slides = impulse > sliding + margin || gives && sliding > bound + margin;
        let turns =
            (twist.target - twist.speed).abs() > tolerance << (CREEP_BITS - 3) && twisting > twist.high + margin;
        let lags = slides || turns || twist.impulse.abs() > twisting + margin;
        if lags {
            self.set_bounds(system, bounds, sliding > 2 * bound || twisting > 2 * twist.high);
        }
        lags
    }
}
