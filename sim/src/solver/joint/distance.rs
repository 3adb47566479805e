//! A rope or a spring: one row from end to end. A rope's length is its upper limit, and a spring's is its motor's target.
//! A rope with a motor is a [winch](super::winch).

use super::parts::{Axis, Frames, axis};
use super::{Jacobian, MAX_ROWS, RowKind};
use crate::solver::num::real::Real;

pub(super) const ROWS: [RowKind; 1] = [RowKind::bounded(Jacobian::Linear)];

#[inline(always)]
pub(super) fn measure<R: Real>(frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    axes[0] = axis::along(frames, R::unit(frames.context, &frames.gap));
}
