//! A box against a box. The separating axis test picks a normal, and clipping finds the points along it. Boxes that
//! are apart may be nearest in a direction that is none of the fifteen axes, and that is then found directly.

use super::axis::{greatest_axis, other_axes};
use super::clip::Patch;
use super::course::Drift;
use super::cuboid::{View, height_of, share_of};
use super::manifold::{Manifold, Point};
use super::tolerance::{self, Footing, NOISE};
use crate::math::fine::{Rotation, Triple, bits, each, high, narrowed, vector, widened};
use crate::math::{Fx, Pose, Vec3, quick, rsqrt_mantissa};

/// 1, in the Q62 of directions.
const ONE: i64 = 1 << 62;
/// Edges whose squared sine, in Q60, is below this (0.06°) give no axis of their own: a face's is as good.
const PARALLEL_EDGES: i64 = 1 << 40;
/// Faces whose normals have a cosine below this are roughly at right angles.
const SQUARE: i64 = ONE / 4;
/// Metres along an axis. Sums of lengths within this have bits to spare, and no margin comes near it.
const FAR: u64 = 1 << (20 + 32);

/// A direction in which to measure the boxes' gap.
#[derive(Clone, Copy, PartialEq)]
enum Axis {
    FaceOfA(usize),
    FaceOfB(usize),
    /// At right angles to an edge of A and an edge of B.
    Edges(usize, usize),
}

/// Each box as seen from the other, and its gaps from the other's faces. Lengths are the bits of an [`Fx`].
struct Pair {
    a: View,
    b: View,
    faces_of_a: Triple,
    faces_of_b: Triple,
}

/// `pose` is A's, and B spans `-half_b` to `half_b`. Given a `drift`, boxes that it cannot bring together may have no points.
pub(super) fn collide(
    [half_a, half_b]: [Vec3; 2],
    pose: &Pose,
    margin: Fx,
    footing: Footing,
    drift: Option<&Drift>,
) -> Manifold {
    if quick::size(pose.position) > FAR {
        return Manifold::EMPTY;
    }
    let (pair, margin) = (Pair::new([half_a, half_b], pose), margin.to_bits());
    if greatest(&pair.faces_of_a).max(greatest(&pair.faces_of_b)) > margin || drift.is_some_and(|it| pair.outlasts(it))
    {
        return Manifold::EMPTY;
    } else if pair.meets_only_at_a_rim(footing) {
        return Manifold::SKIMMED;
    }

    let tolerance = tolerance::preference(half_a.min(half_b).min_element()).to_bits();
    let [(gap, axis), (_, preferred)] = pair.widest(tolerance);
    if gap > margin {
        return Manifold::EMPTY;
    }
    let mut normal = pair.normal(preferred);
    let outlasts = |drift: &Drift| gap > drift.closing(narrowed(&normal)).to_bits();
    if preferred == axis && drift.is_some_and(outlasts) {
        return Manifold::EMPTY;
    }

    // A patch is right if it holds a point as near as the axes say that the boxes are.
    let (mut patch, mut used) = (Patch::default(), preferred);
    loop {
        pair.clip(&mut patch, used, &normal, tolerance, margin);
        if patch.least_gap() <= gap + tolerance + NOISE.to_bits() {
            break;
        } else if used != axis {
            (used, normal) = (axis, pair.normal(axis));
        } else if gap > 0 {
            return pair.nearest_features(narrowed(&normal), tolerance, margin);
        } else {
            break;
        }
    }
    pair.manifold(&patch, matches!(used, Axis::FaceOfA(_)), &normal)
}

/// The widest gap along any of the fifteen axes, and that axis. It is at most their distance, and for boxes that overlap
/// it is their depth, unless that lies across edges that are all but parallel. `None` if they are too far apart to measure.
pub(super) fn widest_gap(halves: [Vec3; 2], pose: &Pose) -> Option<(Fx, Vec3)> {
    let pair = (quick::size(pose.position) <= FAR).then(|| Pair::new(halves, pose))?;
    let [(gap, axis), _] = pair.widest(0);
    Some((Fx::from_bits(gap), narrowed(&pair.normal(axis))))
}

#[inline(always)]
fn greatest(parts: &Triple) -> i64 {
    parts[0].max(parts[1]).max(parts[2])
}

impl Pair {
    #[inline(always)]
    fn new([half_a, half_b]: [Vec3; 2], pose: &Pose) -> Self {
        let axes = Rotation::of(pose.rotation).axes();
        let a = View::new(bits(pose.position), each!(|axis| axes.column(axis)), bits(half_a));
        let b = a.view_of(bits(half_b));
        Self { faces_of_a: b.face_gaps(&a.half), faces_of_b: a.face_gaps(&b.half), a, b }
    }

