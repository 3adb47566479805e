//! Axis-aligned bounding boxes. Their faces count as inside.

use crate::math::{Fx, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    #[inline]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        ordered(self.min, other.max) & ordered(other.min, self.max)
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        ordered(self.min, other.min) & ordered(other.max, self.max)
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(&self, margin: Fx) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    /// The sum of the three sides, in units of 2^-24 m so that sums of a few cannot overflow.
    #[inline]
    pub(super) fn girth(&self) -> i64 {
        let side = |min: Fx, max: Fx| (max.to_bits() >> 8) - (min.to_bits() >> 8);
        side(self.min.x, self.max.x) + side(self.min.y, self.max.y) + side(self.min.z, self.max.z)
    }
}

/// Does not short-circuit: one branch that is hard to predict costs less than three.
#[inline]
fn ordered(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
