//! Timed events. Each becomes an [`Edit`] and is tried on a world that never steps, so that a wrong one is reported
//! when the file is read, at its line, and not minutes into a run.

use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::Result;
use super::json::{Fields, Node};
use super::object::{self, Reader};
use super::spawn::{self, Ids};
use crate::{BodyKind, Edit, JointId, ObjectId, Property, World};

const ACTIONS: [&str; 4] = ["impulse", "set", "remove", "spawn"];

/// A change that a scene makes to its world.
///
/// The edit can still fail when its time comes: a motor's joint may have broken by then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    tick: u64,
    edit: Edit,
}

impl Event {
    /// The edit applies to the world after this many steps.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The change, with names resolved to ids.
    pub fn edit(&self) -> &Edit {
        &self.edit
    }
}

/// An event whose outline has been checked.
pub(super) struct Entry<'a> {
    tick: u64,
    fields: Fields<'a>,
    action: Node<'a>,
    pub spawn: Option<Fields<'a>>,
}

/// The events in the order in which they happen.
pub(super) fn timeline(list: Node) -> Result<Vec<Entry>> {
    let mut entries = list.items("a list, [ ... ]")?.map(entry).collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.tick);
    Ok(entries)
}

fn entry(node: Node) -> Result<Entry> {
    let fields = node.fields("an event", &["tick", "object", "impulse", "at", "set", "remove", "spawn"])?;
    let tick = fields.required("tick", "60")?.integer()?;
    let mut actions = fields.iter().filter(|node| ACTIONS.contains(&node.key)).filter_map(Node::present);
    let idle = || node.fault("this event does nothing").help("add `impulse`, `set`, `remove` or `spawn`");
    let action = actions.next().ok_or_else(idle)?;
    if let Some(second) = actions.next() {
        return Err(second
            .fault(format!("an event cannot have both `{}` and `{}`", action.key, second.key))
            .help("write two events with the same tick; they happen in order"));
    }
    let stray_at = fields.get("at").filter(|_| action.key != "impulse");
    if let Some(stray) = stray_at.or(fields.get("object").filter(|_| action.key == "spawn")) {
        return Err(stray.fault(format!("`{}` does not go with `{}`", stray.key, action.key)).help("remove it"));
    }
    Ok(Entry { tick, fields, action, spawn: fields.optional("spawn", object::object_fields)? })
}

pub(super) fn rehearse<'a>(
    reader: &mut Reader<'a>,
    ids: &mut Ids,
    world: &mut World,
    timeline: &[Entry<'a>],
) -> Result<Vec<Event>> {
    let event = |entry: &Entry<'a>| {
        let edit = match entry.spawn {
            Some(fields) => spawn::insert(reader, ids, world, entry.action, &[fields])?,
            None => {
                let edit = change(reader, world, entry)?;
                world.apply(&edit).map_err(|error| entry.action.refused(&error))?;
                edit
            }
        };
        Ok(Event { tick: entry.tick, edit })
    };
    timeline.iter().map(event).collect()
}

fn change<'a>(reader: &mut Reader<'a>, world: &World, entry: &Entry<'a>) -> Result<Edit> {
    let Entry { fields, action, .. } = *entry;
    let id = reader.names.resolve(fields.required("object", "a name or an id")?)?;
    let kind = world.object(id).map_or(BodyKind::Static, |object| object.kind());
    match action.key {
        "impulse" => {
            if kind != BodyKind::Dynamic {
                let fault = action.fault("an impulse moves only a dynamic object");
                reader.warn(fault.help(r#"give the object "dynamic": true"#));
            }
            Ok(Edit::Impulse(id, action.vector()?, fields.optional("at", Node::vector)?))
        }
        "set" => set(reader, id, kind, object::set_fields(action)?),
        _ if action.flag()? => {
            reader.names.remove(id);
            Ok(Edit::Remove(id))
        }
        _ => Err(action.fault("`remove` can only be true").help("delete the event to keep the object")),
    }
}

pub(super) fn set<'a>(reader: &mut Reader<'a>, id: ObjectId, current: BodyKind, fields: Fields<'a>) -> Result<Edit> {
    let mut edits = Vec::new();
    for node in fields.iter() {
        edits.extend(reader.property(node)?.map(|property| Edit::Set(id, property)));
    }
    if fields.get("dynamic").or(fields.get("kinematic")).is_some() {
        edits.push(Edit::Set(id, Property::Kind(object::kind(fields, current)?)));
    }
    edits.extend(object::data(fields)?.into_iter().map(|(key, value)| Edit::Set(id, Property::Data(key, value))));
    for (name, joint) in reader.joints(fields, id)? {
        let slot = name.as_deref().map_or(JointId::from(id), |name| JointId::from((id, name)));
        edits.push(match joint {
            Some(joint) => Edit::SetJoint(slot, Box::new(joint)),
            None => Edit::ClearJoint(slot),
        });
    }
    if let Some(node) = fields.written("motor") {
        edits.push(Edit::SetMotor(id.into(), node.present().map(|node| reader.motor(node)).transpose()?));
    }
    if fields.written("name").is_some() {
        reader.names.set(id, fields.optional("name", Node::text)?);
    }
    edits.sort_by_key(stage);
    Ok(match <[Edit; 1]>::try_from(edits) {
        Ok([only]) => only,
        Err(edits) => Edit::Batch(edits),
    })
}

/// Orders the parts of one `set`, so that the order of its keys does not matter and no step between is refused.
fn stage(edit: &Edit) -> u8 {
    match edit {
        // Only an object with no joint can stop being dynamic.
        Edit::ClearJoint(_) => 0,
        // A dynamic body's limits on size and mass hold only while it is one.
        Edit::Set(_, Property::Kind(BodyKind::Static | BodyKind::Kinematic)) => 1,
        Edit::Set(_, Property::Mass(Some(_))) => 2,
        Edit::Set(_, Property::Shape(_)) => 3,
        Edit::Set(_, Property::Mass(None)) => 5,
        Edit::Set(_, Property::Kind(_)) => 6,
        // A joint's zero is the new pose, and a velocity is for the body that the joint has made dynamic.
        Edit::SetJoint(..) => 7,
        Edit::SetMotor(..) | Edit::Set(_, Property::Velocity(_) | Property::AngularVelocity(_)) => 8,
        _ => 4,
    }
}
