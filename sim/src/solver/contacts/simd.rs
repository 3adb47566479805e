//! Chooses the widest instructions that the CPU has.

/// Which instructions the solver uses. All give the same bits.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Simd {
    Scalar,
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx2(fearless_simd::Avx2),
}

impl Simd {
    /// Without `std` this is what the build's target features promise.
    pub fn best() -> Self {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(token) = fearless_simd::Level::try_detect().unwrap_or(fearless_simd::Level::baseline()).as_avx2() {
            return Self::Avx2(token);
        }
        Self::Scalar
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2(_) => "avx2",
        }
    }
}

/// Calls a method that is generic over [`Lanes`], compiled for the chosen instructions.
macro_rules! dispatch {
    ($simd:expr, $self:ident.$method:ident($($argument:expr),*)) => {
        match $simd {
            Simd::Scalar => $self.$method::<super::lanes::Plain<i32>>((), $($argument),*),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Simd::Avx2(token) => fearless_simd::Simd::vectorize(
                token,
                #[inline(always)]
                || $self.$method::<super::avx2::Narrow>(token, $($argument),*),
            ),
        }
    };
}

pub(super) use dispatch;
