//! Where an authored entity is. It is worked out from `Transform`s, which may not have been propagated yet.

use bevy::math::{DAffine3, DMat3, DQuat, DVec3};
use bevy::prelude::*;
use lockjoint_sim::Pose;

use crate::convert::ToFixed;

/// A scale or shear that is smaller than this share is rounding.
pub(super) const TOLERANCE: f64 = 1e-4;

/// The rotation is the product of the rotations on the way, each as seen in the mirrors above it, so a sheared frame has one too.
/// What is left of `affine` belongs to the shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub affine: DAffine3,
    pub rotation: DQuat,
}

impl Placement {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, rotation: DQuat::IDENTITY };

    pub fn of(world: &World, entity: Entity) -> Self {
        Self::of_parent(world, entity).then(&world.get::<Transform>(entity).copied().unwrap_or_default())
    }

    pub fn of_parent(world: &World, entity: Entity) -> Self {
        world.get::<ChildOf>(entity).map_or(Self::IDENTITY, |child| Self::of(world, child.parent()))
    }

    pub fn then(&self, local: &Transform) -> Self {
        let rotation = local.rotation.as_dquat().normalize();
        let (scale, translation) = (local.scale.as_dvec3(), local.translation.as_dvec3());
        let affine = self.affine * DAffine3::from_scale_rotation_translation(scale, rotation, translation);
        Self { affine, rotation: self.rotation * reflected(rotation, self.scale().signum()) }
    }

    /// This, as seen from the pose of `body`.
    pub fn within(&self, body: &Self) -> Self {
        let rigid = DAffine3::from_rotation_translation(body.rotation, body.affine.translation);
        Self { affine: rigid.inverse() * self.affine, rotation: body.rotation.inverse() * self.rotation }
    }

    /// The scale and shear, along its own axes.
    pub fn stretch(&self) -> DMat3 {
        DMat3::from_quat(self.rotation.inverse()) * self.affine.matrix3
    }

    pub fn scale(&self) -> DVec3 {
        let stretch = self.stretch();
        DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z)
    }

    /// `None` if it is flat.
    pub fn inverse(&self) -> Option<DAffine3> {
        self.affine.matrix3.determinant().is_normal().then(|| self.affine.inverse())
    }

    /// Whether what turns within it keeps its shape.
    pub fn is_even(&self) -> bool {
        let size = self.scale().abs().max_element();
        size > 0.0 && self.stretch().abs().abs_diff_eq(DMat3::IDENTITY * size, TOLERANCE * size)
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.affine.translation.to_fixed(), self.rotation.to_fixed())
    }

    pub fn transform(&self) -> Transform {
        let scale = self.scale().as_vec3();
        Transform { translation: self.affine.translation.as_vec3(), rotation: self.rotation.as_quat(), scale }
    }

    pub fn check(self) -> Result<Self, String> {
        if self.affine.is_finite() { Ok(self) } else { Err("its `Transform`, or an ancestor's, is not finite".into()) }
    }
}

/// A rotation as it looks when the axes with a sign of -1 are mirrored.
pub(crate) fn reflected(rotation: DQuat, signs: DVec3) -> DQuat {
    DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}
