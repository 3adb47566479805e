//! Narrows one joint into a lane, and widens its loads again.
//!
//! A joint's linear rows, and its angular ones, are each multiplied by a power of two σ that brings their coefficients
//! under 1. An impulse p counts in velocity, as a contact's does: it is σ p times the pair's reduced mass.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::forest::Forest;
use super::row::ROW_LIMIT;
use crate::constants::{LANE_REACH, SPRING_PASSES};
use crate::math::{Fx, Pose, Vec3, quick};
use crate::object::Definition;
use crate::range::within;
use crate::solver::iterate::bodies::SolverBodies;
use crate::solver::joint::{Bounds, Drive, Form, JointConstraint, MAX_ROWS, Partner, Prepared};
use crate::solver::num::format::{Coefficient, Format, Position, Public, SpeedUnit, Weight, shifted, shifted_within};
use crate::solver::num::lanes::{ONE, Octet};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Clock, Work};
use crate::threads::Threads;

/// Joints that one thread is worth starting for.
const LEAST_SHARE: usize = 1024;
/// Stands for a limit that is not there.
const NO_LIMIT: i32 = 16 << Position::BITS;
/// A spring with more compliance than this is weak enough to apply as a plain force.
const SOFTEST: Scaled = Scaled::new(3, 0);
/// Past this impulse, what a spring wants may have been cut to [`ROW_LIMIT`].
const STRONGEST_SPRING: i32 = ROW_LIMIT / 8;

#[derive(Clone, Copy)]
pub struct Source<'a, 'w> {
    pub clock: &'a Clock,
    pub work: &'a Work<'w>,
    pub prepared: &'a Prepared,
    pub bodies: &'a SolverBodies,
    pub forest: &'a Forest,
    pub remembered: &'a [Option<Remembered>],
}

/// The part of a lane that follows from a joint's two objects alone, in the order that
/// [`Batch::fill`](super::batch::Batch::fill) reads it.
#[derive(Clone, Copy, Default)]
pub struct Fixed {
    /// As [`Scale::exponents`].
    exponents: [i32; 2],
    /// The pair's reduced mass.
    mass: Scaled,
    pub anchors: Octet,
    pub lever_weights: Octet,
    pub frames: Octet,
    pub turn_weights: Octet,
    pub target: Octet,
    /// Where B's anchor is, if B does not move.
    origin: Vec3,
}

/// A cache of that for one place in the list of joints, which seldom changes from tick to tick.
#[derive(Clone)]
pub struct Remembered {
    a: Arc<Definition>,
    held: u32,
    b: FarEnd,
    /// `None` if it is beyond the range of lanes.
    pub fixed: Option<Fixed>,
}

#[derive(Clone)]
enum FarEnd {
    Moving(Arc<Definition>),
    Still(Pose),
}

/// The rest of a lane.
#[derive(Clone, Copy, Default)]
pub struct Lane {
    pub linear: Octet,
    pub angular: Octet,
    pub loads: Octet,
    pub bounds: [[Octet; 2]; MAX_ROWS],
}

/// A lane's units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    unit: SpeedUnit,
    /// log₂ σ, for its linear rows and its angular ones.
    exponents: [i32; 2],
    /// The newtons of an impulse of one unit in every substep, where σ is 1.
    newtons: Scaled,
}

impl Scale {
    /// The force or torque of these impulses.
    #[inline]
    pub fn load(&self, group: usize, impulses: [i32; 3]) -> Vec3 {
        if impulses == [0; 3] {
            return Vec3::ZERO;
        }
        self.newtons.shifted(self.exponents[group]).times_each(Vec3::from_array(impulses.map(Fx::from_int)))
    }

    /// The impulse in a substep of one newton, or newton metre.
    #[inline]
    fn per_newton(&self, group: usize) -> Scaled {
        Scaled::ONE / self.newtons.shifted(self.exponents[group])
    }

    /// A row's speed in metres or radians a second.
    #[inline]
    pub fn speed(&self, group: usize, count: i32) -> Fx {
        Fx::from_bits(shifted(count.into(), self.unit.0 as i32 - self.exponents[group]))
    }

