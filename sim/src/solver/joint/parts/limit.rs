//! Limits on a row's position x. Each is one-sided, and has the row's J, or −J for the upper one:
//!
//! ```text
//! C = x − min ≥ 0        C = max − x ≥ 0        λ ≥ 0, and λ = 0 unless C reaches 0 in this substep
//! ```
//!
//! The row may close the room that is left, C / h, and no more. So it stops at the limit, and does not bounce.

use crate::math::Fx;

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub min: Option<Fx>,
    pub max: Option<Fx>,
}
