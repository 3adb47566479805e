//! The way of a box along a line, for telling quickly which other boxes it may meet, and how soon.

use super::SLACK;
use crate::collide::Aabb;
use crate::math::{Fx, Vec3};

/// Fraction bits in a reciprocal. The least direction, 2^-32, then gives 2^62.
const BITS: u32 = 30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    from: Aabb,
    /// Of each part of the direction, rounded toward zero; 0 where the box does not move.
    reciprocals: [i64; 3],
}

impl Path {
    /// `direction` is a unit vector.
    #[inline]
    pub fn new(from: &Aabb, direction: Vec3) -> Self {
        let reciprocals =
            direction.to_array().map(|part| (1_i64 << (32 + BITS)).checked_div(part.to_bits()).unwrap_or(0));
        Self { from: from.grown(SLACK), reciprocals }
    }

    /// A distance that the box can go without touching `bounds`, or `None` if it never touches them.
    #[inline]
    pub fn entry(&self, bounds: &Aabb) -> Option<Fx> {
        let (mut enter, mut leave) = (0, i128::MAX >> 1);
        let (lows, highs) = ((bounds.min - self.from.max).to_array(), (bounds.max - self.from.min).to_array());
        for ((low, high), reciprocal) in lows.into_iter().zip(highs).zip(self.reciprocals) {
            if reciprocal == 0 {
                if low > Fx::ZERO || high < Fx::ZERO {
                    return None;
                }
                continue;
            }
            let (near, far) = if reciprocal > 0 { (low, high) } else { (high, low) };
            enter = enter.max(i128::from(near.to_bits()) * i128::from(reciprocal));
            leave = leave.min(i128::from(far.to_bits()) * i128::from(reciprocal));
        }
        // A reciprocal is short by up to one part in 2^30: safe for entering, and made up for in leaving.
        (enter - (enter >> (BITS - 1)) <= leave).then(|| Fx::narrow(enter >> BITS))
    }
}
