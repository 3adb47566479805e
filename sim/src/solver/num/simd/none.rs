//! Stands in on a target with no vector path. It is never detected.

use fearless_simd::Level;

pub const NAME: &str = "scalar";

pub type Token = ();
pub type Narrow = super::super::lanes::Plain<i32>;

pub fn detect(_: Level) -> Option<Token> {
    None
}
