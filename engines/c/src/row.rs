//! Turns the types in `properties` to and from the values of the table of properties.

use std::ffi::c_char;

use lockjoint_sim::table::{Datum, Typed};
use lockjoint_sim::{self as sim, Fx, Property};
use strum_macros::FromRepr;

use crate::math::{Quat, Vec3};
use crate::pointer::{Given, In, Raw};
use crate::status::{Result, Status};

/// A value that may be left out.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Optional<T> {
    pub is_set: bool,
    pub value: T,
}

impl<T: Copy> Optional<T> {
    pub fn get<U: From<T>>(self) -> Option<U> {
        self.is_set.then(|| self.value.into())
    }
}

impl<T: Default, U: Into<T>> From<Option<U>> for Optional<T> {
    fn from(value: Option<U>) -> Self {
        Self { is_set: value.is_some(), value: value.map(Into::into).unwrap_or_default() }
    }
}

/// A choice for each of the world's axes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Axes {
    pub x: bool,
    pub y: bool,
    pub z: bool,
}

/// What moves an object.
#[repr(u32)]
#[derive(Clone, Copy, FromRepr)]
pub enum BodyKind {
    /// Nothing.
    Static,
    /// Its own velocity, whatever is in the way.
    Kinematic,
    /// Forces, contacts and joints.
    Dynamic,
}

/// The type that a row has in C.
pub trait Row: Sized {
    fn to_datum(&self, key: &str) -> Result<Datum>;

    /// A datum of another form, such as nothing, gives the type's default.
    fn from_datum(datum: Datum, given: &mut Given) -> Self;

    fn to_property(&self, key: &str) -> Result<Property> {
        Property::from_datum(key, self.to_datum(key)?).ok_or_else(|| misshapen(key))
    }
}

fn misshapen(key: &str) -> crate::status::Fault {
    Status::Invalid.because(format_args!("`{key}` is not of the form that its row has"))
}

pub fn to_sim<T: Typed>(row: &impl Row, key: &str) -> Result<T> {
    T::from_datum(row.to_datum(key)?).ok_or_else(|| misshapen(key))
}

/// For a value with no text or list in it.
pub fn from_sim<T: Row>(value: &impl Typed) -> T {
    T::from_datum(value.to_datum(), &mut Given::default())
}

macro_rules! plain {
    ($($row:ty as $form:ident or $default:expr;)*) => {$(
        impl Row for $row {
            fn to_datum(&self, _: &str) -> Result<Datum> {
                Ok(Datum::$form((*self).into()))
            }

            fn from_datum(datum: Datum, _: &mut Given) -> Self {
                if let Datum::$form(value) = datum { value.into() } else { $default }
            }
        }
    )*};
}

plain! {
    bool as Flag or false;
    u32 as Whole or 0;
    Fx as Number or Fx::ZERO;
    Vec3 as Vector or Self::default();
    Quat as Rotation or sim::Quat::IDENTITY.into();
    Axes as Axes or [false; 3].into();
}

impl From<[bool; 3]> for Axes {
    fn from([x, y, z]: [bool; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Axes> for [bool; 3] {
    fn from(Axes { x, y, z }: Axes) -> Self {
        [x, y, z]
    }
}

impl Row for In<c_char> {
    fn to_datum(&self, key: &str) -> Result<Datum> {
        Ok(self.optional_text(key)?.map_or(Datum::Nothing, |text| Datum::Text(text.into())))
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        if let Datum::Text(text) = datum { given.text(&text) } else { Self::NULL }
    }
}

impl<T: Row> Row for Optional<T> {
    fn to_datum(&self, key: &str) -> Result<Datum> {
        if self.is_set { self.value.to_datum(key) } else { Ok(Datum::Nothing) }
    }

    fn from_datum(datum: Datum, given: &mut Given) -> Self {
        Self { is_set: datum != Datum::Nothing, value: T::from_datum(datum, given) }
    }
}

/// In the order of [`BodyKind`].
const KINDS: [sim::BodyKind; 3] = [sim::BodyKind::Static, sim::BodyKind::Kinematic, sim::BodyKind::Dynamic];

impl Row for Raw<BodyKind> {
    fn to_datum(&self, _: &str) -> Result<Datum> {
        Ok(KINDS[self.read(BodyKind::from_repr)? as usize].to_datum())
    }

    fn from_datum(datum: Datum, _: &mut Given) -> Self {
        Self::new(KINDS.iter().position(|kind| kind.to_datum() == datum).unwrap_or(0) as u32)
    }

    /// The table cannot read this row back from a datum.
    fn to_property(&self, _: &str) -> Result<Property> {
        Ok(Property::Kind(KINDS[self.read(BodyKind::from_repr)? as usize]))
    }
}

pub fn list_to_datum<T: Row>(list: &In<T>, count: usize, key: &str) -> Result<Datum> {
    list.list(count, key)?.iter().map(|item| item.to_datum(key)).collect::<Result<_>>().map(Datum::List)
}

pub fn list_from_datum<T: Row + Send + Sync + 'static>(datum: Datum, given: &mut Given) -> (In<T>, usize) {
    let items = if let Datum::List(items) = datum { items } else { Vec::new() };
    let items = Vec::from_iter(items.into_iter().map(|item| T::from_datum(item, given)));
    given.list(items)
}

/// A record's values in order, or else its defaults.
pub fn fields_of<T: Typed + Default>(datum: Datum) -> impl FnMut() -> Datum {
    let datum = if datum == Datum::Nothing { T::default().to_datum() } else { datum };
    let mut fields = if let Datum::Record(fields) = datum { fields } else { Vec::new() }.into_iter();
    move || fields.next().map_or(Datum::Nothing, |(_, field)| field)
}
