//! Part of a world, which goes on as it did in the whole. It is public only for trimming replays.
//!
//! Islands are independent, so a body needs only what it meets or is tied to. The contacts, joints and wheels in the state name nearly
//! all of that. They do not name what a body only came near while its step was taken in slices, so a caller has to check.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::edit::{Edit, flattened};
use crate::hash::hash_words;
use crate::id::{JointId, ObjectId};
use crate::joint::Joint;
use crate::object::Object;
use crate::snapshot::Snapshot;
use crate::state::{Contact, Dormant, Frame, State, TouchKind, WheelState};

/// An object, and another that its motion depends on.
pub type Need = (ObjectId, ObjectId);

/// The state with only the objects that `keep` names, and any that they are tied to or asleep with.
pub fn only(Snapshot(whole): &Snapshot, keep: impl Fn(ObjectId) -> bool) -> Snapshot {
    let (mut part, mut open) =
        (whole.emptied(), Vec::from_iter(whole.entries().iter().map(|it| it.0).filter(|&id| keep(id))));
    let mut kept = BTreeSet::new();
    while let Some(id) = open.pop() {
        let Some(entry) = whole.entries().get(id).filter(|_| kept.insert(id)) else { continue };
        part.set_entry(id, Some(entry.clone()));
        open.extend(entry.definition.partners().chain(entry.rest.and_then(|rest| rest.island)));
        open.extend(whole.dormant().get(id).iter().flat_map(|island| &island.members));
    }
    let has = |id: &ObjectId| kept.contains(id);
    let among = |contacts: &[Contact]| contacts.iter().copied().filter(|it| has(&it.a) && has(&it.b)).collect();
    for (id, island) in whole.dormant().iter().filter(|(id, _)| has(id)) {
        part.set_dormant(id, Some(Arc::new(Dormant { contacts: among(&island.contacts), ..Dormant::clone(island) })));
    }
    for (id, others) in whole.inside().iter().filter(|(id, _)| has(id)) {
        part.set_overlaps(id, &Vec::from_iter(others.iter().copied().filter(has)));
    }
    whole.loads.iter().filter(|(id, _)| has(id)).for_each(|(id, load)| part.loads.insert(id, *load));
    part.set_frame(Arc::new(Frame {
        movers: whole.movers().copied().filter(|mover| has(&mover.id)).collect(),
        contacts: among(&whole.contacts()),
        reactions: whole.reactions().iter().copied().filter(|reaction| has(&reaction.object)).collect(),
        wheels: whole.wheels().iter().copied().filter(|wheel| has(&wheel.vehicle)).collect(),
        touches: whole.frame().touches.iter().copied().filter(|touch| has(&touch.a) && has(&touch.b)).collect(),
        broken: whole.frame().broken.iter().filter(|joint| has(&joint.object)).cloned().collect(),
    }));
    Snapshot(part)
}

/// A hash of all that a step changes in an object, if it is there.
pub fn motion_hash(Snapshot(state): &Snapshot, id: ObjectId) -> Option<u64> {
    let entry = state.entries().get(id)?;
    let wheels = entry.definition.chassis().map_or(&[][..], |_| state.wheels_of(id));
    let moving = wheels.iter().map(WheelState::hash).chain(state.mover(id).map(|mover| mover.hash()));
    Some(hash_words([entry.hash(id, entry.definition.hash), moving.fold(0, u64::wrapping_add)]))
}

/// Lists what the awake bodies of `later` need, and those that fell asleep or woke since `earlier`.
pub fn needs(Snapshot(earlier): &Snapshot, Snapshot(later): &Snapshot, found: &mut Vec<Need>) {
    later.contacts().iter().for_each(|contact| meet(later, contact, found));
    later.wheels().iter().for_each(|wheel| stand(later, wheel, found));
    later.movers().for_each(|mover| hold(later, mover.id, found));
    earlier.dormant().diff(later.dormant(), &mut |first, woken, asleep| {
        for (state, island) in
            [(earlier, woken), (later, asleep)].into_iter().filter_map(|(state, it)| Some((state, it?)))
        {
            island.contacts.iter().for_each(|contact| meet(state, contact, found));
            island.wheels.iter().for_each(|wheel| stand(state, wheel, found));
            for &member in &island.members {
                tie(state, member, first, found);
                hold(state, member, found);
            }
        }
    });
    // A sensor's part would show nothing without what passes through it.
    let inside = later.inside().iter().flat_map(|(id, others)| others.iter().map(move |&other| (id, other)));
    let crossed = later.frame().touches.iter().filter(|touch| touch.kind == TouchKind::Entered);
    let is_sensor = |(id, _): &Need| later.entries().get(*id).is_some_and(|entry| entry.definition.sensor);
    found.extend(inside.chain(crossed.flat_map(|touch| [(touch.a, touch.b), (touch.b, touch.a)])).filter(is_sensor));
    // A joint that broke is gone from the later state.
    later.frame().broken.iter().for_each(|joint| hold(earlier, joint.object, found));
}

