//! The fields in which two states of a game differ.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;

/// A field of the game's own state that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldChange {
    /// Its path, such as `game.scores[2]`.
    pub field: String,
    /// Its value on one side, as JSON. `None` if it is not there.
    pub a: Option<String>,
    /// Its value on the other.
    pub b: Option<String>,
}

/// Each side is a state's bytes, and its JSON if it has any. If one has none, the bytes are the one field.
pub fn field_changes([(a, a_json), (b, b_json)]: [(&[u8], Option<String>); 2]) -> Vec<FieldChange> {
    let mut found = Vec::new();
    let [a_json, b_json] = a_json.zip(b_json).map_or_else(|| [a, b].map(|bytes| format!("{bytes:02x?}")), Into::into);
    if a != b {
        compare("game".into(), [Some(&a_json), Some(&b_json)], &mut found);
    }
    found
}

/// The values stay text, since a float would lose the last digits of an `Fx`.
fn compare(field: String, sides: [Option<&str>; 2], found: &mut Vec<FieldChange>) {
    if sides[0] == sides[1] {
        return;
    }
    let lists = sides.map(|json| serde_json::from_str::<Vec<&RawValue>>(json?).ok());
    let maps = sides.map(|json| serde_json::from_str::<BTreeMap<String, &RawValue>>(json?).ok());
    match (lists, maps) {
        ([Some(a), Some(b)], _) => (0..a.len().max(b.len())).for_each(|at| {
            compare(format!("{field}[{at}]"), [&a, &b].map(|list| list.get(at).map(|it| it.get())), found)
        }),
        // Two variants of an enum are one difference.
        (_, [Some(a), Some(b)]) if a.len() != 1 || b.len() != 1 || a.keys().eq(b.keys()) => {
            for key in BTreeSet::from_iter(a.keys().chain(b.keys())) {
                compare(format!("{field}.{key}"), [&a, &b].map(|map| map.get(key).map(|it| it.get())), found);
            }
        }
        _ => found.push(FieldChange { field, a: sides[0].map(String::from), b: sides[1].map(String::from) }),
    }
}
