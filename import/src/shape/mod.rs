//! From geometry and its transform to a shape. Each pair is built once, however many nodes have it.

#[cfg(feature = "decompose")]
mod decompose;
mod primitive;
mod surface;
mod volume;

use std::collections::{HashMap, HashSet};

use glam::DAffine3;
use lockjoint_sim::{Material, Shape, ShapeError};
pub use primitive::Primitive;
use surface::Surface;

use crate::diagnostic::Reason;
use crate::gltf::physics::Whole;
use crate::gltf::{self, Buffers};
use crate::limits;
use crate::material::Palette;

pub enum Geometry {
    Primitive(Primitive),
    /// Along X and Z. `None` is endless.
    Plane {
        size: [Option<f64>; 2],
        double_sided: bool,
    },
    Meshes {
        meshes: Vec<(Whole, DAffine3)>,
        convex: bool,
    },
}

type Key = Vec<u64>;

impl Geometry {
    pub fn mesh(mesh: Whole, convex: bool) -> Self {
        Self::Meshes { meshes: vec![(mesh, DAffine3::IDENTITY)], convex }
    }

    /// Equal for equal shapes.
    fn key(&self, baked: DAffine3, is_solid: bool) -> Key {
        let numbers = match *self {
            Self::Primitive(Primitive::Cuboid(size)) => vec![0.0, size.x, size.y, size.z],
            Self::Primitive(Primitive::Capsule { spine, radii: [a, b] }) => vec![1.0, spine, a, b],
            Self::Primitive(Primitive::Cylinder { height, radii: [a, b] }) => vec![2.0, height, a, b],
            Self::Plane { size: [x, z], double_sided } => {
                vec![3.0, x.unwrap_or(-1.0), z.unwrap_or(-1.0), double_sided.into()]
            }
            Self::Meshes { ref meshes, convex } => {
                let each = meshes.iter().flat_map(|(mesh, at)| at.to_cols_array().into_iter().chain([mesh.0 as f64]));
                [4.0, convex.into(), is_solid.into()].into_iter().chain(each).collect()
            }
        };
        numbers.into_iter().chain(baked.to_cols_array()).map(f64::to_bits).collect()
    }
}

#[derive(Clone)]
pub struct Built {
    /// `None` if it is left out.
    pub shape: Option<Shape>,
    /// Of a solid that is made from a mesh.
    pub material: Material,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Shapes {
    built: HashMap<Key, Built>,
    counted: HashSet<Key>,
    /// By mesh, and in all.
    triangles: HashMap<Whole, u64>,
    total: u64,
    #[cfg(feature = "decompose")]
    split_meshes: usize,
}

impl Shapes {
    /// Counts a shape against the limit. Call it for all of a level's before building one, so that a refusal is quick.
    pub fn count(&mut self, buffers: &Buffers, geometry: &Geometry, baked: DAffine3, is_solid: bool) -> Reason<()> {
        if !self.counted.insert(geometry.key(baked, is_solid)) {
            return Ok(());
        }
        match geometry {
            Geometry::Primitive(primitive) if primitive.exact(baked.matrix3).is_none() => {
                self.total += 2 * primitive.points(baked.matrix3).len() as u64;
            }
            Geometry::Primitive(_) | Geometry::Plane { .. } => {}
            Geometry::Meshes { meshes, .. } => {
                for &(mesh, _) in meshes {
                    let known = self.triangles.get(&mesh).copied();
                    let triangles = known.map_or_else(|| gltf::triangle_count(buffers.document, mesh), Ok)?;
                    self.triangles.insert(mesh, triangles);
                    self.total = self.total.saturating_add(triangles);
                }
            }
        }
        match self.total <= limits::TRIANGLES {
            true => Ok(()),
            false => Err(format!(
                "a level may have at most {} triangles; a mesh counts once at each scale",
                limits::TRIANGLES
            )),
        }
    }

    /// With `is_solid`, a mesh becomes one or more hulls, unless it is flat.
    pub fn build(
        &mut self,
        buffers: &Buffers,
        geometry: &Geometry,
        baked: DAffine3,
        is_solid: bool,
        palette: &mut Palette,
    ) -> Reason<Built> {
        let key = geometry.key(baked, is_solid);
        if let Some(built) = self.built.get(&key) {
            return Ok(built.clone());
        }
        let (mut material, mut warnings) = (Material::default(), Vec::new());
        let shape = match *geometry {
            Geometry::Primitive(primitive) => primitive.shape(baked.matrix3, &mut warnings),
            Geometry::Plane { size, double_sided } => {
                Surface::plane(size, double_sided, baked, &mut warnings).to_mesh()
            }
            Geometry::Meshes { ref meshes, convex } => {
                let surface = Surface::read(buffers, meshes, baked, palette, &mut warnings)?;
                match (convex || is_solid).then(|| Shape::hull(&surface.vertices)) {
                    None | Some(Err(ShapeError::NoVolume)) => {
                        if volume::is_inside_out(&surface) {
                            warnings
                                .push("its mesh is closed and faces inward, so it is solid only from within".into());
                        }
                        surface.to_mesh()
                    }
                    Some(hull) => {
                        material = surface.common_material(&mut warnings);
                        match hull {
                            Ok(hull) if !convex && !volume::fills(&surface, &hull) => {
                                self.split(&surface, hull, &mut warnings)?
                            }
                            hull => hull,
                        }
                    }
                }
            }
        };
        let shape = match shape {
            Err(ShapeError::NoTriangles) => {
                warnings.push("it is left out, because it has no triangle with area".into());
                None
            }
            shape => Some(shape.map_err(|error| error.to_string())?),
        };
        Ok(self.built.entry(key).or_insert(Built { shape, material, warnings }).clone())
    }

    #[cfg(feature = "decompose")]
    fn split(&mut self, surface: &Surface, _: Shape, _: &mut Vec<String>) -> Reason<Result<Shape, ShapeError>> {
        self.split_meshes += 1;
        match self.split_meshes <= limits::SPLIT_MESHES {
            true => Ok(decompose::into_hulls(surface)),
            false => Err(format!("at most {} different concave meshes can be split into hulls", limits::SPLIT_MESHES)),
        }
    }

    #[cfg(not(feature = "decompose"))]
    fn split(&mut self, _: &Surface, hull: Shape, warnings: &mut Vec<String>) -> Reason<Result<Shape, ShapeError>> {
        warnings
            .push("its mesh is concave, and becomes one hull; a build with the feature `decompose` splits it".into());
        Ok(Ok(hull))
    }
}
