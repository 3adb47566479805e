//! Quickhull. Every test is exact, so the surface is always closed and convex.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;

use crate::math::Vec3;
use crate::shape::exact::{Area, Height};

/// A triangle of the surface.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    /// Counter-clockwise from outside.
    pub corners: [u32; 3],
    /// The facet across the edge from each corner to the next.
    pub across: [usize; 3],
    pub area: Area,
}

struct Wrap<'a> {
    points: &'a [Vec3],
    facets: Vec<Facet>,
    /// For each facet, points in front of it. `None` once it is gone.
    outside: Vec<Option<Vec<u32>>>,
    /// Places of facets that are gone.
    free: Vec<usize>,
    /// Facets that may have points in front.
    pending: VecDeque<usize>,
}

/// The surface around `points`, unless they lie in one plane. It may use points within a flat face or an edge.
pub(super) fn wrap(points: &[Vec3]) -> Option<Vec<Facet>> {
    let [a, b, c, d] = tetrahedron(points)?;
    let mut wrap = Wrap { points, facets: Vec::new(), outside: Vec::new(), free: Vec::new(), pending: VecDeque::new() };
    let first = [([a, b, c], [1, 2, 3]), ([b, a, d], [0, 3, 2]), ([c, b, d], [0, 1, 3]), ([a, c, d], [0, 2, 1])];
    let first = first.map(|(corners, across)| wrap.add(corners, across));
    wrap.share_out((0..points.len() as u32).collect(), &first);
    while let Some(facet) = wrap.pending.pop_front() {
        let farthest = wrap.outside[facet].iter().flatten().max_by_key(|&&point| (wrap.height(facet, point), point));
        if let Some(&point) = farthest {
            wrap.extend(facet, point);
        }
    }
    let live = || (0..wrap.facets.len()).filter(|&facet| wrap.outside[facet].is_some());
    let mut places = alloc::vec![0; wrap.facets.len()];
    live().enumerate().for_each(|(place, facet)| places[facet] = place);
    Some(live().map(|at| Facet { across: wrap.facets[at].across.map(|old| places[old]), ..wrap.facets[at] }).collect())
}

/// Four points that span a volume, the last behind the first three.
fn tetrahedron(points: &[Vec3]) -> Option<[u32; 4]> {
    let (a, b) = (0, points.len().checked_sub(1)?);
    let area = |c: usize| Area::of([points[a], points[b], points[c]]);
    let c = (0..points.len()).max_by_key(|&c| area(c).magnitude())?;
    let (front, back) = (area(c), Area::of([points[b], points[a], points[c]]));
    let height = |area: Area, d: usize| area.height(points[d] - points[a]);
    let d = (0..points.len()).max_by_key(|&d| height(front, d).max(height(back, d)))?;
    let corners = match height(front, d).cmp(&Height::ZERO) {
        core::cmp::Ordering::Less => [a, b, c, d],
        core::cmp::Ordering::Equal => return None,
        core::cmp::Ordering::Greater => [b, a, c, d],
    };
    Some(corners.map(|corner| corner as u32))
}

impl Wrap<'_> {
    fn height(&self, facet: usize, point: u32) -> Height {
        let Facet { corners, area, .. } = &self.facets[facet];
        area.height(self.points[point as usize] - self.points[corners[0] as usize])
    }

    fn add(&mut self, corners: [u32; 3], across: [usize; 3]) -> usize {
        let facet = Facet { corners, across, area: Area::of(corners.map(|corner| self.points[corner as usize])) };
        let place = self.free.pop().unwrap_or_else(|| {
            self.facets.push(facet);
            self.outside.push(None);
            self.facets.len() - 1
        });
        (self.facets[place], self.outside[place]) = (facet, Some(Vec::new()));
        place
    }

    /// Gives each point to the first of `facets` that it is in front of. The rest are inside for good.
    fn share_out(&mut self, points: Vec<u32>, facets: &[usize]) {
        for point in points {
            if let Some(&facet) = facets.iter().find(|&&facet| self.height(facet, point) > Height::ZERO) {
                let outside = self.outside[facet].get_or_insert_default();
                if outside.is_empty() {
                    self.pending.push_back(facet);
                }
                outside.push(point);
            }
        }
    }

    /// Replaces the facets that `point` is in front of, `start` among them, with a cone from their rim to it.
    fn extend(&mut self, start: usize, point: u32) {
        let mut orphans = self.outside[start].take().unwrap_or_default();
        let (mut seen, mut rim, mut next) = (alloc::vec![start], Vec::new(), 0);
        while let Some(&facet) = seen.get(next) {
            next += 1;
            let Facet { corners, across, .. } = self.facets[facet];
            for (edge, other) in across.into_iter().enumerate() {
                if self.outside[other].is_none() {
                    continue;
                } else if self.height(other, point) > Height::ZERO {
                    orphans.extend(self.outside[other].take().unwrap_or_default());
                    seen.push(other);
                } else {
                    rim.push((corners[edge], corners[(edge + 1) % 3], other));
                }
            }
        }
        self.free.extend(seen);
        let cone: Vec<usize> = rim.iter().map(|&(from, to, other)| self.add([from, to, point], [other; 3])).collect();
        let starting_at: BTreeMap<u32, usize> = rim.iter().map(|edge| edge.0).zip(cone.iter().copied()).collect();
        for (&(_, to, other), &facet) in rim.iter().zip(&cone) {
            let after = starting_at[&to];
            self.facets[facet].across[1] = after;
            self.facets[after].across[2] = facet;
            let other = &mut self.facets[other];
            (0..3).filter(|&edge| other.corners[edge] == to).for_each(|edge| other.across[edge] = facet);
        }
        self.share_out(orphans, &cone);
    }
}
