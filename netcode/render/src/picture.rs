//! One frame's view of the world: a moment between two states, and the errors that are still fading.

use std::collections::BTreeMap;

use lockjoint_sim::{Fx, ObjectId, Pose, Snapshot};

use super::blend::{Offset, between};

#[derive(Clone)]
pub(super) struct Picture {
    pub before: Snapshot,
    pub after: Snapshot,
    /// How many ticks before `after` the moment is, from 0 to 1.
    pub lag: Fx,
    pub tick_rate: Fx,
    pub snap_distance: Fx,
    pub errors: BTreeMap<ObjectId, Offset>,
}

impl Picture {
    /// Where the simulation has the object at this moment.
    pub fn true_pose(&self, id: ObjectId) -> Option<Pose> {
        let to = self.after.object(id)?;
        let ticks = ticks_between(&self.before, &self.after);
        let Some(from) = self.before.object(id).filter(|_| ticks > Fx::ZERO) else { return Some(to.pose()) };
        let travel = (to.position() - from.position()).length();
        let reach = || from.velocity().length().max(to.velocity().length()) * ticks / self.tick_rate;
        // An object that was put somewhere else does not fly there.
        if travel > self.snap_distance && travel > self.snap_distance + reach() {
            return Some(to.pose());
        }
        Some(between(from.pose(), to.pose(), Fx::ONE - self.lag / ticks))
    }

    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        let pose = self.true_pose(id)?;
        Some(self.errors.get(&id).map_or(pose, |error| error.apply(pose)))
    }

    /// Makes the object appear at `shown`, unless that is too far off or its id now stands for something else than it
    /// did in `old`.
    pub fn hold(&mut self, id: ObjectId, shown: Pose, old: &Snapshot) {
        let is_same = self.after.object(id).zip(old.object(id)).is_some_and(|(new, old)| new.shape() == old.shape());
        let error = self.true_pose(id).map(|pose| Offset::new(pose, shown));
        match error.filter(|error| is_same && error.distance() <= self.snap_distance) {
            Some(error) => self.errors.insert(id, error),
            None => self.errors.remove(&id),
        };
    }

    /// The objects whose pose here may not be the one in `after`.
    pub fn unsettled(&self) -> impl Iterator<Item = ObjectId> {
        self.after.changes_since(&self.before).moved.into_iter().chain(self.errors.keys().copied())
    }
}

/// 0 if `later` is not.
pub(super) fn ticks_between(earlier: &Snapshot, later: &Snapshot) -> Fx {
    Fx::from_int(later.tick().saturating_sub(earlier.tick()).try_into().unwrap_or(i32::MAX))
}
