//! Choosing among a box's three axes and their two signs.

use crate::math::{Fx, Vec3};

/// The unit vector along `axis`, on the same side as `toward`. Zero counts as positive.
#[inline]
pub(super) fn face_normal(axis: usize, toward: Fx) -> Vec3 {
    let mut normal = Vec3::ZERO;
    normal[axis] = signed(Fx::ONE, toward);
    normal
}

/// `value`, negated if `sign` is negative.
#[inline]
pub(super) fn signed<T: core::ops::Neg<Output = T>>(value: T, sign: Fx) -> T {
    if sign < Fx::ZERO { -value } else { value }
}

/// The axis of the greatest part. Ties go to Y, so that coincident bodies part vertically, and then to X.
#[inline]
pub(super) fn greatest_axis(v: Vec3) -> usize {
    core::hint::select_unpredictable(v.y >= v.x.max(v.z), 1, 2 * usize::from(v.x < v.z))
}

/// The other two axes, in right-handed order.
#[inline]
pub(super) fn other_axes(axis: usize) -> [usize; 2] {
    [[1, 2], [2, 0], [0, 1]][axis]
}
