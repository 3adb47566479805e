//! Fixed-point numbers, vectors and rotations. Every public operation rounds to nearest and saturates, so results are
//! the same in every build profile and on every CPU.

mod aabb;
mod decimal;
pub(crate) mod fine;
mod float;
mod fx;
mod mat3;
mod pose;
mod quat;
pub(crate) mod quick;
mod rng;
mod root;
mod trig;
mod vec3;

pub(crate) use aabb::Aabb;
pub use decimal::ParseFxError;
pub use fx::Fx;
pub(crate) use mat3::Mat3;
pub use pose::Pose;
pub use quat::Quat;
pub use rng::Rng;
pub(crate) use root::{rsqrt_mantissa, sqrt_wide};
pub use vec3::Vec3;

#[cfg(test)]
pub(crate) mod tests;
