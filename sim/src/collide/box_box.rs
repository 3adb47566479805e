//! A box against a box. The separating axis test picks a normal, and clipping finds the points along it. Boxes that
//! are apart may be nearest in a direction that is none of the fifteen axes, and that is then found directly.

use super::axis::{face_normal, greatest_axis, other_axes, signed};
use super::clip::patch;
use super::cuboid::Cuboid;
use super::manifold::Manifold;
use super::tolerance::{self, Footing, NOISE};
use crate::fx;
use crate::math::{Fx, Vec3, sqrt_wide};

/// Edges whose squared sine, in Q64, is below this (0.06°) give no axis of their own: a face's is as good.
const PARALLEL_EDGES: i128 = 1 << 44;
/// Faces whose normals have a cosine below this are roughly at right angles.
const SQUARE: Fx = fx!(0.25);

/// A direction in which to measure the boxes' gap.
#[derive(Clone, Copy, PartialEq)]
enum Axis {
    FaceOfA(usize),
    FaceOfB(usize),
    /// At right angles to an edge of A and an edge of B.
    Edges(usize, usize),
}

/// Each box as seen from the other, and its gaps from the other's faces.
struct Pair<'a> {
    a: &'a Cuboid,
    b: Cuboid,
    faces_of_a: Vec3,
    faces_of_b: Vec3,
    tolerance: Fx,
    margin: Fx,
}

/// B spans `-half` to `half`.
pub(super) fn collide(a: &Cuboid, half: Vec3, margin: Fx, footing: Footing) -> Manifold {
    let faces_of_b = a.face_gaps(half);
    if faces_of_b.max_element() > margin {
        return Manifold::EMPTY;
    }
    let b = a.view_of(half);
    let faces_of_a = b.face_gaps(a.half);
    let tolerance = tolerance::preference(a.half.min(half).min_element());
    let pair = Pair { a, b, faces_of_a, faces_of_b, tolerance, margin };
    if faces_of_a.max_element() > margin {
        return Manifold::EMPTY;
    } else if pair.meets_only_at_a_rim(footing) {
        return Manifold::SKIMMED;
    }

    let (of_a, of_b) = (greatest_axis(faces_of_a), greatest_axis(faces_of_b));
    let mut widest = (faces_of_b[of_b], Axis::FaceOfB(of_b));
    let mut preferred = widest;
    let mut offer = |candidate: (Fx, Axis), widest: &mut (Fx, Axis)| {
        if candidate.0 > preferred.0 + tolerance {
            preferred = candidate;
        }
        if candidate.0 > widest.0 {
            *widest = candidate;
        }
    };
    offer((faces_of_a[of_a], Axis::FaceOfA(of_a)), &mut widest);
    if let Some(edges) = pair.widest_edges(widest.0) {
        offer(edges, &mut widest);
    }
    let (gap, axis) = widest;
    if gap > margin {
        return Manifold::EMPTY;
    }

    // A patch is right if it holds a point as near as the axes say that the boxes are.
    let mut manifold = pair.patch_along(preferred.1);
    if !pair.reaches(&manifold, gap) && preferred.1 != axis {
        manifold = pair.patch_along(axis);
    }
    if !pair.reaches(&manifold, gap) && gap > Fx::ZERO {
        manifold = pair.nearest_features(axis);
    }
    manifold
}

