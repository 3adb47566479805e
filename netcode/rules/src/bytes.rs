//! Writing bytes, and reading them without trusting any length in them.

use lockjoint_sim::stored::{self, Unreadable};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

impl Malformed {
    /// They are sound, and a later release wrote them.
    pub const NEWER: Self = Self("it holds something that only a later version of Lockjoint can read");
}

impl From<Unreadable> for Malformed {
    fn from(unreadable: Unreadable) -> Self {
        match unreadable {
            Unreadable::Newer => Self::NEWER,
            Unreadable::Damaged => Self("a section of it is unreadable"),
        }
    }
}

pub fn require(holds: bool, otherwise: &'static str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed(otherwise)) }
}

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value)
        .unwrap_or_else(|error| panic!("`{}` cannot be written: {error}", std::any::type_name::<T>()))
}

/// Reads a value that fills `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8], otherwise: &'static str) -> Result<T, Malformed> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Malformed(otherwise)),
    }
}

/// The same for one of Lockjoint's own types, in which an unknown tag means [`Malformed::NEWER`].
pub fn decode_tagged<T: DeserializeOwned>(bytes: &[u8], otherwise: &'static str) -> Result<T, Malformed> {
    stored::decode(bytes).map_err(|why| if why == Unreadable::Newer { Malformed::NEWER } else { Malformed(otherwise) })
}

/// Reads an enum that later versions may extend. A variant from `known` on gives `None`, and added fields are ignored.
pub fn decode_variant<T: DeserializeOwned>(bytes: &[u8], known: u64) -> Result<Option<T>, Malformed> {
    if Reader(bytes).varint()? >= known {
        return Ok(None);
    }
    Reader(bytes).value().map(Some)
}

pub fn put_varint(out: &mut Vec<u8>, value: u64) {
    let mut buffer = [0; 10];
    out.extend_from_slice(postcard::to_slice(&value, &mut buffer).expect("ten bytes hold any u64"));
}

pub fn put_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// The bytes that are still to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: u64) -> Result<&'a [u8], Malformed> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.ok_or(Malformed("it ends too soon"))
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, Malformed> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| Malformed("a value in it is unreadable"))?;
        self.0 = rest;
        Ok(value)
    }

    pub fn varint(&mut self) -> Result<u64, Malformed> {
        self.value()
    }

    pub fn word(&mut self) -> Result<u64, Malformed> {
        self.value().map(u64::from_le_bytes)
    }

    pub fn sized(&mut self) -> Result<&'a [u8], Malformed> {
        let count = self.varint()?;
        self.take(count)
    }
}
