//! Finds a tick's contacts: each dynamic body against its neighbours in the index.

use core::ops::Range;

use super::step::Tick;
use crate::broadphase::{Index, Near, Slot};
use crate::cursor::Cursor;
use crate::narrowphase::{Findings, Jacobians, Neighbour, Subject};
use crate::solver::{Simd, tuned};
use crate::state::{Contact, Frame};
use crate::threads::Threads;

/// Bodies that one thread is worth starting for.
const LEAST_SHARE: usize = 64;

/// What was found for a run of bodies. Runs only read the index, so they can be searched at the same time.
#[derive(Clone, Default)]
pub(super) struct Run {
    bodies: Range<usize>,
    found: Findings,
}

/// What every run reads.
#[derive(Clone, Copy)]
struct Search<'a> {
    tick: &'a Tick,
    index: &'a Index,
    jacobians: &'a Jacobians,
    simd: Simd,
    last: &'a [Contact],
    /// The contacts that an earlier prediction of this tick ended with.
    predicted: &'a [Contact],
}

/// Neighbours, their definitions and their jacobians are scattered, so each is asked for as soon as its place is known.
#[inline(always)]
fn prefetch_after(body: usize, Search { tick, index, jacobians, simd, .. }: Search) {
    let neighbours = |ahead: usize| {
        let slot = tick.slots.get(body + ahead).map(|&(_, slot)| &index.slots[slot as usize]);
        slot.map_or(&[][..], |slot| &slot.near)
    };
    simd.prefetch(neighbours(3));
    for near in neighbours(2).iter().filter(|near| near.id > tick.slots[body].0 || !near.dynamic) {
        simd.prefetch(&index.slots[near.slot as usize].island);
        simd.prefetch(&index.slots[near.slot as usize].place.bounds);
    }
    for (near, jacobian) in neighbours(1).iter().filter_map(|near| Some((near, near.tag?))) {
        simd.prefetch(&index.slots[near.slot as usize].definition.stamp);
        simd.prefetch(&jacobians.all[jacobian as usize]);
    }
}

impl Run {
    #[inline(always)]
    fn search(&mut self, search @ Search { tick, index, last, predicted, .. }: Search) {
        self.found.clear();
        let Some(&(first, _)) = tick.slots.get(self.bodies.start) else { return };
        let [mut last, mut predicted] =
            [last, predicted].map(|all| Cursor(&all[all.partition_point(|old| old.a < first)..]));
        for body in self.bodies.clone() {
            let (id, slot) = tick.slots[body];
            if tick.bodies[body].is_reused() {
                self.found.contacts.extend_from_slice(predicted.run(id, |contact| contact.a));
            } else if tick.bodies[body].dynamic && tick.bodies[body].can_meet {
                prefetch_after(body, search);
                self.search_around(body as u32, &index.slots[slot as usize], search, &mut last);
            }
        }
    }

    #[inline(always)]
    fn search_around(
        &mut self,
        body: u32,
        a: &Slot,
        Search { tick, index, jacobians, .. }: Search,
        last: &mut Cursor<Contact>,
    ) {
        let neighbour = |(place, near): (u32, &Near)| {
            let b = (near.id > a.id || !near.dynamic).then(|| &index.slots[near.slot as usize])?;
            let meets = b.island.is_none()
                && a.place.bounds.overlaps(&b.place.bounds)
                && (tick.crowds.is_empty() || !tick.crowds.leave_out(a, b));
            meets.then(|| Neighbour { side: b.side(), body: b.body, place, tag: near.tag })
        };
        let subject = Subject { side: a.side(), body, last: last.run(a.id, |contact| contact.a) };
        self.found.renew_around(subject, (0..).zip(&a.near).filter_map(neighbour), jacobians);
    }
}

impl Tick {
    /// Puts this tick's contacts in `frame`, in order.
    #[inline(never)]
    pub fn find_contacts(
        &mut self,
        (index, jacobians): (&mut Index, &mut Jacobians),
        [last, predicted]: [&[Contact]; 2],
        simd: Simd,
        threads: Threads,
        frame: &mut Frame,
    ) {
        index.parted.drain(..).for_each(|tag| jacobians.release(tag));
        self.crowds.find(index, &self.slots, &mut self.narrow_phase);
        let (mut runs, bodies) = (core::mem::take(&mut self.runs), self.bodies.len());
        let count = threads.shares(bodies / LEAST_SHARE);
        runs.resize_with(runs.len().max(count), Run::default);
        for (at, run) in runs[..count].iter_mut().enumerate() {
            run.bodies = bodies * at / count..bodies * (at + 1) / count;
        }
        // The first run writes straight into the lists that are wanted.
        let exchange = |run: &mut Run, tick: &mut Self, frame: &mut Frame| {
            core::mem::swap(&mut run.found.contacts, &mut frame.contacts);
            core::mem::swap(&mut run.found.contact_constraints, &mut tick.contact_constraints);
        };
        exchange(&mut runs[0], self, frame);
        let search = Search { tick: self, index, jacobians, simd, last, predicted };
        threads.each(runs[..count].iter_mut(), |run| tuned!(simd, run.search(search)));
        for (at, run) in runs[..count].iter_mut().enumerate() {
            for built in &run.found.built {
                let constraint = &mut run.found.contact_constraints[built.constraint as usize];
                let neighbours = &mut index.slots[self.slots[constraint.a as usize].1 as usize].near;
                constraint.jacobian =
                    jacobians.set(&mut neighbours[built.neighbour as usize], built.rank, &built.jacobian);
            }
            if at == 0 {
                exchange(run, self, frame);
            } else {
                let offset = frame.contacts.len() as u32;
                for &found in &run.found.contact_constraints {
                    self.contact_constraints.push_mut(found).contact += offset;
                }
                frame.contacts.extend_from_slice(&run.found.contacts);
            }
        }
        self.runs = runs;
    }
}
