//! The point of a shape that is closest to a given one.

use crate::collide::{Aabb, Impact, Nearest, SLACK, bounds_at, separation};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::shape::{Convex, Shape};

/// The first search of a shape with many pieces reaches this far beyond its bounds. Each next one goes twice as far.
const FIRST_REACH: Fx = Fx::from_bits(1 << 30);

/// In the shape's frame, if it is within `limit`.
pub(super) fn closest(shape: &Shape, point: Vec3, limit: Fx) -> Option<Impact> {
    let mut nearest = Nearest::within(limit);
    let outside = distance_to(&shape.local_bounds(), point);
    if outside > limit {
        return None;
    }
    let mut reach = FIRST_REACH;
    loop {
        let radius = (outside + reach).min(nearest.limit);
        shape.pieces(&Aabb::around(point, Vec3::splat(radius + SLACK)), |piece, convex, pose| {
            if distance_to(&bounds_at(&convex, pose), point) <= nearest.limit {
                nearest
                    .offer(on_piece(piece, &convex, pose.map_or(point, |pose| pose.untransform(point))).placed(pose));
            }
        });
        if nearest.limit <= radius || shape.as_convex().is_some() {
            return nearest.impact;
        }
        reach *= 2;
    }
}

/// No more than the distance from `point` to anything within `bounds`.
#[inline]
pub(super) fn distance_to(bounds: &Aabb, point: Vec3) -> Fx {
    ((point - point.max(bounds.min).min(bounds.max)).length() - SLACK).max(Fx::ZERO)
}

fn on_piece(piece: u32, convex: &Convex<'_>, point: Vec3) -> Impact {
    let near = separation(&Convex::Sphere { radius: Fx::ZERO }, convex, &Pose::new(point, Quat::IDENTITY));
    let inside = near.gap < Fx::ZERO && !matches!(convex, Convex::Triangle(_));
    let point = if inside { point } else { near.on_b };
    Impact { distance: near.gap.max(Fx::ZERO), point, normal: near.normal, piece, inside }
}
