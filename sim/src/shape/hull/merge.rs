//! Joins a hull's triangles into flat faces, so that a body rests on the whole of one.
//!
//! A face that was flat in a modelling tool is bent by the rounding of its corners, so nearly flat is enough.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::wrap::Facet;
use crate::math::{Aabb, Fx, Vec3};
use crate::shape::exact::{Area, Height};

/// Points that are this near to one plane, in metres, were meant to lie in it and have only been rounded.
const FLAT: Fx = Fx::from_ratio(1, 100_000);

pub(super) struct Polygon {
    pub normal: Vec3,
    /// Counter-clockwise from outside, starting from the least.
    pub corners: Vec<u32>,
}

/// What a facet may join. Those of a group that does not make a convex polygon try again one step stricter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Joins {
    NearlyFlat,
    Flat,
    Nothing,
    Done,
}

struct Merge<'a> {
    points: &'a [Vec3],
    facets: &'a [Facet],
    normals: Vec<Vec3>,
    joins: Vec<Joins>,
    /// Whether a facet is in the group that is being grown.
    grouped: Vec<bool>,
    tolerance: Fx,
}

/// `None` if the whole hull is flat.
pub(super) fn merge(points: &[Vec3], facets: &[Facet]) -> Option<Vec<Polygon>> {
    let mut order: Vec<usize> = (0..facets.len()).collect();
    order.sort_by_key(|&facet| Reverse(facets[facet].area.magnitude()));
    let normals: Vec<Vec3> = facets.iter().map(|facet| facet.area.normal()).collect();
    let (widest, corner) = (normals[order[0]], points[facets[order[0]].corners[0] as usize]);
    let depth = points.iter().map(|&point| widest.dot(corner - point)).fold(Fx::ZERO, Fx::max);
    if depth < FLAT {
        return None;
    }
    let size = Aabb::of(points.iter().copied()).size().max_element();
    let tolerance = (size / 50_000).min(depth / 256).min(Fx::from_ratio(1, 5000));
    let (joins, grouped) = (alloc::vec![Joins::NearlyFlat; facets.len()], alloc::vec![false; facets.len()]);
    let mut merge = Merge { points, facets, normals, joins, grouped, tolerance };
    let mut polygons = Vec::new();
    for seed in order {
        while merge.joins[seed] != Joins::Done {
            let group = merge.grow(seed);
            let polygon = merge.outline(&group);
            let joins = match (&polygon, merge.joins[seed]) {
                (Some(_), _) => Joins::Done,
                (None, Joins::NearlyFlat) => Joins::Flat,
                (None, _) => Joins::Nothing,
            };
            group.into_iter().for_each(|facet| (merge.joins[facet], merge.grouped[facet]) = (joins, false));
            polygons.extend(polygon);
        }
    }
    polygons.sort_by(|a, b| a.corners.cmp(&b.corners));
    Some(polygons)
}

impl Merge<'_> {
    /// The connected facets in the plane of `seed`.
    fn grow(&mut self, seed: usize) -> Vec<usize> {
        let (joins, normal, area) = (self.joins[seed], self.normals[seed], self.facets[seed].area);
        let origin = self.points[self.facets[seed].corners[0] as usize];
        let in_plane = |offset: Vec3| match joins {
            Joins::NearlyFlat if normal.dot(offset).abs() <= self.tolerance => true,
            Joins::NearlyFlat | Joins::Flat => area.height(offset) == Height::ZERO,
            Joins::Nothing | Joins::Done => false,
        };
        let (mut group, mut next) = (alloc::vec![seed], 0);
        self.grouped[seed] = true;
        while let Some(&facet) = group.get(next) {
            next += 1;
            for other in self.facets[facet].across {
                if !self.grouped[other]
                    && self.joins[other] <= joins
                    && normal.dot(self.normals[other]) > Fx::ZERO
                    && self.facets[other].corners.iter().all(|&at| in_plane(self.points[at as usize] - origin))
                {
                    self.grouped[other] = true;
                    group.push(other);
                }
            }
        }
        group
    }

    /// The group's rim, if that is one convex loop.
    fn outline(&self, group: &[usize]) -> Option<Polygon> {
        let (mut after, mut area) = (BTreeMap::new(), Area::default());
        for facet in group.iter().map(|&facet| &self.facets[facet]) {
            area = area.plus(facet.area);
            for edge in (0..3).filter(|&edge| !self.grouped[facet.across[edge]]) {
                if after.insert(facet.corners[edge], facet.corners[(edge + 1) % 3]).is_some() {
                    return None;
                }
            }
        }
        let (mut corners, mut corner) = (Vec::with_capacity(after.len()), *after.keys().next()?);
        while let Some(next) = after.remove(&corner) {
            corners.push(core::mem::replace(&mut corner, next));
        }
        let normal = area.normal();
        let at = |index: usize| self.points[corners[index % corners.len()] as usize];
        let dented = |index: usize| {
            let inward = normal.cross((at(index + 2) - at(index)).normalize().unwrap_or(Vec3::ZERO));
            inward.dot(at(index + 1) - at(index)) > self.tolerance
        };
        let convex = group.len() == 1 || after.is_empty() && !(0..corners.len()).any(dented);
        convex.then_some(Polygon { normal, corners })
    }
}
