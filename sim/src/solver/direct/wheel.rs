//! A wheel's rows in the direct solver: its spring, the tyre's two, and its stop. The tyre's bounds follow the load from solve
//! to solve, as those of friction do.

use core::array::from_fn;

use super::body::Mover;
use super::cholesky::Six;
use super::row::{CUT, LIMIT, Row, RowScale, State, by_unit, share};
use super::system::System;
use crate::constants::{
    CREEP_BITS, FRICTION_TOLERANCE_BITS, KEPT_PUSH_OUT, MAX_WHEEL_IMPULSE, OVERLAP_DIVISOR, PUSH_OUT_SPEED, YIELD_SPEED,
};
use crate::math::fine::bits;
use crate::math::{Fx, quick};
use crate::solver::num::format::{Format, Public, Root, Unit, product};
use crate::solver::num::scaled::Scaled;
use crate::solver::wheel::{Tyre, WheelConstraint, WheelOutcome};

/// The places of its rows. The first three are those of its [`WheelConstraint`].
const SPRING: usize = 0;
const TYRE: [usize; 2] = [1, 2];
const STOP: usize = 3;

#[derive(Clone, Debug)]
pub struct Wheel {
    index: u32,
    source: WheelConstraint,
    ranks: [u32; 2],
    block: u32,
    scale: RowScale,
    first: usize,
    /// What one of its impulses adds to the pair's relative velocity, in least bits, and the opposite.
    to_speed: Scaled,
    per_speed: Scaled,
    /// The tyre's impulses at the start of the substep.
    held: [i64; 2],
    substep: i32,
}

impl Wheel {
    pub const ROWS: usize = 4;

    pub fn new(index: u32, source: &WheelConstraint, ranks: [u32; 2], block: u32, scale: RowScale) -> Self {
        let (to_speed, per_speed) = (Scaled::ONE, Scaled::ONE);
        Self { index, source: *source, ranks, block, scale, first: 0, to_speed, per_speed, held: [0; 2], substep: 0 }
    }

    /// By side: the most speed that an impulse gives any of its rows.
    pub fn mobilities(source: &WheelConstraint, ranks: [u32; 2], movers: &[Mover]) -> [Scaled; 2] {
        from_fn(|side| {
            let Some(mover) = movers.get(ranks[side] as usize) else { return Scaled::default() };
            let turning = source.rows.iter().map(|row| quick::dot(row.turning[side], row.turning[side]));
            Scaled::of(Fx::ONE + turning.fold(Fx::ZERO, Fx::max)) * Scaled::of(mover.weights[0]).squared()
        })
    }

    pub fn add_rows(&mut self, movers: &[Mover], system: &mut System) {
        (self.scale.headroom, self.first) = (system.headroom, system.rows.len());
        let (scale, sides) = (self.scale, self.ranks.map(|rank| movers.get(rank as usize)));
        let mobility: Scaled = sides.iter().flatten().map(|mover| Scaled::of(mover.weights[0]).squared()).sum();
        self.to_speed = (mobility * scale.impulse()).shifted(Public::BITS as i32);
        self.per_speed = Scaled::ONE / self.to_speed;
        for (row, impulse) in self.source.rows.iter().zip(self.source.outcome.impulses) {
            let g = from_fn(|side| {
                let weight =
                    sides[side].map_or(0, |mover| scale.weight(mover.weights[0])) * if side == 0 { 1 } else { -1 };
                let parts = [bits(row.direction), bits(row.turning[side])];
                from_fn(|at| product::<Public, Root, Unit>(parts[at / 3][at % 3], weight))
            });
            let (impulse, state) = (self.count(impulse), State::Active);
            system.rows.push(Row { g, impulse, state, high: LIMIT, ..scale.row(self.ranks, self.block) });
        }
        let mut stop = Row { impulse: 0, state: State::Low, ..system.rows[self.first + SPRING] };
        stop.soften_if_cut(system.headroom);
        system.rows.push(stop);
        let stiffness = (self.source.firmness / (mobility * scale.stiffness())).min(Scaled::ONE).times_bits(Unit::ONE);
        let spring = &mut system.rows[self.first + SPRING];
        (spring.stiffness, spring.powered) = (stiffness.min(stop.stiffness), true);
        if self.source.most < MAX_WHEEL_IMPULSE {
            spring.high = self.count(self.source.most);
        }
    }

    fn count(&self, impulse: Fx) -> i64 {
        self.per_speed.times_bits(impulse.to_bits()).clamp(1 - LIMIT, LIMIT - 1)
    }

