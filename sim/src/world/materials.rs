//! Reads what an object is made of where it was hit or touched.

use super::{ObjectRef, World};
use crate::math::{Fx, Vec3};
use crate::query::{Hit, Point, Probe};
use crate::shape::Material;
use crate::state::{Touch, TouchKind};

impl<'a> ObjectRef<'a> {
    /// The material of its triangle, cell or part that is nearest to a point in the world. `None` if its shape has none.
    pub fn material_at(&self, point: Vec3) -> Option<&'a Material> {
        let (shape, probe) = (self.shape(), Point::new(point, Fx::MAX)?);
        shape.materials()?;
        shape.material(probe.ask(shape, &self.pose(), probe.limit())?.piece)
    }
}

impl World {
    /// The material that a query met. `None` if the object's shape has none.
    pub fn hit_material(&self, hit: &Hit) -> Option<&Material> {
        self.object(hit.object)?.shape().material(hit.piece)
    }

    /// The materials of `a` and `b` where one of the last step's touches began.
    pub fn touch_materials(&self, touch: &Touch) -> [Option<&Material>; 2] {
        [touch.a, touch.b]
            .map(|id| self.object(id).filter(|_| touch.kind == TouchKind::Began)?.material_at(touch.point))
    }
}
