//! The one number type. I32F32's own operators round down and wrap; these round to nearest and saturate.

use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use fixed::types::I32F32;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::root::sqrt_wide;

/// A fixed-point number with 32 integer and 32 fraction bits: about ±2.1e9 in steps of 2.3e-10.
///
/// Arithmetic rounds to nearest, halves away from zero, and saturates at [`Fx::MIN`] and [`Fx::MAX`]. Nothing panics:
/// dividing by zero saturates by the numerator's sign, and `0 / 0` is 0.
///
/// ```
/// use lockjoint_sim::{Fx, fx};
///
/// assert_eq!(fx!(1.5) * fx!(-4), fx!(-6));
/// assert_eq!(fx!(50000) * fx!(50000), Fx::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Fx(pub(super) I32F32);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self::from_bits(0);
    /// 1.
    pub const ONE: Self = Self::from_int(1);
    /// 0.5.
    pub const HALF: Self = Self::from_bits(1 << 31);
    /// The most negative number, -2^31.
    pub const MIN: Self = Self::from_bits(i64::MIN);
    /// The greatest number, just under 2^31.
    pub const MAX: Self = Self::from_bits(i64::MAX);
    /// The least positive number, 2^-32.
    pub const EPSILON: Self = Self::from_bits(1);
    /// The number nearest to π.
    pub const PI: Self = Self::from_bits(13_493_037_705);

    /// The number `bits / 2^32`.
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The number times 2^32.
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(value: i32) -> Self {
        Self::from_bits((value as i64) << 32)
    }

    /// The number nearest to `numerator / denominator`.
    #[inline]
    pub const fn from_ratio(numerator: i64, denominator: i64) -> Self {
        let (top, bottom) = (numerator.unsigned_abs(), denominator.unsigned_abs());
        let magnitude = if bottom == 0 {
            return saturated(numerator.signum() as i128);
        } else if top < 1 << 31 {
            // Small enough for the CPU's own divide.
            (((top << 32) + bottom / 2) / bottom) as i128
        } else {
            ((((top as u128) << 32) + (bottom / 2) as u128) / bottom as u128) as i128
        };
        Self::narrow(if (numerator ^ denominator) < 0 { -magnitude } else { magnitude })
    }

    /// The whole part, rounded toward zero.
    #[inline]
    pub const fn to_int(self) -> i32 {
        (self.to_bits() / (1 << 32)) as i32
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self::from_bits(self.to_bits().saturating_abs())
    }

    /// -1, 0 or 1.
    #[inline]
    pub const fn signum(self) -> Self {
        Self::from_int(self.to_bits().signum() as i32)
    }

    /// The greatest whole number that is not above this one.
    #[inline]
    pub const fn floor(self) -> Self {
        Self(self.0.saturating_floor())
    }

    /// The least whole number that is not below this one.
    #[inline]
    pub const fn ceil(self) -> Self {
        Self(self.0.saturating_ceil())
    }

    /// The nearest whole number, halves away from zero.
    #[inline]
    pub const fn round(self) -> Self {
        Self(self.0.saturating_round())
    }

    /// The square root, or 0 for a negative number.
    #[inline]
    pub fn sqrt(self) -> Self {
        sqrt_wide((self.to_bits().max(0) as u128) << 32)
    }

    /// `1 / self`.
    #[inline]
    pub fn recip(self) -> Self {
        Self::ONE / self
    }

    /// The exact product, with 64 fraction bits.
    #[inline]
    pub(crate) const fn mul_wide(self, other: Self) -> i128 {
        self.to_bits() as i128 * other.to_bits() as i128
    }

    /// Rounds a number with 64 fraction bits.
    #[inline]
    pub(crate) const fn from_wide(wide: i128) -> Self {
        // A sum that wraps here is far out of range either way, and the sign is taken from `wide`.
        let bits = wide.wrapping_add(((1 << 31) - (wide < 0) as u64) as i128) >> 32;
        if bits as i64 as i128 == bits { Self::from_bits(bits as i64) } else { saturated(wide) }
    }

    /// Adds products from [`Fx::mul_wide`] and rounds once.
    #[inline]
    pub(crate) fn sum_wide<const N: usize>(products: [i128; N]) -> Self {
        let mut sum = 0_i128;
        for product in products {
            match sum.checked_add(product) {
                Some(next) => sum = next,
                None => return saturated(product),
            }
        }
        Self::from_wide(sum)
    }

    /// Saturates a number with 32 fraction bits.
    #[inline]
    pub(crate) const fn narrow(bits: i128) -> Self {
        if bits as i64 as i128 == bits { Self::from_bits(bits as i64) } else { saturated(bits) }
    }
}

/// The end of the range that `sign` points to.
#[inline]
const fn saturated(sign: i128) -> Fx {
    core::hint::cold_path();
    match sign {
        ..0 => Fx::MIN,
        0 => Fx::ZERO,
        1.. => Fx::MAX,
    }
}

impl From<i32> for Fx {
    #[inline]
    fn from(value: i32) -> Self {
        Self::from_int(value)
    }
}

impl From<I32F32> for Fx {
    #[inline]
    fn from(value: I32F32) -> Self {
        Self(value)
    }
}

impl From<Fx> for I32F32 {
    #[inline]
    fn from(value: Fx) -> Self {
        value.0
    }
}

/// Implements an operator and its assigning form.
macro_rules! operator {
    ($left:ty, $right:ty, $op:ident::$method:ident, $assign:ident::$assign_method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $op<$right> for $left {
            type Output = Self;

            #[inline]
            fn $method(self, $b: $right) -> Self {
                let $a = self;
                $body
            }
        }

        impl $assign<$right> for $left {
            #[inline]
            fn $assign_method(&mut self, other: $right) {
                *self = $op::$method(*self, other);
            }
        }
    };
}
pub(super) use operator;

operator!(Fx, Fx, Add::add, AddAssign::add_assign, |a, b| match a.to_bits().checked_add(b.to_bits()) {
    Some(bits) => Fx::from_bits(bits),
    None => saturated(a.to_bits().into()),
});
operator!(Fx, Fx, Sub::sub, SubAssign::sub_assign, |a, b| match a.to_bits().checked_sub(b.to_bits()) {
    Some(bits) => Fx::from_bits(bits),
    None => saturated(if a < b { -1 } else { 1 }),
});
operator!(Fx, Fx, Mul::mul, MulAssign::mul_assign, |a, b| Fx::from_wide(a.mul_wide(b)));
operator!(Fx, Fx, Div::div, DivAssign::div_assign, |a, b| Fx::from_ratio(a.to_bits(), b.to_bits()));
operator!(Fx, i32, Mul::mul, MulAssign::mul_assign, |a, b| Fx::from_bits(a.to_bits().saturating_mul(b.into())));
operator!(Fx, i32, Div::div, DivAssign::div_assign, |a, b| divide_by_int(a, b));

#[inline]
fn divide_by_int(value: Fx, divisor: i32) -> Fx {
    let (bits, bottom) = (value.to_bits(), u64::from(divisor.unsigned_abs()));
    match (bits.unsigned_abs() + bottom / 2).checked_div(bottom).map(i128::from) {
        Some(magnitude) => Fx::narrow(if (bits < 0) != (divisor < 0) { -magnitude } else { magnitude }),
        None => saturated(bits.into()),
    }
}

impl Neg for Fx {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Sum for Fx {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

/// Stored as the `i64` of [`Fx::to_bits`], in every format.
impl Serialize for Fx {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(self.to_bits())
    }
}

impl<'de> Deserialize<'de> for Fx {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i64::deserialize(deserializer).map(Self::from_bits)
    }
}
