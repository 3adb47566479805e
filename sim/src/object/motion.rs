//! The four properties that a step rewrites, kept apart from the many that it does not.

use super::{Object, Property};
use crate::math::{Pose, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub velocity: Vec3,
    /// Degrees a second, as users set it.
    pub angular_velocity: Vec3,
}

impl Motion {
    pub const NONE: Self = Self::at(Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY });

    pub const fn at(pose: Pose) -> Self {
        Self { pose, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO }
    }

    pub fn of(object: &Object) -> Self {
        let pose = Pose::new(object.position, object.rotation);
        Self { pose, velocity: object.velocity, angular_velocity: object.angular_velocity }
    }

    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO && self.angular_velocity == Vec3::ZERO
    }

    pub fn properties(&self) -> [Property; 4] {
        [
            Property::Position(self.pose.position),
            Property::Rotation(self.pose.rotation),
            Property::Velocity(self.velocity),
            Property::AngularVelocity(self.angular_velocity),
        ]
    }

    pub fn write_to(&self, object: &mut Object) {
        self.properties().into_iter().for_each(|property| object.set(property));
    }
}
