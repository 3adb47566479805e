//! Generated from the table of properties by `engines/c/check generate`.

use std::ffi::c_char;

use lockjoint_sim::table::Datum;
use lockjoint_sim::{self as sim, Fx};

use crate::math::{Quat, Vec3};
use crate::object::{self, ObjectId};
use crate::pointer::{Given, In, Maybe, Out, Raw};
use crate::row::{Axes, BodyKind, Optional, Row, fields_of, list_from_datum, list_to_datum};
use crate::shape::ShapeId;
use crate::status::{Result, Status};
use crate::world::WorldId;

/// What holds for a whole world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Settings {
    /// Steps a second, from 20 to 240. 60 by default.
    pub tick_rate: u32,
    /// The acceleration of a falling body. 9.81 m/s² along −Y by default. Unit: m/s².
    pub gravity: Vec3,
    /// Whether islands at rest fall asleep. They do by default.
    pub sleep: bool,
}

impl Row for Settings {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("tick_rate", self.tick_rate.to_datum("tick_rate")?),
            ("gravity", self.gravity.to_datum("gravity")?),
            ("sleep", self.sleep.to_datum("sleep")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Settings>(datum);
        let tick_rate = Row::from_datum(next(), given);
        let gravity = Row::from_datum(next(), given);
        let sleep = Row::from_datum(next(), given);
        Self { tick_rate, gravity, sleep, }
    }
}

/// The default settings.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_settings() -> Settings {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// What a piece of a shape has in place of its object's own properties.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Material {
    /// For the game: to choose a footstep's sound, or a tyre's mark.
    pub name: Maybe<c_char>,
    /// In place of the object's friction.
    pub friction: Optional<Fx>,
    /// In place of the object's restitution.
    pub restitution: Optional<Fx>,
    /// In place of the object's density. Only a compound's part has any use for it. Unit: kg/m³.
    pub density: Optional<Fx>,
}

impl Row for Material {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("name", self.name.to_datum("name")?),
            ("friction", self.friction.to_datum("friction")?),
            ("restitution", self.restitution.to_datum("restitution")?),
            ("density", self.density.to_datum("density")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Material>(datum);
        let name = Row::from_datum(next(), given);
        let friction = Row::from_datum(next(), given);
        let restitution = Row::from_datum(next(), given);
        let density = Row::from_datum(next(), given);
        Self { name, friction, restitution, density, }
    }
}

/// The default material.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_material() -> Material {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// What drives it, if it is a vehicle or a character.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Controls {
    /// On each of a vehicle's driven wheels. Unit: N·m.
    pub torque: Fx,
    /// On each of a vehicle's wheels. Unit: N·m.
    pub brake: Fx,
    /// The angle of a vehicle's steered wheels. A positive one turns it toward its +X. Unit: degrees.
    pub steer: Fx,
    /// The velocity that a character wants over the ground, in the world's frame. Unit: m/s.
    pub walk: Vec3,
    /// The speed at which a character leaves the ground. It is spent when that happens. Unit: m/s.
    pub jump: Fx,
}

impl Row for Controls {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("torque", self.torque.to_datum("torque")?),
            ("brake", self.brake.to_datum("brake")?),
            ("steer", self.steer.to_datum("steer")?),
            ("walk", self.walk.to_datum("walk")?),
            ("jump", self.jump.to_datum("jump")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Controls>(datum);
        let torque = Row::from_datum(next(), given);
        let brake = Row::from_datum(next(), given);
        let steer = Row::from_datum(next(), given);
        let walk = Row::from_datum(next(), given);
        let jump = Row::from_datum(next(), given);
        Self { torque, brake, steer, walk, jump, }
    }
}

/// The default controls.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_controls() -> Controls {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// Makes a capsule a character, which the step drives by its `controls`. With a `mass`, blows, joints and other characters move it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Character {
    /// The steepest ground that it stands on. Unit: degrees.
    pub max_slope: Fx,
    /// The highest step that it walks up. Unit: m.
    pub step_height: Fx,
    /// The deepest step that it walks down without falling. Unit: m.
    pub snap_distance: Fx,
    /// How quickly it starts, stops and turns on the ground. Unit: m/s².
    pub acceleration: Fx,
    /// How quickly it steers in the air. Unit: m/s².
    pub air_acceleration: Fx,
    /// The most force that it pushes or pulls with. Unit: N.
    pub strength: Fx,
}

