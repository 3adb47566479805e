//! [`Factor`](super::super::factor::Factor) in lanes, with A and L in Q28.

use alloc::vec::Vec;

use super::piece::Piece;
use super::rows::Rows;
use super::space::{Square, Vector, add, column, dot, mul, sub};
use crate::math::rsqrt_mantissa;
use crate::solver::fine::each;
use crate::solver::joints::plan::Plan;
use crate::solver::lanes::{Lanes, ONE, Row};

/// The least pivot that still has 15 bits. Its inverse root is then below 128, and is held in Q24.
pub const LEAST_PIVOT: i32 = ONE >> 13;
const INVERSE_POINT: u32 = 24;

#[derive(Clone, Copy)]
struct Diagonal<L> {
    /// First A's diagonal, less what earlier columns take from it. Then 1 / L_ii.
    on: Vector<L>,
    /// Entries (1, 0), (2, 0) and (2, 1): likewise A's, and then L's.
    off: Vector<L>,
    /// The right-hand side, as it is solved.
    value: Vector<L>,
}

#[derive(Clone)]
pub struct Cholesky<L> {
    diagonal: Vec<Diagonal<L>>,
    below: Vec<Square<L>>,
}

impl<L> Default for Cholesky<L> {
    fn default() -> Self {
        Self { diagonal: Vec::new(), below: Vec::new() }
    }
}

/// 1 / √pivot.
#[inline(always)]
fn inverse_root(pivot: i32) -> i32 {
    let pivot = pivot.max(LEAST_PIVOT) as u64;
    let half_shift = pivot.leading_zeros() / 2;
    (rsqrt_mantissa(pivot << (2 * half_shift)) >> (80 - INVERSE_POINT - half_shift)) as i32
}

#[inline(always)]
fn inverse_roots<L: Lanes>(token: L::Token, pivots: L) -> L {
    let mut row: Row = pivots.store();
    for value in &mut row {
        *value = inverse_root(*value);
    }
    L::load(token, &row)
}

#[inline(always)]
fn divide<L: Lanes>(value: L, inverse: L) -> L {
    mul(value, inverse, INVERSE_POINT)
}

impl<L: Lanes> Diagonal<L> {
    /// Gives the least of its pivots.
    #[inline(always)]
    fn factor(&mut self, token: L::Token) -> L {
        let ([first, second, third], off) = (self.on, self.off);
        let a = inverse_roots(token, first);
        let (c, d) = (divide(off[0], a), divide(off[1], a));
        let second = second - c.times(c);
        let b = inverse_roots(token, second);
        let e = divide(off[2] - d.times(c), b);
        let third = third - L::narrow(d.mul_wide(d) + e.mul_wide(e));
        (self.on, self.off) = ([a, b, inverse_roots(token, third)], [c, d, e]);
        first.min(second).min(third)
    }

    /// Solves this block of L for a right-hand side, or for a row of A below it.
    #[inline(always)]
    fn forward(&self, b: &Vector<L>) -> Vector<L> {
        let x = divide(b[0], self.on[0]);
        let y = divide(b[1] - x.times(self.off[0]), self.on[1]);
        [x, y, divide(b[2] - L::narrow(x.mul_wide(self.off[1]) + y.mul_wide(self.off[2])), self.on[2])]
    }

    #[inline(always)]
    fn backward(&self, b: &Vector<L>) -> Vector<L> {
        let z = divide(b[2], self.on[2]);
        let y = divide(b[1] - z.times(self.off[2]), self.on[1]);
        [divide(b[0] - L::narrow(z.mul_wide(self.off[1]) + y.mul_wide(self.off[0])), self.on[0]), y, z]
    }
}

/// The places of [`Diagonal::off`].
const OFF: [(usize, usize); 3] = [(1, 0), (2, 0), (2, 1)];

impl<L: Lanes> Cholesky<L> {
    /// Gives the least pivot.
    #[inline(always)]
    pub fn compute(&mut self, token: L::Token, plan: &Plan, blocks: &[Rows<L>]) -> L {
        let (zero, mut least) = ([L::splat(token, 0); 3], L::splat(token, ONE));
        self.diagonal.clear();
        for rows in blocks {
            let on = each!(|row| rows.own_coupling(token, row, row));
            let off = each!(|at| rows.own_coupling(token, OFF[at].0, OFF[at].1));
            self.diagonal.push(Diagonal { on, off, value: zero });
        }
        self.below.clear();
        self.below.resize(plan.below.len(), [zero; 3]);
        let mut updates = plan.updates.iter();
        for (index, column) in plan.columns.iter().enumerate() {
            least = least.min(self.diagonal[index].factor(token));
            for at in column.clone() {
                let (row, mut shared, mut sum) = (plan.below[at].row as usize, plan.below[at].shared, self.below[at]);
                while shared != 0 {
                    let sides = shared.trailing_zeros() as usize;
                    shared &= shared - 1;
                    let coupling = blocks[row].coupling(sides / 2 % 2, &blocks[index], sides % 2);
                    sum = each!(|i| add(&sum[i], &coupling[i]));
                }
                let lower = each!(|i| self.diagonal[index].forward(&sum[i]));
                let later = &mut self.diagonal[row];
                later.on = each!(|i| later.on[i] - L::narrow(dot(&lower[i], &lower[i])));
                later.off = each!(|i| later.off[i] - L::narrow(dot(&lower[OFF[i].0], &lower[OFF[i].1])));
                self.below[at] = lower;
                for (upper, &target) in (column.start..at).zip(&mut updates) {
                    let (upper, target) = (self.below[upper], &mut self.below[target as usize]);
                    *target = each!(|i| each!(|j| target[i][j] - L::narrow(dot(&lower[i], &upper[j]))));
                }
            }
        }
        least
    }

    /// Brings every row to its aim, in the lanes where `wanted` is above zero.
    #[inline(always)]
    pub fn solve(&mut self, token: L::Token, plan: &Plan, blocks: &[Rows<L>], pieces: &mut [Piece<L>], wanted: L) {
        for (diagonal, rows) in self.diagonal.iter_mut().zip(blocks) {
            let shortfall = rows.shortfall(pieces);
            diagonal.value = each!(|row| wanted.if_positive(shortfall[row], L::splat(token, 0)));
        }
        for (index, entries) in plan.columns.iter().enumerate() {
            let diagonal = &mut self.diagonal[index];
            let solved = diagonal.forward(&diagonal.value);
            diagonal.value = solved;
            for (below, lower) in plan.below[entries.clone()].iter().zip(&self.below[entries.clone()]) {
                let later = &mut self.diagonal[below.row as usize].value;
                *later = sub(later, &each!(|row| L::narrow(dot(&lower[row], &solved))));
            }
        }
        for (index, entries) in plan.columns.iter().enumerate().rev() {
            let mut value = self.diagonal[index].value;
            for (below, lower) in plan.below[entries.clone()].iter().zip(&self.below[entries.clone()]) {
                let later = &self.diagonal[below.row as usize].value;
                value = sub(&value, &each!(|at| L::narrow(dot(&column(lower, at), later))));
            }
            let diagonal = &mut self.diagonal[index];
            diagonal.value = diagonal.backward(&value);
            blocks[index].apply(&diagonal.value, pieces);
        }
    }

    /// A block's impulses in the last solve.
    #[inline(always)]
    pub fn impulses(&self, block: usize) -> &Vector<L> {
        &self.diagonal[block].value
    }
}
