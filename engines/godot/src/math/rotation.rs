//! `FxQuat`.

use godot::prelude::*;
use lockjoint_sim::Quat;

use super::{Number, Vector};
use crate::convert::{drawn_rotation, number, rotation, vector};
use crate::guard::Answer;

/// A rotation in fixed point. It never changes, and a new one is no turn.
#[derive(GodotClass)]
#[class(init, rename = FxQuat)]
pub struct Rotation {
    pub value: Quat,
}

impl Rotation {
    pub fn wrap(value: Quat) -> Gd<Self> {
        Gd::from_object(Self { value })
    }
}

#[godot_api]
impl IRefCounted for Rotation {
    fn to_string(&self) -> GString {
        GString::from(&format!("{:?}", self.value.to_array()))
    }
}

#[godot_api]
impl Rotation {
    /// The quaternion with these parts, as they are.
    #[func]
    fn of(x: Variant, y: Variant, z: Variant, w: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Quat::from_xyzw(number(&x)?, number(&y)?, number(&z)?, number(&w)?)))
    }

    /// The rotation for a Quaternion, which is taken only outside a tick.
    #[func]
    fn from(value: Variant) -> Answer<Gd<Self>> {
        rotation(&value).map(Self::wrap)
    }

    /// A turn about an axis of any length.
    #[func]
    fn from_axis_angle(axis: Variant, degrees: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Quat::from_axis_angle(vector(&axis)?, number(&degrees)?)))
    }

    /// Turns about Z, then X, then Y, as a node's `rotation_degrees` does.
    #[func]
    fn from_euler(degrees: Variant) -> Answer<Gd<Self>> {
        vector(&degrees).map(Quat::from_euler).map(Self::wrap)
    }

    /// The nearest Quaternion, for display.
    #[func]
    fn to_quaternion(&self) -> Quaternion {
        drawn_rotation(self.value)
    }

    /// Its X, Y, Z and W.
    #[func]
    fn parts(&self) -> Array<Gd<Number>> {
        self.value.to_array().into_iter().map(Number::wrap).collect()
    }

    /// `other`, and then this.
    #[func]
    fn mul(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value * rotation(&other)?))
    }

    /// The turn back.
    #[func]
    fn inverse(&self) -> Gd<Self> {
        Self::wrap(self.value.conjugate())
    }

    /// With a length of 1, from which many products drift.
    #[func]
    fn normalized(&self) -> Gd<Self> {
        Self::wrap(self.value.normalize().unwrap_or_default())
    }

    /// A vector, turned.
    #[func]
    fn rotate(&self, direction: Variant) -> Answer<Gd<Vector>> {
        Ok(Vector::wrap(self.value.rotate(vector(&direction)?)))
    }

    /// Whether their parts are equal. `==` only says whether they are one object.
    #[func]
    fn equals(&self, other: Variant) -> Answer<bool> {
        Ok(self.value == rotation(&other)?)
    }
}
