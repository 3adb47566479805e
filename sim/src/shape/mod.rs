//! The solids and surfaces that objects are made of.

mod check;
mod compound;
mod exact;
mod heightfield;
mod hull;
mod mass;
mod material;
mod measure;
mod mesh;
mod moments;
mod pack;
mod piece;
mod shared;
mod slab;
mod tree;

pub use check::ShapeError;
pub use compound::Compound;
pub use heightfield::Heightfield;
pub use hull::Hull;
pub(crate) use mass::Distribution;
pub use material::{Material, Materials};
pub use mesh::Mesh;
pub(crate) use pack::{Form, Packed, ShapeTable, UnpackError};
pub(crate) use piece::{Convex, Triangle};
pub(crate) use shared::Digest;

use crate::math::{Fx, Vec3};

/// A solid or a surface, in its object's frame. Lengths are in metres.
///
/// A box, sphere, capsule or cylinder is centred on the origin, and a world checks it when an object is given it.
/// The other kinds are checked as they are built. They are immutable, and a clone shares their data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape(Geometry);

/// What a [`Shape`] was made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Geometry {
    /// A box.
    #[non_exhaustive]
    Cuboid {
        /// Its full extents.
        size: Vec3,
    },
    /// A ball.
    #[non_exhaustive]
    Sphere {
        /// Its radius.
        radius: Fx,
    },
    /// A cylinder along Y with a half ball on each end.
    #[non_exhaustive]
    Capsule {
        /// The radius of the cylinder and its ends.
        radius: Fx,
        /// The length from tip to tip.
        height: Fx,
    },
    /// A cylinder along Y with flat ends.
    #[non_exhaustive]
    Cylinder {
        /// Its radius.
        radius: Fx,
        /// Its length.
        height: Fx,
    },
    /// The least convex solid around some points.
    Hull(Hull),
    /// Convex parts that move as one.
    Compound(Compound),
    /// A surface of triangles.
    Mesh(Mesh),
    /// A surface over a regular grid.
    Heightfield(Heightfield),
}

impl Shape {
    /// A box with these full extents.
    pub const fn cuboid(size: Vec3) -> Self {
        Self(Geometry::Cuboid { size })
    }

    /// A ball.
    pub const fn sphere(radius: Fx) -> Self {
        Self(Geometry::Sphere { radius })
    }

    /// A capsule along Y, `height` from tip to tip.
    pub const fn capsule(radius: Fx, height: Fx) -> Self {
        Self(Geometry::Capsule { radius, height })
    }

    /// A cylinder along Y.
    pub const fn cylinder(radius: Fx, height: Fx) -> Self {
        Self(Geometry::Cylinder { radius, height })
    }

    /// The kind and its dimensions or data. No data is copied.
    #[inline]
    pub fn geometry(&self) -> Geometry {
        self.0.clone()
    }
}

/// Half the length of the segment that a capsule surrounds.
#[inline]
pub(crate) fn half_spine(radius: Fx, height: Fx) -> Fx {
    (height / 2 - radius).max(Fx::ZERO)
}

#[cfg(test)]
mod tests;
