//! Four lanes in NEON, for [`super::halves`].

use core::arch::aarch64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Neon, i32x4};

pub const NAME: &str = "neon";

pub type Token = Neon;
pub type Four = int32x4_t;
pub type Two = int64x2_t;

pub fn detect(level: Level) -> Option<Token> {
    level.as_neon()
}

/// Defines functions in which NEON intrinsics are safe to call. Each takes a [`Token`] first.
macro_rules! with_neon {
    ($(fn $function:ident($($name:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        fearless_simd::kernel!(
            #[inline(always)]
            pub fn $function(_token: Neon, $($name: $ty),*) -> $result { $body }
        );
    )*};
}

with_neon! {
    fn add(a: Four, b: Four) -> Four { vaddq_s32(a, b) }
    fn sub(a: Four, b: Four) -> Four { vsubq_s32(a, b) }
    fn min(a: Four, b: Four) -> Four { vminq_s32(a, b) }
    fn max(a: Four, b: Four) -> Four { vmaxq_s32(a, b) }
    fn add_wide(a: Two, b: Two) -> Two { vaddq_s64(a, b) }
    fn sub_wide(a: Two, b: Two) -> Two { vsubq_s64(a, b) }

    fn mul_wide(a: Four, b: Four) -> [Two; 2] {
        [vmull_s32(vget_low_s32(a), vget_low_s32(b)), vmull_high_s32(a, b)]
    }

    fn narrow(low: Two, high: Two, bits: u32) -> Four {
        let by = vdupq_n_s64(-i64::from(bits));
        vmovn_high_s64(vmovn_s64(vrshlq_s64(low, by)), vrshlq_s64(high, by))
    }

    fn if_positive(a: Four, then: Four, otherwise: Four) -> Four {
        vbslq_s32(vcgtzq_s32(a), then, otherwise)
    }

    fn weigh_positive(a: Four, weights: Four) -> u32 {
        vaddvq_u32(vandq_u32(vcgtzq_s32(a), vreinterpretq_u32_s32(weights)))
    }

    fn zip(a: Four, b: Four) -> [Four; 2] { [vzip1q_s32(a, b), vzip2q_s32(a, b)] }
}

#[inline(always)]
pub fn positive_lanes(token: Token, a: Four) -> u32 {
    weigh_positive(token, a, i32x4::simd_from(token, [1, 2, 4, 8]).into())
}
