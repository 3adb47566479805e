//! The face, edge or point with which a convex piece meets a plane.

use super::axis::{greatest_axis, other_axes, signed};
use super::placed::{Placed, dot_wide, radial};
use super::segment::exceeds;
use super::tolerance::NOISE;
use crate::fx;
use crate::math::{Fx, Vec3};
use crate::shape::{Convex, Hull};

/// The cosine of 45°.
const DIAGONAL: Fx = fx!(0.7071067812);
/// The sine of 2.3°.
const GENTLE: Fx = fx!(0.04);
/// A face with more corners is stood for by this many of them, when it is the one to be cut.
const MOST_CORNERS: usize = 12;

pub(super) struct Feature<'a> {
    piece: &'a Placed<'a>,
    /// The outward unit normal, if it is a face.
    pub normal: Option<Vec3>,
    pub outline: Outline<'a>,
}

pub(super) enum Outline<'a> {
    /// A point, a segment, or a face's corners in order, anticlockwise from outside.
    Few { corners: [Vec3; 4], len: usize },
    /// A hull's face, and the vertex that leads.
    Loop { vertices: &'a [Vec3], indices: &'a [u32], leading: u32 },
    /// A cylinder's cap, and the unit vector from its centre to the point that leads.
    Disc { centre: Vec3, radius: Fx, leading: Vec3 },
}

impl<'a> Feature<'a> {
    /// The feature of `piece` that leads along the unit vector `direction`. It holds the farthest point.
    pub fn leading(piece: &'a Placed<'a>, direction: Vec3) -> Self {
        let segment = |middle: Vec3, half_length: Fx| {
            let half = piece.spine() * half_length;
            (None, Outline::Few { corners: [middle - half, middle + half, Vec3::ZERO, Vec3::ZERO], len: 2 })
        };
        let (normal, outline) = match piece.convex {
            Convex::Sphere { radius } => {
                (None, Outline::Few { corners: [piece.origin + direction * radius; 4], len: 1 })
            }
            Convex::Capsule { half_spine, radius } if piece.spine().dot(direction).abs() < DIAGONAL => {
                segment(piece.origin + direction * radius, half_spine)
            }
            Convex::Capsule { .. } => (None, Outline::Few { corners: [piece.extreme(direction); 4], len: 1 }),
            Convex::Cylinder { radius, half_height } => {
                let own = piece.inward(direction);
                let out = radial(own);
                if own.y.abs() < DIAGONAL {
                    segment(piece.place(out * radius), half_height)
                } else {
                    // On a level cap the leading point is noise, and fixed points keep their impulses better.
                    let level = out.dot(own) * radius < NOISE.min(radius / 4096);
                    let (normal, leading) = (signed(piece.spine(), own.y), if level { Vec3::X } else { out });
                    let centre = piece.origin + normal * half_height;
                    (Some(normal), Outline::Disc { centre, radius, leading: piece.outward(leading) })
                }
            }
            Convex::Cuboid { half } => box_face(piece, half, piece.inward(direction)),
            Convex::Hull(hull) => {
                let own = piece.inward(direction);
                let leading = hull.farthest(own);
                let face = flattest_face(hull, leading, own);
                let outline = Outline::Loop { vertices: hull.vertices(), indices: hull.face_loop(face as _), leading };
                (Some(piece.outward(hull.faces()[face as usize].normal)), outline)
            }
            Convex::Triangle(triangle) => {
                let ([a, b, c], normal) = (triangle.corners.map(|at| piece.place(at)), piece.outward(triangle.normal));
                let (normal, corners) =
                    if dot_wide(normal, direction) < 0 { (-normal, [a, c, b, a]) } else { (normal, [a, b, c, a]) };
                (Some(normal), Outline::Few { corners, len: 3 })
            }
        };
        Self { piece, normal, outline }
    }

    /// A point on it.
    #[inline]
    pub fn anchor(&self) -> Vec3 {
        match self.outline {
            Outline::Few { corners, .. } => corners[0],
            Outline::Loop { vertices, leading, .. } => self.piece.place(vertices[leading as usize]),
            Outline::Disc { centre, .. } => centre,
        }
    }

    /// The radius of the round side that it lies on, or zero.
    #[inline]
    pub fn bend(&self) -> Fx {
        match self.piece.convex {
            Convex::Cylinder { radius, .. } => radius,
            _ => self.piece.radius(),
        }
    }

    /// Whether [`Feature::sample`] leaves some of it out.
    #[inline]
    pub fn is_intricate(&self) -> bool {
        match self.outline {
            Outline::Few { .. } => false,
            Outline::Loop { indices, .. } => indices.len() > MOST_CORNERS,
            Outline::Disc { .. } => true,
        }
    }

