//! A body during one tick, and how it moves when nothing holds it.

use alloc::sync::Arc;

use super::fine::{Axes, Rotation, bits, each, vector};
use super::quick;
use super::scaled::Scaled;
use crate::constants::{MAX_POSITION, MAX_SPEED, MAX_SPIN, MAX_SPIN_DEGREES};
use crate::id::ObjectId;
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::object::{Definition, Motion};
use crate::range::{clamp_each, clamp_length};
use crate::settings::Settings;
use crate::state::{Load, Mover};

/// A pace that no clock has.
const REUSED: u8 = u8::MAX;

/// How a tick is divided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub substeps: i32,
    /// Substeps a second.
    pub rate: i32,
    pub substep_seconds: Fx,
    /// The same in Q70.
    pub fine_substep: i64,
    pub tick_seconds: Fx,
    /// How many times the usual substep has been halved.
    pub pace: u8,
    /// The velocity that gravity adds in a usual substep.
    fall: Vec3,
    /// Its strength, in m/s².
    pub gravity: Fx,
}

impl Clock {
    pub fn new(settings: &Settings) -> Self {
        let substeps = settings.substeps() as i32;
        let rate = substeps * settings.tick_rate as i32;
        let substep_seconds = Fx::from_ratio(1, rate.into());
        let (tick_seconds, fall) = (settings.tick_seconds(), settings.gravity / rate);
        Self {
            substeps,
            rate,
            substep_seconds,
            fine_substep: ((1_i128 << 70) / i128::from(rate)) as i64,
            tick_seconds,
            pace: 0,
            fall,
            gravity: settings.gravity.length(),
        }
    }

    pub(super) fn at_pace(&self, pace: u8) -> Self {
        let rate = self.rate << pace;
        Self {
            substeps: self.substeps << pace,
            rate,
            substep_seconds: Fx::from_ratio(1, rate.into()),
            fine_substep: self.fine_substep >> pace,
            pace,
            ..*self
        }
    }
}

/// An awake dynamic body, or a moving kinematic one.
///
/// Most passes over the bodies read only the fields up to `mass`, so those share a cache line, and repeat what they need
/// of the definition.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Body {
    pub id: ObjectId,
    pub definition: Arc<Definition>,
    /// The index of the first body of its island.
    pub island: u32,
    /// Its island's [`Clock::pace`].
    pub pace: u8,
    pub calm: u8,
    /// Something keeps it from sleeping, however slow it is.
    pub driven: bool,
    pub dynamic: bool,
    pub has_joints: bool,
    pub can_meet: bool,
    pub continuous: bool,
    pub mass: Fx,
    /// How far the solve moved its centre.
    pub moved: Vec3,
    /// At the start of the tick, and after the solve at its end.
    pub motion: Motion,
    /// At the start of the tick, in radians a second about its own axes.
    pub spin: Vec3,
    /// At the start of the tick: the frame of its centre of mass and principal axes, which are its own axes from here on.
    pub centre: Pose,
    /// What gravity and forces add to the velocity in a substep.
    pub push: Vec3,
    /// What torques add to the spin in a substep.
    pub twist: Vec3,
    pub axes: Mat3,
}

impl Body {
    /// A place for [`Self::take`] or [`Self::copy`] to write in.
    pub fn blank(definition: &Arc<Definition>) -> Self {
        Self {
            id: ObjectId::new(0),
            definition: definition.clone(),
            island: 0,
            pace: 0,
            calm: 0,
            driven: false,
            dynamic: false,
            has_joints: false,
            can_meet: false,
            continuous: false,
            mass: Fx::ZERO,
            moved: Vec3::ZERO,
            motion: Motion::NONE,
            spin: Vec3::ZERO,
            centre: Pose::IDENTITY,
            push: Vec3::ZERO,
            twist: Vec3::ZERO,
            axes: Mat3::from_quat(Pose::IDENTITY.rotation),
        }
    }

    /// A place usually holds the same body as in the last tick, and then no count of references changes.
    #[inline(always)]
    fn define(&mut self, definition: &Arc<Definition>) {
        if !Arc::ptr_eq(&self.definition, definition) {
            self.definition = definition.clone();
        }
    }

