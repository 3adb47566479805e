//! A sphere against a box.

use super::axis::{face_normal, greatest_axis};
use super::manifold::Manifold;
use super::segment::{beyond_box, exceeds};
use super::tolerance::Footing;
use crate::math::{Fx, Vec3};

/// The box spans `-half` to `half`. A sphere centred inside it leaves by the nearest face.
pub(super) fn collide(centre: Vec3, radius: Fx, half: Vec3, margin: Fx, footing: Footing) -> Manifold {
    let offset = beyond_box(centre, half);
    if exceeds(offset, radius + margin) {
        return Manifold::EMPTY;
    }
    let face_gaps = centre.abs() - half - Vec3::splat(radius);
    let Some(normal) = offset.normalize() else {
        let axis = greatest_axis(face_gaps);
        return Manifold::of_ball(centre, radius, face_normal(axis, centre[axis]), face_gaps[axis]);
    };
    let gap = offset.length() - radius;
    let face = skimmed_face(normal, gap, face_gaps, footing.level(radius));
    let mut manifold = Manifold::of_ball(centre, radius, face.unwrap_or(normal), gap);
    manifold.skims = face.is_some();
    manifold
}

/// Another normal for a round shape that is `gap` from a box and `face_gaps` from the planes of its faces.
///
/// A ball that rolls toward a flush tile is nearest to the tile's rim, and a contact along that line would trip it,
/// though it will never strike the rim. So a shape that is within `level` of a face, and not yet touching, takes its normal.
#[inline]
pub(super) fn skimmed_face(normal: Vec3, gap: Fx, face_gaps: Vec3, level: Fx) -> Option<Vec3> {
    let axis = greatest_axis(-face_gaps.abs());
    let is_level = gap > Fx::ZERO && face_gaps[axis].abs() <= level;
    is_level.then(|| face_normal(axis, normal[axis])).filter(|&face| face != normal)
}
