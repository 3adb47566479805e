//! How a step is divided into substeps.

use super::num::scaled::Scaled;
use crate::constants::{IMPACT_RATE, SUBSTEP_RATE};
use crate::math::fine::high;
use crate::math::{Fx, Vec3};
use crate::settings::Settings;

/// Phases take it that they have a whole tick to cover. It may be only a slice of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// A slice may have only one.
    pub substeps: i32,
    /// Substeps a second, from [`SUBSTEP_RATE`] to [`IMPACT_RATE`].
    pub rate: i32,
    pub substep_seconds: Fx,
    pub(super) substep: Scaled,
    /// The same with 70 fraction bits.
    fine_substep: i64,
    pub tick_seconds: Fx,
    /// The velocity that gravity adds in a substep.
    pub fall: Vec3,
    /// Its strength, in m/s².
    pub gravity: Fx,
}

impl Clock {
    pub fn new(settings: &Settings) -> Self {
        let substeps = settings.substeps() as i32;
        Self::of(settings, substeps, substeps * settings.tick_rate as i32)
    }

    /// A slice that lasts these seconds, or very little less, and no less than an impact takes.
    pub fn slice(settings: &Settings, seconds: Fx) -> Self {
        let substeps = (seconds * SUBSTEP_RATE as i32 - Fx::from_ratio(1, 1024)).ceil().to_int().max(1);
        let rate = (Fx::from_int(substeps) / seconds.max(Fx::EPSILON) - Fx::from_ratio(1, 1024)).ceil().to_int();
        Self::of(settings, substeps, rate.clamp(SUBSTEP_RATE as i32, IMPACT_RATE))
    }

    fn of(settings: &Settings, substeps: i32, rate: i32) -> Self {
        Self {
            substeps,
            rate,
            substep_seconds: Fx::from_ratio(1, rate.into()),
            fine_substep: ((1_i128 << 70) / i128::from(rate)) as i64,
            substep: Scaled::ONE / Scaled::new(rate as u64, 0),
            tick_seconds: Fx::from_ratio(substeps.into(), rate.into()),
            fall: settings.gravity / rate,
            gravity: settings.gravity.length(),
        }
    }

    /// Half the angle, as a [`Unit`](super::num::format::Unit), that these bits of spin turn a body in a substep.
    #[inline(always)]
    pub(super) fn half_turn(&self, spin: i64) -> i64 {
        high(spin << 22, self.fine_substep) << 1
    }

    /// What is left after a tick of decay at this rate: one over the first three terms of e^(rate · seconds).
    #[inline]
    pub(super) fn decay(&self, rate: Fx) -> Fx {
        let decay = rate * self.tick_seconds;
        (Fx::ONE + decay + decay * decay * Fx::HALF).recip()
    }
}
