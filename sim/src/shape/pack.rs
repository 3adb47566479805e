//! Shapes in bytes. Only what a shape was built from is stored, and reading builds and checks it again.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::shared::Digest;
use super::{Geometry, Material, Materials, Shape, ShapeError};
use crate::math::{Fx, Pose, Vec3};

/// A stored shape. `Parts` keeps a compound from holding compounds, so no bytes can nest without end.
// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Form<Parts> {
    Cuboid {
        size: Vec3,
    },
    Sphere {
        radius: Fx,
    },
    Capsule {
        radius: Fx,
        height: Fx,
    },
    Cylinder {
        radius: Fx,
        height: Fx,
    },
    Hull {
        vertices: Vec<Vec3>,
    },
    Compound {
        parts: Parts,
    },
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    Heightfield {
        heights: Vec<Fx>,
        columns: u32,
        size: [Fx; 2],
    },
    /// One that is in the [`ShapeTable`].
    Known(Digest),
    CompoundWithMaterials {
        parts: Parts,
        materials: Vec<Material>,
    },
    MeshWithMaterials {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        materials: Materials,
    },
    HeightfieldWithMaterials {
        heights: Vec<Fx>,
        columns: u32,
        size: [Fx; 2],
        materials: Materials,
    },
}

impl<Parts> Form<Parts> {
    fn with(self, materials: Option<&Materials>) -> Self {
        let Some(materials) = materials.cloned() else { return self };
        match self {
            Self::Compound { parts } => Self::CompoundWithMaterials { parts, materials: materials.list().to_vec() },
            Self::Mesh { vertices, triangles } => Self::MeshWithMaterials { vertices, triangles, materials },
            Self::Heightfield { heights, columns, size } => {
                Self::HeightfieldWithMaterials { heights, columns, size, materials }
            }
            other => other,
        }
    }
}

pub(crate) type Packed = Form<Vec<(Form<()>, Pose)>>;

impl Packed {
    /// Whether it is only a few dimensions, and so needs nothing from a [`ShapeTable`].
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Cuboid { .. } | Self::Sphere { .. } | Self::Capsule { .. } | Self::Cylinder { .. })
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnpackError {
    #[error(transparent)]
    Refused(#[from] ShapeError),
    #[error("a shape refers to data that is not there")]
    Unknown,
}

/// The shapes whose data a reader already has. Writer and reader fill theirs in the same order.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShapeTable(BTreeMap<Digest, Shape>);

impl ShapeTable {
    /// Takes `shape` and its parts as known.
    pub fn add(&mut self, shape: &Shape) {
        let Some(digest) = shape.digest() else { return };
        if self.0.insert(digest, shape.clone()).is_none()
            && let Geometry::Compound(compound) = &shape.0
        {
            compound.parts().iter().for_each(|(part, _)| self.add(part));
        }
    }

    pub fn pack(&mut self, shape: &Shape) -> Packed {
        self.pack_with(shape, |table, parts| {
            parts.iter().map(|(part, pose)| (table.pack_with(part, |_, _| ()), *pose)).collect()
        })
    }

    fn pack_with<P>(&mut self, shape: &Shape, parts: impl FnOnce(&mut Self, &[(Shape, Pose)]) -> P) -> Form<P> {
        if let Some(digest) = shape.digest().filter(|digest| self.0.contains_key(digest)) {
            return Form::Known(digest);
        }
        let form = match shape.0 {
            Geometry::Cuboid { size } => Form::Cuboid { size },
            Geometry::Sphere { radius } => Form::Sphere { radius },
            Geometry::Capsule { radius, height } => Form::Capsule { radius, height },
            Geometry::Cylinder { radius, height } => Form::Cylinder { radius, height },
            Geometry::Hull(ref hull) => Form::Hull { vertices: hull.stored_points().to_vec() },
            Geometry::Compound(ref compound) => Form::Compound { parts: parts(self, compound.parts()) },
            Geometry::Mesh(ref mesh) => {
                Form::Mesh { vertices: mesh.vertices().to_vec(), triangles: mesh.triangles().to_vec() }
            }
            Geometry::Heightfield(ref field) => {
                Form::Heightfield { heights: field.heights().to_vec(), columns: field.columns(), size: field.size() }
            }
        };
        self.add(shape);
        form.with(shape.materials())
    }

    pub fn unpack(&mut self, packed: Packed) -> Result<Shape, UnpackError> {
        self.unpack_with(packed, |table, parts| {
            let nested = |_: &mut Self, ()| Err(UnpackError::Unknown);
            parts.into_iter().map(|(part, pose)| Ok((table.unpack_with(part, nested)?, pose))).collect()
        })
    }

    fn unpack_with<P>(
        &mut self,
        form: Form<P>,
        unpack_parts: impl FnOnce(&mut Self, P) -> Result<Vec<(Shape, Pose)>, UnpackError>,
    ) -> Result<Shape, UnpackError> {
        let shape = match form {
            Form::Cuboid { size } => Shape::cuboid(size),
            Form::Sphere { radius } => Shape::sphere(radius),
            Form::Capsule { radius, height } => Shape::capsule(radius, height),
            Form::Cylinder { radius, height } => Shape::cylinder(radius, height),
            Form::Hull { vertices } => Shape::stored_hull(vertices)?,
            Form::Compound { parts } => Shape::compound(unpack_parts(self, parts)?)?,
            Form::Mesh { vertices, triangles } => Shape::mesh(vertices, triangles)?,
            Form::Heightfield { heights, columns, size } => Shape::heightfield(heights, columns, size)?,
            Form::CompoundWithMaterials { parts, materials } => {
                let parts = unpack_parts(self, parts)?;
                if parts.len() != materials.len() {
                    return Err(ShapeError::MaterialCount {
                        given: materials.len() as u32,
                        needed: parts.len() as u32,
                    }
                    .into());
                }
                Shape::compound_with_materials(
                    parts.into_iter().zip(materials).map(|((part, pose), it)| (part, pose, it)),
                )?
            }
            Form::MeshWithMaterials { vertices, triangles, materials } => {
                Shape::mesh_with_materials(vertices, triangles, materials)?
            }
            Form::HeightfieldWithMaterials { heights, columns, size, materials } => {
                Shape::heightfield_with_materials(heights, columns, size, materials)?
            }
            Form::Known(digest) => return self.0.get(&digest).cloned().ok_or(UnpackError::Unknown),
        };
        self.add(&shape);
        Ok(shape)
    }
}

impl Shape {
    /// A few bytes that stand for the shape in a hash.
    pub(crate) fn key(&self) -> Packed {
        self.digest().map_or_else(|| ShapeTable::default().pack(self), Form::Known)
    }
}

/// Writes all of the shape's data.
impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ShapeTable::default().pack(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ShapeTable::default().unpack(Packed::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
