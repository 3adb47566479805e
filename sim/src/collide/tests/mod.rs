#![allow(clippy::disallowed_types, clippy::float_arithmetic)]

mod general;
mod model;
mod pairs;
mod poses;
mod shortcuts;
mod surfaces;

use super::{Encounter, Footing, Manifold};
use crate::math::{Fx, Pose};
use crate::shape::Shape;

fn manifold(a: &Shape, b: &Shape, pose: &Pose, margin: Fx) -> Manifold {
    Encounter { a, b, pose: *pose, margin, footing: Footing::Loose }.manifold()
}
