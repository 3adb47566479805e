//! The contact of any two shapes: every pair of their convex pieces, merged by normal.

use alloc::vec::Vec;
use core::ops::Deref;

use super::convex_triangle::{self, Doubtful, Visitor};
use super::manifold::{Manifold, Point};
use super::pair::between;
use super::placed::Placed;
use super::spread::spread;
use super::tolerance;
use crate::fx;
use crate::math::{Aabb, Fx, Mat3, Pose};
use crate::shape::{Convex, Shape, Triangle};

/// Normals within about 2.5° of each other share a manifold.
const SAME_WAY: Fx = fx!(0.999);

/// The manifolds of a pair, none of them empty, nearest first. It keeps its memory from one use to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Manifolds {
    merged: Vec<Manifold>,
    /// One for each pair of pieces that is near.
    found: Vec<Manifold>,
    triangles: Vec<Triangle>,
    doubtful: Vec<Doubtful>,
    /// The least gap and index of each of `found` that is yet to be merged.
    waiting: Vec<(Fx, u32)>,
    points: Vec<Point>,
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
    out.merged.clear();
    out.found.clear();
    let mut thickness = Fx::MAX;
    let mut meet = |piece: Convex, pose: &Pose| {
        thickness = thickness.min(Placed::home(piece).half_thickness());
        out.add_piece(piece, pose, b, margin);
    };
    if let Some(piece) = a.as_convex() {
        meet(piece, a_in_b);
    } else {
        let b_in_a = Pose::IDENTITY.relative_to(a_in_b);
        let Aabb { min, max } = b.bounds(&Mat3::from_quat(b_in_a.rotation));
        let near = Aabb { min: min + b_in_a.position, max: max + b_in_a.position }.grown(margin + tolerance::NOISE);
        a.pieces(&near, |_, piece, part| meet(piece, &part.map_or(*a_in_b, |part| a_in_b.after(part))));
    }
    out.merge(tolerance::preference(thickness));
}

impl Manifolds {
    pub const CAPACITY: usize = 8;

    fn add_piece(&mut self, piece: Convex, pose: &Pose, b: &Shape, margin: Fx) {
        let Self { found, triangles, doubtful, .. } = self;
        if let Some(other) = b.as_convex() {
            return keep(found, between(piece, other, pose, margin));
        }
        let axes = Mat3::from_quat(pose.rotation);
        let placed = Placed::new(piece, pose.position, &axes);
        triangles.clear();
        b.pieces(&placed.bounds().grown(margin), |_, other, part| match (other, part) {
            (Convex::Triangle(triangle), None) => triangles.push(triangle),
            (_, None) => keep(found, between(piece, other, pose, margin)),
            (_, Some(part)) => {
                keep(found, between(piece, other, &pose.relative_to(part), margin).seen_from_around(part))
            }
        });

        let (visitor, first) = (Visitor::new(placed, margin), found.len());
        for triangle in triangles.iter() {
            keep(found, convex_triangle::collide(&visitor, triangle, triangles, &mut |doubt| doubtful.push(doubt)));
        }
        let sure = first..found.len();
        for doubt in doubtful.drain(..) {
            if !found[sure.clone()].iter().any(|other| doubt.yields_to(other)) {
                found.push(doubt.manifold);
            }
        }
    }

    /// The nearest manifold takes in all that face its way, then the nearest of the rest, and so on.
    fn merge(&mut self, skin: Fx) {
        let Self { merged, found, waiting, points, .. } = self;
        if found.len() < 2 {
            return merged.extend_from_slice(found);
        }
        waiting.clear();
        waiting.extend(found.iter().zip(0..).map(|(manifold, index)| (manifold.least_gap(), index)));
        waiting.sort_unstable();
        while let Some(&(_, nearest)) = waiting.first().filter(|_| merged.len() < Self::CAPACITY) {
            let nearest = &found[nearest as usize];
            points.clear();
            waiting.retain(|&(_, index)| {
                let manifold = &found[index as usize];
                let joins = manifold.normal.dot(nearest.normal) >= SAME_WAY;
                if joins {
                    points.extend_from_slice(manifold.points());
                }
                !joins
            });
            let alone = points.len() == nearest.points().len();
            merged.push(if alone { *nearest } else { spread(nearest.normal, points, skin) });
        }
    }
}

#[inline]
fn keep(found: &mut Vec<Manifold>, manifold: Manifold) {
    if !manifold.points().is_empty() {
        found.push(manifold);
    }
}