    #[inline]
    fn count(&self, group: usize, speed: Fx) -> i32 {
        shifted_within(speed.to_bits(), self.exponents[group] - self.unit.0 as i32, ROW_LIMIT.into()) as i32
    }

    /// What turns a position into the speed that covers it in a substep, and the most that it can be applied to.
    #[inline(always)]
    fn rate(&self, group: usize, clock: &Clock) -> Option<[i32; 2]> {
        let bits = self.exponents[group] + (Public::BITS - Position::BITS + Weight::BITS) as i32 - self.unit.0 as i32;
        let rate_bits = (clock.rate as u32).ilog2() as i32 + 1;
        let far = (ROW_LIMIT.ilog2() + Weight::BITS) as i32 - bits - rate_bits;
        (0..=31 - rate_bits).contains(&bits).then(|| [clock.rate << bits, 1 << far.min(30)])
    }
}

#[inline(always)]
fn impulse(per_newton: Scaled, force: Fx) -> i32 {
    per_newton.shifted(-(Public::BITS as i32)).times_bits(force.to_bits()).clamp((-ROW_LIMIT).into(), ROW_LIMIT.into())
        as i32
}

#[inline(always)]
fn narrow<F: Format>(v: Vec3) -> [i32; 3] {
    v.to_array().map(|part| F::of(part) as i32)
}

/// The least n for which `size` is at most 2^n.
#[inline(always)]
fn magnitude(size: Fx) -> i32 {
    (size.to_bits().max(2) - 1).ilog2() as i32 + 1 - Public::BITS as i32
}

/// The largest coefficient of turning that a unit force at `lever` can have.
#[inline(always)]
fn leverage(lever: Vec3, inverse_gyration: Vec3) -> Fx {
    let Vec3 { x, y, z } = lever.abs();
    quick::scale(Vec3::new(y.max(z), z.max(x), x.max(y)), inverse_gyration).max_element()
}

impl Fixed {
    fn new(joint: &JointConstraint, bodies: &[Body]) -> Option<Self> {
        let (a, b) = (&bodies[joint.body as usize], joint.moving_partner().map(|b| &bodies[b as usize]));
        let (ends, dynamic_b) = (joint.ends(bodies), b.filter(|b| b.dynamic));
        if joint.form == Form::Gear || !ends.anchors.iter().all(|&anchor| within(anchor, LANE_REACH)) {
            return None;
        }
        let inverse =
            |body: &Body| if body.dynamic { body.definition.inertia.inverse_gyration } else { Vec3::splat(Fx::ONE) };
        let inverses = [inverse(a), b.map_or(Vec3::ZERO, inverse)];
        let far_lever = if joint.form.slides() {
            ends.anchors[0].abs() + Vec3::splat(quick::spread(ends.offset).min(LANE_REACH * 3))
        } else {
            ends.anchors[1]
        };
        let leverage = leverage(ends.anchors[0], inverses[0]).max(leverage(far_lever, inverses[1]));
        let exponents = [leverage, inverses[0].max(inverses[1]).max_element()].map(|size| -magnitude(size).max(0));
        let weights = |group: usize, bits: u32| {
            let by = exponents[group] + bits as i32 - Public::BITS as i32;
            let [[a, b, c], [d, e, f]] =
                inverses.map(|side| side.to_array().map(|part| shifted(part.to_bits(), by) as i32));
            [a, b, c, -d, -e, -f, ONE.unbounded_shr(exponents[group].unsigned_abs()), 0]
        };
        let [[p, q, r], [s, t, u]] = ends.anchors.map(narrow::<Position>);
        let [[a0, a1, a2, a3], [b0, b1, b2, b3], [x, y, z, w]] = [ends.frames[0], ends.frames[1], ends.target]
            .map(|turn| turn.to_array().map(|part| Coefficient::of(part) as i32));
        let [min, max, _] = narrow::<Position>(Vec3::from_array(ends.reach));
        let on_a = Coefficient::of(dynamic_b.map_or(Fx::ONE, |b| a.share_with(b))) as i32;
        Some(Self {
            exponents,
            mass: dynamic_b.map_or(Scaled::of(a.mass), |b| a.reduced_mass(b)),
            anchors: [p, q, r, s, t, u, on_a, if dynamic_b.is_some() { ONE - on_a } else { 0 }],
            lever_weights: weights(0, Weight::BITS),
            frames: [a0, a1, a2, a3, b0, b1, b2, b3],
            turn_weights: weights(1, Coefficient::BITS),
            target: [x, y, z, w, min, max, Coefficient::of(ends.reach[2]) as i32, 0],
            origin: a.centre.position - ends.offset,
        })
    }
}

