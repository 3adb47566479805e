//! Passes over the triangles that a piece cannot come near, from their corners alone.
//!
//! Any plane that has a triangle on one side and the piece's whole way on the other will do, so the plane is guessed with few
//! bits and only the gap is exact.

use super::course::Drift;
use super::placed::Placed;
use super::tolerance::NOISE;
use crate::math::fine::{Triple, bits, each, vector};
use crate::math::{Vec3, quick};

/// The bits that a guess keeps of each corner, and the fraction bits of a place along an edge.
const KEPT: u32 = 20;
const SHARE: u32 = 16;

/// Whether `piece` may reach the triangle with these corners as it drifts.
#[inline]
pub(super) fn may_reach(piece: &Placed, drift: &Drift, corners: &[Vec3; 3]) -> bool {
    let midway = quick::add(piece.centre(), vector(each!(|axis| bits(drift.travel)[axis] >> 1)));
    let Some(normal) = quick::unit(from_rim(each!(|at| quick::sub(midway, corners[at])))) else { return true };
    let heights = each!(|at| quick::dot(quick::sub(piece.origin, corners[at]), normal));
    let gap = heights[0].min(heights[1]).min(heights[2]) - Placed::home(piece.convex).extent(-piece.inward(normal));
    gap <= drift.closing(normal) + NOISE
}

/// Roughly the direction to a point from the nearest of a triangle's edges, given the offsets to it from the corners.
#[inline(always)]
fn from_rim(offsets: [Vec3; 3]) -> Vec3 {
    let size = quick::size(offsets[0]) | quick::size(offsets[1]) | quick::size(offsets[2]) | 1;
    let dropped = size.ilog2().saturating_sub(KEPT - 1);
    let offsets = each!(|at| each!(|axis| bits(offsets[at])[axis] >> dropped));
    let dot = |a: &Triple, b: &Triple| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let ways = each!(|at| {
        let (from, to) = (&offsets[at], &offsets[(at + 1) % 3]);
        let along = each!(|axis| from[axis] - to[axis]);
        let square = dot(&along, &along).max(1);
        let share = ((dot(from, &along).clamp(0, square) as u64) << SHARE) / square as u64;
        each!(|axis| from[axis] - ((along[axis] * share as i64) >> SHARE))
    });
    let key = |at: usize| dot(&ways[at], &ways[at]) << 2 | at as i64;
    vector(ways[(key(0).min(key(1)).min(key(2)) & 3) as usize])
}
