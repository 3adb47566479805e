//! [`Lanes`] in AVX2. Its widening multiply reads alternate lanes, so products are kept as an even and an odd half.

#[cfg(target_arch = "x86")]
use core::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use core::arch::x86_64::*;
use core::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Level, i32x8};

use super::super::lanes::{Eight, LANES, Lanes, Octet};

pub const NAME: &str = "avx2";

pub type Token = Avx2;

pub fn detect(level: Level) -> Option<Token> {
    level.as_avx2()
}

#[derive(Clone, Copy)]
pub struct Narrow(__m256i, Avx2);

#[derive(Clone, Copy)]
pub struct Wide([__m256i; 2], Avx2);

/// Evaluates `$body` where AVX2 intrinsics are safe to call.
macro_rules! with_avx2 {
    ($token:expr, ($($name:ident: $ty:ty = $value:expr),*) -> $result:ty $body:block) => {{
        fearless_simd::kernel!(
            #[inline(always)]
            fn run(_token: Avx2, $($name: $ty),*) -> $result { $body }
        );
        run($token, $($value),*)
    }};
}

/// It needs only SSE, and so is inlined into code that is not compiled for AVX2.
#[inline(always)]
pub fn prefetch(start: *const i8, bytes: usize) {
    fearless_simd::kernel!(
        #[inline(always)]
        fn line(_token: Sse2, at: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(at);
        }
    );
    if let Some(token) = Level::baseline().as_sse2() {
        for at in 0..bytes.div_ceil(64) {
            line(token, start.wrapping_add(64 * at));
        }
        if bytes > 8 {
            line(token, start.wrapping_add(bytes - 1));
        }
    }
}

macro_rules! binary {
    ($token:expr, $intrinsic:ident, $a:expr, $b:expr) => {
        with_avx2!($token, (a: __m256i = $a, b: __m256i = $b) -> __m256i { $intrinsic(a, b) })
    };
}

macro_rules! operator {
    ($op:ident, $method:ident, $narrow:ident, $wide:ident) => {
        impl $op for Narrow {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(binary!(self.1, $narrow, self.0, other.0), self.1)
            }
        }

        impl $op for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let even = binary!(self.1, $wide, self.0[0], other.0[0]);
                Self([even, binary!(self.1, $wide, self.0[1], other.0[1])], self.1)
            }
        }
    };
}

operator!(Add, add, _mm256_add_epi32, _mm256_add_epi64);
operator!(Sub, sub, _mm256_sub_epi32, _mm256_sub_epi64);

impl Lanes for Narrow {
    type Token = Avx2;
    type Wide = Wide;

    #[inline(always)]
    fn load(token: Avx2, row: &Octet) -> Self {
        Self(i32x8::simd_from(token, *row).into(), token)
    }

    #[inline(always)]
    fn store(self) -> Octet {
        i32x8::simd_from(self.1, self.0).into()
    }

    #[inline(always)]
    fn token(self) -> Avx2 {
        self.1
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(binary!(self.1, _mm256_min_epi32, self.0, other.0), self.1)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(binary!(self.1, _mm256_max_epi32, self.0, other.0), self.1)
    }

    #[inline(always)]
    fn mul_wide(self, other: Self) -> Wide {
        let halves = with_avx2!(self.1, (a: __m256i = self.0, b: __m256i = other.0) -> [__m256i; 2] {
            const ODD: i32 = 0b11_11_01_01;
            [_mm256_mul_epi32(a, b), _mm256_mul_epi32(_mm256_shuffle_epi32::<ODD>(a), _mm256_shuffle_epi32::<ODD>(b))]
        });
        Wide(halves, self.1)
    }

    #[inline(always)]
    fn narrow_by(Wide([even, odd], token): Wide, bits: u32) -> Self {
        let lanes = with_avx2!(token, (even: __m256i = even, odd: __m256i = odd, bits: i32 = bits as i32) -> __m256i {
            let half = _mm256_set1_epi64x(1 << (bits - 1));
            let even = _mm256_srl_epi64(_mm256_add_epi64(even, half), _mm_cvtsi32_si128(bits));
            let odd = _mm256_sll_epi64(_mm256_add_epi64(odd, half), _mm_cvtsi32_si128(32 - bits));
            _mm256_blend_epi32::<0b1010_1010>(even, odd)
        });
        Self(lanes, token)
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        let lanes = with_avx2!(self.1, (a: __m256i = self.0, b: __m256i = then.0, c: __m256i = otherwise.0) -> __m256i {
            _mm256_blendv_epi8(c, b, _mm256_cmpgt_epi32(a, _mm256_setzero_si256()))
        });
        Self(lanes, self.1)
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        with_avx2!(self.1, (a: __m256i = self.0) -> u32 {
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(a, _mm256_setzero_si256()))) as u32
        })
    }
}

impl Eight for Narrow {
    #[inline(always)]
    fn enable<R>(token: Avx2, work: impl FnOnce() -> R) -> R {
        token.vectorize(work)
    }

    #[inline(always)]
    fn transpose([a, b, c, d, e, f, g, h]: [Self; LANES]) -> [Self; LANES] {
        let token = a.1;
        // Transposes each 128-bit half of four rows.
        macro_rules! quarter {
            ($a:ident, $b:ident, $c:ident, $d:ident) => {{
                let low = [
                    binary!(token, _mm256_unpacklo_epi32, $a.0, $b.0),
                    binary!(token, _mm256_unpacklo_epi32, $c.0, $d.0),
                ];
                let high = [
                    binary!(token, _mm256_unpackhi_epi32, $a.0, $b.0),
                    binary!(token, _mm256_unpackhi_epi32, $c.0, $d.0),
                ];
                [
                    binary!(token, _mm256_unpacklo_epi64, low[0], low[1]),
                    binary!(token, _mm256_unpackhi_epi64, low[0], low[1]),
                    binary!(token, _mm256_unpacklo_epi64, high[0], high[1]),
                    binary!(token, _mm256_unpackhi_epi64, high[0], high[1]),
                ]
            }};
        }
        let (top, bottom) = (quarter!(a, b, c, d), quarter!(e, f, g, h));
        let mut columns = [a; LANES];
        for column in 0..LANES / 2 {
            [columns[column].0, columns[column + 4].0] = with_avx2!(token, (top: __m256i = top[column], bottom: __m256i = bottom[column]) -> [__m256i; 2] {
                [_mm256_permute2x128_si256::<0x20>(top, bottom), _mm256_permute2x128_si256::<0x31>(top, bottom)]
            });
        }
        columns
    }
}
