//! The phases of a tick, up to the solve. [`World::step`](super::World::step) calls them in order.

use alloc::vec::Vec;

use super::index::Index;
use super::store::Store;
use crate::id::ObjectId;
use crate::math::{Pose, Vec3};
use crate::sets::Sets;
use crate::solver::{Body, Clock, Coupling, Partner, Place, Simd, Solver, Tie, Work, renew, would_touch};
use crate::state::{Contact, Frame, Load, Mover, Strain};

/// What a tick works on. Only the buffers, and `known`, last from one tick to the next.
#[derive(Clone, Default)]
pub(super) struct Tick {
    /// In id order.
    pub bodies: Vec<Body>,
    pub couplings: Vec<Coupling>,
    pub ties: Vec<Tie>,
    /// By body: whether its island has to stay awake.
    pub restless: Vec<bool>,
    /// By body: its slot. Until the bodies are gathered it is the last tick's, and saves most of the looking up.
    pub slots: Vec<(ObjectId, u32)>,
    known: Vec<(ObjectId, u32)>,
    sets: Sets,
    solver: Solver,
    reached: Vec<ObjectId>,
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
}

impl Tick {
    pub fn gather_bodies(&mut self, Store { state, index }: &mut Store, clock: &Clock) {
        let known = core::mem::replace(&mut self.slots, core::mem::take(&mut self.known));
        let mut cursor = Cursor(&known);
        self.bodies.clear();
        self.slots.clear();
        for mover in state.movers() {
            let slot = cursor.seek(mover.id, |known| known.0).map(|known| known.1);
            let slot =
                slot.filter(|&slot| index.slots[slot as usize].id == mover.id).or_else(|| index.slot_of(mover.id));
            slot.inspect(|&slot| self.add_body(index, slot, mover, state.loads.get(mover.id), clock));
        }
        self.known = known;
    }

    #[inline]
    fn add_body(&mut self, index: &mut Index, slot: u32, mover: &Mover, load: Option<&Load>, clock: &Clock) {
        let body = Body::new(mover, index.slots[slot as usize].definition.clone(), load, clock);
        index.slots[slot as usize].body = Some(self.bodies.len() as u32);
        if body.definition.can_meet() {
            index.set_place(slot, Place::moving(&body, clock));
        }
        index.work += 1;
        self.bodies.push(body);
        self.slots.push((mover.id, slot));
    }

    /// Wakes every island that a moving body is about to touch, and every one that those touch in turn.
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
                if other.place.bounds.overlaps(&slot.place.bounds) && would_touch(a.side(), b.side()) {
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

    /// Puts this tick's contacts in `frame`, in order.
    pub fn find_contacts(&mut self, Index { slots, patches, .. }: &mut Index, last: &[Contact], frame: &mut Frame) {
        let mut last = Cursor(last);
        self.couplings.clear();
        for (body, &(id, slot)) in (0..).zip(&self.slots) {
            if !slots[slot as usize].definition.is_dynamic() {
                continue;
            }
            let mut neighbours = core::mem::take(&mut slots[slot as usize].near);
            let a = &slots[slot as usize];
            for near in &mut neighbours {
                let b = &slots[near.slot as usize];
                let theirs = near.id < id && b.definition.is_dynamic();
                if theirs || b.island.is_some() || !a.place.bounds.overlaps(&b.place.bounds) {
                    continue;
                }
                let patch = near.patch.unwrap_or_else(|| patches.spare());
                let before = last.seek((id, near.id), Contact::pair);
                let (contact, stance) = renew(a.side(), b.side(), before, &mut patches.all[patch as usize]);
                if let Some(stance) = stance {
                    near.patch = near.patch.or_else(|| patches.claim());
                    self.couplings.push(Coupling {
                        contact: frame.contacts.len() as u32,
                        patch,
                        a: body,
                        b: b.body,
                        stance,
                    });
                }
                if contact.is_worth_keeping() {
                    frame.contacts.push(contact);
                }
            }
            slots[slot as usize].near = neighbours;
        }
    }

    pub fn find_ties(&mut self, index: &Index, mut last: &[Strain]) {
        self.ties.clear();
        for (at, body) in self.bodies.iter().enumerate().filter(|(_, body)| !body.definition.held.is_empty()) {
            last = &last[last.iter().take_while(|strain| strain.object < body.id).count()..];
            let own = &last[..last.iter().take_while(|strain| strain.object == body.id).count()];
            for (place, held) in (0..).zip(&body.definition.held) {
                let unloaded =
                    Strain { object: body.id, key: held.key, force: Vec3::ZERO, torque: Vec3::ZERO, modes: 0 };
                self.ties.push(Tie {
                    body: at as u32,
                    held: place,
                    partner: held.link.to.map_or(Partner::Fixed(Pose::IDENTITY), |id| self.partner(index, id, at)),

                    strain: own
                        .binary_search_by_key(&held.key, |strain| strain.key)
                        .map_or(unloaded, |found| own[found]),
                    turns: held.link.turns,
                    wrapped: None,
                });
            }
        }
    }

    fn partner(&self, index: &Index, id: ObjectId, holder: usize) -> Partner {
        // Jointed objects are usually made together, so their ids are as far apart as their bodies.
        let guess = (holder as u64).wrapping_add(id.get()).wrapping_sub(self.slots[holder].0.get()) as u32;
        if self.slots.get(guess as usize).is_some_and(|found| found.0 == id) {
            return Partner::Body(guess);
        }
        let slot = index.slot_of(id).map(|slot| &index.slots[slot as usize]);
        slot.map_or(Partner::Fixed(Pose::IDENTITY), |slot| {
            slot.body.map_or(Partner::Fixed(slot.place.pose), Partner::Body)
        })
    }

    /// Groups the dynamic bodies that touch or are jointed.
    pub fn find_islands(&mut self) {
        self.sets.reset(self.bodies.len());
        for coupling in &self.couplings {
            match coupling.b {
                Some(b) if self.bodies[b as usize].definition.is_dynamic() => _ = self.sets.unite(coupling.a, b),
                Some(_) => self.bodies[coupling.a as usize].driven = true,
                None => {}
            }
        }
        for tie in &self.ties {
            self.sets.unite(tie.body, tie.dynamic_partner(&self.bodies).unwrap_or(tie.body));
        }
        self.bodies.iter_mut().zip(self.sets.roots()).for_each(|(body, &root)| body.island = root);
    }

    pub fn solve(&mut self, index: &Index, clock: &Clock, simd: Simd, frame: &mut Frame) {
        let Self { bodies, couplings, ties, solver, .. } = self;
        solver.solve(
            clock,
            simd,
            Work { bodies, contacts: &mut frame.contacts, couplings, patches: &index.patches.all, ties },
        );
    }
}
