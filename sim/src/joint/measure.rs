//! Where a joint stands, given the poses of its two bodies. The solver and users' readings share this one definition.

use super::{JointKind, Link};
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};

/// In the world's frame, unless said otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure {
    /// From each body's origin to its anchor.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    /// From B's anchor to A's.
    pub gap: Vec3,
    /// B's joint frame. Left at the identity where the joint constrains no direction.
    pub axes: Mat3,
    /// A's joint frame as seen from B's, with `w` not negative.
    pub turn: Quat,
    /// A hinge's angle within ±π, a ball's twist, a slider's offset, or a rope's or spring's span.
    pub position: Fx,
}

impl Measure {
    pub fn new(link: &Link, a: &Pose, b: &Pose) -> Self {
        let (lever_a, lever_b) = (a.rotation.rotate(link.frame_a.position), b.rotation.rotate(link.frame_b.position));
        Self::with_levers(link, a, b, lever_a, lever_b)
    }

    /// As [`Self::new`], for a caller that has a quicker way to the levers.
    #[inline]
    pub fn with_levers(link: &Link, a: &Pose, b: &Pose, lever_a: Vec3, lever_b: Vec3) -> Self {
        // A joint to the world has its far end in `lever_b`, so that is subtracted before anything small is added.
        let gap = (a.position - b.position - lever_b) + lever_a;
        let axes = Mat3 { x: Vec3::X, y: Vec3::Y, z: Vec3::Z };
        let mut measure = Self { lever_a, lever_b, gap, axes, turn: Quat::IDENTITY, position: Fx::ZERO };
        let limited = link.is_limited();
        match link.kind {
            JointKind::Rope | JointKind::Spring => measure.position = gap.length(),
            JointKind::Ball if !limited && link.swing.is_none() && link.aim.is_none() => {}
            kind => {
                let frame_b = b.rotation * link.frame_b.rotation;
                measure.axes = Mat3::from_quat(frame_b);
                measure.turn = shortest(frame_b.conjugate() * (a.rotation * link.frame_a.rotation));
                if kind == JointKind::Slider {
                    measure.position = gap.dot(measure.axes.x);
                } else if kind == JointKind::Hinge || limited {
                    measure.position = twist(measure.turn);
                }
            }
        }
        measure
    }

    /// A hinge's angle with its whole turns.
    #[inline]
    pub fn total_angle(&self, turns: i32) -> Fx {
        self.position + Fx::PI * 2 * turns
    }

    /// The rotation from where A's joint frame is to `target`, as axis times angle in B's joint frame.
    pub fn turn_to(&self, target: Quat) -> Vec3 {
        let left = shortest(target * self.turn.conjugate());
        let angle = left.vector().length().atan2(left.w) * 2;
        left.vector().normalize().unwrap_or(Vec3::ZERO) * angle
    }
}

/// The same rotation, the short way round.
#[inline]
fn shortest(q: Quat) -> Quat {
    if q.w < Fx::ZERO { Quat::from_xyzw(-q.x, -q.y, -q.z, -q.w) } else { q }
}

/// The part of `rotation` that is about X, in radians within ±π.
pub(super) fn twist(rotation: Quat) -> Fx {
    let q = shortest(rotation);
    q.x.atan2(q.w) * 2
}

/// A hinge's whole turns after its wrapped angle went from `before` to `after`, the short way.
#[inline]
pub(crate) fn turns_after(turns: i32, before: Fx, after: Fx) -> i32 {
    turns.saturating_add(i32::from(before - after > Fx::PI) - i32::from(after - before > Fx::PI))
}
