//! Holds the islands that have springs, or joints with drag, to the energy that they had.
//!
//! Each solver checks what its rows add to the bodies' motion, and has to let a spring add any amount. But a spring that swings
//! round within a substep, or whose ends pass each other, can also be stretched for nothing. So the whole tick is checked:
//!
//! ```text
//! E = Σ ½ m (v² + w²) + Σ ½ k (x − h u / 2)²        E_after ≤ E_before + the work of forces
//! ```
//!
//! A substep moves the bodies at their new speeds, so those belong to half a substep h before the positions. That is why
//! the extension x is taken back by its speed u. An island that gained energy is slowed by that much. If a stiff spring
//! has gained far more than slowing can take, the island is also put back in the shape that it began the tick in.
//!
//! Drag is a torque that the solvers take on trust, and in a loop of joints it can overshoot. Here it earns no credit.

use alloc::vec::Vec;

use super::joint::{Drive, Form, Prepared};
use super::num::quick;
use super::num::scaled::Scaled;
use super::{Body, Clock, JointConstraint, Work};
use crate::constants::{DIRECT_ENERGY_SLACK_BITS, DRAG_SLACK_BITS, LIFT_SLACK, SLOP, TRIMMED_ENERGY_BITS};
use crate::math::{Fx, Vec3};
use crate::object::Motion;

#[derive(Clone, Copy, Debug, Default)]
struct Ledger {
    /// Whether it has a spring, or drag, and whether anything else may rightly add energy.
    sprung: bool,
    dragged: bool,
    powered: bool,
    /// Whether the world holds it, so that its momentum is not its own.
    grounded: bool,
    /// Whether any of it began the tick turning. One that was put back does not, so it is never held there for good.
    turning: bool,
    /// Twice the joules that it may end with, and that it does.
    allowed: Scaled,
    found: Scaled,
    mass: Scaled,
    /// The velocity that slowing leaves alone, and twice the joules of the rest of its motion.
    drift: Vec3,
    spare: Scaled,
}

#[derive(Clone, Default)]
pub(super) struct SpringAudit {
    /// By island. It is empty if there is nothing to check.
    ledgers: Vec<Ledger>,
    /// By body, at the start of the tick.
    starts: Vec<Motion>,
}

impl Ledger {
    fn is_open(&self) -> bool {
        (self.sprung || self.dragged) && !self.powered
    }

    /// Whether it would be far over even at rest, and by more than being lifted out of overlap explains.
    fn is_past_slowing(&self, clock: &Clock) -> bool {
        let leeway =
            self.allowed.shifted(-(TRIMMED_ENERGY_BITS as i32)) + self.mass * Scaled::of(clock.gravity * SLOP * 2);
        self.is_open() && self.sprung && self.turning && self.found > self.allowed + self.spare + leeway
    }
}

/// Twice the kinetic energy, as seen from something that moves at `drift`.
fn kinetic(body: &Body, drift: Vec3) -> Scaled {
    let w = quick::scale(body.spin, body.definition.inertia.gyration);
    Scaled::of(body.mass) * (Scaled::square_of(body.motion.velocity - drift) + Scaled::square_of(w))
}

/// The stiffness of a joint's spring, and its target. Such a joint has no other bounded row.
fn spring(prepared: &Prepared, joint: u32) -> Option<(Scaled, Fx)> {
    let [bounds] = prepared.of(joint) else { return None };
    let Drive::Spring { extension, stiffness, .. } = bounds.drive else { return None };
    bounds.force.is_none().then_some((stiffness, bounds.start - extension))
}

/// Twice the energy of a spring whose row has this position and speed.
fn elastic(clock: &Clock, (stiffness, target): (Scaled, Fx), [position, speed]: [Fx; 2]) -> Scaled {
    stiffness * Scaled::of(position - target - speed * clock.substep_seconds * Fx::HALF).squared()
}