    /// Becomes a mover at the start of a tick. Damping acts here, once a tick.
    #[inline]
    pub fn take(&mut self, mover: &Mover, definition: &Arc<Definition>, load: Option<&Load>, clock: &Clock) {
        self.define(definition);
        (self.id, self.motion, self.calm) = (mover.id, mover.motion, mover.calm);
        (self.island, self.pace, self.driven, self.moved) = (0, 0, false, Vec3::ZERO);
        (self.dynamic, self.has_joints) = (definition.is_dynamic(), !definition.held.is_empty());
        (self.can_meet, self.continuous, self.mass) = (definition.can_meet(), definition.continuous, definition.mass);
        self.centre = definition.centre_at(&mover.motion.pose);
        self.axes = quick::axes(self.centre.rotation);
        (self.push, self.twist) = (Vec3::ZERO, Vec3::ZERO);
        if self.dynamic {
            damp(&mut self.motion.velocity, definition.linear_damping, clock);
            damp(&mut self.motion.angular_velocity, definition.angular_damping, clock);
            self.push = quick::times(clock.fall, definition.gravity_scale);
            if let Some(load) = load {
                let seconds = Scaled::ONE / Scaled::new(clock.rate as u64, 0);
                let (linear, angular) = response(definition, &self.axes, seconds, load.force, load.torque);
                (self.push, self.twist) = (self.push + linear, clamp_length(angular, MAX_SPIN));
            }
            self.push = clamp_length(self.push, MAX_SPEED);
        }
        self.spin = quick::inward(&self.axes, quick::radians(self.motion.angular_velocity));
    }

    /// Becomes a copy of `other`, in this island.
    #[inline]
    pub(super) fn copy(&mut self, other: &Self, island: u32) {
        self.define(&other.definition);
        self.island = island;
        Self {
            id: self.id,
            pace: self.pace,
            calm: self.calm,
            driven: self.driven,
            dynamic: self.dynamic,
            has_joints: self.has_joints,
            can_meet: self.can_meet,
            continuous: self.continuous,
            mass: self.mass,
            moved: self.moved,
            motion: self.motion,
            spin: self.spin,
            centre: self.centre,
            push: self.push,
            twist: self.twist,
            axes: self.axes,
            definition: _,
            island: _,
        } = *other;
    }

    #[inline]
    pub(super) fn set_pace(&mut self, pace: u8) {
        if pace > 0 {
            (self.pace, self.push, self.twist) = (pace, self.push / (1 << pace), self.twist / (1 << pace));
        }
    }

    /// Takes its result from an earlier prediction of this tick, so that the solver passes over it.
    #[inline]
    pub fn reuse(&mut self, result: &Mover) {
        (self.motion, self.calm, self.pace) = (result.motion, result.calm, REUSED);
    }

    #[inline]
    pub fn is_reused(&self) -> bool {
        self.pace == REUSED
    }

    /// Takes what the solve changed in a copy of it.
    #[inline]
    pub(super) fn take_result(&mut self, solved: &Self) {
        (self.motion, self.spin, self.moved, self.driven) = (solved.motion, solved.spin, solved.moved, solved.driven);
    }

    /// Where it is likely to go in this tick.
    #[inline]
    pub fn travel(&self, clock: &Clock) -> Vec3 {
        quick::times(
            quick::add(
                self.motion.velocity,
                vector(each!(|axis| bits(self.push)[axis] * i64::from((clock.substeps + 1) / 2))),
            ),
            clock.tick_seconds,
        )
    }

    /// Moves it through the tick in I32F32, with no constraint.
    pub(super) fn fly(&mut self, clock: &Clock) {
        let (mut velocity, mut moved) = (self.motion.velocity, Vec3::ZERO);
        for _ in 0..clock.substeps {
            velocity = clamp_length(quick::add(velocity, self.push), MAX_SPEED);
            moved = quick::add(moved, velocity);
        }
        let (mut rotation, mut spin) = (self.centre.rotation, self.spin);
        let inertia = &self.definition.inertia;
        if self.twist != Vec3::ZERO || spin != Vec3::ZERO && self.dynamic && inertia.is_uneven() {
            // Tumbling for half a substep on either side of each turn keeps the angular momentum from drifting.
            let (half, mut turned) = (clock.substep_seconds * Fx::HALF, Rotation::of(rotation));
            spin = inertia.tumble(spin, half);
            for left in (0..clock.substeps).rev() {
                spin = clamp_length(spin + self.twist, MAX_SPIN);
                turned = turned.turned(quick::times(spin, clock.substep_seconds));
                spin = inertia.tumble(spin, if left > 0 { clock.substep_seconds } else { half });
            }
            rotation = turned.to_quat();
        } else if spin != Vec3::ZERO {
            rotation = Rotation::of(rotation).turned(quick::times(spin, clock.tick_seconds)).to_quat();
        }
        self.driven |= self.push != Vec3::ZERO;
        let position = self.centre.position + moved / clock.rate;
        let axes = (spin != self.spin).then(|| Rotation::of(rotation).axes());
        self.arrive(Pose::new(position, rotation), velocity, axes.as_ref().map(|axes| (spin, axes)));
    }

