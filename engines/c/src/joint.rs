//! Joints. One is a property of the object that it holds, under a name or, with a null name, as its unnamed joint.

use std::ffi::c_char;

use lockjoint_sim::{self as sim, AxisOptions, Drive, Edit, Fx, Joint, JointAxis};
use strum_macros::FromRepr;

use crate::math::{Pose, Quat, Vec3};
use crate::object::{ObjectId, find, id, optional_id};
use crate::pointer::{In, Maybe, Out, Raw};
use crate::row::Optional;
use crate::status::{Result, Status, give};
use crate::world::WorldId;

/// The type of a joint, by what it leaves free.
#[repr(u32)]
#[derive(Clone, Copy, FromRepr)]
pub enum JointKind {
    /// Turning about the axis.
    Hinge,
    /// Moving along the axis.
    Slider,
    /// All turning about the anchor.
    Ball,
    /// Nothing.
    Weld,
    /// Everything, while the two ends are within the length.
    Rope,
    /// Everything, pulled toward the length.
    Spring,
    /// Everything, but the object's unnamed hinge or slider keeps in step with that of `to`.
    Gear,
    /// The axes that are set free.
    SixDof,
}

/// What a motor aims for.
#[repr(u32)]
#[derive(Clone, Copy, FromRepr)]
pub enum MotorKind {
    /// There is no motor.
    None,
    /// To keep moving at `value`, in degrees or metres a second.
    Speed,
    /// To hold a hinge or a slider at `value`.
    Target,
    /// To hold a ball at `rotation` from its zero.
    Rotation,
    /// To keep a ball turning at `spin`, in degrees a second.
    Spin,
}

/// What drives a joint. Zeros are no motor.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Motor {
    pub kind: Raw<MotorKind>,
    pub value: Fx,
    pub rotation: Quat,
    pub spin: Vec3,
    /// Makes a target pull like a spring: N/m on a slider, and otherwise N·m for each degree.
    pub stiffness: Optional<Fx>,
    /// That spring's damping.
    pub damping: Optional<Fx>,
}

/// One axis of a six-degree-of-freedom joint. Zeros lock it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JointAxisDef {
    pub is_free: bool,
    pub min: Optional<Fx>,
    pub max: Optional<Fx>,
    pub motor: Motor,
    /// The motor's ceiling.
    pub force: Optional<Fx>,
}

/// A joint. An option that is not set takes its default, and one that its kind does not have is refused.
#[repr(C)]
pub struct JointDef {
    pub kind: Raw<JointKind>,
    /// The other object, or 0 for the world.
    pub to: ObjectId,
    /// The joint's point, in the object's own frame.
    pub anchor: Vec3,
    /// In the object's own frame. Up by default.
    pub axis: Optional<Vec3>,
    /// The lower limit, from the zero: degrees, or metres on a slider. On a ball it limits twist.
    pub min: Optional<Fx>,
    /// The upper limit.
    pub max: Optional<Fx>,
    /// Half the angle of the cone that a ball's axis stays in.
    pub swing: Optional<Fx>,
    /// On a rope it is a winch.
    pub motor: Motor,
    /// The motor's ceiling, in N·m or N. Unlimited by default.
    pub force: Optional<Fx>,
    /// A rope's reach or a spring's rest length. 1 m by default.
    pub length: Optional<Fx>,
    /// A spring's. 50 N/m by default.
    pub stiffness: Optional<Fx>,
    /// A spring's. 5 N·s/m by default.
    pub damping: Optional<Fx>,
    /// The rate at which its free motion decays, per second.
    pub drag: Optional<Fx>,
    /// The far end of a rope or a spring, in the frame of `to`.
    pub to_anchor: Optional<Vec3>,
    /// Whether the two objects collide. By default they do only on a rope or a spring.
    pub collide: Optional<bool>,
    /// The force, in N, past which it is removed.
    pub break_force: Optional<Fx>,
    /// The torque, in N·m, past which it is removed.
    pub break_torque: Optional<Fx>,
    /// The object's pose in the frame of `to` that limits and targets count from: by default, its present one. Unset it when
    /// giving another `to` to a joint that was read back.
    pub zero: Optional<Pose>,
    /// A hinge's whole turns from its zero.
    pub turns: i32,
    /// The torque or force that a hinge, a slider or a ball resists its free motion with.
    pub friction: Optional<Fx>,
    /// How far a gear's object moves for each degree or metre that `to` does. 1 by default.
    pub ratio: Optional<Fx>,
    /// A six-degree-of-freedom joint's motion along X. The next five are along Y and Z, and about each.
    pub x: JointAxisDef,
    pub y: JointAxisDef,
    pub z: JointAxisDef,
    pub rx: JointAxisDef,
    pub ry: JointAxisDef,
    pub rz: JointAxisDef,
}

impl Motor {
    fn to_sim(self) -> Result<Option<sim::Motor>> {
        let mut motor = match self.kind.read(MotorKind::from_repr)? {
            MotorKind::None => return Ok(None),
            MotorKind::Speed => sim::Motor::speed(self.value),
            MotorKind::Target => sim::Motor::target(self.value),
            MotorKind::Rotation => sim::Motor::rotation(self.rotation.sim()),
            MotorKind::Spin => sim::Motor::spin(self.spin.sim()),
        };
        (motor.stiffness, motor.damping) = (self.stiffness.get(), self.damping.get());
        Ok(Some(motor))
    }

