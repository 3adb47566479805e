//! [`Lanes`] in two 128-bit registers. `quad` is the target's instructions for four lanes: NEON or SIMD128.

use core::ops::{Add, Sub};

use fearless_simd::i32x4;
use fearless_simd::prelude::*;

use super::super::lanes::{Eight, LANES, Lanes, Octet};
use super::quad::{self, Four, Two};
pub use super::quad::{NAME, Token, detect};

#[derive(Clone, Copy)]
pub struct Narrow([Four; 2], Token);

#[derive(Clone, Copy)]
pub struct Wide([Two; 4], Token);

/// Applies one of `quad`'s functions to the listed registers of two operands.
macro_rules! each {
    ($function:ident, $a:ident, $b:ident, $($index:literal)*) => {
        Self([$(quad::$function($a.1, $a.0[$index], $b.0[$index])),*], $a.1)
    };
}

macro_rules! operator {
    ($op:ident, $method:ident, $ty:ident, $function:ident, $($index:literal)*) => {
        impl $op for $ty {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!($function, self, other, $($index)*)
            }
        }
    };
}

operator!(Add, add, Narrow, add, 0 1);
operator!(Sub, sub, Narrow, sub, 0 1);
operator!(Add, add, Wide, add_wide, 0 1 2 3);
operator!(Sub, sub, Wide, sub_wide, 0 1 2 3);

impl Lanes for Narrow {
    type Token = Token;
    type Wide = Wide;

    #[inline(always)]
    fn load(token: Token, &[a, b, c, d, e, f, g, h]: &Octet) -> Self {
        Self([i32x4::simd_from(token, [a, b, c, d]).into(), i32x4::simd_from(token, [e, f, g, h]).into()], token)
    }

    #[inline(always)]
    fn store(self) -> Octet {
        let [a, b, c, d] = i32x4::simd_from(self.1, self.0[0]).into();
        let [e, f, g, h] = i32x4::simd_from(self.1, self.0[1]).into();
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn token(self) -> Token {
        self.1
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        each!(min, self, other, 0 1)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        each!(max, self, other, 0 1)
    }

    #[inline(always)]
    fn mul_wide(self, other: Self) -> Wide {
        let [a, b] = quad::mul_wide(self.1, self.0[0], other.0[0]);
        let [c, d] = quad::mul_wide(self.1, self.0[1], other.0[1]);
        Wide([a, b, c, d], self.1)
    }

    #[inline(always)]
    fn narrow_by(Wide([a, b, c, d], token): Wide, bits: u32) -> Self {
        Self([quad::narrow(token, a, b, bits), quad::narrow(token, c, d, bits)], token)
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        let low = quad::if_positive(self.1, self.0[0], then.0[0], otherwise.0[0]);
        Self([low, quad::if_positive(self.1, self.0[1], then.0[1], otherwise.0[1])], self.1)
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        quad::positive_lanes(self.1, self.0[0]) | quad::positive_lanes(self.1, self.0[1]) << 4
    }
}

impl Eight for Narrow {
    /// The whole build already has the instructions.
    #[inline(never)]
    fn enable<R>(_: Token, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let ([a, b, c, d], [e, f, g, h]) = (columns(&rows, 0), columns(&rows, 1));
        [a, b, c, d, e, f, g, h]
    }
}

/// The four columns that lie in one half of the rows.
#[inline(always)]
fn columns([a, b, c, d, e, f, g, h]: &[Narrow; LANES], half: usize) -> [Narrow; 4] {
    let token = a.1;
    let [a, b, c, d] = transpose_four(token, [a.0[half], b.0[half], c.0[half], d.0[half]]);
    let [e, f, g, h] = transpose_four(token, [e.0[half], f.0[half], g.0[half], h.0[half]]);
    [Narrow([a, e], token), Narrow([b, f], token), Narrow([c, g], token), Narrow([d, h], token)]
}

#[inline(always)]
fn transpose_four(token: Token, [a, b, c, d]: [Four; 4]) -> [Four; 4] {
    let (even, odd) = (quad::zip(token, a, c), quad::zip(token, b, d));
    let ([a, b], [c, d]) = (quad::zip(token, even[0], odd[0]), quad::zip(token, even[1], odd[1]));
    [a, b, c, d]
}
