//! One box as seen from another, which is centred on the origin and lies along the axes.

use super::axis::{greatest_axis, other_axes, signed};
use super::segment::{Segment, beyond_box};
use super::tolerance::NOISE;
use crate::math::fine::{Triple, each, high, narrowed, vector};
use crate::math::{Fx, Mat3, Vec3, quick};

/// Edges to try for the nearest before trying them all.
const GUESSES: u32 = 3;

/// The form for inner loops. Lengths are the bits of an [`Fx`], and directions are in Q62.
pub(super) struct View {
    pub centre: Triple,
    pub axes: [Triple; 3],
    pub half: Triple,
    /// From its centre to the middle of a face on each axis.
    pub spokes: [Triple; 3],
}

/// A length times a number in Q62, rounded down.
#[inline(always)]
pub(super) fn share_of(length: i64, share: i64) -> i64 {
    high(length << 2, share)
}

/// How far a point is along a direction in Q62.
#[inline(always)]
pub(super) fn height_of(point: &Triple, direction: &Triple) -> i64 {
    share_of(point[0], direction[0]) + share_of(point[1], direction[1]) + share_of(point[2], direction[2])
}

impl View {
    #[inline(always)]
    pub fn new(centre: Triple, axes: [Triple; 3], half: Triple) -> Self {
        Self { centre, axes, half, spokes: each!(|axis| each!(|at| share_of(half[axis], axes[axis][at]))) }
    }

    /// The box at the origin, which spans `-half` to `half`, as seen from this one.
    #[inline(always)]
    pub fn view_of(&self, half: Triple) -> Self {
        let centre = each!(|axis| -height_of(&self.centre, &self.axes[axis]));
        Self::new(centre, each!(|axis| each!(|at| self.axes[at][axis])), half)
    }

    /// How far this box is beyond each pair of faces of the box at the origin.
    #[inline(always)]
    pub fn face_gaps(&self, half: &Triple) -> Triple {
        let [x, y, z] = &self.spokes;
        each!(|at| self.centre[at].abs() - x[at].abs() - y[at].abs() - z[at].abs() - half[at])
    }

    /// Takes a point from its own frame.
    #[inline(always)]
    pub fn place(&self, point: &Triple) -> Triple {
        each!(|at| self.centre[at] + height_of(point, &each!(|axis| self.axes[axis][at])))
    }

    pub fn cuboid(&self) -> Cuboid {
        let [x, y, z] = each!(|axis| narrowed(&self.axes[axis]));
        Cuboid { centre: vector(self.centre), axes: Mat3 { x, y, z }, half: vector(self.half) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cuboid {
    centre: Vec3,
    axes: Mat3,
    half: Vec3,
}

impl Cuboid {
    #[inline]
    fn axis(&self, index: usize) -> Vec3 {
        *[&self.axes.x, &self.axes.y, &self.axes.z][index]
    }

    /// This box's nearest point to the box at the origin, and the offset to it from there, if they are within `limit`.
    /// The boxes must be apart along the unit vector `apart`.
    pub fn nearest(&self, half: Vec3, apart: Vec3, limit: Fx) -> Option<(Vec3, Vec3)> {
        // It is nearly always on the edge that leads toward the other box. It is if the gap along its offset is as wide.
        let mut own = quick::inward(&self.axes, apart);
        for _ in 0..GUESSES {
            let edge = self.lowest_edge(own);
            let point = edge.at(edge.nearest_to_box(half));
            let offset = beyond_box(point, half);
            let Some(normal) = quick::unit(offset) else { break };
            own = quick::inward(&self.axes, normal);
            let reaches = quick::dot(quick::abs(own), self.half) + quick::dot(quick::abs(normal), half);
            let (gap, distance) = (quick::dot(self.centre, normal) - reaches, quick::dot(offset, normal));
            if gap > limit || distance <= gap + NOISE / 4 {
                return (distance <= limit).then_some((point, offset));
            }
        }
        self.nearest_of_all(half, apart, limit)
    }

    /// The edge that is lowest along a direction in this box's own frame.
    fn lowest_edge(&self, own: Vec3) -> Segment {
        let (axis, mut middle) = (greatest_axis(-quick::abs(own)), self.half);
        middle[axis] = Fx::ZERO;
        let middle = Vec3::from_array(each!(|at| signed(middle[at], own[at])));
        let centre = self.centre - quick::outward(&self.axes, middle);
        Segment { centre, direction: self.axis(axis), half_length: self.half[axis] }
    }

    /// As [`Self::nearest`], by trying every feature.
    fn nearest_of_all(&self, half: Vec3, apart: Vec3, mut limit: Fx) -> Option<(Vec3, Vec3)> {
        // The nearest pair has a point on one of this box's edges, or else is a corner of the other box and a face.
        let floor = apart.abs().dot(half);
        let mut nearest = None;
        let mut consider = |point: Vec3, offset: Vec3, limit: &mut Fx| {
            let distance = offset.length();
            if distance <= *limit {
                (*limit, nearest) = (distance, Some((point, offset)));
            }
        };
        for edge in (0..3).flat_map(|axis| self.edges_along(axis)) {
            let height = apart.dot(edge.centre) - apart.dot(edge.direction).abs() * edge.half_length - floor;
            if height <= limit {
                let point = edge.at(edge.nearest_to_box(half));
                consider(point, beyond_box(point, half), &mut limit);
            }
        }
        let ceiling = apart.dot(self.centre) - self.axes.apply_transposed(apart).abs().dot(self.half);
        for signs in 0..8 {
            let corner = Vec3::from_array([0, 1, 2].map(|i| if signs >> i & 1 == 0 { half[i] } else { -half[i] }));
            if ceiling - apart.dot(corner) <= limit {
                let offset = -self.axes.apply(beyond_box(self.axes.apply_transposed(corner - self.centre), self.half));
                consider(corner + offset, offset, &mut limit);
            }
        }
        nearest
    }

    fn edges_along(&self, axis: usize) -> [Segment; 4] {
        self.around(self.centre, axis).map(|centre| Segment {
            centre,
            direction: self.axis(axis),
            half_length: self.half[axis],
        })
    }

    /// The corners of the cross-section at right angles to `axis` whose middle is `middle`.
    #[inline]
    fn around(&self, middle: Vec3, axis: usize) -> [Vec3; 4] {
        let [u, v] = other_axes(axis);
        let (u, v) = (quick::times(self.axis(u), self.half[u]), quick::times(self.axis(v), self.half[v]));
        let (front, back) = (quick::add(middle, u), quick::sub(middle, u));
        [quick::add(front, v), quick::add(back, v), quick::sub(back, v), quick::sub(front, v)]
    }
}
