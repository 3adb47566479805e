//! One bone of a chain and the joint that it turns on, in the solver's own terms, so that both mean the same by a
//! zero, a limit and a target.

use super::frame::{angle_about, arc};
use crate::error::{Error, require};
use crate::joint::{Drive, Joint, JointDef, JointKind, Motor};
use crate::math::{Fx, Quat, Vec3};
use crate::range::{clamp_length, unit};

const HALF_TURN: Fx = Fx::from_int(180);
const TURN: Fx = Fx::from_int(360);

/// How far a joint is from its zero, in degrees, in its own frame, whose X is the axis. A hinge has only twist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Angles {
    /// About X.
    pub twist: Fx,
    /// The turn that follows the twist and tips X over, as axis times angle. It is square to X.
    pub swing: Vec3,
}

impl Angles {
    fn of(turn: Quat) -> Self {
        let sign = if turn.w < Fx::ZERO { -1 } else { 1 };
        let twist = ((turn.x * sign).atan2(turn.w * sign) * 2).to_degrees();
        let swing = turn * Quat::from_axis_angle(Vec3::X, -twist);
        let pivot = Vec3::new(Fx::ZERO, swing.y, swing.z) * sign;
        let angle = (pivot.length().atan2(swing.w * sign) * 2).to_degrees();
        Self { twist, swing: pivot.normalize().unwrap_or_default() * angle }
    }

