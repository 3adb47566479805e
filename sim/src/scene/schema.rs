//! The JSON Schema of scene files. What the tables declare is filled into `schema.json`, which has the rest.

use std::format;
use std::prelude::rust_2024::*;

use super::table::json;
use super::write::{Map, Text, list};
use crate::table::{Datum, Form, Key, Range, Typed};
use crate::{Fx, Object, Settings};

/// The JSON Schema of scene files, for an editor to check and complete them with.
pub fn schema() -> String {
    // A script can also be a file.
    let keys = Object::KEYS.iter().filter(|key| !matches!(key.form, Form::Hidden) && key.name != "script");
    let lines = Vec::from_iter(keys.map(|key| format!("{}: {}", Text(key.name), entry(key))));
    include_str!("schema.json")
        .replace(r#""PROPERTIES": true"#, &lines.join(",\n        "))
        .replace(r#""SETTINGS""#, &rules(Map::default(), Settings::FORM, &Range::ANY, false).to_string())
}

fn entry(key: &Key) -> Map {
    let mut words = key.doc.trim().to_string();
    if let Form::Rotation = key.form {
        words += " Degrees about the fixed axes Z, then X, then Y, as [x, y, z]; or a quaternion [x, y, z, w].";
    }
    let remarks = Vec::from_iter([key.unit, key.range.rule].into_iter().filter(|remark| !remark.is_empty()));
    if !remarks.is_empty() {
        words += &format!(" ({})", remarks.join("; "));
    }
    let default = Some((key.default)()).filter(|default| *default != Datum::Nothing);
    rules(Map::default().with("description", Text(&words)), key.form, &key.range, false)
        .maybe("default", default.as_ref().map(json))
}

fn rules(map: Map, form: Form, range: &Range, may_be_null: bool) -> Map {
    let of_type = |map: Map, name| match may_be_null {
        true => map.with("type", list([Text(name), Text("null")])),
        false => map.with("type", Text(name)),
    };
    let bounded = |map: Map| match range.least {
        Some(least) if least == Fx::EPSILON => map.with("exclusiveMinimum", 0).maybe("maximum", range.most),
        least => map.maybe("minimum", least).maybe("maximum", range.most),
    };
    let number = || Map::default().with("type", Text("number"));
    let numbers = |map: Map, most| of_type(map, "array").with("minItems", 3).with("maxItems", most);
    match form {
        Form::Flag => of_type(map, "boolean"),
        Form::Whole if range.most.is_some() => bounded(of_type(map, "integer")),
        Form::Whole => of_type(map, "integer").with("minimum", 0).with("maximum", u32::MAX),
        Form::Number => bounded(of_type(map, "number")),
        Form::Text => of_type(map, "string"),
        Form::Vector => numbers(map, 3).with("items", if range.is_box { bounded(number()) } else { number() }),
        Form::Rotation => numbers(map, 4).with("items", number()),
        Form::Axes => map.with("$ref", Text("#/$defs/axes")),
        Form::Optional(&inner) => rules(map, inner, range, true),
        Form::Record(keys) => {
            let entries = keys.iter().fold(Map::default(), |map, key| map.with(key.name, entry(key)));
            of_type(map, "object").with("additionalProperties", false).with("properties", entries)
        }
        Form::List(&inner) => of_type(map, "array")
            .maybe("maxItems", range.most)
            .with("items", rules(Map::default(), inner, &Range::ANY, false)),
        Form::Hidden => map,
    }
}
