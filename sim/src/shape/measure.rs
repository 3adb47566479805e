//! How far a shape reaches, and how thick it is.

use super::check::DYNAMIC_THINNEST;
use super::moments::Solid;
use super::{Geometry, Shape, half_spine};
use crate::math::{Aabb, Fx, Mat3, Vec3, quick};

/// With more parts than this, a turned shape is bounded by its own box, turned.
const FEW: usize = 32;

impl Shape {
    #[inline]
    pub(super) fn solid(&self) -> Option<&Solid> {
        match &self.0 {
            Geometry::Hull(hull) => Some(hull.solid()),
            Geometry::Compound(compound) => Some(compound.solid()),
            _ => None,
        }
    }

    /// Whether it is a hull or a compound.
    #[inline]
    pub(crate) fn is_bulky_solid(&self) -> bool {
        self.solid().is_some()
    }

    /// The box around the shape, in its own frame.
    #[inline]
    pub(crate) fn local_bounds(&self) -> Aabb {
        match &self.0 {
            Geometry::Hull(hull) => hull.solid().bounds,
            Geometry::Compound(compound) => compound.solid().bounds,
            Geometry::Mesh(mesh) => mesh.bounds(),
            Geometry::Heightfield(field) => field.bounds(),
            _ => Aabb::around(Vec3::ZERO, self.size() / 2),
        }
    }

    #[inline]
    pub(super) fn size(&self) -> Vec3 {
        match self.0 {
            Geometry::Cuboid { size } => size,
            Geometry::Sphere { radius } => Vec3::splat(radius * 2),
            Geometry::Capsule { radius, height } | Geometry::Cylinder { radius, height } => {
                Vec3::new(radius * 2, height, radius * 2)
            }
            _ => self.local_bounds().size(),
        }
    }

    /// The least width along its own axes and its principal axes.
    pub(super) fn thickness(&self) -> Fx {
        self.size().min_element().min(self.solid().map_or(Fx::MAX, |solid| solid.thickness))
    }

    /// Half the size of the box around the shape, in its own frame. A flat surface is given some thickness.
    #[inline]
    pub(crate) fn half_extents(&self) -> Vec3 {
        match self.0 {
            Geometry::Mesh(_) | Geometry::Heightfield(_) => self.size().max(Vec3::splat(DYNAMIC_THINNEST)) / 2,
            _ => self.size() / 2,
        }
    }

    /// At least the distance from the origin of [`Shape::mass_frame`] to the farthest point.
    #[inline]
    pub(crate) fn reach(&self) -> Fx {
        match self.0 {
            Geometry::Cuboid { .. } => self.half_extents().length(),
            Geometry::Sphere { radius } => radius,
            Geometry::Capsule { height, .. } => height / 2,
            Geometry::Cylinder { radius, height } => Vec3::new(radius, height / 2, Fx::ZERO).length(),
            Geometry::Hull(ref hull) => hull.solid().reach,
            Geometry::Compound(ref compound) => compound.solid().reach,
            Geometry::Mesh(_) | Geometry::Heightfield(_) => {
                let Aabb { min, max } = self.local_bounds();
                min.abs().max(max.abs()).length()
            }
        }
    }

    /// The centre and radius of a large ball inside the solid. A surface has none, and its radius is 0.
    pub(crate) fn core(&self) -> (Vec3, Fx) {
        match self.0 {
            Geometry::Mesh(_) | Geometry::Heightfield(_) => (self.local_bounds().centre(), Fx::ZERO),
            _ => self.solid().map_or_else(|| (Vec3::ZERO, self.half_extents().min_element()), |solid| solid.core),
        }
    }

    /// An axis-aligned box around the shape when it is turned, relative to its origin.
    #[inline]
    pub(crate) fn bounds(&self, rotation: &Mat3) -> Aabb {
        let half = match self.0 {
            Geometry::Cuboid { size } => quick::extents(rotation, size / 2),
            Geometry::Sphere { radius } => Vec3::splat(radius),
            Geometry::Capsule { radius, height } => {
                quick::add(quick::times(quick::abs(rotation.y), half_spine(radius, height)), Vec3::splat(radius))
            }
            Geometry::Cylinder { radius, height } => {
                let rim = |axis: usize| Vec3::new(rotation.x[axis], Fx::ZERO, rotation.z[axis]).length() * radius;
                rotation.y.abs() * (height / 2) + Vec3::new(rim(0), rim(1), rim(2))
            }
            _ => return self.bounds_of_data(rotation, FEW),
        };
        Aabb { min: -half, max: half }
    }

    /// [`Shape::bounds`], as tight as can be for a solid, however long that takes.
    pub(super) fn tight_bounds(&self, rotation: &Mat3) -> Aabb {
        if self.solid().is_some() { self.bounds_of_data(rotation, usize::MAX) } else { self.bounds(rotation) }
    }

    fn bounds_of_data(&self, rotation: &Mat3, few: usize) -> Aabb {
        match &self.0 {
            Geometry::Hull(hull) if hull.is_small() && few == FEW => {
                let reach = |row: Vec3| quick::dot(hull.vertices()[hull.farthest(row) as usize], row) + Fx::EPSILON;
                let rows = quick::rows(rotation);
                Aabb { min: Vec3::from_array(rows.map(|row| -reach(-row))), max: Vec3::from_array(rows.map(reach)) }
            }
            Geometry::Hull(hull) if hull.vertices().len() <= few => {
                Aabb::of(hull.vertices().iter().map(|&vertex| rotation.apply(vertex)))
            }
            Geometry::Compound(compound) if compound.parts().len() <= few => {
                compound.parts().iter().fold(Aabb::of([]), |all, (part, pose)| {
                    let Mat3 { x, y, z } = Mat3::from_quat(pose.rotation);
                    let both = Mat3 { x: rotation.apply(x), y: rotation.apply(y), z: rotation.apply(z) };
                    all.union(&part.bounds(&both).moved(rotation.apply(pose.position)))
                })
            }
            _ => self.local_bounds().turned(rotation),
        }
    }
}
