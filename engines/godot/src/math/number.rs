//! `Fx`.

use godot::prelude::*;
use lockjoint_sim::Fx;

use crate::convert::{number, whole};
use crate::guard::Answer;

/// A number in fixed point, with 32 bits on each side of the point. It never changes, and sums on it saturate.
///
/// Wherever a number is asked for, an int or a decimal in quotes will do.
#[derive(GodotClass)]
#[class(init, rename = Fx)]
pub struct Number {
    pub value: Fx,
}

impl Number {
    pub fn wrap(value: Fx) -> Gd<Self> {
        Gd::from_object(Self { value })
    }
}

#[godot_api]
impl IRefCounted for Number {
    fn to_string(&self) -> GString {
        GString::from(&self.value.to_string())
    }
}

#[godot_api]
impl Number {
    /// The number for an Fx, an int, or a decimal in quotes such as "0.5". A float is taken only outside a tick.
    #[func]
    fn of(value: Variant) -> Answer<Gd<Self>> {
        number(&value).map(Self::wrap)
    }

    /// The number nearest to one int over another.
    #[func]
    fn ratio(numerator: Variant, denominator: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Fx::from_ratio(whole(&numerator)?, whole(&denominator)?)))
    }

    /// The number that is this int over 2³².
    #[func]
    fn from_bits(bits: Variant) -> Answer<Gd<Self>> {
        whole(&bits).map(Fx::from_bits).map(Self::wrap)
    }

    /// The number times 2³². It is exact, so it suits an input's or a command's bytes.
    #[func]
    fn bits(&self) -> i64 {
        self.value.to_bits()
    }

    /// The whole part, rounded toward zero.
    #[func]
    fn to_int(&self) -> i32 {
        self.value.to_int()
    }

    /// The nearest float, for display.
    #[func]
    fn to_float(&self) -> f64 {
        self.value.to_f64()
    }

    /// The sum.
    #[func]
    fn add(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value + number(&other)?))
    }

    /// The difference.
    #[func]
    fn sub(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value - number(&other)?))
    }

    /// The product.
    #[func]
    fn mul(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value * number(&other)?))
    }

    /// The quotient.
    #[func]
    fn div(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value / number(&other)?))
    }

    /// The lesser of the two.
    #[func]
    fn min(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value.min(number(&other)?)))
    }

    /// The greater of the two.
    #[func]
    fn max(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value.max(number(&other)?)))
    }

    /// The angle in radians of the point whose Y is this and whose X is `other`.
    #[func]
    fn atan2(&self, other: Variant) -> Answer<Gd<Self>> {
        Ok(Self::wrap(self.value.atan2(number(&other)?)))
    }

    /// Whether the two are equal. `==` only says whether they are one object.
    #[func]
    fn equals(&self, other: Variant) -> Answer<bool> {
        Ok(self.value == number(&other)?)
    }

    /// Whether this is the lesser.
    #[func]
    fn less_than(&self, other: Variant) -> Answer<bool> {
        Ok(self.value < number(&other)?)
    }

    /// Whether this is the greater.
    #[func]
    fn greater_than(&self, other: Variant) -> Answer<bool> {
        Ok(self.value > number(&other)?)
    }

    /// With the other sign.
    #[func]
    fn neg(&self) -> Gd<Self> {
        Self::wrap(-self.value)
    }

    /// The sine of this many radians.
    #[func]
    fn sin(&self) -> Gd<Self> {
        Self::wrap(self.value.sin_cos().0)
    }

    /// The cosine of this many radians.
    #[func]
    fn cos(&self) -> Gd<Self> {
        Self::wrap(self.value.sin_cos().1)
    }

    /// Without its sign.
    #[func]
    fn abs(&self) -> Gd<Self> {
        Self::wrap(self.value.abs())
    }

    /// Rounded down.
    #[func]
    fn floor(&self) -> Gd<Self> {
        Self::wrap(self.value.floor())
    }

    /// Rounded up.
    #[func]
    fn ceil(&self) -> Gd<Self> {
        Self::wrap(self.value.ceil())
    }

    /// The nearest whole number.
    #[func]
    fn round(&self) -> Gd<Self> {
        Self::wrap(self.value.round())
    }

    /// The square root.
    #[func]
    fn sqrt(&self) -> Gd<Self> {
        Self::wrap(self.value.sqrt())
    }

    /// The arcsine, in radians.
    #[func]
    fn asin(&self) -> Gd<Self> {
        Self::wrap(self.value.asin())
    }

    /// The arccosine, in radians.
    #[func]
    fn acos(&self) -> Gd<Self> {
        Self::wrap(self.value.acos())
    }

    /// This many degrees, in radians.
    #[func]
    fn to_radians(&self) -> Gd<Self> {
        Self::wrap(self.value.to_radians())
    }

    /// This many radians, in degrees.
    #[func]
    fn to_degrees(&self) -> Gd<Self> {
        Self::wrap(self.value.to_degrees())
    }
}