    /// Ends the tick with its centre at `pose`. With no new `spin`, which comes with the axes that it is about, the angular velocity keeps its bits.
    #[inline]
    pub(super) fn arrive(&mut self, pose: Pose, velocity: Vec3, spin: Option<(Vec3, &Axes)>) {
        self.moved = quick::sub(pose.position, self.centre.position);
        let own = self.definition.centre.map_or(pose, |centre| self.origin_for(&centre, &pose));
        self.motion.pose = Pose::new(clamp_each(own.position, MAX_POSITION), own.rotation);
        self.motion.velocity = clamp_length(velocity, MAX_SPEED);
        if let Some((spin, axes)) = spin {
            self.spin = spin;
            let degrees = quick::degrees(vector(axes.outward(&each!(|axis| bits(spin)[axis] << 2))));
            self.motion.angular_velocity = clamp_length(degrees, MAX_SPIN_DEGREES);
        }
    }

    /// The same for a body with locked axes, with none of the rounding, or of the last contacts' work, left along them.
    pub(super) fn arrive_locked(&mut self, mut pose: Pose, mut velocity: Vec3, spin: Vec3, axes: &Axes) {
        let [along, about] = self.definition.locks;
        for axis in (0..3).filter(|&axis| along[axis]) {
            (pose.position[axis], velocity[axis]) = (self.centre.position[axis], Fx::ZERO);
        }
        if about == [true; 3] {
            pose.rotation = self.centre.rotation;
        }
        self.arrive(pose, velocity, Some((spin, axes)));
        (0..3).filter(|&axis| about[axis]).for_each(|axis| self.motion.angular_velocity[axis] = Fx::ZERO);
    }

    /// The object's own pose when its centre is at `end`. If it has not turned, its rotation keeps its bits.
    fn origin_for(&self, centre: &Pose, end: &Pose) -> Pose {
        let start = self.motion.pose;
        if end.rotation == self.centre.rotation {
            return Pose::new(start.position + self.moved, start.rotation);
        }
        let rotation = Rotation::of(end.rotation).after(Rotation::of(centre.rotation).inverse()).to_quat();
        Pose::new(end.position - rotation.rotate(centre.position), rotation)
    }
}

/// Divides by the first three terms of e^(rate · seconds), which never reverses the motion.
#[inline(always)]
fn damp(velocity: &mut Vec3, rate: Fx, clock: &Clock) {
    if rate != Fx::ZERO {
        let decay = rate * clock.tick_seconds;
        *velocity *= (Fx::ONE + decay + decay * decay * Fx::HALF).recip();
    }
}

/// The changes of velocity and of body-frame spin that `force` and `torque` make in `seconds`.
fn response(definition: &Definition, axes: &Mat3, seconds: Scaled, force: Vec3, torque: Vec3) -> (Vec3, Vec3) {
    let per_mass = seconds / Scaled::of(definition.mass);
    let (torque, inverse) =
        (axes.apply_transposed(torque), definition.inertia.inverse_gyration.to_array().map(Scaled::of));
    let spin = [0, 1, 2].map(|axis| (per_mass * inverse[axis] * inverse[axis]).times(torque[axis]));
    (per_mass.times_each(force), Vec3::from_array(spin))
}

/// A dynamic body's motion after an impulse and an angular impulse about its centre.
pub(crate) fn struck(definition: &Definition, motion: &Motion, impulse: Vec3, angular: Vec3) -> Motion {
    let axes = Mat3::from_quat(definition.centre_at(&motion.pose).rotation);
    let (_, spin) = response(definition, &axes, Scaled::ONE, Vec3::ZERO, angular);
    let turn = axes.apply(clamp_length(spin, MAX_SPIN * 2)).map(Fx::to_degrees);
    Motion {
        pose: motion.pose,
        velocity: clamp_length(motion.velocity + impulse / definition.mass, MAX_SPEED),
        angular_velocity: clamp_length(motion.angular_velocity + turn, MAX_SPIN_DEGREES),
    }
}
