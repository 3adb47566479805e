//! Going through a value as if to write it, to find what `postcard` would leave out without a word.

use std::any::type_name;
use std::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

use super::Flaw;

type Walked = Result<(), Flaw>;

pub(super) fn walk<T: Serialize + ?Sized>(value: &T) -> Walked {
    value.serialize(Walker(type_name::<T>().trim_start_matches('&')))
}

impl ser::Error for Flaw {
    fn custom<T: Display>(message: T) -> Self {
        Self::Unwritable(message.to_string())
    }
}

/// Holds the name of the type that it is in.
struct Walker(&'static str);

/// Methods that have nothing to look at, and give `$value`.
macro_rules! pass {
    ($output:ty, $value:expr; $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self $(, _: $argument)*) -> Result<$output, Flaw> {
            Ok($value(self))
        }
    )*};
}

impl Serializer for Walker {
    type Ok = ();
    type Error = Flaw;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    pass! { (), |_| ();
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_f32(f32) serialize_f64(f64) serialize_none() serialize_unit()
        serialize_unit_struct(&'static str) serialize_unit_variant(&'static str, u32, &'static str)
    }

    pass! { Self, std::convert::identity;
        serialize_tuple(usize) serialize_tuple_struct(&'static str, usize) serialize_struct(&'static str, usize)
        serialize_tuple_variant(&'static str, u32, &'static str, usize)
        serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        walk(value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Walked {
        walk(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, value: &T) -> Walked {
        walk(value)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self, Flaw> {
        if length.is_some() { Ok(self) } else { Err(Flaw::NoLength(self.0)) }
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self, Flaw> {
        self.serialize_seq(length)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The traits for a value's parts. Each part is walked, and a field that has a name can be skipped.
macro_rules! parts {
    ($($kind:ident { $($method:ident $(($key:ty, $skip:ident))?)* })*) => {$(
        impl ser::$kind for Walker {
            type Ok = ();
            type Error = Flaw;

            $(
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Walked {
                    walk(value)
                }

                $(fn $skip(&mut self, field: $key) -> Walked {
                    Err(Flaw::Skipped(self.0, field))
                })?
            )*

            fn end(self) -> Walked {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element }
    SerializeTuple { serialize_element }
    SerializeTupleStruct { serialize_field }
    SerializeTupleVariant { serialize_field }
    SerializeMap { serialize_key serialize_value }
    SerializeStruct { serialize_field(&'static str, skip_field) }
    SerializeStructVariant { serialize_field(&'static str, skip_field) }
}
