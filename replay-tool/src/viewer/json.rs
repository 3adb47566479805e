//! JSON as it stands in the page.

use serde::Serialize;

/// No `<` is left in it to end its element or open a comment.
pub fn embedded(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}

/// The bytes that a value takes in the page.
pub fn size(value: &impl Serialize) -> usize {
    embedded(value).map_or(0, |text| text.len())
}
