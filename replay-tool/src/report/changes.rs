//! The properties in which two states differ.

use console::truncate_str;
use lockjoint_netcode::replay::FieldChange;
use lockjoint_sim::{Difference, Value};
use serde::Serialize;

use super::table::MAX_CELL_WIDTH;
use super::{Exact, Table};
use crate::console::printable;

/// A table lists this many differences. JSON has them all.
const LISTED: usize = 20;
/// Two long values are shown from this many characters before the first that differs.
const LEAD_CHARS: usize = 24;

#[derive(Serialize)]
pub struct Change<'a> {
    id: Option<u64>,
    name: Option<&'a str>,
    property: &'a str,
    a: Option<Plain>,
    b: Option<Plain>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Plain {
    Bool(bool),
    Number(Exact),
    Vector([Exact; 3]),
    Text(String),
}

fn plain(value: &Value) -> Plain {
    match value {
        Value::Bool(flag) => Plain::Bool(*flag),
        Value::Number(number) => Plain::Number(Exact(*number)),
        Value::Vector(vector) => Plain::Vector(vector.to_array().map(Exact)),
        Value::Text(text) => Plain::Text(text.clone()),
        other => Plain::Text(format!("{other:?}")),
    }
}

pub fn json(differences: &[Difference]) -> Vec<Change<'_>> {
    let changes = differences.iter().map(|difference| Change {
        id: difference.id.map(|id| id.get()),
        name: difference.name.as_deref(),
        property: &difference.property,
        a: difference.a.as_ref().map(plain),
        b: difference.b.as_ref().map(plain),
    });
    changes.collect()
}

/// A table with a column of values under each of `sides`. Empty if nothing differs.
pub fn text(differences: &[Difference], sides: [&str; 2]) -> String {
    let shown = |value: &Option<Value>| {
        value.as_ref().and_then(|value| serde_json::to_string(&plain(value)).ok()).unwrap_or_else(|| "none".into())
    };
    let mut table = Table::new(["object", "property", sides[0], sides[1], ""]);
    for difference in differences.iter().take(LISTED) {
        let [a, b] = where_they_part([shown(&difference.a), shown(&difference.b)]);
        table.row([object(difference), difference.property.clone(), a, b, gap(difference)]);
    }
    listed(&table, differences.len())
}

pub fn object(difference: &Difference) -> String {
    match (difference.id, &difference.name) {
        (Some(id), Some(name)) => format!("{name} (id {id})"),
        (Some(id), None) => format!("id {id}"),
        (None, _) => "the world".into(),
    }
}

#[derive(Serialize)]
pub struct GameChange<'a> {
    field: &'a str,
    a: Option<&'a str>,
    b: Option<&'a str>,
}

pub fn game_json(changes: &[FieldChange]) -> Vec<GameChange<'_>> {
    changes.iter().map(|each| GameChange { field: &each.field, a: each.a.as_deref(), b: each.b.as_deref() }).collect()
}

/// The table of [`text`], and a line for each field of the game's own state.
pub fn with_game(differences: &[Difference], fields: &[FieldChange], sides: [&str; 2]) -> String {
    let lines = fields.iter().take(LISTED).map(|change| format!("\n  {}", printable(field(change))));
    let game = format!("  in the game's state, {} ≠ {}:{}", sides[0], sides[1], String::from_iter(lines));
    [text(differences, sides), listed(&game, fields.len())].join("\n").trim_matches('\n').into()
}

/// `game.players[2].score: 3 ≠ 4`
pub fn field(FieldChange { field, a, b, .. }: &FieldChange) -> String {
    let [a, b] = where_they_part([a, b].map(|value| value.clone().unwrap_or_else(|| "none".into())));
    let [field, a, b] = [field, &a, &b].map(|text| truncate_str(text, MAX_CELL_WIDTH, "..."));
    format!("{field}: {a} ≠ {b}")
}

/// A table cuts the end off a long value, which would leave two that begin alike looking the same.
fn where_they_part(values: [String; 2]) -> [String; 2] {
    let shared = values[0].chars().zip(values[1].chars()).take_while(|(a, b)| a == b).count();
    if shared <= LEAD_CHARS || values.iter().all(|value| value.len() <= MAX_CELL_WIDTH) {
        return values;
    }
    values.map(|value| "...".chars().chain(value.chars().skip(shared - LEAD_CHARS)).collect::<String>())
}

fn listed(table: &impl std::fmt::Display, rows: usize) -> String {
    match rows {
        0 => String::new(),
        1..=LISTED => table.to_string(),
        all => format!("{table}\n  and {} more; --json lists them all", all - LISTED),
    }
}

/// Two decimals that are a few bits apart look alike, so say how far apart they are.
fn gap(difference: &Difference) -> String {
    match (&difference.a, &difference.b) {
        (Some(Value::Number(a)), Some(Value::Number(b))) if a.to_bits().abs_diff(b.to_bits()) < 1000 => {
            format!("{} apart", super::count(a.to_bits().abs_diff(b.to_bits()), "least bit"))
        }
        _ => String::new(),
    }
}
