//! Finding every part of a type, with no value to go by. The type is read many times from made-up bytes, and each
//! reading is steered along one route: into this variant, then this field, then its `Some`. All that lies beside the
//! route is read by `postcard` from bytes that are all 0, or all 1.
//!
//! A type that takes neither as valid hides the fields after it. Those are checked when a value holds them.

use std::any::type_name;
use std::collections::{BTreeSet, VecDeque};
use std::marker::PhantomData;

use postcard::Error;
use postcard::de_flavors::Slice;
use serde::de::value::U32Deserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::Flaw;

type Result<T, E = Error> = std::result::Result<T, E>;

/// Zeros give `None`, empty and false, which are what a field is skipped for. Ones satisfy a type that refuses zero.
/// The length bounds how deep a type that holds itself can go.
static FILLINGS: [[u8; 512]; 2] = [[0; 512], [1; 512]];

/// Gives `check` a sample of `T` for each of its parts. Fails at a part that `postcard` cannot read at all.
pub(super) fn survey<T: DeserializeOwned>(check: impl Fn(T) -> Result<(), Flaw>) -> Result<(), Flaw> {
    for filling in &FILLINGS {
        let mut survey = Survey { filling, seen: BTreeSet::new(), inside: "", parts: 0, flaw: None };
        let mut routes = VecDeque::from([Vec::new()]);
        while let Some(route) = routes.pop_front() {
            let sample = Probe { route: &route, survey: &mut survey }.enter(PhantomData::<T>);
            survey.flaw.take().map_or(Ok(()), Err)?;
            sample.map_or(Ok(()), &check)?;
            routes.extend((0..std::mem::take(&mut survey.parts)).map(|part| [&route[..], &[part]].concat()));
        }
    }
    Ok(())
}

struct Survey {
    filling: &'static [u8],
    /// The visitors whose parts have been listed. A type that holds itself is listed once.
    seen: BTreeSet<(&'static str, &'static str)>,
    /// The innermost type that the route has entered.
    inside: &'static str,
    /// How many parts there are where the route ended.
    parts: usize,
    flaw: Option<Flaw>,
}

impl Survey {
    fn filler(&self) -> postcard::Deserializer<'static, Slice<'static>> {
        postcard::Deserializer::from_bytes(self.filling)
    }
}

struct Probe<'a> {
    /// Which part to go into at each level from here down.
    route: &'a [usize],
    survey: &'a mut Survey,
}

impl<'a> Probe<'a> {
    fn enter<S: DeserializeSeed<'static>>(self, seed: S) -> Result<S::Value> {
        // Serde's own helper types, such as `__Field`, would mean nothing to the reader.
        if !type_name::<S::Value>().contains("::__") {
            self.survey.inside = type_name::<S::Value>();
        }
        seed.deserialize(self)
    }

    /// Takes the route's next turn among `count` parts. Where it has ended, they are noted for later routes.
    fn turn(&mut self, count: usize) -> Option<usize> {
        let turn = self.route.split_off_first().copied();
        if turn.is_none() {
            self.survey.parts = count;
        }
        turn
    }

    /// The same, but the parts of each type are noted only once.
    fn turn_in<V: Visitor<'static>>(&mut self, count: usize) -> Option<usize> {
        let is_new = self.survey.seen.insert((type_name::<V>(), type_name::<V::Value>()));
        self.turn(if is_new { count } else { 0 })
    }

    fn parts(self, count: usize, chosen: Option<usize>) -> Parts<'a> {
        Parts { probe: self, next: 0, count, chosen }
    }
}

/// Methods for values that have no parts.
macro_rules! leaves {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value> {
            self.survey.filler().$method(visitor)
        }
    )*};
}

impl Deserializer<'static> for Probe<'_> {
    type Error = Error;

    leaves! {
        deserialize_bool deserialize_char deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 deserialize_f32 deserialize_f64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 deserialize_unit
    }

    fn deserialize_any<V: Visitor<'static>>(self, _: V) -> Result<V::Value> {
        self.survey.flaw = Some(Flaw::Undescribed(self.survey.inside));
        Err(Error::WontImplement)
    }

    fn deserialize_identifier<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'static>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(mut self, _: &str, visitor: V) -> Result<V::Value> {
        match self.turn_in::<V>(1) {
            Some(_) => visitor.visit_newtype_struct(self),
            None => visitor.visit_newtype_struct(&mut self.survey.filler()),
        }
    }

    fn deserialize_option<V: Visitor<'static>>(mut self, visitor: V) -> Result<V::Value> {
        match self.turn_in::<V>(1) {
            Some(_) => visitor.visit_some(self),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_seq<V: Visitor<'static>>(mut self, visitor: V) -> Result<V::Value> {
        let chosen = self.turn_in::<V>(1);
        visitor.visit_seq(self.parts(chosen.map_or(0, |_| 1), chosen))
    }

    fn deserialize_map<V: Visitor<'static>>(mut self, visitor: V) -> Result<V::Value> {
        let chosen = self.turn_in::<V>(2);
        visitor.visit_map(self.parts(chosen.map_or(0, |_| 2), chosen))
    }

    fn deserialize_tuple<V: Visitor<'static>>(mut self, count: usize, visitor: V) -> Result<V::Value> {
        let chosen = self.turn_in::<V>(count);
        visitor.visit_seq(self.parts(count, chosen))
    }

    fn deserialize_tuple_struct<V: Visitor<'static>>(self, _: &str, count: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_struct<V: Visitor<'static>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'static>>(mut self, _: &str, variants: &[&str], visitor: V) -> Result<V::Value> {
        match self.turn_in::<V>(variants.len()) {
            Some(index) => visitor.visit_enum(Variant(self, index as u32)),
            None => self.survey.filler().deserialize_enum("", &[], visitor),
        }
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Fields or elements, or a map's one key and its value. The route goes on into the chosen one.
struct Parts<'a> {
    probe: Probe<'a>,
    next: usize,
    count: usize,
    chosen: Option<usize>,
}

impl SeqAccess<'static> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let (part, Probe { route, survey }) = (self.next, &mut self.probe);
        self.next += 1;
        if part >= self.count {
            Ok(None)
        } else if self.chosen == Some(part) {
            Probe { route, survey }.enter(seed).map(Some)
        } else {
            seed.deserialize(&mut survey.filler()).map(Some)
        }
    }
}

impl MapAccess<'static> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Result<S::Value> {
        self.next_element_seed(seed)?.ok_or(Error::DeserializeUnexpectedEnd)
    }
}

struct Variant<'a>(Probe<'a>, u32);

impl<'a> EnumAccess<'static> for Variant<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Result<(S::Value, Probe<'a>)> {
        Ok((seed.deserialize(U32Deserializer::new(self.1))?, self.0))
    }
}

// The visitors of one enum's variants share a name, so `turn_in` would take them for one.
impl VariantAccess<'static> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Result<S::Value> {
        self.enter(seed)
    }

    fn tuple_variant<V: Visitor<'static>>(mut self, count: usize, visitor: V) -> Result<V::Value> {
        let chosen = self.turn(count);
        visitor.visit_seq(self.parts(count, chosen))
    }

    fn struct_variant<V: Visitor<'static>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.tuple_variant(fields.len(), visitor)
    }
}