    /// Whether the gap from some face is more than `drift` can close.
    #[inline(always)]
    fn outlasts(&self, drift: &Drift) -> bool {
        let travel = bits(drift.travel);
        let left = |gap: i64, side: i64, way: i64| gap + (if side < 0 { -way } else { way }).min(0);
        let of_a = each!(|at| left(self.faces_of_a[at], self.b.centre[at], -height_of(&travel, &self.a.axes[at])));
        let of_b = each!(|at| left(self.faces_of_b[at], self.a.centre[at], travel[at]));
        greatest(&of_a).max(greatest(&of_b)) > drift.stray.to_bits()
    }

    /// Whether the boxes are level along one face and all but clear along another at right angles to it, as diagonal
    /// neighbours in a stack are, or a crate and the next flush tile. They can slide past each other either way, and
    /// any normal would block one of those ways.
    #[inline(always)]
    fn meets_only_at_a_rim(&self, footing: Footing) -> bool {
        // Nothing counts as level by more than this, and most pairs are not near two such faces at all.
        let (most, gaps) = (footing.level(Fx::MAX).to_bits(), [&self.faces_of_a, &self.faces_of_b]);
        let set = |[x, y, z]: [bool; 3]| u32::from(x) | u32::from(y) << 1 | u32::from(z) << 2;
        // A's faces are the low three bits of a set, and B's the next three.
        let near = set(each!(|at| gaps[0][at] >= -most)) | set(each!(|at| gaps[1][at] >= -most)) << 3;
        let flush = near & (set(each!(|at| gaps[0][at] <= most)) | set(each!(|at| gaps[1][at] <= most)) << 3);
        let views = |side: usize| if side == 0 { (&self.a, &self.b) } else { (&self.b, &self.a) };
        let level = |(side, axis): (usize, usize)| {
            let (own, other) = views(side);
            let across: i64 = other.spokes.iter().map(|spoke| spoke[axis].abs()).sum();
            footing.level(Fx::from_bits(own.half[axis].min(across))).to_bits()
        };
        members(flush).any(|first @ (side, axis)| {
            let (own, other) = (0b111 ^ 1 << axis, set(each!(|at| views(side).0.axes[axis][at].abs() < SQUARE)));
            let square = if side == 0 { own | other << 3 } else { other | own << 3 };
            members(near & square)
                .any(|second| gaps[side][axis].abs() <= level(first) && gaps[second.0][second.1] >= -level(second))
        })
    }

    /// The widest gap with its axis, and the same for the axis to prefer: one that no later one beats by `tolerance`.
    #[inline(always)]
    fn widest(&self, tolerance: i64) -> [(i64, Axis); 2] {
        let (of_a, of_b) = (greatest_axis(vector(self.faces_of_a)), greatest_axis(vector(self.faces_of_b)));
        let offer = |[widest, preferred]: [(i64, Axis); 2], it: (i64, Axis)| {
            [if it.0 > widest.0 { it } else { widest }, if it.0 > preferred.0 + tolerance { it } else { preferred }]
        };
        let faces =
            offer([(self.faces_of_b[of_b], Axis::FaceOfB(of_b)); 2], (self.faces_of_a[of_a], Axis::FaceOfA(of_a)));
        if self.is_over_face(of_b) {
            return faces;
        }
        self.widest_edges(faces[0].0).map_or(faces, |edges| offer(faces, edges))
    }

    /// Whether all of A is so far inside the rim of a face of B that no axis can have a wider gap.
    #[inline(always)]
    fn is_over_face(&self, up: usize) -> bool {
        let ([x, y, z], depth) = (&self.a.spokes, self.faces_of_b[up].min(0));
        let room = each!(|at| self.b.half[at] - self.a.centre[at].abs() - x[at].abs() - y[at].abs() - z[at].abs());
        let [u, v] = other_axes(up);
        room[u].min(room[v]) + depth >= 0
    }

