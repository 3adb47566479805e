//! What it takes to declare a property once. A row gives its name, type, default, unit and range, and all else follows from
//! its [`Key`] and its [`Datum`]: checks, scene and Lua keys, the schema, diffs and the viewer.
//!
//! An object's rows are in `object/properties.rs`. A value with parts of its own is a `record!`. The bindings for other
//! languages are made from the same rows, which is why this module is public. It changes freely.

#![allow(missing_docs)]

mod range;
mod record;

use alloc::string::String;
use alloc::vec::Vec;

pub use self::range::Range;
pub(crate) use self::record::{key, record, setter};
use crate::error::{Error, require};
use crate::math::{Fx, Quat, Vec3};
use crate::range::check_rotation;

/// One row of a table.
#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub form: Form,
    pub range: Range,
    pub default: fn() -> Datum,
}

/// How a type is written.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Flag,
    Whole,
    Number,
    Text,
    Vector,
    Rotation,
    Axes,
    Optional(&'static Form),
    Record(&'static [Key]),
    /// Its row's range bounds its length.
    List(&'static Form),
    /// It has no key of its own name.
    Hidden,
}

/// A value of any [`Form`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Nothing,
    Flag(bool),
    Whole(u32),
    Number(Fx),
    Text(String),
    Vector(Vec3),
    Rotation(Quat),
    Axes([bool; 3]),
    /// A value for each of its keys, in their order.
    Record(Vec<(&'static str, Datum)>),
    List(Vec<Datum>),
}

/// A type that a row can have.
pub trait Typed: Sized {
    const FORM: Form;

    fn to_datum(&self) -> Datum;

    /// `None` if it is of another form.
    fn from_datum(datum: Datum) -> Option<Self>;

    fn check(&self, name: &'static str, range: &Range) -> Result<(), Error>;
}

macro_rules! plain {
    ($($ty:ty as $form:ident: |$it:pat_param, $name:pat_param, $range:pat_param| $check:expr;)*) => {$(
        impl Typed for $ty {
            const FORM: Form = Form::$form;

            fn to_datum(&self) -> Datum {
                Datum::$form(self.clone())
            }

            fn from_datum(datum: Datum) -> Option<Self> {
                if let Datum::$form(value) = datum { Some(value) } else { None }
            }

            #[inline]
            fn check(&self, $name: &'static str, $range: &Range) -> Result<(), Error> {
                let $it = self;
                $check
            }
        }
    )*};
}

plain! {
    bool as Flag: |_, _, _| Ok(());
    [bool; 3] as Axes: |_, _, _| Ok(());
    u32 as Whole: |it, name, range| require(range.holds_count(u64::from(*it)), name, range.rule);
    Fx as Number: |it, name, range| require(range.holds(*it), name, range.rule);
    String as Text: |it, name, range| require(range.holds_count(it.len() as u64), name, range.rule);
    Vec3 as Vector: |it, name, range| require(range.holds_vector(*it), name, range.rule);
    Quat as Rotation: |it, name, _| check_rotation(*it, name);
}

impl<T: Typed> Typed for Vec<T> {
    const FORM: Form = Form::List(&T::FORM);

    fn to_datum(&self) -> Datum {
        Datum::List(self.iter().map(T::to_datum).collect())
    }

    fn from_datum(datum: Datum) -> Option<Self> {
        if let Datum::List(items) = datum { items.into_iter().map(T::from_datum).collect() } else { None }
    }

    fn check(&self, name: &'static str, range: &Range) -> Result<(), Error> {
        require(range.holds_count(self.len() as u64), name, range.rule)?;
        self.iter().try_for_each(|item| item.check(name, &Range::ANY))
    }
}

impl<T: Typed> Typed for Option<T> {
    const FORM: Form = Form::Optional(&T::FORM);

    fn to_datum(&self) -> Datum {
        self.as_ref().map_or(Datum::Nothing, T::to_datum)
    }

    fn from_datum(datum: Datum) -> Option<Self> {
        if datum == Datum::Nothing { Some(None) } else { T::from_datum(datum).map(Some) }
    }

    fn check(&self, name: &'static str, range: &Range) -> Result<(), Error> {
        self.as_ref().map_or(Ok(()), |value| value.check(name, range))
    }
}
