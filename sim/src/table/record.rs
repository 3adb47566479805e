//! A struct whose fields are rows. A row is its doc, and then:
//!
//! ```text
//! Tag field: Type = default, "unit", range, setter(Argument);
//! ```
//!
//! The setter may be left out. Stored files hold each tag's position, so new rows go last.

/// The [`Key`](super::Key) of a row.
macro_rules! key {
    ($($doc:literal)*, $field:ident: $ty:ty = $default:expr, $unit:literal, $range:expr) => {
        $crate::table::Key {
            name: stringify!($field),
            doc: concat!($($doc),*),
            unit: $unit,
            form: <$ty as $crate::table::Typed>::FORM,
            range: $range,
            default: || <$ty as $crate::table::Typed>::to_datum(&$default),
        }
    };
}

macro_rules! setter {
    ($field:ident) => {};
    ($field:ident $name:ident $given:ty) => {
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $name(mut self, $field: $given) -> Self {
            self.$field = $field.into();
            self
        }
    };
}

/// Defines the struct with its defaults, setters and checks, and stores it as the list of its fields that are not at their
/// defaults. `$tag` names the enum of those.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident as $tag:ident {$(
            $(#[doc = $doc:literal])*
            $variant:ident $field:ident: $ty:ty = $default:expr, $unit:literal, $range:expr $(, $setter:ident($given:ty))?;
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $ty,)*
        }

        impl $name {
            $($crate::table::setter!($field $($setter $given)?);)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::table::Typed for $name {
            const FORM: $crate::table::Form =
                $crate::table::Form::Record(&[$($crate::table::key!($($doc)*, $field: $ty = $default, $unit, $range),)*]);

            fn to_datum(&self) -> $crate::table::Datum {
                $crate::table::Datum::Record(alloc::vec![$((stringify!($field), $crate::table::Typed::to_datum(&self.$field)),)*])
            }

            fn from_datum(datum: $crate::table::Datum) -> Option<Self> {
                let $crate::table::Datum::Record(fields) = datum else { return None };
                let mut fields = fields.into_iter();
                Some(Self { $($field: $crate::table::Typed::from_datum(fields.next()?.1)?,)* })
            }

            fn check(&self, _: &'static str, _: &$crate::table::Range) -> Result<(), $crate::Error> {
                $($crate::table::Typed::check(&self.$field, stringify!($field), &const { $range })?;)*
                Ok(())
            }
        }

        #[derive(serde::Serialize, serde::Deserialize)]
        enum $tag {
            $($variant($ty),)*
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let (default, mut tags) = (Self::default(), alloc::vec::Vec::new());
                $(tags.extend((self.$field != default.$field).then(|| $tag::$variant(self.$field.clone())));)*
                tags.serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut value = Self::default();
                for tag in alloc::vec::Vec::deserialize(deserializer)? {
                    match tag {
                        $($tag::$variant(given) => value.$field = given,)*
                    }
                }
                Ok(value)
            }
        }
    };
}

pub(crate) use key;
pub(crate) use record;
pub(crate) use setter;