impl Row for Character {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("max_slope", self.max_slope.to_datum("max_slope")?),
            ("step_height", self.step_height.to_datum("step_height")?),
            ("snap_distance", self.snap_distance.to_datum("snap_distance")?),
            ("acceleration", self.acceleration.to_datum("acceleration")?),
            ("air_acceleration", self.air_acceleration.to_datum("air_acceleration")?),
            ("strength", self.strength.to_datum("strength")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Character>(datum);
        let max_slope = Row::from_datum(next(), given);
        let step_height = Row::from_datum(next(), given);
        let snap_distance = Row::from_datum(next(), given);
        let acceleration = Row::from_datum(next(), given);
        let air_acceleration = Row::from_datum(next(), given);
        let strength = Row::from_datum(next(), given);
        Self { max_slope, step_height, snap_distance, acceleration, air_acceleration, strength, }
    }
}

/// The default character.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_character() -> Character {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// One of the wheels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Wheel {
    /// Its centre in the vehicle's frame, with its spring fully extended. Unit: m.
    pub position: Vec3,
    /// Of its tyre, which meets the ground as a ball would. Unit: m.
    pub radius: Fx,
    /// How far it can rise before it meets a rigid stop. Unit: m.
    pub travel: Fx,
    /// Of its spring. Unit: N/m.
    pub stiffness: Fx,
    /// Of its damper. Unit: N·s/m.
    pub damping: Fx,
    /// Its friction against a surface of friction 1. It multiplies the friction of any other.
    pub grip: Fx,
    /// Whether the controls' `torque` turns it.
    pub driven: bool,
    /// Whether the controls' `steer` turns it.
    pub steers: bool,
}

impl Row for Wheel {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("position", self.position.to_datum("position")?),
            ("radius", self.radius.to_datum("radius")?),
            ("travel", self.travel.to_datum("travel")?),
            ("stiffness", self.stiffness.to_datum("stiffness")?),
            ("damping", self.damping.to_datum("damping")?),
            ("grip", self.grip.to_datum("grip")?),
            ("driven", self.driven.to_datum("driven")?),
            ("steers", self.steers.to_datum("steers")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Wheel>(datum);
        let position = Row::from_datum(next(), given);
        let radius = Row::from_datum(next(), given);
        let travel = Row::from_datum(next(), given);
        let stiffness = Row::from_datum(next(), given);
        let damping = Row::from_datum(next(), given);
        let grip = Row::from_datum(next(), given);
        let driven = Row::from_datum(next(), given);
        let steers = Row::from_datum(next(), given);
        Self { position, radius, travel, stiffness, damping, grip, driven, steers, }
    }
}

/// The default wheel.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_wheel() -> Wheel {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// Wheels that carry it, if it is dynamic.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Vehicle {
    /// In the order in which they are read back.
    pub wheels: In<Wheel>,
    pub wheels_count: usize,
}

impl Row for Vehicle {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(Datum::Record(vec![
            ("wheels", list_to_datum(&self.wheels, self.wheels_count, "wheels")?),
        ]))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        let mut next = fields_of::<sim::Vehicle>(datum);
        let (wheels, wheels_count) = list_from_datum(next(), given);
        Self { wheels, wheels_count, }
    }
}

/// The default vehicle.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_vehicle() -> Vehicle {
    Row::from_datum(Datum::Nothing, &mut Given::default())
}

