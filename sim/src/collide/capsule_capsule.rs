//! A capsule against a capsule.

use super::axis::signed;
use super::manifold::Manifold;
use super::segment::{PARALLEL, Segment, exceeds};
use super::sphere_capsule::beyond_spine;
use super::tolerance::NOISE;
use crate::fx;
use crate::math::{Fx, Vec3, quick};

/// Spines within about 8° of parallel touch along a line.
const SIDE_BY_SIDE: Fx = fx!(0.99);

/// B is upright at the origin. Spines that cross part at right angles to both.
pub(super) fn collide(spine: &Segment, radius: Fx, half_spine_b: Fx, radius_b: Fx, margin: Fx) -> Manifold {
    let radii = radius + radius_b;
    let nearest = spine.nearest_to_upright(half_spine_b);
    let offset = beyond_spine(spine.at(nearest), half_spine_b);
    if exceeds(offset, radii + margin) {
        return Manifold::EMPTY;
    }
    let across = Vec3::new(-spine.direction.z, Fx::ZERO, spine.direction.x);
    let away = if exceeds(offset, NOISE) {
        offset
    } else if exceeds(across, PARALLEL) {
        signed(across, across.dot(offset))
    } else {
        Vec3::X
    };
    let span = if spine.direction.y.abs() > SIDE_BY_SIDE {
        spine.trim(spine.ends(), 1, -half_spine_b, half_spine_b)
    } else {
        [nearest; 2]
    };
    let normal = quick::unit(away).unwrap_or(Vec3::X);
    spine.contact(radius, normal, nearest, span, margin, |point| {
        quick::length(beyond_spine(point, half_spine_b)) - radii
    })
}
