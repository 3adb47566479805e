//! Fills the batches of contacts, and runs the kernel over them on the widest instructions that the CPU has.

use alloc::vec::Vec;
use core::array::from_fn;

use super::bodies::{SPEED_LIMIT, SolverBodies};
use super::colouring::Colouring;
use super::contact_kernel::{self as kernel, Batch, GAP_LIMIT, IMPULSE_LIMIT, Softness};
use super::residual::Residuals;
use crate::constants::{BLOW_LENIENCE, BOUNCE_SPEED, LIKE_MASS_RATIO, PUSH_OUT_SPEED, RELAXATION_RADIANS};
use crate::math::{Fx, Vec3};
use crate::solver::contact::project;
use crate::solver::num::format::{Coefficient, Format, PowerOfTwo, SpeedUnit};
use crate::solver::num::lanes::{Eight, LANES, Octet};
use crate::solver::num::quick;
use crate::solver::num::simd::{Simd, dispatch};
use crate::solver::{Clock, ContactConstraint, ContactJacobian, Work};
use crate::state::Impulses;

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    /// Adds a substep's forces and the last substep's impulses.
    WarmStart,
    PushApart,
    /// Moves the bodies by a substep, and relaxes.
    Relax,
    Bounce,
}

/// One contact's impulses at the end of the tick.
#[derive(Clone, Copy, Default)]
struct Outcome {
    normal: [i32; 4],
    friction: [i32; 3],
    total: i32,
    /// Whether any point pushed in any substep.
    pressed: bool,
    bounced: bool,
    residual: i32,
}

#[derive(Clone, Default)]
pub struct ContactBatches {
    /// These two are by contact.
    rows: Vec<[Octet; 4]>,
    outcomes: Vec<Outcome>,
    /// These two are by slot. The first is the body's travel within the kernel's limit. The second is the sum of its last
    /// contact impulses, which starts the next substep with no pass over the contacts.
    near_travel: Vec<Octet>,
    warm_start: Vec<Octet>,
    softness: Softness,
    substeps: i32,
    colouring: Colouring,
    /// It only grows, so that batches need no clearing.
    batches: Vec<Batch>,
}

impl ContactBatches {
    #[inline(never)]
    pub fn fill(&mut self, clock: &Clock, simd: Simd, work: &Work, bodies: &SolverBodies) {
        (self.softness, self.substeps) = (Softness::new(clock), clock.substeps);
        for octets in [&mut self.near_travel, &mut self.warm_start] {
            octets.clear();
            octets.resize(bodies.speeds.len(), Octet::default());
        }
        self.rows.clear();
        for (constraint, slots) in work.contact_constraints.iter().zip(&bodies.of_contacts) {
            let unit = bodies.unit(work.bodies[constraint.a as usize].island);
            let last = &work.contacts[constraint.contact as usize].impulses;
            let rows = self.rows.push_mut(lane_rows(clock, unit, constraint, last));
            if bodies.has_joints(slots) {
                rows[1][7] = relaxation(clock, work, constraint);
            }
            if let Some(slip) = constraint.slip(clock, work.bodies) {
                [rows[3][2], rows[3][3]] = slip.map(|speed| unit.count(speed, SPEED_LIMIT));
            }
        }
        let sizes = work.contact_constraints.iter().map(|constraint| constraint.count);
        self.colouring.arrange(bodies.speeds.len(), bodies.of_contacts.iter().copied().zip(sizes));
        self.batches.resize_with(self.batches.len().max(self.colouring.batches().len()), Batch::default);
        dispatch!(simd, self.fill_with(simd, work, bodies));
    }

