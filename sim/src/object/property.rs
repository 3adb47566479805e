//! One property of an object at a time: the unit of editing, of storage and of range checking.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{BodyKind, Object};
use crate::constants::{MAX_COEFFICIENT, MAX_ENTRIES, MAX_MASS, MAX_SPEED, MAX_SPIN_DEGREES, MAX_TEXT_BYTES, MIN_MASS};
use crate::error::{Error, require};
use crate::math::{Fx, Quat, Vec3};
use crate::range::{check_name, check_position, check_rotation, no_longer};
use crate::shape::Shape;

/// A value in an object's `data`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A number.
    Number(Fx),
    /// Three numbers.
    Vector(Vec3),
    /// Text, up to 1 MiB.
    Text(String),
}

macro_rules! value_from {
    ($($ty:ty => $variant:ident),*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, Fx => Number, i32 => Number, Vec3 => Vector, String => Text, &str => Text);

/// A new value for the field of [`Object`] with the same name.
// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// [`Object::name`].
    Name(Option<String>),
    /// [`Object::shape`].
    Shape(Shape),
    /// [`Object::position`]. Joints to the world stay where they are.
    Position(Vec3),
    /// [`Object::rotation`].
    Rotation(Quat),
    /// [`Object::kind`](field@Object::kind).
    Kind(BodyKind),
    /// [`Object::mass`](field@Object::mass).
    Mass(Option<Fx>),
    /// [`Object::density`](field@Object::density).
    Density(Fx),
    /// [`Object::velocity`](field@Object::velocity).
    Velocity(Vec3),
    /// [`Object::angular_velocity`](field@Object::angular_velocity).
    AngularVelocity(Vec3),
    /// [`Object::friction`](field@Object::friction).
    Friction(Fx),
    /// [`Object::restitution`](field@Object::restitution).
    Restitution(Fx),
    /// [`Object::linear_damping`](field@Object::linear_damping).
    LinearDamping(Fx),
    /// [`Object::angular_damping`](field@Object::angular_damping).
    AngularDamping(Fx),
    /// [`Object::gravity_scale`](field@Object::gravity_scale).
    GravityScale(Fx),
    /// [`Object::collide`](field@Object::collide).
    Collide(bool),
    /// [`Object::layers`](field@Object::layers).
    Layers(u32),
    /// [`Object::mask`](field@Object::mask).
    Mask(u32),
    /// [`Object::can_sleep`](field@Object::can_sleep).
    CanSleep(bool),
    /// One key of [`Object::data`](field@Object::data). `None` removes it.
    Data(String, Option<Value>),
    /// [`Object::script`](field@Object::script).
    Script(Option<String>),
    /// [`Object::sensor`](field@Object::sensor).
    Sensor(bool),
    /// [`Object::continuous`](field@Object::continuous).
    Continuous(bool),
    /// [`Object::locked_position`](field@Object::locked_position).
    LockedPosition([bool; 3]),
    /// [`Object::locked_rotation`](field@Object::locked_rotation).
    LockedRotation([bool; 3]),
    /// [`Object::rolling_resistance`](field@Object::rolling_resistance).
    RollingResistance(Fx),
}

macro_rules! plain_fields {
    ($($variant:ident $field:ident),*) => {
        impl Object {
            pub(crate) fn set(&mut self, property: Property) {
                match property {
                    $(Property::$variant(value) => self.$field = value,)*
                    Property::Shape(shape) => self.shape = shape,
                    Property::Data(key, Some(value)) => drop(self.data.insert(key, value)),
                    Property::Data(key, None) => drop(self.data.remove(&key)),
                }
            }

            /// The properties that differ from those of a new object of this shape, in a fixed order.
            pub(super) fn properties(&self) -> Vec<Property> {
                let default = Self::new(self.shape.clone());
                let mut properties = Vec::new();
                $(if self.$field != default.$field {
                    properties.push(Property::$variant(self.$field.clone()));
                })*
                properties.extend(self.data.iter().map(|(key, value)| Property::Data(key.clone(), Some(value.clone()))));
                properties
            }
        }
    };
}

