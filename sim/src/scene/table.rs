//! The values of a table's rows, read from a scene file and written to one.

use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::Result;
use super::json::Node;
use super::object::Reader;
use super::write::{Map, Text, list, quaternion, vector};
use crate::table::{Datum, Form, Key};

/// The names that a file may use.
pub(super) fn names(keys: &'static [Key]) -> impl Iterator<Item = &'static str> {
    keys.iter().filter(|key| !matches!(key.form, Form::Hidden)).map(|key| key.name)
}

impl Reader<'_> {
    pub fn datum(&mut self, node: Node, form: Form) -> Result<Datum> {
        Ok(match form {
            Form::Flag => Datum::Flag(node.flag()?),
            Form::Whole => Datum::Whole(node.integer()?),
            Form::Number => Datum::Number(node.number()?),
            Form::Text => Datum::Text(node.text()?.into()),
            Form::Vector => Datum::Vector(node.vector()?),
            Form::Rotation => Datum::Rotation(self.rotation(node)?),
            Form::Axes => Datum::Axes(axes(node)?),
            Form::Optional(&inner) => node.present().map_or(Ok(Datum::Nothing), |node| self.datum(node, inner))?,
            Form::Record(keys) => {
                let fields = node.fields(&format!("`{}`", node.key), &Vec::from_iter(names(keys)))?;
                let field = |key: &Key| {
                    let given = fields.optional(key.name, |node| self.datum(node, key.form))?;
                    Ok((key.name, given.unwrap_or_else(key.default)))
                };
                Datum::Record(keys.iter().map(field).collect::<Result<_>>()?)
            }
            Form::List(&inner) => {
                Datum::List(node.items("a list")?.map(|item| self.datum(item, inner)).collect::<Result<_>>()?)
            }
            Form::Hidden => Datum::Nothing,
        })
    }
}

/// Some of the letters x, y and z.
fn axes(node: Node) -> Result<[bool; 3]> {
    let letters =
        node.text().map(str::to_lowercase).ok().filter(|text| text.chars().all(|letter| "xyz".contains(letter)));
    let letters = letters.ok_or_else(|| node.mismatch(r#"the letters of some axes, such as "xz""#))?;
    Ok(['x', 'y', 'z'].map(|axis| letters.contains(axis)))
}

/// A record is written whole, but for what it does not have.
pub(super) fn json(datum: &Datum) -> String {
    match datum {
        Datum::Nothing => "null".into(),
        Datum::Flag(flag) => flag.to_string(),
        Datum::Whole(number) => number.to_string(),
        Datum::Number(number) => number.to_string(),
        Datum::Text(text) => Text(text).to_string(),
        Datum::Vector(value) => vector(*value),
        Datum::Rotation(rotation) => quaternion(*rotation),
        Datum::Axes(chosen) => {
            Text(&"xyz".chars().zip(chosen).filter_map(|(letter, chosen)| chosen.then_some(letter)).collect::<String>())
                .to_string()
        }
        Datum::List(items) => list(items.iter().map(json)).to_string(),
        Datum::Record(fields) => {
            let present = fields.iter().filter(|(_, value)| *value != Datum::Nothing);
            present.fold(Map::default(), |map, (name, value)| map.with(name, json(value))).to_string()
        }
    }
}
