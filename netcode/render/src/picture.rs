//! One frame's view of the world: a moment between two states, and the errors that are still fading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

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
    /// Those whose pose differs between the two states, in id order, with both poses.
    moving: Arc<Vec<(ObjectId, [Pose; 2])>>,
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
            moving: Arc::default(),
            teleported: BTreeSet::new(),
        }
    }
}

impl Picture {
    /// Where the simulation has the object at this moment.
    pub fn true_pose(&self, id: ObjectId) -> Option<Pose> {
        match self.moving.binary_search_by_key(&id, |moving| moving.0) {
            Ok(at) => Some(self.on_the_way(self.moving[at], self.share())),
            Err(_) => self.after.object(id).map(|object| object.pose()),
        }
    }

    /// How far the moment is from one state to the other.
    fn share(&self) -> Fx {
        let ticks = ticks_between(&self.before, &self.after);
        if ticks > Fx::ZERO { Fx::ONE - self.lag / ticks } else { Fx::ONE }
    }

    fn on_the_way(&self, (id, [from, to]): (ObjectId, [Pose; 2]), share: Fx) -> Pose {
        if self.teleported.contains(&id) { to } else { between(from, to, share) }
    }

    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        self.true_pose(id).map(|pose| self.with_error(id, pose))
    }

    /// The poses of those of `ids` that exist. Both are in id order.
    pub fn poses(&self, ids: &[ObjectId]) -> Vec<(ObjectId, Pose)> {
        let (share, mut moving, mut poses) =
            (self.share(), self.moving.iter().peekable(), Vec::with_capacity(ids.len()));
        for &id in ids {
            while moving.next_if(|moving| moving.0 < id).is_some() {}
            match moving.next_if(|moving| moving.0 == id) {
                Some(&moving) => poses.push((id, self.with_error(id, self.on_the_way(moving, share)))),
                None => poses.extend(self.pose(id).map(|pose| (id, pose))),
            }
        }
        poses
    }

    pub fn with_error(&self, id: ObjectId, pose: Pose) -> Pose {
        self.errors.get(&id).map_or(pose, |error| error.apply(pose))
    }

    /// Moves the moment to between these two states.
    pub fn set_states(&mut self, before: Snapshot, after: Snapshot, joints: &Joints) {
        let seconds = ticks_between(&before, &after) / self.tick_rate;
        let has_jumped = |&&(id, [from, to]): &&(ObjectId, [Pose; 2])| {
            let travel = to.position - from.position;
            let speed = |state: &Snapshot| state.object(id).map_or(Fx::ZERO, |object| object.velocity().length());
            // A length is under twice its largest part, which is quicker to find.
            travel.abs().max_element() * 2 > self.snap_distance
                && travel.length() > self.snap_distance + speed(&before).max(speed(&after)) * seconds
        };
        self.moving = after.moves_since(&before).into();
        let jumped = Vec::from_iter(self.moving.iter().filter(has_jumped).map(|moving| moving.0));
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
        self.moving.iter().map(|moving| moving.0).chain(self.errors.keys().copied())
    }
}

/// 0 if `later` is not.
pub(super) fn ticks_between(earlier: &Snapshot, later: &Snapshot) -> Fx {
    Fx::from_int(later.tick().saturating_sub(earlier.tick()).try_into().unwrap_or(i32::MAX))
}