impl Remembered {
    /// Makes those in the places of a tick's joints stand for them. If there are no others, the work is `whole`.
    #[inline(never)]
    pub fn renew(all: &mut Vec<Option<Self>>, Work { bodies, joints, .. }: &Work, whole: bool, threads: Threads) {
        let places = joints.last().map_or(0, |last| last.place as usize + 1);
        all.resize(if whole { places } else { places.max(all.len()) }, None);
        threads.runs(all, threads.shares(joints.len() / LEAST_SHARE), |first, run| {
            for joint in &joints[joints.partition_point(|joint| (joint.place as usize) < first)..] {
                match run.get_mut(joint.place as usize - first) {
                    Some(Some(remembered)) => remembered.update(joint, bodies),
                    Some(place) => *place = Some(Self::new(joint, bodies)),
                    None => break,
                }
            }
        });
    }

    fn new(joint: &JointConstraint, bodies: &[Body]) -> Self {
        let b = match joint.partner {
            Partner::Body(b) => FarEnd::Moving(bodies[b as usize].definition.clone()),
            Partner::Fixed(pose) => FarEnd::Still(pose),
        };
        Self {
            a: bodies[joint.body as usize].definition.clone(),
            held: joint.held,
            b,
            fixed: Fixed::new(joint, bodies),
        }
    }

    /// Makes it stand for this joint.
    #[inline]
    fn update(&mut self, joint: &JointConstraint, bodies: &[Body]) {
        let same_partner = match (&self.b, &joint.partner) {
            (FarEnd::Moving(definition), &Partner::Body(b)) => Arc::ptr_eq(definition, &bodies[b as usize].definition),
            (FarEnd::Still(old), Partner::Fixed(pose)) => old == pose,
            _ => false,
        };
        if !(same_partner && self.held == joint.held && Arc::ptr_eq(&self.a, &bodies[joint.body as usize].definition)) {
            *self = Self::new(joint, bodies);
        } else if joint.form.slides() {
            // Its lever on B goes with A.
            self.fixed = Fixed::new(joint, bodies);
        }
    }
}

impl Source<'_, '_> {
    /// Writes the joint's lane, unless it is beyond the range of lanes.
    #[inline]
    pub fn stage(&self, index: u32, fixed: &Fixed, lane: &mut Lane) -> Option<Scale> {
        let (Self { clock, work, .. }, joint) = (*self, &self.work.joints[index as usize]);
        let (a, form) = (&work.bodies[joint.body as usize], joint.form);
        let offset = match joint.moving_partner() {
            _ if form == Form::Locks => Vec3::ZERO,
            Some(b) => quick::sub(a.centre.position, work.bodies[b as usize].centre.position),
            None => quick::sub(a.centre.position, fixed.origin),
        };
        if !within(offset, LANE_REACH) {
            return None;
        }
        let unit = self.bodies.unit(a.island);
        let newtons = fixed.mass * Scaled::new(clock.rate as u64, unit.0 as i32 - Public::BITS as i32);
        let scale = Scale { unit, exponents: fixed.exponents, newtons };
        let ([x, y, z], [rate, far]) = (narrow::<Position>(offset), scale.rate(0, clock)?);
        let bearable = if joint.breakable { self.bearable(index, &scale) } else { [ROW_LIMIT; 2] };
        lane.linear = [x, y, z, rate, far, bearable[0], 0, 0];
        if form.turns() {
            let [rate, far] = scale.rate(1, clock)?;
            lane.angular = [rate, far, bearable[1], Position::of(joint.rough_angle(work.bodies)) as i32, 0, 0, 0, 0];
        }
        let bounds = self.prepared.of(index);
        if !bounds.is_empty() || self.forest.branches[index as usize].closes_loop {
            let per_newton = [0, 1].map(|group| scale.per_newton(group));
            let [[a, b, c], [d, e, f]] = [(0, joint.reaction.force), (1, joint.reaction.torque)]
                .map(|(group, load)| load.to_array().map(|part| impulse(per_newton[group], part)));
            lane.loads = [a, b, c, d, e, f, 0, 0];
            let rows = form.rows().iter().zip(&mut lane.bounds).filter(|(kind, _)| kind.bounded);
            for ((kind, staged), bounds) in rows.zip(bounds) {
                *staged = stage_bounds(clock, bounds, &scale, kind.group(), per_newton[kind.group()])?;
            }
        }
        Some(scale)
    }

