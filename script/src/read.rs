//! The world as Lua values, under the keys of scene files.

use lockjoint_sim::{BodyKind, Fx, JointId, ObjectId, Quat, Value as Data, Vec3, World, scene};
use mlua::{ExternalResult, IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use crate::read_back;

/// Where the registry keeps the prelude's metatable for vectors.
pub(crate) const VEC_METATABLE: &str = "vec";

/// Goes by the shortest decimal for these bits, as a saved scene does, so that 0.1 comes back equal to 0.1.
fn number(value: Fx) -> f64 {
    value.to_string().parse().unwrap_or_else(|_| value.to_f64())
}

fn frozen(table: Table) -> Value {
    table.set_readonly(true);
    Value::Table(table)
}

fn vec(lua: &Lua, parts: impl IntoIterator<Item = f64>) -> Result<Value> {
    let table = lua.create_table_from(["x", "y", "z"].into_iter().zip(parts))?;
    table.set_metatable(Some(lua.named_registry_value(VEC_METATABLE)?))?;
    Ok(frozen(table))
}

fn vector(lua: &Lua, value: Vec3) -> Result<Value> {
    vec(lua, value.to_array().map(number))
}

fn quaternion(lua: &Lua, Quat { x, y, z, w, .. }: Quat) -> Result<Value> {
    lua.create_sequence_from([x, y, z, w].map(number)).map(frozen)
}

fn data(lua: &Lua, value: &Data) -> Result<Value> {
    match value {
        Data::Bool(flag) => flag.into_lua(lua),
        Data::Number(value) => number(*value).into_lua(lua),
        Data::Vector(value) => vector(lua, *value),
        Data::Text(text) => text.as_str().into_lua(lua),
        _ => Ok(Value::Nil),
    }
}

fn from_json(lua: &Lua, json: &Json) -> Result<Value> {
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => flag.into_lua(lua),
        Json::Number(value) => value.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(parts) if parts.len() == 3 && parts[0].is_number() => {
            vec(lua, parts.iter().filter_map(Json::as_f64))
        }
        Json::Array(items) => items.iter().map(|item| from_json(lua, item)).collect::<Result<Vec<_>>>()?.into_lua(lua),
        Json::Object(map) => {
            let table = lua.create_table()?;
            map.iter().try_for_each(|(key, value)| table.raw_set(key.as_str(), from_json(lua, value)?))?;
            Ok(Value::Table(table))
        }
    }
}

/// Nil for a key that is not a property, and for every key of an object that has gone.
pub(crate) fn property(lua: &Lua, world: &World, id: ObjectId, key: &str) -> Result<Value> {
    let Some(object) = world.object(id) else { return Ok(Value::Nil) };
    let scalar = |value| Ok(Value::Number(number(value)));
    match key {
        "name" => object.name().into_lua(lua),
        "shape" => from_json(lua, &scene::shape_to_json(object.shape()).parse::<Json>().into_lua_err()?),
        "position" => vector(lua, object.position()),
        "rotation" => quaternion(lua, object.rotation()),
        "velocity" => vector(lua, object.velocity()),
        "angular_velocity" => vector(lua, object.angular_velocity()),
        "dynamic" => (object.kind() == BodyKind::Dynamic).into_lua(lua),
        "kinematic" => (object.kind() == BodyKind::Kinematic).into_lua(lua),
        "asleep" => object.is_asleep().into_lua(lua),
        "mass" => scalar(object.mass()),
        "data" => {
            let table = lua.create_table()?;
            object
                .to_object()
                .data
                .iter()
                .try_for_each(|(key, value)| table.raw_set(key.as_str(), data(lua, value)?))?;
            Ok(frozen(table))
        }
        "script" => Ok(Value::Nil),
        _ => match scene::property_to_json(&object.to_object(), key) {
            Some(json) => from_json(lua, &json.parse::<Json>().into_lua_err()?),
            None => Ok(Value::Nil),
        },
    }
}

pub(crate) fn joint(lua: &Lua, world: &World, id: JointId) -> Result<Value> {
    let Some(joint) = world.joint(id) else { return Ok(Value::Nil) };
    let options = from_json(lua, &scene::joint_to_json(&joint).parse::<Json>().into_lua_err()?)?;
    // The writer leaves out an anchor at the origin, but a script that set one must get it back.
    if let Value::Table(table) = &options {
        table.raw_set("anchor", vector(lua, joint.anchor)?)?;
        read_back::mark(lua, table, &joint)?;
    }
    Ok(options)
}

pub(crate) fn joint_reading(lua: &Lua, world: &World, id: JointId) -> Result<Value> {
    let Some(reading) = world.joint_reading(id) else { return Ok(Value::Nil) };
    let table = lua.create_table()?;
    table.raw_set("position", reading.position().map(number))?;
    table.raw_set("wrapped_angle", reading.wrapped_angle().map(number))?;
    table.raw_set("speed", reading.speed().map(number))?;
    table.raw_set("force", vector(lua, reading.force())?)?;
    table.raw_set("torque", vector(lua, reading.torque())?)?;
    Ok(Value::Table(table))
}
