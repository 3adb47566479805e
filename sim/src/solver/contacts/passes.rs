//! Runs the kernel over all batches and bodies, on the widest instructions that the CPU has.

use alloc::vec::Vec;

use super::kernel::{self, Batch, SPEED_LIMIT, Softness, gather};
use super::patch::Patch;
use super::schedule::Schedule;
use crate::solver::lanes::{Eight, LANES, Row};
use crate::solver::simd::{Simd, dispatch};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// Adds a substep's forces and the last substep's impulses.
    Warm,
    PushApart,
    /// Moves the bodies by a substep, and relaxes.
    Relax,
    Bounce,
}

/// One contact, before it is transposed into a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    pub seats: [u32; 2],
    pub coupling: u32,
    pub patch: u32,
    pub count: u8,
}

/// One contact's impulses at the end of the tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub normal: [i32; 4],
    pub rubs: [i32; 3],
    pub total: i32,
    /// Whether any point pushed in any substep.
    pub pressed: bool,
}

/// Each list of rows has one for each seat: v, w and two spare. Seat 0 is everything that does not move.
#[derive(Clone, Default)]
pub(super) struct Narrowed {
    /// These three are by contact.
    pub lanes: Vec<Lane>,
    pub rows: Vec<[Row; 4]>,
    pub outcomes: Vec<Outcome>,
    pub speeds: Vec<Row>,
    /// What forces add in a substep.
    pub pushes: Vec<Row>,
    /// The sum of the speeds at which the substeps were taken, and the same within the kernel's limit.
    pub travel: Vec<Row>,
    near_travel: Vec<Row>,
    /// The speeds without this substep's contact impulses. The difference is all of them summed, which is the next
    /// substep's warm start with no pass over the contacts.
    unpushed: Vec<Row>,
    warmth: Vec<Row>,
    /// The most that contacts have added or taken in any substep.
    pushed: Vec<Row>,
    softness: Softness,
    schedule: Schedule,
    /// It only grows, so that batches need no clearing.
    batches: Vec<Batch>,
}

impl Narrowed {
    pub fn reset(&mut self, seats: usize, softness: Softness) {
        let Self { speeds, pushes, travel, near_travel, unpushed, warmth, pushed, .. } = self;
        for rows in [speeds, pushes, travel, near_travel, unpushed, warmth, pushed] {
            rows.clear();
            rows.resize(seats, Row::default());
        }
        self.softness = softness;
    }

    pub fn fill(&mut self, simd: Simd, patches: &[Patch]) {
        let contacts = self.lanes.iter().map(|lane| (lane.seats, lane.count));
        self.schedule.arrange(self.speeds.len(), contacts);
        self.batches.resize_with(self.batches.len().max(self.schedule.batches().len()), Batch::default);
        dispatch!(simd, self.fill_with(simd, patches));
    }

    #[inline(always)]
    fn fill_with<L: Eight>(&mut self, token: L::Token, simd: Simd, patches: &[Patch]) {
        let (idle, mut ahead) = (([Row::default(); 4], Patch::default()), self.schedule.batches().iter().skip(1));
        for (batch, members) in self.batches.iter_mut().zip(self.schedule.batches()) {
            for &member in ahead.next().into_iter().flatten().filter(|&&member| member != Schedule::IDLE) {
                let lane = &self.lanes[member as usize];
                let patch = &patches[lane.patch as usize];
                simd.prefetch(&self.rows[member as usize]);
                simd.prefetch(&patch.rubs);
                simd.prefetch(&patch.points[..lane.count.into()]);
            }
            let mut sources = [(&idle.0, &idle.1); LANES];
            batch.count = 0;
            for (index, &member) in members.iter().enumerate() {
                [batch.a[index], batch.b[index]] = [0; 2];
                if let Some(lane) = self.lanes.get(member as usize) {
                    sources[index] = (&self.rows[member as usize], &patches[lane.patch as usize]);
                    [batch.a[index], batch.b[index]] = lane.seats;
                    batch.count = batch.count.max(lane.count.into());
                }
            }
            macro_rules! columns {
                (|$lane:pat_param, $patch:pat_param| $row:expr) => {{
                    let mut rows = [&idle.0[0]; LANES];
                    for (row, ($lane, $patch)) in rows.iter_mut().zip(sources) {
                        *row = &$row;
                    }
                    let mut columns = [Row::default(); 8];
                    for (column, lanes) in columns.iter_mut().zip(gather::<L>(token, rows)) {
                        *column = lanes.store();
                    }
                    columns
                }};
            }
            let [nx, ny, nz, ax, ay, az, share, friction] = columns!(|rows, _| rows[0]);
            let [bx, by, bz, along, across, twist, restitution, _] = columns!(|rows, _| rows[1]);
            (batch.normal, batch.tangents) = ([nx, ny, nz], [[ax, ay, az], [bx, by, bz]]);
            (batch.share, batch.friction, batch.restitution) = (share, friction, restitution);
            [batch.push_out, batch.bounce, batch.slip[0], batch.slip[1], ..] = columns!(|rows, _| rows[3]);
            for (index, impulse) in [along, across, twist].into_iter().enumerate() {
                (batch.rubs[index].coefficients, batch.rubs[index].impulse) =
                    (columns!(|_, patch| patch.rubs[index]), impulse);
            }
            let gaps_and_impulses = columns!(|rows, _| rows[2]);
            for (index, point) in batch.points[..batch.count].iter_mut().enumerate() {
                point.line.coefficients = columns!(|_, patch| patch.points[index]);
                (point.first_gap, point.gap) = (gaps_and_impulses[index], gaps_and_impulses[index]);
                (point.line.impulse, point.peak) = (gaps_and_impulses[4 + index], Row::default());
            }
            kernel::begin::<L>(token, batch, [&self.speeds, &self.pushes], &mut self.warmth);
        }
    }

