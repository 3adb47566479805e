//! Lockjoint's joints as Box3D's.

use std::f32::consts::TAU;

use boxddd_sys::ffi::*;
use lockjoint_sim::{Drive, Fx, Joint, JointKind};
use rapier3d::prelude::{Pose, Vector};

use super::{b3_transform, from_b3, from_b3_transform};
use crate::floats::{self, joint_frames, radians};

/// `bodies` are the joint's `to` and its object. Box3D turns about a frame's Z, and slides along its X.
///
/// # Safety
///
/// Both bodies are alive in `world`.
pub unsafe fn create(world: b3WorldId, bodies: [b3BodyId; 2], ours: &Joint) -> b3JointId {
    let limits = ours.min.zip(ours.max).map(<[Fx; 2]>::from);
    // SAFETY: the caller vouches for the ids, and each definition starts from Box3D's defaults.
    unsafe {
        let poses = bodies.map(|body| from_b3_transform(b3Body_GetTransform(body)));
        let axis = if ours.kind == JointKind::Slider { Vector::X } else { Vector::Z };
        let frames = joint_frames(ours, poses[0].inverse() * poses[1], axis);
        let attach = |base: &mut b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = bodies;
            [base.localFrameA, base.localFrameB] = frames.map(b3_transform);
        };
        match ours.kind {
            JointKind::Ball => {
                let mut ball = b3DefaultSphericalJointDef();
                attach(&mut ball.base);
                (ball.enableConeLimit, ball.enableTwistLimit) = (ours.swing.is_some(), limits.is_some());
                ball.coneAngle = radians(ours.swing.unwrap_or_default());
                [ball.lowerTwistAngle, ball.upperTwistAngle] = limits.unwrap_or_default().map(radians);
                b3CreateSphericalJoint(world, &ball)
            }
            JointKind::Hinge => {
                let mut hinge = b3DefaultRevoluteJointDef();
                attach(&mut hinge.base);
                (hinge.enableLimit, hinge.enableMotor) = (limits.is_some(), ours.motor.is_some());
                [hinge.lowerAngle, hinge.upperAngle] = limits.unwrap_or_default().map(radians);
                hinge.maxMotorTorque = ours.force.unwrap_or_default().to_f32();
                if let Some(Drive::Speed(speed)) = ours.motor.map(|motor| motor.drive) {
                    hinge.motorSpeed = radians(speed);
                }
                b3CreateRevoluteJoint(world, &hinge)
            }
            JointKind::Slider => {
                let mut slider = b3DefaultPrismaticJointDef();
                attach(&mut slider.base);
                slider.enableLimit = limits.is_some();
                [slider.lowerTranslation, slider.upperTranslation] = limits.unwrap_or_default().map(Fx::to_f32);
                b3CreatePrismaticJoint(world, &slider)
            }
            JointKind::Spring => {
                // Box3D takes a frequency and a damping ratio. For the mass m that the spring moves, k = m ω² and c = 2 m ζ ω.
                let [length, stiffness, damping] = floats::spring(ours);
                let mass = mass_between(bodies, [0, 1].map(|end| poses[end] * frames[end]));
                let omega = (stiffness / mass).sqrt();
                let mut spring = b3DefaultDistanceJointDef();
                attach(&mut spring.base);
                (spring.enableSpring, spring.length) = (true, length);
                (spring.hertz, spring.dampingRatio) = (omega / TAU, damping / (2.0 * mass * omega));
                b3CreateDistanceJoint(world, &spring)
            }
            other => unreachable!("no benchmark scene has a {} joint", other.name()),
        }
    }
}

/// The effective mass along the line n between two points, one on each body: 1 / Σ (1/m + (r × n) · I⁻¹ (r × n)).
///
/// # Safety
///
/// Both bodies are alive.
unsafe fn mass_between(bodies: [b3BodyId; 2], ends: [Pose; 2]) -> f32 {
    let along = (ends[1].translation - ends[0].translation).normalize();
    // SAFETY: the caller vouches for the ids.
    let inverse = |(body, end): (b3BodyId, Pose)| unsafe {
        let lever = (end.translation - from_b3(b3Body_GetWorldCenter(body))).cross(along);
        let b3Matrix3 { cx, cy, cz } = b3Body_GetWorldInverseRotationalInertia(body);
        b3Body_GetInverseMass(body)
            + lever.dot(Vector::from_array([cx, cy, cz].map(|column| from_b3(column).dot(lever))))
    };
    bodies.into_iter().zip(ends).map(inverse).sum::<f32>().recip()
}
