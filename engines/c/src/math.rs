//! Fixed-point arithmetic. None of it can fail, so results are returned directly.

use std::ffi::c_char;

use lockjoint_sim::{self as sim, Fx, Rng};

use crate::pointer::{In, Out};
use crate::status::{Status, give};

/// Three numbers. +Y is up, and the axes are right-handed.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Vec3 {
    pub x: Fx,
    pub y: Fx,
    pub z: Fx,
}

/// A rotation, as a unit quaternion.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Quat {
    pub x: Fx,
    pub y: Fx,
    pub z: Fx,
    pub w: Fx,
}

/// A position and a rotation.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

macro_rules! alike {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl $name {
            pub fn sim(self) -> sim::$name {
                sim::$name { $($field: self.$field.into()),* }
            }
        }

        impl From<$name> for sim::$name {
            fn from(it: $name) -> Self {
                it.sim()
            }
        }

        impl From<sim::$name> for $name {
            fn from(it: sim::$name) -> Self {
                Self { $($field: it.$field.into()),* }
            }
        }
    )*};
}

alike! { Vec3 { x, y, z } Quat { x, y, z, w } Pose { position, rotation } }

/// Reads a decimal such as "-9.81", to the nearest number.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_parse(text: In<c_char>, out: Out<Fx>) -> Status {
    give(out, || Ok(text.text("text")?.parse()?))
}

/// A whole number.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_from_int(value: i32) -> Fx {
    Fx::from_int(value)
}

/// The number nearest to a fraction.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_from_ratio(numerator: i64, denominator: i64) -> Fx {
    Fx::from_ratio(numerator, denominator)
}

/// The nearest number, or 0 for NaN. Rules must not use it on a float that they computed.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_from_double(value: f64) -> Fx {
    Fx::from_f64(value)
}

/// The nearest double, for drawing.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_to_double(a: Fx) -> f64 {
    a.to_f64()
}

/// The whole part, rounded toward zero.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_to_int(a: Fx) -> i32 {
    a.to_int()
}

/// The sum. Like all the arithmetic, it saturates.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_add(a: Fx, b: Fx) -> Fx {
    a + b
}

/// The difference.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_sub(a: Fx, b: Fx) -> Fx {
    a - b
}

/// The product, to nearest, with halves away from zero.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_mul(a: Fx, b: Fx) -> Fx {
    a * b
}

/// The quotient. Dividing by zero saturates by the sign of `a`, and 0 / 0 is 0.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_div(a: Fx, b: Fx) -> Fx {
    a / b
}

/// The negative.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_neg(a: Fx) -> Fx {
    -a
}

/// The distance from zero.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_abs(a: Fx) -> Fx {
    a.abs()
}

/// Rounds down.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_floor(a: Fx) -> Fx {
    a.floor()
}

/// Rounds up.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_ceil(a: Fx) -> Fx {
    a.ceil()
}

/// Rounds to nearest, with halves away from zero.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_round(a: Fx) -> Fx {
    a.round()
}

/// The square root, or 0 for a negative number.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_sqrt(a: Fx) -> Fx {
    a.sqrt()
}

/// The sine.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_sin(radians: Fx) -> Fx {
    radians.sin_cos().0
}

/// The cosine.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_cos(radians: Fx) -> Fx {
    radians.sin_cos().1
}

/// The arcsine, in radians.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_asin(a: Fx) -> Fx {
    a.asin()
}

/// The arccosine, in radians.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_acos(a: Fx) -> Fx {
    a.acos()
}

/// The angle of a point from +X, in radians.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_atan2(y: Fx, x: Fx) -> Fx {
    y.atan2(x)
}

/// Degrees as radians.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_to_radians(degrees: Fx) -> Fx {
    degrees.to_radians()
}

/// Radians as degrees.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_to_degrees(radians: Fx) -> Fx {
    radians.to_degrees()
}

/// A random number in a range, which follows from the seed alone. Count seeds in the game's state.
#[unsafe(no_mangle)]
pub extern "C" fn lj_fx_random(seed: u64, low: Fx, high: Fx) -> Fx {
    Rng::new(seed).between(low, high)
}

/// The sum.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_add(a: Vec3, b: Vec3) -> Vec3 {
    (a.sim() + b.sim()).into()
}

/// The difference.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_sub(a: Vec3, b: Vec3) -> Vec3 {
    (a.sim() - b.sim()).into()
}

/// A multiple.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_scale(a: Vec3, factor: Fx) -> Vec3 {
    (a.sim() * factor).into()
}

/// The dot product, rounded once.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_dot(a: Vec3, b: Vec3) -> Fx {
    a.sim().dot(b.sim())
}

/// The cross product.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_cross(a: Vec3, b: Vec3) -> Vec3 {
    a.sim().cross(b.sim()).into()
}

/// The length.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_length(a: Vec3) -> Fx {
    a.sim().length()
}

/// The unit vector in its direction, or zero if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn lj_vec3_normalize(a: Vec3) -> Vec3 {
    a.sim().normalize().unwrap_or(sim::Vec3::ZERO).into()
}

/// A turn about an axis of any length.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_from_axis_angle(axis: Vec3, degrees: Fx) -> Quat {
    sim::Quat::from_axis_angle(axis.sim(), degrees).into()
}

/// Turns about X, Y and Z, as a scene file's `rotation` gives them.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_from_euler(degrees: Vec3) -> Quat {
    sim::Quat::from_euler(degrees.sim()).into()
}

/// The rotation `b`, and then `a`.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_mul(a: Quat, b: Quat) -> Quat {
    (a.sim() * b.sim()).into()
}

/// The opposite rotation.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_conjugate(a: Quat) -> Quat {
    a.sim().conjugate().into()
}

/// The nearest unit quaternion, or no rotation for zero.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_normalize(a: Quat) -> Quat {
    a.sim().normalize().unwrap_or(sim::Quat::IDENTITY).into()
}

/// Turns a vector.
#[unsafe(no_mangle)]
pub extern "C" fn lj_quat_rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    rotation.sim().rotate(vector.sim()).into()
}

/// Takes a point from the pose's frame to the world's.
#[unsafe(no_mangle)]
pub extern "C" fn lj_pose_transform(pose: Pose, point: Vec3) -> Vec3 {
    pose.sim().transform(point.sim()).into()
}

/// Takes a point from the world's frame to the pose's.
#[unsafe(no_mangle)]
pub extern "C" fn lj_pose_untransform(pose: Pose, point: Vec3) -> Vec3 {
    pose.sim().untransform(point.sim()).into()
}
