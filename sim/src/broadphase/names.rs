//! Finds objects by name. Like the rest of the index it follows from the state, and is no part of it.

use alloc::collections::BTreeSet;

use crate::hash::hash_bytes;
use crate::id::ObjectId;

/// Each named object, under a hash of its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(BTreeSet<(u64, ObjectId)>);

impl Names {
    pub fn rename(&mut self, id: ObjectId, old: Option<&str>, new: Option<&str>) {
        if old != new {
            old.inspect(|name| _ = self.0.remove(&(hash_bytes(name.as_bytes()), id)));
            self.0.extend(new.map(|name| (hash_bytes(name.as_bytes()), id)));
        }
    }

    /// In id order: at least every object with this name.
    pub fn candidates(&self, name: &str) -> impl Iterator<Item = ObjectId> {
        let hash = hash_bytes(name.as_bytes());
        self.0.range((hash, ObjectId::new(0))..=(hash, ObjectId::new(u64::MAX))).map(|entry| entry.1)
    }
}
