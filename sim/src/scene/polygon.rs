//! Cuts a face into triangles by clipping ears. Every test is exact, in integers.

use std::prelude::rust_2024::*;

use crate::{Fx, Vec3};

/// With [`FARTHEST`], this keeps the sum of a face's cross products within 124 bits.
pub(super) const MAX_CORNERS: usize = 1 << 16;
/// The largest coordinate, in metres. It is well beyond what a shape may have.
pub(super) const FARTHEST: Fx = Fx::from_int(1 << 20);
/// The tests that one file may ask for. A concave face can take the cube of its corners.
const BUDGET: usize = 200_000_000;

type Point = [i64; 2];

pub(super) struct Clipper {
    budget: usize,
}

impl Clipper {
    pub fn new() -> Self {
        Self { budget: BUDGET }
    }

    /// Adds triangles that cover the face and wind as it does. `None` when the budget is spent.
    pub fn cut(&mut self, vertices: &[Vec3], mut corners: Vec<u32>, out: &mut Vec<[u32; 3]>) -> Option<()> {
        corners.dedup_by_key(|corner| vertices[*corner as usize]);
        let positions: Vec<_> = corners.iter().map(|&at| vertices[at as usize].to_array().map(Fx::to_bits)).collect();
        let (points, count) = (flattened(&positions), corners.len());
        let mut ring: Vec<_> = (0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])).collect();
        // If any corner lies in an ear, one that is not convex does.
        let is_dent = |&at: &usize| ring[at].is_some_and(|[a, c]| turn(points[a], points[at], points[c]) <= 0);
        let dents: Vec<usize> = (0..count).filter(is_dent).collect();

        let (mut at, mut left, mut misses) = (1, count, 0);
        while left >= 3 {
            let [before, after] = ring[at]?;
            let ear = [before, at, after].map(|corner| points[corner]);
            let bend = turn(ear[0], ear[1], ear[2]);
            self.budget = self.budget.checked_sub(1 + dents.len())?;
            let is_ear = bend > 0 && !dents.iter().any(|&dent| ring[dent].is_some() && blocks(points[dent], ear));
            // A lap without an ear means a flat or self-crossing outline. Straight corners then go first.
            if is_ear || misses >= left && bend == 0 || misses >= 2 * left {
                out.push([before, at, after].map(|corner| corners[corner]));
                ring[before].as_mut()?[1] = after;
                ring[after].as_mut()?[0] = before;
                (ring[at], left, misses) = (None, left - 1, 0);
            } else {
                misses += 1;
            }
            at = after;
        }
        Some(())
    }
}

/// The outline as seen along the axis that shows most of its area, from the side where it runs counter-clockwise.
fn flattened(positions: &[[i64; 3]]) -> Vec<Point> {
    let area = |[u, v]: [usize; 2]| {
        let seen = |position: [i64; 3]| [position[u], position[v]];
        positions.windows(2).map(|edge| turn(seen(positions[0]), seen(edge[0]), seen(edge[1]))).sum::<i128>()
    };
    let views = [[0, 1], [1, 0], [1, 2], [2, 1], [2, 0], [0, 2]];
    let [u, v] = views.into_iter().max_by_key(|&view| area(view)).unwrap_or(views[0]);
    positions.iter().map(|position| [position[u], position[v]]).collect()
}

/// Twice the area of a triangle, positive if it runs counter-clockwise.
fn turn(a: Point, b: Point, c: Point) -> i128 {
    i128::from(b[0] - a[0]) * i128::from(c[1] - a[1]) - i128::from(b[1] - a[1]) * i128::from(c[0] - a[0])
}

/// Whether `point` is in the triangle or on an edge. Its corners do not count: the bridge to a hole repeats them.
fn blocks(point: Point, [a, b, c]: [Point; 3]) -> bool {
    turn(c, a, point) >= 0 && turn(a, b, point) >= 0 && turn(b, c, point) >= 0 && ![a, b, c].contains(&point)
}
