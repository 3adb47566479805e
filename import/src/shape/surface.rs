//! Triangles in a form that depends only on the geometry, and not on how an exporter ordered, indexed or repeated it.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use lockjoint_sim::{Material, Materials, Shape, ShapeError, Vec3};

use crate::diagnostic::Reason;
use crate::gltf::physics::Whole;
use crate::gltf::{self, Buffers};
use crate::material::Palette;
use crate::transform::fixed;

/// Metres: the side of a plane that the file leaves endless.
const ENDLESS: f64 = 10_000.0;

pub struct Surface {
    /// Sorted, and each once.
    pub vertices: Vec<Vec3>,
    /// Sorted, and each once, from its lowest corner.
    pub triangles: Vec<[u32; 3]>,
    /// In the order in which the triangles first use them, and each triangle's.
    pub materials: Vec<Material>,
    material_of: Vec<u16>,
}

impl Surface {
    pub fn read(
        buffers: &Buffers,
        meshes: &[(Whole, DAffine3)],
        baked: DAffine3,
        palette: &mut Palette,
        warnings: &mut Vec<String>,
    ) -> Reason<Self> {
        let (mut soup, mut has_more) = (Vec::new(), false);
        for &(mesh, transform) in meshes {
            let place = placer(baked * transform);
            has_more |= gltf::read_triangles(buffers, mesh, |corners, material| soup.push((place(corners), material)))?;
        }
        warnings.extend(has_more.then(|| "the points and lines of its mesh are left out".into()));
        let (mut surface, drawn_with) = Self::weld(soup);
        let mut places = HashMap::new();
        for material in drawn_with {
            let place = *places.entry(material).or_insert(surface.materials.len());
            if place == surface.materials.len() {
                surface.materials.push(palette.drawn(buffers.document, material)?);
            }
            // A shape refuses long before it has so many.
            surface.material_of.push(u16::try_from(place).map_err(|_| "its mesh has too many materials")?);
        }
        Ok(surface)
    }

    /// Faces +Y.
    pub fn plane(size: [Option<f64>; 2], double_sided: bool, baked: DAffine3, warnings: &mut Vec<String>) -> Self {
        warnings.extend(size.contains(&None).then(|| "its endless plane becomes one of 10 km".into()));
        let half = |side: Option<f64>, axis: DVec3| side.unwrap_or(ENDLESS / axis.length()) / 2.0;
        let (x, z) = (half(size[0], baked.matrix3.x_axis), half(size[1], baked.matrix3.z_axis));
        let [a, b, c, d] = [(-x, -z), (-x, z), (x, z), (x, -z)].map(|(x, z)| DVec3::new(x, 0.0, z));
        let sides = [[a, b, c], [a, c, d], [c, b, a], [d, c, a]].into_iter().take(if double_sided { 4 } else { 2 });
        Self::weld(sides.map(placer(baked)).map(|corners| (corners, None)).collect()).0
    }

    /// With each triangle's material in the file.
    fn weld(mut soup: Vec<([Vec3; 3], Option<Whole>)>) -> (Self, Vec<Option<Whole>>) {
        // Strips are joined by such triangles.
        soup.retain(|([a, b, c], _)| a != b && b != c && c != a);
        let mut vertices = Vec::from_iter(soup.iter().flat_map(|(corners, _)| *corners));
        vertices.sort_unstable_by_key(|vertex| vertex.to_array());
        vertices.dedup();
        let index = |corner: Vec3| vertices.partition_point(|vertex| vertex.to_array() < corner.to_array()) as u32;
        let lowest_first = |[a, b, c]: [u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
        let mut both = Vec::from_iter(soup.into_iter().map(|(corners, it)| (lowest_first(corners.map(index)), it)));
        both.sort_by_key(|&(corners, _)| corners);
        both.dedup_by_key(|&mut (corners, _)| corners);
        let (triangles, drawn_with) = both.into_iter().unzip();
        (Self { vertices, triangles, materials: Vec::new(), material_of: Vec::new() }, drawn_with)
    }

    pub fn to_mesh(&self) -> Result<Shape, ShapeError> {
        let materials = match self.materials.iter().all(|material| *material == Material::default()) {
            true => Materials::default(),
            false => Materials::new(&self.materials[..], &self.material_of[..]),
        };
        Shape::mesh_with_materials(&self.vertices[..], &self.triangles[..], materials)
    }

    /// The one material of a solid that is made from it.
    pub fn common_material(&self, warnings: &mut Vec<String>) -> Material {
        let mut common = self.materials.first().cloned().unwrap_or_default();
        if self.materials.iter().any(|it| (it.friction, it.restitution) != (common.friction, common.restitution)) {
            warnings
                .push("its materials' friction and restitution are left out, because a hull has one of each".into());
            (common.friction, common.restitution) = (None, None);
        }
        common.name.take_if(|_| self.materials.len() > 1);
        common
    }
}

/// A mirror turns triangles inside out, so their winding is reversed too.
fn placer(transform: DAffine3) -> impl Fn([DVec3; 3]) -> [Vec3; 3] {
    let mirrors = transform.matrix3.determinant() < 0.0;
    move |[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] }.map(|corner| fixed(transform.transform_point3(corner)))
}
