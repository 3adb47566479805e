//! Lets a ball go on faster than it may spin.
//!
//! Spin is capped, so a small ball cannot roll at every speed that it can have. Friction would go on trying to spin it up, and
//! brake it for nothing. So it glides, until it has slowed to the speed that its spin suits.

use super::{Body, ContactConstraint};
use crate::constants::MAX_SPIN;
use crate::math::{Fx, Vec3, quick};
use crate::range::no_longer;

fn is_at_cap(body: &Body) -> bool {
    body.turning && !no_longer(body.spin, MAX_SPIN - MAX_SPIN / 64) && body.definition.sweep == Fx::ZERO && body.dynamic
}

/// Takes the friction out of the contacts of such balls.
pub(crate) fn let_glide(bodies: &[Body], constraints: &mut [ContactConstraint]) {
    if constraints.is_empty() || !bodies.iter().any(is_at_cap) {
        return;
    }
    for constraint in constraints {
        let (a, b) = (&bodies[constraint.a as usize], constraint.b.map(|b| &bodies[b as usize]));
        let velocity = a.motion.velocity - b.map_or(Vec3::ZERO, |b| b.motion.velocity);
        // Turning both the normal and the velocity round leaves this the same, so it serves for either body.
        let outruns = |ball: &Body| {
            let rolling = quick::outward(&ball.axes, ball.spin).cross(constraint.normal()) * ball.definition.reach;
            is_at_cap(ball)
                && (velocity - rolling).dot(rolling) > Fx::ZERO
                && rolling.length() > MAX_SPIN * ball.definition.reach / 2
        };
        if outruns(a) || b.is_some_and(outruns) {
            constraint.friction = 0;
        }
    }
}
