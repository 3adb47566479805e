//! Fills the batches of contacts, and runs the kernel over them on the widest instructions that the CPU has.

use alloc::vec::Vec;
use core::array::from_fn;

use super::bodies::{SPEED_LIMIT, SolverBodies};
use super::colouring::Colouring;
use super::contact_kernel::{self as kernel, Batch, GAP_LIMIT, IMPULSE_LIMIT, Softness};
use super::delicate::Pressed;
use super::residual::Residuals;
use super::rolling::{Roller, Rollers};
use crate::constants::{
    BLOW_LENIENCE, IMPACT_SPEED, LIKE_MASS_RATIO, PUSH_OUT_SPEED, RELAXATION_RADIANS, ROLLER_CONSTRAINTS,
    SETTLING_SPEED,
};
use crate::growth::make_room;
use crate::math::quick;
use crate::math::{Fx, Vec3};
use crate::solver::contact::project;
use crate::solver::num::format::{Coefficient, Format, PowerOfTwo, SpeedUnit};
use crate::solver::num::lanes::{Eight, LANES, Octet};
use crate::solver::num::simd::{Simd, dispatch};
use crate::solver::rolling::Rolling;
use crate::solver::{Clock, ContactConstraint, ContactJacobian, Work};
use crate::state::Impulses;

#[derive(Clone, Copy, Debug)]
pub enum Pass {
    /// Adds a substep's damping and forces, and the last substep's impulses.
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
    /// How many points pushed in any substep.
    pressed: u8,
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
    rollers: Rollers,
    /// It only grows, so that batches need no clearing.
    batches: Vec<Batch>,
}

impl ContactBatches {
    /// Narrows each contact into a lane.
    #[inline(always)]
    pub fn stage(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies) {
        (self.softness, self.substeps) = (Softness::new(clock), clock.substeps);
        for octets in [&mut self.near_travel, &mut self.warm_start] {
            octets.clear();
            octets.resize(bodies.speeds.len(), Octet::default());
        }
        self.rows.clear();
        make_room(&mut self.rows, work.contact_constraints.len());
        self.rollers.0.clear();
        for (constraint, slots) in work.contact_constraints.iter().zip(&bodies.of_contacts) {
            let unit = bodies.unit(work.bodies[constraint.a as usize].island);
            let last = &work.contacts[constraint.contact as usize].impulses;
            let rows = self.rows.push_mut(lane_rows(clock, unit, constraint, last));
            if bodies.has_joints(slots) {
                rows[1][7] = relaxation(clock, work, constraint);
            }
            if constraint.restitution > 0 {
                rows[3][6] = unit.count(constraint.bounce_speed(clock, work.bodies, last), GAP_LIMIT);
                rows[3][7] = rows[3][7].min(rows[3][6]);
            }
            if let Some(slip) = constraint.slip(clock, work.bodies, last) {
                [rows[3][2], rows[3][3]] = slip.map(|speed| unit.count(speed, SPEED_LIMIT / clock.substeps));
            }
            if constraint.rolling > Fx::ZERO {
                self.rollers.0.extend(Rolling::of(constraint, work.bodies).map(|rolling| Roller {
                    constraint: self.rows.len() as u32 - 1,
                    slots: *slots,
                    share: constraint.share,
                    rolling,
                    impulses: last.rolling.map(|impulse| recount(impulse, last, unit)),
                    place: (0, 0),
                }));
            }
        }
    }

    #[inline(never)]
    pub fn fill(&mut self, simd: Simd, work: &Work, bodies: &SolverBodies) {
        let sizes = work.contact_constraints.iter().map(|constraint| constraint.count);
        self.colouring.arrange(bodies.speeds.len(), bodies.of_contacts.iter().copied().zip(sizes));
        make_room(&mut self.batches, self.colouring.batches().len());
        self.batches.resize_with(self.batches.len().max(self.colouring.batches().len()), Batch::default);
        dispatch!(simd, self.fill_with(simd, work, bodies));
        self.rollers.begin(self.colouring.batches(), &mut self.warm_start);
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
                batch.impact,
                batch.slip_step[0],
                batch.slip_step[1],
                batch.friction_power,
                batch.most_pressure,
                batch.bounce,
                batch.settling,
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
        let SolverBodies { speeds, pushes, travel, unpushed, pushed, damping, .. } = bodies;
        match pass {
            Pass::WarmStart => {
                damping.apply(speeds, pushes, &self.warm_start);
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
                for batch in &mut *batches {
                    kernel::relax::<L>(token, batch, speeds, &self.near_travel);
                }
                self.rollers.sweep(batches, speeds);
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
    #[inline(always)]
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
                    outcome.pressed += u8::from(point.peak[lane] > 0);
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
            residual.powered |= constraint.b.is_some_and(|b| !work.bodies[b as usize].dynamic);
        }
    }

    /// Stores the impulses for the next tick to start from.
    #[inline(always)]
    pub fn finish(&self, work: &mut Work, bodies: &SolverBodies, residuals: &Residuals) {
        for (constraint, outcome) in work.contact_constraints.iter().zip(&self.outcomes) {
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
        for roller in self.rollers.0.iter().filter(|roller| !self.outcomes[roller.constraint as usize].bounced) {
            let constraint = &work.contact_constraints[roller.constraint as usize];
            if !residuals.refuses(work.bodies[constraint.a as usize].island) {
                work.contacts[constraint.contact as usize].impulses.rolling = roller.impulses;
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

/// One of the `last` tick's impulses, in this one's unit.
#[inline(always)]
fn recount(impulse: i32, last: &Impulses, unit: SpeedUnit) -> i32 {
    ((i64::from(impulse) << last.shift) >> unit.0).clamp((-IMPULSE_LIMIT).into(), IMPULSE_LIMIT.into()) as i32
}

/// What changes from tick to tick in one lane of a batch, in the order that [`ContactBatches::fill_with`] reads it.
#[inline(always)]
fn lane_rows(clock: &Clock, unit: SpeedUnit, constraint: &ContactConstraint, last: &Impulses) -> [Octet; 4] {
    let rescale = |impulse: i32| recount(impulse, last, unit);
    let ([n, first, second], friction) = (constraint.directions, last.friction.map(rescale));
    let mut gaps = [0; 4];
    for (count, gap) in gaps.iter_mut().zip(&constraint.gaps) {
        *count = unit.count(Fx::from_bits(gap.to_bits().wrapping_mul(clock.rate.into())), GAP_LIMIT);
    }
    let normal: [i32; 4] =
        from_fn(|point| if point < usize::from(constraint.count) { rescale(last.normal[point]).max(0) } else { 0 });
    let [along, across] = constraint.tangents.map(|tangent| project(tangent, friction));
    let twist = if constraint.count > 1 { rescale(last.twist) } else { 0 };
    let [push_out, impact, settling] =
        [PUSH_OUT_SPEED, IMPACT_SPEED, SETTLING_SPEED].map(|speed| (speed.to_bits() >> unit.0) as i32);
    let excess = (constraint.friction >> (i32::BITS - 1)).checked_ilog2().map_or(0, |bits| bits + 1);
    let (mantissa, power) = ((constraint.friction >> excess) as i32, (PowerOfTwo::ONE as i32) << excess);
    [
        [n[0], n[1], n[2], first[0], first[1], first[2], constraint.share, mantissa],
        [second[0], second[1], second[2], along, across, twist, constraint.restitution, 0],
        [gaps[0], gaps[1], gaps[2], gaps[3], normal[0], normal[1], normal[2], normal[3]],
        [push_out, impact, 0, 0, power, IMPULSE_LIMIT >> excess, 0, settling],
    ]
}
