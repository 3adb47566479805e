//! A convex piece against one triangle of a surface.
//!
//! The triangle has one side, and pushes only in directions that the whole surface would: along its own normal, or from
//! a convex edge, between its normal and its neighbour's. So nothing catches on the edges inside a floor.

use super::convex_convex::{SQUARE, along};
use super::feature::Feature;
use super::gjk::within_limit;
use super::manifold::Manifold;
use super::overlay::overlay;
use super::placed::{Placed, dot_wide, farthest};
use super::segment::exceeds;
use super::simplex::across;
use super::tolerance::{self, Footing, NOISE};
use crate::fx;
use crate::math::fine::each;
use crate::math::{Fx, Vec3, quick};
use crate::shape::{Convex, Triangle};

/// The sine of 0.1°. A flatter edge is flat, and a normal may be this far outside its wedge.
const FLAT: Fx = fx!(0.002);
const FLAT_COSINE: Fx = fx!(0.999998);

/// A contact with a triangle's face, for a piece that reaches well below the face and could leave sooner another way.
///
/// The piece may have sunk into a floor at a seam, or it may be pressed against the side of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doubtful {
    pub manifold: Manifold,
    way_out: Vec3,
}

impl Doubtful {
    /// Whether `other`, a sure contact of the same piece, already pushes it out the shorter way.
    pub fn yields_to(&self, other: &Manifold) -> bool {
        other.normal.dot(self.way_out) > self.manifold.normal.dot(self.way_out).max(Fx::ZERO) + FLAT
            && other.least_gap() <= tolerance::level(Fx::MAX)
    }
}

/// A piece in the frame of a surface, with the ball that holds it and its margin.
pub(super) struct Visitor<'a> {
    piece: Placed<'a>,
    margin: Fx,
    footing: Footing,
    centre: Vec3,
    range: Fx,
}

impl<'a> Visitor<'a> {
    pub fn new(piece: Placed<'a>, margin: Fx, footing: Footing) -> Self {
        Self { piece, margin, footing, centre: piece.centre(), range: piece.reach() + margin + NOISE }
    }

    /// Roughly the offset to the centre from the nearest point of a triangle, and never longer. `outward` is its
    /// edges' directions. With it goes how far the centre is past an edge. `None` if it is behind the triangle or out of range.
    #[inline]
    fn offset_from(&self, triangle: &Triangle, outward: &[Vec3; 3]) -> Option<(Vec3, Fx)> {
        let offsets = each!(|at| self.centre - triangle.corners[at]);
        let height = quick::dot(offsets[0], triangle.normal);
        if height < Fx::ZERO || height > self.range {
            return None;
        }
        let passed = (0..3).filter(|&edge| dot_wide(offsets[edge], outward[edge]) > 0);
        let beside =
            passed.filter_map(|edge| quick::unit(outward[edge]).map(|out| (quick::dot(offsets[edge], out), out)));
        let (distance, out) = beside.max_by_key(|&(distance, _)| distance).unwrap_or_default();
        let offset = quick::add(quick::times(triangle.normal, height), quick::times(out, distance));
        (!exceeds(offset, self.range)).then_some((offset, distance))
    }
}

