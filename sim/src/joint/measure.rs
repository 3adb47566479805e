//! Where a joint stands, given the poses of its two bodies.

use super::{JointDef, JointKind};
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};

/// In the world's frame, unless said otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure {
    /// From each body's origin to its anchor.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    /// From B's anchor to A's.
    pub gap: Vec3,
    /// A hinge's or slider's axis, as B carries it.
    pub axis: Vec3,
    /// A hinge's angle within ±π, a slider's offset, or a rope's or spring's span.
    pub position: Fx,
}

impl Measure {
    pub fn new(def: &JointDef, a: &Pose, b: &Pose) -> Self {
        let (lever_a, lever_b) = (a.rotation.rotate(def.frame_a.position), b.rotation.rotate(def.frame_b.position));
        // A joint to the world has its far end in `lever_b`, so that is subtracted before anything small is added.
        let gap = (a.position - b.position - lever_b) + lever_a;
        let mut measure = Self { lever_a, lever_b, gap, axis: Vec3::X, position: Fx::ZERO };
        match def.kind {
            JointKind::Rope | JointKind::Spring => measure.position = gap.length(),
            JointKind::Ball | JointKind::Weld | JointKind::Gear | JointKind::SixDof => {}
            kind => {
                let frame_b = b.rotation * def.frame_b.rotation;
                measure.axis = Mat3::from_quat(frame_b).x;
                measure.position = match kind {
                    JointKind::Slider => gap.dot(measure.axis),
                    _ => twist(frame_b.conjugate() * (a.rotation * def.frame_a.rotation)),
                };
            }
        }
        measure
    }
}

/// The sign that [`Measure`] gives a hinge's angle, which near half a turn is a matter of rounding.
#[inline]
pub(crate) fn hinge_side(def: &JointDef, a: Quat, b: Quat) -> Fx {
    shortest((b * def.frame_b.rotation).conjugate() * (a * def.frame_a.rotation)).x.signum()
}

/// The same rotation, the short way round.
#[inline]
pub(super) fn shortest(q: Quat) -> Quat {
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

/// A hinge's angle with its whole turns.
#[inline]
pub(crate) fn total_angle(wrapped: Fx, turns: i32) -> Fx {
    wrapped + Fx::PI * 2 * turns
}
