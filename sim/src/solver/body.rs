//! A body during one tick, and how it moves when nothing holds it.

mod damping;

use alloc::sync::Arc;

pub(super) use self::damping::Decay;
use super::Clock;
use super::num::format::{Format, Public};
use super::num::scaled::Scaled;
use crate::constants::{MAX_FORCE, MAX_POSITION, MAX_SPEED, MAX_SPIN, MAX_SPIN_DEGREES};
use crate::id::ObjectId;
use crate::math::fine::{Axes, Rotation, bits, each, vector};
use crate::math::quick;
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};
use crate::object::{Definition, Motion};
use crate::range::{clamp_each, clamp_length};
use crate::state::{Habit, Load, Mover};

/// Radians a second, in bits. A body that turns more slowly moves what is on it along nearly straight lines.
const TURNTABLE_SPIN: u64 = 1 << 27;

/// How far a body has come in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Pending,
    Solved,
    /// It took its result from an earlier prediction, and later phases pass over it.
    Reused,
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
    progress: Progress,
    pub habit: Habit,
    /// Something keeps it from sleeping, however slow it is.
    pub driven: bool,
    pub dynamic: bool,
    pub has_joints: bool,
    pub motored: bool,
    pub can_meet: bool,
    /// Whether it begins the tick at over [`TURNTABLE_SPIN`].
    pub(super) turning: bool,
    /// Whether it feels gyroscopic torque.
    pub(super) tumbles: bool,
    pub(super) damped: bool,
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
    pub support: Support,
    /// Whether an edit put a torque on it. Drag adds to `twist` too, but only takes energy.
    pub(super) torqued: bool,
    /// Whether its centre is not its own frame, and whether it has locked axes. They save a look at the definition.
    off_centre: bool,
    locked: bool,
}

/// What holds a body at the end of a tick. Only the check for sleep fills it in, and reads it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Support {
    /// Whether any of its contacts bears a load, and whether any of those has friction.
    pub loaded: bool,
    pub rough: bool,
    /// The points that hold it up without slipping, and whether it cannot roll or tip on them.
    pub feet: u8,
    pub firm: bool,
    /// Whether it has a joint with as much drag as a limb's, and whether it is jointed to a body that has.
    pub limb: [bool; 2],
    /// The rest are for a whole island, in its first body: whether it has any contact or joint, is tied to the world or lies
    /// on it, and how many loaded contacts it has, in all and between its own bodies.
    pub constrained: bool,
    pub tied: bool,
    pub grounded: bool,
    pub all_loads: [u8; 2],
}

impl Body {
    /// A place for [`Self::take`] or [`Self::copy`] to write in.
    pub fn blank(definition: &Arc<Definition>) -> Self {
        Self {
            id: ObjectId::new(0),
            definition: definition.clone(),
            island: 0,
            progress: Progress::Pending,
            habit: Habit::default(),
            driven: false,
            dynamic: false,
            has_joints: false,
            motored: false,
            can_meet: false,
            turning: false,
            tumbles: false,
            torqued: false,
            off_centre: false,
            locked: false,
            damped: false,
            mass: Fx::ZERO,
            moved: Vec3::ZERO,
            motion: Motion::NONE,
            spin: Vec3::ZERO,
            centre: Pose::IDENTITY,
            push: Vec3::ZERO,
            twist: Vec3::ZERO,
            axes: Mat3::from_quat(Pose::IDENTITY.rotation),
            support: Support::default(),
        }
    }

    /// A place usually holds the same body as in the last tick, and then no count of references changes.
    #[inline(always)]
    fn define(&mut self, definition: &Arc<Definition>) {
        if !Arc::ptr_eq(&self.definition, definition) {
            self.definition = definition.clone();
        }
    }

    /// Becomes a mover at the start of a tick.
    #[inline(always)]
    pub fn take(&mut self, mover: &Mover, definition: &Arc<Definition>, load: Option<&Load>, clock: &Clock) {
        self.define(definition);
        (self.id, self.motion, self.habit) = (mover.id, mover.motion, mover.habit);
        (self.island, self.progress, self.driven, self.moved) = (0, Progress::Pending, false, Vec3::ZERO);
        (self.dynamic, self.has_joints) = (definition.is_dynamic(), !definition.held.is_empty());
        (self.can_meet, self.mass, self.motored) = (definition.can_meet(), definition.mass, definition.motored);
        self.tumbles = self.dynamic && definition.inertia.is_uneven();
        self.damped = self.dynamic && [definition.linear_damping, definition.angular_damping] != [Fx::ZERO; 2];
        (self.off_centre, self.locked) = (definition.centre.is_some(), definition.locks != [[false; 3]; 2]);
        self.centre = if self.off_centre { definition.centre_at(&mover.motion.pose) } else { mover.motion.pose };
        self.axes = quick::axes(self.centre.rotation);
        (self.push, self.twist) = (Vec3::ZERO, Vec3::ZERO);
        if self.dynamic {
            let scale = definition.gravity_scale;
            self.push = if scale == Fx::ONE { clock.fall } else { quick::times(clock.fall, scale) };
            if let Some(load) = load {
                let (linear, angular) = response(definition, &self.axes, clock.substep, load.force, load.torque);
                (self.push, self.twist) = (self.push + linear, clamp_length(angular, MAX_SPIN));
            }
            self.push = clamp_length(self.push, MAX_SPEED);
        }
        self.torqued = self.twist != Vec3::ZERO;
        self.spin = quick::inward(&self.axes, quick::radians(self.motion.angular_velocity));
        self.turning = quick::size(self.spin) > TURNTABLE_SPIN;
    }

