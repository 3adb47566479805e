//! What drives a joint.

use serde::{Deserialize, Serialize};

use crate::math::{Fx, Quat, Vec3};

/// What a motor aims for. Hinges count in degrees and sliders in metres, from the joint's zero.
// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Drive {
    /// Keep moving at this speed. 0 is a brake. On a ball, any other speed turns it about its axis.
    Speed(Fx),
    /// Take a hinge or slider here and hold it.
    Target(Fx),
    /// Take a ball to this rotation from its zero, about the axes that the object had there, and hold it.
    Rotation(Quat),
    /// Keep a ball turning at this many degrees a second about the axes that the object had at its zero.
    Spin(Vec3),
}

/// A joint's motor. Its strength is the joint's `force`.
// Its bytes open with the drive's tag. A motor that uses a further field must be written under a new tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// What it aims for.
    pub drive: Drive,
    /// Makes a target pull like a spring: N/m on a slider, N·m per degree otherwise.
    pub stiffness: Option<Fx>,
    /// That spring's damping: N·s/m on a slider, N·m·s per degree otherwise.
    pub damping: Option<Fx>,
}

impl Motor {
    pub(crate) const fn new(drive: Drive) -> Self {
        Self { drive, stiffness: None, damping: None }
    }

    /// Keeps moving, in degrees or metres a second.
    pub const fn speed(speed: Fx) -> Self {
        Self::new(Drive::Speed(speed))
    }

    /// Goes to an angle or offset and holds it.
    pub const fn target(target: Fx) -> Self {
        Self::new(Drive::Target(target))
    }

    /// Turns a ball to a rotation from its zero and holds it.
    pub const fn rotation(rotation: Quat) -> Self {
        Self::new(Drive::Rotation(rotation))
    }

    /// Keeps a ball turning, in degrees a second.
    pub const fn spin(spin: Vec3) -> Self {
        Self::new(Drive::Spin(spin))
    }

    /// Pulls toward the target like a spring.
    #[must_use]
    pub const fn spring(self, stiffness: Fx, damping: Fx) -> Self {
        Self { stiffness: Some(stiffness), damping: Some(damping), ..self }
    }
}
