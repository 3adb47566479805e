//! Everything that a snapshot holds, arranged so that copying it is free and changing it costs only what changed.
//!
//! What rests lives in shared maps, with a running hash. What moves lives in one [`Frame`], which each step replaces.
//! Edits between steps do not touch the frame: they are noted beside it, and the next step reads both.

mod carry;
mod frame;
mod map;
mod wheel;

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub(crate) use self::carry::{Contact, Impulses, Reaction, Reference};
pub(crate) use self::frame::{Dormant, Frame, Habit, Mover};
pub use self::frame::{Touch, TouchKind};
use self::frame::{hash_motion, sum};
pub(crate) use self::map::Map;
pub(crate) use self::wheel::WheelState;
use crate::hash::{hash_of, hash_words};
use crate::id::{ObjectId, Spawner};
use crate::math::Vec3;
use crate::object::{Definition, Motion};
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub definition: Arc<Definition>,
    /// `None` while the object is a [`Mover`].
    pub rest: Option<Rest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rest {
    pub motion: Motion,
    /// The island that a dynamic body sleeps in.
    pub island: Option<ObjectId>,
}

/// What pushes on a body throughout the next step, in N and N·m about its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub force: Vec3,
    pub torque: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub tick: u64,
    pub settings: Settings,
    /// The last id that each spawner used, in order.
    pub counters: Arc<Vec<(Spawner, u64)>>,
    pub loads: Map<Load>,
    entries: Map<Entry>,
    len: u32,
    dormant: Map<Arc<Dormant>>,
    /// For each sensor, what was in it after the last step; for each other object, the sensors that it was in.
    inside: Map<Vec<ObjectId>>,
    /// The sum of the hashes of `entries`, `dormant` and `inside`.
    resting_hash: u64,
    frame: Arc<Frame>,
    /// Movers that edits have changed, added or (`None`) taken away since the frame was made.
    stirred: Map<Option<Mover>>,
    /// Islands woken since then, whose carry-over belongs with the frame's.
    woken: Map<Arc<Dormant>>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.rest == other.rest && self.definition.is_same(&other.definition)
    }
}

impl Entry {
    pub fn hash(&self, id: ObjectId, definition_hash: u64) -> u64 {
        let rest = self.rest.map_or(0, |rest| hash_motion(id, &rest.motion, rest.island.map_or(0, ObjectId::get)));
        hash_words([id.get(), definition_hash, rest])
    }
}

fn hash_overlaps(id: ObjectId, others: &[ObjectId]) -> u64 {
    sum(others.iter().map(|other| hash_words([id.get(), other.get()])))
}

impl State {
    pub fn entries(&self) -> &Map<Entry> {
        &self.entries
    }

    /// How many states, and whatever else, hold its frame. Only caches may go by it.
    pub fn frame_holders(&self) -> usize {
        Arc::strong_count(&self.frame)
    }

    pub fn dormant(&self) -> &Map<Arc<Dormant>> {
        &self.dormant
    }

    pub fn inside(&self) -> &Map<Vec<ObjectId>> {
        &self.inside
    }

    pub fn overlaps_of(&self, id: ObjectId) -> &[ObjectId] {
        self.inside.get(id).map_or(&[], Vec::as_slice)
    }

    /// Sets one side only.
    pub fn set_overlaps(&mut self, id: ObjectId, others: &[ObjectId]) {
        self.resting_hash = self
            .resting_hash
            .wrapping_sub(hash_overlaps(id, self.overlaps_of(id)))
            .wrapping_add(hash_overlaps(id, others));
        if others.is_empty() { self.inside.remove(id) } else { self.inside.insert(id, others.to_vec()) }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// How many ids the spawner has used.
    pub fn count(&self, spawner: Spawner) -> u64 {
        self.counters.binary_search_by_key(&spawner, |counter| counter.0).map_or(0, |at| self.counters[at].1)
    }

    /// Sees to it that the spawner never gives out this place in its range, or an earlier one.
    pub fn count_to(&mut self, spawner: Spawner, count: u64) {
        let counters = Arc::make_mut(&mut self.counters);
        match counters.binary_search_by_key(&spawner, |counter| counter.0) {
            Ok(at) => counters[at].1 = counters[at].1.max(count),
            Err(at) => counters.insert(at, (spawner, count)),
        }
    }

    /// As the last step left it.
    pub fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    /// Whether both come from one step, and no edit has moved anything in either since.
    pub fn shares_movers(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.frame, &other.frame) && self.stirred.is_empty() && other.stirred.is_empty()
    }

