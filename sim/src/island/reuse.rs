//! After a restore, finds the islands that will do exactly what they did when this tick was last simulated.
//!
//! Islands are independent, so one repeats itself if its bodies, its carry-over and everything that it was or now is
//! near enough to touch have the values that they had then. Values are compared, not writes, so it does not matter how
//! the state came about, and a game may repeat its edits. Anything in doubt is simulated again.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Plan, Prediction, Roster};
use crate::broadphase::Index;
use crate::cursor::Cursor;
use crate::id::ObjectId;
use crate::object::BodyKind;
use crate::sets::Sets;
use crate::solver::Body;
use crate::state::{Contact, Reaction, State, WheelState};

/// Buffers for the comparison.
#[derive(Clone, Default)]
pub(crate) struct Comparison {
    /// Objects that are not as they were, or whose entry that tick changed, in order.
    changed: Vec<ObjectId>,
    /// By body: whether it or its mechanism is not as it was, and whether it, and later its island, has to be simulated again.
    differs: Vec<bool>,
    stale: Vec<bool>,
    islands: Sets,
}

/// Calls `found` with each item that is in only one of two sorted lists, or differs between them.
fn each_difference<T: PartialEq, K: Ord>(mut a: &[T], mut b: &[T], key: impl Fn(&T) -> K, mut found: impl FnMut(&T)) {
    if core::ptr::eq(a, b) {
        return;
    }
    while let ([one, rest_a @ ..], [other, rest_b @ ..]) = (a, b) {
        if one == other {
            (a, b) = (rest_a, rest_b);
        } else if key(one) <= key(other) {
            found(one);
            a = rest_a;
        } else {
            found(other);
            b = rest_b;
        }
    }
    a.iter().chain(b).for_each(found);
}

impl Comparison {
    /// Gives the bodies of each island that repeats the prediction their results from it.
    #[inline(never)]
    pub fn reuse(
        &mut self,
        bodies: &mut [Body],
        slots: &[(ObjectId, u32)],
        (now, index, plans): (&State, &Index, &[Arc<Plan>]),
        Prediction { before, after, plans: old_plans, .. }: &Prediction,
    ) {
        let roster = Roster { bodies, slots };
        self.compare_objects(now, before, after);
        if !self.differs.contains(&false) {
            return;
        }
        self.follow_joints(roster);
        self.compare_carry_over(roster, now, before);
        self.compare_plans(roster, [plans, old_plans]);
        self.follow_old_links(roster, before, after);
        self.follow_new_reach(roster, index);
        self.follow_wheels(roster, index, after);
        self.follow_strays(roster, after);
        let (roots, stale) = (self.islands.roots(), &mut self.stale);
        (0..roots.len()).for_each(|body| stale[roots[body] as usize] |= stale[body]);
        let mut results = Cursor(&after.frame().movers);
        for (body, &root) in bodies.iter_mut().zip(roots) {
            if !stale[root as usize] && body.dynamic {
                results.seek(body.id, |mover| mover.id).inspect(|result| body.reuse(result));
            }
        }
    }

    fn compare_objects(&mut self, now: &State, before: &State, after: &State) {
        self.changed.clear();
        for other in [now, after] {
            before.entries().diff(other.entries(), &mut |id, a, b| self.changed.extend((a != b).then_some(id)));
        }
        before.loads.diff(&now.loads, &mut |id, a, b| self.changed.extend((a != b).then_some(id)));
        self.changed.sort_unstable();
        let (mut old, mut changed) = (before.movers().peekable(), Cursor(&self.changed));
        self.differs.clear();
        self.differs.extend(now.movers().map(|mover| {
            while old.next_if(|old| old.id < mover.id).is_some() {}
            old.peek() != Some(&mover) || changed.seek(mover.id, |id| *id).is_some()
        }));
    }

    /// Motors and arcs make a body's reach depend on what its joints lead to, so a mechanism differs as a whole.
    fn follow_joints(&mut self, roster: Roster) {
        let Self { changed, differs, stale, islands } = self;
        islands.reset(roster.bodies.len());
        for (holder, body) in (0..).zip(roster.bodies).filter(|(_, body)| body.has_joints) {
            for partner in body.definition.partners() {
                match roster.body_of(partner, holder) {
                    Some(other) if roster.bodies[other as usize].dynamic => _ = islands.unite(holder, other),
                    Some(other) => differs[holder as usize] |= differs[other as usize],
                    None => differs[holder as usize] |= changed.binary_search(&partner).is_ok(),
                }
            }
        }
        let roots = islands.roots();
        (0..roots.len()).for_each(|body| differs[roots[body] as usize] |= differs[body]);
        (0..roots.len()).for_each(|body| differs[body] = differs[roots[body] as usize]);
        stale.clone_from(differs);
    }