impl SpringAudit {
    /// Before the solve.
    #[inline(never)]
    pub fn open(&mut self, clock: &Clock, prepared: &Prepared, work: &Work) {
        self.ledgers.clear();
        if !prepared.any_spring() && !work.joints.iter().any(|joint| joint.drags) {
            return;
        }
        self.ledgers.resize(work.bodies.len(), Ledger::default());
        let island = |body: u32| work.bodies[body as usize].island as usize;
        for (index, joint) in (0..).zip(&*work.joints) {
            let (ledger, sprung) = (&mut self.ledgers[island(joint.body)], spring(prepared, index).is_some());
            ledger.sprung |= sprung;
            ledger.dragged |= joint.drags;
            ledger.powered |= joint.moving_partner() != joint.dynamic_partner()
                || !sprung && prepared.of(index).iter().any(|bounds| bounds.drive.is_powered());
            ledger.grounded |= joint.moving_partner().is_none() && joint.form != Form::Locks;
        }
        if !self.ledgers.iter().any(Ledger::is_open) {
            return self.ledgers.clear();
        }
        for contact in work.contact_constraints {
            self.ledgers[island(contact.a)].powered |= contact.b != contact.dynamic_partner(work.bodies);
        }
        self.starts.clear();
        for body in &*work.bodies {
            self.starts.push(body.motion);
            let ledger = &mut self.ledgers[body.island as usize];
            ledger.powered |= body.torqued;
            ledger.turning |= body.spin != Vec3::ZERO;
            if ledger.is_open() {
                ledger.allowed = ledger.allowed + kinetic(body, Vec3::ZERO);
            }
        }
        for (index, joint) in (0..).zip(&*work.joints) {
            let ledger = &mut self.ledgers[island(joint.body)];
            if let Some(spring) = spring(prepared, index).filter(|_| ledger.is_open()) {
                ledger.allowed = ledger.allowed + elastic(clock, spring, joint.last_row(work.bodies));
            }
        }
        let slack = Scaled::ONE + Scaled::new(clock.substeps as u64, -(DIRECT_ENERGY_SLACK_BITS as i32));
        let loose = Scaled::ONE + Scaled::ONE.shifted(-DRAG_SLACK_BITS);
        for ledger in self.ledgers.iter_mut().filter(|ledger| ledger.is_open()) {
            ledger.allowed = ledger.allowed * if ledger.sprung { slack } else { loose };
        }
    }

    /// After it.
    #[inline(never)]
    pub fn close(&mut self, clock: &Clock, prepared: &Prepared, work: &mut Work) {
        if self.ledgers.is_empty() {
            return;
        }
        self.count(clock, prepared, work);
        let gained = |ledger: &Ledger| ledger.is_open() && ledger.found > ledger.allowed;
        if !self.ledgers.iter().any(gained) {
            return;
        }
        for contact in work.contact_constraints.iter().filter(|contact| contact.b.is_none()) {
            let pressed = work.contacts[contact.contact as usize].impulses.total > 0;
            self.ledgers[work.bodies[contact.a as usize].island as usize].grounded |= pressed;
        }
        for body in &*work.bodies {
            let ledger = &mut self.ledgers[body.island as usize];
            if gained(ledger) && !ledger.grounded {
                ledger.drift += (Scaled::of(body.mass) / ledger.mass).times_each(body.motion.velocity);
            }
        }
        for body in &*work.bodies {
            let ledger = &mut self.ledgers[body.island as usize];
            if gained(ledger) {
                ledger.spare = ledger.spare + kinetic(body, ledger.drift);
            }
        }
        for (body, start) in work.bodies.iter_mut().zip(&self.starts) {
            let ledger = &self.ledgers[body.island as usize];
            if gained(ledger) {
                let [found, allowed] =
                    [ledger.found, ledger.allowed].map(|energy| (energy / ledger.spare).times(Fx::ONE));
                body.slow((Fx::ONE - (found - allowed).min(Fx::ONE)).sqrt(), ledger.drift);
            }
            if ledger.is_past_slowing(clock) {
                body.put_back(start.pose, quick::times(ledger.drift, clock.tick_seconds));
            }
        }
        for joint in work.joints.iter_mut() {
            let ledger = &self.ledgers[work.bodies[joint.body as usize].island as usize];
            joint.angle.take_if(|_| ledger.is_past_slowing(clock));
        }
    }

    fn count(&mut self, clock: &Clock, prepared: &Prepared, work: &Work) {
        let lifts = [SLOP, LIFT_SLACK].map(|height| Scaled::of(clock.gravity * height * 2));
        for (body, start) in work.bodies.iter().zip(&self.starts) {
            let (ledger, mass) = (&mut self.ledgers[body.island as usize], Scaled::of(body.mass));
            if ledger.is_open() {
                // Forces do the work m push · (the sum of the substeps' velocities − Δv / 2).
                let way = body.moved * (2 * clock.rate) - (body.motion.velocity - start.velocity);
                let work = (0..3).map(|axis| body.push[axis].mul_wide(way[axis])).sum::<i128>();
                let side = if work > 0 { &mut ledger.allowed } else { &mut ledger.found };
                *side = *side + mass * Scaled::wide(work.unsigned_abs(), -64);
                (ledger.allowed, ledger.mass) =
                    (ledger.allowed + mass * lifts[usize::from(ledger.sprung)], ledger.mass + mass);
                ledger.found = ledger.found + kinetic(body, Vec3::ZERO);
            }
        }
        for (index, joint) in (0..).zip(&*work.joints).filter(|(_, joint)| !joint.broken) {
            let ledger = &mut self.ledgers[work.bodies[joint.body as usize].island as usize];
            if let Some(spring) = spring(prepared, index).filter(|_| ledger.is_open()) {
                ledger.found = ledger.found + elastic(clock, spring, last_row_after(joint, work.bodies));
            }
        }
    }
}

fn last_row_after(joint: &JointConstraint, bodies: &[Body]) -> [Fx; 2] {
    let ends = [joint.body, joint.moving_partner().unwrap_or(joint.body)].map(|at| bodies[at as usize].arrived());
    let [position, speed] = joint.between(0, 1).last_row(&ends);
    [joint.angle.unwrap_or(position), speed]
}