/// What an object is spawned from. Its joints and its data are set afterwards.
#[repr(C)]
pub struct ObjectDef {
    /// Its geometry.
    pub shape: ShapeId,
    /// A label for people and scripts. Names may repeat.
    pub name: Maybe<c_char>,
    /// Of its origin. Setting it leaves joints to the world where they are. Unit: m.
    pub position: Vec3,
    /// Its orientation.
    pub rotation: Quat,
    /// What moves it. Static by default. An object with a joint or a `character` is always dynamic.
    pub kind: Raw<BodyKind>,
    /// In kilograms. Without it, the mass follows from the density. Unit: kg.
    pub mass: Optional<Fx>,
    /// Its mass for each cubic metre. 1000 kg by default. Unit: kg/m³.
    pub density: Fx,
    /// Of its centre of mass, in metres a second, in the world's frame. Unit: m/s.
    pub velocity: Vec3,
    /// In degrees a second, in the world's frame. Unit: °/s.
    pub angular_velocity: Vec3,
    /// Mixed with the other object's by geometric mean. 0.5 by default.
    pub friction: Fx,
    /// How much it bounces: from 0, the default, to 1. The larger of the two objects' counts.
    pub restitution: Fx,
    /// The rate at which velocity decays, per second. Unit: 1/s.
    pub linear_damping: Fx,
    /// The rate at which angular velocity decays, per second. Unit: 1/s.
    pub angular_damping: Fx,
    /// Multiplies gravity.
    pub gravity_scale: Fx,
    /// If false, the object touches nothing.
    pub collide: bool,
    /// The layers that it is on, one bit each. The first by default.
    pub layers: u32,
    /// The layers that it meets. Two objects meet if each one's `layers` meet the other's `mask`. All by default.
    pub mask: u32,
    /// If false, the object keeps its island awake.
    pub can_sleep: bool,
    /// Source text for the authority to run. The simulation only stores it.
    pub script: Maybe<c_char>,
    /// If true, it pushes nothing and nothing pushes it. It reports the dynamic and kinematic objects that enter and leave.
    pub sensor: bool,
    /// Has it swept against moving objects even in an island of over 128 bodies, where others are swept only against static ones. A smaller island needs no such flag.
    pub continuous: bool,
    /// The world's axes along which a dynamic body's centre is kept from moving.
    pub locked_position: Axes,
    /// The world's axes about which a dynamic body is kept from turning.
    pub locked_rotation: Axes,
    /// The torque that resists rolling, over the pressing force and the body's radius. 0 by default; 0.01 suits a hard floor, and 0.1 grass. The larger of the two objects' counts.
    pub rolling_resistance: Fx,
    /// A dynamic body's centre of mass, in its own frame, in place of its shape's. A low one keeps a car on its wheels. Unit: m.
    pub centre_of_mass: Optional<Vec3>,
    /// A dynamic body's moments of inertia about its own three axes through its centre of mass, in place of its shape's. Unit: kg·m².
    pub inertia: Optional<Vec3>,
    /// What touches it is dragged as if its surface moved at this velocity, in its own frame: a conveyor. Unit: m/s.
    pub surface_velocity: Vec3,
    /// A direction in its own frame, of any length. It is solid only to what comes from that side.
    pub one_way: Optional<Vec3>,
    /// What drives it, if it is a vehicle or a character.
    pub controls: Controls,
    /// Makes a capsule a character, which the step drives by its `controls`. With a `mass`, blows, joints and other characters move it.
    pub character: Optional<Character>,
    /// Wheels that carry it, if it is dynamic.
    pub vehicle: Optional<Vehicle>,
    /// Makes it a part of the object that its unnamed joint ties it to. It goes along when that one is put somewhere, is removed with it, and as a sensor does not notice it.
    pub mounted: bool,
}

impl ObjectDef {
    pub fn to_object(&self) -> Result<sim::Object> {
        let mut object = sim::Object::new(self.shape.get()?);
        object.set(self.name.to_property("name")?);
        object.set(self.position.to_property("position")?);
        object.set(self.rotation.to_property("rotation")?);
        object.set(self.kind.to_property("kind")?);
        object.set(self.mass.to_property("mass")?);
        object.set(self.density.to_property("density")?);
        object.set(self.velocity.to_property("velocity")?);
        object.set(self.angular_velocity.to_property("angular_velocity")?);
        object.set(self.friction.to_property("friction")?);
        object.set(self.restitution.to_property("restitution")?);
        object.set(self.linear_damping.to_property("linear_damping")?);
        object.set(self.angular_damping.to_property("angular_damping")?);
        object.set(self.gravity_scale.to_property("gravity_scale")?);
        object.set(self.collide.to_property("collide")?);
        object.set(self.layers.to_property("layers")?);
        object.set(self.mask.to_property("mask")?);
        object.set(self.can_sleep.to_property("can_sleep")?);
        object.set(self.script.to_property("script")?);
        object.set(self.sensor.to_property("sensor")?);
        object.set(self.continuous.to_property("continuous")?);
        object.set(self.locked_position.to_property("locked_position")?);
        object.set(self.locked_rotation.to_property("locked_rotation")?);
        object.set(self.rolling_resistance.to_property("rolling_resistance")?);
        object.set(self.centre_of_mass.to_property("centre_of_mass")?);
        object.set(self.inertia.to_property("inertia")?);
        object.set(self.surface_velocity.to_property("surface_velocity")?);
        object.set(self.one_way.to_property("one_way")?);
        object.set(self.controls.to_property("controls")?);
        object.set(self.character.to_property("character")?);
        object.set(self.vehicle.to_property("vehicle")?);
        object.set(self.mounted.to_property("mounted")?);
        Ok(object)
    }