plain_fields!(
    Name name, Position position, Rotation rotation, Kind kind, Mass mass, Density density, Velocity velocity,
    AngularVelocity angular_velocity, Friction friction, Restitution restitution, LinearDamping linear_damping,
    AngularDamping angular_damping, GravityScale gravity_scale, Collide collide, Layers layers, Mask mask,
    CanSleep can_sleep, Script script, Sensor sensor, Continuous continuous, LockedPosition locked_position,
    LockedRotation locked_rotation, RollingResistance rolling_resistance
);

impl Property {
    /// Whether the simulation reads it. Setting one that it does not read wakes nothing.
    pub(crate) fn is_physical(&self) -> bool {
        !matches!(self, Self::Name(_) | Self::Data(..) | Self::Script(_))
    }

    /// Checks the value on its own. [`Object::check`] has the rules that join several.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let coefficient =
            |value: &Fx, name| require((Fx::ZERO..=MAX_COEFFICIENT).contains(value), name, "must be from 0 to 10,000");
        let text = |text: &str, name| require(text.len() <= MAX_TEXT_BYTES, name, "must be at most 1 MiB of text");
        match self {
            Self::Name(name) => check_name(name.as_deref().unwrap_or(""), "name"),
            Self::Position(position) => check_position(*position, "position"),
            Self::Rotation(rotation) => check_rotation(*rotation, "rotation"),
            Self::Mass(mass) => require(mass.is_none_or(is_usable_mass), "mass", "must be from 0.0001 to 1e9 kg"),
            Self::Density(density) => require(*density > Fx::ZERO, "density", "must be above 0"),
            Self::Velocity(velocity) => require(no_longer(*velocity, MAX_SPEED), "velocity", "must be at most 400 m/s"),
            Self::AngularVelocity(spin) => require(
                no_longer(*spin, MAX_SPIN_DEGREES),
                "angular_velocity",
                "must be at most 20,000 degrees a second",
            ),
            Self::Friction(value) => coefficient(value, "friction"),
            Self::Restitution(value) => {
                require((Fx::ZERO..=Fx::ONE).contains(value), "restitution", "must be from 0 to 1")
            }
            Self::RollingResistance(value) => {
                require((Fx::ZERO..=Fx::ONE).contains(value), "rolling_resistance", "must be from 0 to 1")
            }
            Self::Sensor(_) | Self::Continuous(_) | Self::LockedPosition(_) | Self::LockedRotation(_) => Ok(()),
            Self::LinearDamping(value) => coefficient(value, "linear_damping"),
            Self::AngularDamping(value) => coefficient(value, "angular_damping"),
            Self::GravityScale(value) => {
                require(value.abs() <= MAX_COEFFICIENT, "gravity_scale", "must be within ±10,000")
            }
            Self::Data(key, Some(Value::Text(value))) => check_name(key, "data").and(text(value, "data")),
            Self::Data(key, _) => check_name(key, "data"),
            Self::Script(source) => text(source.as_deref().unwrap_or(""), "script"),
            Self::Shape(_) | Self::Kind(_) | Self::Collide(_) | Self::Layers(_) | Self::Mask(_) | Self::CanSleep(_) => {
                Ok(())
            }
        }
    }
}

fn is_usable_mass(mass: Fx) -> bool {
    (MIN_MASS..=MAX_MASS).contains(&mass)
}

impl Object {
    pub(super) fn effective_mass(&self) -> Fx {
        self.mass.unwrap_or_else(|| self.shape.mass(self.density))
    }

    /// Checks everything but the options of its joints.
    pub(crate) fn check(&self) -> Result<(), Error> {
        require(self.data.len() <= MAX_ENTRIES, "data", "must have at most 1,024 entries")?;
        require(self.joints.len() <= MAX_ENTRIES, "joints", "must have at most 1,024 entries")?;
        self.joints.keys().try_for_each(|name| check_name(name, "joints"))?;
        self.properties().iter().try_for_each(Property::check)?;
        let dynamic = self.kind == BodyKind::Dynamic;
        self.shape.check(dynamic)?;
        require(
            dynamic || self.all_joints().next().is_none(),
            "dynamic",
            "must stay true while the object has a joint",
        )?;
        let rule = "must give this shape a mass from 0.0001 to 1e9 kg; or set `mass`";
        require(!dynamic || is_usable_mass(self.effective_mass()), "density", rule)
    }
}
