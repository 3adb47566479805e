//! Approximate convex decomposition, by Parry's V-HACD.

use lockjoint_sim::{Pose, Shape, ShapeError};
use parry3d::math::Vector;
use parry3d::transformation::try_convex_hull;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use super::surface::Surface;
use crate::transform::{fixed, float};

/// Each costs time in every contact of the body.
const HULLS: u32 = 32;

pub fn into_hulls(surface: &Surface) -> Result<Shape, ShapeError> {
    // Parry computes in `f32`, and a mesh may be far from its origin.
    let origin = float(surface.vertices[0]);
    let points = Vec::from_iter(surface.vertices.iter().map(|&vertex| (float(vertex) - origin).as_vec3()));
    let hull = |points: &[Vector]| {
        let corners = try_convex_hull(points).map_err(|_| ShapeError::NoVolume)?.0;
        Shape::hull(&Vec::from_iter(corners.iter().map(|corner| fixed(corner.as_dvec3() + origin))))
    };
    let parameters = VHACDParameters { max_convex_hulls: HULLS, ..VHACDParameters::default() };
    let parts = VHACD::decompose(&parameters, &points, &surface.triangles, true);
    let part = |part: &parry3d::transformation::voxelization::VoxelSet| {
        // The triangles within a part fit it best. Where they are flat, or it has none, its voxels give it volume.
        let exact = hull(&part.compute_primitive_intersections(&points, &surface.triangles));
        let voxels = || Vec::from_iter(part.voxels().iter().map(|voxel| part.get_voxel_point(voxel)));
        let corners = |centre: Vector| {
            (0..8).map(move |at| {
                centre + (Vector::new((at & 1) as f32, (at >> 1 & 1) as f32, (at >> 2) as f32) - 0.5) * part.scale
            })
        };
        Ok((exact.or_else(|_| hull(&Vec::from_iter(voxels().into_iter().flat_map(corners))))?, Pose::IDENTITY))
    };
    Shape::compound(
        parts.voxel_parts().iter().filter(|it| !it.voxels().is_empty()).map(part).collect::<Result<Vec<_>, _>>()?,
    )
}
