//! What each of a joint's rows aims for in a substep.

use super::{Joint, Role, Task};
use crate::constants::{JOINT_TOLERANCE, PUSH_OUT_SPEED, SETTLING_RATE, UNTWIST_SPEED, WRENCHED_ANGLE, YIELD_SPEED};
use crate::math::Fx;
use crate::solver::Clock;
use crate::solver::direct::row::{CUT, LIMIT, Row, RowScale};
use crate::solver::joint::{Bounds, Drive};
use crate::solver::num::format::{Format, Public, Speed, Unit, product};
use crate::solver::num::scaled::Scaled;

#[inline]
fn settling_rate(clock: &Clock) -> i32 {
    if clock.rate > SETTLING_RATE { SETTLING_RATE * SETTLING_RATE / clock.rate } else { clock.rate }
}

/// Aims a row, in this scale and group, at taking out its `error`.
#[inline]
pub fn close(clock: &Clock, row: &mut Row, (scale, group): (RowScale, usize), error: Fx) {
    let (rate, most) = (settling_rate(clock), if group == 0 { PUSH_OUT_SPEED } else { UNTWIST_SPEED });
    let wanted = (-error * (rate / 2)).clamp(-most, most);
    row.correct(scale.speed(wanted), scale.speed(JOINT_TOLERANCE * rate), scale.speed(YIELD_SPEED));
}

impl Joint {
    /// Whether any of its rows, which have these roles, is turned far from where it may be.
    pub(super) fn is_wrenched(&self, roles: &[Role]) -> bool {
        roles.iter().filter(|role| role.group == 1).any(|role| {
            let position = self.axes[role.axis].position;
            WRENCHED_ANGLE
                < match role.task {
                    Task::Locked => position.abs(),
                    Task::Lower(min) => min - position,
                    Task::Upper(max) => position - max,
                    Task::Drive { .. } => Fx::ZERO,
                }
        })
    }

    /// A locked row or a limit, which takes out half of its `error` in a substep, unless that is very short. A limit that is
    /// all but reached then counts as reached, so that a blow passes through it.
    pub(super) fn hold(&self, clock: &Clock, row: &mut Row, role: &Role, error: Fx, headroom: i32) {
        let (scale, locked) = (self.scales[role.group], matches!(role.task, Task::Locked));
        (row.low, row.high) = (if locked { -LIMIT } else { 0 }, LIMIT);
        row.soften_if_cut(headroom);
        if !locked && error >= Fx::ZERO {
            let rate = if error > JOINT_TOLERANCE { clock.rate } else { settling_rate(clock) };
            return row.allow(scale.speed(error * rate));
        }
        close(clock, row, (scale, role.group), error);
    }

    pub(super) fn drive(&self, clock: &Clock, bounds: &Bounds, row: &mut Row, role: &Role) {
        let (scale, gone) = (self.scales[role.group], role.position - bounds.start);
        (row.low, row.high) = (-role.ceiling, if bounds.only_pulls { 0 } else { role.ceiling });
        (row.target, row.powered) = (-row.carried, bounds.drive.is_powered());
        if row.block != CUT {
            row.grip(role.ceiling);
        }
        match bounds.drive {
            Drive::Off | Drive::Still => {}
            Drive::Motor { speed, gain, .. } => {
                row.target += scale.speed(speed - gain * gone);
                row.powered |= gain != Fx::ZERO && gone != Fx::ZERO;
            }
            Drive::Spring { extension, stiffness, damping, tuning } => {
                row.target += product::<Speed, Public, Speed>(row.first_speed + row.carried, tuning.memory.to_bits());
                let per_metre = (stiffness * clock.substep / self.unit[role.group]).shifted(-(Public::BITS as i32));
                row.prior = -per_metre.times_bits((extension + gone).to_bits()).clamp(-LIMIT, LIMIT);
                row.stiffness =
                    (damping * clock.substep / self.stiffness(role)).min(Scaled::ONE).times_bits(Unit::ONE).max(1);
            }
        }
    }

    /// Holds a row at this impulse.
    pub(super) fn release(row: &mut Row, impulse: i64) {
        (row.bias, row.excess, row.powered) = (0, 0, false);
        (row.low, row.high, row.impulse) = (impulse, impulse, impulse);
    }
}
