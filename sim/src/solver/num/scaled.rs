//! Positive numbers that carry their own exponent, for products of masses, inertias and stiffnesses, which span far
//! more than I32F32.

use core::iter::Sum;
use core::ops::{Add, Div, Mul};

use crate::math::{Fx, Vec3, fine, quick};

/// `mantissa · 2^exponent`, with the mantissa in [2^31, 2^32) or zero. Operations round down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scaled {
    nonzero: bool,
    exponent: i32,
    mantissa: u64,
}

impl Scaled {
    pub const ONE: Self = Self::new(1, 0);

    /// `value · 2^exponent`.
    #[inline]
    pub const fn new(value: u64, exponent: i32) -> Self {
        if value == 0 {
            return Self { nonzero: false, exponent: 0, mantissa: 0 };
        }
        let zeros = value.leading_zeros();
        Self { nonzero: true, exponent: exponent + 32 - zeros as i32, mantissa: value << zeros >> 32 }
    }

    #[inline]
    pub fn wide(value: u128, exponent: i32) -> Self {
        let dropped = 64_u32.saturating_sub(value.leading_zeros());
        Self::new((value >> dropped) as u64, exponent + dropped as i32)
    }

    /// The size of `value`.
    #[inline]
    pub const fn of(value: Fx) -> Self {
        Self::new(value.to_bits().unsigned_abs(), -32)
    }

    /// The square of the length of `v`.
    #[inline]
    pub fn square_of(v: Vec3) -> Self {
        Self::wide(v.length_squared_wide(), -64)
    }

    #[inline]
    pub fn shifted(self, bits: i32) -> Self {
        if self.nonzero { Self { exponent: self.exponent + bits, ..self } } else { self }
    }

    #[inline]
    pub fn squared(self) -> Self {
        self * self
    }

    /// The least `n` for which this is below 2^n.
    pub fn magnitude(self) -> i32 {
        self.exponent + 32
    }

    /// This times a whole number, saturating at ±2^62.
    #[inline]
    pub fn times_bits(self, bits: i64) -> i64 {
        const LIMIT: i128 = 1 << 62;
        let product = i128::from(bits) * i128::from(self.mantissa);
        let value = match self.exponent {
            ..0 => ((product >> (-self.exponent - 1).min(126)) + 1) >> 1,
            exponent => product.clamp(-LIMIT, LIMIT) << exponent.min(62),
        };
        value.clamp(-LIMIT, LIMIT) as i64
    }

    #[inline]
    pub fn times(self, value: Fx) -> Fx {
        // Halved and doubled, to reach the whole range.
        Fx::from_bits(self.shifted(-1).times_bits(value.to_bits()).saturating_mul(2))
    }

    #[inline]
    pub fn times_each(self, v: Vec3) -> Vec3 {
        if (-62..0).contains(&self.exponent) && quick::size(v) < 1 << 62 >> (32 + self.exponent).max(0) {
            // The usual case, in which nothing can saturate.
            let (factor, up) = ((self.mantissa << 31) as i64, self.exponent + 33);
            let part = |part: Fx| {
                let bits = part.to_bits();
                Fx::from_bits(fine::high(bits << up.max(0), factor) >> (-up).max(0))
            };
            return Vec3::new(part(v.x), part(v.y), part(v.z));
        }
        v.map(|part| self.times(part))
    }
}

impl Mul for Scaled {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

/// Dividing by zero gives a number larger than any other.
impl Div for Scaled {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        match (self.mantissa << 32).checked_div(other.mantissa) {
            Some(quotient) => Self::new(quotient, self.exponent - other.exponent - 32),
            None => self.shifted(1000),
        }
    }
}

impl Add for Scaled {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (small, large) = (self.min(other), self.max(other));
        Self::new(large.mantissa + (small.mantissa >> (large.exponent - small.exponent).clamp(0, 63)), large.exponent)
    }
}

impl Sum for Scaled {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fx;

    #[test]
    fn products_far_outside_i32f32_come_back_right() {
        let (huge, tiny) = (Scaled::of(fx!(1e9)), Scaled::ONE / Scaled::of(fx!(1e9)));
        let near = |value: Scaled, want: Fx| (value.times(Fx::ONE) - want).abs() < fx!(1e-7);
        assert!(near(huge * huge * huge * tiny * tiny * tiny, fx!(1)));
        assert!(near((tiny + tiny + Scaled::default()) * huge, fx!(2)));
        assert_eq!((huge * huge).times(fx!(-1)), Fx::MIN);
        assert!(Scaled::default() < tiny * tiny && tiny < huge);
    }
}
