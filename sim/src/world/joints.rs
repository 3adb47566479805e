//! Carries out edits to joints, and keeps their zeros and turns right when objects are moved.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::grip::{hold, release};
use super::store::Store;
use crate::constants::{MAX_LEVER, MAX_SPEED};
use crate::error::{Error, require};
use crate::id::{JointId, ObjectId};
use crate::joint::{Joint, JointKind, Measure, turns_after};
use crate::math::{Fx, Pose, Vec3};
use crate::object::{BodyKind, HELD, Motion, Object};
use crate::range::{clamp_length, within};

/// Checks a joint for the object `id`, and records its zero if it has none.
pub(super) fn tie(
    joint: &mut Joint,
    id: ObjectId,
    pose: &Pose,
    pose_of: impl Fn(Option<ObjectId>) -> Option<Pose>,
) -> Result<(), Error> {
    joint.drop_stale_zero();
    joint.check()?;
    require(joint.to != Some(id), "to", "must not be the object itself")?;
    let frame = pose_of(joint.to).ok_or_else(|| Error::NoSuchPartner(joint.to.unwrap_or(id)))?;
    joint.zero.get_or_insert_with(|| pose.relative_to(&frame));
    require(joint.to.is_none() || within(joint.far_end(), MAX_LEVER), "to", "must be within 20 km of the joint")
}

/// Every point of the object keeps its motion. A kinematic body's velocity is that of its origin, and a dynamic one's that of
/// its centre of mass.
pub(super) fn change_kind(object: &mut Object, kind: BodyKind) {
    let centre = object.distribution().frame.map_or(Vec3::ZERO, |frame| object.rotation.rotate(frame.position));
    let circling = object.angular_velocity.map(Fx::to_radians).cross(centre);
    object.velocity = match (core::mem::replace(&mut object.kind, kind), kind) {
        (BodyKind::Kinematic, BodyKind::Dynamic) => clamp_length(object.velocity + circling, MAX_SPEED),
        (BodyKind::Dynamic, BodyKind::Kinematic) => clamp_length(object.velocity - circling, MAX_SPEED),
        _ => object.velocity,
    };
}

impl Store {
    pub fn set_joint(&mut self, id: &JointId, joint: &Joint) -> Result<(), Error> {
        let Some((kept_as, grip)) = self.grip_for(id, joint)? else { return self.put_joint(id, joint) };
        let replaced = self.grip_of(id).filter(|old| *old != kept_as);
        self.put_joint(&kept_as, &grip)?;
        replaced.map_or(Ok(()), |old| self.clear_joint(&old))
    }

    fn put_joint(&mut self, id: &JointId, joint: &Joint) -> Result<(), Error> {
        let (mut object, mut joint) = (self.object(id.object)?, joint.clone());
        tie(&mut joint, id.object, &Motion::of(&object).pose, |partner| self.pose_of(partner))?;
        object.put_joint(id.name.as_deref(), Some(joint));
        hold(&mut object);
        change_kind(&mut object, BodyKind::Dynamic);
        object.check().and_then(|()| self.replace(id.object, object))
    }

    pub fn joint(&self, id: &JointId) -> Result<&Joint, Error> {
        let entry = self.state.entries().get(id.object).ok_or(Error::NoSuchObject(id.object))?;
        entry.definition.joint(id.name.as_deref()).map(|(joint, _)| joint).ok_or(Error::NoSuchJoint(id.object))
    }

    pub fn update_joint(&mut self, id: &JointId, change: impl FnOnce(&mut Joint)) -> Result<(), Error> {
        let old = self.joint(id)?;
        let mut joint = old.clone();
        change(&mut joint);
        require(joint.kind == old.kind, "type", "cannot be updated; set the joint again")?;
        require(joint.to == old.to, "to", "cannot be updated; set the joint again")?;
        (joint.zero, joint.turns, joint.read_back) = (old.zero, old.turns, old.read_back);
        if joint == *old { Ok(()) } else { self.put_joint(id, &joint) }
    }

    pub fn clear_joint(&mut self, id: &JointId) -> Result<(), Error> {
        let grip = self.joint(id).is_err().then(|| self.grip_of(id)).flatten();
        let id = grip.as_ref().unwrap_or(id);
        let mut object = self.object(id.object)?;
        object.put_joint(id.name.as_deref(), None);
        if object.all_joints().next().is_none() {
            release(object.data.get(HELD)).into_iter().flatten().for_each(|property| object.set(property));
        }
        self.replace(id.object, object)
    }

    /// Makes a change that may turn these objects. Each hinge on them is taken to have gone the short way round.
    pub fn keeping_turns(
        &mut self,
        ids: &[ObjectId],
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let owners = BTreeSet::from_iter(ids.iter().flat_map(|&id| self.index.holders_of(id).into_iter().chain([id])));
        let before: Vec<_> = owners.into_iter().map(|owner| (owner, self.hinge_angles(owner))).collect();
        change(self)?;
        for (owner, before) in before {
            let laps: Vec<_> =
                before.into_iter().zip(self.hinge_angles(owner)).map(|(from, to)| turns_after(0, from, to)).collect();
            if laps.iter().any(|&laps| laps != 0) {
                let mut object = self.object(owner)?;
                let hinges = object.all_joints_mut().filter(|joint| joint.kind == JointKind::Hinge);
                hinges.zip(laps).for_each(|(joint, laps)| joint.turns = joint.turns.saturating_add(laps));
                self.redefine(owner, object);
            }
        }
        Ok(())
    }

    fn hinge_angles(&self, id: ObjectId) -> Vec<Fx> {
        let Some((entry, motion)) = self.state.object(id) else { return Vec::new() };
        let hinges = entry.definition.held.iter().map(|held| &held.def).filter(|def| def.kind == JointKind::Hinge);
        hinges.map(|def| Measure::new(def, &motion.pose, &self.pose_of(def.to).unwrap_or_default()).position).collect()
    }
}