    fn of(motor: Option<sim::Motor>) -> Self {
        let (mut kind, mut value, mut rotation, mut spin) =
            (MotorKind::None, Fx::ZERO, sim::Quat::IDENTITY, sim::Vec3::ZERO);
        match motor.map(|motor| motor.drive) {
            Some(Drive::Speed(it)) => (kind, value) = (MotorKind::Speed, it),
            Some(Drive::Target(it)) => (kind, value) = (MotorKind::Target, it),
            Some(Drive::Rotation(it)) => (kind, rotation) = (MotorKind::Rotation, it),
            Some(Drive::Spin(it)) => (kind, spin) = (MotorKind::Spin, it),
            _ => {}
        }
        let (stiffness, damping) = (motor.and_then(|it| it.stiffness).into(), motor.and_then(|it| it.damping).into());
        Self { kind: Raw::new(kind as u32), value, rotation: rotation.into(), spin: spin.into(), stiffness, damping }
    }
}

/// Both conversions, from one list of the options that differ only in how they are left out.
macro_rules! conversions {
    ($($option:ident),*) => {
        impl JointDef {
            fn to_sim(&self) -> Result<Joint> {
                let mut joint = Joint::new(sim::JointKind::ALL[self.kind.read(JointKind::from_repr)? as usize]);
                $(joint.$option = self.$option.get();)*
                (joint.to, joint.anchor, joint.turns) = (optional_id(self.to), self.anchor.sim(), self.turns);
                joint.motor = self.motor.to_sim()?;
                let axes = JointAxis::ALL.into_iter().zip([self.x, self.y, self.z, self.rx, self.ry, self.rz]);
                for (axis, def) in axes.filter(|(_, def)| def.is_free) {
                    let options: &mut AxisOptions = joint.axes.entry(axis).or_default();
                    (options.min, options.max, options.force) = (def.min.get(), def.max.get(), def.force.get());
                    options.motor = def.motor.to_sim()?;
                }
                Ok(joint)
            }

            fn of(joint: &Joint) -> Self {
                let [x, y, z, rx, ry, rz] = JointAxis::ALL.map(|axis| {
                    let AxisOptions { min, max, motor, force, .. } = joint.axes.get(&axis).cloned().unwrap_or_default();
                    let (is_free, motor) = (joint.axes.contains_key(&axis), Motor::of(motor));
                    JointAxisDef { is_free, min: min.into(), max: max.into(), motor, force: force.into() }
                });
                Self {
                    kind: Raw::new(joint.kind as u32),
                    to: joint.to.map_or(0, sim::ObjectId::get),
                    anchor: joint.anchor.into(),
                    motor: Motor::of(joint.motor),
                    turns: joint.turns,
                    $($option: joint.$option.into(),)*
                    x, y, z, rx, ry, rz,
                }
            }
        }
    };
}

conversions! {
    axis, min, max, swing, force, length, stiffness, damping, drag, to_anchor, collide, break_force, break_torque, zero,
    friction, ratio
}

fn joint_id(object: ObjectId, name: Maybe<c_char>) -> Result<sim::JointId> {
    Ok(sim::JointId { object: id(object), name: name.optional_text("name")?.map(Into::into) })
}

pub fn read<T>(
    world: WorldId,
    object: ObjectId,
    name: Maybe<c_char>,
    body: impl FnOnce(&sim::World, sim::JointId) -> Option<T>,
) -> Result<T> {
    world.read(|world| {
        find(world, object)?;
        Ok(body(world, joint_id(object, name)?).ok_or(sim::Error::NoSuchJoint(id(object)))?)
    })
}

/// A hinge to the world at the object's origin, with no option set.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_joint_def() -> JointDef {
    JointDef::of(&Joint::hinge())
}

/// Sets one of an object's joints, and makes the object dynamic. A null name is its unnamed joint.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_joint(
    world: WorldId,
    object: ObjectId,
    def: In<JointDef>,
    name: Maybe<c_char>,
) -> Status {
    world.apply(|| Ok(Edit::SetJoint(joint_id(object, name)?, def.get("def")?.to_sim()?.into())))
}

/// Replaces a joint's options. Its zero and its turns are kept, so its kind and its `to` must be too.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_update_joint(
    world: WorldId,
    object: ObjectId,
    def: In<JointDef>,
    name: Maybe<c_char>,
) -> Status {
    world.apply(|| Ok(Edit::UpdateJoint(joint_id(object, name)?, def.get("def")?.to_sim()?.into())))
}

/// Changes a joint's motor alone.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_motor(
    world: WorldId,
    object: ObjectId,
    motor: In<Motor>,
    name: Maybe<c_char>,
) -> Status {
    world.apply(|| Ok(Edit::SetMotor(joint_id(object, name)?, motor.get("motor")?.to_sim()?)))
}

/// Removes a joint, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_clear_joint(world: WorldId, object: ObjectId, name: Maybe<c_char>) -> Status {
    world.apply(|| Ok(Edit::ClearJoint(joint_id(object, name)?)))
}

/// Whether an object has a joint under this name.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_has_joint(world: WorldId, object: ObjectId, name: Maybe<c_char>, out: Out<bool>) -> Status {
    give(out, || read(world, object, name, |world, joint| Some(world.joint(joint).is_some())))
}

/// Reads a joint back.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_joint(
    world: WorldId,
    object: ObjectId,
    name: Maybe<c_char>,
    out: Out<JointDef>,
) -> Status {
    give(out, || read(world, object, name, |world, joint| world.joint(joint).as_ref().map(JointDef::of)))
}
