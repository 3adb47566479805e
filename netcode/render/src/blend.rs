//! Mixing poses, and the differences between them.

use lockjoint_sim::{Fx, Pose, Quat, Vec3, fx};

/// An error below both of these cannot be seen: 0.1 mm, and the sine of half of 0.01°.
const LEAST_DISTANCE: Fx = fx!(0.0001);
const LEAST_TURN: Fx = fx!(0.00009);

/// `share` of the way from `from` to `to`. It turns the short way round.
pub(super) fn between(from: Pose, to: Pose, share: Fx) -> Pose {
    if from == to || share >= Fx::ONE {
        return to;
    }
    let (a, b) = (from.rotation, to.rotation);
    let weight = if a.vector().dot(b.vector()) + a.w * b.w < Fx::ZERO { -share } else { share };
    let [x, y, z, w] = std::array::from_fn(|at| a.to_array()[at] * (Fx::ONE - share) + b.to_array()[at] * weight);
    let rotation = Quat::from_xyzw(x, y, z, w).normalize().unwrap_or(b);
    Pose::new(from.position + (to.position - from.position) * share, rotation)
}

/// `share` of a turn, the short way round.
pub(super) fn part_of(turn: Quat, share: Fx) -> Quat {
    between(Pose::IDENTITY, Pose::new(Vec3::ZERO, turn), share).rotation
}

/// `turn` is in the world's frame.
pub(super) fn turned(rotation: Quat, turn: Quat) -> Quat {
    (turn * rotation).normalize().unwrap_or(rotation)
}

/// A shift, and a turn about the object's own origin.
#[derive(Clone, Copy)]
pub(super) struct Offset(Pose);

impl Offset {
    /// What takes `from` to `to`.
    pub fn new(from: Pose, to: Pose) -> Self {
        Self(Pose::new(to.position - from.position, to.rotation * from.rotation.conjugate()))
    }

    /// What these speeds do in `seconds`.
    pub fn of_motion(velocity: Vec3, spin: Vec3, seconds: Fx) -> Self {
        let turn = spin.normalize().map(|axis| Quat::from_axis_angle(axis, spin.length() * seconds));
        Self(Pose::new(velocity * seconds, turn.unwrap_or_default()))
    }

    pub fn apply(self, pose: Pose) -> Pose {
        Pose::new(pose.position + self.0.position, turned(pose.rotation, self.0.rotation))
    }

    pub fn scaled(self, share: Fx) -> Self {
        Self(between(Pose::IDENTITY, self.0, share))
    }

    pub fn distance(self) -> Fx {
        self.0.position.length()
    }

    pub fn is_visible(self) -> bool {
        self.0.position.abs().max_element() >= LEAST_DISTANCE
            || self.0.rotation.vector().abs().max_element() >= LEAST_TURN
    }
}
