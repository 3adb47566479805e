//! Boxes on a coarse grid, half the size of an [`Aabb`], and where a moving box enters them.

use crate::math::{Aabb, Fx, Vec3};

/// A box in units of 2^-16 m, rounded outward: its least corner, then its greatest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coarse(pub [[i32; 3]; 2]);

impl Coarse {
    pub const EMPTY: Self = Self([[i32::MAX; 3], [i32::MIN; 3]]);

    #[inline]
    pub fn new(bounds: &Aabb) -> Self {
        let down = |value: Fx| (value.to_bits() >> 16).clamp(-i64::from(i32::MAX), i32::MAX.into()) as i32;
        Self([bounds.min.to_array().map(down), bounds.max.to_array().map(|value| -down(-value))])
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        let ([a, b], [c, d]) = (self.0, other.0);
        Self([[a[0].min(c[0]), a[1].min(c[1]), a[2].min(c[2])], [b[0].max(d[0]), b[1].max(d[1]), b[2].max(d[2])]])
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let ordered = |low: &[i32; 3], high: &[i32; 3]| (low[0] <= high[0]) & (low[1] <= high[1]) & (low[2] <= high[2]);
        ordered(&self.0[0], &other.0[1]) & ordered(&other.0[0], &self.0[1])
    }
}

/// Times are fractions of the travel, with this many fraction bits.
const TIME_BITS: u32 = 26;
/// Covers the rounding of two times.
const SLACK: i64 = 3;

/// A box that moves in a line. It errs only toward meeting things.
pub(super) struct Sweep {
    /// Takes a [`Coarse`] coordinate to the units of `starts`.
    shift: u32,
    /// On each axis, where its leading side starts, and its trailing side.
    starts: [[i64; 2]; 3],
    /// 2^62 over the travel, whose unit is 2^28 of those.
    inverse: [i64; 3],
    /// The last time of interest.
    limit: i64,
}

impl Sweep {
    pub fn new(from: &Aabb, travel: Vec3) -> Self {
        // Beyond 2^17 m the units grow, so that every length fits 61 bits.
        let largest = from.min.abs().max(from.max.abs()).max(travel.abs()).max_element();
        let coarser = 15_u32.saturating_sub(largest.to_bits().leading_zeros());
        let unit = 16 + coarser;
        let (mut starts, mut inverse) = ([[0; 2]; 3], [0; 3]);
        for axis in 0..3 {
            // The travel is off by up to one unit, which the box is grown to cover.
            let steps = (travel[axis].to_bits() >> unit) | 1;
            let low = ((from.min[axis].to_bits() >> unit) - 2) << 28;
            let high = ((from.max[axis].to_bits() >> unit) + 3) << 28;
            starts[axis] = if steps < 0 { [low, high] } else { [high, low] };
            inverse[axis] = (1 << 62) / steps;
        }
        Self { shift: 28 - coarser, starts, inverse, limit: 1 << TIME_BITS }
    }

    /// When it first meets `bounds`, if it does while that is of interest.
    #[inline]
    pub fn enters(&self, bounds: &Coarse) -> Option<i64> {
        let (mut enter, mut leave) = (0, self.limit);
        for axis in 0..3 {
            let time = |side: i32, start: i64| {
                ((i128::from((i64::from(side) << self.shift) - start) * i128::from(self.inverse[axis])) >> 64) as i64
            };
            let near = usize::from(self.goes_back(axis));
            enter = enter.max(time(bounds.0[near][axis], self.starts[axis][0]));
            leave = leave.min(time(bounds.0[1 - near][axis], self.starts[axis][1]));
        }
        (enter <= leave + SLACK).then_some(enter)
    }

    #[inline]
    pub fn goes_back(&self, axis: usize) -> bool {
        self.inverse[axis] < 0
    }

    #[inline]
    pub fn still_wants(&self, time: i64) -> bool {
        time <= self.limit + SLACK
    }

    #[inline]
    pub fn stop_at(&mut self, fraction: Fx) {
        self.limit = self.limit.min(fraction.to_bits() >> (32 - TIME_BITS));
    }
}
