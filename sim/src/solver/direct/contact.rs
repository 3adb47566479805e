//! A manifold's rows in the direct solver: one for each point, then two tangents and a twist, and any for rolling.

use core::array::from_fn;
use core::ops::Range;

use super::body::Mover;
use super::cholesky::Six;
use super::friction::Friction;
use super::row::{CUT, LIMIT, NONE, Row, RowScale, State};
use super::system::System;
use crate::constants::{
    IMPACT_RATE, KEPT_PUSH_OUT, LANDING_SPEED, OVERLAP_DIVISOR, PUSH_OUT_SPEED, SOFTEST_CONTACT_BITS,
    SOFTEST_IMPACT_BITS, YIELD_SPEED,
};
use crate::math::fine::{bits, each};
use crate::math::{Fx, Vec3, quick};
use crate::solver::contact::project;
use crate::solver::num::format::{Coefficient, Format, Public, Root, Speed, SpeedUnit, Unit, product};
use crate::solver::num::lanes::Octet;
use crate::solver::num::scaled::Scaled;
use crate::solver::rolling::Rolling;
use crate::solver::{Clock, ContactConstraint, Work, kinematic_speeds};
use crate::state::Impulses;

/// A load that would change its own bodies' speed by this many bits more than the tolerance, 1 m/s, is always believed.
const SURE_LOAD_BITS: u32 = 15;
/// The bits of the largest impulse that is carried over.
const CARRIED_BITS: u32 = 24;

#[derive(Clone, Debug, Default)]
pub struct Manifold {
    index: u32,
    ranks: [u32; 2],
    block: u32,
    scale: RowScale,
    /// All its rows, and the first of those, which are its points'.
    rows: Range<usize>,
    points: Range<usize>,
    /// Each row's g, with the part for turning in the world's axes, where it stays through the tick.
    g: [[Six; 2]; 10],
    /// Each as the speed that would close it in a substep.
    gaps: [i64; 4],
    pub friction: Friction,
    restitution: i32,
    /// The least approach that bounces.
    bounce_speed: i64,
    /// As [`Impulses::stiffness`], and the least that it may be.
    stiffness: i32,
    softest: i32,
    /// The most that any point bore in the last substep.
    last_load: i64,
    /// What one of its impulses adds to the pair's relative velocity, in least bits.
    to_speed: Scaled,
    total: i64,
    pressed: bool,
    /// Whether it has no impulses to start from.
    fresh: bool,
}

fn vector(coefficients: &[i32]) -> Vec3 {
    Vec3::from_array(from_fn(|axis| Coefficient::to_fx(coefficients[axis].into())))
}

