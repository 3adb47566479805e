//! One frame's view of the world: a moment between two states, and the errors that are still fading.

use std::collections::{BTreeMap, BTreeSet};

use lockjoint_sim::{Fx, ObjectId, Pose, Snapshot, World, fx};

use super::blend::{Offset, between};
use super::joints::Joints;

#[derive(Clone)]
pub(super) struct Picture {
    pub before: Snapshot,
    pub after: Snapshot,
    /// How many ticks before `after` the moment is, from 0 to 1.
    pub lag: Fx,
    pub tick_rate: Fx,
    pub snap_distance: Fx,
    pub errors: BTreeMap<ObjectId, Offset>,
    /// Those whose pose differs between the two states.
    moving: Vec<ObjectId>,
    /// Those that were put somewhere else between the two, or are jointed to one that was. They do not fly there.
    teleported: BTreeSet<ObjectId>,
}

impl Default for Picture {
    fn default() -> Self {
        let empty = World::new().save();
        Self {
            before: empty.clone(),
            after: empty,
            lag: Fx::ZERO,
            tick_rate: Fx::ONE,
            snap_distance: fx!(2),
            errors: BTreeMap::new(),
            moving: Vec::new(),
            teleported: BTreeSet::new(),
        }
    }
}

impl Picture {
    /// Where the simulation has the object at this moment.
    pub fn true_pose(&self, id: ObjectId) -> Option<Pose> {
        let to = self.after.object(id)?.pose();
        let ticks = ticks_between(&self.before, &self.after);
        let from = self.before.object(id).filter(|_| ticks > Fx::ZERO && !self.teleported.contains(&id));
        Some(from.map_or(to, |from| between(from.pose(), to, Fx::ONE - self.lag / ticks)))
    }

    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        self.true_pose(id).map(|pose| self.with_error(id, pose))
    }

    pub fn with_error(&self, id: ObjectId, pose: Pose) -> Pose {
        self.errors.get(&id).map_or(pose, |error| error.apply(pose))
    }

    /// Moves the moment to between these two states.
    pub fn set_states(&mut self, before: Snapshot, after: Snapshot, joints: &Joints) {
        let seconds = ticks_between(&before, &after) / self.tick_rate;
        let has_jumped = |&id: &ObjectId| {
            before.object(id).zip(after.object(id)).is_some_and(|(from, to)| {
                let travel = (to.position() - from.position()).length();
                let reach = || from.velocity().length().max(to.velocity().length()) * seconds;
                travel > self.snap_distance && travel > self.snap_distance + reach()
            })
        };
        self.moving = after.changes_since(&before).moved;
        let jumped = Vec::from_iter(self.moving.iter().copied().filter(has_jumped));
        self.teleported = joints.with_mechanisms(&after, jumped).collect();
        (self.before, self.after) = (before, after);
    }

    /// Makes each object appear at its pose, unless that is too far off or its id now stands for something else than it
    /// did in `old`. Then it appears where it is, and so does all that is jointed to it.
    pub fn hold(&mut self, shown: impl Iterator<Item = (ObjectId, Pose)>, old: &Snapshot, joints: &Joints) {
        let mut snapped = Vec::new();
        for (id, shown) in shown {
            let is_same =
                self.after.object(id).zip(old.object(id)).is_some_and(|(new, old)| new.shape() == old.shape());
            let error = self.true_pose(id).map(|pose| Offset::new(pose, shown));
            match error.filter(|error| is_same && error.distance() <= self.snap_distance) {
                Some(error) => drop(self.errors.insert(id, error)),
                None => snapped.push(id),
            }
        }
        for id in joints.with_mechanisms(&self.after, snapped) {
            self.errors.remove(&id);
        }
    }

    /// Makes the object appear at `shown`, however far off that is.
    pub fn place(&mut self, id: ObjectId, shown: Pose) {
        match self.true_pose(id).map(|pose| Offset::new(pose, shown)).filter(|error| error.is_visible()) {
            Some(error) => self.errors.insert(id, error),
            None => self.errors.remove(&id),
        };
    }

    /// The objects whose pose here may not be the one in `after`.
    pub fn unsettled(&self) -> impl Iterator<Item = ObjectId> {
        self.moving.iter().chain(self.errors.keys()).copied()
    }
}

/// 0 if `later` is not.
pub(super) fn ticks_between(earlier: &Snapshot, later: &Snapshot) -> Fx {
    Fx::from_int(later.tick().saturating_sub(earlier.tick()).try_into().unwrap_or(i32::MAX))
}
