//! Named texts over time, such as the fields of a game's state. `page/fields.js` reads them.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::catalogue::Catalogue;
use super::json;
use super::track::Track;

/// What lies deeper in a value is left as one text.
const MAX_DEPTH: usize = 16;
/// The punctuation of a field.
const ENTRY_BYTES: usize = r#"[,""],"#.len();

/// Each text by its path.
pub type Rows = BTreeMap<String, String>;

#[derive(Default)]
pub struct Fields {
    /// Each gives its text's place in the catalogue, counted from 1, or 0 while there is no such field.
    tracks: BTreeMap<String, Track<1>>,
    last: Rows,
}

impl Fields {
    /// Gives what the rows add to the page, beyond the catalogue.
    pub fn set(&mut self, tick: u64, rows: Rows, catalogue: &mut Catalogue) -> usize {
        let gone = self.last.keys().filter(|&path| !rows.contains_key(path)).map(|path| (path, 0));
        let changed = rows.iter().filter(|&(path, text)| self.last.get(path) != Some(text));
        let mut bytes = 0;
        for (path, place) in gone.chain(changed.map(|(path, text)| (path, catalogue.text(text) as i64 + 1))) {
            let track = self.tracks.entry(path.clone()).or_insert_with(|| {
                bytes += ENTRY_BYTES + json::size(path);
                Track::default()
            });
            bytes += track.push(tick, [place]);
        }
        self.last = rows;
        bytes
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.tracks)
    }
}

/// Adds a row for each leaf of a value, under the paths that `diff` prints. Numbers keep their digits.
pub fn flatten(json: &str, path: String, rows: &mut Rows) {
    flatten_within(MAX_DEPTH, json, path, rows);
}

fn flatten_within(depth: usize, json: &str, path: String, rows: &mut Rows) {
    let children: Vec<(String, &RawValue)> = match json.bytes().next().filter(|_| depth > 0) {
        Some(b'{') => {
            let map: BTreeMap<String, _> = serde_json::from_str(json).unwrap_or_default();
            map.into_iter().map(|(key, value)| (format!("{path}.{key}"), value)).collect()
        }
        Some(b'[') => {
            let list: Vec<_> = serde_json::from_str(json).unwrap_or_default();
            list.into_iter().enumerate().map(|(at, value)| (format!("{path}[{at}]"), value)).collect()
        }
        _ => Vec::new(),
    };
    if children.is_empty() {
        rows.insert(path, json.into());
    }
    children.into_iter().for_each(|(path, value)| flatten_within(depth - 1, value.get(), path, rows));
}
