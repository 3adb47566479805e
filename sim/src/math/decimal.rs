//! Numbers as decimal text, in source code and at run time. No float is involved, so text means the same bits
//! everywhere.

use alloc::format;
use core::fmt;
use core::str::FromStr;

use fixed::types::I32F32;

use super::Fx;

/// The [`Fx`] nearest to a decimal literal, worked out at compile time.
///
/// ```
/// use lockjoint_sim::{Fx, fx};
///
/// const GRAVITY: Fx = fx!(-9.81);
/// assert_eq!(GRAVITY, Fx::from_ratio(-981, 100));
/// ```
#[macro_export]
macro_rules! fx {
    ($value:literal) => {
        const { $crate::Fx::from_literal(stringify!($value)) }
    };
}

/// A [`Vec3`](crate::Vec3) of three decimal literals, worked out at compile time.
///
/// ```
/// use lockjoint_sim::{fx, vec3};
///
/// assert_eq!(vec3!(0.75, 0, -1).length(), fx!(1.25));
/// ```
#[macro_export]
macro_rules! vec3 {
    ($x:literal, $y:literal, $z:literal $(,)?) => {
        $crate::Vec3::new($crate::fx!($x), $crate::fx!($y), $crate::fx!($z))
    };
}

/// Why text is not an [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseFxError {
    /// The text is not a decimal number.
    #[error("expected a decimal number, such as -1.5 or 2e-3")]
    Invalid,
    /// The number is too large.
    #[error("the number is out of range: it must be between -2147483648 and 2147483648")]
    OutOfRange,
}

impl Fx {
    /// What `fx!` expands to. A bad literal stops the build.
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        Self(I32F32::lit(text))
    }
}

/// Reads a decimal, with an optional exponent, to the nearest number. An exact tie goes to the even bit pattern.
impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        match I32F32::overflowing_from_str(text) {
            Ok((value, false)) => Ok(Self(value)),
            Ok((_, true)) => Err(ParseFxError::OutOfRange),
            Err(_) => Err(ParseFxError::Invalid),
        }
    }
}

/// Writes the shortest decimal that reads back exactly, or rounds to the formatter's precision if it has one.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `fixed` prints the neighbours of a tenth as that tenth, at any precision, so they would not read back.
        let size = self.to_bits().unsigned_abs();
        let fraction = size as u32;
        let reads_back = |&places: &u32| {
            let scale = 10_u128.pow(places);
            ((in_places(fraction, places) << 32) + scale / 2) / scale == u128::from(fraction)
        };
        let wanted = f.precision().unwrap_or_else(|| (0..10).find(reads_back).unwrap_or(10) as usize);
        let places = wanted.min(32);
        let (digits, scale) = (in_places(fraction, places as u32), 10_u128.pow(places as u32));
        let is_tie_to_odd = places == 0 && fraction == 1 << 31 && size >> 32 & 1 == 1;
        let whole = u128::from(size >> 32) + digits / scale + u128::from(is_tie_to_odd);
        let text = match wanted {
            0 => format!("{whole}"),
            _ => format!("{whole}.{:0places$}{}", digits % scale, "0".repeat(wanted - places)),
        };
        f.pad_integral(*self >= Self::ZERO, "", &text)
    }
}

/// A fraction of 2^32 as a count of 10^-`places`, with a tie going to the even one. 32 places hold it exactly.
fn in_places(fraction: u32, places: u32) -> u128 {
    let (scaled, shift) = (u128::from(fraction) * 5_u128.pow(places), 32 - places);
    let (below, twice_the_rest) = (scaled >> shift, (scaled & ((1 << shift) - 1)) << 1);
    below + u128::from(twice_the_rest + (below & 1) > 1 << shift)
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
