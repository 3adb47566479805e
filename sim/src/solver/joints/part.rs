//! A body as its joints see it through the substeps of one tick.

use crate::constants::{MASS_RATIO_BITS, MAX_SPEED, MAX_SPIN, STIFFEN_SLACK};
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::range::{clamp_each, clamp_length};
use crate::solver::contacts::{Contacts, Row, Seat};
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock, quick};

/// Masses count in the mechanism's heaviest. A weight is the root of an inverse mass or moment, so at least 1 for a
/// dynamic body's translation, and zero for a body that is not dynamic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub body: u32,
    pub pose: Pose,
    pub axes: Mat3,
    pub velocity: Vec3,
    /// Radians a second about its own axes.
    pub spin: Vec3,
    /// For translation, then for turning about each axis, in this substep.
    pub weights: [Fx; 4],
    /// The same for the latest load, and for none.
    pub next_weights: [Fx; 4],
    pub own_weights: [Fx; 4],
    /// Geometric stiffness times the substep, for the same four motions. See [`Self::stiffen`].
    pub stiffness: [Fx; 4],
    pub moves: bool,
    pub tumbles: bool,
    pub seat: Seat,
    mark: Row,
}

impl Part {
    pub fn fixed(pose: Pose) -> Self {
        Self { pose, axes: Mat3::from_quat(pose.rotation), ..Self::default() }
    }

    pub fn moving(index: u32, body: &Body, slices: u32, heaviest: Fx, contacts: &Contacts) -> Self {
        let (definition, seat) = (&body.definition, contacts.seat(index));
        let mut own_weights = [Fx::ZERO; 4];
        if definition.is_dynamic() {
            let ratio = || (heaviest / definition.mass * slices as i32).min(Fx::from_int(1 << MASS_RATIO_BITS));
            let linear = if definition.mass == heaviest && slices == 1 { Fx::ONE } else { ratio().sqrt() };
            let Vec3 { x, y, z } = quick::times(definition.inertia.inverse_gyration, linear);
            own_weights = [linear, x, y, z];
        }
        Self {
            body: index,
            pose: body.motion.pose,
            axes: body.axes,
            velocity: body.motion.velocity,
            spin: body.spin,
            weights: own_weights,
            next_weights: own_weights,
            own_weights,
            stiffness: [Fx::ZERO; 4],
            moves: true,
            tumbles: definition.is_dynamic() && definition.inertia.is_uneven(),
            seat,
            mark: if seat.is_taken() { contacts.speeds(seat) } else { Row::default() },
        }
    }

    /// Sees to it that a weight times a lever fits I32F32. Only a tiny body on a very long lever is affected.
    #[inline]
    pub fn allow_lever(&mut self, length: Fx) {
        if length > Fx::from_int(8) {
            let most = Fx::from_int(1 << 28) / length;
            self.own_weights[1..].iter_mut().for_each(|weight| *weight = most.min(*weight));
        }
    }

    /// A force F on a lever r swings the body like a spring of stiffness F r, which the substep h can follow only if
    /// the moment of inertia is at least h² F r. Raising it to that is what lets a light link carry a heavy load.
    ///
    /// This sets the next weights from the stiffness, and tells whether the present ones are far too light for it.
    #[inline]
    pub fn stiffen(&mut self, clock: &Clock) -> bool {
        let mut unstable = false;
        for motion in 0..4 {
            let inertia = quick::mul(core::mem::take(&mut self.stiffness[motion]), clock.substep_seconds);
            let mut weight = self.own_weights[motion];
            if (inertia * weight).mul_wide(weight) > 1 << 64 {
                weight = quick::inverse_root(inertia);
                unstable |= self.weights[motion] > quick::mul(weight, STIFFEN_SLACK);
            }
            self.next_weights[motion] = weight;
        }
        unstable
    }

