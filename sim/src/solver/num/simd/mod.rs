//! Chooses the widest instructions that the CPU has. A target has at most one [`Eight`](super::lanes::Eight) besides
//! the scalar one, and `vector` is its module.

#[cfg(test)]
mod tests;

use fearless_simd::Level;

cfg_select! {
    any(target_arch = "x86", target_arch = "x86_64") => {
        pub(in crate::solver) mod avx2;
        pub(in crate::solver) use self::avx2 as vector;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        pub(in crate::solver) mod halves;
        mod neon;
        pub(in crate::solver) use self::halves as vector;
        use self::neon as quad;
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        pub(in crate::solver) mod halves;
        mod wasm;
        pub(in crate::solver) use self::halves as vector;
        use self::wasm as quad;
    }
    _ => {
        pub(in crate::solver) mod none;
        pub(in crate::solver) use self::none as vector;
    }
}

/// Which instructions the solver uses. All give the same bits.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Simd {
    Scalar,
    Vector(vector::Token),
}

impl Simd {
    /// Without `std` this is what the build's target features promise.
    pub fn best() -> Self {
        vector::detect(Level::try_detect().unwrap_or(Level::baseline())).map_or(Self::Scalar, Self::Vector)
    }

    /// Calls scalar `work`, with whatever is inlined into it compiled for a CPU that has these instructions. On x86 that
    /// gives it wider copies, and quicker shifts and products.
    #[inline(always)]
    pub fn tuned<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Self::Vector(token) = self {
            return <avx2::Narrow as super::lanes::Eight>::enable(token, work);
        }
        let _ = self;
        work()
    }

    /// Asks for a value to be brought into the cache, where the CPU takes such hints.
    #[inline(always)]
    pub fn prefetch<T: ?Sized>(self, value: &T) {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        avx2::prefetch(core::ptr::from_ref(value).cast(), size_of_val(value));
        let _ = (self, value);
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Vector(_) => vector::NAME,
        }
    }
}

/// Calls a method that is generic over `Eight`, compiled for the chosen instructions.
macro_rules! dispatch {
    ($simd:expr, $self:ident.$method:ident($($argument:expr),*)) => {
        match $simd {
            Simd::Scalar => $self.$method::<crate::solver::num::lanes::Plain<i32>>((), $($argument),*),
            Simd::Vector(token) => <crate::solver::num::simd::vector::Narrow as Eight>::enable(
                token,
                #[inline(always)]
                || $self.$method::<crate::solver::num::simd::vector::Narrow>(token, $($argument),*),
            ),
        }
    };
}

/// [`Simd::tuned`] for an expression.
macro_rules! tuned {
    ($simd:expr, $work:expr) => {
        $simd.tuned(
            #[inline(always)]
            || $work,
        )
    };
}

pub(in crate::solver) use dispatch;
pub(crate) use tuned;
