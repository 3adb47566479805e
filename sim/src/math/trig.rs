//! Trigonometry. `cordic` is exact on I4F60 for small arguments and wrong or slow elsewhere, so sines come from it
//! behind an exact range reduction. Arctangents are needed by every hinge, and come from a table that tests hold to it.

use fixed::types::I4F60;

use super::Fx;
use super::root::sqrt_wide;

/// Intermediate values have this many fraction bits.
const Q: u32 = 60;
const ONE: i64 = 1 << Q;
const PI: i64 = 0x3243_f6a8_885a_308d;
/// 1 / 2π in Q96: enough that the largest angle keeps every bit of its fraction of a turn.
const TURNS_PER_RADIAN: i128 = 0x28be_60db_9391_054a_7f09_d5f4;
/// π / 180 in Q64.
const RADIANS_PER_DEGREE: i128 = 0x477_d1a8_94a7_4e45;
/// 180 / π in Q56.
const DEGREES_PER_RADIAN: i128 = 0x394b_b834_c783_ef71;

/// The arctangent table has a knot every 2^-6. The first Taylor term left out is then below 2^-37.
const KNOT_BITS: u32 = 6;
const KNOTS: usize = (1 << KNOT_BITS) + 1;

/// At each knot t of [0, 1], the Taylor coefficients of atan up to the fourth power.
static ATAN: [[i64; 5]; KNOTS] = {
    let mut table = [[0; 5]; KNOTS];
    let mut knot = 0;
    while knot < KNOTS {
        let t = (knot as i64) << (Q - KNOT_BITS);
        let tt = mul(t, t);
        let u = ((1_i128 << (2 * Q)) / (ONE + tt) as i128) as i64;
        // Euler's series: atan t = Σ aₙ, where a₀ = t u, aₙ = aₙ₋₁ t² u 2n / (2n + 1) and u = 1 / (1 + t²).
        let (mut angle, mut term, mut n) = (0, mul(t, u), 1);
        while term > 0 {
            angle += term;
            term = mul(term, mul(tt, u)) / (2 * n + 1) * (2 * n);
            n += 1;
        }
        let uu = mul(u, u);
        table[knot] = [angle, u, -mul(t, uu), mul(tt - ONE / 3, mul(uu, u)), mul(mul(t, ONE - tt), mul(uu, uu))];
        knot += 1;
    }
    table
};

/// A Q60 product, rounded down.
#[inline]
const fn mul(a: i64, b: i64) -> i64 {
    ((a as i128 * b as i128) >> Q) as i64
}

/// Drops `bits` fraction bits, halves away from zero.
#[inline]
const fn round(value: i128, bits: u32) -> Fx {
    Fx::narrow((value + (1 << (bits - 1)) - (value < 0) as i128) >> bits)
}

/// The sine and cosine of `turns` / 2^64 of a turn.
fn sin_cos_of_turns(turns: u64) -> (Fx, Fx) {
    let quarter = turns.wrapping_add(1 << 61) >> 62;
    let rest = turns.wrapping_sub(quarter << 62) as i64;
    let radians = (i128::from(rest.abs()) * i128::from(PI)) >> 63;
    let (sin, cos) = cordic::sin_cos(I4F60::from_bits(radians as i64));
    let (sin, cos) = (round((sin.to_bits() * rest.signum()).into(), Q - 32), round(cos.to_bits().into(), Q - 32));
    match quarter {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

/// The sine and cosine of half an angle in degrees, which is what a quaternion holds.
pub(super) fn sin_cos_of_half(degrees: Fx) -> (Fx, Fx) {
    sin_cos_of_turns(((i128::from(degrees.to_bits()) << 32) / 720) as u64)
}

impl Fx {
    /// Converts degrees to radians.
    #[inline]
    pub const fn to_radians(self) -> Self {
        round(self.to_bits() as i128 * RADIANS_PER_DEGREE, 64)
    }

    /// Converts radians to degrees.
    #[inline]
    pub const fn to_degrees(self) -> Self {
        round(self.to_bits() as i128 * DEGREES_PER_RADIAN, 56)
    }

    /// The sine and cosine of an angle in radians, of any size.
    pub fn sin_cos(self) -> (Self, Self) {
        // Whole turns wrap out of the top of the product.
        sin_cos_of_turns((i128::from(self.to_bits()).wrapping_mul(TURNS_PER_RADIAN) >> 64) as u64)
    }

    /// The angle in radians from the X axis to the point (`x`, `self`), from -π to π. It is 0 at the origin.
    #[inline]
    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.to_bits().unsigned_abs(), x.to_bits().unsigned_abs());
        let Some(slope) = (u128::from(rise.min(run)) << Q).checked_div(rise.max(run).into()) else {
            return Self::ZERO;
        };
        let knot = (slope as i64 + (ONE >> (KNOT_BITS + 1))) >> (Q - KNOT_BITS);
        let d = slope as i64 - (knot << (Q - KNOT_BITS));
        let [c0, c1, c2, c3, c4] = ATAN[knot as usize];
        let dd = mul(d, d);
        let angle = c0 + mul(c1, d) + mul(dd, c2 + mul(c3, d) + mul(c4, dd));
        let angle = if rise > run { PI / 2 - angle } else { angle };
        let angle = if x < Self::ZERO { PI - angle } else { angle };
        let bits = (angle + (1 << (Q - 33))) >> (Q - 32);
        Self::from_bits(if self < Self::ZERO { -bits } else { bits })
    }

    /// The arcsine in radians, from -π/2 to π/2. An argument beyond ±1 counts as ±1.
    pub fn asin(self) -> Self {
        let (leg, other) = self.legs();
        leg.atan2(other)
    }

    /// The arccosine in radians, from 0 to π. An argument beyond ±1 counts as ±1.
    pub fn acos(self) -> Self {
        let (leg, other) = self.legs();
        other.atan2(leg)
    }

    /// x and sqrt(1 - x²), both times 2^24 so that the root's rounding does not show in an angle.
    fn legs(self) -> (Self, Self) {
        let leg = self.clamp(-Self::ONE, Self::ONE) * (1 << 24);
        (leg, sqrt_wide((1 << 112) - leg.mul_wide(leg) as u128))
    }
}
