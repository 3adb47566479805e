//! The solver's numbers: fixed-point formats, and arithmetic on them one at a time and eight at a time.

pub mod format;
pub mod lanes;
pub mod real;
pub mod scaled;
pub mod simd;
