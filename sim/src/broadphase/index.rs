//! A cache of the state for finding things: which objects are near which, whose joints are tied to whom, and who has a name.
//!
//! Its layout depends on the world's past. No result does, because every pair that it offers is tested again against
//! bounds that follow from the state alone, and in id order.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::names::Names;
use super::tree::Tree;
use super::{Place, Side};
use crate::constants::{BROAD_LOOKAHEAD_TICKS, BROAD_MARGIN, BROAD_THRONG};
use crate::cursor::Cursor;
use crate::growth;
use crate::id::ObjectId;
use crate::math::{Aabb, Fx, Pose, Vec3};
use crate::object::{BodyKind, Definition, Motion};
use crate::range::clamp_each;
use crate::state::{Entry, State};
use crate::threads::Threads;

/// The fields up to `pose` are all that is used of an object that touches nothing, so they are kept together.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Slot {
    pub id: ObjectId,
    pub definition: Arc<Definition>,
    /// During a step, a mover's index among the bodies.
    pub body: Option<u32>,
    /// The island that it sleeps in.
    pub island: Option<ObjectId>,
    /// Between steps it is always current. During one it is where the tick started.
    pose: Pose,
    /// Always current for an object at rest. A mover's is set by each step.
    pub place: Place,
    /// In id order: the objects that it may meet and whose loose bounds overlap its own. A static object keeps none.
    pub near: Vec<Near>,
    /// Its leaf in its kind's tree, and the loose bounds there, which contain the object and `place.bounds`.
    leaf: Option<(u32, Aabb)>,
    /// A sensor's leaf in the tree of sensors.
    sensor_leaf: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Near {
    pub id: ObjectId,
    pub slot: u32,
    pub dynamic: bool,
    /// The narrow phase may leave its own mark here, which lasts while the two stay near.
    pub tag: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub slots: Vec<Slot>,
    /// The tags of the pairs that have parted, for the narrow phase to take back.
    pub parted: Vec<u32>,
    /// The last step's movers and their slots, in id order, which saves most of the looking up.
    pub recent: Vec<(ObjectId, u32)>,
    /// Objects whose overlaps with sensors may have changed since the last step. Movers always may.
    pub changed: Vec<ObjectId>,
    /// Objects and tree nodes visited so far.
    pub work: u64,
    /// No list of neighbours has been longer.
    pub most_neighbours: usize,
    pub names: Names,
    pub awake_characters: BTreeSet<ObjectId>,
    free: Vec<u32>,
    by_id: BTreeMap<ObjectId, u32>,
    /// (partner, the object whose joint is tied to it).
    holders: BTreeSet<(ObjectId, ObjectId)>,
    /// One for each kind, so that objects which cannot meet never come across each other, however they overlap.
    trees: [Tree; 3],
    sensors: Tree,
    sensor_count: u32,
    vehicle_count: u32,
    found: Vec<Near>,
}

impl BodyKind {
    pub(crate) const ALL: &[Self] = &[Self::Static, Self::Kinematic, Self::Dynamic];
}

/// As a binary search. Objects mostly come in id order, and a crowd's lists do not fit the cache, so it tries the end first.
#[inline]
fn place_among(list: &[Near], id: ObjectId) -> Result<usize, usize> {
    match list.last().map(|last| last.id.cmp(&id)) {
        Some(Ordering::Less) => Err(list.len()),
        Some(Ordering::Equal) => Ok(list.len() - 1),
        _ => list.binary_search_by_key(&id, |near| near.id),
    }
}

impl Slot {
    /// Whether its place has left its loose bounds.
    #[inline]
    fn has_escaped(&self) -> bool {
        self.definition.can_meet() && self.leaf.is_none_or(|(_, loose)| !loose.contains(&self.place.bounds))
    }

    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    #[inline]
    pub fn side(&self) -> Side<'_> {
        Side { id: self.id, definition: &self.definition, place: &self.place }
    }
}

