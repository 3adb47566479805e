//! The C library's `properties.rs`, from the table of properties.

use heck::{ToSnakeCase, ToUpperCamelCase};
use lockjoint_sim::table::{Form, Key, Typed};
use lockjoint_sim::{Material, Object, Settings};

const HEAD: &str = "//! Generated from the table of properties by `engines/c/check generate`.

use std::ffi::c_char;

use lockjoint_sim::table::Datum;
use lockjoint_sim::{self as sim, Fx};

use crate::math::{Quat, Vec3};
use crate::object::{self, ObjectId};
use crate::pointer::{Given, In, Maybe, Out, Raw};
use crate::row::{Axes, BodyKind, Optional, Row, fields_of, list_from_datum, list_to_datum};
use crate::shape::ShapeId;
use crate::status::{Result, Status};
use crate::world::WorldId;
";

fn each(keys: &[Key], line: impl Fn(&Key) -> String) -> String {
    keys.iter().map(line).collect()
}

/// A record's type is named after its key, and that of a list's items after the singular.
fn type_of(name: &str, form: &Form) -> String {
    match form {
        Form::Flag => "bool".into(),
        Form::Whole => "u32".into(),
        Form::Number => "Fx".into(),
        Form::Text | Form::Optional(Form::Text) => "Maybe<c_char>".into(),
        Form::Vector => "Vec3".into(),
        Form::Rotation => "Quat".into(),
        Form::Axes => "Axes".into(),
        Form::Optional(inner) => format!("Optional<{}>", type_of(name, inner)),
        Form::Record(_) => name.to_upper_camel_case(),
        Form::List(item) => format!("In<{}>", type_of(name.trim_end_matches('s'), item)),
        Form::Hidden if name == "kind" => "Raw<BodyKind>".into(),
        Form::Hidden => panic!("`{name}` has no form, so it needs a type written for it"),
    }
}

fn doc(key: &Key) -> String {
    let text = key.doc.trim().replace("[`", "`").replace("`]", "`");
    if key.unit.is_empty() { text } else { format!("{text} Unit: {}.", key.unit) }
}

fn is_list(key: &Key) -> bool {
    matches!(key.form, Form::List(_))
}

fn field(key @ Key { name, form, .. }: &Key) -> String {
    let count = if is_list(key) { format!("    pub {name}_count: usize,\n") } else { String::new() };
    format!("    /// {}\n    pub {name}: {},\n{count}", doc(key), type_of(name, form))
}

/// The structs that a form needs.
fn records(name: &str, about: &str, form: &Form) -> String {
    let keys = match form {
        Form::Optional(inner) => return records(name, about, inner),
        Form::List(item) => return records(name.trim_end_matches('s'), &format!("One of the {name}."), item),
        Form::Record(keys) => keys,
        _ => return String::new(),
    };
    let (inner, record, snake) =
        (each(keys, |key| records(key.name, &doc(key), &key.form)), name.to_upper_camel_case(), name.to_snake_case());
    let fields = each(keys, field);
    let data = each(keys, |key @ Key { name, .. }| match is_list(key) {
        true => format!("            (\"{name}\", list_to_datum(&self.{name}, self.{name}_count, \"{name}\")?),\n"),
        false => format!("            (\"{name}\", self.{name}.to_datum(\"{name}\")?),\n"),
    });
    let reads = each(keys, |key @ Key { name, .. }| match is_list(key) {
        true => format!("        let ({name}, {name}_count) = list_from_datum(next(), given);\n"),
        false => format!("        let {name} = Row::from_datum(next(), given);\n"),
    });
    let names =
        each(keys, |key| if is_list(key) { format!("{0}, {0}_count, ", key.name) } else { format!("{}, ", key.name) });
    format!(
        r#"{inner}
/// {about}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct {record} {{
{fields}}}

impl Row for {record} {{
    fn to_datum(&self, _: &str) -> Result<Datum> {{
        Ok(Datum::Record(vec![
{data}        ]))
    }}

    fn from_datum(datum: Datum, given: &mut Given) -> Self {{
        let mut next = fields_of::<sim::{record}>(datum);
{reads}        Self {{ {names}}}
    }}
}}

/// The default {snake}.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_{snake}() -> {record} {{
    Row::from_datum(Datum::Nothing, &mut Given::default())
}}
"#
    )
}

fn definition(keys: &[Key]) -> String {
    let fields = each(keys, field);
    let sets = each(keys, |Key { name, .. }| format!("        object.set(self.{name}.to_property(\"{name}\")?);\n"));
    let gets = each(keys, |Key { name, .. }| {
        format!("            {name}: Row::from_datum(object.datum(\"{name}\"), given),\n")
    });
    format!(
        r#"
/// What an object is spawned from. Its joints and its data are set afterwards.
#[repr(C)]
pub struct ObjectDef {{
    /// Its geometry.
    pub shape: ShapeId,
{fields}}}

impl ObjectDef {{
    pub fn to_object(&self) -> Result<sim::Object> {{
        let mut object = sim::Object::new(self.shape.get()?);
{sets}        Ok(object)
    }}

    pub fn from_object(object: &sim::Object, shape: ShapeId, given: &mut Given) -> Self {{
        Self {{
            shape,
{gets}        }}
    }}
}}

/// A static object at the origin. It needs a shape.
#[unsafe(no_mangle)]
pub extern "C" fn lj_default_object_def() -> ObjectDef {{
    ObjectDef::from_object(&sim::Object::new(sim::Shape::sphere(Fx::ONE)), ShapeId {{ bits: 0 }}, &mut Given::default())
}}
"#
    )
}

fn accessors(key @ Key { name, form, .. }: &Key) -> String {
    let (doc, row) = (doc(key), type_of(name, form));
    format!(
        r#"
/// Reads an object's `{name}`. {doc}
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_get_{name}(world: WorldId, object: ObjectId, out: Out<{row}>) -> Status {{
    object::get(world, object, "{name}", out)
}}

/// Sets an object's `{name}`. {doc}
#[unsafe(no_mangle)]
pub extern "C" fn lj_object_set_{name}(world: WorldId, object: ObjectId, value: {row}) -> Status {{
    object::set(world, object, "{name}", &value)
}}
"#
    )
}

pub fn source() -> String {
    [
        HEAD.into(),
        records("settings", "What holds for a whole world.", &Settings::FORM),
        records("material", "What a piece of a shape has in place of its object's own properties.", &Material::FORM),
        each(Object::KEYS, |key| records(key.name, &doc(key), &key.form)),
        definition(Object::KEYS),
        each(Object::KEYS, accessors),
    ]
    .concat()
}
