//! Square roots and normalisation, all from one reciprocal root: a table, a Newton step, and no division.

use super::Fx;

/// The table's intervals are 2^-9 wide. Interpolation is then within 2^-17, and one Newton step within 2^-34.
const INDEX_BITS: u32 = 9;
const FIRST_INDEX: usize = 1 << (INDEX_BITS - 2);

/// For each interval of [1/4, 1): 1/sqrt(x) at its start in Q30, and how far it falls across the interval.
static RSQRT: [(u32, u32); 3 * FIRST_INDEX] = {
    const fn at(entry: usize) -> u32 {
        ((1_u128 << (60 + INDEX_BITS)) / (FIRST_INDEX + entry) as u128).isqrt() as u32
    }
    let mut table = [(0, 0); 3 * FIRST_INDEX];
    let mut entry = 0;
    while entry < table.len() {
        table[entry] = (at(entry), at(entry) - at(entry + 1));
        entry += 1;
    }
    table
};

#[inline]
fn mul(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

/// 1/sqrt(x) in Q62, where x = `m` / 2^64 lies in [1/4, 1). Never above the truth, and within 2^-34 of it.
#[inline]
pub(crate) fn rsqrt_mantissa(m: u64) -> u64 {
    debug_assert!(m >= 1 << 62);
    let (start, fall) = RSQRT[((m >> (64 - INDEX_BITS)) as usize).saturating_sub(FIRST_INDEX)];
    let along = u64::from((m >> (32 - INDEX_BITS)) as u32);
    let y = u64::from(start) - ((u64::from(fall) * along) >> 32);
    // y (3 - x y²) / 2 is below the root whichever side y is on. Rounding x y² up keeps it so.
    let factor = (3 << 60) - 1 - (mul(m, y * y) >> 64) as u64;
    (mul(y, factor) >> 29) as u64
}

/// Shifts a non-zero square up until it fills 127 or 128 bits. Returns that and how far its root moved.
#[inline]
fn fill(square: u128) -> (u128, u32) {
    let shift = square.leading_zeros() / 2;
    (square << (2 * shift), shift)
}

/// The square root of a number with 64 fraction bits.
#[inline]
pub(crate) fn sqrt_wide(square: u128) -> Fx {
    if square == 0 {
        return Fx::ZERO;
    }
    let (square, shift) = fill(square);
    let mantissa = (square >> 64) as u64;
    let inverse = rsqrt_mantissa(mantissa);
    // An estimate from below, then Heron's correction, (square - root²) / (2 root), for the other 30 bits.
    let root = (mul(mantissa, inverse) >> 62) as u64;
    let residual = ((square - mul(root, root)) >> 33) as u64;
    let root = u128::from(root) + (mul(residual, inverse) >> 94);
    Fx::narrow(((root + u128::from((1_u64 << shift) >> 1)) >> shift) as i128)
}

/// The sum of squares, with 64 fraction bits.
#[inline]
pub(super) fn sum_of_squares<const N: usize>(parts: [Fx; N]) -> u128 {
    parts.iter().fold(0, |sum, &part| sum.saturating_add(part.mul_wide(part) as u128))
}

/// Scales `parts` to length 1, unless all are zero.
#[inline]
pub(super) fn normalize<const N: usize>(mut parts: [Fx; N]) -> Option<[Fx; N]> {
    let square = sum_of_squares(parts);
    if square == 0 {
        return None;
    }
    let (square, shift) = fill(square);
    let inverse = rsqrt_mantissa((square >> 64) as u64);
    for part in &mut parts {
        let bits = part.to_bits();
        let unit = (mul(bits.unsigned_abs() << shift, inverse) >> 64) as i64;
        let unit = (unit + (1 << 29)) >> 30;
        *part = Fx::from_bits(if bits < 0 { -unit } else { unit });
    }
    Some(parts)
}
