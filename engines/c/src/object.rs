//! Objects: making, finding and removing them, and what they have beside the table of properties.

use std::ffi::c_char;

use lockjoint_sim::table::{Datum, Typed};
use lockjoint_sim::{self as sim, Edit, Fx, ObjectRef, Property, Spawner};

use crate::math::{Pose, Vec3};
use crate::pointer::{In, Out};
use crate::properties::ObjectDef;
use crate::row::Row;
use crate::shape::ShapeId;
use crate::status::{Result, Status, give, give_borrowed, give_list};
use crate::value::Value;
use crate::world::WorldId;

/// An object. Its number is the same on every machine, and a world never gives it out twice. 0 is no object.
pub type ObjectId = u64;

pub fn id(object: ObjectId) -> sim::ObjectId {
    sim::ObjectId::new(object)
}

pub fn optional_id(object: ObjectId) -> Option<sim::ObjectId> {
    (object != 0).then_some(id(object))
}

pub fn find(world: &sim::World, object: ObjectId) -> Result<ObjectRef<'_>> {
    Ok(world.object(id(object)).ok_or(sim::Error::NoSuchObject(id(object)))?)
}

fn read<T>(world: WorldId, object: ObjectId, out: Out<T>, body: impl FnOnce(ObjectRef<'_>) -> T) -> Status {
    give(out, || world.read(|world| find(world, object).map(body)))
}

/// What rules read in every tick is read without copying the rest of the object.
fn datum(object: ObjectRef<'_>, key: &str) -> Datum {
    match key {
        "position" => object.position().to_datum(),
        "rotation" => object.rotation().to_datum(),
        "velocity" => object.velocity().to_datum(),
        "angular_velocity" => object.angular_velocity().to_datum(),
        "controls" => object.controls().to_datum(),
        _ => object.to_object().datum(key),
    }
}

pub fn get<T: Row>(world: WorldId, object: ObjectId, key: &str, out: Out<T>) -> Status {
    give_borrowed(out, |given| world.read(|world| Ok(T::from_datum(datum(find(world, object)?, key), given))))
}

pub fn set(world: WorldId, object: ObjectId, key: &str, value: &impl Row) -> Status {
    world.apply(|| Ok(Edit::Set(id(object), value.to_property(key)?)))
}

/// Adds an object.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_spawn(world: WorldId, def: In<ObjectDef>, out: Out<ObjectId>) -> Status {
    give(out, || world.edit(|world| Ok(world.spawn(def.get("def")?.to_object()?)?.get())))
}

/// Adds an object under a player's own range of ids, so that it keeps its id when another player's spawn arrives late.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_spawn_for(world: WorldId, player: u8, def: In<ObjectDef>, out: Out<ObjectId>) -> Status {
    give(out, || world.edit(|world| Ok(world.spawn_as(Spawner::player(player), def.get("def")?.to_object()?)?.get())))
}

/// Removes an object, what is mounted on it, and the joints that are tied to those.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_remove(world: WorldId, object: ObjectId) -> Status {
    world.apply(|| Ok(Edit::Remove(id(object))))
}

/// Whether the world has this object.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_exists(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    give(out, || world.read(|world| Ok(world.object(id(object)).is_some())))
}

/// The first object with this name, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_find(world: WorldId, name: In<c_char>, out: Out<ObjectId>) -> Status {
    give(out, || world.read(|world| Ok(world.named(name.text("name")?).next().map_or(0, |it| it.id().get()))))
}

/// An object, and where it is.
#[repr(C)]
pub struct ObjectPose {
    pub object: ObjectId,
    pub pose: Pose,
}

/// Lists every object with its pose, in the order of their ids.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_get_poses(
    world: WorldId,
    items: Out<ObjectPose>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    let pose = |it: ObjectRef<'_>| ObjectPose { object: it.id().get(), pose: it.pose().into() };
    give_list(items, capacity, count, || world.read(|world| Ok(world.objects().map(pose).collect())))
}

/// All of an object's properties. Its `shape` is a new handle, which the caller destroys.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_def(world: WorldId, object: ObjectId, out: Out<ObjectDef>) -> Status {
    give_borrowed(out, |given| {
        let object = world.read(|world| Ok(find(world, object)?.to_object()))?;
        Ok(ObjectDef::from_object(&object, ShapeId::new(object.shape.clone()), given))
    })
}

/// A new handle to an object's shape, which the caller destroys.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_shape(world: WorldId, object: ObjectId, out: Out<ShapeId>) -> Status {
    read(world, object, out, |object| ShapeId::new(object.shape().clone()))
}

/// Gives an object another shape.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_shape(world: WorldId, object: ObjectId, shape: ShapeId) -> Status {
    world.apply(|| Ok(Edit::Set(id(object), Property::Shape(shape.get()?))))
}

/// An object's position and rotation.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_pose(world: WorldId, object: ObjectId, out: Out<Pose>) -> Status {
    read(world, object, out, |object| object.pose().into())
}

/// The mass that an object has, whether that was set or follows from its density.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_measure_mass(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    read(world, object, out, |object| object.mass())
}

/// Where an object's centre of mass is, in the world.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_measure_centre(world: WorldId, object: ObjectId, out: Out<Vec3>) -> Status {
    read(world, object, out, |object| object.centre_of_mass().into())
}

/// Whether an object is asleep.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_is_asleep(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    read(world, object, out, |object| object.is_asleep())
}

/// Whether a character stands on something.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_is_grounded(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    read(world, object, out, |object| sim::Character::is_grounded(&object))
}

/// Whether a character is being crushed.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_is_squeezed(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    read(world, object, out, |object| sim::Character::is_squeezed(&object))
}

/// One of the game's own properties of an object. A key that it does not have gives a value of no kind.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_data(world: WorldId, object: ObjectId, key: In<c_char>, out: Out<Value>) -> Status {
    give_borrowed(out, |given| {
        world.read(|world| Ok(Value::of_data(find(world, object)?.data(key.text("key")?), given)))
    })
}

/// Sets one to a bool, a number, a vector or text. A value of no kind removes it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_data(world: WorldId, object: ObjectId, key: In<c_char>, value: Value) -> Status {
    world.apply(|| Ok(Edit::Set(id(object), Property::Data(key.text("key")?.into(), value.to_data()?))))
}
