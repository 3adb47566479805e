//! Joints between authored bodies. Each is a component, on an entity of its own or on any other.

use bevy::prelude::*;
use lockjoint_sim::{Fx, Joint, Motor, Pose};

use super::fault::{degrees, number, vector};
use super::placement::Placement;
use crate::convert::ToFixed;

/// What every kind has.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    /// `None` is the world.
    pub body1: Option<Entity>,
    pub body2: Entity,
    anchors: [Option<Vec3>; 2],
    world_anchor: Option<Vec3>,
    /// Its options so far, for `body2`, or the first that was not a number.
    joint: Result<Joint, String>,
    is_custom: bool,
}

impl Definition {
    fn change(mut self, change: impl FnOnce(Joint) -> Result<Joint, String>) -> Self {
        self.joint = self.joint.and_then(change);
        self
    }

    /// The joint as a property of `body2`, or of `body1` if it is `swapped`. The caller sets its `to`.
    ///
    /// `bodies` are where the two are, and `is_tied` says whether the one that does not hold it is an object.
    pub fn to_joint(&self, bodies: [Placement; 2], swapped: bool, is_tied: bool) -> Result<Joint, String> {
        let mut joint = self.joint.clone()?;
        if self.is_custom {
            return if swapped { Err("a `CustomJoint`'s second body must be dynamic".into()) } else { Ok(joint) };
        }
        self.anchors.iter().chain([&self.world_anchor]).flatten().try_for_each(|&it| vector(it, "anchor").map(drop))?;
        let given = [0, 1].map(|at| {
            let local = self.anchors[at].map(|anchor| bodies[at].affine.transform_point3(anchor.as_dvec3()));
            local.or(self.world_anchor.map(|anchor| anchor.as_dvec3()))
        });
        let spans = matches!(joint.kind, lockjoint_sim::JointKind::Rope | lockjoint_sim::JointKind::Spring);
        let unsaid = |at: usize| match given[1 - at] {
            _ if spans => bodies[at].affine.translation,
            other => other.unwrap_or(bodies[1].affine.translation),
        };
        let points = [0, 1].map(|at| given[at].unwrap_or_else(|| unsaid(at)).to_fixed());

        let (own, other) = if swapped { (0, 1) } else { (1, 0) };
        let (pose, frame) = (bodies[own].pose(), if is_tied { bodies[other].pose() } else { Pose::IDENTITY });
        joint.anchor = pose.untransform(points[own]);
        if swapped && !spans && joint.kind != lockjoint_sim::JointKind::Weld {
            let axis = bodies[1].pose().rotation.rotate(joint.axis.unwrap_or(lockjoint_sim::Vec3::Y));
            joint.axis = Some(-pose.rotation.unrotate(axis));
        }
        if spans {
            joint.to_anchor = Some(frame.untransform(points[other]));
            joint.length.get_or_insert((points[0] - points[1]).length());
        } else if points[0] != points[1] {
            let position = frame.untransform(pose.position + points[other] - points[own]);
            joint = joint.zero(Pose::new(position, frame.rotation.conjugate() * pose.rotation));
        }
        Ok(joint)
    }
}

