//! Solves the joints of trees exactly, in lanes, whatever the shape of each tree.
//!
//! A body's mobility P, a 6 × 6 matrix, is how its speeds answer an impulse. It starts as the identity. Going from the
//! leaves to the root, each joint folds what hangs from it into its parent's, as in Featherstone's articulated-body method:
//!
//! ```text
//! S = s_c g_c P_c g_cᵀ + s_p g_p P_p g_pᵀ + compliance = L Lᵀ
//! W = L⁻¹ g_p P_p                P_p −= s_p Wᵀ W
//! ```
//!
//! A solve goes the same way, with each joint telling its parent what it would do if nothing else acted. It then comes
//! back, with f the impulses that the parent has had from joints nearer the root:
//!
//! ```text
//! y = L⁻¹ (target − g z)         z_p += s_p Wᵀ y
//! p = L⁻ᵀ (y − W f)              f += s_p g_pᵀ p
//! ```
//!
//! P only shrinks, so it fits 32 bits, and a joint reads no more than its two bodies, so any eight can share a batch.
//! A joint that closes a loop takes both bodies as free, which makes its solve one step of Gauss-Seidel.

use super::batch::Batch;
use super::pivot::{self, LEAST_PIVOT, Mobilities, Mobility, Pivot};
use super::point_block;
use super::row::{Row, Speeds};
use crate::constants::LOOP_HASTE;
use crate::solver::joint::MAX_ROWS;
use crate::solver::num::format::{Coefficient, Format, Gain, InverseRoot};
use crate::solver::num::lanes::{Eight, LANES, ONE, Octet};

/// What a batch needs besides its [`Pivot`]s.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// By side: whether no earlier joint has changed the body's mobility, in any lane.
    pub untouched: [bool; 2],
    /// The rows that are active in some lane. The pivots are in this order, so a point's come first.
    live: [u8; MAX_ROWS],
    count: usize,
}

