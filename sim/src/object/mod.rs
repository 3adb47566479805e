//! An object as users describe it: a shape and its properties.

mod definition;
mod inertia;
mod motion;
mod property;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::definition::{Definition, Stored};
pub(crate) use self::inertia::Inertia;
pub(crate) use self::motion::Motion;
pub use self::property::{Property, Value};
use crate::joint::Joint;
use crate::math::{Fx, Quat, Vec3};
use crate::shape::Shape;

/// What moves an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing but edits.
    #[default]
    Static,
    /// Its own velocity. Nothing pushes it.
    Kinematic,
    /// Gravity, contacts, joints and forces.
    Dynamic,
}

/// Everything that makes an object: what [`World::spawn`](crate::World::spawn) takes, and what
/// [`ObjectRef::to_object`](crate::ObjectRef::to_object) gives back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// A label for people and scripts. Names may repeat.
    pub name: Option<String>,
    /// Its geometry.
    pub shape: Shape,
    /// Of its origin, in metres.
    pub position: Vec3,
    /// Its orientation.
    pub rotation: Quat,
    /// Static by default. An object with a joint is always dynamic.
    pub kind: BodyKind,
    /// In kilograms. Without it, the mass follows from the density.
    pub mass: Option<Fx>,
    /// In kg/m³. 1000 by default.
    pub density: Fx,
    /// Of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// In degrees a second, in the world's frame.
    pub angular_velocity: Vec3,
    /// Mixed with the other object's by geometric mean. 0.5 by default.
    pub friction: Fx,
    /// From 0, the default, to 1. The larger of the two objects' counts.
    pub restitution: Fx,
    /// The rate at which velocity decays, per second.
    pub linear_damping: Fx,
    /// The rate at which angular velocity decays, per second.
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
    /// If true, it pushes nothing and nothing pushes it. It reports the dynamic and kinematic objects that enter and leave.
    pub sensor: bool,
    /// Has it swept against moving objects even in an island of over 128 bodies, where others are swept only against static
    /// ones. A smaller island needs no such flag.
    pub continuous: bool,
    /// For each of the world's axes, whether a dynamic body's centre is kept from moving along it.
    pub locked_position: [bool; 3],
    /// For each of the world's axes, whether a dynamic body is kept from turning about it.
    pub locked_rotation: [bool; 3],
    /// From 0, the default, to 1: the torque that resists rolling, over the pressing force and the body's radius. The
    /// larger of the two objects' counts.
    pub rolling_resistance: Fx,
    /// Its unnamed joint.
    pub joint: Option<Joint>,
    /// More joints, by name.
    pub joints: BTreeMap<String, Joint>,
    /// The game's own properties. They are saved, hashed and rolled back with the rest.
    pub data: BTreeMap<String, Value>,
    /// Source text for the authority to run. The simulation only stores it.
    pub script: Option<String>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($field:ident: $ty:ty);)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $field: $ty) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

impl Object {
    /// A static object at the origin.
    pub fn new(shape: Shape) -> Self {
        Self {
            name: None,
            shape,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            kind: BodyKind::Static,
            mass: None,
            density: Fx::from_int(1000),
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            friction: Fx::HALF,
            restitution: Fx::ZERO,
            linear_damping: Fx::ZERO,
            angular_damping: Fx::ZERO,
            gravity_scale: Fx::ONE,
            collide: true,
            layers: 1,
            mask: u32::MAX,
            can_sleep: true,
            sensor: false,
            continuous: false,
            locked_position: [false; 3],
            locked_rotation: [false; 3],
            rolling_resistance: Fx::ZERO,
            joint: None,
            joints: BTreeMap::new(),
            data: BTreeMap::new(),
            script: None,
        }
    }

    setters! {
        /// Sets the position.
        at(position: Vec3);
        /// Sets the rotation.
        rotated(rotation: Quat);
        /// Sets what moves it.
        kind(kind: BodyKind);
        /// Sets the mass, in kilograms.
        mass(mass: Fx);
        /// Sets the density, in kg/m³.
        density(density: Fx);
        /// Sets the velocity, in m/s.
        velocity(velocity: Vec3);
        /// Sets the angular velocity, in degrees a second.
        angular_velocity(angular_velocity: Vec3);
        /// Sets the friction coefficient.
        friction(friction: Fx);
        /// Sets how much it bounces.
        restitution(restitution: Fx);
        /// Sets how fast velocity decays.
        linear_damping(linear_damping: Fx);
        /// Sets how fast angular velocity decays.
        angular_damping(angular_damping: Fx);
        /// Scales gravity for this object.
        gravity_scale(gravity_scale: Fx);
        /// Sets whether it touches anything.
        collide(collide: bool);
        /// Sets the layers that it is on.
        layers(layers: u32);
        /// Sets the layers that it meets.
        mask(mask: u32);
        /// Sets whether it may fall asleep.
        can_sleep(can_sleep: bool);
        /// Sets whether it is a sensor.
        sensor(sensor: bool);
        /// Sets whether it is swept against moving objects even in a large island.
        continuous(continuous: bool);
        /// Sets the axes that it cannot move along.
        locked_position(locked_position: [bool; 3]);
        /// Sets the axes that it cannot turn about.
        locked_rotation(locked_rotation: [bool; 3]);
        /// Sets how much rolling is resisted.
        rolling_resistance(rolling_resistance: Fx);
        /// Sets the unnamed joint.
        joint(joint: Joint);
    }

    /// Makes it dynamic.
    #[must_use]
    pub fn dynamic(self) -> Self {
        self.kind(BodyKind::Dynamic)
    }

    /// Makes it kinematic.
    #[must_use]
    pub fn kinematic(self) -> Self {
        self.kind(BodyKind::Kinematic)
    }

    /// Sets the name.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a named joint.
    #[must_use]
    pub fn named_joint(mut self, name: impl Into<String>, joint: Joint) -> Self {
        self.joints.insert(name.into(), joint);
        self
    }

    /// Adds a property of the game's own.
    #[must_use]
    pub fn data(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.data.insert(key.into(), value.into());
        self
    }

    /// Sets the script's source text.
    #[must_use]
    pub fn script(mut self, source: impl Into<String>) -> Self {
        self.script = Some(source.into());
        self
    }

    /// Every joint with its name, the unnamed one first.
    pub(crate) fn all_joints(&self) -> impl Iterator<Item = (Option<&str>, &Joint)> {
        let named = self.joints.iter().map(|(name, joint)| (Some(name.as_str()), joint));
        self.joint.iter().map(|joint| (None, joint)).chain(named)
    }

    pub(crate) fn all_joints_mut(&mut self) -> impl Iterator<Item = &mut Joint> {
        self.joint.iter_mut().chain(self.joints.values_mut())
    }

    /// Sets or clears the joint with this name.
    pub(crate) fn put_joint(&mut self, name: Option<&str>, joint: Option<Joint>) {
        match (name, joint) {
            (None, joint) => self.joint = joint,
            (Some(name), Some(joint)) => drop(self.joints.insert(name.into(), joint)),
            (Some(name), None) => drop(self.joints.remove(name)),
        }
    }

    pub(crate) fn to_stored(&self) -> Stored {
        let joints: Vec<_> = self.all_joints().map(|(name, joint)| (name.map(String::from), joint.clone())).collect();
        Stored { shape: self.shape.clone(), properties: self.properties(), joints }
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_stored().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer).map(|stored| stored.to_object())
    }
}
