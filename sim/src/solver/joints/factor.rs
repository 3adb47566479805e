//! Sparse Cholesky factorisation in 3×3 blocks of 64-bit integers: A = L Lᵀ, where A = G Gᵀ plus each row's give.
//!
//! Rows are scaled so that no diagonal entry of A exceeds 1, and then no entry of L does. So A is held in Q60 and L in
//! Q62 whatever the masses and levers, and a pivot of 2^-30 still has 30 bits. An inactive row gets an inverse pivot
//! of zero, which takes it out of the system, and a block with no active row is passed over.

use alloc::vec::Vec;
use core::ops::Range;

use super::block::Block;
use super::part::Part;
use super::plan::Plan;
use crate::math::rsqrt_mantissa;
use crate::solver::fine::{Triple, dot, each, high};
use crate::solver::scaled::Scaled;

type Square = [Triple; 3];

/// A pivot is at least 2^-36 of its row's diagonal entry. Anything less is rounding.
const PIVOT_FLOOR_BITS: u32 = 36;

#[derive(Clone, Copy, Default)]
struct Diagonal {
    /// First what earlier columns take from A's diagonal. Then 1 / L_ii, in Q32.
    on: Triple,
    /// Entries (1, 0), (2, 0) and (2, 1): first what earlier columns take from A's, and then L's.
    off: Triple,
    /// The right-hand side, as it is solved.
    value: Triple,
    live: bool,
}

#[derive(Clone, Default)]
pub struct Factor {
    diagonal: Vec<Diagonal>,
    below: Vec<Square>,
}

/// Divides an entry of A by a pivot's root, giving an entry of L.
#[inline(always)]
fn entry(value: i64, inverse: i64) -> i64 {
    ((i128::from(value) * i128::from(inverse)) >> 30) as i64
}

/// The same for a part of the right-hand side.
#[inline(always)]
fn divide(value: i64, inverse: i64) -> i64 {
    ((i128::from(value) * i128::from(inverse)) >> 32) as i64
}

/// `value` less an entry of L times `other`.
#[inline(always)]
fn less(value: i64, entry: i64, other: i64) -> i64 {
    value.wrapping_sub(high(entry, other) << 2)
}

/// From Q60 to Q32, rounding down, so that what is left to factor stays positive.
#[inline(always)]
fn inverse_root(pivot: i64) -> i64 {
    let half_shift = (pivot as u64).leading_zeros() / 2;
    (rsqrt_mantissa((pivot as u64) << (2 * half_shift)) >> (32 - half_shift)) as i64
}

/// Takes `lower` times `upper`ᵀ from the active rows of `target`.
#[inline(never)]
fn subtract(target: &mut Square, active: [bool; 3], lower: &Square, upper: &Square) {
    for i in (0..3).filter(|&i| active[i]) {
        target[i] = each!(|j| target[i][j].wrapping_sub(dot(&lower[i], &upper[j])));
    }
}

impl Diagonal {
    #[inline(never)]
    fn factor(&mut self, block: &Block) {
        let (taken, taken_off) = (core::mem::take(&mut self.on), core::mem::take(&mut self.off));
        macro_rules! root {
            ($row:literal, $taken:expr) => {{
                let response = block.response($row);
                let pivot = (response + block.give[$row]).wrapping_sub(taken[$row]).wrapping_sub($taken);
                self.on[$row] = inverse_root(pivot.max(response >> PIVOT_FLOOR_BITS | 16));
            }};
        }
        if block.active[0] {
            root!(0, 0);
        }
        if block.active[1] {
            self.off[0] = entry(block.own_coupling(1, 0).wrapping_sub(taken_off[0]), self.on[0]);
            root!(1, high(self.off[0], self.off[0]));
        }
        if block.active[2] {
            let d = entry(block.own_coupling(2, 0).wrapping_sub(taken_off[1]), self.on[0]);
            let e = entry(
                block.own_coupling(2, 1).wrapping_sub(taken_off[2]).wrapping_sub(high(d, self.off[0])),
                self.on[1],
            );
            (self.off[1], self.off[2]) = (d, e);
            root!(2, high(d, d).wrapping_add(high(e, e)));
        }
    }

    /// Turns the block of A where `rows` meets this `column` into L's, and takes its square from their `diagonal`.
    #[inline(never)]
    fn eliminate(&self, column: &Block, rows: &Block, shared: u8, lower: &mut Square, diagonal: &mut Self) {
        macro_rules! row {
            ($i:literal, $($earlier:literal => $pair:literal),*) => {
                if rows.active[$i] {
                    let mut sum = lower[$i];
                    rows.couple($i, column, shared, &mut sum);
                    let row = self.reduce(&sum);
                    lower[$i] = row;
                    diagonal.on[$i] = diagonal.on[$i].wrapping_add(dot(&row, &row));
                    $(diagonal.off[$pair] = diagonal.off[$pair].wrapping_add(dot(&row, &lower[$earlier]));)*
                }
            };
        }
        row!(0,);
        row!(1, 0 => 0);
        row!(2, 0 => 1, 1 => 2);
    }

