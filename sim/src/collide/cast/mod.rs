//! Shapes that move without turning: when one first comes near another, and whether two overlap.
//!
//! Each pair of convex pieces gets an answer that depends on that pair alone. Bounds and limits only leave out pairs
//! that cannot win, so the order in which pieces or objects are tried never shows in a result.

mod advance;
mod descent;
mod path;
mod seam;

pub(crate) use self::descent::Descent;
pub(crate) use self::path::Path;

use self::advance::{Mover, Target};
use super::placed::Placed;
use super::tolerance::NOISE;
use super::{Aabb, separation};
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::shape::{Convex, Shape};

/// 0.24 mm: more than any rounding or tolerance here. Whatever only culls is this much too generous.
pub(crate) const SLACK: Fx = Fx::from_bits(1 << 20);
/// In metres: no two points of two shapes near each other are this far apart.
pub(crate) const SPAN: Fx = Fx::from_int(1 << 18);

/// What a ray, a cast or a search for the closest point finds on one shape, in that shape's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Impact {
    pub distance: Fx,
    pub point: Vec3,
    pub normal: Vec3,
    pub piece: u32,
    pub inside: bool,
}

/// A straight move, in B's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast {
    /// A unit vector.
    pub direction: Vec3,
    pub length: Fx,
    /// How far short of B to stop.
    pub skin: Fx,
    /// Whether a piece that A overlaps at the start stops it even if it is leaving, and the back of a triangle stops
    /// it too. Otherwise it is stopped only where a contact would stop it.
    pub solid: bool,
}

impl Impact {
    /// The same impact, from the frame that `pose` is given in.
    #[inline]
    pub fn placed(self, pose: Option<&Pose>) -> Self {
        pose.map_or(self, |pose| Self {
            point: pose.transform(self.point),
            normal: pose.rotation.rotate(self.normal),
            ..self
        })
    }
}

/// The nearest impact offered so far that is within a limit. Of equals, one that began inside wins, then the lowest piece.
pub(crate) struct Nearest {
    pub limit: Fx,
    pub impact: Option<Impact>,
}

impl Nearest {
    #[inline]
    pub fn within(limit: Fx) -> Self {
        Self { limit, impact: None }
    }

    /// Says whether it kept the impact.
    #[inline]
    pub fn offer(&mut self, impact: Impact) -> bool {
        let rank = |impact: &Impact| (impact.distance, !impact.inside, impact.piece);
        let better = impact.distance <= self.limit && self.impact.is_none_or(|best| rank(&impact) < rank(&best));
        if better {
            (self.limit, self.impact) = (impact.distance, Some(impact));
        }
        better
    }

    /// Offers what `test` finds on each piece of `shape` that the box `from` may meet on its way along `direction`.
    /// `test` is also told the limit so far.
    #[inline]
    pub fn search_along(
        &mut self,
        shape: &Shape,
        from: &Aabb,
        direction: Vec3,
        mut test: impl FnMut(u32, Convex<'_>, Option<&Pose>, Fx) -> Option<Impact>,
    ) {
        let length = self.limit.min(SPAN) + SLACK;
        let mut wanted = Fx::ONE;
        shape.pieces_along(&from.grown(SLACK), direction * length, |piece, convex, pose| {
            if test(piece, convex, pose, self.limit).is_some_and(|impact| self.offer(impact)) {
                wanted = ((self.limit + SLACK) / length).min(Fx::ONE);
            }
            wanted
        });
    }
}

/// The first impact of A on B, if it is within `limit`, which is at most the cast's length.
///
/// A piece that A starts within the skin of counts, at once, only if A closes on it. A seam between triangles never counts
/// where the surface is flat.
pub(crate) fn cast(a: &Shape, b: &Shape, a_in_b: &Pose, cast: &Cast, limit: Fx) -> Option<Impact> {
    let mut nearest = Nearest::within(limit);
    let back = -cast.direction * limit.min(SPAN);
    each_piece_near(a, b, a_in_b, back, cast.skin, |convex, pose| {
        let mover = Mover::new(convex, pose, cast);
        let from = mover.bounds.grown(cast.skin);
        nearest.search_along(b, &from, cast.direction, |piece, convex, pose, limit| {
            mover.meet(&Target { piece, convex, pose }, limit)
        });
    });
    nearest.impact
}

/// Whether the two shapes share some volume. Shapes that only touch do not.
pub(crate) fn overlaps(a: &Shape, b: &Shape, a_in_b: &Pose) -> bool {
    let mut found = false;
    each_piece_near(a, b, a_in_b, Vec3::ZERO, Fx::ZERO, |convex, pose| {
        if found {
            return;
        }
        let bounds = bounds_at(&convex, Some(pose));
        b.pieces(&bounds, |_, other, part| {
            found = found
                || bounds.overlaps(&bounds_at(&other, part))
                    && separation(&convex, &other, &part.map_or(*pose, |part| pose.relative_to(part))).gap < -NOISE;
        });
    });
    found
}

/// Visits, with its pose in B's frame, each piece of A that B may come within `margin` of while moving by `travel`.
#[inline]
fn each_piece_near(
    a: &Shape,
    b: &Shape,
    a_in_b: &Pose,
    travel: Vec3,
    margin: Fx,
    mut visit: impl FnMut(Convex<'_>, &Pose),
) {
    if let Some(convex) = a.as_convex() {
        return visit(convex, a_in_b);
    }
    let b_in_a = Pose::IDENTITY.relative_to(a_in_b);
    let start = b.bounds(&Mat3::from_quat(b_in_a.rotation)).moved(b_in_a.position);
    let region = start.union(&start.moved(b_in_a.rotation.rotate(travel))).grown(margin + SLACK * 2);
    a.pieces(&region, |_, convex, part| visit(convex, &part.map_or(*a_in_b, |part| a_in_b.after(part))));
}

/// The box around a piece, in the frame that its pose is given in.
#[inline]
pub(crate) fn bounds_at(convex: &Convex<'_>, pose: Option<&Pose>) -> Aabb {
    match (convex, pose) {
        (Convex::Triangle(triangle), None) => Aabb::of(triangle.corners),
        (_, None) => Placed::home(*convex).bounds(),
        (_, Some(pose)) => Placed::new(*convex, pose.position, &Mat3::from_quat(pose.rotation)).bounds(),
    }
}
