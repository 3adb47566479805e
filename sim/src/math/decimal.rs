//! Numbers as decimal text, in source code and at run time. No float is involved, so text means the same bits
//! everywhere.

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
        // `fixed` takes a number that is less than a least bit from a tenth for that tenth, even if its neighbour is nearer.
        let in_tenths = (self.to_bits() as i32).wrapping_mul(10).unsigned_abs();
        if (6..10).contains(&in_tenths) && f.precision().is_none() {
            return f.pad_integral(*self >= Self::ZERO, "", &alloc::format!("{:.10}", self.0.unsigned_abs()));
        }
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
