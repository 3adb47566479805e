//! One replay's states, as a track for each object.

use std::collections::BTreeMap;

use lockjoint_sim::{ObjectId, ObjectRef, Snapshot, World};
use serde::{Serialize, Serializer};

use super::catalogue::Catalogue;
use super::track::Track;

/// In order: the definition's place in the catalogue, counted from 1, or 0 if the object does not exist; whether it is
/// asleep; position; rotation; velocity; angular velocity; and the position of its joint. `page/take.js` has the same.
const CHANNELS: usize = 16;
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
    pub fn add(&mut self, tick: u64, world: &World, catalogue: &mut Catalogue) {
        let state = world.save();
        let changes = self.last.as_ref().map(|last| state.changes_since(last)).unwrap_or_default();
        self.bytes += self.ticks.push(tick, []);
        for &id in &changes.removed {
            self.bytes += self.objects.entry(id).or_default().push(tick, [0; CHANNELS]);
        }
        for object in world.objects() {
            let track = self.objects.entry(object.id()).or_insert_with(|| {
                self.bytes += ENTRY_BYTES;
                Track::default()
            });
            let mut values = *track.values();
            if values[0] == 0 || changes.edited.binary_search(&object.id()).is_ok() {
                values[0] = catalogue.definition(object) as i64 + 1;
            }
            values[1] = object.is_asleep().into();
            values[2..15].copy_from_slice(&motion(object));
            let joint = world.joint_reading(object.id()).and_then(|reading| reading.position());
            values[15] = joint.unwrap_or_default().to_bits();
            if values != *track.values() {
                self.bytes += track.push(tick, values);
            }
        }
        self.last = Some(state);
    }
}

/// The bits of position, rotation, velocity and angular velocity.
pub fn motion(object: ObjectRef) -> [i64; 13] {
    let (p, q, v, w) = (object.position(), object.rotation(), object.velocity(), object.angular_velocity());
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z].map(|number| number.to_bits())
}
