//! Geometry without dynamics: which shapes are near each other, and where they touch.

mod axis;
mod box_box;
mod capsule_box;
mod capsule_capsule;
mod clip;
mod cuboid;
mod manifold;
mod segment;
mod sphere_box;
mod sphere_capsule;
mod sphere_sphere;
mod tolerance;
mod tree;

pub(crate) use crate::math::Aabb;
pub(crate) use manifold::Manifold;
pub(crate) use tree::Tree;

use crate::math::{Fx, Mat3, Pose};
use crate::shape::{Geometry, Shape, half_spine};
use cuboid::Cuboid;
use segment::Segment;

/// Where `a` touches `b`, or comes within `margin` of it. Everything is in B's frame.
pub(crate) fn manifold(a: &Shape, b: &Shape, a_in_b: &Pose, margin: Fx) -> Manifold {
    use Geometry::{Capsule, Cuboid as Box, Sphere};

    let centre = a_in_b.position;
    let spine = |radius, height| Segment {
        centre,
        direction: Mat3::from_quat(a_in_b.rotation).y,
        half_length: half_spine(radius, height),
    };
    match (a.geometry(), b.geometry()) {
        (Sphere { radius }, Sphere { radius: other }) => sphere_sphere::collide(centre, radius, other, margin),
        (Sphere { radius }, Capsule { radius: other, height }) => {
            sphere_capsule::collide(centre, radius, half_spine(other, height), other, margin)
        }
        (Sphere { radius }, Box { size }) => sphere_box::collide(centre, radius, size / 2, margin),
        (Capsule { radius, height }, Capsule { radius: other, height: other_height }) => {
            capsule_capsule::collide(&spine(radius, height), radius, half_spine(other, other_height), other, margin)
        }
        (Capsule { radius, height }, Box { size }) => {
            capsule_box::collide(&spine(radius, height), radius, size / 2, margin)
        }
        // Rounding in a rotation grows with distance, so the work is done in the larger box's frame.
        (Box { size }, Box { size: other }) if size.max_element() <= other.max_element() => box_box::collide(
            &Cuboid { centre, axes: Mat3::from_quat(a_in_b.rotation), half: size / 2 },
            other / 2,
            margin,
        ),
        (Box { .. }, Box { .. } | Sphere { .. } | Capsule { .. }) | (Capsule { .. }, Sphere { .. }) => {
            let axes = Mat3::from_quat(a_in_b.rotation);
            let b_in_a = Pose::new(-axes.apply_transposed(centre), a_in_b.rotation.conjugate());
            manifold(b, a, &b_in_a, margin).flipped(centre, &axes)
        }
        _ => Manifold::default(),
    }
}

#[cfg(test)]
mod tests;
