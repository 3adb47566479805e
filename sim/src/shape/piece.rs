//! Every shape as convex pieces, which is all that collision and queries need to know.

use super::{Geometry, Hull, Shape, half_spine};
use crate::math::{Aabb, Fx, Pose, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Convex<'a> {
    Cuboid { half: Vec3 },
    Sphere { radius: Fx },
    Capsule { radius: Fx, half_spine: Fx },
    Cylinder { radius: Fx, half_height: Fx },
    Hull(&'a Hull),
    Triangle(&'a Triangle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Triangle {
    /// Counter-clockwise from the front.
    pub corners: [Vec3; 3],
    /// Of unit length.
    pub normal: Vec3,
    /// The unit normal of the triangle across the edge from corner `i` to the next.
    pub beyond: [Option<Vec3>; 3],
}

/// Half of a size, rounded up as dividing would.
#[inline(always)]
fn halved(size: Fx) -> Fx {
    Fx::from_bits(size.to_bits() - (size.to_bits() >> 1))
}

impl Shape {
    /// `None` for a compound, mesh or heightfield.
    #[inline(always)]
    pub(crate) fn as_convex(&self) -> Option<Convex<'_>> {
        Some(match self.0 {
            Geometry::Cuboid { size } => Convex::Cuboid { half: size.map(halved) },
            Geometry::Sphere { radius } => Convex::Sphere { radius },
            Geometry::Capsule { radius, height } => Convex::Capsule { radius, half_spine: half_spine(radius, height) },
            Geometry::Cylinder { radius, height } => Convex::Cylinder { radius, half_height: halved(height) },
            Geometry::Hull(ref hull) => Convex::Hull(hull),
            Geometry::Compound(_) | Geometry::Mesh(_) | Geometry::Heightfield(_) => return None,
        })
    }

    /// Visits the pieces that may meet `bounds`, with their index and a part's pose. Any two come in the same order
    /// whatever the bounds. A convex shape is piece 0, and is always visited.
    pub(crate) fn pieces<'a>(&'a self, bounds: &Aabb, mut visit: impl FnMut(u32, Convex<'_>, Option<&'a Pose>)) {
        self.indices(bounds, |index| self.with_piece(index, &mut visit).unwrap_or(()));
    }

    /// The same, without making the pieces.
    pub(crate) fn indices(&self, bounds: &Aabb, mut each: impl FnMut(u32)) {
        match &self.0 {
            Geometry::Compound(compound) => compound.tree().within(bounds, each),
            Geometry::Mesh(mesh) => mesh.tree().within(bounds, each),
            Geometry::Heightfield(field) => field.within(bounds, each),
            _ => each(0),
        }
    }

    /// Visits the pieces that the box `from` may meet as it moves by `travel`, roughly from near to far. `visit`
    /// returns the fraction of the travel that is still of interest. Pieces met exactly there are still visited.
    pub(crate) fn pieces_along<'a>(
        &'a self,
        from: &Aabb,
        travel: Vec3,
        mut visit: impl FnMut(u32, Convex<'_>, Option<&'a Pose>) -> Fx,
    ) {
        self.indices_along(from, travel, |index| self.with_piece(index, &mut visit).unwrap_or(Fx::ONE));
    }

    /// The same, without making the pieces.
    pub(crate) fn indices_along(&self, from: &Aabb, travel: Vec3, mut each: impl FnMut(u32) -> Fx) {
        match &self.0 {
            Geometry::Compound(compound) => compound.tree().along(from, travel, each),
            Geometry::Mesh(mesh) => mesh.tree().along(from, travel, each),
            Geometry::Heightfield(field) => field.along(from, travel, each),
            _ => _ = each(0),
        }
    }

    /// The piece with this index, and a part's pose, unless it is a triangle.
    #[inline(always)]
    pub(crate) fn piece(&self, index: u32) -> Option<(Convex<'_>, Option<&Pose>)> {
        let Geometry::Compound(compound) = &self.0 else { return Some((self.as_convex()?, None)) };
        let (part, pose) = &compound.parts()[index as usize];
        Some((part.as_convex()?, Some(pose)))
    }

    /// The corners of the piece with this index, if it is a triangle.
    #[inline(always)]
    pub(crate) fn corners(&self, index: u32) -> Option<[Vec3; 3]> {
        match &self.0 {
            Geometry::Mesh(mesh) => Some(mesh.corners(index)),
            Geometry::Heightfield(field) => Some(field.corners(index)),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_heightfield(&self) -> bool {
        matches!(self.0, Geometry::Heightfield(_))
    }

    #[inline]
    pub(crate) fn with_piece<'a, T>(
        &'a self,
        index: u32,
        visit: &mut impl FnMut(u32, Convex<'_>, Option<&'a Pose>) -> T,
    ) -> Option<T> {
        let triangle;
        let (piece, pose) = match &self.0 {
            Geometry::Mesh(mesh) => {
                triangle = mesh.triangle(index);
                (Convex::Triangle(&triangle), None)
            }
            Geometry::Heightfield(field) => {
                triangle = field.triangle(index);
                (Convex::Triangle(&triangle), None)
            }
            _ => self.piece(index)?,
        };
        Some(visit(index, piece, pose))
    }
}
