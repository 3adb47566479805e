//! What sets an object's surface apart from a plain one: materials, a conveyor's motion, or being solid from one side.

use super::{Definition, Object};
use crate::math::{Fx, Pose, Vec3};

/// Directions are in the frame that the solver works in.
#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub velocity: Vec3,
    /// Of unit length.
    pub one_way: Option<Vec3>,
    /// Whether any of its materials bounces.
    pub bounces: bool,
}

impl Surface {
    /// `None` for a plain one.
    pub(super) fn of(object: &Object, centre: Option<Pose>) -> Option<Self> {
        let materials = object.shape.materials();
        if materials.is_none() && object.one_way.is_none() && object.surface_velocity == Vec3::ZERO {
            return None;
        }
        let inward = |direction: Vec3| centre.map_or(direction, |centre| centre.rotation.unrotate(direction));
        Some(Self {
            velocity: inward(object.surface_velocity),
            one_way: object.one_way.and_then(Vec3::normalize).map(inward),
            bounces: materials.is_some_and(|it| it.list().iter().any(|it| it.restitution > Some(Fx::ZERO))),
        })
    }
}

impl Definition {
    /// The square root of the friction, and the restitution, of the pieces with this [finish](crate::Shape::finish).
    pub fn coefficients(&self, finish: u16) -> [Fx; 2] {
        let material = self.shape().materials().and_then(|materials| materials.list().get(usize::from(finish)));
        [
            material.and_then(|it| it.friction).map_or(self.friction_root, Fx::sqrt),
            material.and_then(|it| it.restitution).unwrap_or(self.restitution),
        ]
    }

    #[inline]
    pub fn may_bounce(&self) -> bool {
        self.restitution > Fx::ZERO || self.surface.as_ref().is_some_and(|surface| surface.bounces)
    }

    /// In the frame of its centre.
    #[inline]
    pub fn surface_velocity(&self) -> Vec3 {
        self.surface.as_ref().map_or(Vec3::ZERO, |surface| surface.velocity)
    }

    /// The side that it is solid from, as a unit vector in the frame of its centre.
    #[inline]
    pub fn one_way(&self) -> Option<Vec3> {
        self.surface.as_ref()?.one_way
    }
}
