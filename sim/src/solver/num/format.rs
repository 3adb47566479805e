//! The one table of the solver's number formats. Each is a type that knows its scale, so no shift has to be a bare number.
//!
//! Two kinds of number have no fixed scale. Speeds and impulses in lanes count in a [`SpeedUnit`] that each island
//! picks, and a [`Scaled`](super::scaled::Scaled) carries its own exponent.

use crate::math::Fx;

/// A fixed-point format.
pub trait Format {
    /// How many of its bits are fraction.
    const BITS: u32;
    const ONE: i64 = 1 << Self::BITS;

    /// Rounds to nearest. The value has to fit.
    #[inline(always)]
    fn of(value: Fx) -> i64 {
        shifted(value.to_bits(), Self::BITS as i32 - Public::BITS as i32)
    }

    #[inline(always)]
    fn to_fx(value: i64) -> Fx {
        Fx::from_bits(shifted(value, Public::BITS as i32 - Self::BITS as i32))
    }
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident: $bits:literal;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Format for $name {
            const BITS: u32 = $bits;
        }
    )*};
}

formats! {
    /// 64 bits, to ±2·10⁹: an [`Fx`].
    Public: 32;

    /// 16 bits, to ±8: where a contact point is, in the arm of its manifold's twist.
    Arm: 12;

    /// 32 bits, to ±8: directions, rotations, Jacobians, shares, and the entries of a matrix in lanes.
    Coefficient: 28;
    /// 32 bits, to ±32: metres or radians in lanes, in steps of 15 nm.
    Position: 26;
    /// 32 bits, to ±32: how a joint's rows answer an impulse on the body that they hang from.
    Gain: 26;
    /// 32 bits, to ±128: the inverse root of a pivot.
    InverseRoot: 24;
    /// 32 bits, to ±512: inverse radii of gyration, and what turns a distance into a speed.
    Weight: 22;
    /// 32 bits, to ±2,048: how much more one row answers an impulse than another does.
    Response: 20;
    /// 32 bits, from 2⁻¹⁶ to 2¹⁴: a power of two, for shifting each lane by its own count.
    PowerOfTwo: 16;

    /// 64 bits, to ±2: rotations, and the direct solver's Jacobians, stiffnesses and Cholesky factor.
    Unit: 62;
    /// 64 bits, to ±8: the direct solver's matrix. It is the high half of the product of two [`Unit`]s.
    Hessian: 60;
    /// 64 bits, to ±8,192: roots of mass and inertia, and their inverses times a row's scale.
    Root: 50;
    /// 64 bits, to ±32,768: the direct solver's speeds and impulses.
    Speed: 48;
}

/// The fraction bits to drop from the product of an `A` and a `B` to leave a `C`.
pub const fn excess<A: Format, B: Format, C: Format>() -> u32 {
    A::BITS + B::BITS - C::BITS
}

/// An `A` times a `B`, as a `C`, rounded down. It wraps if that does not fit.
#[inline(always)]
pub fn product<A: Format, B: Format, C: Format>(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> const { excess::<A, B, C>() }) as i64
}

/// `value` · 2^`bits`, rounded to nearest. It wraps if that does not fit.
#[inline(always)]
pub fn shifted(value: i64, bits: i32) -> i64 {
    if bits >= 0 { value << bits.min(63) } else { (value >> (-bits - 1).min(63)).wrapping_add(1) >> 1 }
}

/// The same, held to ±`limit`.
#[inline(always)]
pub fn shifted_within(value: i64, bits: i32, limit: i64) -> i64 {
    let room = limit >> bits.clamp(0, 63);
    if bits >= 0 && value.unsigned_abs() > room as u64 {
        limit * value.signum()
    } else {
        shifted(value, bits).clamp(-limit, limit)
    }
}

/// An island's unit of speed in lanes: 2 to this power of an [`Fx`]'s least bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpeedUnit(pub u32);

impl SpeedUnit {
    #[inline(always)]
    pub fn count(self, speed: Fx, limit: i32) -> i32 {
        (((speed.to_bits() >> (self.0 - 1)) + 1) >> 1).clamp((-limit).into(), limit.into()) as i32
    }

    #[inline(always)]
    pub fn speed(self, count: i32) -> Fx {
        Fx::from_bits(i64::from(count) << self.0)
    }
}