impl Pair<'_> {
    /// Whether the boxes are level along one face and all but clear along another at right angles to it, as diagonal
    /// neighbours in a stack are, or a crate and the next flush tile. They can slide past each other either way, and
    /// any normal would block one of those ways.
    fn meets_only_at_a_rim(&self, footing: Footing) -> bool {
        // Nothing counts as level by more than this, and most pairs are not near two faces at all.
        let most = footing.level(Fx::MAX);
        let gaps = [self.faces_of_a.to_array(), self.faces_of_b.to_array()];
        let near = || (0..6).map(|face| (face / 3, face % 3)).filter(|&(side, axis)| gaps[side][axis] >= -most);
        let level = |(side, axis): (usize, usize)| {
            let (own, other) = if side == 0 { (self.a, &self.b) } else { (&self.b, self.a) };
            footing.level(own.half[axis].min(other.axes.row(axis).abs().dot(other.half)))
        };
        let square = |first: (usize, usize), second: (usize, usize)| match (first.0, second.0) {
            (0, 1) => self.a.axis(first.1)[second.1].abs() < SQUARE,
            (1, 0) => self.a.axis(second.1)[first.1].abs() < SQUARE,
            _ => first.1 != second.1,
        };
        near().any(|first| {
            near().any(|second| {
                square(first, second)
                    && gaps[first.0][first.1].abs() <= level(first)
                    && gaps[second.0][second.1] >= -level(second)
            })
        })
    }

    /// The widest gap along the nine edge axes, if it is wider than `to_beat`.
    fn widest_edges(&self, mut to_beat: Fx) -> Option<(Fx, Axis)> {
        let (a, half) = (self.a, self.b.half.to_array());
        let (centre, half_a) = (a.centre.to_array(), a.half.to_array());
        let axes = [a.axes.x, a.axes.y, a.axes.z].map(Vec3::to_array);
        let spread = axes.map(|axis| axis.map(Fx::abs));
        let mut widest = None;
        for (of_a, edge) in axes.iter().enumerate() {
            let [p, q] = other_axes(of_a);
            for of_b in 0..3 {
                // The axis has the parts -edge[v] and edge[u] on u and v, and its length is the edges' sine. The
                // rotation's entries are at most 1, so these sums cannot overflow.
                let [u, v] = other_axes(of_b);
                let distance = centre[v].mul_wide(edge[u]) - centre[u].mul_wide(edge[v]);
                let reach_b = half[u].mul_wide(spread[of_a][v]) + half[v].mul_wide(spread[of_a][u]);
                let reach_a = half_a[p].mul_wide(spread[q][of_b]) + half_a[q].mul_wide(spread[p][of_b]);
                let scaled_gap = Fx::from_wide(distance.abs() - reach_a - reach_b);
                if scaled_gap <= to_beat.min(Fx::ZERO) {
                    continue;
                }
                let sine_squared = edge[u].mul_wide(edge[u]) + edge[v].mul_wide(edge[v]);
                if sine_squared < PARALLEL_EDGES {
                    continue;
                }
                let sine = sqrt_wide(sine_squared.unsigned_abs());
                if scaled_gap > to_beat * sine {
                    to_beat = scaled_gap / sine;
                    widest = Some((to_beat, Axis::Edges(of_a, of_b)));
                }
            }
        }
        widest
    }

    /// The unit vector along `axis`, from B toward A.
    fn normal(&self, axis: Axis) -> Vec3 {
        let direction = match axis {
            Axis::FaceOfA(index) => self.a.axis(index),
            Axis::FaceOfB(index) => return face_normal(index, self.a.centre[index]),
            Axis::Edges(of_a, of_b) => {
                self.a.axis(of_a).cross(face_normal(of_b, Fx::ONE)).normalize().unwrap_or(Vec3::Y)
            }
        };
        signed(direction, direction.dot(self.a.centre))
    }

    fn patch_along(&self, axis: Axis) -> Manifold {
        if let Axis::FaceOfA(index) = axis {
            let normal = face_normal(index, self.b.centre[index]);
            patch(&self.b, self.a.half, normal, self.tolerance, self.margin).flipped(self.a.centre, &self.a.axes)
        } else {
            patch(self.a, self.b.half, self.normal(axis), self.tolerance, self.margin)
        }
    }

    fn reaches(&self, manifold: &Manifold, gap: Fx) -> bool {
        manifold.least_gap() <= gap + self.tolerance + NOISE
    }

    /// The contact of boxes that are apart along `axis`, and nearest at a corner and an edge, two corners, or two
    /// parallel edges.
    #[cold]
    fn nearest_features(&self, axis: Axis) -> Manifold {
        let apart = self.normal(axis);
        let Some((on_a, offset)) = self.a.nearest(self.b.half, apart, self.margin) else { return Manifold::EMPTY };
        let gap = offset.length();
        let normal = offset.normalize().filter(|_| gap > NOISE).unwrap_or(apart);
        let manifold = patch(self.a, self.b.half, normal, self.tolerance, self.margin);
        if self.reaches(&manifold, gap) { manifold } else { Manifold::of_ball(on_a, Fx::ZERO, normal, gap) }
    }
}
