//! A joint as the solver needs it: defaults filled in, angles in radians, odd values settled once.
//!
//! It is a function of the stored properties alone, so every machine builds the same one, and it cannot fail.

use alloc::boxed::Box;

use super::{Axes, Drive, Joint, JointKind, Motor, Reach};
use crate::constants::{LIMB_DRAG, MAX_COEFFICIENT, MAX_LEVER, MAX_SPEED, MAX_SPIN};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::range::{clamp_each, clamp_length, unit};

const DEFAULT_LENGTH: Fx = Fx::ONE;
const DEFAULT_SPRING: Spring = Spring { stiffness: Fx::from_int(50), damping: Fx::from_int(5) };

/// Per metre, or per degree: per radian, a large machine's would not fit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spring {
    pub stiffness: Fx,
    pub damping: Fx,
}

/// A settled [`Drive`]. A ball's is in the joint's frame, and a target is within the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    Speed(Fx),
    Target(Fx),
    Spin(Vec3),
    Rotation(Quat),
}

/// Body A is the object that the joint holds and B is its `to`. Each carries a frame whose X is the axis; the two
/// frames coincide at the zero.
#[derive(Clone, Debug)]
pub(crate) struct JointDef {
    pub kind: JointKind,
    pub to: Option<ObjectId>,
    pub frame_a: Pose,
    pub frame_b: Pose,
    /// Limits on a hinge's angle, a slider's offset, a ball's twist or a rope's span.
    pub min: Option<Fx>,
    pub max: Option<Fx>,
    pub swing: Option<Fx>,
    pub reach: Reach,
    /// A spring joint is a springy motor whose target is its length.
    pub aim: Option<Aim>,
    pub spring: Option<Spring>,
    pub force: Option<Fx>,
    /// The decay of its free motion, per second.
    pub drag: Fx,
    pub collide: bool,
    pub break_force: Option<Fx>,
    pub break_torque: Option<Fx>,
    pub turns: i32,
    /// Makes a weld stand for locked axes: it only keeps these speeds, along and about the world's axes, at zero.
    pub locks: Option<[[bool; 3]; 2]>,
    /// Makes it stand for the friction of the joint with this [key](crate::object::Definition::held), and no more.
    pub friction_of: Option<u32>,
    /// Whether its motor is only friction.
    pub has_friction: bool,
    /// A gear's, as it was given.
    pub ratio: Fx,
    /// A six-degree-of-freedom joint's. `spring` then says only whether any has one.
    pub axes: Option<Box<Axes>>,
}

impl Joint {
    fn settled_zero(&self) -> Pose {
        self.zero.map_or(Pose::IDENTITY, |zero| Pose::new(zero.position, unit(zero.rotation)))
    }

    /// Where it is fixed, in the frame of `to`.
    pub(crate) fn far_end(&self) -> Vec3 {
        let at_zero = || self.settled_zero().transform(clamp_each(self.anchor, MAX_LEVER));
        self.to_anchor.filter(|_| self.kind.spans()).unwrap_or_else(at_zero)
    }
}

impl JointDef {
    /// A weld of two bodies that are in the same place.
    pub const SEAM: Self = Self {
        kind: JointKind::Weld,
        to: None,
        frame_a: Pose::IDENTITY,
        frame_b: Pose::IDENTITY,
        min: None,
        max: None,
        swing: None,
        reach: Reach::NONE,
        aim: None,
        spring: None,
        force: None,
        drag: Fx::ZERO,
        collide: false,
        break_force: None,
        break_torque: None,
        turns: 0,
        locks: None,
        friction_of: None,
        has_friction: false,
        ratio: Fx::ONE,
        axes: None,
    };

