//! One replay's states, as a track for each object.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_netcode::replay;
use lockjoint_sim::{BodyKind, Fx, Object, ObjectId, ObjectRef, Snapshot, World};
use serde::{Serialize, Serializer};

use super::catalogue::Catalogue;
use super::reader::Shown;
use super::track::Track;

/// In order: the definition's place in the catalogue, counted from 1, or 0 if the object does not exist; its status, which
/// is 1 if it is asleep; position; rotation; velocity; angular velocity; and the position of its joint. `page/take.js` has
/// the same.
const CHANNELS: usize = 16;
/// The status of an object from a track of poses, which gives nothing after the rotation.
const ONLY_POSE: i64 = 2;
/// The most that an object's id and its punctuation add to the page.
const ENTRY_BYTES: usize = 28;

#[derive(Default, Serialize)]
pub struct Take {
    /// An empty sample for each state.
    ticks: Track<0>,
    #[serde(serialize_with = "with_ids_as_text")]
    objects: BTreeMap<ObjectId, Track<CHANNELS>>,
    #[serde(skip)]
    last: Option<Snapshot>,
    /// What it adds to the page.
    #[serde(skip)]
    pub bytes: usize,
}

/// An id can be too large for a number in JavaScript.
fn with_ids_as_text<S: Serializer>(objects: &BTreeMap<ObjectId, Track<CHANNELS>>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(objects.iter().map(|(id, track)| (id.get().to_string(), track)))
}

impl Take {
    /// Once a state has come from a track of poses, the rest must.
    pub fn add(&mut self, tick: u64, shown: Shown, catalogue: &mut Catalogue) {
        self.bytes += self.ticks.push(tick, []);
        match shown {
            Shown::Exact(world) => self.add_world(tick, world, catalogue),
            Shown::Poses(poses) => self.add_poses(tick, poses, catalogue),
        }
    }

    fn add_world(&mut self, tick: u64, world: &World, catalogue: &mut Catalogue) {
        let state = world.save();
        let changes = self.last.as_ref().map(|last| state.changes_since(last)).unwrap_or_default();
        changes.removed.iter().for_each(|&id| self.update(tick, id, |values| *values = [0; CHANNELS]));
        for object in world.objects() {
            self.update(tick, object.id(), |values| {
                if values[0] == 0 || changes.edited.binary_search(&object.id()).is_ok() {
                    values[0] = catalogue.definition(&object.to_object(), Some(object.mass())) as i64 + 1;
                }
                values[1] = object.is_asleep().into();
                values[2..15].copy_from_slice(&motion(object));
                let joint = world.joint_reading(object.id()).and_then(|reading| reading.position());
                values[15] = joint.unwrap_or_default().to_bits();
            });
        }
        self.last = Some(state);
    }

    fn add_poses(&mut self, tick: u64, poses: &replay::Track, catalogue: &mut Catalogue) {
        let mut edited = BTreeSet::from_iter(poses.edited());
        edited.extend(self.last.take().iter().flat_map(Snapshot::objects).map(|object| object.id()));
        for &id in edited.iter().filter(|&&id| poses.object(id).is_none()) {
            self.update(tick, id, |values| *values = [0; CHANNELS]);
        }
        for (id, object) in poses.objects() {
            self.update(tick, id, |values| {
                if values[0] == 0 || edited.contains(&id) {
                    values[0] = catalogue.definition(object, mass(object)) as i64 + 1;
                }
                values[1] = ONLY_POSE;
                values[2..9].copy_from_slice(&pose(object));
                values[9..].fill(0);
            });
        }
    }

    fn update(&mut self, tick: u64, id: ObjectId, change: impl FnOnce(&mut [i64; CHANNELS])) {
        let track = self.objects.entry(id).or_insert_with(|| {
            self.bytes += ENTRY_BYTES;
            Track::default()
        });
        let mut values = *track.values();
        change(&mut values);
        if values != *track.values() {
            self.bytes += track.push(tick, values);
        }
    }
}

/// What a world would make it, for a dynamic object.
fn mass(object: &Object) -> Option<Fx> {
    let mut free = Some(object).filter(|object| object.kind == BodyKind::Dynamic)?.clone();
    (free.joint, free.joints) = Default::default();
    let mut world = World::new();
    let id = world.spawn(free).ok()?;
    Some(world.object(id)?.mass())
}

/// The bits of position and rotation.
pub fn pose(Object { position: p, rotation: q, .. }: &Object) -> [i64; 7] {
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w].map(Fx::to_bits)
}

/// The bits of position, rotation, velocity and angular velocity.
pub fn motion(object: ObjectRef) -> [i64; 13] {
    let (p, q, v, w) = (object.position(), object.rotation(), object.velocity(), object.angular_velocity());
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z].map(|number| number.to_bits())
}
