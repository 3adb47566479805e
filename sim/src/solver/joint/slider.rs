//! A slider: no turning, two rows that keep it on its rail, and the offset along that.

use super::parts::angle::Turn;
use super::parts::{Axis, Frames, axis};
use super::{Jacobian, MAX_ROWS, RowKind};
use crate::solver::num::real::Real;

pub(super) const ROWS: [RowKind; 6] = {
    let (angle, across) = (RowKind::locked(Jacobian::Angular), RowKind::locked(Jacobian::Linear));
    [angle, angle, angle, across, across, RowKind::bounded(Jacobian::Linear)]
};

#[inline(always)]
pub(super) fn measure<R: Real>(frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    let [x, y, z] = Turn::new(frames).locked();
    [axes[0], axes[1], axes[2]] = [x, y, z];
    axes[3] = axis::along(frames, y.direction);
    axes[4] = axis::along(frames, z.direction);
    axes[5] = axis::along(frames, x.direction);
}
