//! Sparse Cholesky factorisation in 3×3 blocks of 64-bit integers: A = L Lᵀ, where A = G Gᵀ plus each row's give.
//!
//! Rows are scaled so that no diagonal entry of A exceeds 1, and then no entry of L does. So A is held in Q60 and L in
//! Q62 whatever the masses and levers, and a pivot of 2^-30 still has 30 bits. An inactive row gets an inverse pivot
//! of zero, which takes it out of the system. Sums wrap, which only a system beyond the stated range can make them do.

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use super::block::{Block, IMPULSE_LIMIT};
use super::plan::Plan;
use crate::math::rsqrt_mantissa;
use crate::solver::scaled::Scaled;

pub type Triple = [i64; 3];
type Square = [Triple; 3];

/// A pivot is at least 2^-36 of its row's diagonal entry. Anything less is rounding.
const PIVOT_FLOOR_BITS: u32 = 36;

#[derive(Clone, Copy, Default)]
struct Diagonal {
    /// The lower triangle: of A, and then, off the diagonal, of L.
    lower: Square,
    /// 1 / L_ii in Q32.
    inverse: Triple,
}

#[derive(Clone, Default)]
pub struct Factor {
    diagonal: Vec<Diagonal>,
    below: Vec<Square>,
}

#[inline(always)]
fn high(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> 64) as i64
}

#[inline(always)]
fn dot(a: &Triple, b: &Triple) -> i64 {
    high(a[0], b[0]).wrapping_add(high(a[1], b[1])).wrapping_add(high(a[2], b[2]))
}

/// Divides an entry of A by a pivot's root, giving an entry of L.
#[inline(always)]
fn entry(value: i64, inverse: i64) -> i64 {
    ((i128::from(value) * i128::from(inverse)) >> 30) as i64
}

