//! Meshes to draw shapes with.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use lockjoint_sim::{Geometry, Heightfield, Materials, Shape};

use crate::convert::ToBevy;
use crate::mirror::ObjectShape;

impl ObjectShape {
    /// A mesh of the shape, with positions and normals.
    pub fn mesh(&self) -> Mesh {
        mesh_of(self)
    }
}

fn mesh_of(shape: &Shape) -> Mesh {
    match shape.geometry() {
        Geometry::Cuboid { size, .. } => Cuboid::from_size(size.to_bevy()).into(),
        Geometry::Sphere { radius, .. } => Sphere::new(radius.to_bevy()).mesh().uv(24, 16),
        Geometry::Capsule { radius, height, .. } => {
            Capsule3d::new(radius.to_bevy(), (height - radius * 2).to_bevy()).into()
        }
        Geometry::Cylinder { radius, height, .. } => Cylinder::new(radius.to_bevy(), height.to_bevy()).into(),
        Geometry::Hull(hull) => faceted(hull.polygons().flat_map(|face| {
            let corner = |at: usize| hull.vertices()[face[at] as usize].to_bevy();
            Vec::from_iter((2..face.len()).flat_map(|at| [0, at - 1, at].map(corner)))
        })),
        Geometry::Mesh(mesh) => {
            faceted(mesh.triangles().iter().flatten().map(|&at| mesh.vertices()[at as usize].to_bevy()))
        }
        Geometry::Heightfield(field) => faceted(terrain(&field, shape.materials())),
        Geometry::Compound(compound) => {
            let mut whole = faceted([]);
            for (part, pose) in compound.parts() {
                let part = mesh_of(part).with_duplicated_vertices().transformed_by(pose.to_bevy());
                whole.merge(&part).expect("all are lists of triangles with normals");
            }
            whole
        }
        _ => faceted([]),
    }
}

fn faceted(corners: impl IntoIterator<Item = Vec3>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(corners))
        .with_computed_flat_normals()
}

fn terrain(field: &Heightfield, materials: Option<&Materials>) -> Vec<Vec3> {
    let (columns, [width, depth]) = (field.columns() as usize, field.size().map(ToBevy::to_bevy));
    let (across, along) = (columns - 1, field.heights().len() / columns - 1);
    let point = |(x, z): (usize, usize)| {
        let height = field.heights()[z * columns + x].to_bevy();
        Vec3::new((x as f32 / across as f32 - 0.5) * width, height, (z as f32 / along as f32 - 0.5) * depth)
    };
    let is_solid = |&cell: &usize| materials.is_none_or(|it| it.indices().get(cell) != Some(&Materials::HOLE));
    let cells = (0..across * along).filter(is_solid).map(|cell| (cell % across, cell / across));
    cells
        .flat_map(|(x, z)| [(x, z), (x, z + 1), (x + 1, z), (x + 1, z), (x, z + 1), (x + 1, z + 1)].map(point))
        .collect()
}