impl Index {
    pub fn slot_of(&self, id: ObjectId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    /// The same, for ids that come in order.
    #[inline]
    pub fn next_slot_of(&self, id: ObjectId, recent: &mut Cursor<(ObjectId, u32)>) -> Option<u32> {
        let slot = recent.seek(id, |known| known.0).map(|known| known.1);
        slot.filter(|&slot| self.slots[slot as usize].id == id).or_else(|| self.slot_of(id))
    }

    /// The objects with a joint tied to `id`, in order.
    pub fn holders_of(&self, id: ObjectId) -> Vec<ObjectId> {
        self.holders.range((id, ObjectId::new(0))..=(id, ObjectId::new(u64::MAX))).map(|pair| pair.1).collect()
    }

    /// As [`Tree::search`], over at least every object that is on a layer.
    #[inline]
    pub fn search(&self, mut limit: Fx, distance: impl Fn(&Aabb) -> Option<Fx>, mut visit: impl FnMut(&Slot) -> Fx) {
        for tree in &self.trees {
            tree.search(limit, &distance, |slot| {
                limit = visit(&self.slots[slot as usize]);
                limit
            });
        }
    }

    /// Calls `found`, in no set order, with at least every object of these kinds whose bounds overlap `bounds`.
    pub fn each_near(&self, kinds: &[BodyKind], bounds: &Aabb, mut found: impl FnMut(&Slot)) {
        for &kind in kinds {
            self.trees[kind as usize].query(bounds, |slot| found(&self.slots[slot as usize]));
        }
    }

    /// The same, but only with objects that this mover can meet.
    #[inline]
    pub fn each_met(&self, slot: &Slot, bounds: &Aabb, mut found: impl FnMut(&Slot)) {
        if slot.leaf.is_some_and(|(_, loose)| loose.contains(bounds)) {
            return slot.near.iter().for_each(|near| found(&self.slots[near.slot as usize]));
        }
        self.each_near(BodyKind::ALL, bounds, |other| {
            if other.id != slot.id && slot.definition.meets(slot.id, &other.definition, other.id) {
                found(other);
            }
        });
    }

    /// Calls `found` with at least every sensor whose bounds overlap `bounds`.
    pub fn each_sensor(&self, bounds: &Aabb, mut found: impl FnMut(&Slot)) {
        self.sensors.query(bounds, |other| found(&self.slots[other as usize]));
    }

    pub fn has_sensors(&self) -> bool {
        self.sensor_count > 0
    }

    #[inline]
    pub fn has_vehicles(&self) -> bool {
        self.vehicle_count > 0
    }

    /// Calls `found` with at least everything that is in this sensor, or every sensor that this object is in.
    pub fn each_sensed(&self, slot: &Slot, found: impl FnMut(&Slot)) {
        let Some((_, loose)) = &slot.leaf else { return };
        if slot.definition.sensor {
            self.each_near(&[BodyKind::Kinematic, BodyKind::Dynamic], loose, found);
        } else if slot.definition.kind != BodyKind::Static {
            self.each_sensor(loose, found);
        }
    }

    pub fn note_change(&mut self, id: ObjectId) {
        if self.changed.len() > 4 * self.slots.len() + 1024 && self.changed.len().is_power_of_two() {
            self.changed.sort_unstable();
            self.changed.dedup();
        }
        self.changed.push(id);
    }

    /// Follows a mover that touches nothing.
    #[inline]
    pub fn set_pose(&mut self, index: u32, pose: &Pose) {
        self.slots[index as usize].pose = *pose;
    }

    /// Follows a mover to where it is now.
    #[inline]
    pub fn follow(&mut self, index: u32, motion: &Motion, tick_seconds: Fx) {
        let slot = &mut self.slots[index as usize];
        slot.pose = motion.pose;
        let covered = |(_, loose): (u32, Aabb)| loose.contains(&slot.place.bounds_at(&slot.definition, &motion.pose));
        if slot.definition.can_meet() && !slot.leaf.is_some_and(covered) {
            let place = Place::heading(&slot.definition, &motion.pose, motion.velocity * tick_seconds);
            self.set_place(index, place);
        }
    }

    pub fn follow_all(&mut self, state: &State) {
        let (recent, tick_seconds) = (core::mem::take(&mut self.recent), state.settings.tick_seconds());
        let mut cursor = Cursor(&recent);
        for mover in state.movers() {
            self.next_slot_of(mover.id, &mut cursor).inspect(|&slot| self.follow(slot, &mover.motion, tick_seconds));
        }
        self.recent = recent;
    }

    /// Follows a change to the state's entry for `id`.
    pub fn update(&mut self, id: ObjectId, entry: Option<&Entry>) {
        self.work += 1;
        self.note_change(id);
        let existing = self.slot_of(id);
        let old_name = existing.and_then(|slot| self.slots[slot as usize].definition.name());
        self.names.rename(id, old_name, entry.and_then(|entry| entry.definition.name()));
        let walks = entry.is_some_and(|entry| entry.definition.gait.is_some() && entry.rest.is_none());
        _ = if walks { self.awake_characters.insert(id) } else { self.awake_characters.remove(&id) };
        if let Some(slot) = existing {
            let old = self.slots[slot as usize].definition.clone();
            self.vehicle_count -= u32::from(old.chassis().is_some());
            if entry.is_none_or(|entry| !entry.definition.meets_as(&old) || entry.definition.stamp != old.stamp) {
                self.unlink(slot);
                old.partners().for_each(|partner| _ = self.holders.remove(&(partner, id)));
            }
        }
        let Some(Entry { definition, rest }) = entry else {
            // No object has id 0, so nothing can take a free slot for its own.
            existing.inspect(|&slot| self.slots[slot as usize].id = ObjectId::new(0));
            self.free.extend(self.by_id.remove(&id));
            return;
        };
        let index = existing.unwrap_or_else(|| self.add_slot(id, definition));
        self.vehicle_count += u32::from(definition.chassis().is_some());
        self.holders.extend(definition.partners().map(|partner| (partner, id)));
        let slot = &mut self.slots[index as usize];
        (slot.definition, slot.island) = (definition.clone(), rest.and_then(|rest| rest.island));
        if let Some(rest) = rest {
            slot.pose = rest.motion.pose;
            self.set_place(index, Place::resting(definition, &rest.motion.pose));
        } else if !definition.can_meet() {
            // No step will set it, and what an earlier one left must not show.
            slot.place = Place::default();
        }
    }

    fn add_slot(&mut self, id: ObjectId, definition: &Arc<Definition>) -> u32 {
        let definition = definition.clone();
        let slot = Slot {
            id,
            definition,
            place: Place::default(),
            island: None,
            body: None,
            near: Vec::new(),
            leaf: None,
            pose: Pose::IDENTITY,
            sensor_leaf: None,
        };
        let index = self.free.pop().unwrap_or(self.slots.len() as u32);
        match self.slots.get_mut(index as usize) {
            Some(reused) => *reused = slot,
            None => _ = growth::push(&mut self.slots, slot),
        }
        self.by_id.insert(id, index);
        index
    }

    #[inline(always)]
    pub fn set_place(&mut self, index: u32, place: Place) {
        let slot = &mut self.slots[index as usize];
        slot.place = place;
        if slot.has_escaped() {
            self.link(index);
        }
    }

    /// As [`Self::set_place`] for many slots, each with an item from which a thread works out its place, if it needs one.
    /// It is shown the items that follow, to fetch ahead.
    pub fn set_places<T: Send>(
        &mut self,
        mut items: Vec<(u32, T)>,
        (threads, shares): (Threads, usize),
        place: impl Fn(&mut T, &Slot, &[(u32, T)]) -> Option<Place> + Send + Sync,
    ) {
        items.sort_unstable_by_key(|item| item.0);
        let (mut rest, mut escaped) = (&mut self.slots[..], alloc::vec![Vec::new(); shares]);
        let (length, mut runs) = (items.len().div_ceil(shares).max(1), Vec::new());
        for (run, escaped) in items.chunks_mut(length).zip(&mut escaped).rev() {
            runs.push((run[0].0, rest.split_off_mut(run[0].0 as usize..).unwrap_or_default(), run, escaped));
        }
        threads.each(runs.into_iter().rev(), |(first, slots, mut run, escaped)| {
            while let Some((index, item)) = run.split_off_first_mut() {
                let slot = &mut slots[(*index - first) as usize];
                if let Some(place) = place(item, slot, run) {
                    slot.place = place;
                    escaped.extend(slot.has_escaped().then_some(*index));
                }
            }
        });
        escaped.into_iter().flatten().for_each(|index| self.link(index));
    }

    /// Gives a slot new loose bounds, and brings every list of neighbours up to date with them.
    fn link(&mut self, index: u32) {
        if self.slots[index as usize].definition.kind == BodyKind::Static {
            self.unlink(index);
        }
        let slot = &mut self.slots[index as usize];
        let (id, kind) = (slot.id, slot.definition.kind);
        let (dynamic, keeps_list) = (kind == BodyKind::Dynamic, kind != BodyKind::Static);
        let bounds = slot.place.bounds.grown(slot.definition.margin * BROAD_MARGIN);
        let mut ahead = slot.place.course.travel * BROAD_LOOKAHEAD_TICKS[usize::from(slot.near.len() <= 1)];
        if slot.near.len() > BROAD_THRONG {
            ahead = clamp_each(ahead, slot.definition.reach);
        }
        let loose = Aabb { min: bounds.min + ahead.min(Vec3::ZERO), max: bounds.max + ahead.max(Vec3::ZERO) };
        slot.leaf.inspect(|&(leaf, _)| self.trees[kind as usize].remove(leaf));
        let (mut old, mut new) = (core::mem::take(&mut slot.near), core::mem::take(&mut self.found));
        self.find_neighbours(index, &loose, &mut new);
        self.slots[index as usize].leaf = Some((self.trees[kind as usize].insert(loose, index), loose));
        self.set_sensor_leaf(index, Some(loose));
        let mut before = old.iter().peekable();
        for near in &mut new {
            while let Some(gone) = before.next_if(|old| old.id < near.id) {
                self.part(id, gone);
            }
            match before.next_if(|old| old.id == near.id) {
                Some(kept) => near.tag = kept.tag,
                None => {
                    let other = &mut self.slots[near.slot as usize];
                    if other.definition.kind != BodyKind::Static {
                        let (Ok(at) | Err(at)) = place_among(&other.near, id);
                        other.near.insert(at, Near { id, slot: index, dynamic, tag: None });
                        self.most_neighbours = self.most_neighbours.max(other.near.len());
                    }
                }
            }
        }
        before.for_each(|gone| self.part(id, gone));
        if keeps_list {
            self.most_neighbours = self.most_neighbours.max(new.len());
            old.clone_from(&new);
            self.slots[index as usize].near = old;
        }
        self.found = new;
    }

    fn find_neighbours(&mut self, index: u32, bounds: &Aabb, found: &mut Vec<Near>) {
        let slot = &self.slots[index as usize];
        found.clear();
        let kinds = if slot.definition.is_dynamic() { BodyKind::ALL } else { &[BodyKind::Dynamic] };
        for &kind in kinds.iter().filter(|_| slot.definition.can_touch()) {
            let visited = self.trees[kind as usize].query(bounds, |candidate| {
                let other = &self.slots[candidate as usize];
                if slot.definition.meets(slot.id, &other.definition, other.id) {
                    found.push(Near { id: other.id, slot: candidate, dynamic: kind == BodyKind::Dynamic, tag: None });
                }
            });
            self.work += u64::from(visited);
        }
        found.sort_unstable_by_key(|near| near.id);
    }

    /// Takes a slot out of the tree and of every list.
    fn unlink(&mut self, index: u32) {
        let slot = &mut self.slots[index as usize];
        let Some((leaf, loose)) = slot.leaf.take() else { return };
        let (id, mut near) = (slot.id, core::mem::take(&mut slot.near));
        self.trees[slot.definition.kind as usize].remove(leaf);
        if slot.definition.kind == BodyKind::Static {
            self.find_neighbours(index, &loose, &mut near);
        }
        near.iter().for_each(|gone| self.part(id, gone));
        self.set_sensor_leaf(index, None);
    }

    fn set_sensor_leaf(&mut self, index: u32, loose: Option<Aabb>) {
        let slot = &mut self.slots[index as usize];
        if let Some(leaf) = slot.sensor_leaf.take() {
            self.sensors.remove(leaf);
            self.sensor_count -= 1;
        }
        if let Some(loose) = loose.filter(|_| slot.definition.sensor) {
            slot.sensor_leaf = Some(self.sensors.insert(loose, index));
            self.sensor_count += 1;
        }
    }

    /// Takes `id` off the list of a neighbour that it is leaving.
    fn part(&mut self, id: ObjectId, gone: &Near) {
        let theirs = &mut self.slots[gone.slot as usize].near;
        let tag = place_among(theirs, id).ok().and_then(|at| theirs.remove(at).tag);
        self.parted.extend(tag.into_iter().chain(gone.tag));
    }
}