/// The same for a part of the right-hand side, which saturates.
#[inline(always)]
fn divide(value: i64, inverse: i64) -> i64 {
    let quotient = (i128::from(value) * i128::from(inverse)) >> 32;
    if quotient.unsigned_abs() <= IMPULSE_LIMIT as u128 {
        quotient as i64
    } else {
        core::hint::cold_path();
        IMPULSE_LIMIT * value.signum()
    }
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

impl Diagonal {
    #[inline(always)]
    fn factor(&mut self, block: &Block) {
        let [[a, ..], [b, c, _], [d, e, f]] = self.lower;
        let root = |row: usize, pivot: i64| {
            if block.active[row] { inverse_root(pivot.max(block.response[row] >> PIVOT_FLOOR_BITS | 16)) } else { 0 }
        };
        let first = root(0, a);
        let (b, d) = (entry(b, first), entry(d, first));
        let second = root(1, c.wrapping_sub(high(b, b)));
        let e = entry(e.wrapping_sub(high(d, b)), second);
        self.inverse = [first, second, root(2, f.wrapping_sub(high(d, d)).wrapping_sub(high(e, e)))];
        (self.lower[1][0], self.lower[2][0], self.lower[2][1]) = (b, d, e);
    }

    /// Turns a row of A below this block into a row of L.
    #[inline(always)]
    fn reduce(&self, row: Triple) -> Triple {
        let x = entry(row[0], self.inverse[0]);
        let y = entry(row[1].wrapping_sub(high(x, self.lower[1][0])), self.inverse[1]);
        let rest = row[2].wrapping_sub(high(x, self.lower[2][0])).wrapping_sub(high(y, self.lower[2][1]));
        [x, y, entry(rest, self.inverse[2])]
    }

    #[inline(always)]
    fn forward(&self, b: Triple) -> Triple {
        let x = divide(b[0], self.inverse[0]);
        let y = divide(less(b[1], self.lower[1][0], x), self.inverse[1]);
        [x, y, divide(less(less(b[2], self.lower[2][0], x), self.lower[2][1], y), self.inverse[2])]
    }

    #[inline(always)]
    fn backward(&self, b: Triple) -> Triple {
        let z = divide(b[2], self.inverse[2]);
        let y = divide(less(b[1], self.lower[2][1], z), self.inverse[1]);
        [divide(less(less(b[0], self.lower[2][0], z), self.lower[1][0], y), self.inverse[0]), y, z]
    }
}

impl Factor {
    pub fn compute(&mut self, plan: &Plan, blocks: &[Block]) {
        self.diagonal.clear();
        self.diagonal.extend(blocks.iter().map(|block| Diagonal { lower: block.own_coupling(), inverse: [0; 3] }));
        self.below.clear();
        for (block, column) in blocks.iter().zip(&plan.columns) {
            let rows = plan.below[column.clone()].iter();
            self.below.extend(rows.map(|below| blocks[below.row as usize].coupling(block, below.shared)));
        }
        let mut updates = plan.updates.as_slice();
        for (index, (block, column)) in blocks.iter().zip(&plan.columns).enumerate() {
            if block.active == [false; 3] {
                self.below[column.clone()].fill(Square::default());
                updates = &updates[column.len() * column.len().saturating_sub(1) / 2..];
                continue;
            }
            self.diagonal[index].factor(block);
            let pivot = self.diagonal[index];
            for at in column.clone() {
                let [x, y, z] = self.below[at];
                let lower = [pivot.reduce(x), pivot.reduce(y), pivot.reduce(z)];
                self.below[at] = lower;
                let diagonal = &mut self.diagonal[plan.below[at].row as usize].lower;
                for (i, j) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)] {
                    diagonal[i][j] = diagonal[i][j].wrapping_sub(dot(&lower[i], &lower[j]));
                }
                let targets;
                (targets, updates) = updates.split_at(at - column.start);
                for (upper, &target) in (column.start..at).zip(targets) {
                    let (upper, target) = (self.below[upper], &mut self.below[target as usize]);
                    *target = from_fn(|i| from_fn(|j| target[i][j].wrapping_sub(dot(&lower[i], &upper[j]))));
                }
            }
        }
    }

    #[inline(always)]
    fn forward(&self, plan: &Plan, index: usize, values: &mut [Triple]) -> Triple {
        let (solved, column) = (self.diagonal[index].forward(values[index]), &plan.columns[index]);
        values[index] = solved;
        for (below, lower) in plan.below[column.clone()].iter().zip(&self.below[column.clone()]) {
            let value = &mut values[below.row as usize];
            *value = from_fn(|row| value[row].wrapping_sub(dot(&lower[row], &solved) << 2));
        }
        solved
    }

    /// Replaces one layer's part of `values` with A⁻¹ times it.
    pub fn solve(&self, plan: &Plan, layer: Range<usize>, values: &mut [Triple]) {
        for index in layer.clone() {
            self.forward(plan, index, values);
        }
        for index in layer.rev() {
            let (mut value, column) = (values[index], &plan.columns[index]);
            for (below, [x, y, z]) in plan.below[column.clone()].iter().zip(&self.below[column.clone()]) {
                let solved = &values[below.row as usize];
                value = from_fn(|row| value[row].wrapping_sub(dot(&[x[row], y[row], z[row]], solved) << 2));
            }
            values[index] = self.diagonal[index].backward(value);
        }
    }

    /// The impulse that one unit of speed takes on a row while all other active rows hold: (A⁻¹)_ii = |L⁻¹ e_i|².
    pub fn inertia(&self, plan: &Plan, mut index: usize, row: usize, values: &mut [Triple]) -> Scaled {
        const UNIT_BITS: i32 = 28;
        values[index..].fill([0; 3]);
        values[index][row] = 1 << UNIT_BITS;
        let mut sum = Scaled::default();
        loop {
            for part in self.forward(plan, index, values) {
                let part = Scaled::new(part.unsigned_abs(), -UNIT_BITS);
                sum = sum + part * part;
            }
            // Only a block's ancestors in the elimination tree are reached.
            match plan.below[plan.columns[index].clone()].first() {
                Some(parent) => index = parent.row as usize,
                None => return sum,
            }
        }
    }
}
