//! The contact of a shape with one or more others: every pair of their convex pieces, less the seams, merged by normal.

use alloc::vec::Vec;
use core::ops::Deref;

use super::approach::Approach;
use super::convex_triangle::{self, Doubtful, Visitor};
use super::course::Passage;
use super::encounter::Encounter;
use super::manifold::{Manifold, Point};
use super::pair::between;
use super::placed::Placed;
use super::spread::{left_out, spread};
use super::tolerance::{self, Footing};
use crate::fx;
use crate::math::{Fx, Pose, Vec3, quick};
use crate::shape::{Convex, Shape, Triangle};

/// Normals within about 2.5° of each other share a manifold...
const SAME_WAY: Fx = fx!(0.999);
/// ...or within 0.25°, if one is made further on.
const VERY_SAME_WAY: Fx = fx!(0.99999);

/// The manifolds of a pair, none of them empty, nearest first. It keeps its memory from one use to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Manifolds {
    merged: Vec<Manifold>,
    /// One for each pair of pieces that is near.
    pub(super) found: Vec<Found>,
    pub(super) sources: Vec<Source>,
    pub(super) triangles: Vec<Triangle>,
    /// The finish of each of those.
    finishes: Vec<u16>,
    doubtful: Vec<(Doubtful, u32)>,
    /// The least gap and index of each of `found` that is yet to be dealt with.
    pub(super) waiting: Vec<(Fx, u32)>,
    points: Vec<Point>,
}

/// The manifold of two pieces, in the frame of its source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub manifold: Manifold,
    pub source: u32,
    /// A's piece, and the source's.
    pub own: u32,
    pub other: Piece,
    /// Whether it was made further on.
    pub ahead: bool,
    /// As [`Manifold::finishes`], which its own manifold may have lost.
    finishes: [u16; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Solid(u32),
    /// Its place among [`Manifolds::triangles`].
    Triangle(u32),
}

/// One of the shapes that A meets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    /// A's, in its frame.
    pub pose: Pose,
    pub margin: Fx,
    /// Half the thickness of A's thinnest piece near it.
    pub thickness: Fx,
    pub outcome: Outcome,
}

/// What became of a source, beside its manifolds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    /// Whether its manifolds follow from A's pose alone, and so will serve for as long as that stays the same.
    pub lasting: bool,
    /// The nearest of its manifolds that went to make up another source's: its least gap, and its middle and normal.
    pub lent: Option<(Fx, [Vec3; 2])>,
}

impl Deref for Manifolds {
    type Target = [Manifold];

    #[inline]
    fn deref(&self) -> &[Manifold] {
        &self.merged
    }
}

/// Where `a` touches `b`, or comes within `margin` of it. Everything is in B's frame.
pub(crate) fn manifolds(a: &Shape, b: &Shape, a_in_b: &Pose, margin: Fx, out: &mut Manifolds) {
    out.find(&Encounter { a, b, pose: *a_in_b, margin, footing: Footing::Loose }, None);
}

impl Manifolds {
    pub const CAPACITY: usize = 8;

    /// Becomes the manifolds of one pair.
    pub fn find(&mut self, encounter: &Encounter, passage: Option<&Passage>) -> Outcome {
        self.clear();
        self.add(encounter, passage);
        self.hide_seams(encounter.a, |_| encounter.b);
        self.merge(0)
    }

    pub fn clear(&mut self) {
        self.found.clear();
        self.sources.clear();
        self.triangles.clear();
        self.finishes.clear();
    }

    /// Adds a source. With a passage, its manifolds are made where the pieces will meet.
    pub fn add(&mut self, encounter: &Encounter, passage: Option<&Passage>) {
        let Encounter { pose, margin, .. } = *encounter;
        // Growing A's bounds by a long way would take in far more than lies along it.
        let along = passage.filter(|passage| passage.travel.abs().max_element() > margin / 4 + fx!(0.04));
        let (mut thickness, mut lasting) = (Fx::MAX, along.is_none());
        encounter.pieces_of_a(|own, piece, pose| {
            thickness = thickness.min(Placed::home(piece).half_thickness());
            lasting &= self.add_piece(encounter, [passage, along], (own, piece, pose));
        });
        self.sources.push(Source { pose, margin, thickness, outcome: Outcome { lasting, lent: None } });
    }