    #[inline(always)]
    fn fill_with<L: Eight>(&mut self, token: L::Token, simd: Simd, work: &Work, bodies: &SolverBodies) {
        let idle = ([Octet::default(); 4], ContactJacobian::default());
        let mut ahead = self.colouring.batches().iter().skip(1);
        for (batch, members) in self.batches.iter_mut().zip(self.colouring.batches()) {
            for &member in ahead.next().into_iter().flatten().filter(|&&member| member != Colouring::IDLE) {
                let constraint = &work.contact_constraints[member as usize];
                let jacobian = &work.jacobians[constraint.jacobian as usize];
                simd.prefetch(&self.rows[member as usize]);
                simd.prefetch(&jacobian.friction_rows);
                simd.prefetch(&jacobian.points[..constraint.count.into()]);
            }
            let mut sources = [(&idle.0, &idle.1); LANES];
            batch.count = 0;
            for (lane, &member) in members.iter().enumerate() {
                [batch.a[lane], batch.b[lane]] = [0; 2];
                if let Some(constraint) = work.contact_constraints.get(member as usize) {
                    sources[lane] = (&self.rows[member as usize], &work.jacobians[constraint.jacobian as usize]);
                    [batch.a[lane], batch.b[lane]] = bodies.of_contacts[member as usize];
                    batch.count = batch.count.max(constraint.count.into());
                }
            }
            macro_rules! columns {
                (|$lane:pat_param, $jacobian:pat_param| $row:expr) => {{
                    let mut rows = [&idle.0[0]; LANES];
                    for (row, ($lane, $jacobian)) in rows.iter_mut().zip(sources) {
                        *row = &$row;
                    }
                    let mut columns = [Octet::default(); 8];
                    for (column, lanes) in columns.iter_mut().zip(L::columns(token, rows)) {
                        *column = lanes.store();
                    }
                    columns
                }};
            }
            let [nx, ny, nz, ax, ay, az, share, friction] = columns!(|rows, _| rows[0]);
            let [bx, by, bz, along, across, twist, restitution, relaxation] = columns!(|rows, _| rows[1]);
            (batch.normal, batch.tangents) = ([nx, ny, nz], [[ax, ay, az], [bx, by, bz]]);
            (batch.share, batch.friction, batch.restitution, batch.relaxation) =
                (share, friction, restitution, relaxation);
            [
                batch.push_out,
                batch.bounce,
                batch.slip[0],
                batch.slip[1],
                batch.friction_power,
                batch.most_pressure,
                ..,
            ] = columns!(|rows, _| rows[3]);
            for (index, impulse) in [along, across, twist].into_iter().enumerate() {
                (batch.friction_rows[index].coefficients, batch.friction_rows[index].impulse) =
                    (columns!(|_, jacobian| jacobian.friction_rows[index]), impulse);
            }
            let gaps_and_impulses = columns!(|rows, _| rows[2]);
            for (index, point) in batch.points[..batch.count].iter_mut().enumerate() {
                point.row.coefficients = columns!(|_, jacobian| jacobian.points[index]);
                (point.first_gap, point.gap) = (gaps_and_impulses[index], gaps_and_impulses[index]);
                (point.row.impulse, point.peak) = (gaps_and_impulses[4 + index], Octet::default());
            }
            kernel::begin::<L>(token, batch, [&bodies.speeds, &bodies.pushes], &mut self.warm_start);
        }
    }

    #[inline(never)]
    pub fn run(&mut self, simd: Simd, pass: Pass, bodies: &mut SolverBodies) {
        dispatch!(simd, self.run_with(pass, bodies));
    }

    #[inline(always)]
    fn run_with<L: Eight>(&mut self, token: L::Token, pass: Pass, bodies: &mut SolverBodies) {
        let batches = &mut self.batches[..self.colouring.batches().len()];
        let (limit, slots) = (L::splat(token, SPEED_LIMIT), bodies.touching.start..bodies.speeds.len());
        let SolverBodies { speeds, pushes, travel, unpushed, pushed, .. } = bodies;
        match pass {
            Pass::WarmStart => {
                for slot in slots {
                    let forced = L::load(token, &speeds[slot]) + L::load(token, &pushes[slot]);
                    unpushed[slot] = forced.store();
                    speeds[slot] = (forced + L::load(token, &self.warm_start[slot])).within(limit).store();
                }
            }
            Pass::PushApart => {
                for batch in batches {
                    kernel::push_apart::<L>(token, batch, speeds, self.softness);
                }
            }
            Pass::Relax => {
                for slot in slots.clone() {
                    let speed = L::load(token, &speeds[slot]);
                    let (moved, added) =
                        (L::load(token, &travel[slot]) + speed, speed - L::load(token, &unpushed[slot]));
                    (travel[slot], self.near_travel[slot]) = (moved.store(), moved.within(limit).store());
                    pushed[slot] = L::load(token, &pushed[slot]).max(added.size()).store();
                }
                for batch in batches {
                    kernel::relax::<L>(token, batch, speeds, &self.near_travel);
                }
                for slot in slots {
                    let added = L::load(token, &speeds[slot]) - L::load(token, &unpushed[slot]);
                    self.warm_start[slot] = added.store();
                    pushed[slot] = L::load(token, &pushed[slot]).max(added.size()).store();
                }
            }
            Pass::Bounce => {
                for batch in batches {
                    kernel::measure::<L>(token, batch, self.substeps);
                    kernel::bounce::<L>(token, batch, speeds);
                }
            }
        }
    }

