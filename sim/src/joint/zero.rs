//! Tells a zero that was read back from one that was given on purpose.
//!
//! A zero is a pose in the frame of `to`, so one that was recorded against one object means nothing against another. The
//! values cannot show which it is: a game may well give the same zero to a sword in each of two hands.

use serde::{Deserialize, Serialize};

use super::Joint;
use crate::hash::hash_of;
use crate::id::ObjectId;
use crate::math::Pose;

/// The `to`, and a hash of the zero, that a joint had when it was read back. No joint in a world has one.
///
/// It is no option, so it never makes two joints unequal. It is stored all the same, because a game may keep a joint in
/// its state, which must act alike on a machine that loaded that state from bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ReadBack(pub(super) Option<(Option<ObjectId>, u64)>);

impl PartialEq for ReadBack {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ReadBack {}

impl Joint {
    /// Sets the zero, in place of the present pose. It is kept whatever `to` is.
    #[must_use]
    pub fn zero(self, zero: Pose) -> Self {
        Self { zero: Some(zero), read_back: ReadBack(None), ..self }
    }

    /// Whether it is as a world keeps it.
    pub(crate) fn is_tied(&self) -> bool {
        self.zero.is_some() && self.read_back.0.is_none()
    }

    /// A copy to give to a user.
    pub(crate) fn to_read_back(&self) -> Self {
        Self { read_back: ReadBack(Some((self.to, hash_of(&self.zero)))), ..self.clone() }
    }

    /// Makes a joint from a user fit for a world: a zero that was read back with another `to` goes, and its turns too.
    pub(crate) fn drop_stale_zero(&mut self) {
        if self.read_back.0.take().is_some_and(|(to, zero)| to != self.to && zero == hash_of(&self.zero)) {
            (self.zero, self.turns) = (None, 0);
        }
    }
}