    /// Tells whether the passage made no difference.
    fn add_piece(
        &mut self,
        encounter @ &Encounter { margin, footing, .. }: &Encounter,
        [passage, along]: [Option<&Passage>; 2],
        (own, a, pose): (u32, Convex, &Pose),
    ) -> bool {
        let Self { found, triangles, finishes, doubtful, sources, .. } = self;
        let (source, mut lasting) = (sources.len() as u32, true);
        let own_finish = encounter.a.finish(own);
        let mut keep = |found: &mut Vec<Found>,
                        (other, finish): (Piece, u16),
                        now: &Manifold,
                        later: Option<&Manifold>| {
            let (manifold, ahead) = (later.unwrap_or(now), later.is_some());
            if !manifold.is_empty() {
                found.push(Found { manifold: *manifold, source, own, other, ahead, finishes: [own_finish, finish] });
            }
            lasting &= !ahead;
        };
        let axes = quick::axes(pose.rotation);
        let (placed, first) = (Placed::new(a, pose.position, &axes), triangles.len());
        encounter.pieces_of_b(&placed, along, |index, b, part| {
            if let Convex::Triangle(triangle) = b {
                finishes.push(encounter.b.finish(index));
                return triangles.push(*triangle);
            }
            let make = |pose: &Pose| between(a, b, pose, margin, footing);
            let mut now = make(&part.map_or(*pose, |part| quick::relative(pose, part)));
            if let Some(part) = part {
                now.leave(part);
            }
            let passage = passage.filter(|_| !now.is_empty() || now.skims);
            let later =
                passage.and_then(|passage| Approach { a, b, pose, part, passage }.look_ahead(&now, false, make));
            keep(found, (Piece::Solid(index), encounter.b.finish(index)), &now, later.as_ref());
        });

        let (visitor, near, sure) = (Visitor::new(placed, margin, footing), &triangles[first..], found.len());
        for (triangle, index) in near.iter().zip(first as u32..) {
            let now = convex_triangle::collide(&visitor, triangle, near, &mut |doubt| doubtful.push((doubt, index)));
            let make = |pose: &Pose| {
                let axes = quick::axes(pose.rotation);
                let visitor = Visitor::new(Placed::new(a, pose.position, &axes), margin, footing);
                convex_triangle::collide(&visitor, triangle, near, &mut |_| ())
            };
            // A fast piece's leading point may now be over a triangle that is not on its way.
            let approach = |passage| Approach { a, b: Convex::Triangle(triangle), pose, part: None, passage };
            let passage = passage.filter(|_| !now.is_empty() || now.skims);
            let later = passage.and_then(|passage| approach(passage).look_ahead(&now, along.is_some(), make));
            keep(found, (Piece::Triangle(index), finishes[index as usize]), &now, later.as_ref());
        }
        let sure = sure..found.len();
        for (doubt, index) in doubtful.drain(..) {
            if !found[sure.clone()].iter().any(|other| doubt.yields_to(&other.manifold)) {
                keep(found, (Piece::Triangle(index), finishes[index as usize]), &doubt.manifold, None);
            }
        }
        lasting
    }

    /// Becomes the manifolds of one source. The nearest takes in all that face its way and rub as it does, then the nearest of the rest, and
    /// so on.
    pub fn merge(&mut self, source: u32) -> Outcome {
        let Self { merged, found, waiting, points, sources, .. } = self;
        let own = found.iter().zip(0..).filter(|(found, _)| found.source == source && !found.manifold.is_empty());
        merged.clear();
        if let [only] = &found[..] {
            merged.extend(own.map(|_| only.manifold.finished(only.finishes)));
            return sources[source as usize].outcome;
        }
        waiting.clear();
        waiting.extend(own.map(|(found, index)| (found.manifold.least_gap(), index)));
        waiting.sort_unstable();
        let source = &sources[source as usize];
        while let Some(&(_, nearest)) = waiting.first().filter(|_| merged.len() < Self::CAPACITY) {
            let (nearest, mut widest, mut parts) = (&found[nearest as usize], 0, false);
            // The last places are kept for other normals, which matter more than other materials.
            let is_crowded = merged.len() >= Self::CAPACITY / 2;
            points.clear();
            waiting.retain(|&(_, index)| {
                let Found { manifold, own, ahead, finishes, .. } = &found[index as usize];
                let least = if *ahead || nearest.ahead { VERY_SAME_WAY } else { SAME_WAY };
                let joins = quick::dot(manifold.normal, nearest.manifold.normal) >= least
                    && (is_crowded || *finishes == nearest.finishes);
                if joins {
                    points.extend_from_slice(manifold.points());
                    (widest, parts) = (widest.max(manifold.width_squared()), parts || *own != nearest.own);
                }
                !joins
            });
            let mut manifold = nearest.manifold;
            if points.len() > manifold.points().len() {
                // The widest points of one piece span those between them. A table's top is wider than its feet, and does not.
                let margin = if parts { Fx::ZERO } else { source.margin };
                manifold = spread(manifold.normal, points, tolerance::preference(source.thickness), margin);
                (manifold.shift, manifold.scattered) =
                    (nearest.manifold.shift, parts && widest < manifold.width_squared() / 4);
            }
            merged.push(manifold.finished(nearest.finishes));
            if points.len() > manifold.points().len() && merged.len() < Self::CAPACITY {
                let rest = left_out(&manifold, points, tolerance::preference(source.thickness));
                merged.extend((!rest.is_empty()).then_some(rest.finished(nearest.finishes)));
            }
        }
        source.outcome
    }
}