    /// For each group of rows: an impulse that cannot break the joint. Only the direct solver breaks joints.
    fn bearable(&self, index: u32, scale: &Scale) -> [i32; 2] {
        let def = self.work.joints[index as usize].def(self.work.bodies);
        let most =
            |group, strength: Option<Fx>| strength.map_or(ROW_LIMIT, |load| impulse(scale.per_newton(group), load / 2));
        [most(0, def.break_force), most(1, def.break_torque)]
    }
}

/// In the order that [`Bounded::new`](super::bounded::Bounded::new) reads.
fn stage_bounds(clock: &Clock, bounds: &Bounds, scale: &Scale, group: usize, per_newton: Scaled) -> Option<[Octet; 2]> {
    let position = |limit: Fx| Position::of(limit.clamp(-LANE_REACH * 2, LANE_REACH * 2)) as i32;
    let (min, max) = (bounds.limits.min.map_or(-NO_LIMIT, position), bounds.limits.max.map_or(NO_LIMIT, position));
    let coefficient = |value: Scaled| value.times_bits(Coefficient::ONE).min(i32::MAX.into()) as i32;
    let mut ceiling = bounds.force.map_or(ROW_LIMIT, |force| impulse(per_newton, force));
    let (mut wanted, mut gain, mut compliance, mut spring, mut part) = (0, 0, 0, [0; 4], ROW_LIMIT);
    match bounds.drive {
        Drive::Off => ceiling = 0,
        Drive::Still => {}
        Drive::Motor { speed, gain: rate, .. } => {
            (wanted, gain) = (scale.count(group, speed), Coefficient::of(rate * clock.substep_seconds / 2) as i32);
        }
        Drive::Spring { extension, stiffness, damping, tuning } => {
            // The impulse that a damper of 1 N·s/m gives for one unit of the row's speed.
            let per_speed = per_newton.shifted(scale.unit.0 as i32 - scale.exponents[group] - Public::BITS as i32);
            let (firmness, half) = (damping * per_speed, (stiffness * clock.substep).shifted(-1));
            let memory = Coefficient::of(tuning.memory);
            if firmness * SOFTEST < Scaled::ONE {
                // Many weak springs on one body can make a stiff one, which corrections would not catch up with. A ball's
                // three rows count as one in its mobility.
                let most = if bounds.shared { Scaled::ONE } else { Scaled::new(SPRING_PASSES.into(), 0) };
                let together = Some(damping * clock.substep * tuning.mobility).filter(|&it| it < most)?;
                (wanted, gain) = (-impulse(per_newton * stiffness, extension), coefficient(half * per_speed));
                let relaxation = coefficient(Scaled::ONE / (Scaled::ONE + together));
                spring = [1, coefficient(firmness), relaxation, firmness.times_bits(memory) as i32];
            } else {
                (wanted, gain) =
                    (scale.count(group, -(stiffness / damping).times(extension)), coefficient(half / damping));
                (compliance, spring[3]) = (coefficient(Scaled::ONE / firmness), memory as i32);
            }
            part = STRONGEST_SPRING;
        }
    }
    // Rows that share a ceiling are left unbounded, and fail the lane if any of them passes its part of it.
    let (ceiling, part) = if bounds.shared { (ROW_LIMIT, part.min(ceiling / 7 * 4)) } else { (ceiling, part) };
    let [weak, damping, relaxation, memory] = spring;
    Some([
        [min, max, wanted, gain, position(bounds.start), compliance, ceiling, part],
        [weak, damping, relaxation, memory, 0, if bounds.only_pulls { 0 } else { ceiling }, 0, 0],
    ])
}
