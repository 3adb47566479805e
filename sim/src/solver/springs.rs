//! Holds the islands that have springs, or joints with drag, to the energy that they had.
//!
//! Each solver checks what its rows add to the bodies' motion, and has to let a spring add any amount. But a spring that swings
//! round within a substep, or whose ends pass each other, can also be stretched for nothing. So the whole tick is checked:
//!
//! ```text
//! E = Σ ½ m (v² + w²) + Σ ½ k ((x − h u / 2)² − (¼ − β) h² u²)        E_after ≤ E_before + the work of forces
//! ```
//!
//! A substep moves the bodies at their new speeds, so those belong to half a substep h before the positions. That is why
//! the extension x is taken back by its speed u. An island that gained energy is slowed by that much. If a stiff spring
//! has gained far more than slowing can take, the island is also put back in the shape that it began the tick in.
//!
//! Drag is a torque that the solvers take on trust, and in a loop of joints it can overshoot. Here it earns no credit.

mod sliced;
mod tuning;

use alloc::vec::Vec;

pub(crate) use self::sliced::SlicedAudit;
use self::tuning::Tuner;
use super::joint::{Bounds, Drive, Form, Prepared, Tuning};
use super::num::scaled::Scaled;
use super::{Body, Clock, Work};
use crate::constants::{
    DIRECT_ENERGY_SLACK_BITS, DRAG_SLACK_BITS, LIFT_SLACK, MAX_COEFFICIENT, SLOP, SPRING_SLACK_BITS,
    TRIMMED_ENERGY_BITS,
};
use crate::math::{Fx, Vec3, quick};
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
    /// Twice the joules in its springs if it were put back at rest.
    wound: Scaled,
    /// The velocity that slowing leaves alone, and twice the joules that go with the square of the rest of its motion.
    drift: Vec3,
    spare: Scaled,
    /// Σ k x h u over the springs that are on their way out, and in. Slowing the first adds to their energy.
    stretching: [Scaled; 2],
}

#[derive(Clone, Default)]
pub(super) struct SpringAudit {
    /// By island. It is empty if there is nothing to check.
    ledgers: Vec<Ledger>,
    /// By body, at the start of the tick.
    starts: Vec<Motion>,
    tuner: Tuner,
}

impl Ledger {
    fn is_open(&self) -> bool {
        (self.sprung || self.dragged) && !self.powered
    }

    /// The share of its motion at which it would have the least energy. At the share s it has spare · (s − that)² more.
    fn calmest(&self) -> Fx {
        let [outward, inward] = self.stretching.map(|part| (part / self.spare).times(Fx::HALF));
        (outward - inward).clamp(-MAX_COEFFICIENT, Fx::ONE)
    }

    /// The share of its motion that leaves it the energy that it is allowed, or as little over as can be.
    fn share(&self) -> Fx {
        let [found, allowed] = [self.found, self.allowed].map(|energy| (energy / self.spare).times(Fx::ONE));
        let calmest = self.calmest();
        let square = (Fx::ONE - calmest) * (Fx::ONE - calmest) - (found - allowed);
        (calmest + square.max(Fx::ZERO).sqrt()).clamp(Fx::ZERO, Fx::ONE)
    }

    /// Whether it would be far over however it were slowed, by more than being lifted out of overlap explains, and less so
    /// if it were put back.
    fn is_past_slowing(&self, clock: &Clock) -> bool {
        let leeway =
            self.allowed.shifted(-(TRIMMED_ENERGY_BITS as i32)) + self.mass * Scaled::of(clock.gravity * SLOP * 2);
        self.is_open() && self.sprung && self.turning && self.found > self.allowed + leeway && {
            let (calmest, below) = (self.calmest(), self.calmest().min(Fx::ZERO));
            let most = (Fx::ONE - calmest) * (Fx::ONE - calmest) - below * below;
            self.found > (self.allowed + leeway).max(self.wound) + self.spare * Scaled::of(most)
        }
    }
}

/// Twice the kinetic energy, as seen from something that moves at `drift`.
fn kinetic(body: &Body, drift: Vec3) -> Scaled {
    let w = quick::scale(body.spin, body.definition.inertia.gyration);
    Scaled::of(body.mass) * (Scaled::square_of(body.motion.velocity - drift) + Scaled::square_of(w))
}

/// One row of a spring, as it stands.
struct Coil {
    stiffness: Scaled,
    tuning: Tuning,
    extension: Fx,
    /// h u.
    step: Fx,
}

impl Coil {
    /// Twice its energy is the first of these less the second.
    fn energy(&self) -> [Scaled; 2] {
        let [stretch, step] = [self.extension - self.step * Fx::HALF, self.step].map(|part| Scaled::of(part).squared());
        [stretch, step * Scaled::of(self.tuning.ripple)].map(|square| self.stiffness * square)
    }
}