    /// Becomes a copy of `other`, in this island.
    #[inline]
    pub(super) fn copy(&mut self, other: &Self, island: u32) {
        self.define(&other.definition);
        self.island = island;
        Self {
            id: self.id,
            progress: self.progress,
            habit: self.habit,
            driven: self.driven,
            dynamic: self.dynamic,
            has_joints: self.has_joints,
            motored: self.motored,
            can_meet: self.can_meet,
            turning: self.turning,
            tumbles: self.tumbles,
            torqued: self.torqued,
            off_centre: self.off_centre,
            locked: self.locked,
            damped: self.damped,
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
            support: _,
        } = *other;
    }

    /// Its share of an impulse between it and another dynamic body: the pair's reduced mass over its own.
    #[inline]
    pub(super) fn share_with(&self, other: &Self) -> Fx {
        if self.mass == other.mass { Fx::HALF } else { other.mass / (self.mass + other.mass) }
    }

    #[inline]
    pub(super) fn reduced_mass(&self, other: &Self) -> Scaled {
        let (a, b) = (Scaled::of(self.mass), Scaled::of(other.mass));
        if a == b { a.shifted(-1) } else { a * b / (a + b) }
    }

    /// Takes its result from an earlier prediction of this tick, so that the solver passes over it.
    #[inline]
    pub fn reuse(&mut self, result: &Mover) {
        (self.motion, self.habit, self.progress) = (result.motion, result.habit, Progress::Reused);
    }

    #[inline]
    pub fn is_reused(&self) -> bool {
        self.progress == Progress::Reused
    }

    #[inline]
    pub(super) fn is_pending(&self) -> bool {
        self.progress == Progress::Pending
    }

    /// Takes what the solve changed in a copy of it.
    #[inline]
    pub(super) fn take_result(&mut self, solved: &Self) {
        (self.motion, self.spin, self.moved, self.driven) = (solved.motion, solved.spin, solved.moved, solved.driven);
    }

    /// After the solve: a copy that stands as the next tick will find it.
    pub(super) fn arrived(&self) -> Self {
        let centre = self.definition.centre_at(&self.motion.pose);
        Self { centre, axes: quick::axes(centre.rotation), ..self.clone() }
    }

    /// After the solve: keeps this share of its spin, and of its velocity beside `drift`.
    pub(super) fn slow(&mut self, share: Fx, drift: Vec3) {
        self.motion.velocity = clamp_length(drift + (self.motion.velocity - drift) * share, MAX_SPEED);
        (self.motion.angular_velocity, self.spin) = (self.motion.angular_velocity * share, self.spin * share);
    }

    /// After the solve: gives it the pose that it began the tick with, moved by `shift`.
    pub(super) fn put_back(&mut self, start: Pose, shift: Vec3) {
        self.motion.pose = Pose::new(clamp_each(start.position + shift, MAX_POSITION), start.rotation);
        self.moved = shift;
    }

    /// Moves it through the tick in I32F32, with no constraint.
    pub(super) fn fly(&mut self, clock: &Clock) {
        let [velocity, moved] = if self.damped && self.definition.linear_damping != Fx::ZERO {
            self.damped_flight(clock)
        } else {
            let (mut velocity, mut sum) = (self.motion.velocity, Vec3::ZERO);
            for _ in 0..clock.substeps {
                velocity = clamp_length(quick::add(velocity, self.push), MAX_SPEED);
                sum = quick::add(sum, velocity);
            }
            [velocity, sum / clock.rate]
        };
        let (mut rotation, mut spin) = (self.centre.rotation, self.spin);
        let inertia = &self.definition.inertia;
        let fades = self.damped && self.definition.angular_damping != Fx::ZERO;
        if self.twist != Vec3::ZERO || spin != Vec3::ZERO && (self.tumbles || fades) {
            let decay = fades.then(|| Decay::by(self.damping(clock)[1]));
            // Tumbling for half a substep on either side of each turn keeps the angular momentum from drifting.
            let (half, mut turned) = (clock.substep_seconds * Fx::HALF, Rotation::of(rotation));
            spin = inertia.tumble(spin, half);
            for left in (0..clock.substeps).rev() {
                let [end, mean] = match decay {
                    Some(decay) => decay.follow(spin, self.twist, MAX_SPIN),
                    None => [clamp_length(spin + self.twist, MAX_SPIN); 2],
                };
                turned = turned.turned(quick::times(mean, clock.substep_seconds));
                spin = inertia.tumble(end, if left > 0 { clock.substep_seconds } else { half });
            }
            rotation = turned.to_quat();
        } else if spin != Vec3::ZERO {
            rotation = Rotation::of(rotation).turned(quick::times(spin, clock.tick_seconds)).to_quat();
        }
        self.driven |= self.push != Vec3::ZERO;
        let position = self.centre.position + moved;
        let axes = (spin != self.spin).then(|| Rotation::of(rotation).axes());
        self.arrive(Pose::new(position, rotation), velocity, axes.as_ref().map(|axes| (spin, axes)));
    }