    /// As the rows stand.
    fn outcome(&self, rows: &[Row]) -> WheelOutcome {
        let rows = &rows[self.first..];
        let impulse =
            |count: i64| Fx::from_bits(self.to_speed.times_bits(count)).clamp(-MAX_WHEEL_IMPULSE, MAX_WHEEL_IMPULSE);
        let load = (rows[SPRING].impulse + rows[STOP].impulse).max(0);
        WheelOutcome {
            depth: self.source.outcome.depth,
            impulses: [load, rows[TYRE[0]].impulse, rows[TYRE[1]].impulse].map(impulse),
            speeds: TYRE.map(|at| self.scale.metres(rows[at].speed + rows[at].carried)),
        }
    }

    /// Sets its rows up for a substep.
    pub fn build(&mut self, system: &mut System) {
        let (source, scale, rows) = (&self.source, self.scale, &mut system.rows[self.first..][..Self::ROWS]);
        for (row, from) in rows.iter_mut().zip(source.rows.iter().cycle()) {
            row.carried = scale.speed(from.carried + from.carried_step * self.substep);
            row.speed = row.speed_at(&system.speeds);
            (row.first_speed, row.target) = (row.speed, -row.carried);
        }
        rows[SPRING].target += scale.speed(source.spring_target(source.outcome.depth));
        let (stop, overlap) = (&mut rows[STOP], source.outcome.depth - source.stop);
        if overlap <= Fx::ZERO {
            stop.allow(scale.speed(-overlap));
        } else {
            let wanted = (scale.speed(overlap) / OVERLAP_DIVISOR).min(scale.speed(PUSH_OUT_SPEED));
            stop.correct(wanted, scale.speed(KEPT_PUSH_OUT), scale.speed(YIELD_SPEED));
        }
        self.held = TYRE.map(|at| rows[at].impulse);
        self.follow(system, None);
    }

    /// Gives the tyre the bounds of its load, and tells whether it did. With a `lenience`, which is log₂ of the tolerances to
    /// allow, it does so only if that calls for another solve.
    pub fn follow(&self, system: &mut System, lenience: Option<u32>) -> bool {
        let (WheelOutcome { impulses: [load, x, y], speeds, .. }, tyre) =
            (self.outcome(&system.rows), &self.source.tyre);
        let (limit, rows) = (self.count(tyre.limit(load)), &mut system.rows[self.first..]);
        let bounds = tyre.bounds(load, [x, y], speeds).map(|ends| ends.map(|end| self.count(end)));
        let lags = |row: &Row, [low, high]: [i64; 2], lenience: u32| {
            let margin = (limit >> FRICTION_TOLERANCE_BITS) + (row.slack << lenience);
            let wanted = if row.block == CUT { row.impulse } else { row.unbounded() };
            (wanted.clamp(low, high) - row.impulse).abs() > margin
        };
        if lenience.is_some_and(|lenience| !(0..2).any(|at| lags(&rows[TYRE[at]], bounds[at], lenience))) {
            return false;
        }
        let [least, most] = tyre.span(load);
        let is_rolling = least == most || !(least < x && x < most);
        let gives = [0, if is_rolling { self.scale.speed(Tyre::peak_slip(speeds[0])) } else { 0 }];
        for at in 0..2 {
            let (row, [low, high]) = (&mut rows[TYRE[at]], bounds[at]);
            (row.low, row.high, row.impulse) = (low, high, row.impulse.clamp(low, high));
            if row.block != CUT {
                // As for `Row::grip`, in series with the tyre's own give.
                let creep = row.tolerance << CREEP_BITS;
                row.prior = by_unit(self.held[at].clamp(-limit, limit), share(creep, creep + gives[at]));
                row.stiffness = share(limit, creep + gives[at]).max(1);
            }
        }
        rows[TYRE[0]].powered = least > Fx::ZERO || most < Fx::ZERO;
        true
    }

    /// Ends a substep that the bodies took at these speeds.
    pub fn advance(&mut self, rows: &[Row], moving: Option<&[Six]>) {
        let row = &rows[self.first + SPRING];
        self.source.outcome.depth -=
            self.scale.metres(moving.map_or(row.speed, |speeds| row.speed_at(speeds)) + row.carried);
        self.substep += 1;
    }

    pub fn finish(&self, rows: &[Row], wheels: &mut [WheelConstraint]) {
        wheels[self.index as usize].outcome = self.outcome(rows);
    }
}
