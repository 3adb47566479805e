//! The state and its caches, changed together.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::broadphase::{Index, Place, Side};
use crate::error::Error;
use crate::id::ObjectId;
use crate::math::Pose;
use crate::narrowphase::{Jacobians, NarrowPhase, would_stand_on};
use crate::object::{BodyKind, Definition, Motion, Object};
use crate::state::{Dormant, Entry, Habit, Mover, Rest, State};

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    pub state: State,
    pub index: Index,
    pub jacobians: Jacobians,
}

impl Store {
    /// Becomes `state`, at a cost in proportion to what differs.
    pub fn restore(&mut self, state: &State) {
        self.state.entries().diff(state.entries(), &mut |id, _, entry| self.index.update(id, entry));
        self.state.inside().diff(state.inside(), &mut |id, _, _| self.index.note_change(id));
        self.state.clone_from(state);
        self.index.follow_all(state);
    }

    pub fn get(&self, id: ObjectId) -> Result<(Arc<Definition>, Motion), Error> {
        let (entry, motion) = self.state.object(id).ok_or(Error::NoSuchObject(id))?;
        Ok((entry.definition.clone(), *motion))
    }

    pub fn object(&self, id: ObjectId) -> Result<Object, Error> {
        self.get(id).map(|(definition, motion)| definition.to_object(&motion))
    }

    /// The pose of a joint's `to`.
    pub fn pose_of(&self, partner: Option<ObjectId>) -> Option<Pose> {
        partner.map_or(Some(Pose::IDENTITY), |id| self.state.object(id).map(|(_, motion)| motion.pose))
    }

    pub fn set_entry(&mut self, id: ObjectId, entry: Option<Entry>) {
        if self.state.entries().get(id) != entry.as_ref() {
            self.index.update(id, entry.as_ref());
            self.state.set_entry(id, entry);
        }
    }

    /// Changes an object's definition in a way that leaves it moving or resting as it was.
    pub fn redefine(&mut self, id: ObjectId, object: Object) {
        let rest = self.state.entries().get(id).and_then(|entry| entry.rest);
        self.set_entry(id, Some(Entry { definition: Arc::new(Definition::new(object)), rest }));
        self.follow(id);
    }

    /// Adds an object, or replaces one that is not asleep.
    pub fn put(&mut self, id: ObjectId, definition: Arc<Definition>, motion: Motion) {
        let moves = definition.moves_with(&motion);
        let habit = self.state.mover(id).filter(|_| definition.is_dynamic()).map(|it| it.habit).unwrap_or_default();
        if !definition.is_dynamic() {
            self.state.loads.remove(id);
        }
        self.set_entry(id, Some(Entry { definition, rest: (!moves).then_some(Rest { motion, island: None }) }));
        self.state.set_mover(id, moves.then_some(Mover { id, motion, habit }));
        self.follow(id);
    }

    /// Keeps a mover where queries will find it.
    fn follow(&mut self, id: ObjectId) {
        if let (Some(mover), Some(slot)) = (self.state.mover(id), self.index.slot_of(id)) {
            self.index.follow(slot, &mover.motion, self.state.settings.tick_seconds());
        }
    }

    /// Removes an object that is not asleep and that no joint is tied to.
    pub fn delete(&mut self, id: ObjectId) {
        self.set_entry(id, None);
        self.state.set_mover(id, None);
        self.state.loads.remove(id);
    }

    pub fn wake_island(&mut self, island: ObjectId) -> Option<Arc<Dormant>> {
        let woken = self.state.wake(island)?;
        woken.members.iter().for_each(|&id| self.index.update(id, self.state.entries().get(id)));
        Some(woken)
    }

    /// Wakes the object's island if it is asleep.
    pub fn rouse(&mut self, id: ObjectId) {
        if let Some(island) = self.state.entries().get(id).and_then(|entry| entry.rest?.island) {
            self.wake_island(island);
        }
    }

    /// Also starts its wait for sleep again.
    pub fn wake(&mut self, id: ObjectId) {
        self.rouse(id);
        if let Some(&mover) = self.state.mover(id) {
            self.state.set_mover(id, Some(Mover { habit: Habit { calm: 0, ..mover.habit }, ..mover }));
        }
    }

    /// Wakes the object, whatever is jointed to it, and whatever sleeps against it or on it.
    pub fn disturb(&mut self, id: ObjectId) {
        let Ok((definition, motion)) = self.get(id) else { return };
        let jointed = definition.partners().chain(self.index.holders_of(id));
        jointed.chain([id]).for_each(|id| self.wake(id));
        // What touches a mover is awake already, or will be woken by the next step.
        if definition.moves_with(&motion) || self.state.dormant().is_empty() {
            return;
        }
        let place = Place::resting(&definition, &motion.pose);
        let (mut islands, mut narrow_phase) = (Vec::new(), NarrowPhase::default());
        self.index.each_near(&[BodyKind::Dynamic], &place.bounds, |other| {
            let near = other.island.is_some() && other.place.bounds.overlaps(&place.bounds);
            let side = Side { id, definition: &definition, place: &place };
            let mut touches = || {
                narrow_phase.would_touch(other.side(), side) || would_stand_on(other.side(), side, [side].into_iter())
            };
            if near && definition.meets(id, &other.definition, other.id) && touches() {
                islands.extend(other.island);
            }
        });
        islands.into_iter().for_each(|island| _ = self.wake_island(island));
    }
}
