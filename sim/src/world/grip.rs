//! Grabbing and letting go, after which each thing is what it was.
//!
//! A joint from a static or kinematic object to a character would make a ledge fall, so it is turned round and put on the
//! character. A capsule that [`Character::drive`](crate::Character::drive) moves is dynamic only while it has a joint.

use alloc::format;

use super::joints::tie;
use super::store::Store;
use crate::error::Error;
use crate::id::{JointId, ObjectId};
use crate::joint::{Joint, JointKind};
use crate::math::{Fx, Pose, Vec3};
use crate::object::{BodyKind, Definition, GROUNDED, HELD, Object, Property, Value};

fn is_character(definition: &Definition) -> bool {
    let is_driven = definition.kind == BodyKind::Kinematic && definition.data(GROUNDED).is_some();
    definition.gait.is_some() || is_driven || definition.data(HELD).is_some()
}

/// Before a joint makes an object dynamic. If it is a driven capsule, this keeps it upright and marks it.
pub(super) fn hold(object: &mut Object) {
    if object.kind == BodyKind::Kinematic && object.character.is_none() && object.data.contains_key(GROUNDED) {
        let locks = core::mem::replace(&mut object.locked_rotation, [true; 3]);
        object.data.insert(HELD.into(), Vec3::from_array(locks.map(|lock| Fx::from_int(lock.into()))).into());
    }
}

/// What undoes [`hold`], given the object's mark.
pub(super) fn release(mark: Option<&Value>) -> Option<[Property; 3]> {
    let Some(&Value::Vector(locks)) = mark else { return None };
    let locks = [locks.x, locks.y, locks.z].map(|lock| lock != Fx::ZERO);
    Some([Property::Kind(BodyKind::Kinematic), Property::LockedRotation(locks), Property::Data(HELD.into(), None)])
}

/// Where on a character the joint that was set as `id` is kept.
fn kept_as(id: &JointId, character: ObjectId) -> JointId {
    let name =
        id.name.as_ref().map_or_else(|| format!("grip.{}", id.object), |name| format!("grip.{}.{name}", id.object));
    JointId { object: character, name: Some(name) }
}

impl Store {
    fn is(&self, id: ObjectId, test: impl Fn(&Definition) -> bool) -> bool {
        self.state.entries().get(id).is_some_and(|entry| test(&entry.definition))
    }

    /// The joint to set instead, if this one is a grip.
    pub fn grip_for(&self, id: &JointId, joint: &Joint) -> Result<Option<(JointId, Joint)>, Error> {
        let is_grip = |&to: &ObjectId| {
            self.is(to, is_character) && self.is(id.object, |it| !it.is_dynamic() && !is_character(it))
        };
        let Some(to) = joint.to.filter(is_grip) else { return Ok(None) };
        if matches!(joint.kind, JointKind::Gear | JointKind::SixDof)
            || joint.kind == JointKind::Ball && joint.motor.is_some()
        {
            let rule = "is a character, so a gear, a six_dof or a ball with a motor has to be set on the character";
            return Err(Error::Invalid { property: "to", rule });
        }
        let (mut turned, pose) = (joint.clone(), self.get(id.object)?.1.pose);
        tie(&mut turned, id.object, &pose, |partner| self.pose_of(partner))?;
        let zero = turned.zero.unwrap_or_default();
        (turned.anchor, turned.to_anchor) = (turned.far_end(), joint.kind.spans().then_some(joint.anchor));
        if !joint.kind.spans() && joint.kind != JointKind::Weld {
            // Seen from the other end, the same angle or offset is about the opposite axis.
            turned.axis = Some(-zero.rotation.rotate(joint.axis.and_then(Vec3::normalize).unwrap_or(Vec3::Y)));
        }
        let turned = turned.to(id.object).zero(Pose::IDENTITY.relative_to(&zero));
        Ok(Some((kept_as(id, to), turned)))
    }

    /// The joint that was set as `id`, if it was a grip.
    pub fn grip_of(&self, id: &JointId) -> Option<JointId> {
        let characters = self.index.holders_of(id.object).into_iter().filter(|&holder| self.is(holder, is_character));
        characters.map(|holder| kept_as(id, holder)).find(|kept| self.joint(kept).is_ok())
    }
}