    pub fn from_object(object: &sim::Object, shape: ShapeId, given: &mut Given) -> Self {
        Self {
            shape,
            name: Row::from_datum(object.datum("name"), given),
            position: Row::from_datum(object.datum("position"), given),
            rotation: Row::from_datum(object.datum("rotation"), given),
            kind: Row::from_datum(object.datum("kind"), given),
            mass: Row::from_datum(object.datum("mass"), given),
            density: Row::from_datum(object.datum("density"), given),
            velocity: Row::from_datum(object.datum("velocity"), given),
            angular_velocity: Row::from_datum(object.datum("angular_velocity"), given),
            friction: Row::from_datum(object.datum("friction"), given),
            restitution: Row::from_datum(object.datum("restitution"), given),
            linear_damping: Row::from_datum(object.datum("linear_damping"), given),
            angular_damping: Row::from_datum(object.datum("angular_damping"), given),
            gravity_scale: Row::from_datum(object.datum("gravity_scale"), given),
            collide: Row::from_datum(object.datum("collide"), given),
            layers: Row::from_datum(object.datum("layers"), given),
            mask: Row::from_datum(object.datum("mask"), given),
            can_sleep: Row::from_datum(object.datum("can_sleep"), given),
            script: Row::from_datum(object.datum("script"), given),
            sensor: Row::from_datum(object.datum("sensor"), given),
            continuous: Row::from_datum(object.datum("continuous"), given),
            locked_position: Row::from_datum(object.datum("locked_position"), given),
            locked_rotation: Row::from_datum(object.datum("locked_rotation"), given),
            rolling_resistance: Row::from_datum(object.datum("rolling_resistance"), given),
            centre_of_mass: Row::from_datum(object.datum("centre_of_mass"), given),
            inertia: Row::from_datum(object.datum("inertia"), given),
            surface_velocity: Row::from_datum(object.datum("surface_velocity"), given),
            one_way: Row::from_datum(object.datum("one_way"), given),
            controls: Row::from_datum(object.datum("controls"), given),
            character: Row::from_datum(object.datum("character"), given),
            vehicle: Row::from_datum(object.datum("vehicle"), given),
            mounted: Row::from_datum(object.datum("mounted"), given),
        }
    }
}

/// A static object at the origin. It needs a shape.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_object_def() -> ObjectDef {
    ObjectDef::from_object(&sim::Object::new(sim::Shape::sphere(Fx::ONE)), ShapeId { bits: 0 }, &mut Given::default())
}

/// Reads an object's `name`. A label for people and scripts. Names may repeat.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_name(world: WorldId, object: ObjectId, out: Out<Maybe<c_char>>) -> Status {
    object::get(world, object, "name", out)
}

/// Sets an object's `name`. A label for people and scripts. Names may repeat.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_name(world: WorldId, object: ObjectId, value: Maybe<c_char>) -> Status {
    object::set(world, object, "name", &value)
}

/// Reads an object's `position`. Of its origin. Setting it leaves joints to the world where they are. Unit: m.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_position(world: WorldId, object: ObjectId, out: Out<Vec3>) -> Status {
    object::get(world, object, "position", out)
}

/// Sets an object's `position`. Of its origin. Setting it leaves joints to the world where they are. Unit: m.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_position(world: WorldId, object: ObjectId, value: Vec3) -> Status {
    object::set(world, object, "position", &value)
}

/// Reads an object's `rotation`. Its orientation.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_rotation(world: WorldId, object: ObjectId, out: Out<Quat>) -> Status {
    object::get(world, object, "rotation", out)
}

