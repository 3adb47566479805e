//! Axis-aligned bounding boxes. Their faces count as inside.

use super::{Fx, Mat3, Vec3};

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

    /// The least box around `points`. Without any it is inside out, and a union with it changes nothing.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::splat(Fx::MAX), max: Vec3::splat(Fx::MIN) };
        points.into_iter().fold(empty, |all, point| all.union(&Self { min: point, max: point }))
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        self.min + self.size() / 2
    }

    #[inline]
    pub fn moved(&self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// A box around this one when it is turned about the origin.
    #[inline]
    pub fn turned(&self, rotation: &Mat3) -> Self {
        Self::around(rotation.apply(self.centre()), rotation.abs().apply(self.size() / 2))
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
    pub fn girth(&self) -> i64 {
        let side = |min: Fx, max: Fx| (max.to_bits() >> 8) - (min.to_bits() >> 8);
        side(self.min.x, self.max.x) + side(self.min.y, self.max.y) + side(self.min.z, self.max.z)
    }
}

/// Does not short-circuit: one branch that is hard to predict costs less than three.
#[inline]
fn ordered(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
