//! The phases of a tick, up to the solve. [`World::step`](super::World::step) calls them in order.
//! None is inlined, so that each shows in a profile.

use alloc::vec::Vec;

use super::index::Index;
use super::pairs::Run;
use super::reuse::Comparison;
use super::store::Store;
use crate::id::ObjectId;
use crate::math::{Pose, Vec3};
use crate::object::Motion;
use crate::sets::Sets;
use crate::solver::{Body, Clock, Coupling, Lots, Meeting, Partner, Place, Simd, Tie, Work, resist_rolling};
use crate::state::{Frame, Load, Mover, Strain};
use crate::threads::Threads;

/// How many bodies ahead a pass asks for what it is going to read. A large world does not fit the cache.
const AHEAD: usize = 4;

/// What a tick works on. Only the buffers last from one tick to the next.
#[derive(Clone, Default)]
pub(super) struct Tick {
    /// In id order.
    pub bodies: Vec<Body>,
    pub couplings: Vec<Coupling>,
    pub ties: Vec<Tie>,
    /// By body: whether its island has to stay awake.
    pub restless: Vec<bool>,
    /// By body: its id and slot.
    pub slots: Vec<(ObjectId, u32)>,
    pub meeting: Meeting,
    /// Bodies that went through something, and where they are put back.
    pub stops: Vec<(usize, Motion)>,
    sets: Sets,
    pub runs: Vec<Run>,
    pub comparison: Comparison,
    solver: Lots,
    pub reached: Vec<ObjectId>,
}

/// Looks up rising keys in a sorted list, in one pass.
pub(super) struct Cursor<'a, T>(pub &'a [T]);

impl<'a, T> Cursor<'a, T> {
    #[inline]
    pub fn seek<K: Ord>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> Option<&'a T> {
        while let [first, rest @ ..] = self.0
            && key(first) < wanted
        {
            self.0 = rest;
        }
        self.0.first().filter(|first| key(first) == wanted)
    }

    /// All the items with this key.
    #[inline]
    pub fn run<K: Ord + Copy>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> &'a [T] {
        self.seek(wanted, &key);
        let run;
        (run, self.0) = self.0.split_at(self.0.iter().take_while(|item| key(item) == wanted).count());
        run
    }
}

impl Tick {
    #[inline(never)]
    pub fn gather_bodies(&mut self, Store { state, index }: &mut Store, clock: &Clock, simd: Simd) {
        let recent = core::mem::take(&mut index.recent);
        let mut cursor = Cursor(&recent);
        self.slots.clear();
        for mover in state.movers() {
            // The movers are usually those of the last tick.
            if let (Some(&(_, slot)), Some(body)) = (cursor.0.get(AHEAD), self.bodies.get(self.slots.len() + AHEAD)) {
                index.slots[slot as usize].prefetch(body.can_meet, simd);
                simd.prefetch(&body.definition.kind);
                simd.prefetch(&body.definition.mass);
                simd.prefetch(&body.definition.centre);
                simd.prefetch(body);
            }
            if let Some(slot) = index.next_slot_of(mover.id, &mut cursor) {
                self.add_body(index, slot, mover, state.loads.get(mover.id), clock);
            }
        }
        self.bodies.truncate(self.slots.len());
        index.recent = recent;
        index.recent.clone_from(&self.slots);
    }

    #[inline]
    fn add_body(&mut self, index: &mut Index, slot: u32, mover: &Mover, load: Option<&Load>, clock: &Clock) {
        let (at, definition) = (self.slots.len(), &index.slots[slot as usize].definition);
        if at == self.bodies.len() {
            self.bodies.push(Body::blank(definition));
        }
        let body = &mut self.bodies[at];
        body.take(mover, definition, load, clock);
        index.slots[slot as usize].body = Some(at as u32);
        if body.can_meet {
            index.set_place(slot, Place::moving(body, clock));
        }
        index.work += 1;
        self.slots.push((mover.id, slot));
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
                if other.place.bounds.overlaps(&slot.place.bounds) && self.meeting.would_touch(a.side(), b.side()) {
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

    /// The index of the body with this id. It is quickest if `near` is that of a body made at about the same time.
    #[inline]
    pub fn body_of(&self, id: ObjectId, near: u32) -> Option<u32> {
        let guess = u64::from(near).wrapping_add(id.get()).wrapping_sub(self.slots.get(near as usize)?.0.get()) as u32;
        if self.slots.get(guess as usize).is_some_and(|found| found.0 == id) {
            return Some(guess);
        }
        self.slots.binary_search_by_key(&id, |found| found.0).ok().map(|at| at as u32)
    }

    #[inline(never)]
    pub fn find_ties(&mut self, index: &Index, last: &[Strain], simd: Simd) {
        let mut last = Cursor(last);
        self.ties.clear();
        for (at, body) in (0..).zip(&self.bodies).filter(|(_, body)| !body.is_reused() && body.has_joints) {
            if let Some(later) = self.bodies.get(at as usize + 2 * AHEAD).filter(|later| later.has_joints) {
                simd.prefetch(&later.definition.held);
            }
            if let Some(later) = self.bodies.get(at as usize + AHEAD).filter(|later| later.has_joints) {
                later.definition.held.first().inspect(|held| simd.prefetch(*held));
            }
            let own = last.run(body.id, |strain| strain.object);
            for (place, held) in (0..).zip(&body.definition.held) {
                let unloaded =
                    Strain { object: body.id, key: held.key, force: Vec3::ZERO, torque: Vec3::ZERO, modes: 0 };
                let strain =
                    own.binary_search_by_key(&held.key, |strain| strain.key).map_or(unloaded, |found| own[found]);
                let partner =
                    held.link.to.and_then(|id| self.body_of(id, at)).map(Partner::Body).unwrap_or_else(|| {
                        let slot = held.link.to.and_then(|id| index.slot_of(id));
                        Partner::Fixed(slot.map_or(Pose::IDENTITY, |slot| *index.slots[slot as usize].pose()))
                    });
                self.ties.push(Tie::new(at, place, &held.link, partner, strain, &self.bodies));
            }
        }
    }

    /// Groups the dynamic bodies that touch or are jointed.
    #[inline(never)]
    pub fn find_islands(&mut self) {
        self.sets.reset(self.bodies.len());
        for coupling in &self.couplings {
            match coupling.b {
                Some(b) if self.bodies[b as usize].dynamic => _ = self.sets.unite(coupling.a, b),
                Some(_) => self.bodies[coupling.a as usize].driven = true,
                None => {}
            }
        }
        for tie in &self.ties {
            self.sets.unite(tie.body, tie.dynamic_partner().unwrap_or(tie.body));
        }
        self.bodies.iter_mut().zip(self.sets.roots()).for_each(|(body, &root)| body.island = root);
    }

    #[inline(never)]
    pub fn solve(&mut self, index: &Index, clock: &Clock, simd: Simd, threads: Threads, frame: &mut Frame) {
        let Self { bodies, couplings, ties, solver, .. } = self;
        resist_rolling(clock, bodies, &frame.contacts, couplings);
        let work = Work { bodies, contacts: &mut frame.contacts, couplings, patches: &index.patches.all, ties };
        solver.solve(clock, simd, threads, work);
    }
}
