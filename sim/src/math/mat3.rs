//! Rotation matrices, for code that turns several vectors by one rotation or needs its axes.

use super::{Fx, Quat, Vec3};

/// A 3×3 matrix, by columns. A rotation's columns are the turned axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mat3 {
    pub x: Vec3,
    pub y: Vec3,
    pub z: Vec3,
}

impl Mat3 {
    /// The matrix of a unit quaternion.
    #[inline]
    pub fn from_quat(q: Quat) -> Self {
        // The parts of a unit quaternion are far too small to overflow, so nothing here needs to saturate.
        let twice = |a: i128, b: i128| Fx::from_bits((a.wrapping_add(b).wrapping_add(1 << 30) >> 31) as i64);
        let (xx, yy, zz) = (q.x.mul_wide(q.x), q.y.mul_wide(q.y), q.z.mul_wide(q.z));
        let (xy, yz, zx) = (q.x.mul_wide(q.y), q.y.mul_wide(q.z), q.z.mul_wide(q.x));
        let (wx, wy, wz) = (q.w.mul_wide(q.x), q.w.mul_wide(q.y), q.w.mul_wide(q.z));
        Self {
            x: Vec3::new(Fx::ONE - twice(yy, zz), twice(xy, wz), twice(zx, -wy)),
            y: Vec3::new(twice(xy, -wz), Fx::ONE - twice(zz, xx), twice(yz, wx)),
            z: Vec3::new(twice(zx, wy), twice(yz, -wx), Fx::ONE - twice(xx, yy)),
        }
    }

    #[inline]
    pub fn row(&self, index: usize) -> Vec3 {
        Vec3::new(self.x[index], self.y[index], self.z[index])
    }

    #[inline]
    pub fn apply(&self, v: Vec3) -> Vec3 {
        Vec3::new(self.row(0).dot(v), self.row(1).dot(v), self.row(2).dot(v))
    }

    /// For a rotation, the opposite of [`Mat3::apply`].
    #[inline]
    pub fn apply_transposed(&self, v: Vec3) -> Vec3 {
        Vec3::new(self.x.dot(v), self.y.dot(v), self.z.dot(v))
    }

    /// Each entry's distance from zero.
    #[inline]
    pub fn abs(&self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }
}