    fn turn(self) -> Quat {
        Quat::from_axis_angle(self.swing, self.swing.length()) * Quat::from_axis_angle(Vec3::X, self.twist)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bone {
    pub is_ball: bool,
    /// From its joint to the next, in its own frame.
    pub span: Vec3,
    /// The joint's frame in the bone's own, and at the zero in its parent's.
    pub basis: Quat,
    pub rest: Quat,
    pub min: Option<Fx>,
    pub max: Option<Fx>,
    pub cone: Option<Fx>,
    pub angles: Angles,
    /// The motor that holds it at `angles`. A target that was given keeps its bits until the bone moves.
    pub motor: Motor,
    /// Its rotation in its parent's frame.
    pub rotation: Quat,
}

impl Bone {
    /// Fills the unused places of a chain.
    pub const NONE: Self = Self {
        is_ball: false,
        span: Vec3::ZERO,
        basis: Quat::IDENTITY,
        rest: Quat::IDENTITY,
        min: None,
        max: None,
        cone: None,
        angles: Angles { twist: Fx::ZERO, swing: Vec3::ZERO },
        motor: Motor::target(Fx::ZERO),
        rotation: Quat::IDENTITY,
    };

    /// A bone at its motor's target. Without one it is at `present`, a rotation in its parent's frame, or its zero.
    pub fn new(joint: &Joint, span: Vec3, present: Option<Quat>) -> Result<Self, Error> {
        let is_ball = joint.kind == JointKind::Ball;
        require(is_ball || joint.kind == JointKind::Hinge, "type", "must be a hinge or a ball in a chain")?;
        let link = JointDef::settle(joint);
        let half_turn = Some(HALF_TURN).filter(|_| is_ball && link.is_limited());
        let mut bone = Self {
            is_ball,
            span,
            basis: link.frame_a.rotation,
            rest: link.frame_b.rotation,
            min: joint.min.or(half_turn.map(|limit| -limit)),
            max: joint.max.or(half_turn),
            cone: joint.swing.filter(|&cone| cone < HALF_TURN),
            motor: joint.motor.unwrap_or(Self::NONE.motor),
            ..Self::NONE
        };
        let angles = match joint.motor.map(|motor| motor.drive) {
            Some(Drive::Target(twist)) => Angles { twist, swing: Vec3::ZERO },
            Some(Drive::Rotation(target)) => Angles::of(bone.basis.conjugate() * unit(target) * bone.basis),
            _ => {
                let angles = present.map_or(Angles::default(), |present| bone.angles_at(present));
                Angles { twist: angles.twist + TURN * link.turns, ..angles }
            }
        };
        bone.set(angles);
        let was_aimed = |motor: &Motor| matches!(motor.drive, Drive::Rotation(_)) && bone.angles == angles;
        bone.motor = joint.motor.filter(was_aimed).unwrap_or(bone.motor);
        Ok(bone)
    }

    fn angles_at(&self, rotation: Quat) -> Angles {
        Angles::of(self.rest.conjugate() * rotation * self.basis)
    }

    /// The joint's axis, in its parent's frame, at the zero.
    pub fn axis(&self) -> Vec3 {
        self.rest.rotate(Vec3::X)
    }

    /// Its rotation in its parent's frame, at the zero.
    pub fn zero(&self) -> Quat {
        self.rest * self.basis.conjugate()
    }

    fn allowed(&self, twist: Fx) -> Fx {
        twist.max(self.min.unwrap_or(Fx::MIN)).min(self.max.unwrap_or(Fx::MAX))
    }

    /// Turns it as near to `angles` as its limits allow.
    pub fn set(&mut self, angles: Angles) {
        let swing = match self.cone {
            _ if !self.is_ball => Vec3::ZERO,
            Some(cone) => clamp_length(angles.swing, cone),
            // Past a half turn it comes round the other side.
            None if angles.swing.length() > HALF_TURN => {
                angles.swing - angles.swing.normalize().unwrap_or_default() * TURN
            }
            None => angles.swing,
        };
        self.angles = Angles { twist: self.allowed(angles.twist), swing };
        let turn = self.angles.turn() * self.basis.conjugate();
        self.rotation = self.rest * turn;
        self.motor.drive =
            if self.is_ball { Drive::Rotation(self.basis * turn) } else { Drive::Target(self.angles.twist) };
    }

    /// Turns a hinge to `angle` give or take whole turns: those that best suit its limits, and then move it least.
    pub fn set_hinge(&mut self, angle: Fx) {
        let present = self.angles.twist;
        let nearest = angle + TURN * ((present - angle) / TURN).round();
        let choices = [nearest, nearest - TURN, nearest + TURN].into_iter();
        let twist = choices.min_by_key(|&twist| (twist - self.allowed(twist)).abs()).unwrap_or(nearest);
        self.set(Angles { twist, swing: Vec3::ZERO });
    }

    /// Turns a ball toward this rotation in its parent's frame.
    pub fn set_ball(&mut self, rotation: Quat) {
        self.set(self.angles_at(rotation));
    }

    /// Points `own`, a direction in its own frame, as nearly as it can along `toward`, in its parent's. A ball takes
    /// the shortest way from its zero.
    pub fn aim(&mut self, own: Vec3, toward: Vec3) {
        let at_zero = self.zero().rotate(own);
        if self.is_ball {
            self.set_ball(arc(at_zero, toward) * self.zero());
        } else if let Some(angle) = angle_about(self.axis(), at_zero, toward) {
            self.set_hinge(angle);
        }
    }
}

/// Each bone's joint, as seen from the first, and the rotation of the bone's parent. Both are in the root's frame.
pub(super) fn joints(bones: &[Bone]) -> impl Iterator<Item = (Vec3, Quat)> {
    bones.iter().scan((Vec3::ZERO, Quat::IDENTITY), |next, bone| {
        let (position, parent) = *next;
        let rotation = parent * bone.rotation;
        *next = (position + rotation.rotate(bone.span), rotation);
        Some((position, parent))
    })
}

/// The end of the last bone, in the root's frame.
pub(super) fn tip(bones: &[Bone]) -> Vec3 {
    bones.iter().rev().fold(Vec3::ZERO, |tip, bone| bone.rotation.rotate(bone.span + tip))
}

/// The most bones in a chain.
pub(super) const MAX_BONES: usize = 32;
