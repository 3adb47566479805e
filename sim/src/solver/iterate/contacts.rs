//! Fills the batches of contacts, and runs the kernel over them on the widest instructions that the CPU has.

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use super::bodies::{SPEED_LIMIT, SolverBodies};
use super::colouring::{Colouring, Order};
use super::contact_kernel::{self as kernel, Batch, GAP_LIMIT, IMPULSE_LIMIT, Softness};
use super::contact_outcome::{Outcome, Outcomes};
use super::partition::{Partition, Share};
use super::rolling::{Roller, Rollers};
use crate::constants::{IMPACT_SPEED, PUSH_OUT_SPEED, RELAXATION_RADIANS, SETTLING_SPEED};
use crate::growth::make_room;
use crate::math::{Fx, Vec3, quick};
use crate::solver::contact::project;
use crate::solver::num::format::{Coefficient, Format, PowerOfTwo, SpeedUnit};
use crate::solver::num::lanes::{Eight, LANES, Octet};
use crate::solver::num::simd::{Simd, dispatch};
use crate::solver::rolling::Rolling;
use crate::solver::{Clock, ContactConstraint, ContactJacobian, Work};
use crate::state::Impulses;

/// A sweep over the contacts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    PushApart,
    Relax,
    Bounce,
}

/// The work on each body between the sweeps.
#[derive(Clone, Copy, Debug)]
pub enum Update {
    /// Adds a substep's damping and forces, and the last substep's impulses.
    WarmStart,
    /// Moves the bodies by a substep.
    Move,
    /// Notes what the substep's contacts added.
    Tally,
}

/// One share of the contacts, which on one thread is all of them.
#[derive(Clone, Default)]
#[repr(align(128))]
pub struct ContactBatches {
    pub share: Share,
    /// These two are by contact, and only the share's own are filled in.
    rows: Vec<[Octet; 4]>,
    pub outcomes: Outcomes,
    /// These two are by slot. The first is the body's travel within the kernel's limit. The second is the sum of its last
    /// contact impulses, which starts the next substep with no pass over the contacts.
    near_travel: Vec<Octet>,
    warm_start: Vec<Octet>,
    softness: Softness,
    substeps: i32,
    order: Order,
    any_conveyed: bool,
    pub rollers: Rollers,
    /// It only grows, so that batches need no clearing.
    batches: Vec<Batch>,
}

impl ContactBatches {
    /// Narrows each contact into a lane.
    #[inline(always)]
    pub fn stage(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies, colouring: &Colouring) {
        (self.softness, self.substeps) = (Softness::new(clock), clock.substeps);
        for octets in [&mut self.near_travel, &mut self.warm_start] {
            octets.clear();
            octets.resize(bodies.speeds.len(), Octet::default());
        }
        self.order.arrange(colouring, &self.share.contacts);
        make_room(&mut self.batches, self.order.batches().len());
        self.batches.resize_with(self.batches.len().max(self.order.batches().len()), Batch::default);
        make_room(&mut self.rows, work.contact_constraints.len());
        self.rows.resize(work.contact_constraints.len(), Default::default());
        self.rollers.0.clear();
        self.any_conveyed = false;
        for &index in &self.share.contacts {
            let (constraint, slots) = (&work.contact_constraints[index as usize], &bodies.of_contacts[index as usize]);
            let unit = bodies.unit(work.bodies[constraint.a as usize].island);
            let last = &work.contacts[constraint.contact as usize].impulses;
            let rows = &mut self.rows[index as usize];
            *rows = lane_rows(clock, unit, constraint, last);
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
            self.any_conveyed |= constraint.is_conveyed();
            if constraint.rolling > Fx::ZERO {
                self.rollers.0.extend(Rolling::of(constraint, work.bodies).map(|rolling| Roller {
                    constraint: index,
                    slots: *slots,
                    share: constraint.share,
                    rolling,
                    impulses: last.rolling.map(|impulse| recount(impulse, last, unit)),
                    place: (0, 0),
                }));
            }
        }
    }

    fn batches_of(&self, partition: &Partition, stage: usize) -> Range<usize> {
        let is_last = stage + 1 == partition.stages;
        self.order.before(stage)..if is_last { self.order.batches().len() } else { self.order.before(stage + 1) }
    }

    /// Fills the batches of a stage, and sums the last tick's impulses. The stage after the last ends that.
    #[inline(never)]
    pub fn fill(&mut self, simd: Simd, work: &Work, bodies: &SolverBodies, partition: &Partition, stage: usize) {
        partition.take(&self.share, stage, &mut self.warm_start);
        if stage < partition.stages {
            let batches = self.batches_of(partition, stage);
            dispatch!(simd, self.fill_with(simd, work, bodies, batches));
            if stage + 1 == partition.stages {
                self.rollers.begin(self.order.batches(), &mut self.warm_start);
            }
            partition.give(&self.share, stage, &self.warm_start);
        }
    }

