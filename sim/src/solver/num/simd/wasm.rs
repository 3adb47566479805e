//! Four lanes in WebAssembly's SIMD128, for [`super::halves`]. A module cannot ask for it at run time, so it is used
//! only in a build with `-C target-feature=+simd128`.

use core::arch::wasm32::*;

use fearless_simd::{Level, WasmSimd128};

pub const NAME: &str = "simd128";

pub type Token = WasmSimd128;
pub type Four = v128;
pub type Two = v128;

pub fn detect(level: Level) -> Option<Token> {
    level.as_wasm_simd128()
}

/// Defines functions that take a [`Token`] first, as NEON's must. These intrinsics are safe without it.
macro_rules! with_token {
    ($(fn $function:ident($($name:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        pub fn $function(_: Token, $($name: $ty),*) -> $result $body
    )*};
}

with_token! {
    fn add(a: Four, b: Four) -> Four { i32x4_add(a, b) }
    fn sub(a: Four, b: Four) -> Four { i32x4_sub(a, b) }
    fn min(a: Four, b: Four) -> Four { i32x4_min(a, b) }
    fn max(a: Four, b: Four) -> Four { i32x4_max(a, b) }
    fn add_wide(a: Two, b: Two) -> Two { i64x2_add(a, b) }
    fn sub_wide(a: Two, b: Two) -> Two { i64x2_sub(a, b) }

    fn mul_wide(a: Four, b: Four) -> [Two; 2] {
        [i64x2_extmul_low_i32x4(a, b), i64x2_extmul_high_i32x4(a, b)]
    }

    fn narrow(low: Two, high: Two, bits: u32) -> Four {
        let half = i64x2_splat(1 << (bits - 1));
        i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(i64x2_add(low, half), bits), u64x2_shr(i64x2_add(high, half), bits))
    }

    fn if_positive(a: Four, then: Four, otherwise: Four) -> Four {
        v128_bitselect(then, otherwise, i32x4_gt(a, i32x4_splat(0)))
    }

    fn positive_lanes(a: Four) -> u32 { i32x4_bitmask(i32x4_gt(a, i32x4_splat(0))).into() }

    fn zip(a: Four, b: Four) -> [Four; 2] { [i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b)] }
}
