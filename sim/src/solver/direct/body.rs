//! A body through the substeps of a direct solve.
//!
//! Masses count in the island's heaviest. A body's speeds are its velocity and its spin about its own axes, times the roots
//! of its mass and moments.

use core::array::from_fn;

use super::cholesky::Six;
use crate::constants::{GYROSCOPIC_TURN, MASS_RATIO_BITS, MAX_SPEED, MAX_SPIN};
use crate::math::fine::{Axes, Rotation, bits, each, high, narrowed};
use crate::math::quick;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::range::clamp_length;
use crate::solver::num::format::{Format, Public, Root, Speed, product};
use crate::solver::num::real::{Matrix, Quaternion};
use crate::solver::{Body, Clock};

/// Where a body is, within a tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Since the start of the tick.
    pub moved: Vec3,
    rotation: Rotation,
    pub axes: Axes,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mover {
    pub body: u32,
    /// The roots of its mass and three moments, as [`Root`]s, and their inverses.
    roots: [i64; 4],
    pub weights: [Fx; 4],
    /// What forces add to its speeds in a substep.
    pub push: Six,
    /// Half the turn that gyroscopic torque gives its spin in this substep, if that is large.
    gyroscopic: Option<Vec3>,
    /// At the start of the substep, and as last tried.
    pub start: Placement,
    pub end: Placement,
}

impl Placement {
    pub fn new(rotation: Quat) -> Self {
        let rotation = Rotation::of(rotation);
        Self { moved: Vec3::ZERO, rotation, axes: rotation.axes() }
    }

    /// A substep later. The spin is about its own axes, and within the stated range.
    #[inline]
    pub fn after(&self, clock: &Clock, velocity: Vec3, spin: Vec3) -> Self {
        let rotation = self.rotation.after(Rotation::by_half(&each!(|axis| clock.half_turn(bits(spin)[axis]))));
        Self {
            moved: quick::add(self.moved, quick::times(velocity, clock.substep_seconds)),
            rotation,
            axes: rotation.axes(),
        }
    }

    #[inline]
    pub fn quaternion(&self) -> Quaternion<Fx> {
        self.rotation.0.map(crate::solver::num::format::Unit::to_fx)
    }

    #[inline]
    pub fn matrix(&self) -> Matrix<Fx> {
        each!(|row| narrowed(&self.axes.0[row]).to_array())
    }
}

/// Which of a body's four roots goes with each of its speeds.
pub const ROOT_OF: [usize; 6] = [0, 0, 0, 1, 2, 3];

impl Mover {
    pub fn new(index: u32, body: &Body, heaviest: Fx) -> Self {
        let linear = (heaviest / body.mass).min(Fx::from_int(1 << MASS_RATIO_BITS)).sqrt();
        let Vec3 { x, y, z } = body.definition.inertia.inverse_gyration * linear;
        let (weights, start) = ([linear, x, y, z], Placement::new(body.centre.rotation));
        let roots =
            weights.map(|weight| ((1 << (Root::BITS + Public::BITS)) / weight.to_bits().max(1 << 20) as u128) as i64);
        let mut mover = Self { body: index, roots, weights, push: Six::default(), gyroscopic: None, start, end: start };
        mover.push = mover.scaled(body.push, body.twist);
        mover
    }

    #[inline]
    pub fn scaled(&self, velocity: Vec3, spin: Vec3) -> Six {
        let parts = [bits(velocity), bits(spin)];
        from_fn(|at| {
            product::<Public, Root, Speed>(parts[at / 3][at % 3], self.roots[ROOT_OF[at]]).clamp(-1 << 61, 1 << 61)
        })
    }

    /// Its velocity and spin.
    #[inline]
    pub fn motion(&self, speeds: &Six) -> [Vec3; 2] {
        let part = |at: usize| {
            Fx::narrow(
                (i128::from(speeds[at]) * i128::from(self.weights[ROOT_OF[at]].to_bits()) + (1 << (Speed::BITS - 1)))
                    >> Speed::BITS,
            )
        };
        [Vec3::new(part(0), part(1), part(2)), Vec3::new(part(3), part(4), part(5))]
    }

    /// Its speeds after a substep of gyroscopic torque, and within the stated range.
    pub fn tumble(&mut self, clock: &Clock, body: &Body, speeds: &Six) -> Six {
        let [velocity, spin] = self.motion(speeds);
        let held = [clamp_length(velocity, MAX_SPEED), clamp_length(spin, MAX_SPIN)];
        let mut speeds = if held == [velocity, spin] { *speeds } else { self.scaled(held[0], held[1]) };
        if let (true, Some((_, w))) = (body.tumbles, speeds.split_last_chunk_mut()) {
            let spin = |part: i64, axis: usize| {
                Fx::from_bits(high(part, self.weights[axis + 1].to_bits()) << (64 - Speed::BITS))
            };
            body.definition.inertia.tumble_scaled(w, clock.substep_seconds, spin);
            let half =
                quick::times(quick::scale(held[1], body.definition.inertia.rates()), clock.substep_seconds * Fx::HALF);
            self.gyroscopic = (half.abs().max_element() > GYROSCOPIC_TURN).then_some(half);
        }
        speeds
    }

    /// What that torque has yet to add, if its speeds went from `tumbled` to `solved`.
    pub fn more_gyroscopic_torque(&self, tumbled: &Six, solved: &Six) -> Option<[i64; 3]> {
        Some(bits(quick::cross(
            self.gyroscopic?,
            Vec3::from_array(each!(|axis| Fx::from_bits(solved[3 + axis] - tumbled[3 + axis]))),
        )))
    }

    #[inline]
    pub fn try_substep(&mut self, clock: &Clock, speeds: &Six) {
        let [velocity, spin] = self.motion(speeds);
        self.end = self.start.after(clock, clamp_length(velocity, MAX_SPEED), clamp_length(spin, MAX_SPIN));
    }

    pub fn finish(&self, speeds: &Six, body: &mut Body) {
        let [velocity, spin] = self.motion(speeds);
        let pose = Pose::new(body.centre.position + self.end.moved, self.end.rotation.to_quat());
        body.arrive_held(pose, velocity, clamp_length(spin, MAX_SPIN), &self.end.axes);
    }
}
