//! Turns the pairs whose bounds overlap into contacts: their manifolds, and the solver's rows for each.

mod around;
mod cache;
mod manifolds;
mod one_way;
mod pair;
mod wheels;

pub(crate) use self::around::Subject;
pub(crate) use self::cache::{Built, Jacobians};
pub(crate) use self::manifolds::{NarrowPhase, first_overlap, first_overlap_of_ball};
pub(crate) use self::one_way::may_block;
pub(crate) use self::pair::{Findings, Neighbour};
pub(crate) use self::wheels::{Chock, Foothold, Struts, would_stand_on};
