//! Picks the method for a pair of convex pieces.

use super::convex_triangle::Visitor;
use super::manifold::Manifold;
use super::placed::Placed;
use super::segment::Segment;
use super::tolerance::Footing;
use super::{
    box_box, capsule_box, capsule_capsule, convex_convex, convex_triangle, sphere_box, sphere_capsule, sphere_sphere,
};
use crate::math::{Fx, Pose, quick};
use crate::shape::Convex;

/// Where `a` touches `b`, or comes within `margin` of it. Everything is in B's frame.
pub(super) fn between(a: Convex, b: Convex, a_in_b: &Pose, margin: Fx, footing: Footing) -> Manifold {
    use Convex::{Capsule, Cuboid as Box, Sphere, Triangle};

    let centre = a_in_b.position;
    let axes = || quick::axes(a_in_b.rotation);
    let spine = |half_length| Segment { centre, direction: axes().y, half_length };
    match (a, b) {
        (Sphere { radius }, Sphere { radius: other }) => sphere_sphere::collide(centre, radius, other, margin),
        (Sphere { radius }, Capsule { radius: other, half_spine }) => {
            sphere_capsule::collide(centre, radius, half_spine, other, margin)
        }
        (Sphere { radius }, Box { half }) => sphere_box::collide(centre, radius, half, margin, footing),
        (Capsule { radius, half_spine }, Capsule { radius: other, half_spine: other_spine }) => {
            capsule_capsule::collide(&spine(half_spine), radius, other_spine, other, margin)
        }
        (Capsule { radius, half_spine }, Box { half }) => {
            capsule_box::collide(&spine(half_spine), radius, half, margin, footing)
        }
        // Rounding in a rotation grows with distance, so the work is done in the larger box's frame.
        (Box { half }, Box { half: other }) if half.max_element() <= other.max_element() => {
            box_box::collide([half, other], a_in_b, margin, footing, None)
        }
        (_, Triangle(triangle)) => convex_triangle::collide(
            &Visitor::new(Placed::new(a, centre, &axes()), margin, footing),
            triangle,
            &[],
            &mut |_| (),
        ),
        (Box { .. }, Box { .. } | Sphere { .. } | Capsule { .. })
        | (Capsule { .. }, Sphere { .. })
        | (Triangle(_), _) => {
            let axes = axes();
            let b_in_a = Pose::new(-quick::inward(&axes, centre), a_in_b.rotation.conjugate());
            let mut manifold = between(b, a, &b_in_a, margin, footing);
            manifold.flip(centre, &axes);
            manifold
        }
        _ => convex_convex::collide(&Placed::new(a, centre, &axes()), &Placed::home(b), margin, footing),
    }
}