/// Whether a joint with these bounds has a spring, and nothing else that adds energy. A ceiling would cut a spring off.
fn is_sprung(bounds: &[Bounds]) -> bool {
    let is_spring = |row: &Bounds| matches!(row.drive, Drive::Spring { .. }) && row.force.is_none();
    bounds.iter().any(is_spring) && bounds.iter().all(|row| is_spring(row) || !row.drive.is_powered())
}

/// The springs among these bounds, whose rows have these positions and speeds.
fn coils(clock: &Clock, bounds: &[Bounds], rows: impl Iterator<Item = [Fx; 2]>) -> impl Iterator<Item = Coil> {
    bounds.iter().zip(rows).filter_map(|(bounds, [position, speed])| {
        let Drive::Spring { extension, stiffness, tuning, .. } = bounds.drive else { return None };
        Some(Coil {
            stiffness,
            tuning,
            extension: extension + position - bounds.start,
            step: speed * clock.substep_seconds,
        })
    })
}

impl SpringAudit {
    /// Before the solve. It also settles the springs' tuning, on which their energy depends.
    #[inline(never)]
    pub fn open(&mut self, clock: &Clock, prepared: &mut Prepared, work: &Work) {
        if prepared.any_spring() {
            self.tuner.tune(clock, prepared, work);
        }
        self.ledgers.clear();
        if !prepared.any_spring() && !work.joints.iter().any(|joint| joint.drags) {
            return;
        }
        self.ledgers.resize(work.bodies.len(), Ledger::default());
        let island = |body: u32| work.bodies[body as usize].island as usize;
        for (index, joint) in (0..).zip(&*work.joints) {
            let (ledger, sprung) = (&mut self.ledgers[island(joint.body)], is_sprung(prepared.of(index)));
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
            self.ledgers[island(contact.a)].powered |=
                contact.b != contact.dynamic_partner(work.bodies) || contact.is_conveyed();
        }
        self.starts.clear();
        for body in &*work.bodies {
            self.starts.push(body.motion);
            let ledger = &mut self.ledgers[body.island as usize];
            ledger.powered |= body.torqued || body.definition.chassis().is_some();
            ledger.turning |= body.spin != Vec3::ZERO;
            if ledger.is_open() {
                ledger.allowed = ledger.allowed + kinetic(body, Vec3::ZERO);
            }
        }
        for (index, joint) in (0..).zip(&*work.joints) {
            let ledger = &mut self.ledgers[island(joint.body)];
            if !(ledger.is_open() && is_sprung(prepared.of(index))) {
                continue;
            }
            let bounds = prepared.of(index);
            for coil in coils(clock, bounds, bounds.iter().map(|row| [row.start, row.speed])) {
                let [stored, ripple] = coil.energy();
                (ledger.allowed, ledger.found) = (ledger.allowed + stored, ledger.found + ripple);
                ledger.wound = ledger.wound + coil.stiffness * Scaled::of(coil.extension).squared();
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
            if ledger.is_past_slowing(clock) {
                body.slow(Fx::ZERO, ledger.drift);
                body.put_back(start.pose, quick::times(ledger.drift, clock.tick_seconds));
            } else if gained(ledger) {
                body.slow(ledger.share(), ledger.drift);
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
            if !(ledger.is_open() && is_sprung(prepared.of(index))) {
                continue;
            }
            let ends =
                [joint.body, joint.moving_partner().unwrap_or(joint.body)].map(|at| work.bodies[at as usize].arrived());
            let arrived = joint.between(0, 1);
            let rows = arrived.bounded_rows(&ends).map(|[position, speed]| [joint.angle.unwrap_or(position), speed]);
            for coil in coils(clock, prepared.of(index), rows) {
                let (Coil { stiffness, tuning, extension, step }, [stored, ripple]) = (&coil, coil.energy());
                let stretching = &mut ledger.stretching[usize::from(extension.signum() != step.signum())];
                let per_metre = *stiffness * Scaled::of(*step);
                *stretching = *stretching + per_metre * Scaled::of(*extension);
                ledger.spare =
                    ledger.spare + per_metre * Scaled::of(*step) * Scaled::of(Fx::HALF * Fx::HALF - tuning.ripple);
                // The way that a line between two bodies grows as it turns is not quite h u.
                let turns = joint.form == Form::Distance && !tuning.stifled;
                let slack = if turns { stored.shifted(-SPRING_SLACK_BITS) } else { Scaled::default() };
                (ledger.allowed, ledger.found) = (ledger.allowed + ripple + slack, ledger.found + stored);
            }
        }
    }
}
