//! The invariants that a step relies on, checked for a state that came from bytes.

use super::{SnapshotError, ensure};
use crate::constants::{MAX_FORCE, MAX_OBJECTS, MAX_PAIR_OFFSET, MAX_WHEEL_REACH, MAX_WHEELS};
use crate::error::{Error, require};
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::{Motion, Property};
use crate::range::within;
use crate::state::{Contact, Entry, Impulses, Reaction, Reference, Rest, State, WheelState};

pub(super) fn motion(motion: &Motion) -> Result<(), Error> {
    require(motion.pose.rotation.is_unit(), "rotation", "must have length 1")?;
    motion.properties().iter().try_for_each(Property::check)
}

pub(super) fn state(state: &State) -> Result<(), SnapshotError> {
    state.settings.check()?;
    ensure(state.len() <= MAX_OBJECTS, "it holds too many objects")?;
    let counters = &state.counters;
    let usable = counters.iter().all(|&(spawner, count)| spawner.id(count).is_some());
    ensure(usable && counters.is_sorted_by(|a, b| a.0 < b.0), "its id counters are invalid")?;
    state.entries().iter().try_for_each(|(id, entry)| object(state, id, entry))?;
    for (id, load) in state.loads.iter() {
        let awake = state.entries().get(id).is_some_and(|entry| entry.definition.is_dynamic() && entry.rest.is_none());
        ensure(awake && are_forces(load.force, load.torque), "a force is invalid")?;
    }
    for (id, others) in state.inside().iter() {
        let mutual = |&other: &ObjectId| other != id && state.overlaps_of(other).binary_search(&id).is_ok();
        ensure(others.is_sorted_by(|a, b| a < b) && others.iter().all(mutual), "what is in a sensor is invalid")?;
    }
    let island_of = |id| state.entries().get(id).and_then(|entry| entry.rest?.island);
    carry_over(&state.frame().contacts, &state.frame().reactions, |owner| island_of(owner).is_none())?;
    wheels(&state.frame().wheels, |owner| island_of(owner).is_none())?;
    for (id, island) in state.dormant().iter() {
        let inside = |member| island_of(member) == Some(id);
        let whole = island.members.first() == Some(&id) && island.members.iter().copied().all(inside);
        ensure(whole && island.members.is_sorted_by(|a, b| a < b), "a sleeping island is invalid")?;
        carry_over(&island.contacts, &island.reactions, inside)?;
        wheels(&island.wheels, inside)?;
    }
    Ok(())
}

fn object(state: &State, id: ObjectId, Entry { definition, rest }: &Entry) -> Result<(), SnapshotError> {
    let counted = id.split().is_some_and(|(spawner, count)| count <= state.count(spawner));
    ensure(counted, "an object has an id that was never given out")?;
    let fits = match rest {
        None => state.mover(id).is_some_and(|mover| definition.moves_with(&mover.motion)),
        Some(Rest { motion, island: None }) => !definition.moves_with(motion),
        Some(Rest { motion, island: Some(island) }) => {
            let listed = state.dormant().get(*island).is_some_and(|island| island.members.binary_search(&id).is_ok());
            listed && definition.is_dynamic() && motion.is_still()
        }
    };
    ensure(fits, "an object is neither moving nor at rest")?;
    let exists = |partner| partner != id && state.entries().get(partner).is_some();
    ensure(definition.partners().all(exists), "a joint is tied to an object that is not there")?;
    ensure(definition.stored.joints.iter().all(|(_, joint)| joint.is_tied()), "a joint has no zero")
}

fn are_forces(force: Vec3, torque: Vec3) -> bool {
    within(force, MAX_FORCE) && within(torque, MAX_FORCE)
}

/// Each vehicle's are numbered from 0.
fn wheels(all: &[WheelState], owns: impl Fn(ObjectId) -> bool) -> Result<(), SnapshotError> {
    let is_sound = |(index, wheel): (u8, &WheelState)| {
        wheel.index == index
            && owns(wheel.vehicle)
            && within(wheel.normal, Fx::from_int(2))
            && (Fx::ZERO..=MAX_WHEEL_REACH).contains(&wheel.compression)
            && wheel.forces[0].min(wheel.slip) >= Fx::ZERO
            && wheel.angle.abs() <= Fx::PI
    };
    let is_whole = |own: &[WheelState]| own.len() <= usize::from(MAX_WHEELS) && (0..).zip(own).all(is_sound);
    let mut vehicles = all.chunk_by(|one, other| one.vehicle == other.vehicle);
    ensure(all.is_sorted_by(|a, b| a.key() < b.key()) && vehicles.all(is_whole), "a wheel is invalid")
}

fn carry_over(
    contacts: &[Contact],
    reactions: &[Reaction],
    owns: impl Fn(ObjectId) -> bool,
) -> Result<(), SnapshotError> {
    let contact = |contact: &Contact| {
        let pose = contact.reference.pose();
        // Each body's rotation and principal axes, and room for rounding.
        let placed = within(pose.position, MAX_PAIR_OFFSET) && pose.rotation.is_product_of_units(5);
        placed
            && contact.reference.part < 2 * Reference::FLEETING
            && contact.count <= 4
            && contact.impulses.shift <= Impulses::MAX_SHIFT
            && owns(contact.a)
    };
    ensure(contacts.is_sorted_by(|a, b| a.key() < b.key()) && contacts.iter().all(contact), "a contact is invalid")?;
    let reaction = |reaction: &Reaction| {
        are_forces(reaction.force, reaction.torque)
            && reaction.stress.iter().all(|&stress| stress >= Fx::ZERO)
            && owns(reaction.object)
    };
    ensure(
        reactions.is_sorted_by(|a, b| a.joint() < b.joint()) && reactions.iter().all(reaction),
        "a joint's load is invalid",
    )
}
