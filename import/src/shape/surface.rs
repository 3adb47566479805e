//! Triangles in a form that depends only on the geometry, and not on how an exporter ordered, indexed or repeated it.

use glam::{DAffine3, DMat3, DVec3};
use lockjoint_sim::{Shape, ShapeError, Vec3};

use crate::diagnostic::Reason;
use crate::gltf::physics::Whole;
use crate::gltf::{self, Buffers};
use crate::transform::fixed;

/// Metres: the side of a plane that the file leaves endless.
const ENDLESS: f64 = 10_000.0;

pub struct Surface {
    /// Sorted, and each once.
    pub vertices: Vec<Vec3>,
    /// Sorted, and each once, from its lowest corner.
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    pub fn read(
        buffers: &Buffers,
        meshes: &[(Whole, DAffine3)],
        scale: DMat3,
        warnings: &mut Vec<String>,
    ) -> Reason<Self> {
        let (mut soup, mut has_more) = (Vec::new(), false);
        for &(mesh, transform) in meshes {
            let place = placer(DAffine3::from_mat3(scale) * transform);
            has_more |= gltf::read_triangles(buffers, mesh, |corners, _| soup.push(place(corners)))?;
        }
        warnings.extend(has_more.then(|| "the points and lines of its mesh are left out".into()));
        Ok(Self::weld(soup))
    }

    /// Faces +Y.
    pub fn plane(size: [Option<f64>; 2], double_sided: bool, scale: DMat3, warnings: &mut Vec<String>) -> Self {
        warnings.extend(size.contains(&None).then(|| "its endless plane becomes one of 10 km".into()));
        let half = |side: Option<f64>, axis: DVec3| side.unwrap_or(ENDLESS / axis.length()) / 2.0;
        let (x, z) = (half(size[0], scale.x_axis), half(size[1], scale.z_axis));
        let [a, b, c, d] = [(-x, -z), (-x, z), (x, z), (x, -z)].map(|(x, z)| DVec3::new(x, 0.0, z));
        let sides = [[a, b, c], [a, c, d], [c, b, a], [d, c, a]].into_iter().take(if double_sided { 4 } else { 2 });
        Self::weld(sides.map(placer(DAffine3::from_mat3(scale))).collect())
    }

    fn weld(mut soup: Vec<[Vec3; 3]>) -> Self {
        // Strips are joined by such triangles.
        soup.retain(|[a, b, c]| a != b && b != c && c != a);
        let mut vertices = soup.as_flattened().to_vec();
        vertices.sort_unstable_by_key(|vertex| vertex.to_array());
        vertices.dedup();
        let index = |corner: Vec3| vertices.partition_point(|vertex| vertex.to_array() < corner.to_array()) as u32;
        let lowest_first = |[a, b, c]: [u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
        let mut triangles = Vec::from_iter(soup.into_iter().map(|corners| lowest_first(corners.map(index))));
        triangles.sort_unstable();
        triangles.dedup();
        Self { vertices, triangles }
    }

    pub fn to_mesh(&self) -> Result<Shape, ShapeError> {
        Shape::mesh(&self.vertices[..], &self.triangles[..])
    }
}

/// A mirror turns triangles inside out, so their winding is reversed too.
fn placer(transform: DAffine3) -> impl Fn([DVec3; 3]) -> [Vec3; 3] {
    let mirrors = transform.matrix3.determinant() < 0.0;
    move |[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] }.map(|corner| fixed(transform.transform_point3(corner)))
}
