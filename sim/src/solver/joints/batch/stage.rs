//! Narrows mechanisms to 32 bits, one lane at a time, and widens what the kernel made of them.

use alloc::vec::Vec;
use core::array::from_fn;

use super::Roll;
use super::piece::{self, Arrival, SPEED_POINT, STRIDE_POINT};
use super::rows::{self, Form, IMPULSE_POINT};
use crate::constants::MAX_FORCE;
use crate::joint::{JointKind, Link, Measure, turns_after};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::range::clamp_each;
use crate::solver::fine::{Rotation, bits, each, high, round, vector};
use crate::solver::joints::part::{ByMotion, roots_and_weights};
use crate::solver::joints::plan::Plan;
use crate::solver::joints::{Partner, Tie};
use crate::solver::lanes::{LANES, ONE, POINT, Row};
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock, quick};

/// Metres along each axis: the longest lever. Two bodies' origins are then less than 8 m apart, which Q28 holds.
const LONGEST: u64 = 2 << 32;
/// The weights that keep a substep's move within Q30, with 17 bits or more: mass ratios to 256, and radii of gyration
/// from 2 mm to 2 m at equal masses.
const LINEAR_WEIGHT: Fx = Fx::from_int(16);
const ANGULAR_WEIGHTS: core::ops::RangeInclusive<Fx> = Fx::HALF..=Fx::from_int(480);
/// Metres a second along each axis. At 20 ticks a second a body then moves 1.6 m in a tick.
const FASTEST: i64 = 32;
/// Radians a second about each axis, which is half a radian in a substep.
const FASTEST_SPIN: i64 = 120;

#[derive(Clone, Default)]
pub struct Stage {
    /// By lane: the mechanism's first body.
    pub roots: Vec<u32>,
    /// By block.
    pub forms: Vec<Form>,
    /// The kernel's results, by part and by block.
    pub arrivals: Vec<Arrival>,
    pub loads: Vec<[Row; 3]>,
    /// By lane and then by part or block.
    pieces: Vec<(piece::Source, ByMotion)>,
    rows: Vec<(rows::Source, u32)>,
    heaviest: [Fx; LANES],
    parts: usize,
}

/// From Q32. The caller knows that it fits.
#[inline(always)]
fn narrowed(value: Fx, point: u32) -> i32 {
    round(value.to_bits(), 32 - point) as i32
}

#[inline(always)]
fn widened(rows: &[Row; 3], lane: usize, point: u32) -> Vec3 {
    vector(each!(|axis| i64::from(rows[axis][lane]) << (32 - point)))
}

#[inline(always)]
fn narrowed_turn(rotation: Quat) -> [i32; 4] {
    let [x, y, z] = narrowed_each(rotation.vector(), POINT);
    [x, y, z, narrowed(rotation.w, POINT)]
}

#[inline(always)]
fn narrowed_each(v: Vec3, point: u32) -> [i32; 3] {
    each!(|axis| narrowed(v.to_array()[axis], point))
}

impl Stage {
    pub fn clear(&mut self) {
        self.roots.clear();
    }

    pub fn parts(&self) -> usize {
        self.parts
    }

    /// Lanes that nobody has taken repeat the first.
    #[inline(always)]
    pub fn pieces(&self, part: usize) -> [&piece::Source; LANES] {
        from_fn(|lane| &self.pieces[if lane < self.roots.len() { lane * self.parts + part } else { part }].0)
    }

    #[inline(always)]
    pub fn rows(&self, block: usize) -> [&rows::Source; LANES] {
        from_fn(|lane| &self.rows[if lane < self.roots.len() { lane * self.forms.len() + block } else { block }].0)
    }

