//! Lists the bodies that move in a tick, and wakes those that they reach.

use alloc::vec::Vec;

pub(super) use super::course::place_of;
use super::step::{AHEAD, LEAST_LIGHT_SHARE, Tick};
use super::store::Store;
use super::wheels::would_carry;
use crate::broadphase::{Index, Slot};
use crate::cursor::Cursor;
use crate::growth;
use crate::math::Fx;
use crate::solver::{Body, Clock, Simd, tuned};
use crate::state::{Load, Mover, State};
use crate::threads::Threads;

impl Tick {
    #[inline(never)]
    pub fn gather_bodies(
        &mut self,
        Store { state, index, .. }: &mut Store,
        clock: &Clock,
        simd: Simd,
        threads: Threads,
    ) {
        let (recent, shares) =
            (core::mem::take(&mut index.recent), threads.shares(self.slots.len() / LEAST_LIGHT_SHARE));
        let (mut cursor, mut movers) = (Cursor(&recent), Vec::new());
        self.slots.clear();
        tuned!(
            simd,
            for mover in state.movers() {
                // The movers are usually those of the last tick.
                let later = cursor.0.get(AHEAD).zip(self.bodies.get(self.slots.len() + AHEAD));
                if let Some((&(_, slot), body)) = later {
                    let slot = &index.slots[slot as usize];
                    if body.can_meet && shares == 1 {
                        simd.prefetch(slot)
                    } else {
                        simd.prefetch(&slot.definition)
                    }
                    if shares == 1 {
                        prefetch(body, simd);
                    }
                }
                match index.next_slot_of(mover.id, &mut cursor) {
                    Some(slot) if shares == 1 => self.add_body(index, slot, mover, state.loads.get(mover.id), clock),
                    Some(slot) => {
                        self.reserve_body(index, slot);
                        movers.push(mover);
                    }
                    None => {}
                }
            }
        );
        self.bodies.truncate(self.slots.len());
        if shares > 1 {
            self.fill_bodies((state, movers), index, clock, simd, (threads, shares));
        }
        index.recent = recent;
        index.recent.clone_from(&self.slots);
    }

    /// Gives a slot the next body, which is yet to be filled in.
    #[inline(always)]
    fn reserve_body(&mut self, index: &mut Index, slot: u32) -> &mut Body {
        let (at, entry) = (self.slots.len(), &mut index.slots[slot as usize]);
        if at == self.bodies.len() {
            growth::push(&mut self.bodies, Body::blank(&entry.definition));
        }
        entry.body = Some(at as u32);
        index.work += 1;
        self.slots.push((entry.id, slot));
        &mut self.bodies[at]
    }

    #[inline(always)]
    fn add_body(&mut self, index: &mut Index, slot: u32, mover: &Mover, load: Option<&Load>, clock: &Clock) {
        let body = self.reserve_body(index, slot);
        body.take(mover, &index.slots[slot as usize].definition, load, clock);
        if body.can_meet {
            index.set_place(slot, place_of(body, &index.slots[slot as usize].place, clock, Fx::ZERO));
        }
    }

    /// Does for every reserved body what [`Self::add_body`] does, on threads. The `movers` are by body.
    fn fill_bodies(
        &mut self,
        (state, movers): (&State, Vec<&Mover>),
        index: &mut Index,
        clock: &Clock,
        simd: Simd,
        threads: (Threads, usize),
    ) {
        let items = self.slots.iter().map(|&(_, slot)| slot).zip(self.bodies.iter_mut().zip(movers)).collect();
        index.set_places(items, threads, |(body, mover), Slot { definition, place, .. }, later| {
            later.get(AHEAD).inspect(|(_, (body, _))| prefetch(body, simd));
            tuned!(simd, {
                body.take(mover, definition, state.loads.get(mover.id), clock);
                body.can_meet.then(|| place_of(body, place, clock, Fx::ZERO))
            })
        });
    }

    /// Wakes every island that a moving body is about to touch, and every one that those touch in turn.
    #[inline(never)]
    pub fn wake_touched(&mut self, store: &mut Store, clock: &Clock) {
        let (gathered, mut next) = (self.bodies.len(), 0);
        while next < self.bodies.len() && !store.state.dormant().is_empty() {
            let slots = &store.index.slots;
            let slot = &slots[self.slots[next].1 as usize];
            next += 1;
            for other in slot.near.iter().map(|near| &slots[near.slot as usize]).filter(|other| other.island.is_some())
            {
                let [a, b] =
                    if slot.definition.is_dynamic() && slot.id < other.id { [slot, other] } else { [other, slot] };
                if other.place.bounds.overlaps(&slot.place.bounds)
                    && (self.narrow_phase.would_touch(a.side(), b.side()) || would_carry(&store.index, a, b))
                {
                    self.reached.extend(other.island);
                }
            }
            while let Some(island) = self.reached.pop() {
                for &id in store.wake_island(island).iter().flat_map(|island| &island.members) {
                    if let (Some(mover), Some(slot)) = (store.state.mover(id), store.index.slot_of(id)) {
                        self.add_body(&mut store.index, slot, mover, None, clock);
                    }
                }
            }
        }
        if self.bodies.len() > gathered {
            self.bodies.sort_by_key(|body| body.id);
            self.slots.sort_unstable();
            (0..).zip(&self.slots).for_each(|(body, &(_, slot))| store.index.slots[slot as usize].body = Some(body));
        }
    }
}

/// Asks for what [`Body::take`] reads and writes.
#[inline(always)]
fn prefetch(body: &Body, simd: Simd) {
    simd.prefetch(&body.definition.kind);
    simd.prefetch(&body.definition.mass);
    simd.prefetch(&body.definition.held);
    simd.prefetch(&body.definition.inertia);
    simd.prefetch(body);
}
