//! A state as its difference from a base, which is what every format holds. A whole snapshot's base is the empty world.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::shapes::Shapes;
use super::{SnapshotError, UNDECODABLE, ensure, validate};
use crate::constants::MAX_OBJECTS;
use crate::hash::encode;
use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::Joint;
use crate::object::{Definition, Motion, Property, Stored};
use crate::settings::Settings;
use crate::shape::Packed;
use crate::state::{Contact, Dormant, Entry, Frame, Habit, Load, Mover, Reaction, Rest, State, Touch, WheelState};
use crate::stored::{Unreadable, decode};

pub(super) struct Image {
    pub tick: u64,
    pub settings: Settings,
    pub counters: Vec<(Spawner, u64)>,
    pub removed: Vec<ObjectId>,
    /// Every mover, and every other object that differs from the base's.
    pub records: Vec<Record>,
    pub loads: Vec<(ObjectId, Load)>,
    /// The lists of overlaps with sensors that differ from the base's.
    pub inside: Vec<(ObjectId, Vec<ObjectId>)>,
    pub touches: Vec<Touch>,
    pub broken: Vec<JointId>,
    /// A [`CarryOver`], and then any [`Wheels`]. Its layout belongs to the simulation version, so other versions must be able to skip it.
    pub carry_over: Vec<u8>,
}

pub(super) struct Record {
    pub id: ObjectId,
    pub definition: Source,
    pub motion: Motion,
}

// Stored files hold each variant's position, so new ones go last.
#[derive(Serialize, Deserialize)]
pub(super) enum Source {
    /// The fields of a [`Stored`].
    Given(Packed, Vec<Property>, Vec<(Option<String>, Joint)>),
    /// That of an earlier object with no joints.
    Like(ObjectId),
    /// The one it has in the base.
    Kept,
}

#[derive(Default, Serialize, Deserialize)]
struct CarryOver {
    /// One for each record.
    statuses: Vec<Status>,
    contacts: Vec<Contact>,
    reactions: Vec<Reaction>,
    islands: Vec<(ObjectId, Option<Dormant>)>,
    /// Of the whole state. It catches a delta applied to the wrong base.
    hash: u64,
}

/// The carry-over of vehicles. It is left out if there is none.
#[derive(Default, Serialize, Deserialize)]
struct Wheels {
    awake: Vec<WheelState>,
    /// One list for each of the `islands`.
    asleep: Vec<Vec<WheelState>>,
}

impl CarryOver {
    fn to_bytes(&self, awake: Vec<WheelState>) -> Vec<u8> {
        let own = |island: &Option<Dormant>| island.as_ref().map(|it| it.wheels.clone()).unwrap_or_default();
        let wheels = Wheels { awake, asleep: self.islands.iter().map(|(_, island)| own(island)).collect() };
        let (bytes, any) =
            (encode(self, Vec::new()), wheels.asleep.iter().chain([&wheels.awake]).any(|it| !it.is_empty()));
        if any { encode(&wheels, bytes) } else { bytes }
    }

