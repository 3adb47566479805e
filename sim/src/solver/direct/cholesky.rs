//! Sparse Cholesky factorisation in 6 × 6 blocks of 64-bit integers, one block for each body: H = L Lᵀ.
//!
//! No diagonal entry of H exceeds 1, and then no entry of L does. So H is a [`Hessian`] and L a [`Unit`] whatever the
//! masses and levers, and a pivot of 2⁻⁴⁰ still has 20 bits. A block that no active row has touched is passed over.

use alloc::vec::Vec;

use super::ordering::Ordering;
use crate::math::fine::high;
use crate::math::rsqrt_mantissa;
use crate::solver::num::format::{Format, Hessian, Unit, product};

pub type Six = [i64; 6];
/// By rows. Of one on the diagonal, only the lower triangle is used.
pub type Block = [Six; 6];
/// A [`Unit`] times a speed, with nothing dropped.
pub type Sums = [i128; 6];

#[derive(Clone, Default)]
pub struct Matrix {
    pub diagonal: Vec<Block>,
    /// With how many rows or products each has had. With none it is zero.
    pub below: Vec<(u32, Block)>,
}

/// 1 / L_ii: a [`Unit`] times 2^`shift`.
#[derive(Clone, Copy, Default)]
struct Inverse {
    mantissa: i64,
    shift: u32,
}

#[derive(Clone, Default)]
pub struct Factor {
    lower: Matrix,
    inverses: Vec<[Inverse; 6]>,
}

impl Matrix {
    pub fn reset(&mut self, ordering: &Ordering) {
        self.diagonal.clear();
        self.diagonal.resize(ordering.order.len(), Block::default());
        self.below.clear();
        self.below.resize(ordering.rows.len(), Default::default());
    }
}

impl Inverse {
    /// Any error here acts as added mass, of that share of the stiffest row. So it takes a Newton step to full precision.
    #[inline(always)]
    fn root_of(pivot: i64) -> Self {
        let half_shift = (pivot as u64).leading_zeros() / 2;
        let filled = (pivot as u64) << (2 * half_shift);
        let rough = (rsqrt_mantissa(filled) >> 1) as i64;
        let lacking = Unit::ONE / 16 - high((filled >> 2) as i64, product::<Unit, Unit, Unit>(rough, rough));
        Self { mantissa: rough + high(rough, lacking << 5), shift: half_shift.saturating_sub(1) }
    }

    /// From a [`Hessian`] to a [`Unit`].
    #[inline(always)]
    fn entry(self, value: i64) -> i64 {
        product::<Hessian, Unit, Unit>(value << self.shift, self.mantissa)
    }

    #[inline(always)]
    fn value(self, sum: i128) -> i64 {
        product::<Unit, Unit, Unit>((sum >> ((Unit::BITS - self.shift) % 64)) as i64, self.mantissa)
    }
}

/// The sum of the products of the first `count` [`Unit`]s, as a [`Hessian`].
#[inline(always)]
fn dot(a: &Six, b: &Six, count: usize) -> i64 {
    (0..count).fold(0, |sum: i64, at| sum.wrapping_add(high(a[at], b[at])))
}

#[inline(always)]
fn less(sum: i128, entry: i64, value: i64) -> i128 {
    sum.wrapping_sub(i128::from(entry) * i128::from(value))
}

/// Repeats `$body` with `$index` a constant from 0 to 5.
macro_rules! six {
    (|$index:ident| $body:expr) => {
        six!($index $body; 0 1 2 3 4 5)
    };
    (reversed |$index:ident| $body:expr) => {
        six!($index $body; 5 4 3 2 1 0)
    };
    ($index:ident $body:expr; $($value:literal)*) => {{
        $({
            let $index: usize = $value;
            $body;
        })*
    }};
}

