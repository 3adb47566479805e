//! Format 1's joints and motors.

use alloc::vec::Vec;

use serde::Deserialize;

use super::{Id, Number, Pose, Rotation, Upgrade, Vector, frozen_enum};

frozen_enum! { Kind => crate::JointKind {
    Hinge,
    Slider,
    Ball,
    Weld,
    Rope,
    Spring,
}}

frozen_enum! { Drive => crate::Drive {
    Speed(speed: Number),
    Target(target: Number),
    Rotation(rotation: Rotation),
    Spin(spin: Vector),
}}

#[derive(Deserialize)]
pub(super) struct Motor {
    drive: Drive,
    stiffness: Option<Number>,
    damping: Option<Number>,
}

impl Upgrade<crate::Motor> for Motor {
    fn upgrade(self) -> crate::Motor {
        let mut motor = crate::Motor::new(self.drive.upgrade());
        (motor.stiffness, motor.damping) = (self.stiffness, self.damping).upgrade();
        motor
    }
}

/// Its kind, and the options that were set.
#[derive(Deserialize)]
pub(crate) struct Joint(Kind, Vec<JointOption>);

#[derive(Deserialize)]
enum JointOption {
    To(Option<Id>),
    Anchor(Vector),
    Axis(Option<Vector>),
    Min(Option<Number>),
    Max(Option<Number>),
    Swing(Option<Number>),
    Motor(Option<Motor>),
    Force(Option<Number>),
    Length(Option<Number>),
    Stiffness(Option<Number>),
    Damping(Option<Number>),
    ToAnchor(Option<Vector>),
    Collide(Option<bool>),
    BreakForce(Option<Number>),
    BreakTorque(Option<Number>),
    Zero(Option<Pose>),
    Turns(i32),
}

impl Upgrade<crate::Joint> for Joint {
    fn upgrade(self) -> crate::Joint {
        let mut joint = crate::Joint::new(self.0.upgrade());
        for option in self.1 {
            match option {
                JointOption::To(to) => joint.to = to.upgrade(),
                JointOption::Anchor(anchor) => joint.anchor = anchor.upgrade(),
                JointOption::Axis(axis) => joint.axis = axis.upgrade(),
                JointOption::Min(min) => joint.min = min.upgrade(),
                JointOption::Max(max) => joint.max = max.upgrade(),
                JointOption::Swing(swing) => joint.swing = swing.upgrade(),
                JointOption::Motor(motor) => joint.motor = motor.upgrade(),
                JointOption::Force(force) => joint.force = force.upgrade(),
                JointOption::Length(length) => joint.length = length.upgrade(),
                JointOption::Stiffness(stiffness) => joint.stiffness = stiffness.upgrade(),
                JointOption::Damping(damping) => joint.damping = damping.upgrade(),
                JointOption::ToAnchor(point) => joint.to_anchor = point.upgrade(),
                JointOption::Collide(collide) => joint.collide = collide,
                JointOption::BreakForce(force) => joint.break_force = force.upgrade(),
                JointOption::BreakTorque(torque) => joint.break_torque = torque.upgrade(),
                JointOption::Zero(zero) => joint.zero = zero.upgrade(),
                JointOption::Turns(turns) => joint.turns = turns,
            }
        }
        joint
    }
}
