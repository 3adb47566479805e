//! Every change to a world from outside its step.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::{Joint, Motor};
use crate::math::{Pose, Vec3};
use crate::object::{Object, Property};
use crate::settings::Settings;

/// One change, as a value that can be sent, logged and replayed. [`World::apply`](crate::World::apply) carries it out,
/// and the world's other verbs are short ways to call that. Vectors and points are in the world's frame.
// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edit {
    /// Adds an object under the spawner's next id.
    Spawn(Spawner, Box<Object>),
    /// Adds objects under the spawner's next ids, in order. The ids given are labels: a joint whose `to` is one of
    /// them is tied to that member of the group.
    SpawnGroup(Spawner, Vec<(ObjectId, Object)>),
    /// Adds objects under the ids given. Their joints may refer to each other in any order.
    Insert(Vec<(ObjectId, Object)>),
    /// Removes an object and the joints tied to it.
    Remove(ObjectId),
    /// Sets one property.
    Set(ObjectId, Property),
    /// Moves an object and carries its joints to the world along.
    Carry(ObjectId, Pose),
    /// An impulse in N·s, at a point or else at the centre of mass. Only a dynamic object feels it.
    Impulse(ObjectId, Vec3, Option<Vec3>),
    /// An angular impulse in N·m·s.
    AngularImpulse(ObjectId, Vec3),
    /// A force in N throughout the next step, at a point or else at the centre of mass. Forces add up.
    Force(ObjectId, Vec3, Option<Vec3>),
    /// A torque in N·m throughout the next step.
    Torque(ObjectId, Vec3),
    /// Sets a joint, records its zero, and makes the object dynamic. One from a static or kinematic object to a character goes
    /// on the character instead, and the object stays what it is.
    SetJoint(JointId, Box<Joint>),
    /// Replaces a joint's options. Its zero and turns are kept, so its type and `to` must be too.
    UpdateJoint(JointId, Box<Joint>),
    /// Changes a joint's motor alone. `None` turns it off.
    SetMotor(JointId, Option<Motor>),
    /// Removes a joint, if there is one. The object stays dynamic.
    ClearJoint(JointId),
    /// Replaces the settings and wakes everything.
    Settings(Settings),
    /// Replaces every object with these. The tick and the id counters carry on.
    Reset(Vec<(ObjectId, Object)>),
    /// All of these in order, or, if one is refused, none.
    Batch(#[serde(with = "flat")] Vec<Edit>),
    /// Moves an object to a pose, and with it every dynamic body that joints lead to, short of another character. Their joints
    /// to the world come along, and their spins and their velocities against the object turn with them.
    CarryMechanism(ObjectId, Pose),
}

/// The edits of a batch in order, with inner batches opened, which changes nothing about what they do.
pub(crate) fn flattened(edits: &[Edit]) -> impl Iterator<Item = &Edit> {
    let mut open = alloc::vec![edits.iter()];
    core::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(Edit::Batch(inner)) => open.push(inner.iter()),
                Some(edit) => return Some(edit),
                None => drop(open.pop()),
            }
        }
    })
}

/// Stores each member of a batch as bytes of its own, so that a reader can refuse a batch within a batch before it
/// descends into it. Otherwise a few kilobytes of nesting would overflow the stack.
mod flat {
    use serde::de::Error;

    use super::{Deserialize, Deserializer, Edit, Serialize, Serializer, Vec, flattened};
    use crate::hash::encode;

    pub fn serialize<S: Serializer>(edits: &[Edit], serializer: S) -> Result<S::Ok, S::Error> {
        flattened(edits).map(|edit| encode(edit, Vec::new())).collect::<Vec<_>>().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Edit>, D::Error> {
        let batch_tag = encode(&Edit::Batch(Vec::new()), Vec::new())[0];
        let member = |bytes: &Vec<u8>| match postcard::take_from_bytes::<u32>(bytes) {
            Ok((tag, _)) if tag != u32::from(batch_tag) => postcard::from_bytes(bytes).map_err(D::Error::custom),
            _ => Err(D::Error::custom("a batch holds something other than a single edit")),
        };
        Vec::<Vec<u8>>::deserialize(deserializer)?.iter().map(member).collect()
    }
}
