//! Conversions for renderers and authoring tools: the only floats in the crate. Nothing in the simulation calls them.

#![allow(clippy::disallowed_types)]

use fixed::types::I32F32;

use super::{Fx, Quat, Vec3};

impl Fx {
    /// The nearest `f32`, for drawing.
    pub fn to_f32(self) -> f32 {
        self.0.to_num()
    }

    /// The nearest `f64`, for drawing and reports.
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }

    /// The nearest number, saturating. NaN gives 0.
    ///
    /// The conversion is the same everywhere, but the float arithmetic before it may not be. Convert on one machine,
    /// and send the result as an input or an edit.
    pub fn from_f64(value: f64) -> Self {
        if value.is_nan() { Self::ZERO } else { Self(I32F32::saturating_from_num(value)) }
    }
}

/// Converts to and from `mint`, which most graphics maths crates accept.
macro_rules! mint_conversions {
    ($float:ty, $to_float:path) => {
        impl From<Vec3> for mint::Vector3<$float> {
            fn from(v: Vec3) -> Self {
                v.to_array().map($to_float).into()
            }
        }

        impl From<mint::Vector3<$float>> for Vec3 {
            fn from(v: mint::Vector3<$float>) -> Self {
                Self::from_array([v.x, v.y, v.z].map(|part| Fx::from_f64(part.into())))
            }
        }

        impl From<Quat> for mint::Quaternion<$float> {
            fn from(q: Quat) -> Self {
                Self { v: q.vector().into(), s: $to_float(q.w) }
            }
        }

        /// Normalises, since a float rotation is seldom near enough to unit length. All zeros give no rotation.
        impl From<mint::Quaternion<$float>> for Quat {
            fn from(q: mint::Quaternion<$float>) -> Self {
                let Vec3 { x, y, z } = q.v.into();
                Self::from_xyzw(x, y, z, Fx::from_f64(q.s.into())).normalize().unwrap_or_default()
            }
        }
    };
}

mint_conversions!(f32, Fx::to_f32);
mint_conversions!(f64, Fx::to_f64);
