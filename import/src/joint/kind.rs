//! Chooses the simplest kind of joint that leaves a given freedom, and converts its options.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use lockjoint_sim::{AxisOptions, Fx, Joint, JointAxis, Motor, fx};

use super::freedom::{Axis, Drive, Freedom, Span};
use crate::transform::fixed;

/// N/m. A spring this stiff holds as a rod does.
const ROD: Fx = fx!(1000000000);

/// A weld, hinge, slider or ball, if one fits. `turn` takes the joint's axes to the object's.
pub fn simple(freedom: &Freedom, turn: DQuat, warnings: &mut Vec<String>) -> Option<Joint> {
    let direction = |axis: usize| fixed(turn * DVec3::AXES[axis % 3]);
    let open = Vec::from_iter((0..6).filter(|&axis| !freedom.axes[axis].is_locked()));
    if let ([axis], None) = (&open[..], freedom.cone) {
        let mut joint = if *axis < 3 { Joint::slider() } else { Joint::hinge() }.axis(direction(*axis));
        AxisOptions { min: joint.min, max: joint.max, motor: joint.motor, force: joint.force, .. } =
            options(freedom.axes[*axis], *axis >= 3);
        return Some(joint);
    }
    let Some(&first) = open.first() else { return Some(Joint::weld()) };
    let limited = (3..6).find(|&axis| !freedom.axes[axis].is_free());
    let twist = freedom.cone.map(|(axis, _)| 3 + axis).or(limited).unwrap_or(4);
    let swings_freely = (3..6).all(|axis| axis == twist || freedom.axes[axis].is_free());
    (first >= 3 && swings_freely && freedom.axes[twist].drive.is_none()).then(|| {
        let mut joint = Joint::ball().axis(direction(twist));
        AxisOptions { min: joint.min, max: joint.max, .. } =
            options(within_a_turn(freedom.axes[twist], warnings), true);
        joint.swing = freedom.cone.map(|(_, lean)| Fx::from_f64(lean.min(PI).to_degrees()));
        joint
    })
}

/// `freedom` is in the object's own axes, and has no cone.
pub fn six_dof(freedom: &Freedom, warnings: &mut Vec<String>) -> Joint {
    let open = JointAxis::ALL.into_iter().zip(freedom.axes).filter(|(_, axis)| !axis.is_locked());
    open.fold(Joint::six_dof(), |joint, (name, axis)| match name >= JointAxis::Rx {
        true => joint.free(name, options(within_a_turn(axis, warnings), true)),
        false => joint.free(name, options(axis, false)),
    })
}

pub fn spanning(span: Span) -> Joint {
    let spring =
        |length, stiffness, damping| Joint::spring().length(Fx::from_f64(length)).stiffness(stiffness).damping(damping);
    match span {
        Span::Rope(length) => Joint::rope().length(Fx::from_f64(length)),
        Span::Rod(length) => spring(length, ROD, Fx::ZERO),
        Span::Spring(it) => spring(it.target, Fx::from_f64(it.stiffness), Fx::from_f64(it.damping)),
    }
}

/// Only a hinge counts turns.
fn within_a_turn(axis: Axis, warnings: &mut Vec<String>) -> Axis {
    let is_whole = axis.min.zip(axis.max).is_some_and(|(min, max)| max - min >= TAU - 1e-4);
    let [min, max] = [axis.min, axis.max].map(|limit| limit.filter(|_| !is_whole));
    let mut clamp = |angle: f64| {
        warnings.extend((angle.abs() > PI + 1e-4).then(|| "an angle of its joint is cut to 180°".into()));
        angle.clamp(-PI, PI)
    };
    let drive =
        axis.drive.map(|it| if it.stiffness > 0.0 { Drive { target: clamp(rest(it)), speed: 0.0, ..it } } else { it });
    Axis { min: min.map(&mut clamp), max: max.map(&mut clamp), drive }
}

/// k(x₀ − x) + c(v₀ − v) = k(x₀ + c·v₀/k − x) − c·v, so a spring with a target speed is one with another target.
fn rest(drive: Drive) -> f64 {
    if drive.stiffness > 0.0 { drive.target + drive.damping * drive.speed / drive.stiffness } else { 0.0 }
}

fn options(axis: Axis, turns: bool) -> AxisOptions {
    let unit = if turns { 1_f64.to_degrees() } else { 1.0 };
    let amount = |value: f64| Fx::from_f64(value * unit);
    let mut options = AxisOptions::default();
    (options.min, options.max) = (axis.min.map(amount), axis.max.map(amount));
    if let Some(drive) = axis.drive {
        let (motor, force) = if drive.stiffness == 0.0 && drive.speed != 0.0 {
            // The drive's force falls as it nears its speed, and a motor's does not. It gets what the drive has at rest.
            let stalled = drive.damping * drive.speed.abs();
            (Motor::speed(amount(drive.speed)), Some(drive.force.map_or(stalled, |force| force.min(stalled))))
        } else {
            let [stiffness, damping] = [drive.stiffness, drive.damping].map(|value| Fx::from_f64(value / unit));
            (Motor::target(amount(rest(drive))).spring(stiffness, damping), drive.force)
        };
        (options.motor, options.force) = (Some(motor), force.map(Fx::from_f64));
    }
    options
}
