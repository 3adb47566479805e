//! Where something is and which way it faces.

use serde::{Deserialize, Serialize};

use super::{Quat, Vec3};

/// A position and a rotation: the frame of an object, or of one thing as seen from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pose {
    /// The frame's origin.
    pub position: Vec3,
    /// The frame's rotation.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not rotated.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A pose from its parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// Takes a point from this frame to the frame around it.
    #[inline]
    pub fn transform(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation.rotate(point)
    }

    /// Takes a point from the frame around this one into it.
    #[inline]
    pub fn untransform(&self, point: Vec3) -> Vec3 {
        self.rotation.unrotate(point - self.position)
    }

    /// Takes a pose from this frame to the frame around it.
    #[inline]
    pub(crate) fn after(&self, inner: &Self) -> Self {
        Self::new(self.transform(inner.position), self.rotation * inner.rotation)
    }

    /// This pose as seen from `frame`. Positions are subtracted first, so moving both changes no bit.
    #[inline]
    pub(crate) fn relative_to(&self, frame: &Self) -> Self {
        Self::new(frame.untransform(self.position), frame.rotation.conjugate() * self.rotation)
    }
}