    pub fn mover(&self, id: ObjectId) -> Option<&Mover> {
        match self.stirred.get(id) {
            Some(stirred) => stirred.as_ref(),
            None => self.frame.movers.binary_search_by_key(&id, |mover| mover.id).ok().map(|at| &self.frame.movers[at]),
        }
    }

    pub fn object(&self, id: ObjectId) -> Option<(&Entry, &Motion)> {
        let entry = self.entries.get(id)?;
        Some((entry, self.motion(id, entry)?))
    }

    pub fn motion<'a>(&'a self, id: ObjectId, entry: &'a Entry) -> Option<&'a Motion> {
        entry.rest.as_ref().map(|rest| &rest.motion).or_else(|| self.mover(id).map(|mover| &mover.motion))
    }

    /// In id order, edits included.
    pub fn movers(&self) -> impl Iterator<Item = &Mover> {
        let (mut old, mut new) = (self.frame.movers.iter().peekable(), self.stirred.iter().peekable());
        core::iter::from_fn(
            #[inline(always)]
            move || {
                loop {
                    if new.peek().is_none() {
                        return old.next();
                    }
                    let next_old = old.peek().map(|mover| mover.id);
                    let Some((id, stirred)) = new.next_if(|(id, _)| next_old.is_none_or(|old| *id <= old)) else {
                        return old.next();
                    };
                    old.next_if(|mover| mover.id == id);
                    if let Some(mover) = stirred {
                        return Some(mover);
                    }
                }
            },
        )
    }

