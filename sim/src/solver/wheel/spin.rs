//! How a wheel turns, for drawing and sound. No body feels it.
//!
//! A wheel that grips turns with the ground. One that has more torque than the ground takes speeds up as if its rim had a small
//! share of the vehicle's mass.

use super::WheelConstraint;
use crate::constants::{FREE_WHEEL_DECAY, MAX_SPIN, RIM_MASS_DIVISOR};
use crate::math::quick::{self, mul};
use crate::math::{Fx, Vec3};
use crate::object::{Controls, Wheel};
use crate::solver::Clock;
use crate::state::WheelState;

/// After the solve: takes a wheel's angle, spin and slip through the step. Its vehicle has this `mass`.
#[inline]
pub(crate) fn turn_wheel(
    clock: &Clock,
    (wheel, controls, mass): (&Wheel, &Controls, Fx),
    constraint: Option<&WheelConstraint>,
    state: &mut WheelState,
) {
    // These speeds are those of its tread.
    let (was, fastest) = (mul(state.spin, wheel.radius), mul(MAX_SPIN, wheel.radius));
    let gain = |torque: Fx| torque / wheel.radius / mass * (clock.tick_seconds * RIM_MASS_DIVISOR);
    let (speed, slip) = match constraint.filter(|constraint| constraint.is_loaded()) {
        Some(WheelConstraint { tyre, outcome, share, .. }) => {
            let ([load, traction, _], [ground, across]) = (outcome.impulses, outcome.speeds);
            let [low, high] = tyre.span(load);
            // A solver may leave an impulse a little short of its bound.
            let margin = Fx::from_bits(low.abs().max(high.abs()).to_bits() >> 4);
            let spare = |unused: Fx| unused * *share * (clock.substeps * RIM_MASS_DIVISOR);
            let speed = if traction < low - margin {
                was.max(ground) + spare(low - traction)
            } else if traction > high + margin {
                was.min(ground) + spare(high - traction)
            } else if low + margin < traction && traction < high - margin {
                Fx::ZERO
            } else {
                ground
            };
            let speed = speed.clamp(ground.min(-fastest), ground.max(fastest));
            (speed, quick::length(Vec3::new(speed - ground, across, Fx::ZERO)))
        }
        None => {
            let driven =
                was * clock.decay(FREE_WHEEL_DECAY) + if wheel.driven { gain(controls.torque) } else { Fx::ZERO };
            let speed = (driven.abs() - gain(controls.brake)).max(Fx::ZERO) * driven.signum();
            (speed.clamp(-fastest, fastest), Fx::ZERO)
        }
    };
    (state.spin, state.slip) = (speed * quick::inverse(wheel.radius), slip);
    let (angle, turn) = (state.angle + state.spin * clock.tick_seconds, Fx::PI * 2);
    state.angle = if angle.abs() <= Fx::PI {
        angle
    } else {
        Fx::from_bits((angle + Fx::PI).to_bits().rem_euclid(turn.to_bits())) - Fx::PI
    };
}