    /// The widest gap along the nine edge axes, if it is wider than `to_beat`.
    #[inline(always)]
    fn widest_edges(&self, mut to_beat: i64) -> Option<(i64, Axis)> {
        // For an edge of A, the axis has the parts -edge[v] and edge[u] on u and v, and its length is the edges' sine. These
        // gaps are times that sine, and have this many more fraction bits, which a small sine needs.
        const FINER: u32 = 6;
        let (a, spread) = (&self.a, each!(|axis| each!(|at| self.a.axes[axis][at].abs())));
        let [centre, half_a, half_b] = [&a.centre, &a.half, &self.b.half].map(|it| each!(|at| it[at] << (2 + FINER)));
        let (least, mut open) = (to_beat.min(0) << FINER, 0_u32);
        let gaps = each!(|of_a| each!(|of_b| {
            let ([p, q], [u, v], edge) = (other_axes(of_a), other_axes(of_b), &a.axes[of_a]);
            let distance = high(centre[v], edge[u]) - high(centre[u], edge[v]);
            let reach_b = high(half_b[u], spread[of_a][v]) + high(half_b[v], spread[of_a][u]);
            let reach_a = high(half_a[p], spread[q][of_b]) + high(half_a[q], spread[p][of_b]);
            let gap = distance.abs() - reach_a - reach_b;
            open |= u32::from(gap > least) << (3 * of_a + of_b);
            gap
        }));
        let mut widest = None;
        for (of_a, of_b) in members(open) {
            let ([u, v], edge) = (other_axes(of_b), &a.axes[of_a]);
            let sine_squared = high(edge[u], edge[u]) + high(edge[v], edge[v]);
            if sine_squared >= PARALLEL_EDGES {
                let shift = sine_squared.leading_zeros() & !1;
                let inverse = rsqrt_mantissa((sine_squared as u64) << shift);
                // The sine is the mantissa's root over 2^(shift / 2 − 2).
                let gap = (i128::from(gaps[of_a][of_b]) * i128::from(inverse >> 1)) >> (63 + FINER - shift / 2);
                if gap as i64 > to_beat {
                    (to_beat, widest) = (gap as i64, Some((gap as i64, Axis::Edges(of_a, of_b))));
                }
            }
        }
        widest
    }

    /// The unit vector along `axis`, from B toward A.
    #[inline(always)]
    fn normal(&self, axis: Axis) -> Triple {
        let (direction, side) = match axis {
            Axis::FaceOfA(index) => (self.a.axes[index], -self.b.centre[index]),
            Axis::FaceOfB(index) => (each!(|at| if at == index { ONE } else { 0 }), self.a.centre[index]),
            Axis::Edges(of_a, of_b) => {
                let ([u, v], mut across) = (other_axes(of_b), [0; 3]);
                (across[u], across[v]) = (self.a.axes[of_a][v], -self.a.axes[of_a][u]);
                let unit = widened(quick::unit(vector(across)).unwrap_or(Vec3::Y));
                (unit, height_of(&self.a.centre, &unit))
            }
        };
        let sign = if side < 0 { -1 } else { 1 };
        each!(|at| direction[at] * sign)
    }

    #[inline(always)]
    fn clip(&self, patch: &mut Patch, axis: Axis, normal: &Triple, tolerance: i64, margin: i64) {
        if let Axis::FaceOfA(index) = axis {
            let out = if self.b.centre[index] > 0 { ONE } else { -ONE };
            patch.clip(&self.b, &self.a.half, &each!(|at| if at == index { out } else { 0 }), tolerance, margin);
        } else {
            patch.clip(&self.a, &self.b.half, normal, tolerance, margin);
        }
    }

    /// The patch is on a face of B, unless it is `on_a`.
    #[inline(always)]
    fn manifold(&self, patch: &Patch, on_a: bool, normal: &Triple) -> Manifold {
        let place = |at: u32| {
            let Some((point, gap)) = patch.point(at) else { return Point::default() };
            let point = if on_a { self.a.place(&point) } else { each!(|at| point[at] + share_of(gap, normal[at])) };
            Point { on_a: vector(point), gap: Fx::from_bits(gap) }
        };
        Manifold::of_points(narrowed(normal), [place(0), place(1), place(2), place(3)], patch.len() as u8)
    }

    /// The contact of boxes that are `apart` along an axis, and nearest at a corner and an edge, two corners, or two
    /// parallel edges.
    #[cold]
    fn nearest_features(&self, apart: Vec3, tolerance: i64, margin: i64) -> Manifold {
        let nearest = self.a.cuboid().nearest(vector(self.b.half), apart, Fx::from_bits(margin));
        let Some((on_a, offset)) = nearest else { return Manifold::EMPTY };
        let (gap, mut patch) = (offset.length(), Patch::default());
        let normal = quick::unit(offset).filter(|_| gap > NOISE).unwrap_or(apart);
        patch.clip(&self.a, &self.b.half, &widened(normal), tolerance, margin);
        if patch.least_gap() <= (gap + NOISE).to_bits() + tolerance {
            self.manifold(&patch, false, &widened(normal))
        } else {
            Manifold::of_ball(on_a, Fx::ZERO, normal, gap)
        }
    }
}

/// The members of a set that has three bits to a row: each one's row, and its place there.
#[inline(always)]
fn members(mut set: u32) -> impl Iterator<Item = (usize, usize)> {
    core::iter::from_fn(move || {
        let at = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some((at / 3, at % 3))
    })
}
