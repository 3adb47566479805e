//! The stated range, applied both ways: input beyond it is refused, and a runaway quantity saturates at it.

use crate::constants::{MAX_NAME_BYTES, MAX_POSITION};
use crate::error::{Error, require};
use crate::math::{Fx, Quat, Vec3};

/// Whether no component of `v` exceeds `limit` in size.
#[inline]
pub(crate) fn within(v: Vec3, limit: Fx) -> bool {
    v.abs().max_element() <= limit
}

/// Whether `v` is at most `limit` long.
#[inline]
pub(crate) fn no_longer(v: Vec3, limit: Fx) -> bool {
    let limit = u128::from(limit.to_bits().unsigned_abs());
    v.length_squared_wide() <= limit * limit
}

/// `v`, with each component held to ±`limit`.
#[inline]
pub(crate) fn clamp_each(v: Vec3, limit: Fx) -> Vec3 {
    let (low, high) = (limit.to_bits().wrapping_neg(), limit.to_bits());
    let clamp = |part: Fx| Fx::from_bits(part.to_bits().max(low).min(high));
    Vec3::new(clamp(v.x), clamp(v.y), clamp(v.z))
}

/// `v`, shortened to `limit` if it is longer.
#[inline(always)]
pub(crate) fn clamp_length(v: Vec3, limit: Fx) -> Vec3 {
    #[cold]
    fn shorten(v: Vec3, limit: Fx) -> Vec3 {
        if no_longer(v, limit) {
            return v;
        }
        // A hair short, so that rounding cannot leave the result outside the limit.
        v.normalize().unwrap_or(Vec3::ZERO) * (limit - Fx::from_bits(limit.to_bits() >> 28))
    }
    let size = v.x.to_bits().unsigned_abs() | v.y.to_bits().unsigned_abs() | v.z.to_bits().unsigned_abs();
    if size <= limit.to_bits() as u64 / 2 { v } else { shorten(v, limit) }
}

pub(crate) fn check_position(position: Vec3, property: &'static str) -> Result<(), Error> {
    require(within(position, MAX_POSITION), property, "must be within ±1e9 m")
}

pub(crate) fn check_rotation(rotation: Quat, property: &'static str) -> Result<(), Error> {
    require(rotation.is_unit() || rotation.normalize().is_some(), property, "must not be a zero quaternion")
}

pub(crate) fn check_name(name: &str, property: &'static str) -> Result<(), Error> {
    require(name.len() <= MAX_NAME_BYTES, property, "must be named in at most 1,024 bytes")
}

/// `rotation` at unit length. One that already is keeps its bits, so that saved worlds load exactly.
pub(crate) fn unit(rotation: Quat) -> Quat {
    if rotation.is_unit() { rotation } else { rotation.normalize().unwrap_or(Quat::IDENTITY) }
}