fn is_dynamic(state: &State, id: ObjectId) -> bool {
    state.entries().get(id).is_some_and(|entry| entry.definition.is_dynamic())
}

fn tie(state: &State, body: ObjectId, other: ObjectId, found: &mut Vec<Need>) {
    found.push((body, other));
    found.extend(is_dynamic(state, other).then_some((other, body)));
}

fn meet(state: &State, contact: &Contact, found: &mut Vec<Need>) {
    if contact.count > 0 {
        tie(state, contact.a, contact.b, found);
    }
}

fn stand(state: &State, wheel: &WheelState, found: &mut Vec<Need>) {
    wheel.touched().for_each(|ground| tie(state, wheel.vehicle, ground, found));
}

fn hold(state: &State, id: ObjectId, found: &mut Vec<Need>) {
    let partners = state.entries().get(id).into_iter().flat_map(|entry| entry.definition.partners());
    partners.for_each(|partner| tie(state, id, partner, found));
}

/// Whether an edit leaves it to the world to choose an id.
pub fn spawns(edit: &Edit) -> bool {
    flattened(core::slice::from_ref(edit)).any(|edit| matches!(edit, Edit::Spawn(..) | Edit::SpawnGroup(..)))
}

/// An edit that names every object that it adds, given the ids that applying it gave. Other spawns can then be left out.
pub fn with_ids(edit: &Edit, spawned: &mut impl Iterator<Item = ObjectId>) -> Edit {
    match edit {
        Edit::Spawn(_, object) => Edit::Insert(spawned.take(1).map(|id| (id, Object::clone(object))).collect()),
        Edit::SpawnGroup(_, objects) => {
            let mut ids = Vec::from_iter(objects.iter().map(|(label, _)| *label).zip(spawned));
            let mut group = Vec::from_iter(ids.iter().zip(objects).map(|(&(_, id), (_, object))| (id, object.clone())));
            ids.sort_unstable();
            for joint in group.iter_mut().flat_map(|(_, object)| object.all_joints_mut()) {
                joint.drop_stale_zero();
                joint.to = joint.to.map(|to| ids.binary_search_by_key(&to, |it| it.0).map_or(to, |at| ids[at].1));
            }
            Edit::Insert(group)
        }
        Edit::Insert(objects) | Edit::Reset(objects) => {
            spawned.take(objects.len()).for_each(drop);
            edit.clone()
        }
        Edit::Batch(edits) => Edit::Batch(flattened(edits).map(|edit| with_ids(edit, spawned)).collect()),
        _ => edit.clone(),
    }
}

/// Lists what the joints need that an edit from [`with_ids`] sets. `edited` is the state after it.
pub fn needs_of_edit(edit: &Edit, edited: &Snapshot, found: &mut Vec<Need>) {
    let mut join = |id, joint: &Joint| joint.to.into_iter().for_each(|to| tie(&edited.0, id, to, found));
    for edit in flattened(core::slice::from_ref(edit)) {
        match edit {
            Edit::Insert(objects) | Edit::Reset(objects) => {
                objects.iter().for_each(|(id, object)| object.all_joints().for_each(|(_, joint)| join(*id, joint)));
            }
            Edit::SetJoint(id, joint) => join(id.object, joint),
            _ => {}
        }
    }
}

/// As much of an edit from [`with_ids`] as concerns the objects that `keep` names.
pub fn only_edit(edit: &Edit, keep: &impl Fn(ObjectId) -> bool) -> Option<Edit> {
    let kept = |objects: &[(ObjectId, Object)]| Vec::from_iter(objects.iter().filter(|(id, _)| keep(*id)).cloned());
    match edit {
        Edit::Spawn(..) | Edit::SpawnGroup(..) | Edit::Settings(_) => Some(edit.clone()),
        Edit::Insert(objects) => Some(kept(objects)).filter(|kept| !kept.is_empty()).map(Edit::Insert),
        Edit::Reset(objects) => Some(Edit::Reset(kept(objects))),
        Edit::Batch(edits) => {
            let edits = Vec::from_iter(flattened(edits).filter_map(|edit| only_edit(edit, keep)));
            (!edits.is_empty()).then_some(Edit::Batch(edits))
        }
        Edit::Remove(id)
        | Edit::Set(id, _)
        | Edit::Carry(id, _)
        | Edit::CarryMechanism(id, _)
        | Edit::Impulse(id, ..)
        | Edit::AngularImpulse(id, _)
        | Edit::Force(id, ..)
        | Edit::Torque(id, _)
        | Edit::SetJoint(JointId { object: id, .. }, _)
        | Edit::UpdateJoint(JointId { object: id, .. }, _)
        | Edit::SetMotor(JointId { object: id, .. }, _)
        | Edit::ClearJoint(JointId { object: id, .. }) => keep(*id).then(|| edit.clone()),
    }
}
