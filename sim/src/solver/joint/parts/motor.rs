//! What drives a row, whose position is x and whose speed is u = J v, over a substep h:
//!
//! ```text
//! motor     u = wanted speed                     |λ| ≤ h · force
//! ```
//!
//! Or it is a [`spring`](super::spring), under the same ceiling.

use super::spring::{Tuning, tune};
use crate::constants::{MAX_SPEED, MOTOR_BRAKING, MOTOR_CRUISE, MOTOR_RATE};
use crate::joint::{Aim, Spring};
use crate::math::{Fx, sqrt_wide};
use crate::solver::num::scaled::Scaled;

/// Metres or radians. A motor that has further to go is already at its top speed.
const FARTHEST: Fx = Fx::from_int(10_000);
/// Metres or radians a second squared. A motor that can brake harder than this need not brake early.
const AMPLE_BRAKING: Fx = Fx::from_int(50_000);
/// Radians. On a longer route, the rows' positions do not tell how much of it a tick has covered.
const WINDING_ROUTE: Fx = Fx::from_int(2);

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Still,
    Speed(Fx),
    Target(Fx),
}

impl Goal {
    pub fn of(aim: Aim) -> Option<Self> {
        match aim {
            Aim::Speed(speed) => Some(Self::Speed(speed)),
            Aim::Target(target) => Some(Self::Target(target)),
            Aim::Spin(_) | Aim::Rotation(_) => None,
        }
    }
}

/// A goal, as it stands at the start of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub enum Drive {
    #[default]
    Off,
    /// No speed, whatever it takes.
    Still,
    /// It wants `speed`, less `gain` times the way that it goes in the tick. It is `way` from its target, if it has one.
    Motor { speed: Fx, gain: Fx, way: Fx },
    /// `damping` is γ.
    Spring { extension: Fx, stiffness: Scaled, damping: Scaled, tuning: Tuning },
}

impl Drive {
    /// With a deceleration a to hand, v = √(2 a x + (a/k)²) − a/k closes the way x at the rate k when near, and never
    /// asks for more than a. `acceleration` is what the motor's force gives its load.
    ///
    /// A row that goes along a `route` of that length with two others keeps in step with them.
    pub fn approaching(way: Fx, route: Option<Fx>, acceleration: Option<Scaled>) -> Self {
        let distance = way.abs().min(FARTHEST);
        let share = route.map_or(Fx::ONE, |route| distance / route.max(Fx::EPSILON));
        let (near, cruising) = (distance * MOTOR_RATE, distance * MOTOR_CRUISE.0 + MOTOR_CRUISE.1 * share);
        let (mut speed, mut gain) = (near, Fx::from_int(MOTOR_RATE)).min((cruising, Fx::from_int(MOTOR_CRUISE.0)));
        let braking = acceleration.map(|acceleration| acceleration.times(MOTOR_BRAKING));
        if let Some(braking) = braking.filter(|&braking| braking < AMPLE_BRAKING) {
            let knee = braking / MOTOR_RATE;
            let root = sqrt_wide((2 * braking.mul_wide(distance) + knee.mul_wide(knee)) as u128);
            (speed, gain) = (speed, gain).min((root - knee, braking / root.max(knee).max(Fx::EPSILON)));
        }
        let (speed, gain) = (speed, gain).min((MAX_SPEED, Fx::ZERO));
        let gain = if route.is_some_and(|route| route > WINDING_ROUTE) { Fx::ZERO } else { gain };
        Self::Motor { speed: speed * way.signum(), gain, way }
    }

    /// `mobility` is as for [`tune`].
    pub fn spring(spring: Spring, angular: bool, extension: Fx, mobility: [Scaled; 2], h: Scaled) -> Self {
        let (stiffness, damping, tuning) = tune(spring, angular, mobility, h);
        Self::Spring { extension, stiffness, damping, tuning }
    }

    /// A motor's.
    pub fn wanted_speed(&self) -> Fx {
        if let Self::Motor { speed, .. } = *self { speed } else { Fx::ZERO }
    }

    /// Whether it can put energy into its bodies.
    pub fn is_powered(&self) -> bool {
        match *self {
            Self::Off | Self::Still => false,
            Self::Motor { speed, .. } => speed != Fx::ZERO,
            Self::Spring { .. } => true,
        }
    }
}
