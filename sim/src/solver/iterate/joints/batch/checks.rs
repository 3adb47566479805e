//! Sums a batch's loads, and finds the lanes whose joints went beyond what lanes can hold.

use super::Batch;
use crate::constants::WIDEST_GAP;
use crate::math::fine::each;
use crate::solver::iterate::joints::bounded::Bounded;
use crate::solver::iterate::joints::row::Row;
use crate::solver::joint::{Axis, Form, Jacobian};
use crate::solver::num::format::{Format, Position, Weight};
use crate::solver::num::lanes::{Eight, ONE};

/// A row that is further out than this could meet the limit that stands for none.
const FARTHEST: i32 = 14 << Position::BITS;

impl<L: Eight> Batch<L> {
    /// Adds this `share` of the substep's impulses to the loads, and checks that they were within reach. Called again, it
    /// adds only what projection has added since, which is half of the load of a steady turn.
    #[inline(always)]
    pub fn tally(&mut self, rows: &mut [Row<L>], bounded: &[Bounded<L>], share: L) {
        for (row, axis) in self.rows(rows).iter_mut().zip(&self.axes) {
            let (group, part) = (row.kind.group(), (row.impulse - row.tallied).times(share));
            row.tallied = row.impulse;
            let load = &mut self.loads[group];
            match row.kind.jacobian {
                Jacobian::Point(axis) => load[usize::from(axis % 3)] = load[usize::from(axis % 3)] + part,
                Jacobian::Linear | Jacobian::Angular => *load = each!(|at| load[at] + part.times(axis.direction[at])),
            }
            let most = if row.kind.bounded {
                self.bearable[group].min(bounded[row.bounded].part)
            } else {
                self.bearable[group]
            };
            self.fault = self.fault.max(row.impulse.size().min(most + most.constant(1)) - most);
        }
    }

    /// After the last substep: checks that the bodies were heavy enough for their loads. A load F on a lever r swings a
    /// body like a spring of stiffness F r, which a substep can follow only while the load's impulse would turn it by under
    /// a radian in that time. On a rope, it would have to move it by under the rope's length.
    #[inline(always)]
    pub fn check_loads(&mut self) {
        let ([x, y, z], spare) = (self.loads[0], self.sigma.constant(ONE >> 6));
        let (load, radian) =
            (x.size().max(y.size()).max(z.size()).times(spare), self.sigma.constant(Position::ONE as i32 >> 6));
        for side in 0..1 + usize::from(self.moves) {
            let (load, levers) = (load.times(self.shares[side]), &self.levers[side]);
            for (axis, weight) in self.lever_weights[side].into_iter().enumerate() {
                let swing =
                    load.times(levers[2 * axis].size() + levers[2 * axis + 1].size()).scaled::<Weight>(weight.size());
                self.fault = self.fault.max(swing - self.covering(0, radian));
            }
        }
        if self.form == Form::Distance {
            self.fault = self
                .fault
                .max(load.times(self.sigma).times(self.sigma) - self.covering(0, self.axes[0].position.times(spare)));
        }
    }

    /// Checks where the substep left its rows.
    #[inline(always)]
    pub fn check(&mut self, rows: &mut [Row<L>], bounded: &[Bounded<L>]) {
        let widest = self.fault.constant(Position::of(WIDEST_GAP) as i32);
        for (row, &Axis { position, .. }) in self.rows(rows).iter().zip(&self.axes) {
            let mut error = position.size();
            if row.kind.bounded {
                self.fault = self.fault.max(error - error.constant(FARTHEST));
                let [min, max] = bounded[row.bounded].limits;
                error = (min - position).max(position - max);
            }
            let group = row.kind.group();
            if self.closes_loop {
                self.errors[group] = self.errors[group].max(error);
            } else {
                self.fault = self.fault.max(error - if group == 0 { widest } else { widest + widest });
            }
        }
    }
}
