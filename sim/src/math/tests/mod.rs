//! The maths against exact integers, `f64` and `glam`, and the seeded inputs that other modules' tests share.

#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

extern crate std;

mod arithmetic;
mod conversions;
mod functions;
mod quick;
mod random;
mod vectors;

use glam::{DQuat, DVec3};

use super::{Fx, Quat, Rng, Vec3};

/// One least bit.
pub(crate) const BIT: f64 = 1.0 / (1_u64 << 32) as f64;

const EXTREMES: [Fx; 9] = [
    Fx::MIN,
    Fx::from_bits(i64::MIN + 1),
    Fx::from_int(-1),
    Fx::from_bits(-1),
    Fx::ZERO,
    Fx::EPSILON,
    Fx::from_bits(2),
    Fx::ONE,
    Fx::MAX,
];

/// A number of either sign whose every length in bits is equally likely, or now and then an extreme.
fn any(rng: &mut Rng) -> Fx {
    match rng.below(16) {
        0 => EXTREMES[rng.below(EXTREMES.len() as u64) as usize],
        _ => Fx::from_bits(rng.next_u64() as i64 >> rng.below(64)),
    }
}

fn any_vector(rng: &mut Rng) -> Vec3 {
    Vec3::ZERO.map(|_| any(rng))
}

/// Runs `check` on `count` cases. The seed is fixed, so a failure repeats.
pub(crate) fn cases(count: u32, mut check: impl FnMut(&mut Rng)) {
    let mut rng = Rng::new(2024);
    (0..count).for_each(|_| check(&mut rng));
}

/// A vector with each part within ±`limit`.
pub(crate) fn vector_within(rng: &mut Rng, limit: Fx) -> Vec3 {
    Vec3::ZERO.map(|_| rng.between(-limit, limit))
}

pub(crate) fn any_rotation(rng: &mut Rng) -> Quat {
    Quat::from_axis_angle(vector_within(rng, Fx::ONE), rng.between(Fx::ZERO, Fx::from_int(720)))
}

pub(crate) fn real(v: Vec3) -> DVec3 {
    DVec3::from_array(v.to_array().map(Fx::to_f64))
}

pub(crate) fn real_rotation(q: Quat) -> DQuat {
    DQuat::from_array(q.to_array().map(Fx::to_f64)).normalize()
}

/// How many least bits `got` is from `want`.
fn bits_off(got: Fx, want: f64) -> f64 {
    (got.to_f64() - want).abs() / BIT
}
