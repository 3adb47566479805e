//! What a joint bore: its impulses summed into a force and a torque, and whether those break it.

use core::array::from_fn;

use super::{Joint, Role};
use crate::constants::BREAK_RATE;
use crate::math::fine::{Triple, each};
use crate::math::{Fx, Vec3};
use crate::solver::direct::bundle::length;
use crate::solver::direct::row::Row;
use crate::solver::direct::system::System;
use crate::solver::joint::{Prepared, stress_after};
use crate::solver::num::format::{Format, Public, Speed, product};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

impl Joint {
    /// Its rows' impulses in the world's frame.
    fn impulses(&self, rows: &[Row], roles: &[Role]) -> [Triple; 2] {
        let mut sums = [Triple::default(); 2];
        for (row, role) in
            rows[self.rows.clone()].iter().zip(&roles[self.rows.clone()]).filter(|(row, _)| row.impulse != 0)
        {
            let (sum, impulse) = (&mut sums[role.group], row.impulse * i64::from(role.sign()));
            *sum = each!(|at| sum[at]
                .saturating_add(product::<Speed, Public, Speed>(impulse, self.directions[role.axis][at].to_bits())));
        }
        sums
    }

    /// Notes the impulses of the last solve.
    pub fn sum_impulses(&mut self, rows: &[Row], roles: &[Role]) {
        self.last = self.impulses(rows, roles);
    }

    /// Notes what later solves have added to those, if there were `any`.
    pub fn sum_projection(&mut self, rows: &[Row], roles: &[Role], any: bool) {
        let now = if any { self.impulses(rows, roles) } else { self.last };
        self.projected = from_fn(|group| each!(|at| now[group][at].saturating_sub(self.last[group][at])));
    }

    /// The whole of the last substep's linear or angular impulse.
    fn borne(&self, group: usize) -> Triple {
        each!(|at| self.last[group][at].saturating_add(self.projected[group][at]))
    }

    /// The sizes of the last impulses' force and torque.
    fn loads(&self, clock: &Clock) -> [Scaled; 2] {
        from_fn(|group| self.unit[group] * Scaled::new(length(self.borne(group)).unsigned_abs(), 0) / clock.substep)
    }

    /// If the last impulses would break it: the share of them that it can pass on.
    pub fn overload(&self, clock: &Clock) -> Option<Fx> {
        if self.broken || self.strength == [None; 2] {
            return None;
        }
        let loads = self.loads(clock);
        let share = |group: usize| {
            let strength =
                self.strength[group].filter(|&most| stress_after(clock, self.stress[group], loads[group]) > most)?;
            let (left, added) = ((strength - self.stress[group]).max(Fx::ZERO), loads[group] * clock.substep);
            Some((Scaled::of(left / BREAK_RATE) / added).min(Scaled::ONE).times(Fx::ONE))
        };
        share(0).into_iter().chain(share(1)).min()
    }

    /// Breaks, passing on this share of the last impulses.
    pub fn give_way(&mut self, System { rows, bundles, .. }: &mut System, share: Fx) {
        self.broken = true;
        self.bundle.inspect(|&at| bundles[at].bound = 0);
        rows[self.rows.clone()]
            .iter_mut()
            .for_each(|row| Self::release(row, product::<Speed, Public, Speed>(row.impulse, share.to_bits())));
    }

    /// Ends a substep with the last impulses.
    pub fn tally(&mut self, clock: &Clock) {
        let borne = [self.borne(0), self.borne(1)];
        for (sum, last) in self.sums.as_flattened_mut().iter_mut().zip(borne.as_flattened()) {
            *sum = sum.saturating_add(*last);
        }
        if self.strength != [None; 2] {
            let loads = self.loads(clock);
            self.stress = from_fn(|group| stress_after(clock, self.stress[group], loads[group]));
        }
    }

    pub fn finish(&self, clock: &Clock, prepared: &Prepared, work: &mut Work) {
        let source = &mut work.joints[self.index as usize];
        let per_tick = Scaled::new(clock.rate as u64, Public::BITS as i32) / Scaled::new(clock.substeps as u64, 0);
        let loads = from_fn(|group| {
            Vec3::from_array(self.sums[group].map(|sum| (self.unit[group] * per_tick).times(Fx::from_bits(sum))))
        });
        source.report(loads, self.winding.angle, true);
        (source.reaction.stress, source.broken) = (self.stress, self.broken);
        let axes = self.form.rows().iter().zip(&self.axes).filter(|(kind, _)| kind.bounded);
        let busy = prepared
            .of(self.index)
            .iter()
            .zip(axes)
            .any(|(bounds, (_, axis))| bounds.has_somewhere_to_go(axis.position, clock));
        work.bodies[source.body as usize].driven |= busy;
    }
}
