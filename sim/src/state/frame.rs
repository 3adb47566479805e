//! The part of the state that every step rewrites, and what a sleeping island keeps of it.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::carry::{Contact, Reaction, words};
use super::wheel::WheelState;
use crate::hash::{hash_of, hash_words};
use crate::id::{JointId, ObjectId};
use crate::math::{Fx, Vec3};
use crate::object::Motion;

/// Two objects began or stopped touching, or one entered or left a sensor.
// Games may keep one in their state, so its bytes stay as they are. A snapshot stores its fields under tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Touch {
    /// The lower id.
    pub a: ObjectId,
    /// The higher id.
    pub b: ObjectId,
    /// What happened.
    pub kind: TouchKind,
    /// Where a touch began, in the world. This and the next two are zero for other kinds.
    pub point: Vec3,
    /// The unit normal there, from `a` toward `b`.
    pub normal: Vec3,
    /// How hard they pressed on each other in that step, in N·s.
    pub impulse: Fx,
}

impl Touch {
    pub(crate) fn between(a: ObjectId, b: ObjectId, kind: TouchKind) -> Self {
        Self { a: a.min(b), b: a.max(b), kind, point: Vec3::ZERO, normal: Vec3::ZERO, impulse: Fx::ZERO }
    }

    /// What ends this touch or overlap.
    #[must_use]
    pub fn end(&self) -> Self {
        let is_sensed = matches!(self.kind, TouchKind::Entered | TouchKind::Left);
        Self::between(self.a, self.b, if is_sensed { TouchKind::Left } else { TouchKind::Ended })
    }

    pub(crate) fn key(&self) -> (ObjectId, ObjectId, TouchKind) {
        (self.a, self.b, self.kind)
    }
}

/// What a [`Touch`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TouchKind {
    /// They pressed on each other, or came within 5 mm. Small bodies have to come nearer.
    Began,
    /// They parted, or one was removed.
    Ended,
    /// One is a sensor, and the other has come to overlap it.
    Entered,
    /// It no longer does, or one was removed.
    Left,
}

/// An awake dynamic body, or a kinematic one that is moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mover {
    pub id: ObjectId,
    pub motion: Motion,
    pub habit: Habit,
}

/// What a body's last steps tell the next about how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Habit {
    /// Steps for which it has been slow enough to sleep.
    pub calm: u8,
    /// Its velocity stayed nearly as it was, so contacts expect it to go straight on.
    pub steady: bool,
    /// It left the path that contacts had been found along, so its step depended on more than those.
    pub strayed: bool,
}

/// Every list is in id order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub movers: Vec<Mover>,
    pub contacts: Vec<Contact>,
    pub reactions: Vec<Reaction>,
    pub wheels: Vec<WheelState>,
    pub touches: Vec<Touch>,
    pub broken: Vec<JointId>,
}

/// A sleeping island. It is known by its first member.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dormant {
    pub members: Vec<ObjectId>,
    pub contacts: Vec<Contact>,
    pub reactions: Vec<Reaction>,
    /// A snapshot stores these apart.
    #[serde(skip)]
    pub wheels: Vec<WheelState>,
}

#[inline]
pub(super) fn hash_motion(id: ObjectId, motion: &Motion, tag: u64) -> u64 {
    let ([a, b, c], [d, e, f]) = (words(motion.pose.position), words(motion.velocity));
    let [g, h, i] = words(motion.angular_velocity);
    let [x, y, z, w] = motion.pose.rotation.to_array().map(|part| part.to_bits() as u64);
    hash_words([id.get(), tag, a, b, c, d, e, f, g, h, i, x, y, z, w, 0])
}

pub(super) fn sum(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}

fn hash_carry(contacts: &[Contact], reactions: &[Reaction], wheels: &[WheelState]) -> u64 {
    let joints = reactions.iter().map(Reaction::hash);
    sum(contacts.iter().map(Contact::hash).chain(joints).chain(wheels.iter().map(WheelState::hash)))
}

impl Dormant {
    pub(super) fn hash(&self) -> u64 {
        hash_carry(&self.contacts, &self.reactions, &self.wheels)
    }
}

impl Mover {
    #[inline]
    pub fn hash(&self) -> u64 {
        // Ids are below 2^53, so this tag is never a sleeper's.
        let Habit { calm, steady, strayed } = self.habit;
        hash_motion(self.id, &self.motion, !u64::from(u32::from_le_bytes([calm, steady.into(), strayed.into(), 0])))
    }
}

impl Frame {
    pub fn clear(&mut self) {
        self.movers.clear();
        self.contacts.clear();
        self.reactions.clear();
        self.wheels.clear();
        self.touches.clear();
        self.broken.clear();
    }

    pub(super) fn hash_without_movers(&self) -> u64 {
        hash_carry(&self.contacts, &self.reactions, &self.wheels).wrapping_add(hash_of(&(&self.touches, &self.broken)))
    }
}
