//! Where a ball joint may turn, and the way that its motor takes between two such places.
//!
//! Its turn is a twist about X and then a swing. The limits make a range of the one and a disc of the other, so a motor that
//! goes straight in each stays within them. The shortest turn need not: from 100° of twist to −100° it leads through 180°.

use super::measure::{shortest, twist};
use super::{Aim, JointDef};
use crate::constants::TWIST_CLEARANCE;
use crate::math::{Fx, Quat, Vec3};

/// A quaternion's w that is only the rounding of a half turn.
const HALF_TURN_W: Fx = Fx::from_ratio(1, 1 << 20);
/// That of a swing by 178°. A motor that holds such a target would otherwise go all the way round whenever it slipped past.
const POLAR_W: Fx = Fx::from_ratio(1, 57);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// The least and the most twist, with a missing limit at a half turn. With neither, both are the target's twist. Twist
    /// counts to a half turn either way from their middle.
    pub twist: [Fx; 2],
    /// While the cosine of half its swing is above this, its motor goes round by way of the limits, and not the shortest
    /// way. The way over the far pole is the shorter once its swing and the target's add up to half a turn.
    pub detour: Fx,
}

impl Reach {
    pub const NONE: Self = Self { twist: [Fx::ZERO; 2], detour: Fx::ZERO };

    #[inline]
    pub fn middle(&self) -> Fx {
        (self.twist[0] + self.twist[1]) * Fx::HALF
    }

    /// From an angle within ±π.
    fn unwrap(&self, twist: Fx) -> Fx {
        let off = twist - self.middle();
        if off.abs() > Fx::PI + HALF_TURN_W { twist - Fx::PI * 2 * off.signum() } else { twist }
    }
}

/// The swing of a rotation, whose w is not negative.
fn swing(rotation: Quat) -> Quat {
    let [x, y, z, w] = rotation.to_array();
    let Vec3 { x: sine, y: cosine, .. } = Vec3::new(x, w, Fx::ZERO).normalize().unwrap_or(Vec3::Y);
    Quat::from_xyzw(Fx::ZERO, cosine * y - sine * z, sine * y + cosine * z, sine * x + cosine * w)
}

/// The axis times the angle, up to a whole turn.
fn logarithm(rotation: Quat) -> Vec3 {
    rotation.vector().normalize().map_or(Vec3::ZERO, |axis| axis * (axis.dot(rotation.vector()).atan2(rotation.w) * 2))
}

impl JointDef {
    /// After a ball's limits.
    pub(super) fn settle_reach(&mut self) {
        if self.is_limited() {
            self.reach.twist = [self.min.unwrap_or(-Fx::PI), self.max.unwrap_or(Fx::PI)];
            let (middle, most) = (self.reach.middle(), Fx::PI - TWIST_CLEARANCE);
            self.reach.twist = self.reach.twist.map(|limit| limit.clamp(middle - most, middle + most));
        }
    }

    /// Aims for the rotation nearest to `rotation` that the limits allow. Its sign tells its twist from a whole turn more.
    pub(super) fn settle_target(&mut self, rotation: Quat) -> Aim {
        if !self.is_limited() && self.swing.is_none() {
            return Aim::Rotation(rotation);
        }
        // 180° and −180° are told apart as they were given.
        let is_half = rotation.w.abs() < HALF_TURN_W && rotation.x.abs() > HALF_TURN_W;
        let mut twist = if is_half { Fx::PI * rotation.x.signum() } else { twist(rotation) };
        if self.is_limited() {
            twist = self.reach.unwrap(twist).clamp(self.reach.twist[0], self.reach.twist[1]);
        } else {
            self.reach.twist = [twist; 2];
        }
        let lean = logarithm(swing(rotation));
        let about = |axis: Vec3, angle: Fx| Quat::from_axis_angle(axis, angle.to_degrees());
        let swing = about(lean.normalize().unwrap_or(Vec3::Y), lean.length().min(self.swing.unwrap_or(Fx::MAX)));
        // The way over the far pole is open if there is no cone, and no limit of twist is over half a turn from the target's.
        let is_open = self.reach.twist.iter().all(|&limit| (limit - twist).abs() < Fx::PI);
        self.reach.detour = match self.swing {
            None if is_open => swing.vector().length(),
            None if swing.w < POLAR_W => POLAR_W * 2,
            _ => -Fx::ONE,
        };
        Aim::Rotation(swing * about(Vec3::X, twist))
    }

    /// For a ball with a target, whose bodies have these rotations: the angular velocity, in B's joint frame, at which it would
    /// get there in a second.
    pub fn route(&self, a: Quat, b: Quat) -> Option<Vec3> {
        let Some(Aim::Rotation(target)) = self.aim else { return None };
        let turn = (b * self.frame_b.rotation).conjugate() * (a * self.frame_a.rotation);
        let leaning = swing(turn);
        if !self.is_limited() && self.swing.is_none() || leaning.w <= self.reach.detour {
            return Some(logarithm(shortest(target * turn.conjugate())));
        }
        let twisting = target.x.atan2(target.w) * 2 - self.reach.unwrap(twist(turn));
        Some(logarithm(swing(target) * leaning.conjugate()) + leaning.rotate(Vec3::X) * twisting)
    }
}