macro_rules! joints {
    ($($(#[$doc:meta])* $name:ident = $joint:expr;)*) => {
        $(
            $(#[$doc])*
            ///
            /// Its limits and targets count from the pose that the bodies start in. If its entity has a `Name` and is not itself a
            /// body, rules find the joint under that name.
            #[derive(Component, Clone, Debug)]
            pub struct $name(Definition);

            impl $name {
                /// Ties `body2` to `body1`. It becomes a property of `body2`, unless only `body1` is dynamic.
                pub fn new(body1: Entity, body2: Entity) -> Self {
                    Self(Definition { body1: Some(body1), ..Self::to_world(body2).0 })
                }

                /// Ties a body to the world.
                pub fn to_world(body: Entity) -> Self {
                    let joint = Ok($joint);
                    Self(Definition { body1: None, body2: body, anchors: [None; 2], world_anchor: None, joint, is_custom: false })
                }

                /// Puts both ends at a point of the world.
                #[must_use]
                pub fn with_anchor(self, point: Vec3) -> Self {
                    Self(Definition { world_anchor: Some(point), ..self.0 })
                }

                /// Puts the first end at a point of `body1`, or of the world.
                #[must_use]
                pub fn with_local_anchor1(mut self, point: Vec3) -> Self {
                    self.0.anchors[0] = Some(point);
                    self
                }

                /// Puts the second end at a point of `body2`.
                #[must_use]
                pub fn with_local_anchor2(mut self, point: Vec3) -> Self {
                    self.0.anchors[1] = Some(point);
                    self
                }

                /// It breaks past this force, in newtons.
                #[must_use]
                pub fn with_break_force(self, force: f32) -> Self {
                    Self(self.0.change(|joint| Ok(joint.break_force(number(force, "breaking force")?))))
                }

                /// Whether the two bodies collide. By default they do only on a [`DistanceJoint`].
                #[must_use]
                pub fn with_collision(self, collide: bool) -> Self {
                    Self(self.0.change(|joint| Ok(joint.collide(collide))))
                }
            }
        )*

        /// Every joint, with the entity that it is on.
        pub(super) fn find_joints(world: &mut World) -> Vec<(Entity, Definition)> {
            let mut joints = Vec::new();
            $(joints.extend(world.query::<(Entity, &$name)>().iter(world).map(|(on, joint)| (on, joint.0.clone())));)*
            joints.extend(world.query::<(Entity, &CustomJoint)>().iter(world).map(|(on, joint)| (on, joint.0.clone())));
            joints
        }
    };
}

joints! {
    /// A hinge. An end that is not given is where the other is, and with neither they are at the origin of `body2`.
    RevoluteJoint = Joint::hinge().axis(lockjoint_sim::Vec3::Z);
    /// A slider. Its ends are as a [`RevoluteJoint`]'s.
    PrismaticJoint = Joint::slider().axis(lockjoint_sim::Vec3::X);
    /// A ball and socket. Its ends are as a [`RevoluteJoint`]'s.
    SphericalJoint = Joint::ball();
    /// A weld. With no ends given, it holds the bodies as they were placed.
    FixedJoint = Joint::weld();
    /// A rope, as long as its ends are apart at the start, or a spring. An end that is not given is at its body's origin.
    DistanceJoint = Joint::rope();
}

/// Any of the simulation's joints, in its own units: a gear, a winch or six degrees of freedom.
#[derive(Component, Clone, Debug)]
pub struct CustomJoint(Definition);

impl CustomJoint {
    /// Gives `body2` this joint. Its `to` becomes `body1`, or with `None` the world.
    pub fn new(body1: impl Into<Option<Entity>>, body2: Entity, joint: Joint) -> Self {
        let definition = FixedJoint::to_world(body2).0;
        Self(Definition { body1: body1.into(), joint: Ok(joint), is_custom: true, ..definition })
    }
}

macro_rules! options {
    ($name:ident: $($(#[$doc:meta])* $method:ident($joint:ident, $($given:ident: $ty:ty),*) = $changed:expr;)*) => {
        impl $name {$(
            $(#[$doc])*
            #[must_use]
            pub fn $method(self, $($given: $ty),*) -> Self {
                Self(self.0.change(|$joint| Ok($changed)))
            }
        )*}
    };
}

fn drive(joint: Joint, motor: Motor, most: f32) -> Result<Joint, String> {
    let force = number(most, "motor's ceiling")?;
    Ok(if force == Fx::MAX { joint.motor(motor) } else { joint.motor(motor).force(force) })
}

options! { RevoluteJoint:
    /// In the frame of `body2`. It is Z by default.
    with_hinge_axis(joint, axis: Vec3) = joint.axis(vector(axis, "axis")?);
    /// In radians.
    with_angle_limits(joint, min: f32, max: f32) = joint.limits(degrees(min, "limit")?, degrees(max, "limit")?);
    /// A motor that turns it at this many radians a second. Its torque may be infinite.
    with_motor_speed(joint, speed: f32, max_torque: f32) = drive(joint, Motor::speed(degrees(speed, "speed")?), max_torque)?;
    /// A motor that turns it to this angle.
    with_motor_target(joint, angle: f32, max_torque: f32) = drive(joint, Motor::target(degrees(angle, "target")?), max_torque)?;
    /// The torque that it resists turning with.
    with_friction(joint, torque: f32) = joint.friction(number(torque, "friction")?);
}

options! { PrismaticJoint:
    /// In the frame of `body2`. It is X by default.
    with_slider_axis(joint, axis: Vec3) = joint.axis(vector(axis, "axis")?);
    /// In metres.
    with_limits(joint, min: f32, max: f32) = joint.limits(number(min, "limit")?, number(max, "limit")?);
    /// A motor that moves it at this speed. Its force may be infinite.
    with_motor_speed(joint, speed: f32, max_force: f32) = drive(joint, Motor::speed(number(speed, "speed")?), max_force)?;
    /// A motor that moves it to this offset.
    with_motor_target(joint, offset: f32, max_force: f32) = drive(joint, Motor::target(number(offset, "target")?), max_force)?;
    /// The force that it resists sliding with.
    with_friction(joint, force: f32) = joint.friction(number(force, "friction")?);
}

options! { SphericalJoint:
    /// In the frame of `body2`. It is Y by default.
    with_twist_axis(joint, axis: Vec3) = joint.axis(vector(axis, "axis")?);
    /// How far that axis may lean, in radians.
    with_swing_limit(joint, angle: f32) = joint.swing(degrees(angle, "limit")?);
    /// How far the body may turn about it, in radians.
    with_twist_limits(joint, min: f32, max: f32) = joint.limits(degrees(min, "limit")?, degrees(max, "limit")?);
    /// The torque that it resists turning with.
    with_friction(joint, torque: f32) = joint.friction(number(torque, "friction")?);
}

options! { DistanceJoint:
    /// The rope's reach, or the spring's length at rest.
    with_length(joint, length: f32) = joint.length(number(length, "length")?);
    /// Makes it a spring, in N/m and N·s/m.
    with_spring(joint, stiffness: f32, damping: f32) = {
        let mut spring = joint.stiffness(number(stiffness, "stiffness")?).damping(number(damping, "damping")?);
        spring.kind = lockjoint_sim::JointKind::Spring;
        spring
    };
}