/// The triangle is in its own frame. `near` is all of the surface's triangles that are near the piece.
///
/// An empty manifold [skims](Manifold::skims) if the triangle is within the margin all the same. Its normal is then
/// the best that is known to part the two.
pub(super) fn collide(
    visitor: &Visitor,
    triangle: &Triangle,
    near: &[Triangle],
    doubt: &mut dyn FnMut(Doubtful),
) -> Manifold {
    let (a, margin, normal, corners) = (&visitor.piece, visitor.margin, triangle.normal, &triangle.corners);
    let outward = each!(|edge| across(quick::sub(corners[(edge + 1) % 3], corners[edge]), normal));
    let Some((offset, past_edge)) = visitor.offset_from(triangle, &outward) else { return Manifold::EMPTY };
    let lowest = a.extreme(-normal);
    let face_gap = quick::dot(lowest - corners[0], normal);
    if face_gap > margin {
        return Manifold::EMPTY;
    }
    let thickness = a.half_thickness();
    let (skin, level) = (tolerance::preference(thickness), tolerance::level(thickness));
    let b = Placed::home(Convex::Triangle(triangle));
    let on_face = |of_a: &Feature| match a.convex {
        Convex::Sphere { .. } if past_edge > skin => Manifold::EMPTY,
        Convex::Sphere { .. } => Manifold::of_ball(lowest, Fx::ZERO, normal, face_gap),
        _ => overlay(of_a, &Feature::leading(&b, normal), normal, skin, margin),
    };
    let near_miss =
        |manifold: Manifold, apart: Vec3| if manifold.is_empty() { Manifold::skimmed(apart) } else { manifold };

    let past = each!(|edge| dot_wide(quick::sub(lowest, corners[edge]), outward[edge]) > 0);
    if past == [false; 3] && face_gap >= -level {
        if matches!(a.convex, Convex::Sphere { .. }) {
            return Manifold::of_ball(lowest, Fx::ZERO, normal, face_gap);
        }
        let mut manifold = on_face(&Feature::leading(a, -normal));
        if manifold.least_gap() > face_gap + skin {
            manifold.include(lowest, face_gap);
        }
        return manifold;
    }
    // Where A slopes down past the triangle's rim, it is for the rim to hold it, or for some other triangle.
    let over_face = || {
        let at_rim = |point: Vec3| {
            (0..3).any(|edge| quick::unit(outward[edge]).is_some_and(|out| (point - corners[edge]).dot(out) > -skin))
        };
        let of_a = Feature::leading(a, -normal);
        let mut manifold = on_face(&of_a);
        manifold.retain(|point| {
            point.gap <= face_gap + skin || !at_rim(point.on_a) || of_a.lies_flat_at(point.on_a, -normal, skin)
        });
        manifold
    };
    let convex = each!(|edge| bends_down(triangle, edge, || outward[edge]));
    if convex == [false; 3] && face_gap >= -level {
        return near_miss(over_face(), normal);
    }

    let Some(found) = within_limit(a, &b, offset, margin) else { return Manifold::EMPTY };
    let skims =
        face_gap.abs() <= visitor.footing.level(thickness) && found.gap >= -level && found.normal.dot(normal) < SQUARE;
    if !skims && is_exposed(triangle, convex, near, found.normal) {
        return near_miss(along(a, &b, &found, thickness, margin), found.normal);
    }
    let mut manifold = over_face();
    if found.gap < -level && manifold.least_gap() > found.gap + level {
        if found.normal.dot(normal) > Fx::ONE - FLAT {
            manifold.include(found.on_a, found.gap);
        } else if convex == [false; 3] {
            // A goes through it, and may end too far under the next triangle for that to hold it.
            manifold = on_face(&Feature::leading(a, -normal));
        }
    }
    if face_gap >= -level || manifold.least_gap() >= found.gap - skin {
        return near_miss(manifold, found.normal);
    } else if found.gap <= Fx::ZERO {
        manifold.raise_gaps_to(found.gap - level);
        doubt(Doubtful { manifold, way_out: found.normal });
    }
    Manifold::skimmed(found.normal)
}

/// Whether the surface ends at this edge, or bends down from it.
#[inline]
pub(super) fn is_convex_edge(triangle: &Triangle, edge: usize) -> bool {
    bends_down(triangle, edge, || across(triangle.corners[(edge + 1) % 3] - triangle.corners[edge], triangle.normal))
}

#[inline(always)]
fn bends_down(triangle: &Triangle, edge: usize, outward: impl Fn() -> Vec3) -> bool {
    triangle.beyond[edge]
        .is_none_or(|beyond| quick::dot(beyond, triangle.normal) < FLAT_COSINE && dot_wide(beyond, outward()) > 0)
}

/// The edge that leads along `direction`, and the other edge at the leading corner unless the first is level.
fn leading_edges(triangle: &Triangle, direction: Vec3) -> (usize, Option<usize>) {
    let corners = &triangle.corners;
    let rise =
        |edge: usize| quick::dot(quick::unit(corners[(edge + 1) % 3] - corners[edge]).unwrap_or_default(), direction);
    let after = farthest(corners, direction);
    let before = (after + 2) % 3;
    let (fall_after, fall_before) = (-rise(after), rise(before));
    let (first, second) = if fall_after <= fall_before { (after, before) } else { (before, after) };
    (first, (fall_after.min(fall_before) > FLAT).then_some(second))
}

/// Whether the surface falls away from the plane with the normal `direction` that touches the triangle's rim.
fn is_exposed(triangle: &Triangle, convex: [bool; 3], near: &[Triangle], direction: Vec3) -> bool {
    let falls_away = |edge: usize| match triangle.beyond[edge] {
        None => direction.dot(triangle.normal) >= -FLAT,
        Some(beyond) => {
            let along = triangle.corners[(edge + 1) % 3] - triangle.corners[edge];
            quick::unit(across(along, beyond)).is_some_and(|onward| quick::dot(onward, direction) <= FLAT)
        }
    };
    let (edge, other) = leading_edges(triangle, direction);
    let Some(other) = other else { return convex[edge] && falls_away(edge) };
    let corner = triangle.corners[if other == (edge + 1) % 3 { other } else { edge }];
    let rises = |to: &Vec3| {
        let way = *to - corner;
        dot_wide(way, direction) > 0 && quick::unit(way).is_some_and(|along| quick::dot(along, direction) > FLAT)
    };
    let mut around = near.iter().filter(|other| other.corners.contains(&corner));
    falls_away(edge) && falls_away(other) && !around.any(|other| other.corners.iter().any(rises))
}
