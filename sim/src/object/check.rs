//! The rules that an object must meet, beyond the range of each property.

use super::properties::MASS;
use super::{BodyKind, Object, Property, Value};
use crate::constants::{MAX_ENTRIES, MAX_MASS};
use crate::error::{Error, require};
use crate::math::{Fx, Vec3};
use crate::range::check_name;
use crate::shape::Geometry;
use crate::table::{Range, Typed};

impl Property {
    /// Whether the simulation reads it. Setting one that it does not read wakes nothing.
    pub(crate) fn is_physical(&self) -> bool {
        !matches!(self, Self::Name(_) | Self::Data(..) | Self::Script(_))
    }

    /// Checks the value on its own. [`Object::check`] has the rules that join several.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Data(key, Some(Value::Text(text))) => check_name(key, "data").and(text.check("data", &Range::TEXT)),
            Self::Data(key, _) => check_name(key, "data"),
            Self::OneWay(Some(side)) => require(*side != Vec3::ZERO, "one_way", "must not be zero"),
            _ => self.check_range(),
        }
    }
}

impl Object {
    pub(super) fn effective_mass(&self) -> Fx {
        self.mass.unwrap_or_else(|| if self.character.is_some() { MAX_MASS } else { self.shape.mass(self.density) })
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
        if self.character.is_some() {
            require(dynamic, "dynamic", "must stay true while the object is a character")?;
            let is_capsule = matches!(self.shape.geometry(), Geometry::Capsule { .. });
            require(is_capsule, "shape", "must be a capsule for a character")?;
        }
        let rule = "must give this shape a mass from 0.0001 to 1e9 kg; or set `mass`";
        require(!dynamic || MASS.holds(self.effective_mass()), "density", rule)?;
        self.check_distribution()
    }
}
