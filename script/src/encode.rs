//! Lua values as the JSON of a scene file. The scene reader then gives them their meaning and their errors.

use mlua::{LuaString, Table, Value};

use crate::limits::MAX_EDIT_BYTES;

/// `joints`, a name, `zero`, `position` is the deepest that a `set` goes.
const MAX_DEPTH: u32 = 8;

pub(crate) fn too_much() -> String {
    format!("a script may change at most {} MiB in one tick", MAX_EDIT_BYTES >> 20)
}

/// Reads tables raw, so that none of the script's code runs.
pub(crate) fn to_json(key: &str, value: &Value) -> Result<String, String> {
    let mut json = String::new();
    write(&mut json, key, value, 0).map(|()| json)
}

pub(crate) fn text(key: &str, text: &LuaString) -> Result<String, String> {
    text.to_str().map(|text| text.to_string()).map_err(|_| format!("`{key}` holds text that is not UTF-8"))
}

fn write(json: &mut String, key: &str, value: &Value, depth: u32) -> Result<(), String> {
    match value {
        Value::Nil => *json += "null",
        Value::Boolean(flag) => *json += &flag.to_string(),
        Value::Integer(number) => *json += &number.to_string(),
        // The shortest decimal for the double, which is what its author wrote and would write in a file.
        Value::Number(number) if number.is_finite() => *json += &format!("{number:?}"),
        Value::Number(number) => return Err(format!("`{key}` cannot be `{number}`: expected a finite number")),
        Value::String(string) => quote(json, &text(key, string)?),
        Value::Table(_) if depth > MAX_DEPTH => return Err(format!("`{key}` nests too deep, or holds itself")),
        Value::Table(table) => write_table(json, key, table, depth + 1)?,
        other => return Err(format!("`{key}` cannot be a {}", other.type_name())),
    }
    if json.len() > MAX_EDIT_BYTES { Err(too_much()) } else { Ok(()) }
}

fn quote(json: &mut String, text: &str) {
    *json += &serde_json::Value::from(text).to_string();
}

fn write_table(json: &mut String, key: &str, table: &Table, depth: u32) -> Result<(), String> {
    let field = |name| table.raw_get::<Value>(name).unwrap_or_default();
    let class = table.metatable().and_then(|metatable| metatable.raw_get::<LuaString>("class").ok());
    match class {
        Some(class) if class == "null" => write(json, key, &Value::Nil, depth),
        Some(class) if class == "object" => write(json, key, &field("id"), depth),
        Some(class) if class == "vec" => write_list(json, key, ["x", "y", "z"].map(field), depth),
        _ if table.raw_len() == 0 => write_map(json, key, table, depth),
        _ if table.pairs::<Value, Value>().count() != table.raw_len() => Err(mixed(key)),
        _ => write_list(json, key, (1..=table.raw_len()).map(|at| table.raw_get(at).unwrap_or_default()), depth),
    }
}

fn mixed(key: &str) -> String {
    format!("`{key}` must be a list with no gaps, or have only text for keys")
}

fn write_list(json: &mut String, key: &str, items: impl IntoIterator<Item = Value>, depth: u32) -> Result<(), String> {
    json.push('[');
    for item in items {
        write(json, key, &item, depth)?;
        json.push(',');
    }
    json.push(']');
    Ok(())
}

fn write_map(json: &mut String, key: &str, table: &Table, depth: u32) -> Result<(), String> {
    // A table's own order depends on addresses, and must not decide the order of edits or which error comes first.
    let keys = || table.pairs::<Value, Value>().map(|pair| pair.ok()?.0.as_string().cloned());
    let bytes: Option<usize> = keys().map(|name| Some(name?.as_bytes().len() + 1)).sum();
    if bytes.ok_or_else(|| mixed(key))? > MAX_EDIT_BYTES {
        return Err(too_much());
    }
    let mut names = keys().flatten().map(|name| text(key, &name)).collect::<Result<Vec<_>, _>>()?;
    names.sort();
    json.push('{');
    for name in names {
        quote(json, &name);
        json.push(':');
        write(json, &name, &table.raw_get(name.as_str()).unwrap_or_default(), depth)?;
        json.push(',');
    }
    json.push('}');
    Ok(())
}