    /// Ends the tick with its centre at `pose`. With no new `spin`, which comes with the axes that it is about, the angular velocity keeps its bits.
    #[inline(always)]
    pub(super) fn arrive(&mut self, pose: Pose, velocity: Vec3, spin: Option<(Vec3, &Axes)>) {
        (self.moved, self.progress) = (quick::sub(pose.position, self.centre.position), Progress::Solved);
        let centre = self.off_centre.then(|| self.definition.centre).flatten();
        let own = centre.map_or(pose, |centre| self.origin_for(&centre, &pose));
        self.motion.pose = Pose::new(clamp_each(own.position, MAX_POSITION), own.rotation);
        self.motion.velocity = clamp_length(velocity, MAX_SPEED);
        if let Some((spin, axes)) = spin {
            self.spin = spin;
            let degrees = quick::degrees(vector(axes.outward(&each!(|axis| bits(spin)[axis] << 2))));
            self.motion.angular_velocity = clamp_length(degrees, MAX_SPIN_DEGREES);
        }
    }

    /// The same for a body that may have locked axes, with none of the rounding, or of the last contacts' work, left along
    /// them.
    #[inline]
    pub(super) fn arrive_held(&mut self, mut pose: Pose, mut velocity: Vec3, spin: Vec3, axes: &Axes) {
        if !self.locked {
            return self.arrive(pose, velocity, Some((spin, axes)));
        }
        let [along, about] = self.definition.locks;
        for axis in (0..3).filter(|&axis| along[axis]) {
            (pose.position[axis], velocity[axis]) = (self.centre.position[axis], Fx::ZERO);
        }
        if about == [true; 3] {
            pose.rotation = self.centre.rotation;
        } else if about.iter().filter(|&&locked| locked).count() == 2 {
            let mut turn = (pose.rotation * self.centre.rotation.conjugate()).to_array();
            (0..3).filter(|&axis| about[axis]).for_each(|axis| turn[axis] = Fx::ZERO);
            let turn = Quat::from_xyzw(turn[0], turn[1], turn[2], turn[3]).normalize().unwrap_or(Quat::IDENTITY);
            pose.rotation = Rotation::of(turn).after(Rotation::of(self.centre.rotation)).to_quat();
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

/// The changes of velocity and of body-frame spin that `force` and `torque` make in `seconds`.
fn response(definition: &Definition, axes: &Mat3, seconds: Scaled, force: Vec3, torque: Vec3) -> (Vec3, Vec3) {
    let per_mass = seconds / Scaled::of(definition.mass);
    let (torque, inverse) =
        (axes.apply_transposed(torque), definition.inertia.inverse_gyration.to_array().map(Scaled::of));
    let spin = [0, 1, 2].map(|axis| (per_mass * inverse[axis] * inverse[axis]).times(torque[axis]));
    (per_mass.times_each(force), Vec3::from_array(spin))
}

/// A dynamic body's motion after an impulse at a `lever` from its centre, and an angular impulse.
pub(crate) fn struck(definition: &Definition, motion: &Motion, impulse: Vec3, lever: Vec3, angular: Vec3) -> Motion {
    let axes = Mat3::from_quat(definition.centre_at(&motion.pose).rotation);
    // A small body's angular impulses are near the last bits of an `Fx`, so they are worked out magnified.
    let size = quick::size(impulse).max(1).ilog2() + (quick::size(lever) >> Public::BITS).max(1).ilog2();
    let magnified = Public::BITS.saturating_sub(size.max(quick::size(angular).max(1).ilog2())).min(Public::BITS - 2);
    let [impulse_up, angular_up] = [impulse, angular].map(|part| part * (1 << magnified));
    let angular = clamp_each(angular_up + lever.cross(impulse_up), MAX_FORCE);
    let (_, spin) = response(definition, &axes, Scaled::ONE.shifted(-(magnified as i32)), Vec3::ZERO, angular);
    let turn = axes.apply(clamp_length(spin, MAX_SPIN * 2)).map(Fx::to_degrees);
    Motion {
        pose: motion.pose,
        velocity: clamp_length(motion.velocity + impulse / definition.mass, MAX_SPEED),
        angular_velocity: clamp_length(motion.angular_velocity + turn, MAX_SPIN_DEGREES),
    }
}
