//! Two anchors in one place.
//!
//! ```text
//! C = (x_a + r_a) − (x_b + r_b)
//! J = [I, −[r_a]×, −I, [r_b]×]
//! ```

use super::{Axis, Frames};
use crate::solver::joint::{Jacobian, MAX_ROWS, RowKind};
use crate::solver::num::real::Real;

pub(in crate::solver::joint) const ROWS: [RowKind; 3] =
    [RowKind::locked(Jacobian::Point(0)), RowKind::locked(Jacobian::Point(1)), RowKind::locked(Jacobian::Point(2))];

/// Its rows are a joint's first three.
#[inline(always)]
pub fn measure<R: Real>(frames: &Frames<R>, axes: &mut [Axis<R>; MAX_ROWS]) {
    [axes[0].position, axes[1].position, axes[2].position] = frames.gap;
}
