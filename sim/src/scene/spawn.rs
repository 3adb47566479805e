//! Whole objects, as `objects` and `spawn` events give them: their ids, and their way into the world.

use std::collections::BTreeSet;
use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::Result;
use super::json::{Fields, Node};
use super::object::{self, Reader};
use crate::math::{Fx, Vec3};
use crate::object::Controls;
use crate::{BodyKind, Edit, JointKind, Object, ObjectId, World};

/// Gives an object with no id one above all that the file gives.
pub(super) struct Ids {
    highest: u64,
}

impl Ids {
    pub fn given_in<'a>(objects: impl Iterator<Item = Fields<'a>>) -> Result<Self> {
        let mut given = BTreeSet::new();
        for node in objects.filter_map(|fields| fields.get("id")) {
            let id = node.integer()?;
            if ObjectId::new(id).split().is_none() {
                return Err(node.fault(format!("{id} cannot be an id")).help("count from 1, or leave `id` out"));
            }
            if !given.insert(id) {
                return Err(node
                    .fault(format!("another object has the id {id}"))
                    .help("ids are never shared or reused; leave `id` out to have one chosen"));
            }
        }
        Ok(Self { highest: given.last().copied().unwrap_or(0) })
    }

    fn of(&mut self, fields: Fields) -> Result<ObjectId> {
        let id = fields.optional("id", Node::integer)?.unwrap_or_else(|| {
            self.highest += 1;
            self.highest
        });
        Ok(ObjectId::new(id))
    }
}

/// Reads objects that may refer to each other, adds them to `world`, and returns the edit that did so.
pub(super) fn insert<'a>(
    reader: &mut Reader<'a>,
    ids: &mut Ids,
    world: &mut World,
    whole: Node,
    entries: &[Fields<'a>],
) -> Result<Edit> {
    let ids = entries.iter().map(|&fields| ids.of(fields)).collect::<Result<Vec<_>>>()?;
    for (&id, fields) in ids.iter().zip(entries) {
        reader.names.set(id, fields.optional("name", Node::text)?);
    }
    let objects = ids.iter().zip(entries).map(|(&id, &fields)| Ok((id, read(reader, id, fields)?)));
    let edit = Edit::Insert(objects.collect::<Result<_>>()?);
    world.apply(&edit).map_err(|error| {
        let culprit = ids.iter().position(|&id| Some(id) == error.object());
        culprit.map_or(whole, |index| entries[index].node).refused(&error)
    })?;
    ids.iter().zip(entries).for_each(|(&id, &fields)| warn_of_idle_gears(reader, world, id, fields));
    Ok(edit)
}

fn warn_of_idle_gears(reader: &mut Reader, world: &World, id: ObjectId, fields: Fields) {
    let can_mesh = |id| world.joint(id).is_some_and(|joint| matches!(joint.kind, JointKind::Hinge | JointKind::Slider));
    let mut joints = world.object(id).into_iter().flat_map(|object| &object.definition().stored.joints);
    if joints.any(|(_, joint)| joint.kind == JointKind::Gear && !(can_mesh(id) && joint.to.is_some_and(can_mesh))) {
        let fault =
            fields.get("joints").or(fields.get("joint")).unwrap_or(fields.node).fault("a gear here does nothing");
        reader.warn(fault.help("it goes in `joints`, and both objects need a hinge or a slider as their `joint`"));
    }
}

fn read(reader: &mut Reader, id: ObjectId, fields: Fields) -> Result<Object> {
    let shape = fields.required("shape", r#"{ "type": "box", "size": [1, 1, 1] }"#)?;
    let mut object = Object::new(reader.shape(shape)?);
    for node in fields.iter().filter(|node| node.key != "shape").filter_map(Node::present) {
        if let Some(property) = reader.property(node)? {
            object.set(property);
        }
    }
    object.kind = object::kind(fields, BodyKind::Static)?;
    object.data = object::data(fields)?.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    for (name, joint) in reader.joints(fields, id)? {
        match name {
            None => object.joint = joint,
            Some(name) => object.joints.extend(joint.map(|joint| (name, joint))),
        }
    }
    settle_kind(reader, fields, &mut object)?;
    warn_of_idle_controls(reader, fields, &object);
    Ok(object)
}

fn warn_of_idle_controls(reader: &mut Reader, fields: Fields, object: &Object) {
    let Controls { torque, brake, steer, walk, jump } = object.controls;
    let (is_vehicle, is_character) = (object.vehicle.is_some(), object.character.is_some());
    let idle = [
        (
            "vehicle",
            is_vehicle && object.kind == BodyKind::Kinematic && !is_character,
            "wheels carry only a dynamic object",
        ),
        (
            "vehicle",
            is_vehicle && is_character,
            "a character stays upright and finds its own footing, so it is no vehicle",
        ),
        (
            "controls",
            [torque, brake, steer] != [Fx::ZERO; 3] && !is_vehicle,
            "`torque`, `brake` and `steer` do nothing without a `vehicle`",
        ),
        (
            "controls",
            (walk, jump) != (Vec3::ZERO, Fx::ZERO) && !is_character,
            "`walk` and `jump` do nothing without a `character`",
        ),
    ];
    for (key, _, reason) in idle.into_iter().filter(|&(_, is_idle, _)| is_idle) {
        reader.warn(fields.get(key).unwrap_or(fields.node).fault(reason));
    }
}

/// A joint makes its object dynamic, unless the file says otherwise in so many words.
fn settle_kind(reader: &mut Reader, fields: Fields, object: &mut Object) -> Result<()> {
    if object.all_joints().next().is_some() {
        if let Some(node) = fields.get("kinematic").filter(|_| object.kind == BodyKind::Kinematic) {
            return Err(node
                .fault("a joint makes its object dynamic, so it cannot be kinematic")
                .help("put the joint on the other object, with `to` naming this one"));
        }
        if let Some(node) = fields.get("dynamic").filter(|_| object.kind != BodyKind::Dynamic) {
            reader.warn(node.fault("a joint makes its object dynamic all the same"));
        }
        object.kind = BodyKind::Dynamic;
    }
    let forgotten = object.kind == BodyKind::Static && fields.get("dynamic").is_none() && object.character.is_none();
    if let Some(node) = ["velocity", "angular_velocity", "mass", "vehicle"].iter().find_map(|key| fields.get(key))
        && forgotten
    {
        let fault = node.fault(format!("`{}` does nothing, because this object is static", node.key));
        reader.warn(fault.help(r#"add "dynamic": true"#));
    }
    Ok(())
}
