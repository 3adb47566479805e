//! The parts of a file or a record, each a kind byte, a varint length and that many bytes, in order of number.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Unreadable, decode};
use crate::hash::encode;

/// A reader skips a kind with this bit that it does not know. The other seven bits are the section's number.
pub const OPTIONAL: u8 = 0x80;

/// Appends a section, unless it is empty.
pub fn put_bytes(out: &mut Vec<u8>, kind: u8, bytes: &[u8]) {
    if !bytes.is_empty() {
        *out = encode(&(kind, bytes.len()), core::mem::take(out));
        out.extend_from_slice(bytes);
    }
}

/// Appends a section that holds `value`, unless that is the one byte 0, as an empty list and `None` are.
pub fn put_value<T: Serialize + ?Sized>(out: &mut Vec<u8>, kind: u8, value: &T) {
    let bytes = encode(value, Vec::new());
    if bytes != [0] {
        put_bytes(out, kind, &bytes);
    }
}

/// Sections that have been read.
#[derive(Debug)]
pub struct Sections<'a>(Vec<(u8, &'a [u8])>);

impl<'a> Sections<'a> {
    /// Splits all of `bytes`, for a reader that knows the required kinds below `first_unknown`.
    pub fn read(mut bytes: &'a [u8], first_unknown: u8) -> Result<Self, Unreadable> {
        let mut sections = Vec::new();
        while !bytes.is_empty() {
            let section;
            (section, bytes) = postcard::take_from_bytes::<(u8, &[u8])>(bytes).map_err(|_| Unreadable::Damaged)?;
            sections.push(section);
            if sections.last_chunk().is_some_and(|[(a, _), (b, _)]| a & !OPTIONAL >= b & !OPTIONAL) {
                return Err(Unreadable::Damaged);
            }
        }
        let is_newer = sections.iter().any(|(kind, _)| (first_unknown..OPTIONAL).contains(kind));
        if is_newer { Err(Unreadable::Newer) } else { Ok(Self(sections)) }
    }

    /// What [`put_bytes`] was given.
    pub fn bytes(&self, kind: u8) -> &'a [u8] {
        self.0.iter().find(|section| section.0 == kind).map_or(&[], |section| section.1)
    }

    /// What [`put_value`] was given.
    pub fn value<T: Deserialize<'a>>(&self, kind: u8) -> Result<T, Unreadable> {
        decode(Some(self.bytes(kind)).filter(|bytes| !bytes.is_empty()).unwrap_or(&[0]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_values_take_no_bytes_and_read_back() {
        let mut out = Vec::new();
        put_value(&mut out, 1, &Vec::<u32>::new());
        put_value(&mut out, 2, &Some(300_u32));
        put_bytes(&mut out, 3, &[]);
        assert_eq!(out, [2, 3, 1, 0xac, 2]);
        let sections = Sections::read(&out, 4).unwrap();
        assert_eq!((sections.value(1), sections.value(2)), (Ok(Vec::<u32>::new()), Ok(Some(300_u32))));
        assert!(sections.bytes(3).is_empty());
    }

    #[test]
    fn sections_that_repeat_are_out_of_order_or_are_cut_are_damage() {
        for bytes in [&[1, 1, 9, 1, 1, 9][..], &[2, 1, 9, OPTIONAL | 1, 1, 9], &[1, 2, 9], &[1]] {
            assert_eq!(Sections::read(bytes, 4).err(), Some(Unreadable::Damaged), "{bytes:?}");
        }
    }
}
