//! Two shapes that are near each other, and the pairs of their convex pieces that are.

use super::approach::Approach;
use super::box_box;
use super::course::{Drift, Passage};
use super::manifold::Manifold;
use super::pair::between;
use super::placed::Placed;
use super::sieve::may_reach;
use super::tolerance::{self, Footing};
use crate::math::{Fx, Mat3, Pose, Vec3, quick};
use crate::shape::{Convex, Shape, Triangle};

/// Metres. The box around a shorter sweep holds few more pieces than the sweep does, and is quicker to search.
const SHORT_WAY: Fx = Fx::from_ratio(1, 4);

/// Everything is in the frame of B's shape.
#[derive(Clone, Copy)]
pub(crate) struct Encounter<'a> {
    pub a: &'a Shape,
    pub b: &'a Shape,
    /// A's.
    pub pose: Pose,
    /// The widest gap that counts, with all that the step can close.
    pub margin: Fx,
    pub footing: Footing,
}

/// What [`Encounter::first_overlap`] looks for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overlap {
    /// Any at all, from either side of a triangle.
    Any,
    /// Any with a piece that it began clear of, and in front of. For a ball that began in a triangle: its centre has
    /// come half way to the plane.
    New,
    /// A piece of A has gone a quarter of its own thickness deeper into B than it began, or this many metres if that is less,
    /// unless it began half way in.
    Deep(Fx),
}

impl<'a> Encounter<'a> {
    /// The manifold of two convex shapes where they are.
    #[inline]
    pub fn manifold(&self) -> Manifold {
        let pieces = self.a.as_convex().zip(self.b.as_convex());
        pieces.map_or(Manifold::EMPTY, |(a, b)| between(a, b, &self.pose, self.margin, self.footing))
    }

    /// The same, but it may have no points if `drift` cannot bring the two together.
    #[inline]
    pub fn manifold_within(&self, drift: &Drift) -> Manifold {
        match (self.a.as_convex(), self.b.as_convex()) {
            (Some(Convex::Cuboid { half }), Some(Convex::Cuboid { half: other }))
                if half.max_element() <= other.max_element() =>
            {
                box_box::collide([half, other], &self.pose, self.margin, self.footing, Some(drift))
            }
            (Some(a), Some(b)) => between(a, b, &self.pose, self.margin, self.footing),
            _ => Manifold::EMPTY,
        }
    }

    /// What to use in place of that manifold, if it will not do for this passage.
    pub fn look_ahead(&self, now: &Manifold, passage: &Passage) -> Option<Manifold> {
        let (a, b) = self.a.as_convex().zip(self.b.as_convex())?;
        Approach { a, b, pose: &self.pose, part: None, passage }
            .look_ahead(now, false, |pose| between(a, b, pose, self.margin, self.footing))
    }

    /// Visits the pieces of A that are within the margin of B's bounds, each with its index and its pose.
    pub(super) fn pieces_of_a(&self, mut visit: impl FnMut(u32, Convex<'_>, &Pose)) {
        if let Some(piece) = self.a.as_convex() {
            return visit(0, piece, &self.pose);
        }
        let b_in_a = Pose::IDENTITY.relative_to(&self.pose);
        let near = self.b.bounds(&Mat3::from_quat(b_in_a.rotation)).moved(b_in_a.position);
        self.a.pieces(&near.grown(self.margin + tolerance::NOISE), |index, piece, part| {
            visit(index, piece, &part.map_or(self.pose, |part| self.pose.after(part)));
        });
    }

    /// Visits the pieces of B that are within the margin of a piece of A. Given a passage, only those along it.
    pub(super) fn pieces_of_b(
        &self,
        piece: &Placed,
        passage: Option<&Passage>,
        mut visit: impl FnMut(u32, Convex<'_>, Option<&'a Pose>),
    ) {
        let drift = passage.map_or(Drift { travel: Vec3::ZERO, stray: self.margin }, |passage| {
            // A swing counts only the first radian of a turn, and a part may be carried right across its body.
            let swing = if passage.angle() < Fx::HALF { passage.swing } else { passage.swing * 2 };
            let bend = quick::spread(quick::sub(passage.a.bend, passage.b.bend)) / 4;
            let spare = self.margin - quick::length(passage.travel);
            Drift { travel: passage.travel, stray: spare.max(swing + bend + tolerance::NOISE) }
        });
        let mut each = |index: u32| {
            if self.b.corners(index).is_none_or(|corners| may_reach(piece, &drift, &corners)) {
                self.b.with_piece(index, &mut visit);
            }
        };
        let (bounds, travel) = (piece.bounds().grown(drift.stray), drift.travel);
        if quick::abs(travel).max_element() < SHORT_WAY {
            self.b.indices(&bounds.union(&bounds.moved(travel)), each);
        } else {
            self.b.indices_along(&bounds, travel, |index| (each(index), Fx::ONE).1);
        }
    }

    /// The time in a passage at which the two first overlap in this way.
    pub fn first_overlap(&self, passage: &Passage, overlap: Overlap) -> Option<Fx> {
        let mut first = None;
        self.pieces_of_a(|_, a, pose| {
            let axes = quick::axes(pose.rotation);
            let piece = Placed::new(a, pose.position, &axes);
            let depth = if let Overlap::Deep(most) = overlap { most.min(piece.half_thickness() / 2) } else { Fx::ZERO };
            self.pieces_of_b(&piece, Some(passage), |_, b, part| {
                let (approach, limit) = (Approach { a, b, pose, part, passage }, first.unwrap_or(Fx::ONE));
                let start = approach.pose_at(Fx::ZERO);
                let height = |triangle: &Triangle| quick::dot(piece.centre() - triangle.corners[0], triangle.normal);
                if let (Convex::Triangle(triangle), Overlap::New | Overlap::Deep(_)) = (&b, overlap)
                    && (height(triangle) < Fx::ZERO
                        || approach.close_plane((Fx::ZERO, start), triangle.normal, -depth, limit).is_none())
                {
                    return;
                }
                let (gap, normal) = approach.sight(&start);
                let target = match overlap {
                    Overlap::New if gap < Fx::ZERO => match b {
                        Convex::Triangle(triangle) => height(triangle) / 2 - piece.half_thickness(),
                        _ => return,
                    },
                    Overlap::New => Fx::ZERO,
                    Overlap::Any => -tolerance::arrival(approach.thickness()) * 2,
                    Overlap::Deep(_) if gap < -piece.half_thickness() => return,
                    Overlap::Deep(_) => gap.min(Fx::ZERO) - depth,
                };
                let met = approach.first_within(target, limit, normal, |pose| Some(approach.sight(pose)));
                first = met.map(|(t, _)| t).or(first);
            });
        });
        first
    }
}

/// How far a convex shape reaches along a unit vector, in its own frame.
pub(crate) fn extent(shape: &Shape, direction: Vec3) -> Option<Fx> {
    shape.as_convex().map(|piece| Placed::home(piece).extent(direction))
}

/// A manifold with a wider gap than this may be made again where the pair will meet.
pub(crate) fn meeting_gap(shape: &Shape) -> Fx {
    let core = shape.core().1;
    tolerance::preference(if core > Fx::ZERO { core } else { Fx::MAX })
}
