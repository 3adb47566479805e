//! What the sweeps made of each contact: how far it fell short, and the impulses to carry over.

use alloc::vec::Vec;

use super::bodies::SolverBodies;
use super::delicate::Pressed;
use super::residual::Residuals;
use super::rolling::Rollers;
use crate::constants::{BLOW_LENIENCE, LIKE_MASS_RATIO, ROLLER_CONSTRAINTS};
use crate::math::{Fx, quick};
use crate::solver::{Clock, Work};
use crate::state::Impulses;

/// One contact's impulses at the end of the tick.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub normal: [i32; 4],
    pub friction: [i32; 3],
    pub total: i32,
    /// How many points pushed in any substep.
    pub pressed: u8,
    pub bounced: bool,
    pub residual: i32,
}

/// By contact.
#[derive(Clone, Default)]
pub struct Outcomes(pub Vec<Outcome>);

impl Outcomes {
    /// Notes how far each fell short.
    #[inline(always)]
    pub fn measure(&self, clock: &Clock, work: &Work, bodies: &SolverBodies, residuals: &mut Residuals) {
        for ((constraint, outcome), slots) in work.contact_constraints.iter().zip(&self.0).zip(&bodies.of_contacts) {
            let (island, last) =
                (work.bodies[constraint.a as usize].island, &work.contacts[constraint.contact as usize]);
            let mut speed = bodies.unit(island).speed(outcome.residual);
            // Iteration would let a load sink a little, and the direct solve would lift it again. So once an island is
            // solved directly, it stays so until its loads have fallen by a third.
            if last.impulses.stiffness.is_some() {
                let (pressure, total) = (last.impulses.pressure(), last.impulses.speed_change());
                let earlier = (total - pressure) / (clock.substeps - 1).max(1);
                speed = speed.max(pressure.min(earlier) * const { Fx::from_ratio(3, 2) });
            }
            let residual = residuals.of(island);
            // While a blow passes through bodies of like mass, impulses are about as large as the changes of speed that they
            // make, and are gone in a few ticks. One that is larger is held back by something much heavier, or by a load.
            let alike = |body: u32| work.bodies[body as usize].mass * LIKE_MASS_RATIO >= residual.heaviest;
            if residual.jolt > 0 && alike(constraint.a) && constraint.dynamic_partner(work.bodies).is_none_or(alike) {
                speed -= bodies.unit(island).speed(residual.jolt) * BLOW_LENIENCE;
            }
            let yielded = quick::mul(speed, clock.substep_seconds).to_bits();
            for (worst, per_metre) in residual.contact.iter_mut().zip(constraint.fineness) {
                *worst = Fx::from_bits(yielded * i64::from(per_metre)).max(*worst);
            }
            residual.constraints += u32::from(outcome.pressed > 0);
            if outcome.pressed > 0 && residual.constraints <= ROLLER_CONSTRAINTS {
                let contact =
                    Pressed { constraint, last: &last.impulses, slots, points: outcome.pressed, total: outcome.total };
                contact.note_delicacy(clock, work.bodies, bodies, residual);
            }
            // A bounce sees only its own two bodies, and none of what holds them.
            residual.failed |= outcome.bounced && bodies.has_joints(slots);
            residual.backoff = residual.backoff.max(last.impulses.backoff);
            residual.lively |= outcome.bounced;
            residual.grounded |= outcome.pressed > 0 && slots[1] == 0;
            residual.powered |=
                constraint.b.is_some_and(|b| !work.bodies[b as usize].dynamic) || constraint.is_conveyed();
        }
    }

    /// Stores the impulses for the next tick to start from.
    #[inline(always)]
    pub fn finish(&self, rollers: &Rollers, work: &mut Work, bodies: &SolverBodies, residuals: &Residuals) {
        for (constraint, outcome) in work.contact_constraints.iter().zip(&self.0) {
            let island = work.bodies[constraint.a as usize].island;
            if !residuals.refuses(island) {
                let Outcome { normal, friction, total, pressed, bounced, .. } = *outcome;
                // A pair that is parting bears nothing.
                let (normal, friction) = if bounced { Default::default() } else { (normal, friction) };
                let contact = &mut work.contacts[constraint.contact as usize];
                contact.touching |= pressed > 0;
                let impulses = constraint.carry_over(bodies.unit(island), normal, friction, total);
                contact.impulses = Impulses { backoff: residuals.backoff(island), ..impulses };
            }
        }
        for roller in rollers.0.iter().filter(|roller| !self.0[roller.constraint as usize].bounced) {
            let constraint = &work.contact_constraints[roller.constraint as usize];
            if !residuals.refuses(work.bodies[constraint.a as usize].island) {
                work.contacts[constraint.contact as usize].impulses.rolling = roller.impulses;
            }
        }
    }
}
