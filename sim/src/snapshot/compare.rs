//! How two states differ, down to one number of one property.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::fields::{Fields, Sheet};
use crate::id::ObjectId;
use crate::math::Pose;
use crate::object::Value;
use crate::state::{Contact, Reaction, State, WheelState};

/// One value that two states disagree on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The object, or `None` for a value of the world's own.
    pub id: Option<ObjectId>,
    /// The object's name.
    pub name: Option<String>,
    /// A path of scene-file keys, such as `velocity.x` or `joint.motor.target`, or `exists` for an object that only
    /// one state has. Paths that start with `carry` name carry-over, and may change with the simulation version.
    pub property: String,
    /// The first state's value, if it has one.
    pub a: Option<Value>,
    /// The second state's value, if it has one.
    pub b: Option<Value>,
}

/// What became of the objects between two states. Each list is in id order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Objects that only the later state has.
    pub spawned: Vec<ObjectId>,
    /// Objects that only the earlier state has.
    pub removed: Vec<ObjectId>,
    /// Objects of both whose position or rotation differs.
    pub moved: Vec<ObjectId>,
    /// Objects of both that differ in a property other than position, rotation and their velocities. After a rollback
    /// an id can stand for another shape than it was predicted to.
    pub edited: Vec<ObjectId>,
}

/// Every object that may differ.
fn candidates(a: &State, b: &State) -> Vec<ObjectId> {
    let mut ids = a.entries().changed(b.entries());
    ids.extend(a.movers().chain(b.movers()).map(|mover| mover.id));
    ids.sort_unstable();
    ids.dedup();
    ids
}

pub(super) fn changes(earlier: &State, later: &State) -> Changes {
    let mut changes = Changes::default();
    for id in earlier.entries().changed(later.entries()) {
        match (earlier.entries().get(id), later.entries().get(id)) {
            (Some(old), Some(new)) => changes.edited.extend((!old.definition.is_same(&new.definition)).then_some(id)),
            (Some(_), None) => changes.removed.push(id),
            (None, _) => changes.spawned.push(id),
        }
    }
    changes.moved = moves(earlier, later, |id, _| id);
    changes
}

/// What `note` makes of each object of both states whose pose differs, in id order.
pub(super) fn moves<T>(earlier: &State, later: &State, note: impl Fn(ObjectId, [Pose; 2]) -> T) -> Vec<T> {
    let (mut moves, mut before) = (Vec::new(), earlier.movers().peekable());
    let mut add = |id, poses: [Pose; 2]| moves.extend((poses[0] != poses[1]).then(|| note(id, poses)));
    let looked_up = |id| Some((id, [earlier.object(id)?.1.pose, later.object(id)?.1.pose]));
    // What moves in only one of the states has another entry in each.
    let mut others = earlier.entries().changed(later.entries()).into_iter().filter_map(looked_up).peekable();
    let can_differ = !earlier.shares_movers(later);
    for mover in later.movers().take_while(|_| can_differ) {
        while let Some((id, poses)) = others.next_if(|(id, _)| *id < mover.id) {
            add(id, poses);
        }
        while before.next_if(|old| old.id < mover.id).is_some() {}
        if let Some((id, poses)) = others.next_if(|(id, _)| *id == mover.id) {
            add(id, poses);
        } else if let Some(old) = before.next_if(|old| old.id == mover.id) {
            add(mover.id, [old.motion.pose, mover.motion.pose]);
        }
    }
    others.for_each(|(id, poses)| add(id, poses));
    moves
}

struct Comparison<'a> {
    states: [&'a State; 2],
    found: Vec<Difference>,
}

pub(super) fn differences(a: &State, b: &State) -> Vec<Difference> {
    let mut comparison = Comparison { states: [a, b], found: Vec::new() };
    comparison.add(None, [a, b].map(world_sheet));
    let ids = candidates(a, b);
    ids.iter().for_each(|&id| comparison.properties(id));
    // Spawns move the counters, and the objects that they made say more.
    comparison.add(None, [a, b].map(events_sheet));
    ids.iter().for_each(|&id| comparison.sleep(id));
    for id in a.inside().changed(b.inside()) {
        let sheet = |state: &State| {
            state.overlaps_of(id).iter().map(|other| (format!("overlaps[{other}]"), true.into())).collect()
        };
        comparison.add(Some(id), [sheet(a), sheet(b)]);
    }
    comparison.carry_over();
    comparison.found
}

