//! Tells a zero that a script read back with its joint from one that it gave on purpose.
//!
//! The table from `me:joint()` has a metatable that says what it was tied to and which zero it came with. `table.clone`
//! keeps the metatable, and the keys that the script sees are a scene's and no more.

use lockjoint_sim::{Joint, JointId, ObjectId};
use mlua::{Lua, Result, Table, Value};

use crate::encode::to_json;

pub(crate) fn mark(lua: &Lua, options: &Table, joint: &Joint) -> Result<()> {
    let (mark, zero) = (lua.create_table()?, options.raw_get::<Value>("zero")?);
    mark.raw_set("to", joint.to.map(|to| to.get() as f64))?;
    mark.raw_set("zero_text", to_json("zero", &zero).ok())?;
    mark.raw_set("zero", zero)?;
    mark.set_readonly(true);
    options.set_metatable(Some(mark))
}

/// Drops the zero and turns of the joint that `keys` sets, if it was read back with another `to` and they are untouched.
pub(crate) fn drop_stale_zero(keys: &Value, id: &JointId, joint: &mut Joint) {
    if read_back_to(keys, id).is_some_and(|to| to != joint.to) {
        (joint.zero, joint.turns) = (None, 0);
    }
}

fn read_back_to(keys: &Value, id: &JointId) -> Option<Option<ObjectId>> {
    let keys = keys.as_table()?;
    let options: Table = match &id.name {
        None => keys.raw_get("joint").ok()?,
        Some(name) => keys.raw_get::<Table>("joints").ok()?.raw_get(name.as_str()).ok()?,
    };
    let (mark, zero) = (options.metatable()?, options.raw_get::<Value>("zero").ok()?);
    let is_untouched = zero.to_pointer() == mark.raw_get::<Table>("zero").ok()?.to_pointer()
        && to_json("zero", &zero).ok()? == mark.raw_get::<String>("zero_text").ok()?;
    let to = mark.raw_get::<Option<f64>>("to").ok()?;
    is_untouched.then_some(to.map(|to| ObjectId::new(to as u64)))
}
