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
/// Bodies that one thread searches before it stores their new Jacobians, which are then still in the cache.
const STRETCH: usize = 32;

/// What every run of bodies reads. Runs only read the index, so they can be searched at the same time.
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

impl Search<'_> {
    #[inline(always)]
    fn run(self, bodies: Range<usize>, found: &mut Findings) {
        let Self { tick, index, last, predicted, .. } = self;
        let Some(&(first, _)) = tick.slots.get(bodies.start) else { return };
        let [mut last, mut predicted] =
            [last, predicted].map(|all| Cursor(&all[all.partition_point(|old| old.a < first)..]));
        for body in bodies {
            let (id, slot) = tick.slots[body];
            if tick.bodies[body].is_reused() {
                found.contacts.extend_from_slice(predicted.run(id, |contact| contact.a));
            } else if tick.bodies[body].dynamic && tick.bodies[body].can_meet {
                prefetch_after(body, self);
                self.around(body as u32, &index.slots[slot as usize], &mut last, found);
            }
        }
    }

    #[inline(always)]
    fn around(self, body: u32, a: &Slot, last: &mut Cursor<Contact>, found: &mut Findings) {
        let Self { tick, index, jacobians, .. } = self;
        let neighbour = |(place, near): (u32, &Near)| {
            let b = (near.id > a.id || !near.dynamic).then(|| &index.slots[near.slot as usize])?;
            let meets = b.island.is_none()
                && a.place.bounds.overlaps(&b.place.bounds)
                && (tick.crowds.is_empty() || !tick.crowds.leave_out(a, b));
            meets.then(|| Neighbour { side: b.side(), body: b.body, place, tag: near.tag })
        };
        let subject = Subject { side: a.side(), body, last: last.run(a.id, |contact| contact.a) };
        found.renew_around(subject, (0..).zip(&a.near).filter_map(neighbour), jacobians);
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
        runs.resize_with(runs.len().max(count), Findings::default);
        // The first run writes straight into the lists that are wanted.
        let exchange = |found: &mut Findings, tick: &mut Self, frame: &mut Frame| {
            core::mem::swap(&mut found.contacts, &mut frame.contacts);
            core::mem::swap(&mut found.contact_constraints, &mut tick.contact_constraints);
        };
        exchange(&mut runs[0], self, frame);
        runs[..count].iter_mut().for_each(Findings::clear);
        let stretch = if count > 1 { bodies } else { STRETCH };
        for first in (0..bodies).step_by(stretch) {
            let (search, length) =
                (Search { tick: self, index, jacobians, simd, last, predicted }, stretch.min(bodies - first));
            threads.each(runs[..count].iter_mut().enumerate(), |(at, found)| {
                tuned!(simd, search.run(first + length * at / count..first + length * (at + 1) / count, found))
            });
            runs[..count].iter_mut().for_each(|found| self.store_jacobians(found, index, jacobians));
        }
        exchange(&mut runs[0], self, frame);
        for found in &runs[1..count] {
            let offset = frame.contacts.len() as u32;
            for &constraint in &found.contact_constraints {
                self.contact_constraints.push_mut(constraint).contact += offset;
            }
            frame.contacts.extend_from_slice(&found.contacts);
        }
        self.runs = runs;
    }

    fn store_jacobians(&self, found: &mut Findings, index: &mut Index, jacobians: &mut Jacobians) {
        for built in &found.built {
            let constraint = &mut found.contact_constraints[built.constraint as usize];
            let neighbours = &mut index.slots[self.slots[constraint.a as usize].1 as usize].near;
            constraint.jacobian = jacobians.set(&mut neighbours[built.neighbour as usize], built.rank, &built.jacobian);
        }
        found.built.clear();
    }
}
