//! Finds a tick's contacts: each dynamic body against its neighbours in the index.

use alloc::vec::Vec;
use core::ops::Range;

use super::step::Tick;
use crate::broadphase::{Index, Slot};
use crate::cursor::Cursor;
use crate::id::ObjectId;
use crate::narrowphase::{Built, Findings, Jacobians, Neighbour, Subject};
use crate::solver::{Body, ContactConstraint, Simd, tuned};
use crate::state::{Contact, Frame};
use crate::threads::Threads;

/// Bodies that one thread is worth starting for.
const LEAST_SHARE: usize = 64;
/// Bodies whose pairs are listed at a time. One thread also stores their new Jacobians, which are then still in the cache.
const STRETCH: usize = 32;
/// How many pairs ahead their data is asked for.
const PAIRS_AHEAD: usize = 6;

/// One thread's buffers.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(super) struct Run {
    found: Findings,
    /// It only grows.
    pairs: Vec<Overlapping>,
}

/// A body, and a neighbour whose bounds overlap its own, with its place in the body's list.
#[derive(Clone, Copy, Default)]
struct Overlapping {
    body: u32,
    place: u32,
    slot: u32,
    tag: Option<u32>,
}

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

impl Search<'_> {
    /// Lists the pairs of these bodies, in order. Whether bounds overlap is hard to predict, so no branch depends on it.
    #[inline(always)]
    fn list_pairs(self, bodies: Range<usize>, pairs: &mut Vec<Overlapping>) -> usize {
        let (Self { tick, index, .. }, mut count) = (self, 0);
        let searches = |body: &Body| body.dynamic && body.can_meet && !body.is_reused();
        for body in bodies.filter(|&body| searches(&tick.bodies[body])) {
            let a = &index.slots[tick.slots[body].1 as usize];
            pairs.resize(pairs.len().max(count + a.near.len()), Overlapping::default());
            for (place, near) in (0..).zip(&a.near).filter(|(_, near)| near.id > a.id || !near.dynamic) {
                let b = &index.slots[near.slot as usize];
                pairs[count] = Overlapping { body: body as u32, place, slot: near.slot, tag: near.tag };
                let is_kept = tick.crowds.is_empty() || !tick.crowds.leave_out(a, b);
                count += usize::from(b.island.is_none() & a.place.bounds.overlaps(&b.place.bounds) & is_kept);
            }
        }
        count
    }

    #[inline(always)]
    fn prefetch(self, pair: &Overlapping) {
        let Slot { definition, place, .. } = &self.index.slots[pair.slot as usize];
        self.simd.prefetch(&definition.stamp);
        self.simd.prefetch(&place.axes);
        self.simd.prefetch(&place.swing);
        pair.tag.inspect(|&tag| self.simd.prefetch(&self.jacobians.all[tag as usize]));
    }

    #[inline(always)]
    fn run(self, bodies: Range<usize>, Run { found, pairs }: &mut Run) {
        let Self { tick, index, jacobians, last, predicted, .. } = self;
        let Some(&(first, _)) = tick.slots.get(bodies.start) else { return };
        let [mut last, mut predicted] =
            [last, predicted].map(|all| Cursor(&all[all.partition_point(|old| old.a < first)..]));
        let neighbour = |&Overlapping { place, slot, tag, .. }: &Overlapping| {
            let b = &index.slots[slot as usize];
            Neighbour { side: b.side(), body: b.body, place, tag }
        };
        for stretch in bodies.clone().step_by(STRETCH).map(|start| start..bodies.end.min(start + STRETCH)) {
            let count = self.list_pairs(stretch.clone(), pairs);
            let (mut own, mut later) = (Cursor(&pairs[..count]), pairs[..count].iter().skip(PAIRS_AHEAD));
            for body in stretch {
                let ((id, slot), own) = (tick.slots[body], own.run(body as u32, |pair| pair.body));
                if tick.bodies[body].is_reused() {
                    found.contacts.extend_from_slice(predicted.run(id, |contact| contact.a));
                } else if !own.is_empty() {
                    later.by_ref().take(own.len()).for_each(|pair| self.prefetch(pair));
                    let (side, last) = (index.slots[slot as usize].side(), last.run(id, |contact| contact.a));
                    found.renew_around(Subject { side, body: body as u32, last }, own.iter().map(neighbour), jacobians);
                }
            }
        }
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
        // The first run writes straight into the lists that are wanted.
        let exchange = |Run { found, .. }: &mut Run, tick: &mut Self, frame: &mut Frame| {
            core::mem::swap(&mut found.contacts, &mut frame.contacts);
            core::mem::swap(&mut found.contact_constraints, &mut tick.contact_constraints);
        };
        exchange(&mut runs[0], self, frame);
        runs[..count].iter_mut().for_each(|run| run.found.clear());
        let stretch = if count > 1 { bodies } else { STRETCH };
        for first in (0..bodies).step_by(stretch) {
            let (search, length) =
                (Search { tick: self, index, jacobians, simd, last, predicted }, stretch.min(bodies - first));
            threads.each(runs[..count].iter_mut().enumerate(), |(at, run)| {
                tuned!(simd, search.run(first + length * at / count..first + length * (at + 1) / count, run))
            });
            let Findings { built, contact_constraints, .. } = &mut runs[0].found;
            store_jacobians(built, contact_constraints, &self.slots, index, jacobians);
            built.clear();
        }
        exchange(&mut runs[0], self, frame);
        if count > 1 {
            self.join_runs(&runs[1..count], (index, jacobians), threads, &mut frame.contacts);
        }
        self.runs = runs;
    }

    /// Adds what the other runs found to what the first did.
    fn join_runs(
        &mut self,
        runs: &[Run],
        (index, jacobians): (&mut Index, &mut Jacobians),
        threads: Threads,
        contacts: &mut Vec<Contact>,
    ) {
        let (Self { contact_constraints, slots, .. }, mut offset) = (self, contacts.len() as u32);
        let join_constraints = || {
            for Run { found, .. } in runs {
                let first = contact_constraints.len();
                found.contact_constraints.iter().for_each(|&it| contact_constraints.push_mut(it).contact += offset);
                store_jacobians(&found.built, &mut contact_constraints[first..], slots, index, jacobians);
                offset += found.contacts.len() as u32;
            }
        };
        let join_contacts = || runs.iter().for_each(|run| contacts.extend_from_slice(&run.found.contacts));
        threads.both(join_constraints, join_contacts);
    }
}

fn store_jacobians(
    built: &[Built],
    constraints: &mut [ContactConstraint],
    slots: &[(ObjectId, u32)],
    index: &mut Index,
    jacobians: &mut Jacobians,
) {
    for built in built {
        let constraint = &mut constraints[built.constraint as usize];
        let neighbours = &mut index.slots[slots[constraint.a as usize].1 as usize].near;
        constraint.jacobian = jacobians.set(&mut neighbours[built.neighbour as usize], built.rank, &built.jacobian);
    }
}
