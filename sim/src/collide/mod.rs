//! Geometry without dynamics: where shapes touch, and where a cast meets one.

mod axis;
mod box_box;
mod capsule_box;
mod capsule_capsule;
mod cast;
mod clip;
mod convex_convex;
mod convex_triangle;
mod corners;
mod cuboid;
mod epa;
mod feature;
mod gjk;
mod manifold;
mod manifolds;
mod overlay;
mod pair;
mod placed;
mod segment;
mod simplex;
mod sphere_box;
mod sphere_capsule;
mod sphere_sphere;
mod spread;
mod tolerance;

pub(crate) use crate::math::Aabb;
pub(crate) use cast::{Cast, Impact, Nearest, Path, SLACK, SPAN, bounds_at, cast, overlaps, sweep};
pub(crate) use gjk::{Separation, separation};
pub(crate) use manifold::Manifold;
pub(crate) use manifolds::{Manifolds, manifolds};
pub(crate) use pair::manifold;

#[cfg(test)]
mod tests;