    /// Turns a row of A below this block into a row of L.
    #[inline(always)]
    fn reduce(&self, row: &Triple) -> Triple {
        let x = entry(row[0], self.on[0]);
        let y = entry(row[1].wrapping_sub(high(x, self.off[0])), self.on[1]);
        [x, y, entry(row[2].wrapping_sub(high(x, self.off[1])).wrapping_sub(high(y, self.off[2])), self.on[2])]
    }

    #[inline(always)]
    fn forward(&self, b: &Triple) -> Triple {
        let x = divide(b[0], self.on[0]);
        let y = divide(less(b[1], self.off[0], x), self.on[1]);
        [x, y, divide(less(less(b[2], self.off[1], x), self.off[2], y), self.on[2])]
    }

    #[inline(always)]
    fn backward(&self, b: &Triple) -> Triple {
        let z = divide(b[2], self.on[2]);
        let y = divide(less(b[1], self.off[2], z), self.on[1]);
        [divide(less(less(b[0], self.off[1], z), self.off[0], y), self.on[0]), y, z]
    }
}

impl Factor {
    /// Each column of A is formed as it is reached.
    pub fn compute(&mut self, plan: &Plan, blocks: &[Block]) {
        self.diagonal.clear();
        self.diagonal.extend(blocks.iter().map(|block| Diagonal { live: block.is_live(), ..Diagonal::default() }));
        self.below.clear();
        self.below.resize(plan.below.len(), Square::default());
        let mut updates = plan.updates.as_slice();
        for (index, (block, column)) in blocks.iter().zip(&plan.columns).enumerate() {
            if !block.is_live() {
                updates = &updates[column.len() * column.len().saturating_sub(1) / 2..];
                continue;
            }
            let (done, later) = self.diagonal.split_at_mut(index + 1);
            let pivot = &mut done[index];
            pivot.factor(block);
            for at in column.clone() {
                let (below, targets) = (plan.below[at], updates.split_off(..at - column.start).unwrap_or_default());
                let (rows, diagonal) = (&blocks[below.row as usize], &mut later[below.row as usize - index - 1]);
                if diagonal.live {
                    pivot.eliminate(block, rows, below.shared, &mut self.below[at], diagonal);
                    for (upper, &target) in (column.start..at).zip(targets) {
                        if later[plan.below[upper].row as usize - index - 1].live {
                            let (sources, rest) = self.below.split_at_mut(column.end);
                            subtract(
                                &mut rest[target as usize - column.end],
                                rows.active,
                                &sources[at],
                                &sources[upper],
                            );
                        }
                    }
                }
            }
        }
    }

    /// Solves a block's part of L w = b, given its part of b. Its `value` holds what earlier blocks take from that.
    #[inline(always)]
    fn forward(&mut self, plan: &Plan, index: usize, given: &Triple) -> Triple {
        let (diagonal, column) = (&mut self.diagonal[index], plan.columns[index].clone());
        let solved = diagonal.forward(&each!(|row| given[row].wrapping_sub(diagonal.value[row] << 2)));
        diagonal.value = solved;
        for (below, lower) in plan.below[column.clone()].iter().zip(&self.below[column]) {
            let later = &mut self.diagonal[below.row as usize];
            if later.live {
                later.value = each!(|row| later.value[row].wrapping_add(dot(&lower[row], &solved)));
            }
        }
        solved
    }

    /// Brings every active row of one layer to its target.
    pub fn solve(&mut self, plan: &Plan, layer: Range<usize>, blocks: &mut [Block], parts: &mut [Part]) {
        self.diagonal[layer.clone()].iter_mut().for_each(|diagonal| diagonal.value = [0; 3]);
        for (index, block) in layer.clone().zip(&blocks[layer.clone()]).filter(|(_, block)| block.is_live()) {
            self.forward(plan, index, &block.shortfall(parts));
        }
        for (index, block) in layer.clone().zip(&mut blocks[layer]).rev().filter(|(_, block)| block.is_live()) {
            let (mut value, column) = (self.diagonal[index].value, plan.columns[index].clone());
            for (below, lower) in plan.below[column.clone()].iter().zip(&self.below[column]) {
                let later = &self.diagonal[below.row as usize];
                if later.live {
                    value = each!(|at| value[at].wrapping_sub(dot(&each!(|row| lower[row][at]), &later.value) << 2));
                }
            }
            let diagonal = &mut self.diagonal[index];
            diagonal.value = diagonal.backward(&value);
            block.apply(&diagonal.value, parts);
        }
    }

    /// The impulse that one unit of speed takes on a row while all other active rows hold: (A⁻¹)_ii = |L⁻¹ e_i|².
    pub fn inertia(&mut self, plan: &Plan, mut index: usize, row: usize) -> Scaled {
        const UNIT_BITS: i32 = 28;
        self.diagonal[index..].iter_mut().for_each(|diagonal| diagonal.value = [0; 3]);
        let (mut given, mut sum) = (each!(|at| i64::from(at == row) << UNIT_BITS), Scaled::default());
        loop {
            if self.diagonal[index].live {
                let solved = self.forward(plan, index, &core::mem::take(&mut given));
                sum = sum + solved.into_iter().map(|part| Scaled::new(part.unsigned_abs(), -UNIT_BITS).squared()).sum();
            }
            // Only a block's ancestors in the elimination tree are reached.
            match plan.below[plan.columns[index].clone()].first() {
                Some(parent) => index = parent.row as usize,
                None => return sum,
            }
        }
    }
}
