//! One script's share of one tick: its verbs, carried out at once on a draft of the world and kept as edits.

use lockjoint_sim::{Edit, Joint, JointId, Object, ObjectId, Property, Value as Data, Vec3, World, scene};
use mlua::Value;

use crate::encode::{self, too_much};
use crate::limits::{MAX_DATA_BYTES, MAX_EDIT_BYTES, MAX_EDITS, MAX_PRINTS};
use crate::message::Remark;
use crate::read_back;

pub(crate) struct Turn {
    /// The confirmed state, and this tick's edits so far.
    pub draft: Box<World>,
    pub owner: ObjectId,
    /// While the script starts: its object as it was stored.
    pub stored: Option<Object>,
    pub edits: Vec<Edit>,
    pub printed: Vec<Remark>,
    edit_bytes: usize,
}

pub(crate) fn joint_name(name: &Value) -> Result<Option<String>, String> {
    match name {
        Value::Nil => Ok(None),
        Value::String(name) => encode::text("name", name).map(Some),
        _ => Err("a joint's name must be text".into()),
    }
}

impl Turn {
    pub fn new(draft: Box<World>, owner: ObjectId) -> Self {
        Self { draft, owner, stored: None, edits: Vec::new(), printed: Vec::new(), edit_bytes: 0 }
    }

    pub fn print(&mut self, remark: Remark) {
        if self.printed.len() < MAX_PRINTS {
            self.printed.push(remark);
        }
    }

    /// Does what `keys` would as a scene's `set`, with `joint` and `motor` addressed to the joint `name`. With
    /// `update`, `joint` replaces the options of the one that is there. A refusal changes nothing.
    pub fn set(&mut self, keys: &Value, name: &Value, update: bool) -> Result<(), String> {
        if self.edits.len() >= MAX_EDITS {
            return Err(format!("a script may make at most {MAX_EDITS} changes in one tick"));
        }
        let (json, name) = (encode::to_json("set", keys)?, joint_name(name)?);
        let edit_bytes = self.edit_bytes + json.len() + name.as_ref().map_or(0, String::len);
        if edit_bytes > MAX_EDIT_BYTES {
            return Err(too_much());
        }
        let mut edit = scene::read_set(&self.draft, self.owner, &json).map_err(|error| match error.help() {
            Some(help) => format!("{}; {help}", error.reason()),
            None => error.reason().into(),
        })?;
        let parts = match &mut edit {
            Edit::Batch(parts) => parts,
            single => std::slice::from_mut(single),
        };
        self.check_room_for_data(parts)?;
        for part in parts {
            if let Edit::SetJoint(id, joint) = part {
                read_back::drop_stale_zero(keys, id, joint);
            }
            self.adapt(part, name.as_deref(), update)?;
        }
        self.draft.apply(&edit).map_err(|error| error.to_string())?;
        self.edits.push(edit);
        self.edit_bytes = edit_bytes;
        Ok(())
    }

    fn adapt(&self, edit: &mut Edit, name: Option<&str>, update: bool) -> Result<(), String> {
        if let (Edit::SetJoint(id, _) | Edit::SetMotor(id, _) | Edit::ClearJoint(id), Some(name)) = (&mut *edit, name) {
            id.name = Some(name.into());
        }
        match edit {
            Edit::Set(_, Property::Script(_)) => return Err("a script cannot set `script`".into()),
            Edit::SetJoint(id, joint) if update => *edit = Edit::UpdateJoint(id.clone(), joint.clone()),
            Edit::SetJoint(id, joint) => self.keep_zero(id, joint),
            _ => {}
        }
        Ok(())
    }

    /// A script that starts again on a loaded world sets the joint that it set before. A door saved open must not take
    /// open for its zero.
    fn keep_zero(&self, id: &JointId, joint: &mut Joint) {
        let Some(object) = &self.stored else { return };
        let stored = id.name.as_ref().map_or(object.joint.as_ref(), |name| object.joints.get(name));
        let outline = |joint: &Joint| {
            (joint.kind, joint.to, joint.anchor, joint.axis.filter(|&axis| axis != Vec3::ZERO).unwrap_or(Vec3::Y))
        };
        if let Some(stored) = stored.filter(|stored| joint.zero.is_none() && outline(stored) == outline(joint)) {
            (joint.zero, joint.turns) = (stored.zero, stored.turns);
        }
    }

    fn check_room_for_data(&self, edits: &[Edit]) -> Result<(), String> {
        let Some(object) = self.draft.object(self.owner) else { return Ok(()) };
        let bytes = |value: Option<&Data>| if let Some(Data::Text(text)) = value { text.len() } else { 0 };
        let (mut added, mut freed) = (0, 0);
        for edit in edits {
            if let Edit::Set(_, Property::Data(key, value)) = edit {
                (added, freed) = (added + bytes(value.as_ref()), freed + bytes(object.data(key)));
            }
        }
        let held = || object.to_object().data.values().map(Some).map(bytes).sum::<usize>();
        if added > freed && held() + added - freed > MAX_DATA_BYTES {
            return Err(format!("a script may keep at most {} MiB of text in `data`", MAX_DATA_BYTES >> 20));
        }
        Ok(())
    }
}
