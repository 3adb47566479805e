//! A value that has been read by its layout. It shows as JSON, and any type that fits its names can be made from it.

use std::fmt::{self, Display};

use lockjoint_sim::Fx;
use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::json;

use super::layout::{Kind, Layout};
use crate::bytes::{Malformed, Reader};

const UNDESCRIBED: Malformed = Malformed("its layout is not known");
/// Parts can take no bytes, so a value's size is bounded by this many parts and letters of names for each byte, and in all.
const ROOM_PER_BYTE: usize = 256;
const ROOM: [usize; 2] = [1 << 16, 1 << 24];

pub(super) enum Value<'a> {
    Unit,
    Bool(bool),
    Unsigned(u128),
    Signed(i128),
    Fx(Fx),
    Float(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Option(Option<Box<Self>>),
    List(Vec<Self>),
    /// A map or a struct.
    Map(Vec<(Self, Self)>),
    Variant(&'a str, Box<Self>),
}

struct Reading<'a, 'r> {
    reader: Reader<'a>,
    room: &'r mut usize,
}

impl<'a> Value<'a> {
    pub fn read<'b: 'a>(layout: &'a Layout, reader: &mut Reader<'b>) -> Result<Self, Malformed> {
        let room = &mut reader.0.len().saturating_mul(ROOM_PER_BYTE).clamp(ROOM[0], ROOM[1]);
        let mut reading = Reading { reader: Reader(reader.0), room };
        let value = reading.value(layout)?;
        reader.0 = &reader.0[reader.0.len() - reading.reader.0.len()..];
        Ok(value)
    }
}

impl<'a> Reading<'a, '_> {
    fn part(&mut self, layout: &'a Layout, number: u32) -> Result<(&'a str, Value<'a>), Malformed> {
        let (name, part) = layout.parts.get(&number).ok_or(UNDESCRIBED)?;
        *self.room = self.room.checked_sub(1 + name.len()).ok_or(UNDESCRIBED)?;
        Ok((name, self.value(part)?))
    }

    fn value(&mut self, layout: &'a Layout) -> Result<Value<'a>, Malformed> {
        let unnamed = |this: &mut Self, number| this.part(layout, number).map(|(_, value)| value);
        let reader = &mut self.reader;
        Ok(match layout.kind {
            Kind::Unseen | Kind::Opaque => return Err(UNDESCRIBED),
            Kind::Unit => Value::Unit,
            Kind::Bool => Value::Bool(reader.value()?),
            Kind::U8 => Value::Unsigned(reader.value::<u8>()?.into()),
            Kind::I8 => Value::Signed(reader.value::<i8>()?.into()),
            Kind::Unsigned => Value::Unsigned(reader.value()?),
            Kind::Signed => Value::Signed(reader.value()?),
            Kind::Fx => Value::Fx(reader.value()?),
            Kind::F32 => Value::Float(reader.value::<f32>()?.into()),
            Kind::F64 => Value::Float(reader.value()?),
            Kind::Text => Value::Text(str::from_utf8(reader.sized()?).or(Err(UNDESCRIBED))?),
            Kind::Bytes => Value::Bytes(reader.sized()?),
            Kind::Option => Value::Option(reader.value::<bool>()?.then(|| unnamed(self, 0).map(Box::new)).transpose()?),
            Kind::List => Value::List((0..reader.varint()?).map(|_| unnamed(self, 0)).collect::<Result<_, _>>()?),
            Kind::Tuple(length) => Value::List((0..length).map(|at| unnamed(self, at)).collect::<Result<_, _>>()?),
            Kind::Map => {
                let entries = (0..reader.varint()?).map(|_| Ok((unnamed(self, 0)?, unnamed(self, 1)?)));
                Value::Map(entries.collect::<Result<_, Malformed>>()?)
            }
            Kind::Struct(length) => {
                let field = |at| self.part(layout, at).map(|(name, value)| (Value::Text(name), value));
                Value::Map((0..length).map(field).collect::<Result<_, _>>()?)
            }
            Kind::Enum => {
                let tag = reader.value()?;
                self.part(layout, tag).map(|(name, value)| Value::Variant(name, Box::new(value)))?
            }
        })
    }
}

/// As JSON, with an `Fx` as its exact decimal.
impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |at: usize| if at > 0 { "," } else { "" };
        match self {
            Self::Unit | Self::Option(None) => f.write_str("null"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Unsigned(number) => number.fmt(f),
            Self::Signed(number) => number.fmt(f),
            Self::Fx(number) => number.fmt(f),
            Self::Float(number) => json!(number).fmt(f),
            Self::Text(text) => json!(text).fmt(f),
            Self::Bytes(bytes) => json!(bytes).fmt(f),
            Self::Option(Some(value)) => value.fmt(f),
            Self::Variant(name, value) if matches!(**value, Self::Unit) => json!(name).fmt(f),
            Self::Variant(name, value) => write!(f, "{{{}:{value}}}", json!(name)),
            Self::List(items) => {
                f.write_str("[")?;
                items.iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", comma(at)))?;
                f.write_str("]")
            }
            Self::Map(entries) => {
                f.write_str("{")?;
                for (at, (key, value)) in entries.iter().enumerate() {
                    // A key must be text. Dropping the quotes in one that is not keeps keys within keys from doubling their escapes.
                    let key = if let Self::Text(key) = key {
                        json!(key)
                    } else {
                        json!(key.to_string().replace(['"', '\\'], ""))
                    };
                    write!(f, "{}{key}:{value}", comma(at))?;
                }
                f.write_str("}")
            }
        }
    }
}

impl<'a> IntoDeserializer<'a> for Value<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Value<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Unit => visitor.visit_unit(),
            Self::Bool(flag) => visitor.visit_bool(flag),
            Self::Unsigned(number) => match number.try_into() {
                Ok(narrow) => visitor.visit_u64(narrow),
                Err(_) => visitor.visit_u128(number),
            },
            Self::Signed(number) => match number.try_into() {
                Ok(narrow) => visitor.visit_i64(narrow),
                Err(_) => visitor.visit_i128(number),
            },
            Self::Fx(number) => visitor.visit_i64(number.to_bits()),
            Self::Float(number) => visitor.visit_f64(number),
            Self::Text(text) => visitor.visit_borrowed_str(text),
            Self::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Self::Option(None) => visitor.visit_none(),
            Self::Option(Some(value)) => visitor.visit_some(*value),
            Self::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Map(entries) => MapDeserializer::new(entries.into_iter()).deserialize_any(visitor),
            Self::Variant(name, value) => {
                let entry = MapDeserializer::new([(Self::Text(name), *value)].into_iter());
                visitor.visit_enum(MapAccessDeserializer::new(entry))
            }
        }
    }

    /// A value may have become optional.
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Unit | Self::Option(_) => self.deserialize_any(visitor),
            value => visitor.visit_some(value),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    /// A config of `()` may have gained its first field.
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Self::Unit = self { Self::Map(Vec::new()) } else { self }.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct enum identifier
    }
}
