//! Edits in words.

use lockjoint_sim::{Drive, Edit, JointId, Object, ObjectId, Property, Vec3};

use super::count;

/// Gives an object's name, if it has one.
pub type Names<'a> = &'a dyn Fn(ObjectId) -> Option<String>;

/// The objects that an edit addresses by id.
pub fn targets(edit: &Edit) -> Vec<ObjectId> {
    match edit {
        Edit::Remove(id)
        | Edit::Set(id, _)
        | Edit::Carry(id, _)
        | Edit::CarryMechanism(id, _)
        | Edit::Impulse(id, ..)
        | Edit::AngularImpulse(id, _)
        | Edit::Force(id, ..)
        | Edit::Torque(id, _) => vec![*id],
        Edit::SetJoint(id, joint) | Edit::UpdateJoint(id, joint) => [id.object].into_iter().chain(joint.to).collect(),
        Edit::SetMotor(id, _) | Edit::ClearJoint(id) => vec![id.object],
        Edit::Insert(objects) | Edit::Reset(objects) => objects.iter().map(|(id, _)| *id).collect(),
        Edit::Batch(members) => members.iter().flat_map(targets).collect(),
        _ => Vec::new(),
    }
}

pub fn describe(edit: &Edit, names: Names<'_>) -> String {
    let name = |id: &ObjectId| names(*id).unwrap_or_else(|| format!("id {id}"));
    let joint = |id: &JointId| match &id.name {
        Some(joint) => format!("joint {joint} of {}", name(&id.object)),
        None => format!("the joint of {}", name(&id.object)),
    };
    let at = |point: &Option<Vec3>| point.map(|point| format!(" at {point}")).unwrap_or_default();
    let group = |objects: &[(ObjectId, Object)]| count(objects.len() as u64, "object");
    match edit {
        Edit::Spawn(_, object) => {
            format!("spawn {} at {}", object.name.as_deref().unwrap_or("an object"), object.position)
        }
        Edit::SpawnGroup(_, objects) => format!("spawn a group of {}", group(objects)),
        Edit::Insert(objects) => format!("insert {}", group(objects)),
        Edit::Reset(objects) => format!("reset the world to {}", group(objects)),
        Edit::Remove(id) => format!("remove {}", name(id)),
        Edit::Set(id, property) => format!("set {}: {}", name(id), setting(property)),
        Edit::Carry(id, pose) => format!("carry {} to {}", name(id), pose.position),
        Edit::CarryMechanism(id, pose) => format!("carry the mechanism of {} to {}", name(id), pose.position),
        Edit::Impulse(id, impulse, point) => format!("impulse on {}: {impulse}{}", name(id), at(point)),
        Edit::AngularImpulse(id, impulse) => format!("angular impulse on {}: {impulse}", name(id)),
        Edit::Force(id, force, point) => format!("force on {}: {force}{}", name(id), at(point)),
        Edit::Torque(id, torque) => format!("torque on {}: {torque}", name(id)),
        Edit::SetJoint(id, new) => {
            format!("set {}: {} to {}", joint(id), new.kind.name(), new.to.as_ref().map_or("the world".into(), name))
        }
        Edit::UpdateJoint(id, _) => format!("update {}", joint(id)),
        Edit::SetMotor(id, motor) => {
            let drive = motor.map_or("off".into(), |motor| match motor.drive {
                Drive::Speed(speed) => format!("speed {speed}"),
                Drive::Target(target) => format!("target {target}"),
                other => format!("{other:?}"),
            });
            format!("set the motor on {}: {drive}", joint(id))
        }
        Edit::ClearJoint(id) => format!("clear {}", joint(id)),
        Edit::Settings(_) => "change the world's settings".into(),
        Edit::Batch(members) => format!("a batch of {}", count(members.len() as u64, "edit")),
        other => format!("{other:?}"),
    }
}

/// `AngularVelocity([0, 1, 0])` as `angular_velocity = [0, 1, 0]`, which is a scene file's key.
fn setting(property: &Property) -> String {
    let debug = format!("{property:?}");
    let (variant, value) = unwrapped(&debug).unwrap_or((&debug, ""));
    let letters = variant.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    let value = match unwrapped(value) {
        Some(("Some", inner)) => inner,
        _ => value,
    };
    format!("{} = {value}", String::from_iter(letters.skip(1)))
}

fn unwrapped(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.split_once('(')
}