    #[inline]
    pub fn is_limited(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    pub fn settle(joint: &Joint) -> Self {
        let kind = joint.kind;
        let zero = joint.settled_zero();
        let anchor = clamp_each(joint.anchor, MAX_LEVER);
        let (axes, basis) = (kind == JointKind::SixDof).then(|| Axes::settle(joint)).unzip();
        let basis = basis.unwrap_or_else(|| turn_x_to(joint.axis.and_then(Vec3::normalize).unwrap_or(Vec3::Y)));
        let far_end = joint.far_end();
        let mut def = Self {
            kind,
            to: joint.to,
            frame_a: Pose::new(anchor, basis),
            frame_b: Pose::new(
                if joint.to.is_some() { clamp_each(far_end, MAX_LEVER) } else { far_end },
                zero.rotation * basis,
            ),
            collide: joint.collide.unwrap_or(kind.spans()),
            break_force: joint.break_force,
            break_torque: joint.break_torque,
            turns: if kind == JointKind::Hinge { joint.turns } else { 0 },
            ..Self::SEAM
        };
        let length = joint.length.unwrap_or(DEFAULT_LENGTH).clamp(Fx::ZERO, MAX_LEVER);
        match kind {
            JointKind::Weld => {}
            JointKind::Gear => {
                (def.break_force, def.break_torque) = (None, None);
                def.ratio = joint.ratio.unwrap_or(Fx::ONE).clamp(-MAX_COEFFICIENT, MAX_COEFFICIENT);
            }
            JointKind::SixDof => {
                def.reach.twist = axes.as_deref().map(Axes::middles).unwrap_or_default();
                def.spring = axes.iter().flat_map(|axes| axes.free).find_map(|axis| axis?.spring);
                def.axes = axes;
            }
            JointKind::Rope => {
                (def.min, def.max) = (Some(Fx::ZERO), Some(MAX_LEVER));
                def.settle_drive(joint);
                let paid_out = if let Some(Aim::Target(target)) = def.aim { target } else { Fx::ZERO };
                (def.min, def.max, def.spring) = (None, Some(length.max(paid_out)), None);
            }
            JointKind::Spring => {
                def.aim = Some(Aim::Target(length));
                def.spring = Some(Spring {
                    stiffness: joint.stiffness.unwrap_or(DEFAULT_SPRING.stiffness).max(Fx::ZERO),
                    damping: joint.damping.unwrap_or(DEFAULT_SPRING.damping).max(Fx::ZERO),
                });
            }
            JointKind::Hinge | JointKind::Slider | JointKind::Ball => {
                def.settle_limits(joint);
                def.settle_drive(joint);
                if let Some(friction) = joint.friction.filter(|&friction| def.aim.is_none() && friction > Fx::ZERO) {
                    def.brake(friction);
                }
            }
        }
        let is_limb = kind == JointKind::Ball && def.swing.is_some() && def.is_limited();
        let usual = if is_limb { LIMB_DRAG } else { Fx::ZERO };
        def.drag = joint
            .drag
            .filter(|_| !matches!(kind, JointKind::Weld | JointKind::Gear))
            .unwrap_or(usual)
            .clamp(Fx::ZERO, MAX_COEFFICIENT);
        def
    }

    /// The friction of this joint, which has that `key`, if a motor has taken its rows.
    pub fn friction(&self, joint: &Joint, key: u32) -> Option<Self> {
        let is_driven = joint.motor.is_some() && joint.force.is_none_or(|force| force > Fx::ZERO);
        let friction = joint.friction.filter(|&friction| is_driven && friction > Fx::ZERO)?;
        let Self { kind, to, frame_a, frame_b, collide, .. } = *self;
        let mut def = Self { kind, to, frame_a, frame_b, collide, friction_of: Some(key), ..Self::SEAM };
        def.brake(friction);
        Some(def)
    }

    fn brake(&mut self, force: Fx) {
        self.settle_motor(&Motor::speed(Fx::ZERO));
        (self.force, self.has_friction) = (Some(force), true);
    }

    fn settle_drive(&mut self, joint: &Joint) {
        if let Some(motor) = joint.motor.filter(|_| joint.force.is_none_or(|force| force > Fx::ZERO)) {
            self.settle_motor(&motor);
            self.force = joint.force;
        }
    }

    /// From the user's degrees or metres.
    fn to_solver_units(&self, value: Fx) -> Fx {
        if self.kind.is_linear() { value } else { value.to_radians() }
    }

    fn settle_limits(&mut self, joint: &Joint) {
        let [min, max] = [joint.min, joint.max].map(|limit| limit.map(|limit| self.to_solver_units(limit)));
        (self.min, self.max) = if min.zip(max).is_some_and(|(min, max)| min > max) { (max, min) } else { (min, max) };
        if self.kind == JointKind::Ball {
            [self.min, self.max] = [self.min, self.max].map(|limit| limit.map(|limit| limit.clamp(-Fx::PI, Fx::PI)));
            self.swing = joint.swing.filter(|&swing| swing < Fx::from_int(180)).map(|s| s.max(Fx::ZERO).to_radians());
            self.settle_reach();
        }
    }

    fn settle_motor(&mut self, motor: &Motor) {
        let basis = self.frame_a.rotation;
        let top_speed = if self.kind.is_linear() { MAX_SPEED } else { MAX_SPIN };
        let speed = |speed: Fx| self.to_solver_units(speed).clamp(-top_speed, top_speed);
        self.aim = match (motor.drive, self.kind == JointKind::Ball) {
            (Drive::Speed(value), false) => Some(Aim::Speed(speed(value))),
            (Drive::Speed(value), true) => Some(Aim::Spin(Vec3::X * speed(value))),
            (Drive::Target(target), false) => Some(Aim::Target(self.within_limits(self.to_solver_units(target)))),
            (Drive::Spin(spin), true) => {
                Some(Aim::Spin(clamp_length(basis.unrotate(spin.map(Fx::to_radians)), MAX_SPIN)))
            }
            (Drive::Rotation(rotation), true) => Some(self.settle_target(basis.conjugate() * unit(rotation) * basis)),
            _ => None,
        };
        let has_target = matches!(self.aim, Some(Aim::Target(_) | Aim::Rotation(_)));
        if has_target && (motor.stiffness.is_some() || motor.damping.is_some()) {
            let [stiffness, damping] =
                [motor.stiffness, motor.damping].map(|value| value.unwrap_or_default().max(Fx::ZERO));
            self.spring = Some(Spring { stiffness, damping });
        }
    }

    fn within_limits(&self, value: Fx) -> Fx {
        value.max(self.min.unwrap_or(Fx::MIN)).min(self.max.unwrap_or(Fx::MAX))
    }
}

/// A rotation that takes X to the unit vector `axis`.
fn turn_x_to(axis: Vec3) -> Quat {
    // The shortest arc is ill-conditioned near −X, so from that side go by way of a half turn about Y.
    let arc = |to: Vec3| unit(Quat::from_xyzw(Fx::ZERO, -to.z, to.y, Fx::ONE + to.x));
    if axis.x >= Fx::ZERO { arc(axis) } else { arc(-axis) * Quat::from_xyzw(Fx::ZERO, Fx::ONE, Fx::ZERO, Fx::ZERO) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fx;

    #[test]
    fn only_a_ball_with_a_cone_and_a_twist_limit_has_drag_unasked() {
        let (cone, twist) = (Joint::ball().swing(fx!(40)), Joint::ball().limits(fx!(-20), fx!(20)));
        let limb = twist.clone().swing(fx!(40));
        let cases = [
            (limb.clone(), 6),
            (cone.clone().max(fx!(20)), 6),
            (limb.clone().drag(fx!(0)), 0),
            (limb.swing(fx!(180)), 0),
            (cone, 0),
            (twist, 0),
            (Joint::hinge().limits(fx!(-20), fx!(20)), 0),
            (Joint::rope().drag(fx!(3)), 3),
        ];
        for (joint, drag) in cases {
            assert_eq!(JointDef::settle(&joint).drag, Fx::from_int(drag), "{joint:?}");
        }
    }
}
