//! A sphere against a sphere.

use super::manifold::Manifold;
use super::segment::exceeds;
use crate::math::{Fx, Vec3};

/// B is at the origin. Spheres with one centre part along Y.
pub(super) fn collide(centre: Vec3, radius: Fx, radius_b: Fx, margin: Fx) -> Manifold {
    if exceeds(centre, radius + radius_b + margin) {
        return Manifold::EMPTY;
    }
    Manifold::of_ball(centre, radius, centre.normalize().unwrap_or(Vec3::Y), centre.length() - radius - radius_b)
}
