//! Who is inside which sensor.
//!
//! After a step the state lists exactly the pairs that overlap. Only objects that moved, or that an edit or a restore
//! changed, are looked at again. One that passes right through a sensor within the step enters and leaves it in that step.

use alloc::vec::Vec;

use super::course::{place_between, place_taken};
use super::slices::Waypoint;
use super::step::Tick;
use super::store::Store;
use crate::broadphase::{Index, Place, Side, Slot};
use crate::collide::{Overlap, overlaps};
use crate::id::ObjectId;
use crate::math::Fx;
use crate::math::quick;
use crate::narrowphase::first_overlap;
use crate::object::BodyKind;
use crate::solver::Clock;
use crate::state::{Frame, Touch, TouchKind};

impl Tick {
    /// Sweeps what moved far against the sensors, and sensors that moved far against what they sense.
    #[inline(never)]
    pub fn find_crossings(&mut self, index: &Index, waypoints: &[Waypoint], clock: &Clock) {
        let Self { bodies, slots, crossings, .. } = self;
        crossings.clear();
        if !index.has_sensors() {
            return;
        }
        let taken =
            |slot: &Slot| slot.body.map_or(slot.place, |at| place_taken(&bodies[at as usize], &slot.place, clock));
        for (at, (body, &(_, slot))) in (0..).zip(bodies.iter().zip(&*slots)).filter(|(_, (body, _))| body.can_meet) {
            let (slot, definition) = (&index.slots[slot as usize], &*body.definition);
            let way = quick::spread(slot.place.course.travel) + slot.place.swing;
            if !body.habit.strayed && way <= definition.margin / 4 {
                continue;
            }
            let mut sweep = |place: &Place, is_whole: bool| {
                let mut meet = |other: &Slot| {
                    let senses =
                        definition.senses(&other.definition, other.id) || other.definition.senses(definition, slot.id);
                    if !senses || !other.place.bounds.overlaps(&place.bounds) || !is_whole && other.body.is_some() {
                        return;
                    }
                    let theirs = taken(other);
                    let sides = [Side { place, ..slot.side() }, Side { place: &theirs, ..other.side() }];
                    // Only B may be a surface.
                    let [a, b] = if definition.core.1 == Fx::ZERO { [sides[1], sides[0]] } else { sides };
                    if first_overlap(a, b, Overlap::Any).is_some() {
                        crossings.push((slot.id.min(other.id), slot.id.max(other.id)));
                    }
                };
                if definition.sensor {
                    index.each_near(&[BodyKind::Kinematic, BodyKind::Dynamic], &place.bounds, &mut meet);
                } else {
                    index.each_sensor(&place.bounds, &mut meet);
                }
            };
            let own = &waypoints[waypoints.partition_point(|it| it.body < at)..];
            let own = &own[..own.partition_point(|it| it.body == at)];
            if own.len() < 3 {
                sweep(&taken(slot), true);
            } else {
                own.windows(2).for_each(|leg| sweep(&place_between(definition, [&leg[0].pose, &leg[1].pose]), false));
            }
        }
        crossings.sort_unstable();
        crossings.dedup();
    }

    #[inline(never)]
    pub fn sense(&mut self, store: &mut Store, frame: &mut Frame) {
        let (mut changed, mut found) = (core::mem::take(&mut store.index.changed), core::mem::take(&mut self.reached));
        if store.index.has_sensors() || !store.state.inside().is_empty() {
            let events = frame.touches.len();
            let is_outside = |store: &Store, &(a, b): &(ObjectId, ObjectId)| !store.state.overlaps_of(a).contains(&b);
            self.crossings.retain(|pair| is_outside(store, pair));
            for id in self.slots.iter().map(|slot| slot.0).chain(changed.iter().copied()) {
                store.find_overlaps(id, &mut found);
                store.set_overlaps(id, &found, frame);
            }
            for &(a, b) in self.crossings.iter().filter(|pair| is_outside(store, pair)) {
                frame.touches.extend([TouchKind::Entered, TouchKind::Left].map(|kind| Touch::between(a, b, kind)));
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
            if sensor.definition.senses(&visitor.definition, visitor.id)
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
