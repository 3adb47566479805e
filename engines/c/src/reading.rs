//! What the last step left: touches, contacts, and readings of joints and wheels.

use std::ffi::c_char;

use lockjoint_sim::{self as sim, Fx, JointAxis};

use crate::joint;
use crate::math::{Pose, Vec3};
use crate::object::{ObjectId, find, id};
use crate::pointer::{In, Maybe, Out};
use crate::row::Optional;
use crate::status::{Status, give, give_borrowed, give_list};
use crate::world::WorldId;

/// What a touch reports.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum TouchKind {
    /// They pressed on each other, or came within 5 mm.
    Began,
    /// They parted, or one was removed.
    Ended,
    /// One is a sensor, and the other has come to overlap it.
    Entered,
    /// It no longer does, or one was removed.
    Left,
}

/// Two objects began or stopped touching, or one entered or left a sensor.
#[repr(C)]
pub struct Touch {
    /// The lower id.
    pub a: ObjectId,
    /// The higher id.
    pub b: ObjectId,
    pub kind: TouchKind,
    /// Where a touch began. This and the next two are zero for other kinds.
    pub point: Vec3,
    /// From `a` toward `b`.
    pub normal: Vec3,
    /// In N·s.
    pub impulse: Fx,
}

pub fn touches(all: &[sim::Touch]) -> impl Iterator<Item = Touch> {
    all.iter().filter_map(|&sim::Touch { a, b, kind, point, normal, impulse, .. }| {
        let kind = match kind {
            sim::TouchKind::Began => TouchKind::Began,
            sim::TouchKind::Ended => TouchKind::Ended,
            sim::TouchKind::Entered => TouchKind::Entered,
            sim::TouchKind::Left => TouchKind::Left,
            _ => return None,
        };
        Some(Touch { a: a.get(), b: b.get(), kind, point: point.into(), normal: normal.into(), impulse })
    })
}

/// A point at which two objects touch.
#[repr(C)]
pub struct Contact {
    pub a: ObjectId,
    pub b: ObjectId,
    pub point: Vec3,
    /// From `a` toward `b`.
    pub normal: Vec3,
    /// In N·s.
    pub impulse: Fx,
}

/// A joint as the last step left it.
#[repr(C)]
pub struct JointReading {
    /// From its zero, in degrees or metres, if its kind has one position.
    pub position: Optional<Fx>,
    /// A hinge's angle without its whole turns.
    pub wrapped_angle: Optional<Fx>,
    /// How fast its position changes.
    pub speed: Optional<Fx>,
    /// A six-degree-of-freedom joint's position along each axis.
    pub offsets: Vec3,
    /// Its angle about each.
    pub angles: Vec3,
    /// What it bears, in N.
    pub force: Vec3,
    /// In N·m.
    pub torque: Vec3,
}

/// A wheel as the last step left it.
#[repr(C)]
pub struct WheelReading {
    /// Of its centre, in the world, with its steering and roll. Its axle is this pose's X.
    pub pose: Pose,
    pub radius: Fx,
    /// How far it is from fully extended.
    pub compression: Fx,
    /// In degrees.
    pub steer: Fx,
    /// In degrees a second.
    pub spin: Fx,
    /// What it presses on, or 0.
    pub ground: ObjectId,
    pub normal: Vec3,
    /// In N.
    pub load: Fx,
    /// How fast its tread slides, in m/s.
    pub slip: Fx,
}

/// A joint that broke.
#[repr(C)]
pub struct BrokenJoint {
    pub object: ObjectId,
    /// Null for the object's unnamed joint.
    pub name: Maybe<c_char>,
}

/// The joints that broke in a step.
#[repr(C)]
pub struct BrokenJoints {
    pub joints: In<BrokenJoint>,
    pub joints_count: usize,
}

/// Lists the touches that began or ended in the last step.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_touches(
    world: WorldId,
    items: Out<Touch>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || world.read(|world| Ok(touches(world.touches()).collect())))
}

/// Lists every point of contact.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_contacts(
    world: WorldId,
    items: Out<Contact>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    let points = |pair: sim::ContactPair<'_>| {
        let (a, b) = (pair.a().get(), pair.b().get());
        let contact = move |it: sim::ContactPoint| Contact {
            a,
            b,
            point: it.point.into(),
            normal: it.normal.into(),
            impulse: it.impulse,
        };
        pair.points().into_iter().map(contact)
    };
    give_list(items, capacity, count, || world.read(|world| Ok(world.contacts().flat_map(points).collect())))
}

/// The joints that broke in the last step.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_broken_joints(world: WorldId, out: Out<BrokenJoints>) -> Status {
    give_borrowed(out, |given| {
        let broken = world.read(|world| Ok(world.broken_joints().to_vec()))?;
        let broken = Vec::from_iter(broken.into_iter().map(|joint| BrokenJoint {
            object: joint.object.get(),
            name: joint.name.map_or(In::NULL, |name| given.text(&name)),
        }));
        let (joints, joints_count) = given.list(broken);
        Ok(BrokenJoints { joints, joints_count })
    })
}

/// Lists what is inside a sensor.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_sensed(
    world: WorldId,
    object: ObjectId,
    items: Out<ObjectId>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    give_list(items, capacity, count, || {
        world.read(|world| Ok(world.sensed(find(world, object)?.id()).iter().map(|it| it.get()).collect()))
    })
}

/// Where a joint is, and what it bears.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_read_joint(
    world: WorldId,
    object: ObjectId,
    name: Maybe<c_char>,
    out: Out<JointReading>,
) -> Status {
    give(out, || {
        let it = joint::read(world, object, name, |world, joint| world.joint_reading(joint))?;
        let [x, y, z, rx, ry, rz] = JointAxis::ALL.map(|axis| it.axis_position(axis).unwrap_or_default());
        Ok(JointReading {
            position: it.position().into(),
            wrapped_angle: it.wrapped_angle().into(),
            speed: it.speed().into(),
            offsets: Vec3 { x, y, z },
            angles: Vec3 { x: rx, y: ry, z: rz },
            force: it.force().into(),
            torque: it.torque().into(),
        })
    })
}

/// Lists a vehicle's wheels, in the order in which it was given them.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_read_wheels(
    world: WorldId,
    object: ObjectId,
    items: Out<WheelReading>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    let reading = |sim::WheelReading { pose, radius, compression, steer, spin, ground, normal, load, slip, .. }| {
        let (pose, ground, normal) = (pose.into(), ground.map_or(0, sim::ObjectId::get), normal.into());
        WheelReading { pose, radius, compression, steer, spin, ground, normal, load, slip }
    };
    give_list(items, capacity, count, || {
        world.read(|world| find(world, object).map(|_| world.wheels(id(object)).into_iter().map(reading).collect()))
    })
}