    /// With the wheels that are awake.
    fn from_bytes(bytes: &[u8]) -> Option<(Self, Vec<WheelState>)> {
        let (mut carry_over, rest) = postcard::take_from_bytes::<Self>(bytes).ok()?;
        let Wheels { awake, asleep } = if rest.is_empty() { Wheels::default() } else { decode(rest).ok()? };
        for ((_, island), wheels) in carry_over.islands.iter_mut().zip(asleep) {
            island.iter_mut().for_each(|island| island.wheels.clone_from(&wheels));
        }
        Some((carry_over, awake))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Status {
    Moving(Habit),
    Resting { island: Option<ObjectId> },
}

/// Reads the length of a stored list of records. Each takes far more memory than bytes, so too many are not decoded.
pub(super) fn check_object_count(list: &[u8]) -> Result<(), Unreadable> {
    let too_many = postcard::take_from_bytes::<u64>(list).is_ok_and(|(count, _)| count > u64::from(MAX_OBJECTS));
    if too_many { Err(Unreadable::Damaged) } else { Ok(()) }
}

impl Image {
    pub fn of(state: &State, shapes: &mut Shapes<'_>) -> Self {
        let base = shapes.base;
        let mut ids = state.entries().changed(base.entries());
        ids.extend(state.movers().map(|mover| mover.id));
        ids.sort_unstable();
        ids.dedup();
        let (mut removed, mut records, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_of: BTreeMap<u64, (ObjectId, &Definition)> = BTreeMap::new();
        for id in ids {
            let Some((Entry { definition, rest }, &motion)) = state.object(id) else {
                removed.push(id);
                continue;
            };
            let &mut (first, like) = first_of.entry(definition.hash).or_insert((id, definition));
            let source = if base.entries().get(id).is_some_and(|old| old.definition.is_same(definition)) {
                Source::Kept
            } else if first != id && definition.held.is_empty() && like.is_same(definition) {
                Source::Like(first)
            } else {
                let Stored { shape, properties, joints } = &definition.stored;
                Source::Given(shapes.pack(shape), properties.clone(), joints.clone())
            };
            records.push(Record { id, definition: source, motion });
            statuses.push(match rest {
                Some(rest) => Status::Resting { island: rest.island },
                None => Status::Moving(state.mover(id).map(|mover| mover.habit).unwrap_or_default()),
            });
        }
        let island = |id| (id, state.dormant().get(id).map(|island| Dormant::clone(island)));
        let carry_over = CarryOver {
            statuses,
            contacts: state.contacts().into_owned(),
            reactions: state.reactions().into_owned(),
            islands: state.dormant().changed(base.dormant()).into_iter().map(island).collect(),
            hash: state.hash(),
        };
        Self {
            tick: state.tick,
            settings: state.settings,
            counters: state.counters.to_vec(),
            removed,
            records,
            loads: state.loads.iter().map(|(id, load)| (id, *load)).collect(),
            inside: state
                .inside()
                .changed(base.inside())
                .into_iter()
                .map(|id| (id, state.overlaps_of(id).to_vec()))
                .collect(),
            touches: state.frame().touches.clone(),
            broken: state.frame().broken.clone(),
            carry_over: carry_over.to_bytes(state.wheels().into_owned()),
        }
    }

    /// The state, checked. Unless it is `native` to this simulation version, all its dynamic bodies are awake.
    pub fn build(self, mut shapes: Shapes<'_>, native: bool) -> Result<State, SnapshotError> {
        let base = shapes.base;
        ensure(self.records.is_sorted_by(|a, b| a.id < b.id), "its objects are out of order")?;
        let (carry_over, wheels) =
            if native { CarryOver::from_bytes(&self.carry_over).ok_or(UNDECODABLE)? } else { Default::default() };
        let mut state = base.clone();
        (state.tick, state.settings, state.counters) = (self.tick, self.settings, Arc::new(self.counters));
        state.loads = Default::default();
        self.loads.into_iter().for_each(|(id, load)| state.loads.insert(id, load));
        self.inside.iter().for_each(|(id, others)| state.set_overlaps(*id, others));
        self.removed.into_iter().for_each(|id| state.set_entry(id, None));
        let mut movers = BTreeMap::new();
        for (index, Record { id, definition, motion }) in self.records.into_iter().enumerate() {
            let definition = definition.resolve(id, &state, &mut shapes)?;
            validate::motion(&motion).map_err(|error| error.within(id))?;
            let rest = match carry_over.statuses.get(index) {
                Some(&Status::Resting { island }) => Some(Rest { motion, island }),
                None if !definition.moves_with(&motion) => Some(Rest { motion, island: None }),
                status => {
                    let habit = if let Some(&Status::Moving(habit)) = status { habit } else { Habit::default() };
                    movers.insert(id, Mover { id, motion, habit });
                    None
                }
            };
            state.set_entry(id, Some(Entry { definition, rest }));
        }
        if !native {
            // A body that this simulation took for awake may have no record, because it slept in the other.
            let unrecorded =
                base.movers().filter(|mover| state.entries().get(mover.id).is_some_and(|e| e.rest.is_none()));
            unrecorded.for_each(|mover| _ = movers.entry(mover.id).or_insert(*mover));
        }
        carry_over.islands.into_iter().for_each(|(id, island)| state.set_dormant(id, island.map(Arc::new)));
        state.set_frame(Arc::new(Frame {
            movers: movers.into_values().collect(),
            contacts: carry_over.contacts,
            reactions: carry_over.reactions,
            wheels,
            touches: self.touches,
            broken: self.broken,
        }));
        validate::state(&state)?;
        // A fuzzer cannot know the hash of a state that it has changed.
        let whole = !native || cfg!(fuzzing) || state.hash() == carry_over.hash;
        ensure(whole, "it does not have the hash that was stored with it")?;
        Ok(state)
    }
}

impl Source {
    fn resolve(self, id: ObjectId, state: &State, shapes: &mut Shapes<'_>) -> Result<Arc<Definition>, SnapshotError> {
        let existing = |id| state.entries().get(id).map(|entry| entry.definition.clone());
        let found = match self {
            Self::Given(shape, properties, joints) => {
                let object = Stored { shape: shapes.unpack(shape, id)?, properties, joints }.to_object();
                object.check().map_err(|error| error.within(id))?;
                Some(Arc::new(Definition::new(object)))
            }
            Self::Like(other) => existing(other).filter(|definition| definition.held.is_empty()),
            Self::Kept => existing(id),
        };
        found.ok_or(SnapshotError::Damaged("an object refers to properties that are not there"))
    }
}
