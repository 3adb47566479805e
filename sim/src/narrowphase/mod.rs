//! Turns the pairs whose bounds overlap into contacts: their manifolds, and the solver's rows for each.

mod cache;
mod manifolds;
mod pair;

pub(crate) use self::cache::Jacobians;
pub(crate) use self::manifolds::NarrowPhase;
pub(crate) use self::pair::{Findings, Pair};