    #[inline(always)]
    fn fill_with<L: Eight>(
        &mut self,
        token: L::Token,
        simd: Simd,
        work: &Work,
        bodies: &SolverBodies,
        range: Range<usize>,
    ) {
        let idle = ([Octet::default(); 4], ContactJacobian::default());
        let mut ahead = self.order.batches().iter().skip(range.start + 1);
        for (batch, members) in self.batches[range.clone()].iter_mut().zip(&self.order.batches()[range]) {
            for &member in ahead.next().into_iter().flatten().filter(|&&member| member != Order::IDLE) {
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
            if self.any_conveyed {
                convey(batch, members, work, bodies);
            }
        }
    }

    #[inline(never)]
    pub fn update(&mut self, simd: Simd, update: Update, bodies: &mut SolverBodies) {
        dispatch!(simd, self.update_with(update, bodies));
    }

    #[inline(always)]
    fn update_with<L: Eight>(&mut self, token: L::Token, update: Update, bodies: &mut SolverBodies) {
        let (limit, slots) = (L::splat(token, SPEED_LIMIT), self.share.slots.iter().map(|&slot| slot as usize));
        let SolverBodies { speeds, pushes, travel, unpushed, pushed, damping, .. } = bodies;
        match update {
            Update::WarmStart => {
                damping.apply(speeds, pushes, &self.warm_start);
                for slot in slots {
                    let forced = L::load(token, &speeds[slot]) + L::load(token, &pushes[slot]);
                    unpushed[slot] = forced.store();
                    speeds[slot] = (forced + L::load(token, &self.warm_start[slot])).within(limit).store();
                }
            }
            Update::Move => {
                for slot in slots {
                    let speed = L::load(token, &speeds[slot]);
                    let (moved, added) =
                        (L::load(token, &travel[slot]) + speed, speed - L::load(token, &unpushed[slot]));
                    (travel[slot], self.near_travel[slot]) = (moved.store(), moved.within(limit).store());
                    pushed[slot] = L::load(token, &pushed[slot]).max(added.size()).store();
                }
            }
            Update::Tally => {
                for slot in slots {
                    let added = L::load(token, &speeds[slot]) - L::load(token, &unpushed[slot]);
                    self.warm_start[slot] = added.store();
                    pushed[slot] = L::load(token, &pushed[slot]).max(added.size()).store();
                }
            }
        }
    }

    /// One stage of a pass.
    #[inline(never)]
    pub fn sweep(&mut self, simd: Simd, pass: Pass, speeds: &mut [Octet], partition: &Partition, stage: usize) {
        partition.take(&self.share, stage, speeds);
        let batches = self.batches_of(partition, stage);
        dispatch!(simd, self.sweep_with(pass, speeds, batches));
        if pass == Pass::Relax && stage + 1 == partition.stages {
            self.rollers.sweep(&self.batches, speeds);
        }
        partition.give(&self.share, stage, speeds);
    }

    #[inline(always)]
    fn sweep_with<L: Eight>(&mut self, token: L::Token, pass: Pass, speeds: &mut [Octet], range: Range<usize>) {
        let batches = &mut self.batches[range];
        match pass {
            Pass::PushApart => {
                for batch in batches {
                    kernel::push_apart::<L>(token, batch, speeds, self.softness);
                }
            }
            Pass::Relax => {
                for batch in batches {
                    kernel::relax::<L>(token, batch, speeds, &self.near_travel);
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

    /// Sorts the batches' results by contact.
    #[inline(always)]
    pub fn sort_outcomes(&mut self) {
        self.outcomes.0.resize(self.rows.len(), Outcome::default());
        for (batch, members) in self.batches.iter().zip(self.order.batches()) {
            for (lane, &member) in members.iter().enumerate().filter(|(_, member)| **member != Order::IDLE) {
                let friction = from_fn(|row| batch.friction_rows[row].impulse[lane]);
                let (total, residual) = (batch.total[lane], batch.residual[lane]);
                let mut outcome =
                    Outcome { friction, total, residual, bounced: batch.rebound[lane] > 0, ..Outcome::default() };
                for (impulse, point) in outcome.normal.iter_mut().zip(&batch.points[..batch.count]) {
                    *impulse = point.row.impulse[lane];
                    outcome.pressed += u8::from(point.peak[lane] > 0);
                }
                self.outcomes.0[member as usize] = outcome;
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

/// Has the friction of a batch that has begun aim for the speeds of conveyors.
#[inline(never)]
fn convey(batch: &mut Batch, members: &[u32; LANES], work: &Work, bodies: &SolverBodies) {
    for (lane, &member) in members.iter().enumerate() {
        let Some(constraint) = work.contact_constraints.get(member as usize) else { continue };
        let unit = bodies.unit(work.bodies[constraint.a as usize].island);
        for (slip, speed) in batch.slip.iter_mut().zip(constraint.conveyed()) {
            slip[lane] += unit.count(speed, SPEED_LIMIT);
        }
    }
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