    /// Puts a mechanism in the next lane, unless its sizes or speeds do not fit.
    pub fn add(&mut self, roll: Roll, plan: &Plan, root: u32, bodies: &[Body], ties: &[Tie]) -> bool {
        let (lane, members, joints) = (self.roots.len(), roll.members.get(root), roll.joints.get(root));
        let heaviest = members.iter().map(|&body| bodies[body as usize].mass).fold(Fx::EPSILON, Fx::max);
        // A hinge's turns are counted once a tick, so two bodies must turn less than half a turn apart in one.
        let hinged = joints.iter().any(|&joint| ties[joint as usize].hinge);
        let tick_rate = i64::from(roll.clock.rate / roll.clock.substeps);
        let spin = if hinged { FASTEST_SPIN.min(tick_rate * 3 / 4) } else { FASTEST_SPIN };

        (self.parts, self.heaviest[lane]) = (members.len(), heaviest);
        let (first_part, first_block) = (lane * self.parts, lane * plan.columns.len());
        self.pieces.resize(self.pieces.len().max(first_part + self.parts), Default::default());
        self.rows.resize(self.rows.len().max(first_block + plan.columns.len()), Default::default());
        self.forms.resize(plan.columns.len(), Form::default());
        let pieces = &mut self.pieces[first_part..];
        for ((source, weights), &body) in pieces.iter_mut().zip(members) {
            let body = &bodies[body as usize];
            let inertia = roots_and_weights(&body.definition, 1, heaviest);
            *weights = inertia[1];
            if !narrow_body(source, body, &inertia, spin, roll.clock) {
                return false;
            }
        }
        for ((edge, &(block, _)), &joint) in plan.edges.iter().zip(&plan.joints).zip(joints) {
            let (tie, block) = (&ties[joint as usize], block as usize);
            let (link, parts) = (tie.link(bodies), [edge.a as usize, edge.b.unwrap_or(edge.a) as usize]);
            let form = Form { parts, sides: 1 + usize::from(edge.b.is_some()), turns: false };
            let weights = [pieces[parts[0]].1, edge.b.map_or([Fx::ZERO; 4], |b| pieces[b as usize].1)];
            let (frames, offset) = ends(tie, link, bodies);
            if quick::size(frames[0].position) | quick::size(frames[1].position) | (quick::size(offset) / 4) >= LONGEST
            {
                return false;
            }
            self.forms[block] = form;
            self.rows[first_block + block] = point(&frames, offset, &weights, roll.clock);
            if edge.blocks > 1 {
                self.forms[block + 1] = Form { turns: true, ..form };
                self.rows[first_block + block + 1] = turning(&frames, link, &weights, roll.clock);
                if edge.b.is_none() {
                    // Held to one fixed axis, or to none, a body feels no gyroscopic torque.
                    pieces[parts[0]].0.trades = [0; 3];
                }
            }
        }
        self.roots.push(root);
        true
    }

    /// Ends the tick of the mechanism in one lane.
    pub fn hand_back(&self, lane: usize, roll: Roll, plan: &Plan, bodies: &mut [Body], ties: &mut [Tie]) {
        let (members, joints) = (roll.members.get(self.roots[lane]), roll.joints.get(self.roots[lane]));
        let newtons = Scaled::of(self.heaviest[lane]) * Scaled::new(roll.clock.rate as u64, 0);
        let load = |block: usize| {
            let scaled = newtons.shifted(-(self.rows[lane * self.forms.len() + block].1 as i32));
            clamp_each(scaled.times_each(widened(&self.loads[block], lane, IMPULSE_POINT)), MAX_FORCE)
        };
        for ((edge, &(block, _)), &joint) in plan.edges.iter().zip(&plan.joints).zip(joints) {
            let tie = &mut ties[joint as usize];
            (tie.strain.force, tie.strain.modes) = (load(block as usize), 0);
            tie.strain.torque = if edge.blocks > 1 { load(block as usize + 1) } else { Vec3::ZERO };
            tie.wrapped = tie.hinge.then(|| hinge_angle(tie, bodies));
        }
        for ((arrival, (_, weights)), &body) in self.arrivals.iter().zip(&self.pieces[lane * self.parts..]).zip(members)
        {
            let (body, [linear, x, y, z]) = (&mut bodies[body as usize], *weights);
            let rotation = Rotation(from_fn(|part| i64::from(arrival.rotation[part][lane]) << (62 - POINT)));
            let position = quick::add(body.centre.position, widened(&arrival.moved, lane, POINT));
            let velocity = quick::times(widened(&arrival.speeds[0], lane, SPEED_POINT), linear);
            let spin = quick::scale(widened(&arrival.speeds[1], lane, SPEED_POINT), Vec3::new(x, y, z));
            body.arrive(Pose::new(position, rotation.to_quat()), velocity, Some((spin, &rotation.axes())));
        }
        for &joint in joints {
            let tie = &mut ties[joint as usize];
            if let Some(before) = tie.wrapped.take() {
                tie.turns = turns_after(tie.turns, before, hinge_angle(tie, bodies));
            }
        }
    }
}

fn hinge_angle(tie: &Tie, bodies: &[Body]) -> Fx {
    Measure::new(tie.link(bodies), &bodies[tie.body as usize].motion.pose, &tie.partner_pose(bodies)).position
}

