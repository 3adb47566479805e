//! The rules that a joint must meet when a user sets it.

use super::{Drive, Joint, JointKind, Motor};
use crate::constants::{MAX_COEFFICIENT, MAX_LEVER, MAX_SPEED, MAX_SPIN_DEGREES};
use crate::error::{Error, require};
use crate::math::Fx;
use crate::range::{check_position, check_rotation, no_longer, within};

const HALF_TURN: Fx = Fx::from_int(180);
const LEAST_RATIO: Fx = Fx::from_ratio(1, 10_000);

impl Joint {
    /// Checks every rule that needs no world.
    ///
    /// # Errors
    ///
    /// The joint has an option that its kind does not, or a value out of range, or `min` is above `max`.
    pub fn check(&self) -> Result<(), Error> {
        self.check_options()?;
        require(within(self.anchor, MAX_LEVER), "anchor", "must be within 20 km of the object")?;
        self.to_anchor.map_or(Ok(()), |point| check_position(point, "to_anchor"))?;
        self.zero.map_or(Ok(()), |zero| check_rotation(zero.rotation, "zero"))?;
        require(self.min.zip(self.max).is_none_or(|(min, max)| min <= max), "min", "must not be above `max`")?;
        if self.kind == JointKind::Ball {
            for (name, limit) in [("min", self.min), ("max", self.max)] {
                require(limit.is_none_or(|limit| limit.abs() <= HALF_TURN), name, "must be within ±180 on a ball")?;
            }
        }
        require(
            self.swing.is_none_or(|swing| (Fx::ZERO..=HALF_TURN).contains(&swing)),
            "swing",
            "must be from 0 to 180",
        )?;
        require(self.length.is_none_or(|length| length <= MAX_LEVER), "length", "must be at most 20 km")?;
        require(
            self.drag.is_none_or(|drag| (Fx::ZERO..=MAX_COEFFICIENT).contains(&drag)),
            "drag",
            "must be from 0 to 10,000",
        )?;
        none_negative(&[
            ("length", self.length),
            ("stiffness", self.stiffness),
            ("damping", self.damping),
            ("friction", self.friction),
            ("break_force", self.break_force),
            ("break_torque", self.break_torque),
        ])?;
        require(
            self.kind != JointKind::Gear || self.to.is_some(),
            "to",
            "must name the object that a gear meshes with",
        )?;
        let is_usable = |ratio: Fx| (LEAST_RATIO..=MAX_COEFFICIENT).contains(&ratio.abs());
        require(self.ratio.is_none_or(is_usable), "ratio", "must be from 0.0001 to 10,000, of either sign")?;
        self.axes.iter().try_for_each(|(&axis, options)| check_axis(&options.to_joint(axis)))?;
        self.motor.map_or(Ok(()), |motor| check_motor(&motor, self.kind))
    }

    fn check_options(&self) -> Result<(), Error> {
        let (kind, is_gear) = (self.kind, self.kind == JointKind::Gear);
        let has_axis = matches!(kind, JointKind::Hinge | JointKind::Slider | JointKind::Ball);
        let options = [
            ("axis", self.axis.is_some(), has_axis),
            ("min", self.min.is_some(), has_axis),
            ("max", self.max.is_some(), has_axis),
            ("motor", self.motor.is_some(), has_axis || kind == JointKind::Rope),
            ("force", self.force.is_some(), has_axis || kind == JointKind::Rope),
            ("friction", self.friction.is_some(), has_axis),
            ("ratio", self.ratio.is_some(), is_gear),
            ("axes", !self.axes.is_empty(), kind == JointKind::SixDof),
            ("break_force", self.break_force.is_some(), !is_gear),
            ("break_torque", self.break_torque.is_some(), !is_gear),
            ("swing", self.swing.is_some(), kind == JointKind::Ball),
            ("length", self.length.is_some(), kind.spans()),
            ("to_anchor", self.to_anchor.is_some(), kind.spans()),
            ("stiffness", self.stiffness.is_some(), kind == JointKind::Spring),
            ("damping", self.damping.is_some(), kind == JointKind::Spring),
            ("drag", self.drag.is_some(), kind != JointKind::Weld && !is_gear),
            ("turns", self.turns != 0, kind == JointKind::Hinge),
        ];
        match options.into_iter().find(|&(_, given, allowed)| given && !allowed) {
            Some((option, ..)) => Err(Error::NoSuchOption { kind: kind.name(), option }),
            None => Ok(()),
        }
    }
}

/// One axis of a six-degree-of-freedom joint, as a slider or a hinge. It counts no turns.
fn check_axis(axis: &Joint) -> Result<(), Error> {
    let target = if let Some(Motor { drive: Drive::Target(target), .. }) = axis.motor { Some(target) } else { None };
    for (name, angle) in [("min", axis.min), ("max", axis.max), ("target", target)] {
        let holds = axis.kind == JointKind::Slider || angle.is_none_or(|angle| angle.abs() <= HALF_TURN);
        require(holds, name, "must be within ±180 on a `six_dof`")?;
    }
    axis.check()
}

fn none_negative(values: &[(&'static str, Option<Fx>)]) -> Result<(), Error> {
    values
        .iter()
        .try_for_each(|&(name, value)| require(value.is_none_or(|v| v >= Fx::ZERO), name, "must not be negative"))
}

fn check_motor(motor: &Motor, kind: JointKind) -> Result<(), Error> {
    const TOO_FAST: &str = "must be at most 400 m/s, or 20,000 degrees a second";
    let ball = kind == JointKind::Ball;
    match motor.drive {
        Drive::Speed(speed) => {
            let limit = if kind.is_linear() { MAX_SPEED } else { MAX_SPIN_DEGREES };
            require(speed.abs() <= limit, "speed", TOO_FAST)?;
        }
        Drive::Spin(spin) => {
            require(ball, "speed", "must be a number, except on a ball")?;
            require(no_longer(spin, MAX_SPIN_DEGREES), "speed", TOO_FAST)?;
        }
        Drive::Target(length) if kind == JointKind::Rope => {
            require((Fx::ZERO..=MAX_LEVER).contains(&length), "target", "must be from 0 to 20 km on a rope")?;
        }
        Drive::Target(_) => require(!ball, "target", "must be a rotation on a ball")?,
        Drive::Rotation(rotation) => {
            require(ball, "target", "must be a number, except on a ball")?;
            check_rotation(rotation, "target")?;
        }
    }
    let spring = [("stiffness", motor.stiffness), ("damping", motor.damping)];
    let has_target = matches!(motor.drive, Drive::Target(_) | Drive::Rotation(_));
    for (name, value) in spring {
        require(value.is_none() || has_target, name, "needs a motor with a `target`")?;
        require(value.is_none() || kind != JointKind::Rope, name, "is not for a rope's motor")?;
    }
    none_negative(&spring)
}
