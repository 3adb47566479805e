//! Format 1's shapes.

use alloc::vec::Vec;

use serde::Deserialize;

use super::{Number, Pose, Upgrade, Vector};
use crate::shape::{self, Digest, ShapeTable, UnpackError};

#[derive(Deserialize)]
pub(crate) enum Form<Parts> {
    Cuboid(Vector),
    Sphere(Number),
    /// A radius and a height, as for a cylinder.
    Capsule(Number, Number),
    Cylinder(Number, Number),
    Hull(Vec<Vector>),
    Compound(Parts),
    Mesh(Vec<Vector>, Vec<[u32; 3]>),
    /// The heights, the number of columns, and the size.
    Heightfield(Vec<Number>, u32, [Number; 2]),
    /// The digest of a shape that was stored earlier.
    Known([u8; 16]),
}

pub(crate) type Packed = Form<Vec<(Form<()>, Pose)>>;

impl<Parts, Old: Upgrade<Parts>> Upgrade<shape::Form<Parts>> for Form<Old> {
    fn upgrade(self) -> shape::Form<Parts> {
        use shape::Form as New;
        match self {
            Self::Cuboid(size) => New::Cuboid { size: size.upgrade() },
            Self::Sphere(radius) => New::Sphere { radius: radius.upgrade() },
            Self::Capsule(radius, height) => New::Capsule { radius: radius.upgrade(), height: height.upgrade() },
            Self::Cylinder(radius, height) => New::Cylinder { radius: radius.upgrade(), height: height.upgrade() },
            Self::Hull(vertices) => New::Hull { vertices: vertices.upgrade() },
            Self::Compound(parts) => New::Compound { parts: parts.upgrade() },
            Self::Mesh(vertices, triangles) => New::Mesh { vertices: vertices.upgrade(), triangles },
            Self::Heightfield(heights, columns, size) => {
                New::Heightfield { heights: heights.upgrade(), columns, size: size.map(Number::upgrade) }
            }
            Self::Known(digest) => New::Known(Digest(digest)),
        }
    }
}

/// A shape with all its data. It is built as it is read.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Packed")]
pub struct Shape(crate::Shape);

impl TryFrom<Packed> for Shape {
    type Error = &'static str;

    fn try_from(packed: Packed) -> Result<Self, Self::Error> {
        ShapeTable::default().unpack(packed.upgrade()).map(Self).map_err(|_: UnpackError| "a shape cannot be built")
    }
}

impl Upgrade<crate::Shape> for Shape {
    fn upgrade(self) -> crate::Shape {
        self.0
    }
}