impl Comparison<'_> {
    fn add(&mut self, id: Option<ObjectId>, [a, b]: [Sheet; 2]) {
        let name = id.and_then(|id| self.states.iter().find_map(|state| state.entries().get(id)?.definition.name()));
        let mut others: BTreeMap<&str, &Value> = b.iter().map(|(path, value)| (path.as_str(), value)).collect();
        let mut note = |property: &str, a: Option<&Value>, b: Option<&Value>| {
            if a != b {
                let name = name.map(String::from);
                self.found.push(Difference { id, name, property: property.into(), a: a.cloned(), b: b.cloned() });
            }
        };
        a.iter().for_each(|(path, value)| note(path, Some(value), others.remove(path.as_str())));
        b.iter().for_each(|(path, _)| note(path, None, others.remove(path.as_str())));
    }

    fn fields<T: Fields + PartialEq>(&mut self, id: ObjectId, path: impl Fn() -> String, values: [Option<&T>; 2]) {
        if values[0] != values[1] {
            self.add(Some(id), values.map(|value| value.map_or_else(Sheet::new, |value| value.sheet(&path()))));
        }
    }

    fn properties(&mut self, id: ObjectId) {
        match self.states.map(|state| state.object(id)) {
            [Some((a, from)), Some((b, to))] => {
                if from != to || !a.definition.is_same(&b.definition) {
                    self.add(Some(id), [a.definition.to_object(from).sheet(""), b.definition.to_object(to).sheet("")]);
                }
                self.fields(id, || "applied".into(), self.states.map(|state| state.loads.get(id)));
            }
            objects => self.add(Some(id), objects.map(|object| object.is_some().sheet("exists"))),
        }
    }

    fn sleep(&mut self, id: ObjectId) {
        let [Some(a), Some(b)] = self.states.map(|state| state.entries().get(id)) else { return };
        let islands = [a, b].map(|entry| entry.rest.and_then(|rest| rest.island));
        if islands[0].is_some() == islands[1].is_some() {
            self.fields(id, || "carry.island".into(), islands.each_ref().map(Option::as_ref));
            let habits = self.states.map(|state| state.mover(id).map(|mover| mover.habit).unwrap_or_default());
            self.fields(id, || "carry".into(), habits.each_ref().map(Some));
        } else {
            self.add(Some(id), islands.map(|island| island.is_some().sheet("asleep")));
        }
    }

    fn carry_over(&mut self) {
        let changed = self.states[0].dormant().changed(self.states[1].dormant());
        let [(contacts_a, strains_a), (contacts_b, strains_b)] = self.states.map(|state| {
            let islands = || changed.iter().filter_map(|&id| state.dormant().get(id));
            let (mut contacts, mut reactions) = (state.contacts().into_owned(), state.reactions().into_owned());
            contacts.extend(islands().flat_map(|island| &island.contacts));
            reactions.extend(islands().flat_map(|island| &island.reactions));
            (keyed(contacts, Contact::key), keyed(reactions, Reaction::joint))
        });
        for pair @ (id, other, part) in contacts_a.keys().chain(contacts_b.keys()).collect::<BTreeSet<_>>() {
            self.fields(
                *id,
                || format!("carry.contact[{other}][{part}]"),
                [contacts_a.get(pair), contacts_b.get(pair)],
            );
        }
        for joint @ (id, key) in strains_a.keys().chain(strains_b.keys()).collect::<BTreeSet<_>>() {
            self.fields(*id, || format!("carry.joint[{key:08x}]"), [strains_a.get(joint), strains_b.get(joint)]);
        }
        let [wheels_a, wheels_b] = self.states.map(|state| {
            let asleep = changed.iter().filter_map(|&id| state.dormant().get(id)).flat_map(|island| &island.wheels);
            keyed(state.wheels().iter().chain(asleep).copied().collect(), WheelState::key)
        });
        for wheel @ (id, index) in wheels_a.keys().chain(wheels_b.keys()).collect::<BTreeSet<_>>() {
            self.fields(*id, || format!("carry.wheel[{index}]"), [wheels_a.get(wheel), wheels_b.get(wheel)]);
        }
    }
}

fn keyed<T, K: Ord>(values: Vec<T>, key: impl Fn(&T) -> K) -> BTreeMap<K, T> {
    values.into_iter().map(|value| (key(&value), value)).collect()
}

fn world_sheet(state: &State) -> Sheet {
    let mut sheet = state.tick.sheet("tick");
    sheet.extend(state.settings.sheet(""));
    sheet
}

fn events_sheet(state: &State) -> Sheet {
    let counters = state.counters.iter().flat_map(|&(spawner, count)| count.sheet(&format!("last_id[{spawner}]")));
    let touches = state.frame().touches.iter();
    let touches = touches
        .flat_map(|touch| touch.sheet(&format!("touch[{}, {}].{:?}", touch.a, touch.b, touch.kind).to_lowercase()));
    let broken = state.frame().broken.iter().map(|joint| {
        let name = joint.name.as_ref().map_or_else(String::new, |name| format!(", {name}"));
        (format!("broken[{}{name}]", joint.object), true.into())
    });
    counters.chain(touches).chain(broken).collect()
}
