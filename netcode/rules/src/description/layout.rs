//! The layout of a type's bytes, as far as its values have shown it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bytes::{Malformed, Reader, decode_variant, encode, put_sized, put_varint, require};

/// Nothing that lies deeper is described, which bounds every recursion over a layout.
pub(super) const MAX_DEPTH: u32 = 100;

// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    #[default]
    Unseen,
    /// It cannot be read: its values had different layouts, or it lies too deep.
    Opaque,
    Unit,
    Bool,
    U8,
    I8,
    Unsigned,
    Signed,
    Fx,
    F32,
    F64,
    Text,
    Bytes,
    /// Part 0 is what it holds.
    Option,
    List,
    /// Parts 0 and 1 are its keys and its values.
    Map,
    /// With its length.
    Tuple(u32),
    Struct(u32),
    /// Its parts are the variants that have been seen, by their tags.
    Enum,
}

const KINDS: u64 = 19;

pub(super) type Name = Cow<'static, str>;

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub kind: Kind,
    pub parts: BTreeMap<u32, (Name, Layout)>,
    /// Whether its kind has been written as it is now.
    is_written: bool,
}

impl Layout {
    pub fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn with(mut self, number: u32, name: impl Into<Name>, part: Self) -> Self {
        self.merge_part(number, name.into(), part);
        self
    }

    pub fn merge(&mut self, other: Self) {
        match (self.kind, other.kind) {
            (Kind::Opaque, _) | (_, Kind::Unseen) => {}
            (Kind::Unseen, _) => *self = other,
            (ours, theirs) if ours != theirs => *self = Self::of(Kind::Opaque),
            _ => other.parts.into_iter().for_each(|(number, (name, part))| self.merge_part(number, name, part)),
        }
    }

    pub fn merge_part(&mut self, number: u32, name: Name, part: Self) {
        let (known, layout) = self.parts.entry(number).or_insert_with(|| (name.clone(), Self::default()));
        if *known == name { layout.merge(part) } else { *self = Self::of(Kind::Opaque) }
    }

    /// Whether merging `other` would add nothing.
    pub fn covers(&self, other: &Self) -> bool {
        let has = |(number, (name, part)): (&u32, &(Name, Self))| {
            self.parts.get(number).is_some_and(|(known, layout)| known == name && layout.covers(part))
        };
        self.kind == other.kind && other.parts.iter().all(has)
    }

    /// Whether a part of the same name is an `Fx` in one and another number in the other. `serde` would take the bits of one for
    /// the value of the other.
    pub fn confuses_fx(&self, new: &Self) -> bool {
        let is_number =
            |kind| matches!(kind, Kind::U8 | Kind::I8 | Kind::Unsigned | Kind::Signed | Kind::F32 | Kind::F64);
        let mut pairs = self.parts.iter().flat_map(|old| new.parts.iter().map(move |new| (old, new)));
        match (self.kind, new.kind) {
            (Kind::Fx, other) | (other, Kind::Fx) if is_number(other) => true,
            (old, Kind::Option) if old != Kind::Option => new.parts.values().any(|(_, new)| self.confuses_fx(new)),
            (Kind::Struct(_) | Kind::Enum, _) => {
                pairs.any(|((_, old), (_, new))| old.0 == new.0 && old.1.confuses_fx(&new.1))
            }
            (old_kind, new_kind) => pairs.any(|((at, old), (place, new))| {
                (at == place || [old_kind, new_kind].contains(&Kind::List)) && old.1.confuses_fx(&new.1)
            }),
        }
    }

    pub fn has_news(&self) -> bool {
        !self.is_written && self.kind != Kind::Unseen || self.parts.values().any(|(_, part)| part.has_news())
    }

    /// Leaves out the parts that have no news, since a reader merges.
    pub fn write_news(&mut self, out: &mut Vec<u8>) {
        let news = Vec::from_iter(self.parts.iter_mut().filter(|(_, (_, part))| part.has_news()));
        put_sized(out, &encode(&self.kind));
        put_varint(out, news.len() as u64);
        for (number, (name, part)) in news {
            out.extend(encode(&(number, &**name)));
            part.write_news(out);
        }
        self.is_written = true;
    }

    pub fn read(reader: &mut Reader<'_>, depth: u32) -> Result<Self, Malformed> {
        require(depth <= MAX_DEPTH, "its description of the game's types is too deep")?;
        let mut layout = Self::of(decode_variant(reader.sized()?, KINDS)?.unwrap_or(Kind::Opaque));
        for _ in 0..reader.varint()? {
            let (number, name): (u32, String) = reader.value()?;
            layout.parts.insert(number, (name.into(), Self::read(reader, depth + 1)?));
        }
        Ok(layout)
    }
}
