//! One row of eight joints.
//!
//! With the shares s of [`contact_kernel`](crate::solver::iterate::contact_kernel), a row g has the speed g_a·z_a + g_b·z_b,
//! where z is a body's six speeds, and an impulse p adds s p g to each.

use crate::math::fine::each;
use crate::solver::joint::{Jacobian, RowKind};
use crate::solver::num::lanes::{LANES, Lanes};

/// No speed or impulse of a row is staged larger, so that a few can be added.
pub const ROW_LIMIT: i32 = 1 << 28;

/// A body's v and w, and two spare.
pub type Speeds<L> = [L; LANES];

#[derive(Clone, Copy)]
pub struct Row<L> {
    pub kind: RowKind,
    pub g: [[L; 6]; 2],
    /// Above zero in the lanes where the solve is to bring its speed to `target`, less `compliance` times its impulse.
    pub active: L,
    pub target: L,
    pub compliance: L,
    pub impulse: L,
    /// How much of that has been added to its joint's load.
    pub tallied: L,
    /// Where it should end the substep, in the lanes where it is `firm`.
    pub expected: L,
    pub firm: L,
    /// Its index among the [`Bounded`], if it is one.
    pub bounded: usize,
}

impl<L: Lanes> Row<L> {
    /// Above zero where it is locked, or at a limit.
    #[inline(always)]
    pub fn holds_position(&self) -> L {
        if self.kind.bounded { self.firm } else { self.active }
    }

    /// One side's part of g·z.
    #[inline(always)]
    pub fn speed(&self, side: usize, z: &[L]) -> L::Wide {
        let g = &self.g[side];
        let turning = g[3].mul_wide(z[3]) + g[4].mul_wide(z[4]) + g[5].mul_wide(z[5]);
        match self.kind.jacobian {
            Jacobian::Point(axis) => turning + g[usize::from(axis % 3)].mul_wide(z[usize::from(axis % 3)]),
            Jacobian::Linear => turning + g[0].mul_wide(z[0]) + g[1].mul_wide(z[1]) + g[2].mul_wide(z[2]),
            Jacobian::Angular => turning,
        }
    }

    /// Adds one side's g times an impulse.
    #[inline(always)]
    pub fn spread(&self, side: usize, impulse: L, sums: &mut [L::Wide; 6]) {
        let g = &self.g[side];
        let parts = match self.kind.jacobian {
            Jacobian::Point(axis) => usize::from(axis % 3)..usize::from(axis % 3) + 1,
            Jacobian::Linear => 0..3,
            Jacobian::Angular => 0..0,
        };
        for part in parts {
            sums[part] = sums[part] + g[part].mul_wide(impulse);
        }
        [sums[3], sums[4], sums[5]] = each!(|axis| sums[3 + axis] + g[3 + axis].mul_wide(impulse));
    }
}