    fn spoil(&mut self, roster: Roster, id: ObjectId) {
        roster.body_of(id, 0).inspect(|&body| self.stale[body as usize] = true);
    }

    fn compare_carry_over(&mut self, roster: Roster, now: &State, before: &State) {
        each_difference(&now.contacts(), &before.contacts(), Contact::key, |contact| {
            self.spoil(roster, contact.a);
            self.spoil(roster, contact.b);
        });
        each_difference(&now.reactions(), &before.reactions(), Reaction::joint, |reaction| {
            self.spoil(roster, reaction.object)
        });
        each_difference(&now.wheels(), &before.wheels(), WheelState::key, |wheel| self.spoil(roster, wheel.vehicle));
    }

    /// What is done to a character after the solve is in neither state.
    fn compare_plans(&mut self, roster: Roster, plans: [&[Arc<Plan>]; 2]) {
        let [new, old] = plans.map(|plans| Vec::from_iter(plans.iter().map(|plan| (plan.own.0, plan.action.finish))));
        each_difference(&new, &old, |it| it.0, |it| self.spoil(roster, it.0));
    }

    /// Puts the predicted islands together again, and spoils what met or was tied to anything that is not as it was.
    fn follow_old_links(&mut self, roster: Roster, before: &State, after: &State) {
        let mut hint = 0;
        for contact in &after.frame().contacts {
            match roster.body_of(contact.a, hint) {
                Some(a) => {
                    self.link(roster, a, contact.b, contact.count > 0);
                    hint = a;
                }
                None => self.spoil(roster, contact.b),
            }
        }
        for at in 0..self.changed.len() {
            let old = before.entries().get(self.changed[at]);
            old.iter().flat_map(|old| old.definition.partners()).for_each(|partner| self.spoil(roster, partner));
        }
    }

    #[inline]
    fn link(&mut self, roster: Roster, a: u32, other: ObjectId, joins: bool) {
        match roster.body_of(other, a) {
            Some(b) => {
                self.stale[a as usize] |= self.differs[b as usize];
                if joins && roster.bodies[b as usize].dynamic {
                    self.islands.unite(a, b);
                }
            }
            None => self.stale[a as usize] |= self.changed.binary_search(&other).is_ok(),
        }
    }

    /// A wheel goes with what it pressed on. And a vehicle that is simulated again may come to stand on any body in its reach.
    fn follow_wheels(&mut self, roster: Roster, index: &Index, after: &State) {
        for (vehicle, ground) in after.frame().wheels.iter().flat_map(|it| it.touched().map(|id| (it.vehicle, id))) {
            match roster.body_of(vehicle, 0) {
                Some(vehicle) => self.link(roster, vehicle, ground, true),
                None => self.spoil(roster, ground),
            }
        }
        let slots = roster.slots.iter().filter(|_| index.has_vehicles()).map(|&(_, slot)| &index.slots[slot as usize]);
        for (at, slot) in (0..).zip(slots).filter(|(_, slot)| slot.definition.chassis().is_some()) {
            let near = slot.near.iter().filter(|near| near.dynamic).map(|near| &index.slots[near.slot as usize]);
            let reached = near.filter(|other| other.place.bounds.overlaps(&slot.place.bounds));
            reached.filter_map(|other| other.body).for_each(|body| _ = self.islands.unite(at, body));
        }
    }

    /// A body that left its expected path was swept against whatever lay along the real one.
    fn follow_strays(&mut self, roster: Roster, after: &State) {
        after.frame().movers.iter().filter(|mover| mover.habit.strayed).for_each(|mover| self.spoil(roster, mover.id));
    }

    /// Spoils whatever is now within reach of anything that is not as it was.
    fn follow_new_reach(&mut self, roster: Roster, index: &Index) {
        for (&(_, slot), _) in roster.slots.iter().zip(&self.differs).filter(|(_, differs)| **differs) {
            let slot = &index.slots[slot as usize];
            let reached = slot.near.iter().map(|near| &index.slots[near.slot as usize]);
            for body in
                reached.filter(|other| other.place.bounds.overlaps(&slot.place.bounds)).filter_map(|other| other.body)
            {
                self.stale[body as usize] = true;
            }
        }
        let changed = self.changed.iter().filter_map(|&id| index.slot_of(id)).map(|slot| &index.slots[slot as usize]);
        for slot in changed.filter(|slot| slot.body.is_none() && slot.island.is_none()) {
            index.each_near(&[BodyKind::Kinematic, BodyKind::Dynamic], &slot.place.bounds, |other| {
                if let Some(body) = other.body.filter(|_| other.place.bounds.overlaps(&slot.place.bounds)) {
                    self.stale[body as usize] = true;
                }
            });
        }
    }
}