    /// Sorts the batches' results by contact, and notes how far each fell short.
    #[inline(never)]
    pub fn measure(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies, residuals: &mut Residuals) {
        self.outcomes.resize(self.rows.len(), Outcome::default());
        for (batch, members) in self.batches.iter().zip(self.colouring.batches()) {
            for (lane, &member) in members.iter().enumerate().filter(|(_, member)| **member != Colouring::IDLE) {
                let friction = from_fn(|row| batch.friction_rows[row].impulse[lane]);
                let (total, residual) = (batch.total[lane], batch.residual[lane]);
                let mut outcome =
                    Outcome { friction, total, residual, bounced: batch.rebound[lane] > 0, ..Outcome::default() };
                for (impulse, point) in outcome.normal.iter_mut().zip(&batch.points[..batch.count]) {
                    *impulse = point.row.impulse[lane];
                    outcome.pressed |= point.peak[lane] > 0;
                }
                self.outcomes[member as usize] = outcome;
            }
        }
        for ((constraint, outcome), slots) in
            work.contact_constraints.iter().zip(&self.outcomes).zip(&bodies.of_contacts)
        {
            let (island, last) =
                (work.bodies[constraint.a as usize].island, &work.contacts[constraint.contact as usize]);
            let mut speed = bodies.unit(island).speed(outcome.residual);
            // Iteration would let a load sink a little, and the direct solve would lift it again. So once an island is
            // solved directly, it stays so until its loads have fallen by a third.
            if last.impulses.stiffness.is_some() {
                let (pressure, total) = (last.impulses.pressure(), last.impulses.speed_change());
                speed =
                    speed.max(pressure.min((total - pressure) / (clock.substeps - 1)) * const { Fx::from_ratio(3, 2) });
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
            residual.constraints += u32::from(outcome.pressed);
            // A bounce sees only its own two bodies, and none of what holds them.
            residual.failed |= outcome.bounced && bodies.has_joints(slots);
            residual.backoff = residual.backoff.max(last.impulses.backoff);
            residual.lively |= outcome.bounced;
            residual.grounded |= outcome.pressed && slots[1] == 0;
            residual.powered |= constraint.b.is_some_and(|b| !work.bodies[b as usize].dynamic);
        }
    }

    /// Stores the impulses for the next tick to start from.
    #[inline(never)]
    pub fn finish(&self, work: &mut Work, bodies: &SolverBodies, residuals: &Residuals) {
        for (constraint, outcome) in work.contact_constraints.iter().zip(&self.outcomes) {
            let island = work.bodies[constraint.a as usize].island;
            if !residuals.refuses(island) {
                let Outcome { normal, friction, total, pressed, .. } = *outcome;
                let contact = &mut work.contacts[constraint.contact as usize];
                contact.touching |= pressed;
                let impulses = constraint.carry_over(bodies.unit(island), normal, friction, total);
                contact.impulses = Impulses { backoff: residuals.backoff(island), ..impulses };
            }
        }
    }
}

/// Friction that sees only a wheel, and not the car, acts as a spring, and at speed the car would shimmy on it. So it forgets
/// its impulse as the wheel rolls on, as a tyre does.
fn relaxation(clock: &Clock, work: &Work, constraint: &ContactConstraint) -> i32 {
    let spin = |body: u32| quick::outward(&work.bodies[body as usize].axes, work.bodies[body as usize].spin);
    let rolling = (spin(constraint.a) - constraint.b.map_or(Vec3::ZERO, spin)).abs().max_element();
    Coefficient::of(rolling * clock.substep_seconds / RELAXATION_RADIANS) as i32
}

/// What changes from tick to tick in one lane of a batch, in the order that [`ContactBatches::fill_with`] reads it.
#[inline]
fn lane_rows(clock: &Clock, unit: SpeedUnit, constraint: &ContactConstraint, last: &Impulses) -> [Octet; 4] {
    let rescale = |impulse: i32| {
        ((i64::from(impulse) << last.shift) >> unit.0).clamp((-IMPULSE_LIMIT).into(), IMPULSE_LIMIT.into()) as i32
    };
    let ([n, first, second], friction) = (constraint.directions, last.friction.map(rescale));
    let gaps = constraint.gaps.map(|gap| unit.count(gap * clock.rate, GAP_LIMIT));
    let normal: [i32; 4] =
        from_fn(|point| if point < usize::from(constraint.count) { rescale(last.normal[point]).max(0) } else { 0 });
    let [along, across] = constraint.tangents.map(|tangent| project(tangent, friction));
    let twist = if constraint.count > 1 { rescale(last.twist) } else { 0 };
    let [push_out, bounce] = [PUSH_OUT_SPEED, BOUNCE_SPEED].map(|speed| (speed.to_bits() >> unit.0) as i32);
    let excess = (constraint.friction >> (i32::BITS - 1)).checked_ilog2().map_or(0, |bits| bits + 1);
    let (mantissa, power) = ((constraint.friction >> excess) as i32, (PowerOfTwo::ONE as i32) << excess);
    [
        [n[0], n[1], n[2], first[0], first[1], first[2], constraint.share, mantissa],
        [second[0], second[1], second[2], along, across, twist, constraint.restitution, 0],
        [gaps[0], gaps[1], gaps[2], gaps[3], normal[0], normal[1], normal[2], normal[3]],
        [push_out, bounce, 0, 0, power, IMPULSE_LIMIT >> excess, 0, 0],
    ]
}
