//! Going through a value as if to write it, to learn the layout of its bytes.

use std::any::type_name;
use std::fmt::Error;

use lockjoint_sim::Fx;
use serde::ser::{self, Serialize, Serializer};

use super::layout::{Kind, Layout, MAX_DEPTH};

type Traced = Result<Layout, Error>;

pub(super) fn layout_of<T: Serialize + ?Sized>(value: &T) -> Layout {
    Tracer { depth: 0 }.trace(value)
}

#[derive(Clone, Copy)]
struct Tracer {
    depth: u32,
}

impl Tracer {
    fn trace<T: Serialize + ?Sized>(self, value: &T) -> Layout {
        // `serde` sees only an integer.
        if type_name::<T>().trim_start_matches('&') == type_name::<Fx>() {
            return Layout::of(Kind::Fx);
        }
        // A variant with fields takes two levels.
        let traced = (self.depth + 2 <= MAX_DEPTH).then(|| value.serialize(self).ok());
        traced.flatten().unwrap_or_else(|| Layout::of(Kind::Opaque))
    }

    fn inner(self) -> Self {
        Self { depth: self.depth + 1 }
    }

    fn open(self, kind: Kind, variant: Option<(u32, &'static str)>) -> Result<Parts, Error> {
        let tracer = if variant.is_some() { self.inner().inner() } else { self.inner() };
        Ok(Parts { tracer, layout: Layout::of(kind), count: 0, variant })
    }
}

macro_rules! leaves {
    ($($kind:ident: $($method:ident($($argument:ty)?))*;)*) => {$($(
        fn $method(self $(, _: $argument)?) -> Traced {
            Ok(Layout::of(Kind::$kind))
        }
    )*)*};
}

impl Serializer for Tracer {
    type Ok = Layout;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves! {
        Unit: serialize_unit() serialize_unit_struct(&'static str);
        Bool: serialize_bool(bool);
        U8: serialize_u8(u8);
        I8: serialize_i8(i8);
        Unsigned: serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128);
        Signed: serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128);
        F32: serialize_f32(f32);
        F64: serialize_f64(f64);
        Text: serialize_char(char) serialize_str(&str);
        Bytes: serialize_bytes(&[u8]);
        Option: serialize_none();
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Traced {
        Ok(Layout::of(Kind::Option).with(0, "", self.inner().trace(value)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Traced {
        Ok(self.trace(value))
    }

    fn serialize_unit_variant(self, _: &str, tag: u32, name: &'static str) -> Traced {
        self.serialize_newtype_variant("", tag, name, &())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        tag: u32,
        name: &'static str,
        value: &T,
    ) -> Traced {
        Ok(Layout::of(Kind::Enum).with(tag, name, self.inner().trace(value)))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts, Error> {
        self.open(Kind::List, None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts, Error> {
        self.open(Kind::Map, None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Parts, Error> {
        self.open(Kind::Tuple(length as u32), None)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Parts, Error> {
        self.serialize_tuple(length)
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Parts, Error> {
        self.open(Kind::Struct(length as u32), None)
    }

    fn serialize_tuple_variant(self, _: &str, tag: u32, name: &'static str, length: usize) -> Result<Parts, Error> {
        self.open(Kind::Tuple(length as u32), Some((tag, name)))
    }

    fn serialize_struct_variant(self, _: &str, tag: u32, name: &'static str, length: usize) -> Result<Parts, Error> {
        self.open(Kind::Struct(length as u32), Some((tag, name)))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// A value with parts, under way.
struct Parts {
    tracer: Tracer,
    layout: Layout,
    count: u32,
    /// The tag and the name of the variant that they belong to.
    variant: Option<(u32, &'static str)>,
}

impl Parts {
    fn add<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        let number = match self.layout.kind {
            Kind::List => 0,
            Kind::Map => self.count % 2,
            _ => self.count,
        };
        self.layout.merge_part(number, name.into(), self.tracer.trace(value));
        self.count += 1;
        Ok(())
    }
}

macro_rules! parts {
    ($($kind:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl ser::$kind for Parts {
            type Ok = Layout;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<(), Error> {
                self.add([$($name,)? ""][0], value)
            })*

            fn end(self) -> Traced {
                Ok(match self.variant {
                    Some((tag, name)) => Layout::of(Kind::Enum).with(tag, name, self.layout),
                    None => self.layout,
                })
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
