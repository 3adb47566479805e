//! An object's own keys. One reader serves both an entry of `objects` and an event's `set`.

use std::collections::BTreeMap;
use std::format;
use std::path::PathBuf;
use std::prelude::rust_2024::*;
use std::sync::LazyLock;

use jsonc_parser::ast::Value as Json;

use super::diagnostic::{Fault, Result};
use super::files::{self, Files};
use super::json::{Fields, Node};
use super::names::Names;
use super::{table, text};
use crate::shape::Digest;
use crate::{BodyKind, Fx, Object, Property, Quat, Shape, Value, fx};

/// The keys that are not rows of the table. An entry of `objects` also has `id`, and a `set` has `motor`.
const OTHER_KEYS: [&str; 6] = ["shape", "dynamic", "kinematic", "joint", "joints", "data"];
static OBJECT_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| keys_with("id"));
static SET_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| keys_with("motor"));
const MAX_WARNINGS: usize = 20;

/// What reading one object needs to know of the rest of the file.
#[derive(Default)]
pub(super) struct Reader<'a> {
    pub names: Names<'a>,
    pub warnings: Vec<Fault>,
    /// The shapes that were made from files, by the file and the text of the shape.
    pub from_files: BTreeMap<(PathBuf, &'a str), Shape>,
    /// The entries of `shapes`.
    pub shapes: BTreeMap<&'a str, Shape>,
    /// One of each shape with bulky data, so that equal ones share it, and it stays in the CPU's cache.
    pub distinct: BTreeMap<Digest, Shape>,
    pub files: Files<'a>,
    script_bytes: u64,
}

fn keys_with(own: &'static str) -> Vec<&'static str> {
    table::names(Object::KEYS).chain(OTHER_KEYS).chain([own]).collect()
}

pub(super) fn object_fields(node: Node) -> Result<Fields> {
    node.fields("an object", &OBJECT_KEYS)
}

pub(super) fn set_fields(node: Node) -> Result<Fields> {
    node.fields("`set`", &SET_KEYS)
}

impl<'a> Reader<'a> {
    pub fn with_files(files: Files<'a>) -> Self {
        Self { files, ..Self::default() }
    }

    pub fn warn(&mut self, fault: Fault) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(fault);
        }
    }

    /// The property under this key, if it is one that stands for exactly one.
    pub fn property(&mut self, node: Node) -> Result<Option<Property>> {
        Ok(match (node.key, Object::KEYS.iter().find(|key| key.name == node.key)) {
            ("shape", _) => Some(Property::Shape(self.shape(node)?)),
            ("script", _) => Some(Property::Script(node.present().map(|node| self.script(node)).transpose()?)),
            (_, Some(key)) => Property::from_datum(key.name, self.datum(node, key.form)?),
            (_, None) => None,
        })
    }

    /// Three angles or a quaternion. A unit quaternion keeps its bits, so that a saved world loads exactly.
    pub fn rotation(&mut self, node: Node) -> Result<Quat> {
        const WANTED: &str = "three angles in degrees or a quaternion [x, y, z, w]";
        if node.items(WANTED)?.len() == 3 {
            return Ok(Quat::from_euler(node.vector()?));
        }
        let [x, y, z, w] = node.numbers(WANTED)?;
        let given = Quat::from_xyzw(x, y, z, w);
        if given.is_unit() {
            return Ok(given);
        }
        let unit = given.normalize();
        let unit =
            unit.ok_or_else(|| node.fault("a quaternion cannot be all zeros").help("no turn is [0, 0, 0, 1]"))?;
        if (x * x + y * y + z * z + w * w - Fx::ONE).abs() > fx!(0.05) {
            self.warn(
                node.fault("this quaternion is far from length 1, and was scaled to it")
                    .help("four numbers are a quaternion [x, y, z, w], not an axis and an angle; three are degrees"),
            );
        }
        Ok(unit)
    }

    fn script(&mut self, node: Node) -> Result<String> {
        let source = match node.value {
            Json::StringLit(text) => text.value.to_string(),
            Json::Object(_) => {
                self.script_file(node.fields("a script", &["file"])?.required("file", r#""door.lua""#)?)?
            }
            _ => return Err(node.mismatch(r#"source text or { "file": PATH }"#)),
        };
        self.script_bytes += source.len() as u64;
        if self.script_bytes > files::MAX_BYTES {
            return Err(node.fault(format!("the scripts add up to more than {} MiB", files::MAX_BYTES >> 20)));
        }
        Ok(source)
    }

    fn script_file(&mut self, node: Node) -> Result<String> {
        let text = text::script(&self.files.find(node, &files::LUA)?).map_err(|error| node.fault(error.to_string()))?;
        // Git changes line ends on checkout, and the source is part of the world's hash.
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }
}

/// The kind that `dynamic` and `kinematic` ask for, of an object that is now `current`.
pub(super) fn kind(fields: Fields, current: BodyKind) -> Result<BodyKind> {
    Ok(match (fields.optional("dynamic", Node::flag)?, fields.optional("kinematic", Node::flag)?, current) {
        (Some(true), Some(true), _) => {
            let node = fields.get("kinematic").unwrap_or(fields.node);
            return Err(node.fault("an object cannot be both `dynamic` and `kinematic`").help("remove one of them"));
        }
        (Some(true), ..) => BodyKind::Dynamic,
        (_, Some(true), _) => BodyKind::Kinematic,
        (Some(false), _, BodyKind::Dynamic) | (_, Some(false), BodyKind::Kinematic) => BodyKind::Static,
        _ => current,
    })
}

/// The entries of `data`, with `None` for each `null`.
pub(super) fn data(fields: Fields) -> Result<Vec<(String, Option<Value>)>> {
    let Some(map) = fields.optional("data", Node::map)? else { return Ok(Vec::new()) };
    let value = |node: Node| match node.value {
        Json::BooleanLit(flag) => Ok(Some(Value::Bool(flag.value))),
        Json::NumberLit(_) => Ok(Some(Value::Number(node.number()?))),
        Json::StringLit(text) => Ok(Some(Value::Text(text.value.to_string()))),
        Json::Array(_) => Ok(Some(Value::Vector(node.vector()?))),
        Json::NullKeyword(_) => Ok(None),
        Json::Object(_) => Err(node.mismatch("true, false, a number, a vector or text")),
    };
    map.iter().map(|node| Ok((node.key.into(), value(node)?))).collect()
}
