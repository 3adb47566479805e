//! Several 32-bit integers at a time. Each kernel is written once against [`Lanes`], and every implementation
//! does the same exact integer arithmetic, so they agree by construction.

use core::array::from_fn;
use core::ops::{Add, Sub};

pub const LANES: usize = 8;
/// The fraction bits of a coefficient.
pub const POINT: u32 = 28;
pub const ONE: i32 = 1 << POINT;

/// One value for each lane, or eight values for one lane.
pub type Row = [i32; LANES];

/// Sums and differences wrap; the kernel's clamps keep them from needing to.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> {
    /// Proof that the CPU has the instructions.
    type Token: Copy;
    /// A 64-bit product for each lane.
    type Wide: Copy + Add<Output = Self::Wide> + Sub<Output = Self::Wide>;

    fn load(token: Self::Token, row: &Row) -> Self;
    fn store(self) -> Row;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn mul_wide(self, other: Self) -> Self::Wide;
    /// Drops from 1 to 32 bits, rounding halves up, and keeps the low 32 that are left. `bits` should be a constant.
    fn narrow_by(wide: Self::Wide, bits: u32) -> Self;
    /// `then` in the lanes where this is above zero, and `otherwise` in the rest.
    fn if_positive(self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane that is above zero.
    fn positive_lanes(self) -> u32;

    #[inline(always)]
    fn narrow(wide: Self::Wide) -> Self {
        Self::narrow_by(wide, POINT)
    }

    #[inline(always)]
    fn splat(token: Self::Token, value: i32) -> Self {
        Self::load(token, &[value; LANES])
    }

    /// Multiplies by a coefficient.
    #[inline(always)]
    fn times(self, coefficient: Self) -> Self {
        Self::narrow(self.mul_wide(coefficient))
    }
}

/// Lanes that fill a [`Row`].
pub trait Eight: Lanes {
    fn transpose(rows: [Self; LANES]) -> [Self; LANES];
}

/// The scalar path, over the first `N` lanes of a row.
#[derive(Clone, Copy)]
pub struct Plain<T, const N: usize = LANES>([T; N]);

macro_rules! wrapping {
    ($($ty:ty),*) => {$(
        impl<const N: usize> Add for Plain<$ty, N> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
            }
        }

        impl<const N: usize> Sub for Plain<$ty, N> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].wrapping_sub(other.0[lane])))
            }
        }
    )*};
}

wrapping!(i32, i64);

impl<const N: usize> Lanes for Plain<i32, N> {
    type Token = ();
    type Wide = Plain<i64, N>;

    #[inline(always)]
    fn load((): (), row: &Row) -> Self {
        Self(from_fn(|lane| row[lane]))
    }

    #[inline(always)]
    fn store(self) -> Row {
        from_fn(|lane| self.0[lane % N])
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].min(other.0[lane])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].max(other.0[lane])))
    }

    #[inline(always)]
    fn mul_wide(self, other: Self) -> Plain<i64, N> {
        Plain(from_fn(|lane| i64::from(self.0[lane]) * i64::from(other.0[lane])))
    }

    #[inline(always)]
    fn narrow_by(wide: Plain<i64, N>, bits: u32) -> Self {
        Self(from_fn(|lane| (wide.0[lane].wrapping_add(1 << (bits - 1)) >> bits) as i32))
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] > 0 { then.0[lane] } else { otherwise.0[lane] }))
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        (0..N).map(|lane| u32::from(self.0[lane] > 0) << lane).sum()
    }
}

impl Eight for Plain<i32> {
    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        from_fn(|column| Self(from_fn(|row| rows[row].0[column])))
    }
}

/// [`Lanes::narrow`] for one value.
#[inline(always)]
pub fn narrow(wide: i64) -> i32 {
    (wide.wrapping_add(1 << (POINT - 1)) >> POINT) as i32
}
