//! Rolling resistance: a torque against a touching pair's relative spin, of at most μ r N.
//!
//! N is the last tick's, and the torque acts through the whole tick as any other does, so it costs other pairs nothing.

use super::num::quick;
use super::{Body, Clock, ContactConstraint};
use crate::constants::MAX_SPIN;
use crate::math::{Fx, Vec3};
use crate::range::clamp_length;
use crate::state::Contact;

pub(crate) fn resist_rolling(
    clock: &Clock,
    bodies: &mut [Body],
    contacts: &[Contact],
    contact_constraints: &[ContactConstraint],
) {
    for constraint in contact_constraints.iter().filter(|constraint| constraint.rolling > Fx::ZERO) {
        let (a, b) = (&bodies[constraint.a as usize], constraint.b.map(|b| &bodies[b as usize]));
        let spin = |body: &Body| quick::outward(&body.axes, body.spin);
        let turning = spin(a) - b.map_or(Vec3::ZERO, spin);
        let Some(direction) = turning.normalize() else { continue };
        let b = b.filter(|b| b.dynamic);
        let share = b.map_or(Fx::ONE, |b| a.share_with(b));
        // As in the contact kernel: j = direction / gyration, and the response is the sum of s j².
        let row = |body: &Body| quick::inward(&body.axes, direction).scale(body.definition.inertia.inverse_gyration);
        let (on_a, on_b) = (row(a), b.map_or(Vec3::ZERO, row));
        let response = share * on_a.dot(on_a) + (Fx::ONE - share) * on_b.dot(on_b);
        let pressure = contacts[constraint.contact as usize].impulses.pressure();
        let radius = a.definition.inverse_thickness.max(b.map_or(Fx::ZERO, |b| b.definition.inverse_thickness)).recip();
        // Half of what would stop it in a tick, since the body may have other contacts.
        let impulse =
            (constraint.rolling * radius * pressure).min(turning.length() / (response * (2 * clock.substeps)));
        let mut turn = |body: u32, row: Vec3, impulse: Fx| {
            let body = &mut bodies[body as usize];
            body.twist =
                clamp_length(body.twist + (row * impulse).scale(body.definition.inertia.inverse_gyration), MAX_SPIN);
        };
        turn(constraint.a, on_a, -impulse * share);
        constraint.b.filter(|_| on_b != Vec3::ZERO).inspect(|&b| turn(b, on_b, impulse * (Fx::ONE - share)));
    }
}
