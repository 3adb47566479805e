//! Geometry without dynamics: where shapes touch, and where a cast meets one.

mod ahead;
mod approach;
mod axis;
mod box_box;
mod capsule_box;
mod capsule_capsule;
mod cast;
mod clip;
mod convex_convex;
mod convex_triangle;
mod corners;
mod course;
mod cuboid;
mod encounter;
mod epa;
mod feature;
mod gjk;
mod manifold;
mod manifolds;
mod overlay;
mod pair;
mod placed;
mod seams;
mod segment;
mod sieve;
mod simplex;
mod sphere_box;
mod sphere_capsule;
mod sphere_sphere;
mod spread;
mod tolerance;

pub(crate) use crate::math::Aabb;
pub(crate) use cast::{Cast, Descent, Impact, Nearest, Path, SLACK, SPAN, bounds_at, cast, overlaps};
pub(crate) use course::{Course, Drift, Passage, Trajectory};
pub(crate) use encounter::{Encounter, Overlap, extent, meeting_gap};
pub(crate) use gjk::{Separation, separation};
pub(crate) use manifold::Manifold;
pub(crate) use manifolds::{Manifolds, Outcome, manifolds};
pub(crate) use tolerance::Footing;

#[cfg(test)]
mod tests;
