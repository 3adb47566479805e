//! One box as seen from another, which is centred on the origin and lies along the axes.

use super::axis::{other_axes, signed};
use super::segment::{Segment, beyond_box};
use crate::math::{Fx, Mat3, Vec3, quick};

#[derive(Clone, Copy, Debug)]
pub(super) struct Cuboid {
    pub centre: Vec3,
    pub axes: Mat3,
    pub half: Vec3,
}

impl Cuboid {
    #[inline]
    pub fn axis(&self, index: usize) -> Vec3 {
        *[&self.axes.x, &self.axes.y, &self.axes.z][index]
    }

    /// The box at the origin, which spans `-half` to `half`, as seen from this one.
    #[inline]
    pub fn view_of(&self, half: Vec3) -> Self {
        let [x, y, z] = quick::rows(&self.axes);
        Self { centre: -quick::inward(&self.axes, self.centre), axes: Mat3 { x, y, z }, half }
    }

    /// How far this box is beyond each pair of faces of the box at the origin.
    #[inline]
    pub fn face_gaps(&self, half: Vec3) -> Vec3 {
        self.centre.abs() - quick::add(quick::extents(&self.axes, self.half), half)
    }

    /// This box's nearest point to the box at the origin, and the offset to it from there, if they are within `limit`.
    /// The boxes must be apart along the unit vector `apart`.
    pub fn nearest(&self, half: Vec3, apart: Vec3, mut limit: Fx) -> Option<(Vec3, Vec3)> {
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

    /// The corners, in order, of the face on the side of `axis` that has the sign of `side`.
    #[inline]
    pub fn face(&self, axis: usize, side: Fx) -> [Vec3; 4] {
        self.around(quick::add(self.centre, quick::times(self.axis(axis), signed(self.half[axis], side))), axis)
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
