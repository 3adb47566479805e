//! A body's locked axes, as a joint to the world. Each keeps one speed at zero, and has no position to hold.

use super::parts::motor::Goal;
use super::parts::{Axis, Frames};
use super::{Jacobian, MAX_ROWS, RowKind, Rule};
use crate::joint::JointDef;
use crate::solver::num::real::Real;

pub(super) const ROWS: [RowKind; 6] = {
    let [x, y, z] = [Jacobian::Point(0), Jacobian::Point(1), Jacobian::Point(2)];
    let about = RowKind::bounded(Jacobian::Angular);
    [RowKind::bounded(x), RowKind::bounded(y), RowKind::bounded(z), about, about, about]
};

pub(super) fn rule(def: &JointDef, row: usize) -> Rule {
    let locked = def.locks.is_some_and(|locks| locks.as_flattened()[row]);
    Rule { goal: locked.then_some(Goal::Still), ..Rule::default() }
}

#[inline(always)]
pub(super) fn measure<R: Real>(frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    for (row, axis) in axes[..ROWS.len()].iter_mut().enumerate() {
        *axis = Axis::of_world(frames.context, row % 3);
    }
}
