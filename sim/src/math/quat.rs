//! Rotations, as unit quaternions.

use core::ops::{Mul, MulAssign};

use serde::{Deserialize, Serialize};

use super::fine::each;
use super::fx::{Fx, operator};
use super::{Vec3, root, trig};

/// A rotation. `a * b` turns by `b` and then by `a`.
///
/// ```
/// use lockjoint_sim::{Quat, Vec3, fx};
///
/// let turned = Quat::from_axis_angle(Vec3::Z, fx!(90)).rotate(Vec3::X);
/// assert!((turned - Vec3::Y).length() < fx!(1e-8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quat {
    /// The axis's X part times the sine of half the angle.
    pub x: Fx,
    /// The axis's Y part times the sine of half the angle.
    pub y: Fx,
    /// The axis's Z part times the sine of half the angle.
    pub z: Fx,
    /// The cosine of half the angle.
    pub w: Fx,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::from_xyzw(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// A quaternion from its parts, as they are. [`Quat::normalize`] makes a rotation of it.
    #[inline]
    pub const fn from_xyzw(x: Fx, y: Fx, z: Fx, w: Fx) -> Self {
        Self { x, y, z, w }
    }

    /// `[x, y, z, w]`.
    #[inline]
    pub const fn to_array(self) -> [Fx; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// A right-handed turn about `axis`, which may have any length. A zero axis gives no rotation.
    pub fn from_axis_angle(axis: Vec3, degrees: Fx) -> Self {
        let Some(axis) = axis.normalize() else { return Self::IDENTITY };
        let (sin, cos) = trig::sin_cos_of_half(degrees);
        Self::from_xyzw(axis.x * sin, axis.y * sin, axis.z * sin, cos)
    }

    /// Turns about the fixed axes Z, then X, then Y.
    pub fn from_euler(degrees: Vec3) -> Self {
        Self::from_axis_angle(Vec3::Y, degrees.y)
            * Self::from_axis_angle(Vec3::X, degrees.x)
            * Self::from_axis_angle(Vec3::Z, degrees.z)
    }

    /// The opposite rotation.
    #[inline]
    pub fn conjugate(self) -> Self {
        Self::from_xyzw(-self.x, -self.y, -self.z, self.w)
    }

    /// The x, y and z parts.
    #[inline]
    pub const fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    /// Turns a vector by this rotation.
    #[inline]
    pub fn rotate(self, v: Vec3) -> Vec3 {
        // v + 2 (w t + q × t), where t = q × v.
        let (q, t) = (self.vector(), self.vector().cross(v));
        Vec3::from_array(each!(|i| {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            let half = Fx::sum_wide([self.w.mul_wide(t[i]), q[j].mul_wide(t[k]), -q[k].mul_wide(t[j])]);
            v[i] + half + half
        }))
    }

    /// Turns a vector by the opposite rotation.
    #[inline]
    pub fn unrotate(self, v: Vec3) -> Vec3 {
        Self { w: -self.w, ..self }.rotate(v)
    }

    /// Scales to length 1, or gives `None` if every part is zero.
    #[inline]
    pub fn normalize(self) -> Option<Self> {
        root::normalize(self.to_array()).map(|[x, y, z, w]| Self { x, y, z, w })
    }

    /// Whether this is a rotation: its squared length is within 2^-24 of 1.
    #[inline]
    pub fn is_unit(self) -> bool {
        self.is_product_of_units(1)
    }

    /// Whether it is as near to length 1 as the product of that many rotations.
    #[inline]
    pub(crate) fn is_product_of_units(self, factors: u8) -> bool {
        root::sum_of_squares(self.to_array()).abs_diff(1 << 64) <= u128::from(factors) << 40
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

operator!(Quat, Quat, Mul::mul, MulAssign::mul_assign, |a, b| product(a, b));

#[inline]
fn product(a: Quat, b: Quat) -> Quat {
    Quat {
        x: Fx::sum_wide([a.w.mul_wide(b.x), a.x.mul_wide(b.w), a.y.mul_wide(b.z), -a.z.mul_wide(b.y)]),
        y: Fx::sum_wide([a.w.mul_wide(b.y), a.y.mul_wide(b.w), a.z.mul_wide(b.x), -a.x.mul_wide(b.z)]),
        z: Fx::sum_wide([a.w.mul_wide(b.z), a.z.mul_wide(b.w), a.x.mul_wide(b.y), -a.y.mul_wide(b.x)]),
        w: Fx::sum_wide([a.w.mul_wide(b.w), -a.x.mul_wide(b.x), -a.y.mul_wide(b.y), -a.z.mul_wide(b.z)]),
    }
}
