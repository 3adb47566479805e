//! What snapshots and replays share in storing values. It is public only for `lockjoint-netcode`.
//!
//! Format 2 stores a value as the `postcard` bytes of its `Serialize`. Games keep the same bytes in their own state,
//! config and commands, where nothing can convert them, so a type's bytes may gain new forms but never lose one:
//!
//! | To add | Do this | An older reader |
//! |---|---|---|
//! | A kind of edit, property, shape, joint or drive | Put its variant last | says "newer" |
//! | A field to an object, joint, touch or the settings | Put its tag last | says "newer", unless it is at its default |
//! | A field to a variant, or to a motor | Write values that use it under a new tag | says "newer" |
//! | A part to a file | Give it a new [section](Sections) | skips it if it is [`OPTIONAL`], or else says "newer" |

pub mod format1;
mod sections;

use serde::Deserialize;

pub use self::sections::{OPTIONAL, Sections, put_bytes, put_value};
pub use crate::snapshot::shapes::Deltas;

/// Why bytes with a sound checksum could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// They hold a tag or a required section that this release does not know, or a shape that it cannot build.
    Newer,
    /// They end too soon or too late, or break a rule that every release has.
    Damaged,
}

/// Reads a value that fills `bytes`.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Unreadable> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        // `postcard` has its own error for each flaw in the bytes. This one is a type refusing what they say.
        Err(postcard::Error::SerdeDeCustom) => Err(Unreadable::Newer),
        _ => Err(Unreadable::Damaged),
    }
}
