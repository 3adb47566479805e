//! Whether a mesh is convex, near enough for its hull to stand for it.

use glam::DVec3;
use lockjoint_sim::{Geometry, Shape};

use super::surface::Surface;
use crate::transform::float;

/// The share of the hull's volume or area by which the mesh's may differ.
const TOLERANCE: f64 = 0.01;

/// A dent takes volume away, and an opening takes area.
pub fn fills(surface: &Surface, hull: &Shape) -> bool {
    let Geometry::Hull(hull) = hull.geometry() else { return false };
    let centre = hull.vertices().iter().copied().map(float).sum::<DVec3>() / hull.vertices().len() as f64;
    let fans = hull.polygons().flat_map(|corners| corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
    let whole = volume_and_area(fans.map(|corners| corners.map(|at| float(hull.vertices()[at as usize]) - centre)));
    let own = surface.triangles.iter().map(|corners| corners.map(|at| float(surface.vertices[at as usize]) - centre));
    volume_and_area(own).into_iter().zip(whole).all(|(own, whole)| (own.abs() - whole).abs() <= TOLERANCE * whole)
}

fn volume_and_area(triangles: impl Iterator<Item = [DVec3; 3]>) -> [f64; 2] {
    triangles.fold([0.0; 2], |[volume, area], [a, b, c]| {
        let normal = (b - a).cross(c - a);
        [volume + a.dot(normal) / 6.0, area + normal.length() / 2.0]
    })
}
