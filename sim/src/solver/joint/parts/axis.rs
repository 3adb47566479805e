//! The distance between two anchors along one direction n. With d from B's anchor to A's:
//!
//! ```text
//! C = d·n
//! J = [n, r_a × n, −n, −(r_b + d) × n]
//! ```
//!
//! The d in J is there because n turns with B. It drops out when n is along d, as on a rope.

use super::{Axis, Frames};
use crate::solver::num::real::{Real, Vector, dot};

#[inline(always)]
pub fn along<R: Real>(frames: &Frames<R>, direction: Vector<R>) -> Axis<R> {
    Axis { direction, position: R::rounded(dot(&frames.gap, &direction)) }
}
