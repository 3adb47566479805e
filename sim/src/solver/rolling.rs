//! Rolling resistance: a torque against a touching pair's relative spin, of at most μ r N.
//!
//! N is the last tick's, and the torque acts through the whole tick as any other does, so it costs other pairs nothing.

use super::{Body, Clock, Coupling, quick};
use crate::constants::MAX_SPIN;
use crate::math::{Fx, Vec3};
use crate::range::clamp_length;
use crate::state::Contact;

pub(crate) fn resist_rolling(clock: &Clock, bodies: &mut [Body], contacts: &[Contact], couplings: &[Coupling]) {
    for coupling in couplings.iter().filter(|coupling| coupling.stance.rolling > Fx::ZERO) {
        let (a, b) = (&bodies[coupling.a as usize], coupling.b.map(|b| &bodies[b as usize]));
        let spin = |body: &Body| quick::outward(&body.axes, body.spin);
        let turning = spin(a) - b.map_or(Vec3::ZERO, spin);
        let Some(direction) = turning.normalize() else { continue };
        let b = b.filter(|b| b.dynamic);
        let share = b.map_or(Fx::ONE, |b| b.mass / (a.mass + b.mass));
        // As in the contact kernel: j = direction / gyration, and the response is the sum of s j².
        let row = |body: &Body| quick::inward(&body.axes, direction).scale(body.definition.inertia.inverse_gyration);
        let (on_a, on_b) = (row(a), b.map_or(Vec3::ZERO, row));
        let response = share * on_a.dot(on_a) + (Fx::ONE - share) * on_b.dot(on_b);
        let impulses = &contacts[coupling.contact as usize].impulses;
        let pressure = Fx::from_bits(
            impulses.normal.iter().map(|&part| i64::from(part.max(0))).sum::<i64>() << impulses.shift.min(29),
        );
        let radius = a.definition.inverse_thickness.max(b.map_or(Fx::ZERO, |b| b.definition.inverse_thickness)).recip();
        // Half of what would stop it in a tick, since the body may have other contacts.
        let impulse =
            (coupling.stance.rolling * radius * pressure).min(turning.length() / (response * (2 * clock.substeps)));
        let mut turn = |body: u32, row: Vec3, impulse: Fx| {
            let body = &mut bodies[body as usize];
            body.twist =
                clamp_length(body.twist + (row * impulse).scale(body.definition.inertia.inverse_gyration), MAX_SPIN);
        };
        turn(coupling.a, on_a, -impulse * share);
        coupling.b.filter(|_| on_b != Vec3::ZERO).inspect(|&b| turn(b, on_b, impulse * (Fx::ONE - share)));
    }
}
