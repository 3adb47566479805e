//! Rays against triangles, with no gaps between them.
//!
//! Corners are sheared so that the ray runs along an axis, as in Woop, Benthin and Wald's watertight test. A corner is
//! rounded the same way for every triangle that has it, and the side of an edge that the ray passes is then found
//! exactly. So a ray that leaves one triangle by an edge enters the next.

use super::ray::Ray;
use crate::collide::Impact;
use crate::math::{Fx, Vec3};
use crate::shape::Triangle;

/// The view along a ray.
pub(super) struct Sight {
    ray: Ray,
    /// The last is the one that the ray follows most closely.
    axes: [usize; 3],
    shear: [i64; 2],
}

impl Sight {
    pub fn new(ray: &Ray) -> Self {
        let size = ray.direction.abs();
        let axes = if size.x == size.max_element() {
            [1, 2, 0]
        } else if size.y >= size.z {
            [2, 0, 1]
        } else {
            [0, 1, 2]
        };
        let shear = [0, 1].map(|side| (ray.direction[axes[side]] / ray.direction[axes[2]]).to_bits());
        Self { ray: *ray, axes, shear }
    }

    /// Where a corner appears. The ray starts near the shape, so coordinates have about 50 bits.
    #[inline]
    fn project(&self, corner: Vec3) -> [i64; 2] {
        let (corner, origin) = (corner.to_array(), self.ray.origin.to_array());
        let [x, y, depth] = self.axes.map(|axis| corner[axis].to_bits().wrapping_sub(origin[axis].to_bits()));
        let lean = |shear: i64| ((i128::from(depth) * i128::from(shear)) >> 32) as i64;
        [x.wrapping_sub(lean(self.shear[0])), y.wrapping_sub(lean(self.shear[1]))]
    }

    /// A triangle has two sides. A ray that starts exactly on it hits only if it heads into the front.
    #[inline]
    pub fn meet(&self, piece: u32, triangle: &Triangle) -> Option<Impact> {
        let [a, b, c] = triangle.corners.map(|corner| self.project(corner));
        let area = |p: [i64; 2], q: [i64; 2]| i128::from(p[0]) * i128::from(q[1]) - i128::from(p[1]) * i128::from(q[0]);
        let [u, v, w] = [area(b, c), area(c, a), area(a, b)];
        if ((u < 0) | (v < 0) | (w < 0)) == ((u > 0) | (v > 0) | (w > 0)) {
            return None;
        }
        self.land(piece, triangle, [u, v, w].map(i128::unsigned_abs))
    }

    /// The areas weigh the corners' distances, which keeps the hit on the triangle at any angle.
    fn land(&self, piece: u32, triangle: &Triangle, areas: [u128; 3]) -> Option<Impact> {
        let excess = 68_u32.saturating_sub((areas[0] | areas[1] | areas[2]).leading_zeros());
        let weights = areas.map(|area| (area >> excess) as i128);
        let depths = triangle.corners.map(|corner| (corner - self.ray.origin).dot(self.ray.direction).to_bits());
        let sum: i128 = weights.iter().zip(depths).map(|(weight, depth)| weight * i128::from(depth)).sum();
        let distance = Fx::narrow(sum / weights.iter().sum::<i128>());
        let from_front = triangle.normal.dot(self.ray.direction) <= Fx::ZERO;
        let normal = if from_front { triangle.normal } else { -triangle.normal };
        // Rounding puts a start that is on the triangle a few least bits to either side.
        let counts = if from_front { distance >= -ROUNDING } else { distance > ROUNDING };
        let distance = distance.max(Fx::ZERO);
        counts.then(|| Impact { distance, point: self.ray.at(distance), normal, piece, inside: false })
    }
}

/// 15 nm.
const ROUNDING: Fx = Fx::from_bits(64);
