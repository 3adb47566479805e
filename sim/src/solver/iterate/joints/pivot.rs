//! What [`elimination`](super::elimination) works on: a body's mobility P, and one row's part of the factor.

use alloc::vec::Vec;

use super::row::Row;
use crate::constants::LOOP_COMPLIANCE;
use crate::math::fine::each;
use crate::math::rsqrt_mantissa;
use crate::solver::joint::{Jacobian, MAX_ROWS};
use crate::solver::num::format::{Coefficient, Format, Gain, InverseRoot, excess};
use crate::solver::num::lanes::{Eight, LANES, Lanes, ONE, Octet};

/// The least pivot that still has 15 bits. Its inverse root is then below 128.
pub const LEAST_PIVOT: i32 = ONE >> 13;

/// The lower triangle of each slot's mobility, row by row, in three octets.
pub type Mobilities = [Vec<Octet>; 3];
pub const IDENTITY: [Octet; 3] =
    [[ONE, 0, ONE, 0, 0, ONE, 0, 0], [0, ONE, 0, 0, 0, 0, ONE, 0], [0, 0, 0, 0, ONE, 0, 0, 0]];

/// [`each`] for a body's six speeds.
macro_rules! each_of_six {
    (|$index:ident| $value:expr) => {{
        let ([a, b, c], [d, e, f]) = (
            each!(|$index| $value),
            each!(|axis| {
                let $index = 3 + axis;
                $value
            }),
        );
        [a, b, c, d, e, f]
    }};
}
pub(super) use each_of_six;

/// The same triangle, for eight bodies.
pub struct Mobility<L>([[L; LANES]; 3]);

/// Where the entry (i, j) of a symmetric matrix is, in its lower triangle.
#[inline(always)]
pub const fn triangle(i: usize, j: usize) -> usize {
    if i < j { j * (j + 1) / 2 + i } else { i * (i + 1) / 2 + j }
}

impl<L: Eight> Mobility<L> {
    #[inline(always)]
    pub fn identity(zero: L) -> Self {
        let mut entries = [[zero; LANES]; 3];
        each_of_six!(|at| entries.as_flattened_mut()[triangle(at, at)] = zero.constant(ONE));
        Self(entries)
    }

    #[inline(always)]
    pub fn gather(token: L::Token, mobilities: &Mobilities, slots: &[u32; LANES]) -> Self {
        Self(each!(|third| L::gather(token, &mobilities[third], slots)))
    }

    #[inline(always)]
    pub fn scatter(&self, mobilities: &mut Mobilities, slots: &[u32; LANES]) {
        each!(|third| L::scatter(self.0[third], &mut mobilities[third], slots));
    }

    #[inline(always)]
    pub fn get(&self, i: usize, j: usize) -> L {
        self.0.as_flattened()[triangle(i, j)]
    }

    /// A column's product with the three parts of `g` that start at `first`.
    #[inline(always)]
    pub fn times(&self, g: &[L; 6], first: usize, column: usize) -> L::Wide {
        let [x, y, z] = each!(|axis| g[first + axis].mul_wide(self.get(first + axis, column)));
        x + y + z
    }

    /// g P, for one side of a row that is not a point's.
    #[inline(always)]
    pub fn answer(&self, row: &Row<L>, side: usize) -> [L; 6] {
        let g = &row.g[side];
        if row.kind.jacobian == Jacobian::Angular {
            each_of_six!(|column| L::narrow(self.times(g, 3, column)))
        } else {
            each_of_six!(|column| L::narrow(self.times(g, 0, column) + self.times(g, 3, column)))
        }
    }

    /// P −= s Wᵀ W, for some rows of s W and of W.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self, shared: [&[L; 6]; N], gains: [&[L; 6]; N]) {
        each_of_six!(|i| each_of_six!(|j| if j <= i {
            let mut sum = shared[0][i].mul_wide(gains[0][j]);
            for row in 1..N {
                sum = sum + shared[row][i].mul_wide(gains[row][j]);
            }
            self.0.as_flattened_mut()[triangle(i, j)] = self.get(i, j) - L::narrow_by(sum, Gain::BITS);
        }));
    }
}

#[derive(Clone, Copy)]
pub struct Pivot<L> {
    /// Its row of W, and that times the parent's share.
    pub gain: [L; 6],
    pub shared_gain: [L; 6],
    /// Its part of y, and then of p.
    pub value: L,
    /// Its row of L: the inverse of the diagonal, and the entries before that, by the rank of their rows.
    pub inverse: L,
    pub lower: [L; MAX_ROWS - 1],
}

#[inline(always)]
pub fn inverse_roots<L: Lanes>(pivots: L) -> L {
    let mut values = pivots.max(pivots.constant(LEAST_PIVOT)).store();
    for value in &mut values {
        let half_shift = (*value as u64).leading_zeros() / 2;
        let inverse = rsqrt_mantissa((*value as u64) << (2 * half_shift));
        *value = (inverse >> (94 - Coefficient::BITS / 2 - InverseRoot::BITS - half_shift)) as i32;
    }
    L::load(pivots.token(), &values)
}

/// For a row of a joint that closes a loop, from its diagonal in S.
#[inline(always)]
pub fn loop_compliance<L: Lanes>(diagonal: L) -> L {
    diagonal.times(diagonal.constant(Coefficient::of(LOOP_COMPLIANCE) as i32))
}

/// An entry of W, from what the earlier rows left of g P.
#[inline(always)]
pub fn gain<L: Lanes>(left: L, inverse: L) -> L {
    L::narrow_by(left.mul_wide(inverse), const { excess::<Coefficient, InverseRoot, Gain>() })
}

impl<L: Lanes> Pivot<L> {
    #[inline(always)]
    pub fn new(zero: L) -> Self {
        Self { lower: [zero; MAX_ROWS - 1], inverse: zero, gain: [zero; 6], shared_gain: [zero; 6], value: zero }
    }

    /// Turns its row of S into its row of L, and gives the square of the diagonal.
    #[inline(always)]
    pub fn decompose(&mut self, earlier: &[Self], row: &Row<L>) -> L {
        let zero = self.value.constant(0);
        let mut taken = zero.mul_wide(zero);
        for (at, other) in earlier.iter().enumerate() {
            let mut sum = zero.mul_wide(zero);
            for (mine, theirs) in self.lower[..at].iter().zip(&other.lower) {
                sum = sum + mine.mul_wide(*theirs);
            }
            self.lower[at] = (self.lower[at] - L::narrow(sum)).scaled::<InverseRoot>(other.inverse);
            taken = taken + self.lower[at].mul_wide(self.lower[at]);
        }
        let diagonal = self.inverse + row.compliance - L::narrow(taken);
        self.inverse = row.active.if_positive(inverse_roots(diagonal), zero);
        diagonal
    }

    /// Turns its g P into its row of W.
    #[inline(always)]
    pub fn find_gain(&mut self, earlier: &[Self], share: L) {
        let zero = share.constant(0);
        let mut sums = [zero.mul_wide(zero); 6];
        for (entry, other) in self.lower.iter().zip(earlier) {
            sums = each_of_six!(|part| sums[part] + entry.mul_wide(other.gain[part]));
        }
        self.gain = each_of_six!(|part| gain(self.gain[part] - L::narrow_by(sums[part], Gain::BITS), self.inverse));
        self.shared_gain = each_of_six!(|part| self.gain[part].scaled::<Gain>(share));
    }
}
