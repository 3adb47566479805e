//! The lengths below which collision treats two answers as the same. Each shrinks with the thinner shape, given as its
//! radius or half its thickness, so that small bodies collide as large ones do.

use crate::fx;
use crate::math::{Fx, Vec3};

/// 15 µm: an offset shorter than this is mostly rounding, and has no useful direction.
pub(super) const NOISE: Fx = Fx::from_bits(1 << 16);

/// How much better another axis must be to replace the preferred one. Without it, a resting pair's normal would flip
/// between faces that are all but parallel.
#[inline]
pub(super) fn preference(half_thickness: Fx) -> Fx {
    fx!(0.0005).min(half_thickness / 64)
}

/// A shape this near the plane of a face is level with it, and skims over the face instead of striking its rim. It
/// covers how far a resting body sinks into the tile before a flush one.
#[inline]
pub(super) fn level(half_thickness: Fx) -> Fx {
    fx!(0.005).min(half_thickness / 8)
}

/// How closely a search can find a distance among points as far out as `extent`: 60 nm, and 2^-30 of the extent.
#[inline]
pub(super) fn precision(extent: Vec3) -> Fx {
    Fx::from_bits(256 + (extent.abs().max_element().to_bits() >> 30))
}
