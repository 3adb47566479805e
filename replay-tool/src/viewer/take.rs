//! One replay's states, as a track for each object.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_netcode::replay;
use lockjoint_sim::{BodyKind, Fx, JointId, Object, ObjectId, ObjectRef, Snapshot, World};
use serde::{Serialize, Serializer};

use super::catalogue::Catalogue;
use super::contacts::Contacts;
use super::game::GameLog;
use super::reader::{Reader, Shown};
use super::track::{self, Track};
use super::wheels::{self, Wheels};

/// In order: the definition's place in the catalogue, counted from 1, or 0 if the object does not exist; its status, which
/// is 1 if it is asleep; position; rotation; velocity; angular velocity; and the position of its joint. `page/take.js` has
/// the same.
const CHANNELS: usize = 16;
/// The status of an object from a track of poses, which gives nothing after the rotation.
const ONLY_POSE: i64 = 2;
/// The punctuation of an object.
const ENTRY_BYTES: usize = r#"["","",[],[]],"#.len();

#[derive(Default, Serialize)]
pub struct Take {
    /// A sample for each state: 1 if its contacts and loads are known.
    ticks: Track<1>,
    #[serde(serialize_with = "with_ids_as_text")]
    objects: BTreeMap<ObjectId, Tracks>,
    contacts: Contacts,
    game: GameLog,
    #[serde(skip)]
    last: Option<Snapshot>,
    /// What it adds to the page.
    #[serde(skip)]
    pub bytes: usize,
}

/// One object's.
#[derive(Default)]
struct Tracks {
    own: Track<CHANNELS>,
    /// The force and torque of each joint, in the order of its definition.
    loads: Vec<Track<6>>,
    /// Those joints, as they are now.
    joints: Vec<JointId>,
    wheels: Wheels,
}

/// An id can be too large for a number in JavaScript.
fn with_ids_as_text<S: Serializer>(objects: &BTreeMap<ObjectId, Tracks>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        objects.iter().map(|(id, tracks)| (id.get().to_string(), &tracks.own, &tracks.loads, &tracks.wheels)),
    )
}

impl Take {
    /// Once a state has come from a track of poses, the rest must.
    pub fn add(&mut self, tick: u64, reader: &mut Reader, catalogue: &mut Catalogue) {
        let has_forces = reader.has_forces();
        self.bytes += self.ticks.push(tick, [has_forces.into()]);
        match reader.shown() {
            Shown::Exact(world) => {
                let still = self.add_world(tick, world, catalogue);
                let world = has_forces.then_some(world);
                self.bytes += self.contacts.add(tick, world, |id| still.binary_search(&id).is_ok());
                world.into_iter().for_each(|world| self.add_loads(tick, world));
            }
            Shown::Poses(poses) => {
                self.add_poses(tick, poses, catalogue);
                self.bytes += self.contacts.add(tick, None, |_| false);
            }
        }
        if let Some((replay, record)) = reader.game() {
            self.bytes += self.game.add(tick, replay, record.as_ref(), catalogue);
        }
    }

    /// Gives the objects that rest as they did in the last state, in order.
    fn add_world(&mut self, tick: u64, world: &World, catalogue: &mut Catalogue) -> Vec<ObjectId> {
        let (state, mut still) = (world.save(), Vec::new());
        let changes = self.last.as_ref().map(|last| state.changes_since(last)).unwrap_or_default();
        for &id in &changes.removed {
            self.update(tick, id, |values, _| *values = [0; CHANNELS]);
        }
        for object in world.objects() {
            let has_changed = self.update(tick, object.id(), |values, joints| {
                if values[0] == 0 || changes.edited.binary_search(&object.id()).is_ok() {
                    let whole = object.to_object();
                    values[0] = catalogue.definition(&whole, Some(object.mass())) as i64 + 1;
                    *joints = joint_ids(object.id(), &whole);
                }
                values[1] = object.is_asleep().into();
                values[2..15].copy_from_slice(&motion(object));
                let joint = world.joint_reading(object.id()).and_then(|reading| reading.position());
                values[15] = joint.unwrap_or_default().to_bits();
            });
            if let Some(tracks) = self.objects.get_mut(&object.id()) {
                let wheels = wheels::as_read(object, &world.wheels(object.id()));
                self.bytes += wheels::add(&mut tracks.wheels, tick, &wheels, catalogue);
            }
            if !has_changed && (object.is_asleep() || object.kind() != BodyKind::Dynamic) {
                still.push(object.id());
            }
        }
        self.last = Some(state);
        still
    }

    fn add_loads(&mut self, tick: u64, world: &World) {
        let load = |joint: &JointId| {
            let (f, t) = world.joint_reading(joint.clone()).map(|it| (it.force(), it.torque())).unwrap_or_default();
            [f.x, f.y, f.z, t.x, t.y, t.z].map(Fx::to_bits)
        };
        for Tracks { loads, joints, .. } in self.objects.values_mut() {
            self.bytes += track::set_each(loads, tick, joints.iter().map(load));
        }
    }

    fn add_poses(&mut self, tick: u64, poses: &replay::Track, catalogue: &mut Catalogue) {
        let mut edited = BTreeSet::from_iter(poses.edited());
        edited.extend(self.last.take().iter().flat_map(Snapshot::objects).map(|object| object.id()));
        for &id in edited.iter().filter(|&&id| poses.object(id).is_none()) {
            self.update(tick, id, |values, _| *values = [0; CHANNELS]);
        }
        for (id, object) in poses.objects() {
            self.update(tick, id, |values, _| {
                if values[0] == 0 || edited.contains(&id) {
                    values[0] = catalogue.definition(object, mass(object)) as i64 + 1;
                }
                values[1] = ONLY_POSE;
                values[2..9].copy_from_slice(&pose(object));
                values[9..].fill(0);
            });
            if let Some(tracks) = self.objects.get_mut(&id) {
                self.bytes += wheels::add(&mut tracks.wheels, tick, &wheels::at_rest(object), catalogue);
            }
        }
    }

    /// Tells whether the object's values changed.
    fn update(
        &mut self,
        tick: u64,
        id: ObjectId,
        change: impl FnOnce(&mut [i64; CHANNELS], &mut Vec<JointId>),
    ) -> bool {
        let Tracks { own, joints, .. } = self.objects.entry(id).or_insert_with(|| {
            self.bytes += ENTRY_BYTES + id.get().to_string().len();
            Tracks::default()
        });
        let mut values = *own.values();
        change(&mut values, joints);
        let has_changed = values != *own.values();
        self.bytes += own.set(tick, values);
        has_changed
    }
}

/// In the order of [`Catalogue::definition`].
fn joint_ids(id: ObjectId, object: &Object) -> Vec<JointId> {
    let named = object.joints.keys().map(|name| (id, name.as_str()).into());
    object.joint.iter().map(|_| id.into()).chain(named).collect()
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
