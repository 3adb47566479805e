//! Rolling resistance: a torque against a touching pair's relative spin, of at most μ r N.
//!
//! It is three more rows, about the world's axes and under one bound, which only such a contact has. As with the twist, their
//! impulses are forces at whatever arm makes the largest coefficient 1.

use super::contact::{inverse, row};
use super::num::format::{Coefficient, Format};
use super::num::lanes::Octet;
use super::{Body, ContactConstraint};
use crate::math::quick;
use crate::math::{Fx, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Rolling {
    /// As a Jacobian's, with one inverse response for all three.
    pub rows: [Octet; 3],
    /// The bound over the normal impulse, as a [`Coefficient`].
    pub coefficient: i64,
}

impl Rolling {
    pub fn of(constraint: &ContactConstraint, bodies: &[Body]) -> Option<Self> {
        if constraint.rolling == Fx::ZERO {
            return None;
        }
        let (a, b) = (&bodies[constraint.a as usize], constraint.b.map(|b| &bodies[b as usize]));
        let partner = b.filter(|b| b.dynamic).unwrap_or(a);
        let [per_a, per_b] = [a, partner].map(|body| body.definition.inertia.inverse_gyration);
        let per_arm = per_a.max(per_b).max_element();
        let per_b = if b.is_some_and(|b| b.dynamic) { per_b } else { Vec3::splat(a.definition.inverse_reach) };
        let [per_a, per_b] = [per_a, per_b].map(|per| quick::times(per, per_arm.recip()));
        let [on_a, on_b] = [per_a, per_b].map(|per| per.max_element() * per.max_element());
        let share = Coefficient::to_fx(constraint.share.into());
        let step = inverse(Coefficient::of(share * on_a + (Fx::ONE - share) * on_b));
        let rows = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| {
            let turning = |body: &Body, per: Vec3| quick::scale(quick::inward(&body.axes, axis), per);
            let mut row = row(turning(a, per_a), b.map_or(Vec3::ZERO, |b| turning(b, per_b)));
            row[6] = step;
            row
        });
        let radius = a.definition.inverse_thickness.max(partner.definition.inverse_thickness).recip();
        Some(Self { rows, coefficient: Coefficient::of(constraint.rolling * radius * per_arm) })
    }
}