/// Sets an object's `rotation`. Its orientation.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_rotation(world: WorldId, object: ObjectId, value: Quat) -> Status {
    object::set(world, object, "rotation", &value)
}

/// Reads an object's `kind`. What moves it. Static by default. An object with a joint or a `character` is always dynamic.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_kind(world: WorldId, object: ObjectId, out: Out<Raw<BodyKind>>) -> Status {
    object::get(world, object, "kind", out)
}

/// Sets an object's `kind`. What moves it. Static by default. An object with a joint or a `character` is always dynamic.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_kind(world: WorldId, object: ObjectId, value: Raw<BodyKind>) -> Status {
    object::set(world, object, "kind", &value)
}

/// Reads an object's `mass`. In kilograms. Without it, the mass follows from the density. Unit: kg.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_mass(world: WorldId, object: ObjectId, out: Out<Optional<Fx>>) -> Status {
    object::get(world, object, "mass", out)
}

/// Sets an object's `mass`. In kilograms. Without it, the mass follows from the density. Unit: kg.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_mass(world: WorldId, object: ObjectId, value: Optional<Fx>) -> Status {
    object::set(world, object, "mass", &value)
}

/// Reads an object's `density`. Its mass for each cubic metre. 1000 kg by default. Unit: kg/m³.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_density(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "density", out)
}

/// Sets an object's `density`. Its mass for each cubic metre. 1000 kg by default. Unit: kg/m³.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_density(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "density", &value)
}

/// Reads an object's `velocity`. Of its centre of mass, in metres a second, in the world's frame. Unit: m/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_velocity(world: WorldId, object: ObjectId, out: Out<Vec3>) -> Status {
    object::get(world, object, "velocity", out)
}

/// Sets an object's `velocity`. Of its centre of mass, in metres a second, in the world's frame. Unit: m/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_velocity(world: WorldId, object: ObjectId, value: Vec3) -> Status {
    object::set(world, object, "velocity", &value)
}

/// Reads an object's `angular_velocity`. In degrees a second, in the world's frame. Unit: °/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_angular_velocity(world: WorldId, object: ObjectId, out: Out<Vec3>) -> Status {
    object::get(world, object, "angular_velocity", out)
}

/// Sets an object's `angular_velocity`. In degrees a second, in the world's frame. Unit: °/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_angular_velocity(world: WorldId, object: ObjectId, value: Vec3) -> Status {
    object::set(world, object, "angular_velocity", &value)
}

/// Reads an object's `friction`. Mixed with the other object's by geometric mean. 0.5 by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_friction(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "friction", out)
}

/// Sets an object's `friction`. Mixed with the other object's by geometric mean. 0.5 by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_friction(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "friction", &value)
}

/// Reads an object's `restitution`. How much it bounces: from 0, the default, to 1. The larger of the two objects' counts.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_restitution(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "restitution", out)
}

/// Sets an object's `restitution`. How much it bounces: from 0, the default, to 1. The larger of the two objects' counts.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_restitution(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "restitution", &value)
}

/// Reads an object's `linear_damping`. The rate at which velocity decays, per second. Unit: 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_linear_damping(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "linear_damping", out)
}

/// Sets an object's `linear_damping`. The rate at which velocity decays, per second. Unit: 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_linear_damping(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "linear_damping", &value)
}

/// Reads an object's `angular_damping`. The rate at which angular velocity decays, per second. Unit: 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_angular_damping(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "angular_damping", out)
}

/// Sets an object's `angular_damping`. The rate at which angular velocity decays, per second. Unit: 1/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_angular_damping(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "angular_damping", &value)
}

/// Reads an object's `gravity_scale`. Multiplies gravity.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_gravity_scale(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "gravity_scale", out)
}

/// Sets an object's `gravity_scale`. Multiplies gravity.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_gravity_scale(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "gravity_scale", &value)
}

/// Reads an object's `collide`. If false, the object touches nothing.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_collide(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    object::get(world, object, "collide", out)
}

/// Sets an object's `collide`. If false, the object touches nothing.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_collide(world: WorldId, object: ObjectId, value: bool) -> Status {
    object::set(world, object, "collide", &value)
}

/// Reads an object's `layers`. The layers that it is on, one bit each. The first by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_layers(world: WorldId, object: ObjectId, out: Out<u32>) -> Status {
    object::get(world, object, "layers", out)
}

