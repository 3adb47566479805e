//! Names for objects and joints that mean the same on every machine.

use alloc::string::String;
use core::fmt;

use serde::{Deserialize, Serialize};

/// Each spawner counts in 2^40 ids of its own, which keeps every id below 2^53 and so exact in JSON.
const COUNTER_BITS: u32 = 40;
const SPAWNERS: u64 = 2 + 256;

/// Identifies an object for as long as it exists. A world never hands out the same id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(u64);

impl ObjectId {
    /// The id with this number.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The id's number.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// Whose range the id lies in, and its place there, from 1. `None` if no spawner could have made it.
    pub(crate) fn split(self) -> Option<(Spawner, u64)> {
        let (spawner, count) = (self.0 >> COUNTER_BITS, self.0 & ((1 << COUNTER_BITS) - 1));
        (spawner < SPAWNERS && count > 0).then_some((Spawner(spawner as u16), count))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Who spawns an object. Each counts ids in its own range, so a predicted spawn keeps its id when another player's
/// arrives late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Spawner(u16);

impl Spawner {
    /// The level as authored. Its ids count from 1.
    pub const SCENE: Self = Self(0);
    /// The game's rules, or the session's host.
    pub const AUTHORITY: Self = Self(1);

    /// One player.
    pub const fn player(index: u8) -> Self {
        Self(2 + index as u16)
    }

    pub(crate) const fn numbered(number: u16) -> Self {
        Self(number)
    }

    /// The id at place `count` of this range, if there is one.
    pub(crate) fn id(self, count: u64) -> Option<ObjectId> {
        let id = ObjectId(u64::from(self.0) << COUNTER_BITS | count);
        (id.split() == Some((self, count))).then_some(id)
    }
}

impl fmt::Display for Spawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SCENE => f.write_str("scene"),
            Self::AUTHORITY => f.write_str("authority"),
            Self(number) => write!(f, "player {}", number - 2),
        }
    }
}

/// Addresses a joint: the object that it holds and, unless it is that object's unnamed joint, its name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointId {
    /// The object that the joint is a property of.
    pub object: ObjectId,
    /// The key in the object's `joints`, or `None` for its `joint`.
    pub name: Option<String>,
}

impl From<ObjectId> for JointId {
    fn from(object: ObjectId) -> Self {
        Self { object, name: None }
    }
}

impl From<(ObjectId, &str)> for JointId {
    fn from((object, name): (ObjectId, &str)) -> Self {
        Self { object, name: Some(name.into()) }
    }
}
