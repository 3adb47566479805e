//! The sizes that shapes may have, and the reasons for refusing one.

use super::{Geometry, Shape};
use crate::fx;
use crate::math::{Aabb, Fx};

/// A dynamic body's longest side, in metres. Contact tolerances are too coarse for less.
const DYNAMIC_SHORTEST: Fx = fx!(0.01);
const DYNAMIC_LONGEST: Fx = fx!(100);
/// A dynamic body's thinnest side, in metres. It bounds the ratio between its moments of inertia.
pub(super) const DYNAMIC_THINNEST: Fx = fx!(0.001);
/// Any shape's longest side, in metres. Collision multiplies two lengths, and the product must fit.
const LONGEST: Fx = fx!(20000);
/// Twice a rounded radius can miss the rounded diameter by this much, and is not refused for it.
const ROUNDING: Fx = Fx::EPSILON;

/// Why a shape was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// The named dimension (`size`, `radius` or `height`) is zero or negative.
    #[error("a shape's {0} must be greater than 0")]
    NotPositive(&'static str),
    /// A capsule is shorter than it is wide.
    #[error("a capsule's height is from tip to tip, so it must be at least twice its radius")]
    CapsuleTooShort,
    /// A dynamic body, this many metres long, is too small or too large.
    #[error("a dynamic body's size must be from {DYNAMIC_SHORTEST} m to {DYNAMIC_LONGEST} m, and this one is {0} m")]
    DynamicSize(Fx),
    /// A dynamic body, this many metres thick, is too thin.
    #[error("a dynamic body's size must be at least {DYNAMIC_THINNEST} m on every side, and this one has {0} m")]
    TooThin(Fx),
    /// A shape, this many metres long, is too large for any body.
    #[error("a shape's size must be at most {LONGEST} m, and this one is {0} m")]
    TooLarge(Fx),
    /// A point lies this many metres from the shape's origin along an axis, which is too far.
    #[error("a shape's points must be within {LONGEST} m of its origin on each axis, and one is {0} m away")]
    TooFar(Fx),
    /// A hull's points all lie in one plane, to within 0.01 mm.
    #[error("a hull must have volume, so it needs at least 4 points that are not in one plane")]
    NoVolume,
    /// There is more of something than a shape may hold.
    #[error("a shape may have at most {limit} {what}")]
    #[non_exhaustive]
    TooMany {
        /// Such as `triangles`.
        what: &'static str,
        /// The most allowed.
        limit: u32,
    },
    /// A triangle names a vertex that the mesh does not have.
    #[error("triangle {triangle} uses vertex {index}, but the mesh has {vertices} vertices, indexed from 0")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// Its place in the list, from 0.
        triangle: u32,
        /// The index that it holds.
        index: u32,
        /// How many vertices there are.
        vertices: u32,
    },
    /// None of a mesh's triangles has any area.
    #[error("a mesh needs at least one triangle with area")]
    NoTriangles,
    /// A heightfield's heights do not fill a grid of at least 2 by 2.
    #[error("a heightfield needs at least 2 rows of at least 2 heights, all of one length")]
    NotAGrid,
    /// A heightfield's points are this many metres apart, which is too close.
    #[error("a heightfield's points must be at least {DYNAMIC_THINNEST} m apart, and these are {0} m")]
    TooFine(Fx),
    /// A compound has no parts.
    #[error("a compound needs at least one part")]
    NoParts,
    /// A compound was given a mesh or a heightfield as a part.
    #[error("a compound's parts must be convex, which a mesh or heightfield is not")]
    PartNotConvex,
    /// A part's rotation is a quaternion of zeros.
    #[error("a part's rotation must not be all zeros")]
    PartRotation,
    /// A dynamic body was given a mesh or a heightfield.
    #[error("a mesh or heightfield has no volume, so its body cannot be dynamic: use a hull or a compound")]
    NotSolid,
    /// There is not one index of a material for each triangle or cell.
    #[error("this shape needs the index of a material for each triangle or cell: {needed}, not {given}")]
    #[non_exhaustive]
    MaterialCount {
        /// How many indices there are.
        given: u32,
        /// How many triangles or cells.
        needed: u32,
    },
    /// A triangle or cell has this index, which is past the list of materials.
    #[error("there is no material {0}: they are indexed from 0")]
    NoSuchMaterial(u16),
    /// A material has a value that is out of range.
    #[error("a material's {property} {rule}")]
    #[non_exhaustive]
    Material {
        /// Such as `friction`.
        property: &'static str,
        /// What it must be.
        rule: &'static str,
    },
}

impl Shape {
    /// Whether a body can have this shape.
    pub(crate) fn check(&self, dynamic: bool) -> Result<(), ShapeError> {
        match self.0 {
            Geometry::Cuboid { size } => positive(size.min_element(), "size")?,
            Geometry::Sphere { radius } => positive(radius, "radius")?,
            Geometry::Capsule { radius, height } | Geometry::Cylinder { radius, height } => {
                positive(radius, "radius")?;
                positive(height, "height")?;
                if matches!(self.0, Geometry::Capsule { .. }) && height + ROUNDING < radius * 2 {
                    return Err(ShapeError::CapsuleTooShort);
                }
            }
            Geometry::Mesh(_) | Geometry::Heightfield(_) if dynamic => return Err(ShapeError::NotSolid),
            _ => {}
        }
        let (thinnest, longest) = (self.thickness(), self.size().max_element());
        if dynamic && !(DYNAMIC_SHORTEST - ROUNDING..=DYNAMIC_LONGEST).contains(&longest) {
            Err(ShapeError::DynamicSize(longest))
        } else if dynamic && thinnest < DYNAMIC_THINNEST - ROUNDING {
            Err(ShapeError::TooThin(thinnest))
        } else if longest > LONGEST {
            Err(ShapeError::TooLarge(longest))
        } else {
            Ok(())
        }
    }
}

pub(super) fn positive(value: Fx, name: &'static str) -> Result<(), ShapeError> {
    if value > Fx::ZERO { Ok(()) } else { Err(ShapeError::NotPositive(name)) }
}

pub(crate) fn at_most(count: usize, limit: u32, what: &'static str) -> Result<(), ShapeError> {
    if count <= limit as usize { Ok(()) } else { Err(ShapeError::TooMany { what, limit }) }
}

/// Everything that builds a shape relies on this: a coordinate then fits 48 bits, and so does a difference.
pub(super) fn within_range(bounds: &Aabb) -> Result<(), ShapeError> {
    let (longest, farthest) = (bounds.size().max_element(), bounds.min.abs().max(bounds.max.abs()).max_element());
    if longest > LONGEST {
        Err(ShapeError::TooLarge(longest))
    } else if farthest > LONGEST {
        Err(ShapeError::TooFar(farthest))
    } else {
        Ok(())
    }
}
