//! Reading objects.

use godot::prelude::*;
use lockjoint_sim::Character;

use super::{LockjointWorld, objects};
use crate::convert::{self, id_list, id_number, record};
use crate::guard::Answer;
use crate::math::{Number, Rotation, Vector};
use crate::shape::{self, Made};

#[godot_api(secondary)]
impl LockjointWorld {
    /// Every object's id, in order.
    #[func]
    fn ids(&self) -> Answer<PackedInt64Array> {
        self.read(|world| Ok(id_list(world.objects().map(|object| object.id()))))
    }

    /// Whether an object exists.
    #[func]
    fn has(&self, id: i64) -> Answer<bool> {
        self.read(|world| Ok(world.object(convert::id(id)).is_some()))
    }

    /// The first object with a name, or 0. A level's objects have their nodes' names.
    #[func]
    fn find(&self, name: GString) -> Answer<i64> {
        self.read(|world| Ok(world.named(&name.to_string()).next().map_or(0, |object| id_number(object.id()))))
    }

    /// All the objects with a name.
    #[func]
    fn find_all(&self, name: GString) -> Answer<PackedInt64Array> {
        self.read(|world| Ok(id_list(world.named(&name.to_string()).map(|object| object.id()))))
    }

    /// Any property that `set_properties` takes.
    #[func]
    fn get_property(&self, id: i64, key: GString) -> Answer<Variant> {
        objects::write(&self.object(id, |object| object.to_object())?, &key.to_string())
    }

    /// One key of an object's `data`, or null. A number comes back as an Fx.
    #[func]
    fn data(&self, id: i64, key: GString) -> Answer<Variant> {
        self.object(id, |object| object.data(&key.to_string()).map(objects::write_data).unwrap_or_default())
    }

    /// An object's name, which may be empty.
    #[func]
    fn name_of(&self, id: i64) -> Answer<GString> {
        self.object(id, |object| object.name().unwrap_or_default().into())
    }

    /// An object's shape.
    #[func]
    fn shape(&self, id: i64) -> Made {
        self.object(id, |object| shape::wrap(object.shape().clone()))?
    }

    /// Of an object's origin.
    #[func]
    fn position(&self, id: i64) -> Answer<Gd<Vector>> {
        self.object(id, |object| Vector::wrap(object.position()))
    }

    /// How an object is turned.
    #[func]
    fn rotation(&self, id: i64) -> Answer<Gd<Rotation>> {
        self.object(id, |object| Rotation::wrap(object.rotation()))
    }

    /// Of an object's centre of mass, in metres a second.
    #[func]
    fn velocity(&self, id: i64) -> Answer<Gd<Vector>> {
        self.object(id, |object| Vector::wrap(object.velocity()))
    }

    /// In degrees a second.
    #[func]
    fn angular_velocity(&self, id: i64) -> Answer<Gd<Vector>> {
        self.object(id, |object| Vector::wrap(object.angular_velocity()))
    }

    /// In kilograms, whether it was given or follows from the density.
    #[func]
    fn mass(&self, id: i64) -> Answer<Gd<Number>> {
        self.object(id, |object| Number::wrap(object.mass()))
    }

    /// Whether a body has fallen asleep.
    #[func]
    fn is_asleep(&self, id: i64) -> Answer<bool> {
        self.object(id, |object| object.is_asleep())
    }

    /// Whether a character stands on something.
    #[func]
    fn is_grounded(&self, id: i64) -> Answer<bool> {
        self.object(id, |object| Character::is_grounded(&object))
    }

    /// What is in a sensor.
    #[func]
    fn sensed(&self, id: i64) -> Answer<PackedInt64Array> {
        self.object(id, |_| ())?;
        self.read(|world| Ok(id_list(world.sensed(convert::id(id)).iter().copied())))
    }

    /// For each of a vehicle's wheels, its `position`, `radius`, `compression`, `steer`, `spin`, `load`, `slip`, and the
    /// `ground` that it is on, or 0, with that ground's `normal`.
    #[func]
    fn wheels(&self, id: i64) -> Answer<Array<VarDictionary>> {
        self.object(id, |_| ())?;
        let wheels = self.read(|world| Ok(world.wheels(convert::id(id))))?;
        let number = Number::wrap;
        Ok(Array::from_iter(wheels.iter().map(|it| {
            record! {
                "position": Vector::wrap(it.pose.position), "radius": number(it.radius),
                "compression": number(it.compression), "steer": number(it.steer), "spin": number(it.spin),
                "load": number(it.load), "slip": number(it.slip),
                "ground": it.ground.map_or(0, id_number), "normal": Vector::wrap(it.normal),
            }
        })))
    }
}