/// Tells whether the body fits. `fastest_spin` is in radians a second.
#[inline(always)]
fn narrow_body(
    source: &mut piece::Source,
    body: &Body,
    [roots, weights]: &[ByMotion; 2],
    fastest_spin: i64,
    clock: &Clock,
) -> bool {
    let ([linear, x, y, z], [linear_weight, angular @ ..]) = (*roots, *weights);
    let scaled = |velocity, spin| [quick::times(velocity, linear), quick::scale(spin, Vec3::new(x, y, z))];
    let (speeds, push) = (scaled(body.motion.velocity, body.spin), scaled(body.push, body.twist));
    let size = quick::size(speeds[0]) | quick::size(speeds[1]) | quick::size(push[0]) | quick::size(push[1]);
    if size >> 32 >= FASTEST as u64
        || linear_weight > LINEAR_WEIGHT
        || !angular.iter().all(|weight| ANGULAR_WEIGHTS.contains(weight))
    {
        return false;
    }
    // Q48 times Q70 gives Q54.
    let stride = |weight: Fx, halvings: u32| {
        round(high(weight.to_bits() << 16, clock.fine_substep), 54 - STRIDE_POINT + halvings) as i32
    };
    let limit = |root: Fx, fastest: i64| ((root.to_bits() * fastest).min(FASTEST << 32) >> (32 - SPEED_POINT)) as i32;
    let (turning, rates) = (each!(|axis| stride(angular[axis], 1)), bits(body.definition.inertia.rates()));
    *source = piece::Source {
        rotation: narrowed_turn(body.centre.rotation),
        speeds: [narrowed_each(speeds[0], SPEED_POINT), narrowed_each(speeds[1], SPEED_POINT)],
        push: [narrowed_each(push[0], SPEED_POINT), narrowed_each(push[1], SPEED_POINT)],
        strides: [stride(linear_weight, 0), turning[0], turning[1], turning[2]],
        limits: [limit(linear, FASTEST), limit(x, fastest_spin), limit(y, fastest_spin), limit(z, fastest_spin)],
        trades: each!(|axis| round(i64::from(turning[axis]) * rates[axis], 32) as i32),
    };
    true
}

/// The joint's frame about each body's centre, and the way from B's centre to A's. A fixed partner stands unturned at
/// its anchor.
#[inline(always)]
fn ends(tie: &Tie, link: &Link, bodies: &[Body]) -> ([Pose; 2], Vec3) {
    let about = |body: &Body, frame: &Pose| body.definition.centre.map_or(*frame, |centre| frame.relative_to(&centre));
    let a = &bodies[tie.body as usize];
    let (frame, origin) = match &tie.partner {
        Partner::Body(b) => (about(&bodies[*b as usize], &link.frame_b), bodies[*b as usize].centre.position),
        Partner::Fixed(pose) => {
            (Pose::new(Vec3::ZERO, pose.rotation * link.frame_b.rotation), pose.transform(link.frame_b.position))
        }
    };
    ([about(a, &link.frame_a), frame], a.centre.position - origin)
}

/// Scales factors by the power of two that puts the largest just under ½, and gives that number of halvings.
#[inline(always)]
fn scaled(factors: [[Fx; 7]; 2], source: rows::Source, lock: i32, clock: &Clock) -> (rows::Source, u32) {
    let size = factors.as_flattened().iter().fold(1 << 31, |size, factor| size | factor.to_bits().unsigned_abs());
    let halvings = size.ilog2() - 30;
    let narrowed = |factor: Fx| round(factor.to_bits(), 32 - POINT + halvings) as i32;
    let factors = [from_fn(|at| narrowed(factors[0][at])), from_fn(|at| -narrowed(factors[1][at]))];
    let pace_and_lock = [clock.rate << (IMPULSE_POINT - halvings), lock];
    (rows::Source { factors, pace_and_lock, ..source }, halvings)
}

#[inline(always)]
fn point(frames: &[Pose; 2], offset: Vec3, weights: &[ByMotion; 2], clock: &Clock) -> (rows::Source, u32) {
    let factors = |side: usize| {
        let ([linear, x, y, z], r, mul) = (weights[side], frames[side].position, quick::mul);
        [linear, mul(x, r.y), mul(x, r.z), mul(y, r.z), mul(y, r.x), mul(z, r.x), mul(z, r.y)]
    };
    let end = |side: usize| {
        let [x, y, z] = narrowed_each(frames[side].position, POINT);
        [x, y, z, 0]
    };
    let source = rows::Source { ends: [end(0), end(1)], offset: narrowed_each(offset, POINT), ..Default::default() };
    scaled([factors(0), factors(1)], source, ONE, clock)
}

fn turning(frames: &[Pose; 2], link: &Link, weights: &[ByMotion; 2], clock: &Clock) -> (rows::Source, u32) {
    let factors = weights.map(|[_, x, y, z]| [Fx::ZERO, x, Fx::ZERO, y, Fx::ZERO, z, Fx::ZERO]);
    let source = rows::Source { ends: frames.map(|frame| narrowed_turn(frame.rotation)), ..Default::default() };
    scaled(factors, source, if link.kind == JointKind::Hinge { 0 } else { ONE }, clock)
}
