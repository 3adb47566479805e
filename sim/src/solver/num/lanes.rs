//! Several 32-bit integers at a time. Each kernel is written once against [`Lanes`], and every implementation
//! does the same exact integer arithmetic, so they agree by construction.

use core::array::from_fn;
use core::ops::{Add, Sub};

use super::format::{Coefficient, Format};

pub const LANES: usize = 8;
/// As a [`Coefficient`].
pub const ONE: i32 = Coefficient::ONE as i32;

/// One value for each lane, or eight values for one lane.
pub type Octet = [i32; LANES];

/// Sums and differences wrap; the kernel's clamps keep them from needing to.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> {
    /// Proof that the CPU has the instructions.
    type Token: Copy;
    /// A 64-bit product for each lane.
    type Wide: Copy + Add<Output = Self::Wide> + Sub<Output = Self::Wide>;

    fn load(token: Self::Token, row: &Octet) -> Self;
    fn store(self) -> Octet;
    fn token(self) -> Self::Token;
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
        Self::narrow_by(wide, Coefficient::BITS)
    }

    #[inline(always)]
    fn splat(token: Self::Token, value: i32) -> Self {
        Self::load(token, &[value; LANES])
    }

    /// A value in every lane of the same kind as these.
    #[inline(always)]
    fn constant(self, value: i32) -> Self {
        Self::splat(self.token(), value)
    }

    /// Multiplies by a coefficient.
    #[inline(always)]
    fn times(self, coefficient: Self) -> Self {
        self.scaled::<Coefficient>(coefficient)
    }

    /// Multiplies by a factor in the format `F`.
    #[inline(always)]
    fn scaled<F: Format>(self, factor: Self) -> Self {
        Self::narrow_by(self.mul_wide(factor), F::BITS)
    }

    #[inline(always)]
    fn size(self) -> Self {
        self.max(self.constant(0) - self)
    }

    /// Held to ±`limit`.
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.min(limit).max(self.constant(0) - limit)
    }

    #[inline(always)]
    fn any_positive(self) -> bool {
        self.positive_lanes() != 0
    }
}

/// Lanes that fill a [`Octet`].
pub trait Eight: Lanes {
    fn transpose(rows: [Self; LANES]) -> [Self; LANES];
    /// Calls `work`, with whatever is inlined into it compiled for these lanes' instructions.
    fn enable<R>(token: Self::Token, work: impl FnOnce() -> R) -> R;

    /// Each of the eight values of the octets at these indices, across the lanes.
    #[inline(always)]
    fn gather(token: Self::Token, octets: &[Octet], indices: &[u32; LANES]) -> [Self; LANES] {
        let mut loaded = [Self::splat(token, 0); LANES];
        for lane in 0..LANES {
            loaded[lane] = Self::load(token, &octets[indices[lane] as usize]);
        }
        Self::transpose(loaded)
    }

    #[inline(always)]
    fn scatter(values: [Self; LANES], octets: &mut [Octet], indices: &[u32; LANES]) {
        let values = Self::transpose(values);
        for lane in 0..LANES {
            octets[indices[lane] as usize] = values[lane].store();
        }
    }

    /// [`Self::gather`] from one octet for each lane.
    #[inline(always)]
    fn columns(token: Self::Token, octets: [&Octet; LANES]) -> [Self; LANES] {
        let mut loaded = [Self::splat(token, 0); LANES];
        for lane in 0..LANES {
            loaded[lane] = Self::load(token, octets[lane]);
        }
        Self::transpose(loaded)
    }
}

/// The scalar path.
#[derive(Clone, Copy)]
pub struct Plain<T>([T; LANES]);

macro_rules! wrapping {
    ($($ty:ty),*) => {$(
        impl Add for Plain<$ty> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
            }
        }

        impl Sub for Plain<$ty> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].wrapping_sub(other.0[lane])))
            }
        }
    )*};
}

wrapping!(i32, i64);

impl Lanes for Plain<i32> {
    type Token = ();
    type Wide = Plain<i64>;

    #[inline(always)]
    fn load((): (), row: &Octet) -> Self {
        Self(*row)
    }

    #[inline(always)]
    fn store(self) -> Octet {
        self.0
    }

    #[inline(always)]
    fn token(self) {}

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].min(other.0[lane])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].max(other.0[lane])))
    }

    #[inline(always)]
    fn mul_wide(self, other: Self) -> Plain<i64> {
        Plain(from_fn(|lane| i64::from(self.0[lane]) * i64::from(other.0[lane])))
    }

    #[inline(always)]
    fn narrow_by(wide: Plain<i64>, bits: u32) -> Self {
        Self(from_fn(|lane| (wide.0[lane].wrapping_add(1 << (bits - 1)) >> bits) as i32))
    }

    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] > 0 { then.0[lane] } else { otherwise.0[lane] }))
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        (0..LANES).map(|lane| u32::from(self.0[lane] > 0) << lane).sum()
    }
}

impl Eight for Plain<i32> {
    #[inline(never)]
    fn enable<R>((): (), work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        from_fn(|column| Self(from_fn(|row| rows[row].0[column])))
    }
}

/// [`Lanes::narrow`] for one value.
#[inline(always)]
pub fn narrow(wide: i64) -> i32 {
    (wide.wrapping_add(Coefficient::ONE / 2) >> Coefficient::BITS) as i32
}