/// Sets an object's `layers`. The layers that it is on, one bit each. The first by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_layers(world: WorldId, object: ObjectId, value: u32) -> Status {
    object::set(world, object, "layers", &value)
}

/// Reads an object's `mask`. The layers that it meets. Two objects meet if each one's `layers` meet the other's `mask`. All by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_mask(world: WorldId, object: ObjectId, out: Out<u32>) -> Status {
    object::get(world, object, "mask", out)
}

/// Sets an object's `mask`. The layers that it meets. Two objects meet if each one's `layers` meet the other's `mask`. All by default.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_mask(world: WorldId, object: ObjectId, value: u32) -> Status {
    object::set(world, object, "mask", &value)
}

/// Reads an object's `can_sleep`. If false, the object keeps its island awake.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_can_sleep(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    object::get(world, object, "can_sleep", out)
}

/// Sets an object's `can_sleep`. If false, the object keeps its island awake.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_can_sleep(world: WorldId, object: ObjectId, value: bool) -> Status {
    object::set(world, object, "can_sleep", &value)
}

/// Reads an object's `script`. Source text for the authority to run. The simulation only stores it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_script(world: WorldId, object: ObjectId, out: Out<Maybe<c_char>>) -> Status {
    object::get(world, object, "script", out)
}

/// Sets an object's `script`. Source text for the authority to run. The simulation only stores it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_script(world: WorldId, object: ObjectId, value: Maybe<c_char>) -> Status {
    object::set(world, object, "script", &value)
}

/// Reads an object's `sensor`. If true, it pushes nothing and nothing pushes it. It reports the dynamic and kinematic objects that enter and leave.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_sensor(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    object::get(world, object, "sensor", out)
}

/// Sets an object's `sensor`. If true, it pushes nothing and nothing pushes it. It reports the dynamic and kinematic objects that enter and leave.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_sensor(world: WorldId, object: ObjectId, value: bool) -> Status {
    object::set(world, object, "sensor", &value)
}

/// Reads an object's `continuous`. Has it swept against moving objects even in an island of over 128 bodies, where others are swept only against static ones. A smaller island needs no such flag.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_continuous(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    object::get(world, object, "continuous", out)
}

/// Sets an object's `continuous`. Has it swept against moving objects even in an island of over 128 bodies, where others are swept only against static ones. A smaller island needs no such flag.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_continuous(world: WorldId, object: ObjectId, value: bool) -> Status {
    object::set(world, object, "continuous", &value)
}

/// Reads an object's `locked_position`. The world's axes along which a dynamic body's centre is kept from moving.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_locked_position(world: WorldId, object: ObjectId, out: Out<Axes>) -> Status {
    object::get(world, object, "locked_position", out)
}

/// Sets an object's `locked_position`. The world's axes along which a dynamic body's centre is kept from moving.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_locked_position(world: WorldId, object: ObjectId, value: Axes) -> Status {
    object::set(world, object, "locked_position", &value)
}

/// Reads an object's `locked_rotation`. The world's axes about which a dynamic body is kept from turning.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_locked_rotation(world: WorldId, object: ObjectId, out: Out<Axes>) -> Status {
    object::get(world, object, "locked_rotation", out)
}

/// Sets an object's `locked_rotation`. The world's axes about which a dynamic body is kept from turning.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_locked_rotation(world: WorldId, object: ObjectId, value: Axes) -> Status {
    object::set(world, object, "locked_rotation", &value)
}

/// Reads an object's `rolling_resistance`. The torque that resists rolling, over the pressing force and the body's radius. 0 by default; 0.01 suits a hard floor, and 0.1 grass. The larger of the two objects' counts.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_rolling_resistance(world: WorldId, object: ObjectId, out: Out<Fx>) -> Status {
    object::get(world, object, "rolling_resistance", out)
}

/// Sets an object's `rolling_resistance`. The torque that resists rolling, over the pressing force and the body's radius. 0 by default; 0.01 suits a hard floor, and 0.1 grass. The larger of the two objects' counts.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_rolling_resistance(world: WorldId, object: ObjectId, value: Fx) -> Status {
    object::set(world, object, "rolling_resistance", &value)
}

