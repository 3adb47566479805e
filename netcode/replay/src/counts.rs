//! Limits on the lists that are far larger in memory than stored. Recorder and reader both keep to them.

use lockjoint_rules::bytes::Reader;

use super::error::TooLarge;

/// Five for each object of a full world.
const MAX_EDITS: u64 = 1_000_000;
const MAX_METADATA: u64 = 65_536;

/// Gives back a tick's stored edits, unless the length that they open with is too great.
pub(crate) fn require_few_edits(list: &[u8]) -> Result<&[u8], TooLarge> {
    require_count(list, MAX_EDITS, "a tick may have at most 1,000,000 edits")
}

/// The same for the header's stored metadata.
pub(crate) fn require_few_notes(list: &[u8]) -> Result<&[u8], TooLarge> {
    require_count(list, MAX_METADATA, "its metadata may have at most 65,536 entries")
}

fn require_count<'a>(list: &'a [u8], most: u64, limit: &'static str) -> Result<&'a [u8], TooLarge> {
    if Reader(list).varint().is_ok_and(|count| count > most) { Err(TooLarge(limit)) } else { Ok(list) }
}
