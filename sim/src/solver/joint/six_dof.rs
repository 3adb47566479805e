//! A six-degree-of-freedom joint: the offset along each axis of B's frame, and the three angles of a gimbal. Each is a locked
//! row or a bounded one.

use super::parts::angle::Turn;
use super::parts::motor::Goal;
use super::parts::{Axis, Frames, axis};
use super::{Jacobian, Limits, MAX_ROWS, RowKind, Rule};
use crate::joint::{Axes, JointDef};
use crate::solver::num::real::Real;

/// A bit for each of [`Axes::free`] that is so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Free(u8);

/// By [`Free`]: its rows, the locked ones first, and which of the six motions each is.
static LAYOUTS: [([RowKind; 6], [usize; 6]); Free::COUNT] = {
    let (mut layouts, mut free) = ([([RowKind::locked(Jacobian::Linear); 6], [0; 6]); Free::COUNT], 0);
    while free < Free::COUNT {
        let (mut next, mut motion) = ([0, 6 - free.count_ones() as usize], 0);
        while motion < 6 {
            let (bounded, jacobian) =
                (free >> motion & 1, if motion < 3 { Jacobian::Linear } else { Jacobian::Angular });
            layouts[free].0[next[bounded]] = RowKind { jacobian, bounded: bounded == 1 };
            layouts[free].1[next[bounded]] = motion;
            (next[bounded], motion) = (next[bounded] + 1, motion + 1);
        }
        free += 1;
    }
    layouts
};

impl Free {
    pub const COUNT: usize = 64;

    pub(super) fn of(axes: &Axes) -> Self {
        Self(axes.free.iter().rev().fold(0, |bits, axis| bits << 1 | u8::from(axis.is_some())))
    }

    pub(super) fn number(self) -> u32 {
        self.0.into()
    }

    #[inline]
    pub(super) fn rows(self) -> &'static [RowKind] {
        &LAYOUTS[usize::from(self.0)].0
    }

    /// How many ways it can move, and turn.
    pub(super) fn counts(self) -> [u32; 2] {
        [self.0 & 7, self.0 >> 3].map(u8::count_ones)
    }

    pub(super) fn rule(self, def: &JointDef, row: usize) -> Rule {
        let free = def.axes.as_ref().and_then(|axes| axes.free[LAYOUTS[usize::from(self.0)].1[row]]);
        free.map_or_else(Rule::default, |free| Rule {
            limits: Limits { min: free.min, max: free.max },
            goal: free.aim.and_then(Goal::of),
            force: free.force,
            spring: free.spring,
            ..Rule::default()
        })
    }

    #[inline(always)]
    pub(super) fn measure<R: Real>(self, frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
        let turn = Turn::new(frames);
        let ([x, y, z], [inner, middle, outer]) = (turn.locked(), turn.gimbal([frames.reach[0], frames.reach[1]]));
        let [x, y, z] =
            [axis::along(frames, x.direction), axis::along(frames, y.direction), axis::along(frames, z.direction)];
        for (axis, &motion) in axes.iter_mut().zip(&LAYOUTS[usize::from(self.0)].1) {
            *axis = [x, y, z, inner, middle, outer][motion];
        }
    }
}
