//! Seeded inputs.

use glam::{DQuat, DVec3};
use lockjoint_sim::{Fx, Quat, Rng, Vec3};

use crate::support::{n, v};

pub struct Dice(Rng);

/// Runs `check` on `count` cases. The seed is fixed, so a failure repeats.
pub fn cases(count: u32, mut check: impl FnMut(&mut Dice)) {
    let mut dice = Dice(Rng::new(3));
    (0..count).for_each(|_| check(&mut dice));
}

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.between(n(low), n(high)).to_f64()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.below(limit as u64) as usize
    }

    /// Each order of magnitude is equally likely.
    pub fn size(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn point(&mut self, within: f64) -> Vec3 {
        Vec3::ZERO.map(|_| n(self.between(-within, within)))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.point(1.0).normalize().unwrap()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_axis_angle(self.direction(), n(self.between(0.0, 360.0)))
    }

    /// Any bits at all, and often an end of the range.
    pub fn extreme(&mut self) -> Fx {
        let any = Fx::from_bits(self.0.next_u64() as i64 >> self.0.below(64));
        [Fx::MIN, Fx::MAX, Fx::ZERO, Fx::EPSILON, any, any, any][self.below(7)]
    }

    pub fn extremes(&mut self) -> Vec3 {
        Vec3::ZERO.map(|_| self.extreme())
    }
}

pub fn fixed(vector: DVec3) -> Vec3 {
    v(vector.x, vector.y, vector.z)
}

pub fn real_rotation(rotation: Quat) -> DQuat {
    DQuat::from_array(rotation.to_array().map(Fx::to_f64)).normalize()
}
