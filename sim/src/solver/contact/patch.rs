//! Coulomb's law over a patch of contact. Sliding and twisting draw on the same friction, so they share one bound:
//!
//! ```text
//! F² + (T / ρ)² ≤ (μ N)²
//! ```
//!
//! F acts at the centre of pressure, T is the torque about it, and ρ is the patch's mean distance from it. The Jacobian's
//! rows are at a fixed centre, and a [`Patch`] converts to and from them. Lengths here count in the twist row's arm.

use super::{ContactJacobian, LARGEST, coefficient};
use crate::constants::{LEAST_PATCH, PATCH_SHARES};
use crate::math::quick::{self, mul};
use crate::math::{Fx, Vec3};
use crate::object::Definition;
use crate::shape::Geometry;
use crate::solver::num::format::{Arm, Coefficient, Format, Response, excess};

/// Where a manifold's points are, as its Jacobian keeps that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    /// For each point, two [`Arm`]s: the twist that a unit impulse there along each tangent gives about the fixed centre.
    pub arms: [i32; 4],
    /// ρ over the root mean square of the points' distances, as a coefficient.
    pub share: i32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Patch {
    /// Those of the centre of pressure.
    pub arms: [Fx; 2],
    pub radius: Fx,
}

/// Whether it is a cylinder of about this radius that faces along `normal`, which is in its own frame.
#[inline]
pub(super) fn has_cap(definition: &Definition, normal: Vec3, radius: Fx) -> bool {
    let fits = |own: Fx| normal.y.abs() > Fx::HALF && (radius - own).abs() < own / 8;
    matches!(definition.shape().geometry(), Geometry::Cylinder { radius, .. } if fits(radius))
}

impl ContactJacobian {
    /// Fills in the last coefficient of each row. The tangents' are their `response` over the twist's, and the share. The
    /// twist's is the ρ of the points with these `weights`. `is_disc` tells if it could be a disc of some radius.
    pub(super) fn set_footprint(
        &mut self,
        arms: &[[Fx; 2]],
        weights: [Fx; 4],
        scattered: bool,
        is_disc: impl Fn(Fx) -> bool,
        response: i64,
    ) {
        let [mut xx, mut xy, mut yy] = [Fx::ZERO; 3];
        for ((row, arms), weight) in self.points.iter_mut().zip(arms).zip(weights) {
            let (x, y) = (arms[0].clamp(-LARGEST, LARGEST), arms[1].clamp(-LARGEST, LARGEST));
            row[7] = (Arm::of(x) as i32) << i16::BITS | i32::from(Arm::of(y) as u16);
            let (wx, wy) = (mul(weight, x), mul(weight, y));
            (xx, xy, yy) = (xx + mul(wx, x), xy + mul(wx, y), yy + mul(wy, y));
        }
        let (spread, [line, triangle, square, disc]) = (quick::sqrt(xx + yy), PATCH_SHARES);
        let share = match arms.len() {
            _ if scattered => Fx::ONE,
            2 => line,
            _ if is_disc(spread) => disc,
            3 => triangle,
            _ => {
                // 1 for a square, and 0 for a line.
                let roundness = (mul(xx, yy) - mul(xy, xy)) * 4 * quick::inverse(mul(xx + yy, xx + yy));
                line + mul(square - line, roundness.clamp(Fx::ZERO, Fx::ONE))
            }
        };
        let [along, across, twist] = &mut self.friction_rows;
        let ratio = (i128::from(response) * i128::from(twist[6])) >> excess::<Coefficient, Coefficient, Response>();
        (along[7], across[7], twist[7]) = (ratio as i32, coefficient(share), coefficient(mul(share, spread)));
    }

    pub(in crate::solver) fn footprint(&self) -> Footprint {
        Footprint { arms: self.points.map(|row| row[7]), share: self.friction_rows[1][7] }
    }
}

impl Footprint {
    #[inline(always)]
    fn point(&self, at: usize) -> [i64; 2] {
        [(self.arms[at] >> i16::BITS).into(), (self.arms[at] as i16).into()]
    }

    /// The square of the furthest point's distance.
    pub fn extent(&self) -> Fx {
        let squares = (0..4).map(|at| self.point(at).map(Arm::to_fx)).map(|[x, y]| mul(x, x) + mul(y, y));
        squares.fold(Fx::ZERO, Fx::max)
    }

    /// The patch when its points bear these impulses, each from 0 to 2²⁶.
    #[inline]
    pub fn under(&self, pressures: [i32; 4]) -> Patch {
        let [mut total, mut x_sum, mut y_sum, mut squares] = [0; 4];
        for (at, &pressure) in pressures.iter().enumerate() {
            let (pressure, [x, y]) = (i64::from(pressure.max(0)), self.point(at));
            (total, x_sum, y_sum) = (total + pressure, x_sum + pressure * x, y_sum + pressure * y);
            squares += pressure * (x * x + y * y);
        }
        let per_total = (1_u64 << 62) / total.max(1) as u64;
        let mean =
            |sum: i64, bits: u32| Fx::from_bits(((i128::from(sum) * i128::from(per_total)) >> (30 + bits)) as i64);
        let [x, y] = [mean(x_sum, Arm::BITS), mean(y_sum, Arm::BITS)];
        let square = mean(squares, 2 * Arm::BITS) - mul(x, x) - mul(y, y);
        let spread = if square > mul(LEAST_PATCH, LEAST_PATCH) { quick::sqrt(square) } else { Fx::ZERO };
        Patch { arms: [x, y], radius: mul(spread, Coefficient::to_fx(self.share.into())).max(LEAST_PATCH) }
    }
}

#[inline(always)]
fn times(value: i64, factor: Fx) -> i64 {
    mul(Fx::from_bits(value), factor).to_bits()
}

impl Patch {
    /// The one for which nothing is converted.
    pub const FIXED: Self = Self { arms: [Fx::ZERO; 2], radius: Fx::ONE };

    /// From the speeds of the fixed rows to the slip at the centre of pressure, and ρ times the spin.
    #[inline(always)]
    pub fn speeds(&self, [x, y, spin]: [i64; 3]) -> [i64; 3] {
        let slip = |speed: i64, arm: Fx| speed.wrapping_add(times(spin, arm));
        [slip(x, self.arms[0]), slip(y, self.arms[1]), times(spin, self.radius)]
    }

    #[inline(always)]
    fn moment(&self, x: i64, y: i64) -> i64 {
        times(x, self.arms[0]).wrapping_add(times(y, self.arms[1]))
    }

    /// From the impulses of the fixed rows to F and T / ρ, which is held to ±`limit`.
    #[inline(always)]
    pub fn own_impulses(&self, [x, y, twist]: [i64; 3], limit: i64) -> [i64; 3] {
        [x, y, times(twist.wrapping_sub(self.moment(x, y)), quick::inverse(self.radius)).clamp(-limit, limit)]
    }

    /// And back.
    #[inline(always)]
    pub fn fixed_impulses(&self, [x, y, twist]: [i64; 3]) -> [i64; 3] {
        [x, y, times(twist, self.radius).wrapping_add(self.moment(x, y))]
    }

    /// Whether it is within ρ / 2^`bits` of `other`, in place and in size.
    pub fn is_near(&self, other: &Self, bits: u32) -> bool {
        let [x, y] = [0, 1].map(|at| self.arms[at] - other.arms[at]);
        quick::spread(Vec3::new(x, y, self.radius - other.radius)).to_bits() <= self.radius.to_bits() >> bits
    }
}
