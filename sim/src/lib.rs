//! Deterministic 3D physics with joints, in I32F32 fixed point.

#![no_std]

extern crate alloc;

#[allow(dead_code, unused_imports)]
mod collide;
mod math;
mod shape;

pub use math::{Fx, ParseFxError, Pose, Quat, Rng, Vec3};
pub use shape::{Geometry, Shape, ShapeError};
