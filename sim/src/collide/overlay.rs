//! The contact patch of two features: one of them, cut to the other's outline as seen along the normal.

use super::corners::Corners;
use super::feature::{Feature, Outline};
use super::manifold::{Manifold, Point};
use super::placed::dot_wide;
use super::segment::exceeds;
use super::simplex::across;
use super::spread::spread;
use crate::fx;
use crate::math::{Fx, Vec3, quick};

const MOST_CORNERS: usize = 20;
/// A face whose normal has a smaller cosine with the contact's is seen too nearly edge-on to cut with.
const EDGE_ON: Fx = fx!(0.1);
/// Segments within about 3° of parallel touch along a line.
const SIDE_BY_SIDE: Fx = fx!(0.9986);
/// Tangents to cut with, in place of a circle. Each is put where most is left outside.
const TANGENTS: u32 = 8;

/// A point, a segment or a convex polygon.
struct Polygon {
    corners: Corners<MOST_CORNERS>,
    /// A corner that is outside a cut by less than this is left alone.
    skin: Fx,
}

/// The points within `margin` where A's feature lies over B's along `normal`. There are none if the two miss each
/// other, or if neither has a face or a parallel line to offer.
pub(super) fn overlay(a: &Feature, b: &Feature, normal: Vec3, skin: Fx, margin: Fx) -> Manifold {
    let facing = |feature: &Feature, sign: i32| feature.normal.map_or(Fx::ZERO, |own| quick::dot(own, normal) * sign);
    let (of_a, of_b) = (facing(a, -1), facing(b, 1));
    if of_a.max(of_b) < EDGE_ON {
        return side_by_side(a, b, normal, margin);
    }
    // Cutting is exact and sampling is not, so of two good faces the wider one cuts.
    let a_cuts = if of_a.min(of_b) > Fx::HALF && (a.is_intricate() || b.is_intricate()) {
        a.width() > b.width()
    } else {
        of_a > of_b
    };
    let (cutter, subject, up, cosine) = if a_cuts { (a, b, -normal, of_a) } else { (b, a, normal, of_b) };
    let (anchor, plane) = (cutter.anchor(), cutter.normal.unwrap_or(up));
    let stretch = if plane == up { Fx::ONE } else { cosine.recip() };
    let gap_at = |point: Vec3| quick::mul(quick::dot(point - anchor, plane), stretch);

    let mut polygon = Polygon { corners: Corners::EMPTY, skin };
    subject.sample(|corner| polygon.corners.push(corner));
    match cutter.outline {
        Outline::Disc { centre, radius, .. } => polygon.cut_to_disc(radius, up, plane, centre, gap_at),
        _ => cutter.edges(|from, to| polygon.cut_at_edge(from, across(to - from, up))),
    }

    let mut points = [Point::default(); MOST_CORNERS];
    let mut count = 0;
    for &corner in polygon.corners.iter() {
        let gap = gap_at(corner);
        if gap <= margin {
            points[count] = Point { on_a: if a_cuts { corner + normal * gap } else { corner }, gap };
            count += 1;
        }
    }
    spread(normal, &points[..count], skin, margin)
}

/// Both ends of the length that two nearly parallel segments share.
fn side_by_side(a: &Feature, b: &Feature, normal: Vec3, margin: Fx) -> Manifold {
    let mut manifold = Manifold::new(normal);
    let (Some((a_start, a_along, a_length)), Some((b_start, b_along, b_length))) = (a.line(-normal), b.line(normal))
    else {
        return manifold;
    };
    let cosine = a_along.dot(b_along);
    if cosine.abs() < SIDE_BY_SIDE {
        return manifold;
    }
    let first = (b_start - a_start).dot(a_along);
    let places = [first, first + b_length * cosine].map(|place| place.clamp(Fx::ZERO, a_length));
    for place in places.into_iter().filter(|_| places[0] != places[1]) {
        let on_a = a_start + a_along * place;
        let offset = on_a - b_start - b_along * (on_a - b_start).dot(b_along);
        // Round sides fall away from lines that are askew.
        let (gap, askew) = (offset.dot(normal), offset.dot(normal.cross(b_along)));
        let gap = gap + askew * (askew / ((a.bend() + b.bend()) * 2)).clamp(-Fx::ONE, Fx::ONE);
        if gap <= margin {
            manifold.push(on_a, gap);
        }
    }
    manifold
}

impl Polygon {
    /// `outward` need not be a unit vector. Most edges cut nothing, and it is then never made one.
    #[inline]
    fn cut_at_edge(&mut self, on_edge: Vec3, outward: Vec3) {
        let limit = dot_wide(on_edge, outward);
        if self.corners.iter().any(|&corner| dot_wide(corner, outward) > limit) {
            self.cut(on_edge, quick::unit(outward).unwrap_or(Vec3::ZERO));
        }
    }

    /// Cuts away what is beyond a plane (Sutherland and Hodgman).
    fn cut(&mut self, on_plane: Vec3, outward: Vec3) {
        if self.corners.len() + 2 > MOST_CORNERS {
            // A face with very many edges has added a corner for each.
            let pairs = self.corners.len() / 2;
            self.corners.retain(|index, _| index % 2 == 0 && index / 2 < pairs);
        }
        let (len, corners) = (self.corners.len(), self.corners.take());
        let beyond = |corner: Vec3| (corner, quick::dot(corner - on_plane, outward));
        let mut previous = beyond(corners[len - 1]);
        for (index, &corner) in corners.iter().enumerate() {
            let current = beyond(corner);
            let kept = current.1 <= self.skin;
            // A segment has one edge, not two.
            if kept != (previous.1 <= self.skin) && (len > 2 || index > 0) {
                let (inside, outside) = if kept { (current, previous) } else { (previous, current) };
                if inside.1 < Fx::ZERO {
                    self.corners.push(inside.0 + quick::times(outside.0 - inside.0, inside.1 / (inside.1 - outside.1)));
                }
            }
            if kept {
                self.corners.push(corner);
            }
            previous = current;
        }
    }

    /// Cuts to a disc with the normal `plane`, as seen along `up`.
    fn cut_to_disc(&mut self, radius: Fx, up: Vec3, plane: Vec3, centre: Vec3, gap_at: impl Fn(Vec3) -> Fx) {
        let spoke = |corner: Vec3| corner - up * gap_at(corner) - centre;
        for _ in 0..TANGENTS {
            let spokes = self.corners.iter().map(|&corner| spoke(corner));
            let longest = spokes.max_by_key(|spoke| spoke.length_squared_wide());
            let Some(out) = longest.filter(|&spoke| exceeds(spoke, radius + self.skin)).and_then(Vec3::normalize)
            else {
                return;
            };
            self.cut(centre + out * radius, across(plane.cross(out), up).normalize().unwrap_or(out));
        }
        // Two tangents meet outside the circle. The point where the next one touches stands for that corner.
        let (len, corners) = (self.corners.len(), self.corners.take());
        for index in 0..len {
            let outside = |corner: Vec3| exceeds(spoke(corner), radius + self.skin);
            let (corner, next) = (corners[index], corners[(index + 1) % len]);
            let along = (next - corner).normalize().unwrap_or(Vec3::ZERO);
            let nearest = corner + along * (-spoke(corner).dot(along)).clamp(Fx::ZERO, (next - corner).length());
            if let Some(kept) = [corner, nearest].into_iter().find(|&point| !outside(point)) {
                self.corners.push(kept);
            }
        }
    }
}
