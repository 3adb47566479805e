//! What a mesh's volume tells: whether its hull can stand for it, and whether it is inside out.

use std::collections::HashSet;

use glam::DVec3;
use lockjoint_sim::{Geometry, Shape};

use super::surface::Surface;
use crate::transform::{NOISE, float};

/// The share of the hull's volume or area by which the mesh's may differ.
const TOLERANCE: f64 = 0.01;

/// A dent takes volume away, and an opening takes area.
pub fn fills(surface: &Surface, hull: &Shape) -> bool {
    let Geometry::Hull(hull) = hull.geometry() else { return false };
    let centre = hull.vertices().iter().copied().map(float).sum::<DVec3>() / hull.vertices().len() as f64;
    let fans = hull.polygons().flat_map(|corners| corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
    let whole = volume_and_area(fans.map(|corners| corners.map(|at| float(hull.vertices()[at as usize]) - centre)));
    measure(surface, centre).into_iter().zip(whole).all(|(own, whole)| (own.abs() - whole).abs() <= TOLERANCE * whole)
}

/// Whether it is closed, with its triangles facing inward.
pub fn is_inside_out(surface: &Surface) -> bool {
    let Some(&corner) = surface.vertices.first() else { return false };
    let [volume, area] = measure(surface, float(corner));
    // A sheet with two faces is closed too, and its volume is only rounding.
    volume < -NOISE * area.powf(1.5) && {
        let edges: HashSet<_> = surface.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        edges.iter().all(|&(from, to)| edges.contains(&(to, from)))
    }
}

fn measure(surface: &Surface, centre: DVec3) -> [f64; 2] {
    volume_and_area(
        surface.triangles.iter().map(|corners| corners.map(|at| float(surface.vertices[at as usize]) - centre)),
    )
}

fn volume_and_area(triangles: impl Iterator<Item = [DVec3; 3]>) -> [f64; 2] {
    triangles.fold([0.0; 2], |[volume, area], [a, b, c]| {
        let normal = (b - a).cross(c - a);
        [volume + a.dot(normal) / 6.0, area + normal.length() / 2.0]
    })
}
