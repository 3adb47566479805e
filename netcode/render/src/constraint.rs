//! What a joint asks of the drawn poses of its two bodies: `a`, which owns it, and `b`.
//!
//! It asks them to be joined as well as the newest state has them, and no better. So that state always satisfies it,
//! and a joint that the simulation has stretched is drawn stretched. Limits and motors ask nothing.

use lockjoint_sim::{Fx, Joint, JointAxis, JointKind, ObjectId, Pose, Quat, Vec3};

use super::blend::part_of;

/// The options of a joint that decide where its bodies can be.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Geometry {
    pub to: Option<ObjectId>,
    kind: JointKind,
    anchor: Vec3,
    axis: Vec3,
    zero: Pose,
    to_anchor: Option<Vec3>,
    length: Fx,
}

impl Geometry {
    /// `None` for a joint that leaves its anchors free to part.
    pub fn of(joint: &Joint) -> Option<Self> {
        let slides = joint.axes.keys().any(|&axis| axis < JointAxis::Rx);
        (!slides && !matches!(joint.kind, JointKind::Spring | JointKind::Gear)).then(|| Self {
            to: joint.to,
            kind: joint.kind,
            anchor: joint.anchor,
            axis: joint.axis.and_then(Vec3::normalize).unwrap_or(Vec3::Y),
            zero: joint.zero.unwrap_or(Pose::IDENTITY),
            to_anchor: joint.to_anchor,
            length: joint.length.unwrap_or(Fx::ONE),
        })
    }
}

/// How far a joint is from being satisfied.
#[derive(Clone, Copy, Default)]
pub(super) struct Violation {
    pub metres: Fx,
    /// The sine of half the angle.
    pub turn: Fx,
}

pub(super) struct Constraint {
    kind: JointKind,
    /// Each in its own body's frame.
    pub anchors: [Vec3; 2],
    axes: [Vec3; 2],
    /// The rotation of `a` in the frame of `b`.
    rotation: Quat,
    /// How far apart the anchors may be. Only a rope allows any distance.
    reach: Fx,
    /// The violation that is let stand, so that a new joint draws its bodies together and does not jerk them.
    pub slack: Violation,
}

impl Constraint {
    /// `newest` are the poses in the newest state, and `between` those at the moment that is drawn, without errors.
    pub fn new(joint: &Geometry, newest: [Pose; 2], between: [Pose; 2]) -> Self {
        let [a, b] = newest;
        let rotation = b.rotation.conjugate() * a.rotation;
        let (far_end, reach) = if joint.kind == JointKind::Rope {
            let end = joint.to_anchor.unwrap_or_else(|| joint.zero.transform(joint.anchor));
            (end, joint.length.max((between[1].transform(end) - between[0].transform(joint.anchor)).length()))
        } else {
            (b.untransform(a.transform(joint.anchor)), Fx::ZERO)
        };
        let (anchors, axes) = ([joint.anchor, far_end], [joint.axis, rotation.rotate(joint.axis)]);
        Self { kind: joint.kind, anchors, axes, rotation, reach, slack: Violation::default() }
    }

    /// Slack does not count.
    pub fn violation(&self, poses: [Pose; 2]) -> Violation {
        let metres = (self.separation(poses).length() - self.reach).max(Fx::ZERO);
        Violation { metres, turn: self.misalignment(poses).vector().length() }
    }

    /// The turn of `a`, in the world's frame, that lines it up with `b`. `None` if it needs none.
    pub fn turn(&self, poses: [Pose; 2]) -> Option<Quat> {
        let turn = self.misalignment(poses);
        share_beyond(turn.vector().length(), self.slack.turn).map(|share| part_of(turn, share))
    }

    /// The shift of `a` that joins it to `b`. `None` if it needs none.
    pub fn shift(&self, poses: [Pose; 2]) -> Option<Vec3> {
        let separation = self.separation(poses);
        share_beyond(separation.length(), self.reach + self.slack.metres).map(|share| separation * share)
    }

    fn misalignment(&self, [a, b]: [Pose; 2]) -> Quat {
        match self.kind {
            JointKind::Weld | JointKind::Slider => b.rotation * self.rotation * a.rotation.conjugate(),
            JointKind::Hinge => {
                let (from, to) = (a.rotation.rotate(self.axes[0]), b.rotation.rotate(self.axes[1]));
                let Vec3 { x, y, z } = from.cross(to);
                Quat::from_xyzw(x, y, z, Fx::ONE + from.dot(to)).normalize().unwrap_or_default()
            }
            _ => Quat::IDENTITY,
        }
    }

    fn separation(&self, [a, b]: [Pose; 2]) -> Vec3 {
        let apart = b.transform(self.anchors[1]) - a.transform(self.anchors[0]);
        if self.kind != JointKind::Slider {
            return apart;
        }
        let axis = b.rotation.rotate(self.axes[1]);
        apart - axis * apart.dot(axis)
    }
}

fn share_beyond(amount: Fx, allowed: Fx) -> Option<Fx> {
    (amount > allowed).then(|| (amount - allowed) / amount)
}
