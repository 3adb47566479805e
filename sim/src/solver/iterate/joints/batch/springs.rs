//! What springs need in lanes besides their rows.
//!
//! A weak spring's compliance does not fit a lane, so it acts as a plain force, for the speed that its row had before the
//! substep. It is then corrected toward the speed that the solve finds. All springs are corrected at once, and not in turn, which
//! keeps their energy.

use super::Batch;
use crate::solver::iterate::joints::bounded::Bounded;
use crate::solver::iterate::joints::row::Row;
use crate::solver::num::lanes::{Eight, Octet};

impl<L: Eight> Batch<L> {
    /// Tells its bounded rows, once they are aimed, the speeds that the bodies last `moved` at.
    #[inline(always)]
    pub(super) fn remember(&self, token: L::Token, rows: &[Row<L>], bounded: &mut [Bounded<L>], moved: &[Octet]) {
        let (a, b) = (L::gather(token, moved, &self.slots[0]), L::gather(token, moved, &self.slots[1]));
        for row in rows.iter().filter(|row| row.kind.bounded) {
            bounded[row.bounded].remember(L::narrow(row.speed(0, &a) + row.speed(1, &b)));
        }
    }

    /// Corrects its weak springs for the `speeds`, and is above zero where that changed one.
    #[inline(always)]
    pub fn follow_springs(
        &self,
        token: L::Token,
        rows: &mut [Row<L>],
        bounded: &mut [Bounded<L>],
        speeds: &[Octet],
        kicks: &mut [Octet],
    ) -> L {
        self.adjust(
            token,
            rows,
            speeds,
            kicks,
            #[inline(always)]
            |row, speed| {
                let change = bounded[row.bounded].follow(speed);
                [change, change.size()]
            },
        )
    }
}
