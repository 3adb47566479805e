//! Format 1's objects and their properties.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

use super::{Joint, Number, Rotation, Shape, Upgrade, Vector, frozen_enum};
use crate::object::Stored;

frozen_enum! { pub(crate) BodyKind => crate::BodyKind {
    Static,
    Kinematic,
    Dynamic,
}}

frozen_enum! { pub(crate) Value => crate::Value {
    Bool(flag: bool),
    Number(number: Number),
    Vector(vector: Vector),
    Text(text: String),
}}

frozen_enum! { pub(crate) Property => crate::Property {
    Name(name: Option<String>),
    Shape(shape: Shape),
    Position(position: Vector),
    Rotation(rotation: Rotation),
    Kind(kind: BodyKind),
    Mass(mass: Option<Number>),
    Density(density: Number),
    Velocity(velocity: Vector),
    AngularVelocity(spin: Vector),
    Friction(friction: Number),
    Restitution(restitution: Number),
    LinearDamping(rate: Number),
    AngularDamping(rate: Number),
    GravityScale(scale: Number),
    Collide(collide: bool),
    Layers(layers: u32),
    Mask(mask: u32),
    CanSleep(can_sleep: bool),
    Data(key: String, value: Option<Value>),
    Script(source: Option<String>),
    Sensor(sensor: bool),
    Continuous(continuous: bool),
    LockedPosition(axes: [bool; 3]),
    LockedRotation(axes: [bool; 3]),
    RollingResistance(resistance: Number),
}}

/// Its shape, the properties that differ from their defaults, and its joints by name.
#[derive(Deserialize)]
pub(super) struct Object(Shape, Vec<Property>, Vec<(Option<String>, Joint)>);

impl Upgrade<crate::Object> for Object {
    fn upgrade(self) -> crate::Object {
        Stored { shape: self.0.upgrade(), properties: self.1.upgrade(), joints: self.2.upgrade() }.to_object()
    }
}
