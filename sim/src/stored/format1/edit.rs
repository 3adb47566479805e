//! Format 1's edits.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::Deserialize;

use super::joint::Motor;
use super::object::Object;
use super::{Id, Joint, JointId, Pose, Property, Settings, Spawner, Upgrade, Vector};

#[derive(Deserialize)]
enum Form {
    Spawn(Spawner, Object),
    SpawnGroup(Spawner, Vec<(Id, Object)>),
    Insert(Vec<(Id, Object)>),
    Remove(Id),
    Set(Id, Property),
    Carry(Id, Pose),
    Impulse(Id, Vector, Option<Vector>),
    AngularImpulse(Id, Vector),
    Force(Id, Vector, Option<Vector>),
    Torque(Id, Vector),
    SetJoint(JointId, Joint),
    UpdateJoint(JointId, Joint),
    SetMotor(JointId, Option<Motor>),
    ClearJoint(JointId),
    Settings(Settings),
    Reset(Vec<(Id, Object)>),
    /// The bytes of each member, none of which is a batch.
    Batch(Vec<Vec<u8>>),
}

/// An edit. It is converted as it is read.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Form")]
pub struct Edit(crate::Edit);

impl TryFrom<Form> for Edit {
    type Error = &'static str;

    fn try_from(form: Form) -> Result<Self, Self::Error> {
        use crate::Edit as New;
        let member = |bytes: &Vec<u8>| match postcard::from_bytes(bytes) {
            Ok(Form::Batch(_)) | Err(_) => Err("a batch holds something other than a single edit"),
            Ok(single) => Self::try_from(single).map(Self::upgrade),
        };
        Ok(Self(match form {
            Form::Spawn(spawner, object) => New::Spawn(spawner.upgrade(), Box::new(object.upgrade())),
            Form::SpawnGroup(spawner, objects) => New::SpawnGroup(spawner.upgrade(), objects.upgrade()),
            Form::Insert(objects) => New::Insert(objects.upgrade()),
            Form::Remove(id) => New::Remove(id.upgrade()),
            Form::Set(id, property) => New::Set(id.upgrade(), property.upgrade()),
            Form::Carry(id, pose) => New::Carry(id.upgrade(), pose.upgrade()),
            Form::Impulse(id, impulse, point) => New::Impulse(id.upgrade(), impulse.upgrade(), point.upgrade()),
            Form::AngularImpulse(id, impulse) => New::AngularImpulse(id.upgrade(), impulse.upgrade()),
            Form::Force(id, force, point) => New::Force(id.upgrade(), force.upgrade(), point.upgrade()),
            Form::Torque(id, torque) => New::Torque(id.upgrade(), torque.upgrade()),
            Form::SetJoint(id, joint) => New::SetJoint(id.upgrade(), Box::new(joint.upgrade())),
            Form::UpdateJoint(id, joint) => New::UpdateJoint(id.upgrade(), Box::new(joint.upgrade())),
            Form::SetMotor(id, motor) => New::SetMotor(id.upgrade(), motor.upgrade()),
            Form::ClearJoint(id) => New::ClearJoint(id.upgrade()),
            Form::Settings(settings) => New::Settings(settings.upgrade()),
            Form::Reset(objects) => New::Reset(objects.upgrade()),
            Form::Batch(members) => New::Batch(members.iter().map(member).collect::<Result<_, _>>()?),
        }))
    }
}

impl Upgrade<crate::Edit> for Edit {
    fn upgrade(self) -> crate::Edit {
        self.0
    }
}