    /// Takes on the next weights. More inertia at the same spin would be energy from nowhere, so the spin falls.
    #[inline]
    pub fn take_weights(&mut self) {
        for axis in 0..3 {
            if self.next_weights[axis + 1] < self.weights[axis + 1] {
                self.spin[axis] *= self.next_weights[axis + 1] / self.weights[axis + 1];
            }
        }
        self.weights = self.next_weights;
    }

    /// Twice its kinetic energy at each of these speeds, in Q32.
    pub fn energies(&self, speeds: [[Vec3; 2]; 3]) -> [i128; 3] {
        let [linear, x, y, z] =
            self.weights.map(|weight| Fx::from_bits((u64::MAX / weight.to_bits().max(1 << 16) as u64) as i64));
        let square = |v: Vec3| (v.length_squared_wide() >> 32) as i128;
        speeds.map(|[v, spin]| square(quick::times(v, linear)) + square(quick::scale(spin, Vec3::new(x, y, z))))
    }

    #[inline]
    pub fn accelerate(&mut self, body: &Body, clock: &Clock) {
        self.velocity = quick::add(self.velocity, body.push);
        self.spin = quick::add(self.spin, body.twist);
        if self.tumbles {
            self.spin = body.definition.inertia.tumble(self.spin, clock.substep_seconds);
        }
    }

    #[inline]
    pub fn limit_speeds(&mut self) {
        let size = |v: Vec3| v.x.to_bits().unsigned_abs() | v.y.to_bits().unsigned_abs() | v.z.to_bits().unsigned_abs();
        if size(self.velocity) | size(self.spin) >= 128 << 32 {
            self.velocity = clamp_length(self.velocity, MAX_SPEED);
            self.spin = clamp_length(self.spin, MAX_SPIN);
        }
    }

    /// Takes a substep from `start`.
    #[inline]
    pub fn advance(&mut self, start: &Pose, clock: &Clock) {
        self.pose.position = quick::add(start.position, quick::times(self.velocity, clock.substep_seconds));
        self.pose.rotation = quick::turned(start.rotation, quick::times(self.spin, clock.substep_seconds));
        self.axes = Mat3::from_quat(self.pose.rotation);
    }

    /// Takes in what contacts have done, and tells whether they did anything. They work about the axes that the body
    /// had at the start of the tick.
    #[inline]
    pub fn collect(&mut self, body: &Body, contacts: &Contacts) -> bool {
        let Some([v, w]) = self.seat.is_taken().then(|| contacts.collect(self.seat, &mut self.mark)).flatten() else {
            return false;
        };
        let spin = clamp_each(quick::scale(w, body.definition.inertia.inverse_gyration), MAX_SPIN * 16);
        self.velocity = quick::add(self.velocity, v);
        self.spin = quick::add(self.spin, quick::inward(&self.axes, quick::outward(&body.axes, spin)));
        true
    }

    #[inline]
    pub fn deposit(&mut self, body: &Body, contacts: &mut Contacts) {
        if self.seat.is_taken() {
            let spin = quick::inward(&body.axes, quick::outward(&self.axes, self.spin));
            self.mark =
                contacts.deposit(self.seat, [self.velocity, quick::scale(spin, body.definition.inertia.gyration)]);
        }
    }

    /// For a further slice, after the first has made the deposit for all.
    pub fn catch_up(&mut self, contacts: &Contacts) {
        if self.seat.is_taken() {
            self.mark = contacts.speeds(self.seat);
        }
    }

    /// Its moment of inertia about the line through `point` along `axis`, in units of the heaviest mass.
    pub fn moment(&self, point: Vec3, axis: Vec3) -> Scaled {
        let [linear, x, y, z] = self.own_weights.map(Scaled::of);
        let local = self.axes.apply_transposed(axis);
        let distance = (self.pose.position - point).cross(axis).length();
        let roots = [(distance, linear), (local.x, x), (local.y, y), (local.z, z)]
            .map(|(arm, weight)| Scaled::of(arm) / weight);
        roots.into_iter().fold(Scaled::default(), |sum, root| sum + root * root)
    }
}