/// Reads an object's `centre_of_mass`. A dynamic body's centre of mass, in its own frame, in place of its shape's. A low one keeps a car on its wheels. Unit: m.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_centre_of_mass(world: WorldId, object: ObjectId, out: Out<Optional<Vec3>>) -> Status {
    object::get(world, object, "centre_of_mass", out)
}

/// Sets an object's `centre_of_mass`. A dynamic body's centre of mass, in its own frame, in place of its shape's. A low one keeps a car on its wheels. Unit: m.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_centre_of_mass(world: WorldId, object: ObjectId, value: Optional<Vec3>) -> Status {
    object::set(world, object, "centre_of_mass", &value)
}

/// Reads an object's `inertia`. A dynamic body's moments of inertia about its own three axes through its centre of mass, in place of its shape's. Unit: kg·m².
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_inertia(world: WorldId, object: ObjectId, out: Out<Optional<Vec3>>) -> Status {
    object::get(world, object, "inertia", out)
}

/// Sets an object's `inertia`. A dynamic body's moments of inertia about its own three axes through its centre of mass, in place of its shape's. Unit: kg·m².
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_inertia(world: WorldId, object: ObjectId, value: Optional<Vec3>) -> Status {
    object::set(world, object, "inertia", &value)
}

/// Reads an object's `surface_velocity`. What touches it is dragged as if its surface moved at this velocity, in its own frame: a conveyor. Unit: m/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_surface_velocity(world: WorldId, object: ObjectId, out: Out<Vec3>) -> Status {
    object::get(world, object, "surface_velocity", out)
}

/// Sets an object's `surface_velocity`. What touches it is dragged as if its surface moved at this velocity, in its own frame: a conveyor. Unit: m/s.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_surface_velocity(world: WorldId, object: ObjectId, value: Vec3) -> Status {
    object::set(world, object, "surface_velocity", &value)
}

/// Reads an object's `one_way`. A direction in its own frame, of any length. It is solid only to what comes from that side.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_one_way(world: WorldId, object: ObjectId, out: Out<Optional<Vec3>>) -> Status {
    object::get(world, object, "one_way", out)
}

/// Sets an object's `one_way`. A direction in its own frame, of any length. It is solid only to what comes from that side.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_one_way(world: WorldId, object: ObjectId, value: Optional<Vec3>) -> Status {
    object::set(world, object, "one_way", &value)
}

/// Reads an object's `controls`. What drives it, if it is a vehicle or a character.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_controls(world: WorldId, object: ObjectId, out: Out<Controls>) -> Status {
    object::get(world, object, "controls", out)
}

/// Sets an object's `controls`. What drives it, if it is a vehicle or a character.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_controls(world: WorldId, object: ObjectId, value: Controls) -> Status {
    object::set(world, object, "controls", &value)
}

/// Reads an object's `character`. Makes a capsule a character, which the step drives by its `controls`. With a `mass`, blows, joints and other characters move it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_character(world: WorldId, object: ObjectId, out: Out<Optional<Character>>) -> Status {
    object::get(world, object, "character", out)
}

/// Sets an object's `character`. Makes a capsule a character, which the step drives by its `controls`. With a `mass`, blows, joints and other characters move it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_character(world: WorldId, object: ObjectId, value: Optional<Character>) -> Status {
    object::set(world, object, "character", &value)
}

/// Reads an object's `vehicle`. Wheels that carry it, if it is dynamic.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_vehicle(world: WorldId, object: ObjectId, out: Out<Optional<Vehicle>>) -> Status {
    object::get(world, object, "vehicle", out)
}

/// Sets an object's `vehicle`. Wheels that carry it, if it is dynamic.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_vehicle(world: WorldId, object: ObjectId, value: Optional<Vehicle>) -> Status {
    object::set(world, object, "vehicle", &value)
}

/// Reads an object's `mounted`. Makes it a part of the object that its unnamed joint ties it to. It goes along when that one is put somewhere, is removed with it, and as a sensor does not notice it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_mounted(world: WorldId, object: ObjectId, out: Out<bool>) -> Status {
    object::get(world, object, "mounted", out)
}

/// Sets an object's `mounted`. Makes it a part of the object that its unnamed joint ties it to. It goes along when that one is put somewhere, is removed with it, and as a sensor does not notice it.
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_mounted(world: WorldId, object: ObjectId, value: bool) -> Status {
    object::set(world, object, "mounted", &value)
}
