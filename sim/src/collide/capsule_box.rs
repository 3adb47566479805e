//! A capsule against a box: by nearest points while the spine is outside the box, by separating axes once it is in.

use super::axis::{face_normal, greatest_axis, other_axes, signed};
use super::manifold::Manifold;
use super::segment::{PARALLEL, Segment, beyond_box, exceeds};
use super::sphere_box::skimmed_face;
use super::tolerance::{self, Footing, NOISE};
use crate::fx;
use crate::math::{Fx, Vec3, quick};

/// A spine that crosses an edge at a sine below this lies along it.
const ALONG_EDGE: Fx = fx!(0.1);
/// An end that faces the box more than about 8° off the normal is round a corner, and the normal is not its own.
const SAME_SIDE: Fx = fx!(0.99);

/// The box spans `-half` to `half`.
pub(super) fn collide(spine: &Segment, radius: Fx, half: Vec3, margin: Fx, footing: Footing) -> Manifold {
    let face_gaps =
        spine.centre.abs() - quick::times(quick::abs(spine.direction), spine.half_length) - half - Vec3::splat(radius);
    if face_gaps.max_element() > margin {
        return Manifold::EMPTY;
    }
    let nearest = spine.nearest_to_box(half);
    let point = spine.at(nearest);
    let offset = beyond_box(point, half);
    if exceeds(offset, radius + margin) {
        return Manifold::EMPTY;
    }
    let Some(normal) = quick::unit(offset).filter(|_| exceeds(offset, NOISE)) else {
        return pierced(spine, radius, half, face_gaps, margin);
    };

    // Keep the part of the spine that is over the nearest face, or beside the nearest edge.
    let mut span = spine.ends();
    for axis in other_axes(greatest_axis(normal.abs())) {
        if offset[axis] == Fx::ZERO || spine.direction[axis].abs() > ALONG_EDGE {
            span = spine.trim(span, axis, point[axis].min(-half[axis]), point[axis].max(half[axis]));
        }
    }
    let gap_at = |point| {
        let offset = beyond_box(point, half);
        let distance = quick::length(offset);
        if quick::dot(offset, normal) >= quick::mul(distance, SAME_SIDE) { distance - radius } else { Fx::MAX }
    };
    let face = skimmed_face(normal, quick::length(offset) - radius, face_gaps, footing.level(radius));
    let mut manifold = spine.contact(radius, face.unwrap_or(normal), nearest, span, margin, gap_at);
    manifold.skims = face.is_some();
    manifold
}

/// The shortest way out for a spine that enters the box: through a face, or sideways over an edge.
fn pierced(spine: &Segment, radius: Fx, half: Vec3, face_gaps: Vec3, margin: Fx) -> Manifold {
    let face = greatest_axis(face_gaps);
    let mut to_beat = face_gaps[face] + tolerance::preference(radius);
    let mut over_edge = None;
    for axis in 0..3 {
        let direction = face_normal(axis, Fx::ONE);
        let across = spine.direction.cross(direction);
        let Some(unit) = across.normalize().filter(|_| exceeds(across, PARALLEL)) else { continue };
        let normal = signed(unit, unit.dot(spine.centre));
        let gap = normal.dot(spine.centre) - normal.abs().dot(half) - radius;
        if gap > to_beat {
            let edge = Segment { centre: half.scale(normal.map(Fx::signum)), direction, half_length: half[axis] };
            to_beat = gap;
            over_edge = Some(Manifold::of_ball(spine.at(spine.nearest_to_segment(&edge)), radius, normal, gap));
        }
    }
    over_edge.unwrap_or_else(|| {
        let normal = face_normal(face, spine.centre[face]);
        let span = other_axes(face).iter().fold(spine.ends(), |span, &i| spine.trim(span, i, -half[i], half[i]));
        let deepest = span[usize::from(spine.direction.dot(normal) < Fx::ZERO)];
        spine.contact(radius, normal, deepest, span, margin, |point| point.dot(normal) - half[face] - radius)
    })
}
