//! After a restore, finds the islands that will do exactly what they did when this tick was last simulated.
//!
//! Islands are independent, so one repeats itself if its bodies, its carry-over and everything that it was or now is
//! near enough to touch have the values that they had then. Values are compared, not writes, so it does not matter how
//! the state came about, and a game may repeat its edits. Anything in doubt is simulated again.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::index::Index;
use super::step::{Cursor, Tick};
use super::store::Store;
use crate::collide::Aabb;
use crate::constants::MAX_SPEED;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::BodyKind;
use crate::sets::Sets;
use crate::solver::Place;
use crate::state::{Contact, State, Strain};

/// The most ticks that are remembered, however far back a restore goes.
const DEEPEST: u64 = 240;
/// Steps after which a deep restore may be forgotten.
const LATELY_STEPS: u32 = 2048;

/// One tick as it was last simulated.
#[derive(Clone)]
pub(super) struct Prediction {
    /// With that tick's edits made, and the islands that it woke awake.
    pub before: State,
    pub after: State,
}

impl Prediction {
    pub fn carry_over(&self) -> (&[Contact], &[Strain]) {
        (&self.after.frame().contacts, &self.after.frame().strains)
    }
}

/// It remembers as many ticks as the deepest restore of late went back, and so none in a world that never rolls back.
#[derive(Clone, Default)]
pub(super) struct Predictions {
    disabled: bool,
    depth: u64,
    /// The deepest restore in the last `steps` steps.
    lately: u64,
    steps: u32,
    /// In tick order.
    all: VecDeque<Prediction>,
}

impl Predictions {
    pub fn disable(&mut self, disabled: bool) {
        if disabled != self.disabled {
            *self = Self { disabled, ..Self::default() };
        }
    }

    pub fn are_kept(&self) -> bool {
        self.depth > 0
    }

    pub fn note_restore(&mut self, from: u64, to: u64) {
        if !self.disabled && (1..=DEEPEST).contains(&from.saturating_sub(to)) {
            (self.depth, self.lately) = (self.depth.max(from - to), self.lately.max(from - to));
        }
        self.all.retain(|old| old.before.tick.abs_diff(to) <= self.depth);
    }

    pub fn of(&self, state: &State) -> Option<&Prediction> {
        let at = self.all.binary_search_by_key(&state.tick, |old| old.before.tick).ok()?;
        Some(&self.all[at]).filter(|old| old.before.settings == state.settings)
    }

    pub fn keep(&mut self, new: Prediction) {
        self.steps = (self.steps + 1) % LATELY_STEPS;
        if self.steps == 0 {
            self.depth = core::mem::take(&mut self.lately).max(1);
        }
        let tick = new.before.tick;
        while self.all.pop_front_if(|old| tick.saturating_sub(old.before.tick) >= self.depth).is_some() {}
        match self.all.binary_search_by_key(&tick, |old| old.before.tick) {
            Ok(at) => self.all[at] = new,
            Err(at) => self.all.insert(at, new),
        }
    }
}

/// Buffers for the comparison.
#[derive(Clone, Default)]
pub(super) struct Comparison {
    /// Objects that are not as they were, or whose entry that tick changed, in order.
    changed: Vec<ObjectId>,
    /// By body: whether it is not as it was, and whether it, and later its island, has to be simulated again.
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

impl Tick {
    /// Gives the bodies of each island that repeats the prediction their results from it.
    #[inline(never)]
    pub fn reuse(&mut self, store: &Store, Prediction { before, after }: &Prediction) {
        let mut comparison = core::mem::take(&mut self.comparison);
        comparison.compare_objects(self, &store.state, before, after);
        if comparison.differs.contains(&false) {
            comparison.compare_carry_over(self, &store.state, before);
            comparison.follow_old_links(self, before, after);
            comparison.follow_new_reach(self, &store.index);
            comparison.follow_sweeps(self, &store.state, before);
            let (roots, stale) = (comparison.islands.roots(), &mut comparison.stale);
            (0..roots.len()).for_each(|body| stale[roots[body] as usize] |= stale[body]);
            let mut results = Cursor(&after.frame().movers);
            for (body, &root) in self.bodies.iter_mut().zip(roots) {
                if !stale[root as usize] && body.dynamic {
                    results.seek(body.id, |mover| mover.id).inspect(|result| body.reuse(result));
                }
            }
        }
        self.comparison = comparison;
    }
}

impl Comparison {
    fn compare_objects(&mut self, tick: &Tick, now: &State, before: &State, after: &State) {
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
        self.stale.clone_from(&self.differs);
        self.islands.reset(tick.bodies.len());
    }

