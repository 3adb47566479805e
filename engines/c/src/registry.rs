//! What handles stand for. No number is given out twice, to a handle of any kind, so a stale one can never name something new.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, TryLockError};

use crate::status::{Fault, Result, Status};

pub fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// It is empty once it is destroyed, for a thread that had already looked it up.
type Slot<T> = Arc<RwLock<Option<T>>>;

/// Everything of one kind. Any number of calls may read an item, or one may change it, and none waits for another.
pub struct Registry<T> {
    kind: &'static str,
    slots: RwLock<BTreeMap<u64, Slot<T>>>,
}

impl<T> Registry<T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, slots: RwLock::new(BTreeMap::new()) }
    }

    pub fn add(&self, item: T) -> u64 {
        let id = next_id();
        self.slots.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(RwLock::new(Some(item))));
        id
    }

    pub fn read<R>(&self, id: u64, body: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        let slot = self.slot(id)?;
        let item = slot.try_read().map_err(|error| self.locked(&error))?;
        body(item.as_ref().ok_or_else(|| self.stale())?)
    }

    pub fn write<R>(&self, id: u64, body: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let slot = self.slot(id)?;
        let mut item = slot.try_write().map_err(|error| self.locked(&error))?;
        body(item.as_mut().ok_or_else(|| self.stale())?)
    }

    pub fn remove(&self, id: u64) -> Result<T> {
        let item = match self.slot(id)?.try_write() {
            Ok(mut item) => item.take(),
            Err(TryLockError::Poisoned(item)) => item.into_inner().take(),
            Err(error) => return Err(self.locked(&error)),
        };
        self.slots.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
        item.ok_or_else(|| self.stale())
    }

    fn slot(&self, id: u64) -> Result<Slot<T>> {
        if id == 0 {
            return Err(Status::Null.because(format_args!("the {}'s id is null", self.kind)));
        }
        self.slots.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned().ok_or_else(|| self.stale())
    }

    fn stale(&self) -> Fault {
        Status::StaleId.because(format_args!("there is no such {}: it was destroyed, or never made", self.kind))
    }

    fn locked<G>(&self, error: &TryLockError<G>) -> Fault {
        let kind = self.kind;
        match error {
            TryLockError::WouldBlock => Status::Busy.because(format_args!("another thread is using the {kind}")),
            TryLockError::Poisoned(_) => Status::Panic.because(format_args!("an earlier panic broke the {kind}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{lj_last_error, run};

    #[test]
    fn a_panic_becomes_a_status_and_leaves_its_handle_fit_only_to_destroy() {
        let registry = Registry::new("thing");
        let [broken, sound] = [(); 2].map(|()| registry.add(()));
        assert_eq!(run(|| registry.write(broken, |()| panic!("a bug"))), Status::Panic);
        assert_eq!(lj_last_error().text("message").unwrap(), "Lockjoint panicked: a bug");

        assert_eq!(run(|| registry.read(broken, |()| Ok(()))), Status::Panic);
        assert_eq!(run(|| registry.read(sound, |()| Ok(()))), Status::Ok);
        assert_eq!(run(|| registry.remove(broken)), Status::Ok);
        assert_eq!(run(|| registry.remove(broken)), Status::StaleId);
    }
}
