//! Which of a hull's vertices is farthest in a direction.
//!
//! Directions are sorted into the cells of a cube map, each of which lists the few vertices that can lead in it. A hull with
//! too many vertices for that is climbed along its edges.

use alloc::boxed::Box;
use core::array::from_fn;

use super::Hull;
use crate::math::quick::dot_wide;
use crate::math::{Fx, Vec3};

/// Cells along each side of a face.
const SIDE: usize = 4;
/// A vertex's index rides in these low bits of its height, so that comparing heights takes no branch.
const INDEX: i64 = u64::BITS as i64 - 1;

/// For each cell, a bit for each vertex.
pub(super) type Leaders = Box<[[[u64; SIDE]; SIDE]; 6]>;

#[inline(always)]
fn height(vertex: Vec3, direction: Vec3) -> i64 {
    (dot_wide(vertex, direction) >> 22) as i64
}

/// A vertex cannot lead in a cell if one that leads at a corner of it is higher at all four.
pub(super) fn leaders(vertices: &[Vec3]) -> Option<Leaders> {
    let face = |face: usize| {
        let corners: [[[i64; INDEX as usize + 1]; SIDE + 1]; SIDE + 1] = from_fn(|row| {
            from_fn(|column| {
                let mut direction = Vec3::splat(if face.is_multiple_of(2) { Fx::ONE } else { -Fx::ONE });
                for (axis, step) in [(1, row), (2, column)] {
                    direction[(face / 2 + axis) % 3] = Fx::from_ratio(2 * step as i64, SIDE as i64) - Fx::ONE;
                }
                from_fn(|at| vertices.get(at).map_or(i64::MIN, |&vertex| height(vertex, direction)))
            })
        });
        from_fn(|row| {
            from_fn(|column| {
                let cell = [0, 1, 2, 3].map(|corner| &corners[row + corner / 2][column + corner % 2]);
                let best = cell.map(|heights| (0..vertices.len()).max_by_key(|&at| heights[at]).unwrap_or(0));
                let beats = |one: usize, other: usize| cell.iter().all(|heights| heights[one] > heights[other]);
                (0..vertices.len()).filter(|&at| !best.iter().any(|&best| beats(best, at))).map(|at| 1 << at).sum()
            })
        })
    };
    (vertices.len() <= INDEX as usize + 1).then(|| Box::new(from_fn(face)))
}

impl Hull {
    /// Whether [`Self::farthest`] takes about as long as for a box.
    #[inline]
    pub(in crate::shape) fn is_small(&self) -> bool {
        self.0.leaders.is_some()
    }

    /// Which vertex is farthest along the unit vector `direction`.
    pub(crate) fn farthest(&self, direction: Vec3) -> u32 {
        let Some(leaders) = &self.0.leaders else { return self.climb(direction) };
        let [x, y, z] = direction.to_array().map(Fx::to_bits);
        let [a, b, c] = [x, y, z].map(i64::wrapping_abs);
        let axis = if a >= b.max(c) { 0 } else { 1 + usize::from(c > b) };
        let ([along, across, up], most) = ([[x, y, z], [y, z, x], [z, x, y]][axis], a.max(b).max(c));
        let step = |part: i64| usize::from(part * 2 > -most) + usize::from(part > 0) + usize::from(part * 2 > most);
        let (mut left, mut best) = (leaders[2 * axis + usize::from(along < 0)][step(across)][step(up)], i64::MIN);
        while left != 0 {
            let at = left.trailing_zeros();
            best = best.max(height(self.0.vertices[at as usize], direction) & !INDEX | i64::from(at));
            left &= left - 1;
        }
        (best & INDEX) as u32
    }

    fn climb(&self, direction: Vec3) -> u32 {
        let vertices = self.vertices();
        let height = |vertex: u32| (dot_wide(vertices[vertex as usize], direction), vertex);
        let starts = (0..vertices.len() as u32).step_by(vertices.len() / 8);
        let mut best = starts.map(height).max().unwrap_or_default();
        // Every move is upward, so no vertex is visited twice.
        loop {
            match self.spokes(best.1).iter().map(|spoke| height(spoke.to)).max() {
                Some(next) if next.0 > best.0 => best = next,
                _ => return best.1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::math::Rng;
    use crate::shape::{Convex, Shape};

    #[test]
    fn no_vertex_is_farther_than_the_one_found() {
        let mut rng = Rng::new(7);
        let mut direction = || Vec3::ZERO.map(|_| rng.between(-Fx::ONE, Fx::ONE)).normalize().unwrap();
        for count in [4, 9, 32, 64, 65, 200] {
            let size = Vec3::new(Fx::from_int(30), Fx::ONE, Fx::HALF / count);
            let shape = Shape::hull(&(0..count).map(|_| direction().scale(size)).collect::<Vec<_>>()).unwrap();
            let Some(Convex::Hull(hull)) = shape.as_convex() else { unreachable!() };
            for direction in (0..2000).map(|_| direction()).chain([Vec3::X, -Vec3::Y, Vec3::Z]) {
                let heights: Vec<_> = hull.vertices().iter().map(|vertex| vertex.dot(direction)).collect();
                let found = heights[hull.farthest(direction) as usize];
                assert!(heights.iter().all(|&height| height <= found + Fx::EPSILON), "{count} {direction}");
            }
        }
    }
}
