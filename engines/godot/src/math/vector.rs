//! `FxVec3`.

use godot::prelude::*;
use lockjoint_sim::Vec3;

use super::Number;
use crate::convert::{drawn_vector, number, vector};
use crate::guard::Answer;

/// Three numbers in fixed point. It never changes.
///
/// Wherever a vector is asked for, an Array of three numbers or a Vector3i will do.
#[derive(GodotClass)]
#[class(init, rename = FxVec3)]
pub struct Vector {
    pub value: Vec3,
}

impl Vector {
    pub fn wrap(value: Vec3) -> Gd<Self> {
        Gd::from_object(Self { value })
    }
}

#[godot_api]
impl IRefCounted for Vector {
    fn to_string(&self) -> GString {
        GString::from(&self.value.to_string())
    }
}

#[godot_api]
impl Vector {
    /// The vector of three numbers.
    #[func]
    fn of(x: Variant, y: Variant, z: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Vec3::new(number(&x)?, number(&y)?, number(&z)?)))
    }

    /// The vector for an Array of three numbers or a Vector3i. A Vector3 is taken only outside a tick.
    #[func]
    fn from(value: Variant) -> Answer<Gd<Self>> {
        vector(&value).map(Self::wrap)
    }

    /// The nearest Vector3, for display.
    #[func]
    fn to_vector3(&self) -> Vector3 {
        drawn_vector(self.value)
    }

    /// Its X.
    #[func]
    fn x(&self) -> Gd<Number> {
        Number::wrap(self.value.x)
    }

    /// Its Y.
    #[func]
    fn y(&self) -> Gd<Number> {
        Number::wrap(self.value.y)
    }

    /// Its Z.
    #[func]
    fn z(&self) -> Gd<Number> {
        Number::wrap(self.value.z)
    }

    /// The sum.
    #[func]
    fn add(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value + vector(&other)?))
    }

    /// The difference.
    #[func]
    fn sub(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value - vector(&other)?))
    }

    /// Times a number.
    #[func]
    fn mul(&self, factor: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value * number(&factor)?))
    }

    /// Over a number.
    #[func]
    fn div(&self, divisor: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value / number(&divisor)?))
    }

    /// The other way.
    #[func]
    fn neg(&self) -> Gd<Self> {
        Self::wrap(-self.value)
    }

    /// The dot product.
    #[func]
    fn dot(&self, other: Variant) -> Answer<Gd<Number>> {
        Ok(Number::wrap(self.value.dot(vector(&other)?)))
    }

    /// The cross product.
    #[func]
    fn cross(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value.cross(vector(&other)?)))
    }

    /// Its length.
    #[func]
    fn length(&self) -> Gd<Number> {
        Number::wrap(self.value.length())
    }

    /// With a length of 1, or zero if it has no direction.
    #[func]
    fn normalized(&self) -> Gd<Self> {
        Self::wrap(self.value.normalize().unwrap_or(Vec3::ZERO))
    }

    /// Whether the two are equal. `==` only says whether they are one object.
    #[func]
    fn equals(&self, other: Variant) -> Answer<bool> {
        Ok(self.value == vector(&other)?)
    }
}
