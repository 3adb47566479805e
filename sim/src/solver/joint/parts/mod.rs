//! The parts that joints are made of. Each file opens with its constraint C and Jacobian J.

pub mod angle;
pub mod axis;
pub mod limit;
pub mod motor;
pub mod point;
pub mod spring;

use crate::math::Fx;
use crate::math::fine::each;
use crate::solver::num::real::{Quaternion, Real, Vector};

/// Where a joint's two ends stand. A is the object that the joint holds, and B is its `to`.
pub struct Frames<'a, R: Real> {
    pub context: R::Context,
    /// From B's anchor to A's.
    pub gap: Vector<R>,
    /// Each body's rotation, and its joint frame within it. That frame's X is the joint's axis.
    pub rotations: [Quaternion<R>; 2],
    pub frames: &'a [Quaternion<R>; 2],
    /// The rotation that a ball's motor aims for.
    pub target: &'a Quaternion<R>,
    /// A ball's [`Reach`](crate::joint::Reach): its least and most twist, and its `detour`.
    pub reach: &'a Vector<R>,
}

/// One row's direction in the world's frame, and its position.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis<R> {
    pub direction: Vector<R>,
    pub position: R,
}

impl<R: Real> Axis<R> {
    #[inline(always)]
    pub fn of_world(context: R::Context, index: usize) -> Self {
        let direction = each!(|axis| R::number(context, if axis == index { Fx::ONE } else { Fx::ZERO }));
        Self { direction, position: R::number(context, Fx::ZERO) }
    }
}

/// Follows a hinge's angle, or a ball's twist, through a tick, past half a turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Winding<R> {
    pub angle: R,
    /// The same within ±π.
    wrapped: R,
}

impl<R: Real> Winding<R> {
    /// From any angle that is within a half turn of the true one.
    #[inline(always)]
    pub fn new(roughly: R) -> Self {
        Self { angle: roughly, wrapped: roughly }
    }

    /// Starts again from `roughly`, if `whether` is above zero.
    #[inline(always)]
    pub(super) fn restart(&mut self, whether: R, roughly: R) {
        (self.angle, self.wrapped) = (whether.choose(roughly, self.angle), whether.choose(roughly, self.wrapped));
    }

    /// Takes the short way to a new angle within ±π.
    #[inline(always)]
    pub(super) fn follow(&mut self, context: R::Context, wrapped: R) -> R {
        let (half, change) = (R::number(context, Fx::PI).radians(), wrapped - self.wrapped);
        let change = (change - half).choose(change - half - half, (change + half).choose(change, change + half + half));
        (self.angle, self.wrapped) = (self.angle + change, wrapped);
        self.angle
    }
}
