//! Moves an object, or a whole mechanism, together with its joints to the world and what is mounted on it.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::store::Store;
use crate::constants::{MAX_SPEED, MAX_SPIN_DEGREES};
use crate::error::Error;
use crate::id::ObjectId;
use crate::math::{Pose, Quat, Vec3};
use crate::object::{Motion, Object};
use crate::range::{check_position, check_rotation, clamp_length, unit};

/// The rigid motion from one pose to another. With no turn it is a plain shift, which is exact.
struct Shift {
    from: Vec3,
    to: Pose,
    turn: Option<Quat>,
}

impl Shift {
    fn new(from: &Pose, to: &Pose) -> Result<Self, Error> {
        check_position(to.position, "position")?;
        check_rotation(to.rotation, "rotation")?;
        let to = Pose::new(to.position, unit(to.rotation));
        Ok(Self {
            from: from.position,
            to,
            turn: (to.rotation != from.rotation).then(|| to.rotation * from.rotation.conjugate()),
        })
    }

    fn vector(&self, vector: Vec3) -> Vec3 {
        self.turn.map_or(vector, |turn| turn.rotate(vector))
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.to.position + self.vector(point - self.from)
    }

    fn pose(&self, pose: Pose) -> Pose {
        Pose::new(self.point(pose.position), self.turn.map_or(pose.rotation, |turn| unit(turn * unit(pose.rotation))))
    }

    /// Gives the object this pose, and takes along its joints to the world.
    fn carry(&self, object: &mut Object, to: Pose) -> Result<(), Error> {
        for joint in object.all_joints_mut().filter(|joint| joint.to.is_none()) {
            joint.zero = joint.zero.map(|zero| self.pose(zero));
            joint.to_anchor = joint.to_anchor.map(|point| self.point(point));
            joint.to_anchor.map_or(Ok(()), |point| check_position(point, "to_anchor"))?;
        }
        (object.position, object.rotation) = (to.position, to.rotation);
        check_position(to.position, "position")
    }
}

impl Store {
    pub fn carry(&mut self, id: ObjectId, to: &Pose) -> Result<(), Error> {
        let mut object = self.object(id)?;
        let shift = Shift::new(&Motion::of(&object).pose, to)?;
        shift.carry(&mut object, shift.to)?;
        self.relocate(id, &shift.to, |store| store.replace(id, object))
    }

    /// Makes a change that leaves the object at `to`, and takes along what is mounted on it.
    pub fn relocate(
        &mut self,
        id: ObjectId,
        to: &Pose,
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (from, parts) = (self.get(id)?.1.pose, self.with_mounted(id));
        if parts.len() == 1 || from == *to {
            return self.keeping_turns(&[id], change);
        }
        let shift = Shift::new(&from, to)?;
        let move_all = |store: &mut Self| {
            change(store)?;
            parts.iter().filter(|&&part| part != id).try_for_each(|&part| {
                let mut object = store.object(part)?;
                let pose = shift.pose(Motion::of(&object).pose);
                shift.carry(&mut object, pose)?;
                store.replace(part, object)
            })
        };
        self.all_or_nothing(|store| store.keeping_turns(&parts, move_all))
    }

    /// The object, what is mounted on it, what is mounted on that, and so on.
    pub fn with_mounted(&self, id: ObjectId) -> Vec<ObjectId> {
        let mount = |part| self.state.entries().get(part).and_then(|entry| entry.definition.mount);
        let (mut parts, mut done) = (Vec::from([id]), 0);
        while let Some(&part) = parts.get(done) {
            // Each has one mount, so only a ring through the first could lead to one twice.
            parts.extend(self.index.holders_of(part).into_iter().filter(|&it| it != id && mount(it) == Some(part)));
            done += 1;
        }
        parts
    }

    /// It may fail with some of the parts moved.
    pub fn carry_mechanism(&mut self, id: ObjectId, to: &Pose) -> Result<(), Error> {
        let lead = self.get(id)?.1;
        let (shift, parts) = (Shift::new(&lead.pose, to)?, self.mechanism(id));
        self.keeping_turns(&parts, |store| {
            parts.iter().try_for_each(|&part| {
                let mut object = store.object(part)?;
                let pose = if part == id { shift.to } else { shift.pose(Motion::of(&object).pose) };
                shift.carry(&mut object, pose)?;
                if shift.turn.is_some() {
                    object.velocity =
                        clamp_length(lead.velocity + shift.vector(object.velocity - lead.velocity), MAX_SPEED);
                    object.angular_velocity = clamp_length(shift.vector(object.angular_velocity), MAX_SPIN_DEGREES);
                }
                store.replace(part, object)
            })
        })
    }

    /// In id order: the object, and the dynamic bodies that joints lead to from it. They lead to no other character.
    fn mechanism(&self, id: ObjectId) -> Vec<ObjectId> {
        let definition = |id| self.state.entries().get(id).map(|entry| &*entry.definition);
        let (mut found, mut open) = (BTreeSet::from([id]), Vec::from([id]));
        while let Some(part) = open.pop() {
            let jointed = definition(part).into_iter().flat_map(|it| it.partners()).chain(self.index.holders_of(part));
            let is_part = |&other: &ObjectId| definition(other).is_some_and(|it| it.is_dynamic() && it.gait.is_none());
            open.extend(jointed.filter(is_part).filter(|&other| found.insert(other)));
        }
        found.into_iter().collect()
    }
}