impl Plan {
    /// The ranks and indices of the live rows that are not a point's.
    #[inline(always)]
    fn others<L: Eight>(&self, batch: &Batch<L>) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        (batch.points..self.count).map(|rank| (rank, usize::from(self.live[rank % MAX_ROWS])))
    }

    /// `rows` and `pivots` are the batch's own. It is above zero in the lanes that have a pivot too small to trust.
    #[inline(always)]
    pub fn factor<L: Eight>(
        &mut self,
        batch: &Batch<L>,
        rows: &mut [Row<L>],
        pivots: &mut [Pivot<L>],
        mobilities: &mut Mobilities,
    ) -> L {
        let (token, zero, parent) = (batch.fault.token(), batch.fault.constant(0), 1 - batch.child);
        (self.live, self.count) = (core::array::from_fn(|index| index as u8), batch.points);
        for (index, row) in rows.iter().enumerate().skip(batch.points) {
            self.live[self.count % MAX_ROWS] = index as u8;
            self.count += usize::from(row.active.any_positive());
        }
        for (rank, _) in self.others(batch) {
            (pivots[rank].lower, pivots[rank].inverse) = ([zero; MAX_ROWS - 1], zero);
        }
        // S goes where L will be. The parent comes last, so that its P and g P are left at hand.
        let (mut mobility, mut block) = (Mobility::identity(zero), [zero; 6]);
        for side in [batch.child, parent].into_iter().take(1 + usize::from(batch.moves)) {
            let (untouched, is_parent) = (self.untouched[side], side == parent);
            if !untouched {
                mobility = Mobility::gather(token, mobilities, &batch.slots[side]);
            }
            let mobility = (!untouched).then_some(&mobility);
            if batch.points > 0 {
                point_block::couple(
                    rows,
                    (side, batch.shares[side]),
                    mobility,
                    &mut block,
                    is_parent.then_some(&mut *pivots),
                );
            }
            for (rank, index) in self.others(batch) {
                let (row, pivot) = (&rows[index], &mut pivots[rank]);
                pivot.gain = if let Some(mobility) = mobility { mobility.answer(row, side) } else { row.g[side] };
                for (entry, &earlier) in pivot.lower.iter_mut().zip(&self.live[..rank]) {
                    let coupling = L::narrow(rows[usize::from(earlier)].speed(side, &pivot.gain));
                    *entry = *entry + coupling.times(batch.shares[side]);
                }
                pivot.inverse = pivot.inverse + L::narrow(row.speed(side, &pivot.gain)).times(batch.shares[side]);
            }
        }
        let (mut least, folds) = (zero.constant(LEAST_PIVOT), batch.moves && !batch.closes_loop);
        if batch.points > 0 {
            least = point_block::decompose(rows, &block, pivots, batch.closes_loop).min(least);
        }
        for (rank, index) in self.others(batch) {
            let (row, (earlier, rest)) = (&mut rows[index], pivots.split_at_mut(rank));
            if batch.closes_loop {
                row.compliance =
                    row.holds_position().if_positive(pivot::loop_compliance(rest[0].inverse), row.compliance);
            }
            least = row.active.if_positive(least.min(rest[0].decompose(earlier, row)), least);
        }
        if folds {
            let untouched = self.untouched[parent];
            if untouched {
                mobility = Mobility::identity(zero);
            }
            if batch.points > 0 {
                point_block::fold(pivots, batch.shares[parent], &mut mobility, untouched);
            }
            for (rank, _) in self.others(batch) {
                let (earlier, rest) = pivots.split_at_mut(rank);
                rest[0].find_gain(earlier, batch.shares[parent]);
                mobility.take([&rest[0].shared_gain], [&rest[0].gain]);
            }
            mobility.scatter(mobilities, &batch.slots[parent]);
        }
        zero.constant(LEAST_PIVOT) - least
    }

    /// Finds y in the lanes that are `chosen`, and if it `measures`, gives the largest shortfall of a stiff row in each group.
    #[inline(always)]
    fn reduce<L: Eight>(
        &self,
        batch: &Batch<L>,
        rows: &[Row<L>],
        pivots: &mut [Pivot<L>],
        z: &[Speeds<L>; 2],
        chosen: L,
        measures: bool,
    ) -> [L; 2] {
        let zero = chosen.constant(0);
        let mut worst = [zero; 2];
        if batch.points > 0 {
            worst[0] = point_block::reduce(rows, pivots, z, chosen, measures);
        }
        for (rank, index) in self.others(batch) {
            let (row, (earlier, rest)) = (&rows[index], pivots.split_at_mut(rank));
            let speed = row.speed(0, &z[0]) + row.speed(1, &z[1]) + row.compliance.mul_wide(row.impulse);
            let (shortfall, mut sum) = (chosen.if_positive(row.target - L::narrow(speed), zero), zero.mul_wide(zero));
            for (entry, other) in rest[0].lower.iter().zip(&*earlier) {
                sum = sum + entry.mul_wide(other.value);
            }
            rest[0].value = (shortfall - L::narrow(sum)).scaled::<InverseRoot>(rest[0].inverse);
            if measures {
                // A row that yields more than its bodies do is a soft spring, and lags by little.
                let yielding =
                    row.compliance.scaled::<InverseRoot>(rest[0].inverse).scaled::<InverseRoot>(rest[0].inverse);
                let stiff = row.active.min(zero.constant(ONE / 2) - yielding);
                worst[row.kind.group()] = worst[row.kind.group()].max(stiff.if_positive(shortfall.size(), zero));
            }
        }
        worst
    }

    /// Turns each y into the row's added impulse.
    #[inline(always)]
    fn substitute<L: Eight>(&self, batch: &Batch<L>, rows: &mut [Row<L>], pivots: &mut [Pivot<L>]) {
        for (rank, index) in self.others(batch).rev() {
            let (earlier, rest) = pivots.split_at_mut(rank);
            let (pivot, row) = (&mut rest[0], &mut rows[index]);
            pivot.value = pivot.value.scaled::<InverseRoot>(pivot.inverse);
            row.impulse = row.impulse + pivot.value;
            for (other, entry) in earlier.iter_mut().zip(&pivot.lower) {
                other.value = other.value - pivot.value.times(*entry);
            }
        }
        if batch.points > 0 {
            point_block::substitute(rows, pivots);
        }
    }

    /// Adds what those impulses do to one side's speeds.
    #[inline(always)]
    fn spread<L: Eight>(&self, batch: &Batch<L>, rows: &[Row<L>], pivots: &[Pivot<L>], side: usize, z: &mut Speeds<L>) {
        let zero = batch.fault.constant(0);
        let mut sums =
            if batch.points > 0 { point_block::spread(rows, pivots, side) } else { [zero.mul_wide(zero); 6] };
        for (rank, index) in self.others(batch) {
            rows[index].spread(side, pivots[rank].value, &mut sums);
        }
        for (z, sum) in z.iter_mut().zip(sums) {
            *z = *z + L::narrow(sum).times(batch.shares[side]);
        }
    }

    /// The way to the root. `estimates` are the bodies' speeds if only the joints so far acted.
    #[inline(always)]
    pub fn inward<L: Eight>(
        &self,
        batch: &Batch<L>,
        rows: &[Row<L>],
        pivots: &mut [Pivot<L>],
        estimates: &mut [Octet],
        chosen: L,
    ) {
        let (token, parent) = (chosen.token(), 1 - batch.child);
        let mut z = [L::gather(token, estimates, &batch.slots[0]), L::gather(token, estimates, &batch.slots[1])];
        self.reduce(batch, rows, pivots, &z, chosen, false);
        if batch.moves {
            let z = &mut z[parent];
            if batch.points > 0 {
                point_block::pass_on(pivots, z);
            }
            for (rank, _) in self.others(batch) {
                for (z, gain) in z.iter_mut().zip(&pivots[rank].shared_gain) {
                    *z = *z + pivots[rank].value.times(*gain);
                }
            }
            L::scatter(*z, estimates, &batch.slots[parent]);
        }
    }

    /// The way back. `kicks` gathers what the joints add to each body's speeds.
    #[inline(always)]
    pub fn outward<L: Eight>(
        &self,
        batch: &Batch<L>,
        rows: &mut [Row<L>],
        pivots: &mut [Pivot<L>],
        kicks: &mut [Octet],
    ) {
        let (token, zero, parent) = (batch.fault.token(), batch.fault.constant(0), 1 - batch.child);
        let mut kick = [zero; LANES];
        if batch.moves {
            kick = L::gather(token, kicks, &batch.slots[parent]);
            for pivot in &mut pivots[..self.count] {
                let mut sum = zero.mul_wide(zero);
                for (gain, kick) in pivot.gain.iter().zip(&kick) {
                    sum = sum + gain.mul_wide(*kick);
                }
                pivot.value = pivot.value - L::narrow_by(sum, Gain::BITS);
            }
        }
        self.substitute(batch, rows, pivots);
        if batch.moves {
            self.spread(batch, rows, pivots, parent, &mut kick);
            L::scatter(kick, kicks, &batch.slots[parent]);
        }
        let mut kick = [zero; LANES];
        self.spread(batch, rows, pivots, batch.child, &mut kick);
        L::scatter(kick, kicks, &batch.slots[batch.child]);
    }

    /// One step of Gauss-Seidel for joints that close loops. If it `hurries`, it is over-relaxed.
    #[inline(always)]
    pub fn sweep<L: Eight>(
        &self,
        batch: &mut Batch<L>,
        rows: &mut [Row<L>],
        pivots: &mut [Pivot<L>],
        speeds: &mut [Octet],
        (chosen, hurries): (L, bool),
    ) {
        let token = batch.fault.token();
        let mut z = [L::gather(token, speeds, &batch.slots[0]), L::gather(token, speeds, &batch.slots[1])];
        let [linear, angular] = self.reduce(batch, rows, pivots, &z, chosen, true);
        batch.yields = [chosen.if_positive(linear, batch.yields[0]), chosen.if_positive(angular, batch.yields[1])];
        for pivot in &mut pivots[..if hurries { self.count } else { 0 }] {
            pivot.value = pivot.value.times(chosen.constant(Coefficient::of(LOOP_HASTE.1) as i32));
        }
        self.substitute(batch, rows, pivots);
        for (side, z) in z.iter_mut().enumerate().take(1 + usize::from(batch.moves)) {
            self.spread(batch, rows, pivots, side, z);
            L::scatter(*z, speeds, &batch.slots[side]);
        }
    }
}
