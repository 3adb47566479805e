//! An object as users describe it: a shape and its properties.

mod character;
mod chassis;
mod check;
mod controls;
mod declare;
mod definition;
mod distribution;
mod inertia;
mod motion;
mod properties;
mod surface;
mod value;
mod vehicle;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::character::Character;
pub(crate) use self::character::{GROUNDED, Gait, HELD, PERSON, SQUEEZED};
pub(crate) use self::chassis::{Chassis, Mount};
pub use self::controls::Controls;
pub(crate) use self::definition::{Definition, Stored};
pub(crate) use self::inertia::Inertia;
pub(crate) use self::motion::Motion;
pub use self::properties::{Object, Property};
pub use self::value::Value;
pub use self::vehicle::{Vehicle, Wheel};
use crate::error::Error;
use crate::joint::Joint;
use crate::table::{Datum, Form, Range, Typed};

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

/// Scene files have `dynamic` and `kinematic` for it.
impl Typed for BodyKind {
    const FORM: Form = Form::Hidden;

    fn to_datum(&self) -> Datum {
        Datum::Text(format!("{self:?}").to_lowercase())
    }

    fn from_datum(_: Datum) -> Option<Self> {
        None
    }

    fn check(&self, _: &'static str, _: &Range) -> Result<(), Error> {
        Ok(())
    }
}

impl Object {
    /// Sets the unnamed joint.
    #[must_use]
    pub fn joint(self, joint: Joint) -> Self {
        Self { joint: Some(joint), ..self }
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

    pub(crate) fn must_be_dynamic(&self) -> bool {
        self.character.is_some() || self.all_joints().next().is_some()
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
