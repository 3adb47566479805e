//! A hinge: a point, two rows that keep the axes in line, and the angle about them.

use super::parts::angle::Turn;
use super::parts::motor::Goal;
use super::parts::{Axis, Frames, Winding, point};
use super::{Jacobian, Limits, MAX_ROWS, RowKind, Rule};
use crate::joint::{JointDef, total_angle};
use crate::math::Fx;
use crate::solver::num::real::Real;

pub(super) const ROWS: [RowKind; 6] = {
    let ([x, y, z], align) = (point::ROWS, RowKind::locked(Jacobian::Angular));
    [x, y, z, align, align, RowKind::bounded(Jacobian::Angular)]
};

/// Its angle counts from the whole turns that it began the tick with.
pub(super) fn rule(def: &JointDef) -> Rule {
    let (rule @ Rule { limits, goal, .. }, turned) = (Rule::of(def), total_angle(Fx::ZERO, def.turns));
    let goal = goal.map(|goal| if let Goal::Target(target) = goal { Goal::Target(target - turned) } else { goal });
    let [min, max] = [limits.min, limits.max].map(|limit| limit.map(|limit| limit - turned));
    Rule { limits: Limits { min, max }, goal, ..rule }
}

#[inline(always)]
pub(super) fn measure<R: Real>(frames: &Frames<R>, winding: &mut Winding<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    point::measure(frames, axes);
    [axes[5], axes[3], axes[4]] = Turn::new(frames).hinged();
    axes[5].position = winding.follow(frames.context, axes[5].position);
}
