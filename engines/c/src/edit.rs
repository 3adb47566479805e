//! Pushing and carrying objects. Vectors and points are in the world's frame.

use lockjoint_sim::Edit;

use crate::math::{Pose, Vec3};
use crate::object::{ObjectId, id};
use crate::status::Status;
use crate::world::WorldId;

/// An impulse in N·s, at the centre of mass. Only a dynamic object feels it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_impulse(world: WorldId, object: ObjectId, impulse: Vec3) -> Status {
    world.apply(|| Ok(Edit::Impulse(id(object), impulse.sim(), None)))
}

/// An impulse at a point in the world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_impulse_at(world: WorldId, object: ObjectId, impulse: Vec3, point: Vec3) -> Status {
    world.apply(|| Ok(Edit::Impulse(id(object), impulse.sim(), Some(point.sim()))))
}

/// An angular impulse in N·m·s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_angular_impulse(world: WorldId, object: ObjectId, impulse: Vec3) -> Status {
    world.apply(|| Ok(Edit::AngularImpulse(id(object), impulse.sim())))
}

/// A force in N throughout the next step, at the centre of mass. Forces add up.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_force(world: WorldId, object: ObjectId, force: Vec3) -> Status {
    world.apply(|| Ok(Edit::Force(id(object), force.sim(), None)))
}

/// A force at a point in the world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_force_at(world: WorldId, object: ObjectId, force: Vec3, point: Vec3) -> Status {
    world.apply(|| Ok(Edit::Force(id(object), force.sim(), Some(point.sim()))))
}

/// A torque in N·m throughout the next step.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_apply_torque(world: WorldId, object: ObjectId, torque: Vec3) -> Status {
    world.apply(|| Ok(Edit::Torque(id(object), torque.sim())))
}

/// Moves an object, and carries its joints to the world along.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_carry(world: WorldId, object: ObjectId, pose: Pose) -> Status {
    world.apply(|| Ok(Edit::Carry(id(object), pose.sim())))
}

/// Moves an object, and with it every dynamic body that joints lead to.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_carry_mechanism(world: WorldId, object: ObjectId, pose: Pose) -> Status {
    world.apply(|| Ok(Edit::CarryMechanism(id(object), pose.sim())))
}