    pub fn run(&mut self, simd: Simd, pass: Pass) {
        dispatch!(simd, self.run_with(pass));
    }

    #[inline(always)]
    fn run_with<L: Eight>(&mut self, token: L::Token, pass: Pass) {
        let batches = &mut self.batches[..self.schedule.batches().len()];
        let (zero, limit) = (L::splat(token, 0), L::splat(token, SPEED_LIMIT));
        match pass {
            Pass::Warm => {
                for seat in 0..self.speeds.len() {
                    let unpushed = L::load(token, &self.speeds[seat]) + L::load(token, &self.pushes[seat]);
                    self.unpushed[seat] = unpushed.store();
                    self.speeds[seat] =
                        (unpushed + L::load(token, &self.warmth[seat])).min(limit).max(zero - limit).store();
                }
            }
            Pass::PushApart => {
                for batch in batches {
                    kernel::push_apart::<L>(token, batch, &mut self.speeds, self.softness);
                }
            }
            Pass::Relax => {
                for seat in 0..self.speeds.len() {
                    let speed = L::load(token, &self.speeds[seat]);
                    let (travel, added) =
                        (L::load(token, &self.travel[seat]) + speed, speed - L::load(token, &self.unpushed[seat]));
                    self.travel[seat] = travel.store();
                    self.near_travel[seat] = travel.min(limit).max(zero - limit).store();
                    self.pushed[seat] = L::load(token, &self.pushed[seat]).max(added).max(zero - added).store();
                }
                for batch in batches {
                    kernel::relax::<L>(token, batch, &mut self.speeds, &self.near_travel);
                }
                for seat in 0..self.speeds.len() {
                    let added = L::load(token, &self.speeds[seat]) - L::load(token, &self.unpushed[seat]);
                    self.warmth[seat] = added.store();
                    self.pushed[seat] = L::load(token, &self.pushed[seat]).max(added).max(zero - added).store();
                }
            }
            Pass::Bounce => {
                for batch in batches {
                    kernel::bounce::<L>(token, batch, &mut self.speeds);
                }
            }
        }
    }

    /// Changes a seat's speeds for a reason other than contacts.
    #[inline]
    pub fn replace(&mut self, seat: usize, speeds: Row) {
        for ((unpushed, old), new) in self.unpushed[seat].iter_mut().zip(self.speeds[seat]).zip(speeds) {
            *unpushed = unpushed.wrapping_add(new.wrapping_sub(old));
        }
        self.speeds[seat] = speeds;
    }

    #[inline]
    pub fn was_pushed(&self, seat: usize) -> bool {
        self.pushed[seat] != Row::default() || self.speeds[seat] != self.unpushed[seat]
    }

    /// Sorts the batches' results into [`Self::outcomes`].
    pub fn collect(&mut self) {
        self.outcomes.resize(self.lanes.len(), Outcome::default());
        for (batch, members) in self.batches.iter().zip(self.schedule.batches()) {
            for (lane, &member) in members.iter().enumerate().filter(|(_, member)| **member != Schedule::IDLE) {
                let rubs = [batch.rubs[0].impulse[lane], batch.rubs[1].impulse[lane], batch.rubs[2].impulse[lane]];
                let mut outcome = Outcome { rubs, total: batch.total[lane], ..Outcome::default() };
                let points = &batch.points[..self.lanes[member as usize].count.into()];
                for (impulse, point) in outcome.normal.iter_mut().zip(points) {
                    *impulse = point.line.impulse[lane];
                    outcome.pressed |= point.peak[lane] > 0;
                }
                self.outcomes[member as usize] = outcome;
            }
        }
    }
}
