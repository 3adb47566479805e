//! Who is inside which sensor.
//!
//! After a step the state lists exactly the pairs that overlap. Only objects that moved, or that an edit or a restore
//! changed, are looked at again.

use alloc::vec::Vec;

use super::step::Tick;
use super::store::Store;
use crate::collide::overlaps;
use crate::id::ObjectId;
use crate::state::{Frame, Touch, TouchKind};

impl Tick {
    #[inline(never)]
    pub fn sense(&mut self, store: &mut Store, frame: &mut Frame) {
        let (mut changed, mut found) = (core::mem::take(&mut store.index.changed), core::mem::take(&mut self.reached));
        if store.index.has_sensors() || !store.state.inside().is_empty() {
            let events = frame.touches.len();
            for id in self.slots.iter().map(|slot| slot.0).chain(changed.iter().copied()) {
                store.find_overlaps(id, &mut found);
                store.set_overlaps(id, &found, frame);
            }
            if frame.touches.len() > events {
                frame.touches.sort_unstable_by_key(Touch::key);
            }
        }
        changed.clear();
        found.clear();
        (store.index.changed, self.reached) = (changed, found);
    }
}

impl Store {
    /// In id order: what is in this sensor, or the sensors that this object is in.
    fn find_overlaps(&self, id: ObjectId, found: &mut Vec<ObjectId>) {
        found.clear();
        let Some(slot) = self.index.slot_of(id).map(|slot| &self.index.slots[slot as usize]) else { return };
        self.index.each_sensed(slot, |other| {
            let [sensor, visitor] = if slot.definition.sensor { [slot, other] } else { [other, slot] };
            if sensor.definition.senses(&visitor.definition)
                && overlaps(
                    visitor.definition.shape(),
                    sensor.definition.shape(),
                    &visitor.pose().relative_to(sensor.pose()),
                )
            {
                found.push(other.id);
            }
        });
        found.sort_unstable();
    }

    fn set_overlaps(&mut self, id: ObjectId, now: &[ObjectId], frame: &mut Frame) {
        if self.state.overlaps_of(id) == now {
            return;
        }
        let before = self.state.overlaps_of(id).to_vec();
        for (these, those, kind) in [(&before[..], now, TouchKind::Left), (now, &before[..], TouchKind::Entered)] {
            for &other in these.iter().filter(|other| those.binary_search(other).is_err()) {
                let mut theirs = self.state.overlaps_of(other).to_vec();
                match theirs.binary_search(&id) {
                    Ok(at) => _ = theirs.remove(at),
                    Err(at) => theirs.insert(at, id),
                }
                self.state.set_overlaps(other, &theirs);
                frame.touches.push(Touch::between(id, other, kind));
            }
        }
        self.state.set_overlaps(id, now);
    }
}
