//! A weld: a point, and no turning.

use super::parts::angle::Turn;
use super::parts::{Axis, Frames, point};
use super::{Jacobian, MAX_ROWS, RowKind};
use crate::solver::num::real::Real;

pub(super) const ROWS: [RowKind; 6] = {
    let ([x, y, z], angle) = (point::ROWS, RowKind::locked(Jacobian::Angular));
    [x, y, z, angle, angle, angle]
};

#[inline(always)]
pub(super) fn measure<R: Real>(frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    point::measure(frames, axes);
    [axes[3], axes[4], axes[5]] = Turn::new(frames).locked();
}
