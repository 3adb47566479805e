//! Finds the objects that are near each other: a tree of loose boxes, and for each object a list of its neighbours.

mod index;
mod names;
mod place;
mod tree;

pub(crate) use self::index::{Index, Near, Slot};
pub(crate) use self::place::{Place, Side};
