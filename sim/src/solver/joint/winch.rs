//! A winch: a rope's one row, with a motor that only pulls.
//!
//! ```text
//! u ≤ wanted speed        −h · force ≤ λ ≤ 0
//! ```
//!
//! So it takes up slack at once, and holds no length of its own that would have to be stored.

use super::parts::motor::{Drive, Goal};
use crate::constants::MOTOR_ARRIVED;
use crate::math::Fx;

/// What it does in a tick that begins with its ends this far apart.
pub(super) fn drive(goal: Goal, span: Fx) -> Drive {
    match goal {
        Goal::Target(length) => Drive::approaching(length - span, None, None),
        // It slows as the last of the rope comes in.
        Goal::Speed(speed) if speed < Drive::approaching(-span, None, None).wanted_speed() => {
            Drive::approaching(-span, None, None)
        }
        Goal::Speed(speed) => Drive::Motor { speed, gain: Fx::ZERO, way: Fx::ZERO },
        Goal::Still => Drive::Still,
    }
}

/// Paying out is no reason to stay awake, since the rope may be slack.
pub(super) fn is_reeling_in(drive: &Drive) -> bool {
    matches!(*drive, Drive::Motor { speed, way, .. } if way < -MOTOR_ARRIVED || way == Fx::ZERO && speed < Fx::ZERO)
}
