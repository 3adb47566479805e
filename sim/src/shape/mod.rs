//! The solids that objects are made of, and the sizes they may have.

mod mass;

use serde::{Deserialize, Serialize};

use crate::fx;
use crate::math::{Fx, Mat3, Vec3};

/// A dynamic body's longest side, in metres. Contact tolerances are too coarse for less.
const DYNAMIC_SHORTEST: Fx = fx!(0.01);
const DYNAMIC_LONGEST: Fx = fx!(100);
/// A dynamic body's thinnest side, in metres. It bounds the ratio between its moments of inertia.
const DYNAMIC_THINNEST: Fx = fx!(0.001);
/// Any shape's longest side, in metres. Collision multiplies two lengths, and the product must fit.
const LONGEST: Fx = fx!(20000);
/// Twice a rounded radius can miss the rounded diameter by this much, and is not refused for it.
const ROUNDING: Fx = Fx::EPSILON;

/// A solid, centred on its object's position. Lengths are in metres.
///
/// Making one never fails. A world checks it when an object is given it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shape(Geometry);

/// What a [`Shape`] was made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Geometry {
    /// A box.
    Cuboid {
        /// Its full extents.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: Fx,
    },
    /// A cylinder along Y with a half ball on each end.
    Capsule {
        /// The radius of the cylinder and its ends.
        radius: Fx,
        /// The length from tip to tip.
        height: Fx,
    },
}

/// Why a world refused a shape.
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

    /// The kind and dimensions, exactly as they were given.
    #[inline]
    pub fn geometry(&self) -> Geometry {
        self.0.clone()
    }

    /// Whether a body can have this shape.
    pub(crate) fn check(&self, dynamic: bool) -> Result<(), ShapeError> {
        let positive = |value, name| if value > Fx::ZERO { Ok(()) } else { Err(ShapeError::NotPositive(name)) };
        match self.0 {
            Geometry::Cuboid { size } => positive(size.min_element(), "size")?,
            Geometry::Sphere { radius } => positive(radius, "radius")?,
            Geometry::Capsule { radius, height } => {
                positive(radius, "radius")?;
                positive(height, "height")?;
                if height + ROUNDING < radius * 2 {
                    return Err(ShapeError::CapsuleTooShort);
                }
            }
        }
        let (thinnest, longest) = (self.size().min_element(), self.size().max_element());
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

    #[inline]
    fn size(&self) -> Vec3 {
        match self.0 {
            Geometry::Cuboid { size } => size,
            Geometry::Sphere { radius } => Vec3::splat(radius * 2),
            Geometry::Capsule { radius, height } => Vec3::new(radius * 2, height, radius * 2),
        }
    }

    /// Half the size of the box around the shape, in its own frame.
    #[inline]
    pub(crate) fn half_extents(&self) -> Vec3 {
        self.size() / 2
    }

    /// The distance from the centre to the farthest point.
    #[inline]
    pub(crate) fn reach(&self) -> Fx {
        match self.0 {
            Geometry::Cuboid { .. } => self.half_extents().length(),
            Geometry::Sphere { radius } => radius,
            Geometry::Capsule { height, .. } => height / 2,
        }
    }

    /// Half the size of the axis-aligned box around the shape when it is turned.
    #[inline]
    pub(crate) fn rotated_half_extents(&self, rotation: &Mat3) -> Vec3 {
        match self.0 {
            Geometry::Cuboid { .. } => rotation.abs().apply(self.half_extents()),
            Geometry::Sphere { radius } => Vec3::splat(radius),
            Geometry::Capsule { radius, height } => rotation.y.abs() * half_spine(radius, height) + Vec3::splat(radius),
        }
    }
}

/// Half the length of the segment that a capsule surrounds.
#[inline]
pub(crate) fn half_spine(radius: Fx, height: Fx) -> Fx {
    (height / 2 - radius).max(Fx::ZERO)
}

#[cfg(test)]
mod tests;
