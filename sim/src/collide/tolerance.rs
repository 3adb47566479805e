//! The lengths below which collision treats two answers as the same. Each shrinks with the thinner shape, given as its
//! radius or half its thickness, so that small bodies collide as large ones do.

use crate::fx;
use crate::math::{Fx, Vec3, quick};

/// 15 µm: an offset shorter than this is mostly rounding, and has no useful direction.
pub(super) const NOISE: Fx = Fx::from_bits(1 << 16);

/// One of so many parts of a length, rounded down.
#[inline(always)]
fn share(length: Fx, parts: u64) -> Fx {
    Fx::from_bits((length.to_bits() as u64 / parts) as i64)
}

/// How much better another axis must be to replace the preferred one. Without it, a resting pair's normal would flip
/// between faces that are all but parallel.
#[inline]
pub(super) fn preference(half_thickness: Fx) -> Fx {
    fx!(0.0005).min(share(half_thickness, 64))
}

/// How near a search for the time of impact brings two pieces.
#[inline]
pub(super) fn arrival(half_thickness: Fx) -> Fx {
    share(preference(half_thickness), 4)
}

/// The most that a resting body sinks into what it is on.
#[inline]
pub(super) fn level(half_thickness: Fx) -> Fx {
    fx!(0.005).min(share(half_thickness, 8))
}

/// Whether B stays where it is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Footing {
    Firm,
    /// It is dynamic, so it and its neighbours sink by different amounts.
    Loose,
}

impl Footing {
    /// A shape this near the plane of B's face is level with it, and skims over the face instead of striking its rim.
    #[inline]
    pub(super) fn level(self, half_thickness: Fx) -> Fx {
        if self == Self::Firm { fx!(0.001).min(share(half_thickness, 32)) } else { level(half_thickness) }
    }
}

/// How closely a search can find a distance among points as far out as `extent`: 60 nm, and 2^-30 of the extent.
#[inline]
pub(super) fn precision(extent: Vec3) -> Fx {
    Fx::from_bits(256 + (quick::abs(extent).max_element().to_bits() >> 30))
}
