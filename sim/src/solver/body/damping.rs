//! Damped motion with no constraint, which is followed exactly. Over a substep h, with x = d h and the push p = a h:
//!
//! ```text
//! v' = e^−x v + φ₁ p        φ₁ = (1 − e^−x) / x
//! mean = φ₁ v + φ₂ p        φ₂ = (1 − φ₁) / x
//! ```

use super::Body;
use crate::constants::MAX_SPEED;
use crate::math::quick;
use crate::math::{Fx, Vec3};
use crate::range::clamp_length;
use crate::solver::Clock;

/// e^−x, φ₁ and φ₂.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decay {
    pub left: Fx,
    first: Fx,
    second: Fx,
}

impl Decay {
    /// By the series for an x that is halved to under 1/32, and then by the formulas for twice x.
    pub fn by(x: Fx) -> Self {
        const SERIES: [Fx; 5] =
            [Fx::from_ratio(1, 720), Fx::from_ratio(1, 120), Fx::from_ratio(1, 24), Fx::from_ratio(1, 6), Fx::HALF];
        let halvings = (x * 32).to_int().checked_ilog2().map_or(0, |bits| bits + 1);
        let x = Fx::from_bits(x.to_bits() >> halvings);
        let second = SERIES.iter().fold(Fx::ZERO, |sum, &term| term - quick::mul(x, sum));
        let first = Fx::ONE - quick::mul(x, second);
        (0..halvings).fold(Self { left: Fx::ONE - quick::mul(x, first), first, second }, |half, _| Self {
            left: half.left * half.left,
            first: half.first * (Fx::ONE + half.left) / 2,
            second: (half.second * 2 + half.first * half.first) / 4,
        })
    }

    /// A speed at the end of the substep, and its mean.
    #[inline]
    pub(super) fn follow(&self, speed: Vec3, push: Vec3, limit: Fx) -> [Vec3; 2] {
        let mix = |own: Fx, pushed: Fx| quick::add(quick::times(speed, own), quick::times(push, pushed));
        [clamp_length(mix(self.left, self.first), limit), clamp_length(mix(self.first, self.second), limit)]
    }
}

impl Body {
    /// Its x, for velocity and for spin.
    pub(in crate::solver) fn damping(&self, clock: &Clock) -> [Fx; 2] {
        [self.definition.linear_damping, self.definition.angular_damping].map(|rate| rate / clock.rate)
    }

    /// Its velocity at the end of the tick, and how far it goes.
    pub(super) fn damped_flight(&self, clock: &Clock) -> [Vec3; 2] {
        let (decay, mut velocity, mut sum) = (Decay::by(self.damping(clock)[0]), self.motion.velocity, Vec3::ZERO);
        for _ in 0..clock.substeps {
            let [end, mean] = decay.follow(velocity, self.push, MAX_SPEED);
            (velocity, sum) = (end, quick::add(sum, mean));
        }
        [velocity, sum / clock.rate]
    }
}
