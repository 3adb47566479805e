//! A joint's friction: rows for its free motion that aim for no speed, with the friction for a ceiling.
//!
//! A joint with no motor has that done by its own rows. This stands beside one that has a motor.

use super::parts::angle::Turn;
use super::parts::motor::Goal;
use super::parts::{Axis, Frames, axis};
use super::{Jacobian, MAX_ROWS, RowKind, Rule};
use crate::joint::{JointDef, JointKind};
use crate::math::Fx;
use crate::solver::num::real::Real;

/// What it resists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Sliding,
    Turning,
    Tumbling,
}

impl Motion {
    pub const COUNT: usize = 3;

    pub(super) fn of(def: &JointDef) -> Self {
        match def.kind {
            JointKind::Slider => Self::Sliding,
            JointKind::Ball => Self::Tumbling,
            _ => Self::Turning,
        }
    }

    #[inline]
    pub(super) fn rows(self) -> &'static [RowKind] {
        match self {
            Self::Sliding => &const { [RowKind::bounded(Jacobian::Linear)] },
            Self::Turning => &const { [RowKind::bounded(Jacobian::Angular)] },
            Self::Tumbling => &const { [RowKind::bounded(Jacobian::Angular); 3] },
        }
    }

    pub(super) fn rule(self, def: &JointDef) -> Rule {
        Rule { goal: Some(Goal::Speed(Fx::ZERO)), shared: self == Self::Tumbling, ..Rule::of(def) }
    }

    #[inline(always)]
    pub(super) fn measure<R: Real>(self, frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
        [axes[0], axes[1], axes[2]] = Turn::new(frames).locked();
        if self == Self::Sliding {
            axes[0] = axis::along(frames, axes[0].direction);
        }
    }
}