/// The coefficients of its rows, each with the index of its direction. Those that only turn have none.
fn rows_of<'a>(
    source: &ContactConstraint,
    work: &'a Work,
    rolling: Option<&'a Rolling>,
) -> impl Iterator<Item = (&'a Octet, Option<usize>)> + use<'a> {
    let jacobian = &work.jacobians[source.jacobian as usize];
    let points = jacobian.points[..source.count.into()].iter().map(|row| (row, Some(0)));
    let rolling = rolling.into_iter().flat_map(|rolling| &rolling.rows).map(|row| (row, None));
    points.chain(jacobian.friction_rows.iter().zip([Some(1), Some(2), None])).chain(rolling)
}

impl Manifold {
    pub fn new(index: u32, ranks: [u32; 2], block: u32, scale: RowScale) -> Self {
        Self { index, ranks, block, scale, ..Self::default() }
    }

    pub fn row_count(source: &ContactConstraint) -> usize {
        usize::from(source.count) + if source.rolling > Fx::ZERO { 6 } else { 3 }
    }

    /// By side: the most speed that an impulse gives any of its rows.
    pub fn mobilities(source: &ContactConstraint, work: &Work, ranks: [u32; 2], movers: &[Mover]) -> [Scaled; 2] {
        let jacobian = &work.jacobians[source.jacobian as usize];
        let extent = jacobian.footprint().extent();
        from_fn(|side| {
            let Some(mover) = movers.get(ranks[side] as usize) else { return Scaled::default() };
            let square = |row: &Octet| quick::dot(vector(&row[3 * side..]), vector(&row[3 * side..]));
            let turning = rows_of(source, work, None).map(|(row, _)| square(row)).fold(Fx::ZERO, Fx::max);
            // Friction's rows may move as far as any point.
            let moved = extent * square(&jacobian.friction_rows[2]);
            Scaled::of(Fx::ONE + turning + moved) * Scaled::of(mover.weights[0]).squared()
        })
    }

    pub fn add_rows(&mut self, clock: &Clock, work: &Work, movers: &[Mover], system: &mut System) {
        self.scale.headroom = system.headroom;
        let (source, scale) = (&work.contact_constraints[self.index as usize], self.scale);
        let (a, count) = (&work.bodies[source.a as usize], usize::from(source.count));
        let sides = self.ranks.map(|rank| movers.get(rank as usize));
        let mobility: Scaled = sides.iter().flatten().map(|mover| Scaled::of(mover.weights[0]).squared()).sum();
        self.to_speed = (mobility * scale.impulse()).shifted(Public::BITS as i32);
        let carrier = source.b.filter(|_| self.ranks[1] == NONE).map(|b| kinematic_speeds(a, &work.bodies[b as usize]));
        let last = &work.contacts[source.contact as usize].impulses;
        // What it bore before is no guide to a blow.
        let (last, softest) = match clock.rate {
            IMPACT_RATE => (&Impulses::default(), SOFTEST_IMPACT_BITS),
            _ => (last, SOFTEST_CONTACT_BITS),
        };
        self.softest = softest;
        if source.restitution > 0 {
            self.bounce_speed = scale.speed(source.bounce_speed(clock, work.bodies, last));
        }
        let per_unit = Scaled::ONE.shifted(last.shift.into()) / self.to_speed;
        let [along, across] = source.tangents.map(|tangent| project(tangent, last.friction));
        let impulses = last.normal[..count].iter().copied().chain([along, across, last.twist]).chain(last.rolling);
        let rolling = Rolling::of(source, work.bodies);
        self.rows = system.rows.len()..system.rows.len() + Self::row_count(source);
        self.points = system.rows.len()..system.rows.len() + count;
        for (((coefficients, direction), g), impulse) in
            rows_of(source, work, rolling.as_ref()).zip(&mut self.g).zip(impulses)
        {
            let conveyed =
                direction.and_then(|at| source.conveyed().get(at.checked_sub(1)?).copied()).unwrap_or(Fx::ZERO);
            let direction = direction.map_or(Vec3::ZERO, |at| vector(&source.directions[at]));
            for (side, mover) in sides.iter().enumerate().filter_map(|(side, mover)| Some((side, (*mover)?))) {
                let turning = quick::outward(&work.bodies[mover.body as usize].axes, vector(&coefficients[3 * side..]));
                let (weight, parts) =
                    (scale.weight(mover.weights[0]) * if side == 0 { 1 } else { -1 }, [bits(direction), bits(turning)]);
                g[side] = from_fn(|at| product::<Public, Root, Unit>(parts[at / 3][at % 3], weight));
            }
            let carried = carrier
                .map_or(0, |[v, w]| -scale.speed(v.dot(direction) + w.dot(vector(&coefficients[3..]))))
                - scale.speed(conveyed);
            let impulse = per_unit.times_bits(impulse.into()).clamp(-LIMIT, LIMIT);
            let state = if impulse > 0 { State::Active } else { State::Low };
            system.rows.push(Row { impulse, state, carried, ..scale.row(self.ranks, self.block) });
        }
        self.gaps = source.gaps.map(|gap| scale.speed(gap * clock.rate));
        (self.restitution, self.fresh) = (source.restitution, last.normal == [0; 4]);
        let normals = self.g[..count].iter().map(|&g| Row { g, ..Row::default() }.mobility());
        self.scale.own = normals.max().map_or(0, |mobility| mobility.magnitude() - 1 + 2 * scale.headroom);
        let scale = self.scale;
        self.stiffness =
            last.stiffness.map_or_else(|| self.bearing(&system.rows), i32::from).clamp(softest, scale.own.max(softest));
        let footprint = work.jacobians[source.jacobian as usize].footprint();
        let coefficients = (source.friction, rolling.map(|rolling| rolling.coefficient));
        let slip = source.slip(clock, work.bodies, last).unwrap_or_default().map(|speed| scale.speed(speed));
        self.friction = Friction::new(self.points.clone(), coefficients, footprint, slip, system);
    }

    /// The stiffness at which its present load would make it yield at a quarter of the speed that pushing out makes up for.
    fn bearing(&self, rows: &[Row]) -> i32 {
        let load = rows[self.points.clone()].iter().fold(1, |load, row| row.impulse.max(load));
        let own = load.ilog2() as i32 - self.scale.speed(KEPT_PUSH_OUT).max(1).ilog2() as i32 + 2;
        (own + self.scale.own).min(self.scale.own).max(self.softest)
    }

    fn row_stiffness(&self) -> i64 {
        Unit::ONE >> (self.scale.own - self.stiffness).max(0)
    }

    /// Stiffens if its load makes it sink, and tells whether it did. `lenience` is log₂ of the tolerances to allow.
    pub fn stiffen(&mut self, rows: &mut [Row], lenience: u32) -> bool {
        let sinks = |row: &Row| {
            let blow = (-row.first_speed - row.carried).max(0) >> self.softest;
            row.impulse > 0 && row.target - row.bias - row.speed > (row.tolerance << lenience) + blow
        };
        if self.block == CUT || !rows[self.points.clone()].iter().any(sinks) || self.bearing(rows) <= self.stiffness {
            return false;
        }
        self.stiffness = self.bearing(rows);
        rows[self.points.clone()].iter_mut().for_each(|row| row.stiffness = self.row_stiffness());
        true
    }

    /// Sets its rows up for a substep.
    pub fn build(&mut self, movers: &[Mover], system: &mut System) {
        self.last_load = system.rows[self.points.clone()].iter().fold(0, |load, row| row.impulse.max(load));
        let bearing = self.bearing(&system.rows);
        if bearing + 2 < self.stiffness {
            self.stiffness = bearing;
        }
        let rows = &mut system.rows[self.rows.clone()];
        for (row, g) in rows.iter_mut().zip(&self.g) {
            for (side, mover) in
                self.ranks.iter().enumerate().filter_map(|(side, &rank)| Some((side, movers.get(rank as usize)?)))
            {
                let ([a, b, c, x, y, z], axes) = (g[side], &mover.start.axes);
                let turning = axes.inward(&[x, y, z]);
                let [x, y, z] = each!(|axis| turning[axis] << 2);
                row.g[side] = [a, b, c, x, y, z];
            }
            row.speed = row.speed_at(&system.speeds);
            row.first_speed = row.speed;
        }
        let scale = self.scale;
        for (row, &gap) in rows.iter_mut().zip(&self.gaps[..self.points.len()]) {
            (row.low, row.high) = (0, LIMIT);
            row.stiffness = self.row_stiffness();
            row.soften_if_cut(system.headroom);
            if gap >= 0 {
                row.allow(gap);
            } else {
                row.correct(
                    (-gap / OVERLAP_DIVISOR).min(scale.speed(PUSH_OUT_SPEED)),
                    scale.speed(KEPT_PUSH_OUT),
                    scale.speed(YIELD_SPEED),
                );
            }
            // A point that is at rest on the other, or closing faster than it may, is likely to press. Finding that out
            // would take a round for each body in a stack.
            if row.speed < row.target + if self.fresh { 16 * row.tolerance } else { -row.tolerance } {
                row.state = State::Active;
            }
        }
        let presses = rows[..self.points.len()].iter().any(|row| row.state == State::Active);
        let guess = (core::mem::take(&mut self.fresh) && presses).then_some(rows[0].tolerance);
        self.friction.build(system, guess);
    }

    /// After a solve that did not converge, whose pressures can be far too high.
    pub fn distrust(&self, rows: &mut [Row]) {
        let rows = &mut rows[self.points.clone()];
        rows.iter_mut()
            .for_each(|row| row.impulse = row.impulse.min(2 * self.last_load + (row.slack << SURE_LOAD_BITS)));
    }

    /// Ends a substep that the bodies took at these speeds.
    pub fn advance(&mut self, rows: &[Row], moving: Option<&[Six]>) {
        for (row, gap) in rows[self.points.clone()].iter().zip(&mut self.gaps) {
            *gap = (*gap + moving.map_or(row.speed, |speeds| row.speed_at(speeds)) + row.carried).clamp(-LIMIT, LIMIT);
            (self.total, self.pressed) = (self.total.saturating_add(row.impulse), self.pressed || row.impulse > 0);
        }
    }

    /// Aims each point that struck hard enough in this substep to leave at its share of the speed that it came with.
    pub fn aim_bounce(&self, rows: &mut [Row]) {
        for row in &mut rows[self.points.clone()] {
            let restitution = if self.strikes(row) { self.restitution } else { 0 };
            if restitution > 0 || self.lands(row) {
                let leaving = product::<Speed, Coefficient, Speed>(-row.first_speed - row.carried, restitution.into());
                (row.target, row.state) = (leaving - row.carried, State::Active);
            }
        }
    }

    pub fn is_struck(&self, rows: &[Row]) -> bool {
        rows[self.points.clone()].iter().any(|row| self.strikes(row))
    }

    pub fn has_landed(&self, rows: &[Row]) -> bool {
        rows[self.points.clone()].iter().any(|row| self.lands(row))
    }

    fn strikes(&self, row: &Row) -> bool {
        self.restitution > 0 && row.impulse > 0 && -row.first_speed - row.carried > self.bounce_speed
    }

    /// Whether it closed its gap in this substep, and still has the speed that that took.
    fn lands(&self, row: &Row) -> bool {
        row.impulse > 0 && -row.target - row.carried > self.scale.speed(LANDING_SPEED.0)
    }

    /// Counts what a bounce added to the saved impulses.
    pub fn tally_bounce(&mut self, system: &System) {
        for at in self.points.clone() {
            self.total = self.total.saturating_add(system.rows[at].impulse - system.saved_impulse(at));
        }
    }

    /// After a bounce: a pair that is parting bears nothing.
    pub fn release(&self, rows: &mut [Row]) {
        if self.is_struck(rows) {
            rows[self.rows.clone()].iter_mut().for_each(|row| row.impulse = 0);
        }
    }

    /// Stores the impulses for the next tick to start from.
    pub fn finish(&self, rows: &[Row], work: &mut Work) {
        let normal: [i64; 4] = from_fn(|point| {
            rows[self.points.clone()].get(point).map_or(0, |row| self.to_speed.times_bits(row.impulse))
        });
        let rolling = each!(|at| rows[self.rows.clone()].get(self.points.len() + 3 + at).map_or(0, |row| row.impulse));
        let [friction, rolling] =
            [self.friction.impulses(rows), rolling].map(|parts| parts.map(|part| self.to_speed.times_bits(part)));
        let total = self.to_speed.times_bits(self.total);
        let size = normal
            .iter()
            .chain(&friction)
            .chain(&rolling)
            .fold(total.unsigned_abs() >> 4 | 1, |size, part| size | part.unsigned_abs());
        let unit = SpeedUnit((size.ilog2() + 1).saturating_sub(CARRIED_BITS).clamp(1, Impulses::MAX_SHIFT.into()));
        let count = |bits: i64| unit.count(Fx::from_bits(bits), 1 << 29);
        let source = &work.contact_constraints[self.index as usize];
        let contact = &mut work.contacts[source.contact as usize];
        contact.impulses = Impulses {
            stiffness: Some(self.stiffness as u8),
            rolling: rolling.map(count),
            ..source.carry_over(unit, normal.map(count), friction.map(count), count(total))
        };
        contact.touching |= self.pressed;
    }
}