    fn spoil(&mut self, tick: &Tick, id: ObjectId) {
        tick.body_of(id, 0).inspect(|&body| self.stale[body as usize] = true);
    }

    fn compare_carry_over(&mut self, tick: &Tick, now: &State, before: &State) {
        each_difference(&now.contacts(), &before.contacts(), Contact::key, |contact| {
            self.spoil(tick, contact.a);
            self.spoil(tick, contact.b);
        });
        each_difference(&now.strains(), &before.strains(), Strain::joint, |strain| self.spoil(tick, strain.object));
    }

    /// Puts the predicted islands together again, and spoils what met or was tied to anything that is not as it was.
    fn follow_old_links(&mut self, tick: &Tick, before: &State, after: &State) {
        let mut hint = 0;
        for contact in &after.frame().contacts {
            match tick.body_of(contact.a, hint) {
                Some(a) => {
                    self.link(tick, a, contact.b, contact.count > 0);
                    hint = a;
                }
                None => self.spoil(tick, contact.b),
            }
        }
        for (holder, body) in (0..).zip(&tick.bodies).filter(|(_, body)| body.has_joints) {
            body.definition.partners().for_each(|partner| self.link(tick, holder, partner, true));
        }
        for at in 0..self.changed.len() {
            let old = before.entries().get(self.changed[at]);
            old.iter().flat_map(|old| old.definition.partners()).for_each(|partner| self.spoil(tick, partner));
        }
    }

    #[inline]
    fn link(&mut self, tick: &Tick, a: u32, other: ObjectId, joins: bool) {
        match tick.body_of(other, a) {
            Some(b) => {
                self.stale[a as usize] |= self.differs[b as usize];
                if joins && tick.bodies[b as usize].dynamic {
                    self.islands.unite(a, b);
                }
            }
            None => self.stale[a as usize] |= self.changed.binary_search(&other).is_ok(),
        }
    }

    /// A body that is knocked off its path is swept against static objects as far as it can go in a tick, and if it is
    /// `continuous`, against anything.
    fn follow_sweeps(&mut self, tick: &Tick, state: &State, before: &State) {
        self.stale.iter_mut().zip(&tick.bodies).for_each(|(stale, body)| *stale |= body.continuous);
        let farthest = MAX_SPEED * state.settings.tick_seconds() + Fx::ONE;
        for &id in &self.changed {
            for (entry, motion) in [state, before].into_iter().filter_map(|state| state.object(id)) {
                if entry.definition.kind == BodyKind::Static && entry.definition.can_meet() && !entry.definition.sensor
                {
                    let bounds = Place::resting(&entry.definition, &motion.pose).bounds;
                    for (stale, body) in self.stale.iter_mut().zip(&tick.bodies) {
                        let reach = Vec3::splat(farthest + body.definition.reach * 3);
                        *stale |= body.can_meet && bounds.overlaps(&Aabb::around(body.centre.position, reach));
                    }
                }
            }
        }
    }

    /// Spoils whatever is now within reach of anything that is not as it was.
    fn follow_new_reach(&mut self, tick: &Tick, index: &Index) {
        for (&(_, slot), _) in tick.slots.iter().zip(&self.differs).filter(|(_, differs)| **differs) {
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
            index.each_near(&slot.place.bounds, |other| {
                if let Some(body) = other.body.filter(|_| other.place.bounds.overlaps(&slot.place.bounds)) {
                    self.stale[body as usize] = true;
                }
            });
        }
    }
}