impl Factor {
    /// Factors `matrix` plus `added` down its diagonal. No pivot is taken as less than `least`.
    pub fn compute(&mut self, ordering: &Ordering, matrix: &Matrix, added: impl Fn(usize) -> Six, least: i64) {
        let Self { lower: Matrix { diagonal, below }, inverses } = self;
        diagonal.clone_from(&matrix.diagonal);
        below.clone_from(&matrix.below);
        inverses.resize(diagonal.len(), Default::default());
        let mut updates = ordering.updates.as_slice();
        for (rank, inverses) in inverses.iter_mut().enumerate() {
            let ((done, later), added) = (diagonal.split_at_mut(rank + 1), added(rank));
            let (pivot, column) = (&mut done[rank], ordering.column(rank));
            six!(|j| {
                let own = pivot[j];
                inverses[j] =
                    Inverse::root_of(own[j].wrapping_add(added[j]).wrapping_sub(dot(&own, &own, j)).max(least));
                pivot[j + 1..]
                    .iter_mut()
                    .for_each(|row| row[j] = inverses[j].entry(row[j].wrapping_sub(dot(row, &own, j))));
            });
            let (sources, rest) = below.split_at_mut(column.end);
            for at in column.clone() {
                let targets = updates.split_off(..at - column.start).unwrap_or_default();
                let (earlier, [(1.., block), ..]) = sources[column.start..].split_at_mut(at - column.start) else {
                    continue;
                };
                for row in &mut *block {
                    six!(|j| row[j] = inverses[j].entry(row[j].wrapping_sub(dot(row, &pivot[j], j))));
                }
                let own = &mut later[ordering.rows[at] as usize - rank - 1];
                six!(|i| (0..=i).for_each(|j| own[i][j] = own[i][j].wrapping_sub(dot(&block[i], &block[j], 6))));
                for ((_, upper), &target) in earlier.iter().zip(targets).filter(|((used, _), _)| *used > 0) {
                    let (used, target) = &mut rest[target as usize - column.end];
                    *used += 1;
                    for (entries, row) in target.iter_mut().zip(&*block) {
                        six!(|j| entries[j] = entries[j].wrapping_sub(dot(row, &upper[j], 6)));
                    }
                }
            }
        }
    }

    /// Solves L y = b. It uses `sums`, which hold b, up.
    pub fn forward(&self, ordering: &Ordering, sums: &mut [Sums], y: &mut [Six]) {
        for (rank, y) in y.iter_mut().enumerate() {
            let (own, inverses, given) = (&self.lower.diagonal[rank], &self.inverses[rank], sums[rank]);
            six!(|i| y[i] = inverses[i].value((0..i).fold(given[i], |sum, j| less(sum, own[i][j], y[j]))));
            for at in ordering.column(rank) {
                let (1.., block) = &self.lower.below[at] else { continue };
                for (sum, row) in sums[ordering.rows[at] as usize].iter_mut().zip(block) {
                    *sum = (0..6).fold(*sum, |sum, j| less(sum, row[j], y[j]));
                }
            }
        }
    }

    /// Solves Lᵀ x = y, in place.
    pub fn backward(&self, ordering: &Ordering, x: &mut [Six]) {
        for rank in (0..x.len()).rev() {
            let mut sums = x[rank].map(|y| i128::from(y) << Unit::BITS);
            for at in ordering.column(rank) {
                let ((1.., block), later) = (&self.lower.below[at], &x[ordering.rows[at] as usize]) else { continue };
                six!(|j| sums[j] = (0..6).fold(sums[j], |sum, i| less(sum, block[i][j], later[i])));
            }
            let (own, inverses, x) = (&self.lower.diagonal[rank], &self.inverses[rank], &mut x[rank]);
            six!(
                reversed | j | x[j] = inverses[j].value((j + 1..6).fold(sums[j], |sum, i| less(sum, own[i][j], x[i])))
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inverse_root_is_right_to_the_last_few_bits() {
        for root in [3_i64, 1000, 123_457, 700_000_001, (1 << 30) - 1] {
            // The square of a Q30 number is in Q60, and dividing it by its root gives the number back.
            let back = Inverse::root_of(root * root).entry(root * root);
            assert!((back - (root << 32)).abs() <= (root >> 24) + 2, "{root}: {back}");
        }
    }
}