    /// About how far it is across.
    pub fn width(&self) -> Fx {
        match self.outline {
            Outline::Few { corners, len } => (corners[len / 2] - corners[0]).length(),
            Outline::Loop { vertices, indices, .. } => {
                (vertices[indices[indices.len() / 2] as usize] - vertices[indices[0] as usize]).length()
            }
            Outline::Disc { radius, .. } => radius * 2,
        }
    }

    /// The start, direction and length of a segment, or of a face's edge that leads along `direction`.
    pub fn line(&self, direction: Vec3) -> Option<(Vec3, Vec3, Fx)> {
        let mut best = (i128::MIN, Vec3::ZERO, Vec3::ZERO);
        self.edges(|from, to| {
            let height = dot_wide(from + to, direction);
            if height > best.0 {
                best = (height, from, to - from);
            }
        });
        Some((best.1, best.2.normalize()?, best.2.length()))
    }

    /// Whether `point` is, to within `skin`, on a face or a leading edge that is all but square to `direction`.
    pub fn lies_flat_at(&self, point: Vec3, direction: Vec3, skin: Fx) -> bool {
        let on_level_line = |(start, along, _): (Vec3, Vec3, Fx)| {
            along.dot(direction).abs() < GENTLE && !exceeds((point - start).cross(along), skin)
        };
        self.normal.is_some_and(|normal| !exceeds(normal.cross(direction), GENTLE))
            || self.line(direction).is_some_and(on_level_line)
    }

    /// Visits a few corners in order, the leading one among them.
    #[inline]
    pub fn sample(&self, mut visit: impl FnMut(Vec3)) {
        match self.outline {
            Outline::Few { corners, len } => corners[..len].iter().copied().for_each(visit),
            Outline::Loop { vertices, indices, leading } => {
                let first = indices.iter().position(|&index| index == leading).filter(|_| self.is_intricate());
                let count = indices.len().min(MOST_CORNERS);
                for step in 0..count {
                    let at = first.map_or(step, |first| (first + step * indices.len() / count) % indices.len());
                    visit(self.piece.place(vertices[indices[at] as usize]));
                }
            }
            Outline::Disc { centre, radius, leading } => {
                let (u, v) = (leading * radius, self.piece.spine().cross(leading) * radius);
                let (p, q) = ((u + v) * DIAGONAL, (v - u) * DIAGONAL);
                [u, p, v, q, -u, -p, -v, -q].into_iter().for_each(|spoke| visit(centre + spoke));
            }
        }
    }

    /// Visits every edge of a straight-sided face, anticlockwise from outside.
    #[inline]
    pub fn edges(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        match self.outline {
            Outline::Few { corners, len } => (0..len).for_each(|at| visit(corners[at], corners[(at + 1) % len])),
            Outline::Loop { vertices, indices, .. } => {
                let mut corners = indices.iter().map(|&index| self.piece.place(vertices[index as usize]));
                let Some(mut from) = corners.clone().next_back() else { return };
                for to in &mut corners {
                    visit(core::mem::replace(&mut from, to), to);
                }
            }
            Outline::Disc { .. } => {}
        }
    }
}

fn box_face(piece: &Placed, half: Vec3, own: Vec3) -> (Option<Vec3>, Outline<'static>) {
    let up = greatest_axis(own.abs());
    let axis = |index: usize| match piece.axes {
        Some(axes) => [axes.x, axes.y, axes.z][index],
        None => [Vec3::X, Vec3::Y, Vec3::Z][index],
    };
    let normal = signed(axis(up), own[up]);
    let [u, v] = other_axes(up).map(|index| axis(index) * half[index]);
    let (middle, v) = (piece.origin + normal * half[up], signed(v, own[up]));
    let (front, back) = (middle + u, middle - u);
    (Some(normal), Outline::Few { corners: [front + v, back + v, back - v, front - v], len: 4 })
}

/// The face to rest on at the leading `vertex`: the squarer to `direction` of the two along its flattest edge. The
/// squarest face of all might not have that edge, and a hull that lies on the edge would rock from end to end.
fn flattest_face(hull: &Hull, vertex: u32, direction: Vec3) -> u32 {
    let rise = |along: [i32; 3]| (0..3).map(|axis| i64::from(along[axis]) * direction[axis].to_bits()).sum::<i64>();
    let Some(flattest) = hull.spokes(vertex).iter().max_by_key(|spoke| rise(spoke.direction)) else { return 0 };
    let [one, other] = flattest.faces;
    let facing = |face: u32| dot_wide(hull.faces()[face as usize].normal, direction);
    if facing(one) >= facing(other) { one } else { other }
}
