//! A sphere against a capsule.

use super::manifold::Manifold;
use super::segment::{beyond_box, exceeds};
use crate::math::{Fx, Vec3, quick};

/// The capsule is upright at the origin. A sphere centred on its spine leaves along X.
pub(super) fn collide(centre: Vec3, radius: Fx, half_spine: Fx, radius_b: Fx, margin: Fx) -> Manifold {
    let offset = beyond_spine(centre, half_spine);
    if exceeds(offset, radius + radius_b + margin) {
        return Manifold::EMPTY;
    }
    Manifold::of_ball(centre, radius, quick::unit(offset).unwrap_or(Vec3::X), quick::length(offset) - radius - radius_b)
}

/// The offset to `point` from the nearest point of an upright spine.
#[inline]
pub(super) fn beyond_spine(point: Vec3, half_spine: Fx) -> Vec3 {
    beyond_box(point, Vec3::new(Fx::ZERO, half_spine, Fx::ZERO))
}
