//! Geometric tests with no rounding, for points whose differences fit 48 bits.

use crate::math::{Fx, Vec3};

/// Twice a triangle's area, along its normal, with 64 fraction bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area(pub [i128; 3]);

/// Six times a tetrahedron's signed volume: the part down to 2^-72 m³, and the 24 bits below that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Height(pub i128, i128);

impl Height {
    pub const ZERO: Self = Self(0, 0);
}

impl Area {
    #[inline]
    pub fn of([a, b, c]: [Vec3; 3]) -> Self {
        let (u, v) = (b - a, c - a);
        Self([
            u.y.mul_wide(v.z) - u.z.mul_wide(v.y),
            u.z.mul_wide(v.x) - u.x.mul_wide(v.z),
            u.x.mul_wide(v.y) - u.y.mul_wide(v.x),
        ])
    }

    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }

    /// Its greatest part: zero only if the corners are in line.
    #[inline]
    pub fn magnitude(self) -> u128 {
        self.0[0].unsigned_abs().max(self.0[1].unsigned_abs()).max(self.0[2].unsigned_abs())
    }

    /// As precise for a tiny triangle as for a huge one. Up, if there is no area.
    #[inline]
    pub fn normal(self) -> Vec3 {
        let excess = 68_u32.saturating_sub(self.magnitude().leading_zeros());
        Vec3::from_array(self.0.map(|part| Fx::from_bits((part >> excess) as i64))).normalize().unwrap_or(Vec3::Y)
    }

    /// Positive if `offset`, taken from a corner, ends in front of the triangle.
    #[inline]
    pub(super) fn height(self, offset: Vec3) -> Height {
        const LOW: i64 = (1 << 24) - 1;
        let (mut high, mut low) = (0, 0);
        for (part, length) in self.0.into_iter().zip(offset.to_array()) {
            high += part * i128::from(length.to_bits() >> 24);
            low += part * i128::from(length.to_bits() & LOW);
        }
        Height(high + (low >> 24), low & i128::from(LOW))
    }
}