    /// The contacts of awake bodies, in order.
    pub fn contacts(&self) -> Cow<'_, [Contact]> {
        self.with_woken(&self.frame.contacts, |island| &island.contacts, Contact::key)
    }

    /// Those of one pair, in the order that its contacts have it.
    pub fn contacts_between(&self, a: ObjectId, b: ObjectId) -> &[Contact] {
        let lists = core::iter::once(&self.frame.contacts).chain(self.woken.iter().map(|(_, island)| &island.contacts));
        let mut runs = lists.map(|all| {
            let rest = &all[all.partition_point(|contact| contact.pair() < (a, b))..];
            &rest[..rest.partition_point(|contact| contact.pair() == (a, b))]
        });
        runs.find(|run| !run.is_empty()).unwrap_or_default()
    }

    /// The reactions of awake bodies' joints, in order.
    pub fn reactions(&self) -> Cow<'_, [Reaction]> {
        self.with_woken(&self.frame.reactions, |island| &island.reactions, Reaction::joint)
    }

    /// The wheels of awake vehicles, in order.
    pub fn wheels(&self) -> Cow<'_, [WheelState]> {
        self.with_woken(&self.frame.wheels, |island| &island.wheels, WheelState::key)
    }

    /// Those of one vehicle, awake or not.
    pub fn wheels_of(&self, vehicle: ObjectId) -> &[WheelState] {
        let island = self.entries.get(vehicle).and_then(|entry| self.dormant.get(entry.rest?.island?));
        let islands = island.into_iter().chain(self.woken.iter().map(|(_, island)| island));
        let lists = core::iter::once(&self.frame.wheels).chain(islands.map(|island| &island.wheels));
        lists.map(|all| WheelState::of(all, vehicle)).find(|own| !own.is_empty()).unwrap_or_default()
    }

    fn with_woken<'a, T: Copy, K: Ord>(
        &self,
        awake: &'a [T],
        part: impl Fn(&Dormant) -> &Vec<T>,
        key: impl Fn(&T) -> K,
    ) -> Cow<'a, [T]> {
        let mut all = Cow::Borrowed(awake);
        if !self.woken.is_empty() {
            all.to_mut().extend(self.woken.iter().flat_map(|(_, island)| part(island)));
            all.to_mut().sort_by_key(key);
        }
        all
    }

    pub fn reaction(&self, object: ObjectId, key: u32) -> Option<&Reaction> {
        fn find(reactions: &[Reaction], joint: (ObjectId, u32)) -> Option<&Reaction> {
            reactions.binary_search_by_key(&joint, Reaction::joint).ok().map(|at| &reactions[at])
        }
        let island = self.entries.get(object)?.rest.and_then(|rest| self.dormant.get(rest.island?));
        let mut islands = island.into_iter().chain(self.woken.iter().map(|(_, island)| island));
        find(&self.frame.reactions, (object, key))
            .or_else(|| islands.find_map(|isle| find(&isle.reactions, (object, key))))
    }

    /// Sets or removes an entry. The caller sees to it that the object is a mover exactly if it is not at rest.
    pub fn set_entry(&mut self, id: ObjectId, entry: Option<Entry>) {
        if let Some(old) = self.entries.get(id) {
            self.resting_hash = self.resting_hash.wrapping_sub(old.hash(id, old.definition.hash));
            self.len -= 1;
        }
        match entry {
            Some(entry) => {
                self.resting_hash = self.resting_hash.wrapping_add(entry.hash(id, entry.definition.hash));
                self.len += 1;
                self.entries.insert(id, entry);
            }
            None => self.entries.remove(id),
        }
    }

    pub fn set_mover(&mut self, id: ObjectId, mover: Option<Mover>) {
        if self.mover(id) != mover.as_ref() {
            self.stirred.insert(id, mover);
        }
    }

    pub fn set_dormant(&mut self, id: ObjectId, island: Option<Arc<Dormant>>) {
        let hash = |island: &Arc<Dormant>| island.hash();
        let (old, new) = (self.dormant.get(id).map_or(0, hash), island.as_ref().map_or(0, hash));
        self.resting_hash = self.resting_hash.wrapping_sub(old).wrapping_add(new);
        match island {
            Some(island) => self.dormant.insert(id, island),
            None => self.dormant.remove(id),
        }
    }

    /// Makes movers of a sleeping island's members, and gives them.
    pub fn wake(&mut self, island_id: ObjectId) -> Option<Arc<Dormant>> {
        let island = self.dormant.get(island_id)?.clone();
        self.set_dormant(island_id, None);
        self.woken.insert(island_id, island.clone());
        for &id in &island.members {
            if let Some(Entry { definition, rest: Some(rest) }) = self.entries.get(id).cloned() {
                self.set_entry(id, Some(Entry { definition, rest: None }));
                self.stirred.insert(
                    id,
                    Some(Mover { id, motion: rest.motion, habit: Habit { steady: true, ..Habit::default() } }),
                );
            }
        }
        Some(island)
    }

    /// Replaces all that moves.
    pub fn set_frame(&mut self, frame: Arc<Frame>) {
        (self.frame, self.stirred, self.woken) = (frame, Map::Empty, Map::Empty);
    }

    /// Moves on to the next tick, whose movers and carry-over are in `frame`.
    pub fn finish_tick(&mut self, frame: Arc<Frame>) {
        self.set_frame(frame);
        (self.tick, self.loads) = (self.tick.saturating_add(1), Map::Empty);
    }

    /// The same tick, settings and counters, with no objects.
    pub fn emptied(&self) -> Self {
        Self { tick: self.tick, settings: self.settings, counters: self.counters.clone(), ..Self::default() }
    }

    pub fn hash(&self) -> u64 {
        self.hash_given(self.resting_hash)
    }

    /// The same as [`Self::hash`], trusting no running sum, and no stored hash but the digest of a shape's data.
    pub fn hash_from_scratch(&self) -> u64 {
        let entries = self.entries.iter().map(|(id, entry)| entry.hash(id, entry.definition.stored.hash()));
        let islands = self.dormant.iter().map(|(_, island)| island.hash());
        let overlaps = self.inside.iter().map(|(id, others)| hash_overlaps(id, others));
        self.hash_given(sum(entries.chain(islands).chain(overlaps)))
    }

    fn hash_given(&self, resting: u64) -> u64 {
        let header = hash_of(&(self.tick, &self.settings, self.counters.as_slice()));
        let woken = self.woken.iter().map(|(_, island)| island.hash());
        let loads = self.loads.iter().map(|(id, Load { force, torque })| hash_of(&(id, force, torque)));
        let moving = sum(self.movers().map(Mover::hash).chain(woken).chain(loads));
        hash_words([header, resting, moving.wrapping_add(self.frame.hash_without_movers())])
    }
}
