//! Between Bevy's floats and the simulation's fixed point.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;
use lockjoint_sim as sim;
use lockjoint_sim::{Fx, Pose};

/// Gives a simulated value in Bevy's types, to draw it.
pub trait ToBevy {
    /// Bevy's type.
    type Bevy;

    /// The nearest value of that type.
    fn to_bevy(self) -> Self::Bevy;
}

/// Gives one of Bevy's values in fixed point. Use it for an input or a command, which one machine makes and sends. Rules must not
/// compute with floats, so they have no use for it.
pub trait ToFixed {
    /// The simulation's type.
    type Fixed;

    /// The nearest value of that type. NaN gives 0.
    fn to_fixed(self) -> Self::Fixed;
}

impl ToBevy for Fx {
    type Bevy = f32;

    #[inline]
    fn to_bevy(self) -> f32 {
        // It rounds as `Fx::to_f32` does, in two instructions.
        self.to_bits() as f32 / Fx::ONE.to_bits() as f32
    }
}

impl ToBevy for sim::Vec3 {
    type Bevy = Vec3;

    #[inline]
    fn to_bevy(self) -> Vec3 {
        Vec3::from_array(self.to_array().map(Fx::to_bevy))
    }
}

impl ToBevy for sim::Quat {
    type Bevy = Quat;

    #[inline]
    fn to_bevy(self) -> Quat {
        Quat::from_array(self.to_array().map(Fx::to_bevy))
    }
}

impl ToBevy for Pose {
    type Bevy = Transform;

    #[inline]
    fn to_bevy(self) -> Transform {
        Transform::from_translation(self.position.to_bevy()).with_rotation(self.rotation.to_bevy())
    }
}

impl ToFixed for f32 {
    type Fixed = Fx;

    fn to_fixed(self) -> Fx {
        Fx::from_f64(self.into())
    }
}

impl ToFixed for DVec3 {
    type Fixed = sim::Vec3;

    fn to_fixed(self) -> sim::Vec3 {
        sim::Vec3::from_array(self.to_array().map(Fx::from_f64))
    }
}

impl ToFixed for Vec3 {
    type Fixed = sim::Vec3;

    fn to_fixed(self) -> sim::Vec3 {
        self.as_dvec3().to_fixed()
    }
}

impl ToFixed for DQuat {
    type Fixed = sim::Quat;

    fn to_fixed(self) -> sim::Quat {
        let [x, y, z, w] = self.to_array().map(Fx::from_f64);
        sim::Quat::from_xyzw(x, y, z, w).normalize().unwrap_or_default()
    }
}

impl ToFixed for Quat {
    type Fixed = sim::Quat;

    fn to_fixed(self) -> sim::Quat {
        self.as_dquat().to_fixed()
    }
}

/// Its scale is left out.
impl ToFixed for Transform {
    type Fixed = Pose;

    fn to_fixed(self) -> Pose {
        Pose::new(self.translation.to_fixed(), self.rotation.to_fixed())
    }
}
