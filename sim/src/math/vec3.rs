//! Points and directions. Sums of products are taken in 128 bits and rounded once.

use core::fmt;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use super::fx::{Fx, operator};
use super::root;

/// A point or direction. Axes are right-handed, with Y up.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Vec3 {
    /// The part along X.
    pub x: Fx,
    /// The part along Y.
    pub y: Fx,
    /// The part along Z.
    pub z: Fx,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::splat(Fx::ZERO);
    /// The unit vector along X.
    pub const X: Self = Self::new(Fx::ONE, Fx::ZERO, Fx::ZERO);
    /// The unit vector along Y.
    pub const Y: Self = Self::new(Fx::ZERO, Fx::ONE, Fx::ZERO);
    /// The unit vector along Z.
    pub const Z: Self = Self::new(Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// A vector from its parts. [`vec3!`](crate::vec3) takes literals.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal parts.
    #[inline]
    pub const fn splat(value: Fx) -> Self {
        Self::new(value, value, value)
    }

    /// A vector from `[x, y, z]`.
    #[inline]
    pub const fn from_array([x, y, z]: [Fx; 3]) -> Self {
        Self::new(x, y, z)
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [Fx; 3] {
        [self.x, self.y, self.z]
    }

    /// Applies `f` to each part.
    #[inline]
    pub fn map(self, mut f: impl FnMut(Fx) -> Fx) -> Self {
        Self::new(f(self.x), f(self.y), f(self.z))
    }

    #[inline]
    fn zip(self, other: Self, f: impl Fn(Fx, Fx) -> Fx) -> Self {
        Self::new(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        Fx::sum_wide([self.x.mul_wide(other.x), self.y.mul_wide(other.y), self.z.mul_wide(other.z)])
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            Fx::from_wide(self.y.mul_wide(other.z) - self.z.mul_wide(other.y)),
            Fx::from_wide(self.z.mul_wide(other.x) - self.x.mul_wide(other.z)),
            Fx::from_wide(self.x.mul_wide(other.y) - self.y.mul_wide(other.x)),
        )
    }

    /// Multiplies part by part.
    #[inline]
    pub fn scale(self, factors: Self) -> Self {
        self.zip(factors, Mul::mul)
    }

    /// The length. Its square is kept in 128 bits, so it is right for tiny and huge vectors alike.
    #[inline]
    pub fn length(self) -> Fx {
        root::sqrt_wide(self.length_squared_wide())
    }

    /// The exact squared length, with 64 fraction bits.
    #[inline]
    pub(crate) fn length_squared_wide(self) -> u128 {
        root::sum_of_squares(self.to_array())
    }

    /// The unit vector in this direction, or `None` for the zero vector.
    #[inline]
    pub fn normalize(self) -> Option<Self> {
        root::normalize(self.to_array()).map(Self::from_array)
    }

    /// Each part's distance from zero.
    #[inline]
    pub fn abs(self) -> Self {
        self.map(Fx::abs)
    }

    /// The lesser of each pair of parts.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, Fx::min)
    }

    /// The greater of each pair of parts.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, Fx::max)
    }

    /// The greatest part.
    #[inline]
    pub fn max_element(self) -> Fx {
        self.x.max(self.y).max(self.z)
    }

    /// The least part.
    #[inline]
    pub fn min_element(self) -> Fx {
        self.x.min(self.y).min(self.z)
    }
}

operator!(Vec3, Vec3, Add::add, AddAssign::add_assign, |a, b| a.zip(b, Add::add));
operator!(Vec3, Vec3, Sub::sub, SubAssign::sub_assign, |a, b| a.zip(b, Sub::sub));
operator!(Vec3, Fx, Mul::mul, MulAssign::mul_assign, |a, b| a.map(|part| part * b));
operator!(Vec3, Fx, Div::div, DivAssign::div_assign, |a, b| a.map(|part| part / b));
operator!(Vec3, i32, Mul::mul, MulAssign::mul_assign, |a, b| a.map(|part| part * b));
operator!(Vec3, i32, Div::div, DivAssign::div_assign, |a, b| a.map(|part| part / b));

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

/// Parts 0, 1 and 2 are x, y and z. Any other index panics, as an array's would.
impl Index<usize> for Vec3 {
    type Output = Fx;

    #[inline]
    fn index(&self, axis: usize) -> &Fx {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl IndexMut<usize> for Vec3 {
    #[inline]
    fn index_mut(&mut self, axis: usize) -> &mut Fx {
        match axis {
            0 => &mut self.x,
            1 => &mut self.y,
            2 => &mut self.z,
            _ => panic!("a vector's axes are 0, 1 and 2"),
        }
    }
}

/// Writes `[x, y, z]`.
impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.to_array()).finish()
    }
}

impl fmt::Debug for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
