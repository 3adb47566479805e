//! A ball joint: a point, then twist and swing if it is limited, then three rows of turning if it has a motor.

use super::parts::angle::Turn;
use super::parts::motor::Goal;
use super::parts::{Axis, Frames, Winding, point};
use super::{Jacobian, Limits, MAX_ROWS, RowKind, Rule};
use crate::joint::{Aim, JointDef};
use crate::math::Fx;
use crate::solver::num::real::Real;

const ROWS: [RowKind; MAX_ROWS] = {
    let ([x, y, z], turn) = (point::ROWS, RowKind::bounded(Jacobian::Angular));
    [x, y, z, turn, turn, turn, turn, turn]
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    limited: bool,
    driven: bool,
}

impl Options {
    #[inline]
    pub(super) fn of(def: &JointDef) -> Self {
        Self { limited: def.is_limited() || def.swing.is_some(), driven: def.aim.is_some() }
    }

    pub(super) fn number(self) -> u32 {
        u32::from(self.limited) + 2 * u32::from(self.driven)
    }

    /// Whether it has a motor and limits.
    #[inline]
    pub(super) fn steers(self) -> bool {
        self.limited && self.driven
    }

    #[inline(always)]
    fn first_motor_row(self) -> usize {
        if self.limited { 5 } else { 3 }
    }

    #[inline]
    pub(super) fn rows(self) -> &'static [RowKind] {
        &ROWS[..self.first_motor_row() + if self.driven { 3 } else { 0 }]
    }

    pub(super) fn rule(self, def: &JointDef, row: usize) -> Rule {
        let Some(axis) = row.checked_sub(self.first_motor_row()) else {
            let [min, max] =
                if row == 3 { def.reach.twist.map(|it| def.is_limited().then_some(it)) } else { [None, def.swing] };
            return Rule { limits: Limits { min, max }, ..Rule::default() };
        };
        let goal = if let Some(Aim::Spin(spin)) = def.aim { Goal::Speed(spin[axis]) } else { Goal::Target(Fx::ZERO) };
        Rule { goal: Some(goal), spring: def.spring, force: def.force, shared: true, ..Rule::default() }
    }

    #[inline(always)]
    pub(super) fn measure<R: Real>(self, frames: &Frames<R>, winding: &mut Winding<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
        point::measure(frames, axes);
        if !(self.limited || self.driven) {
            return;
        }
        let (turn, mut side) = (Turn::new(frames), R::number(frames.context, Fx::ZERO));
        if self.limited {
            ([axes[3], axes[4]], side) = turn.twist_and_swing(frames.reach, winding);
        }
        if self.driven {
            axes[self.first_motor_row()..][..3].copy_from_slice(&turn.past(*frames.target, side));
        }
    }
}
