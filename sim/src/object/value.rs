//! A value of the game's own.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::math::{Fx, Vec3};

/// A value in an object's `data`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A number.
    Number(Fx),
    /// Three numbers.
    Vector(Vec3),
    /// Text, up to 1 MiB.
    Text(String),
}

macro_rules! value_from {
    ($($ty:ty => $variant:ident),*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, Fx => Number, i32 => Number, Vec3 => Vector, String => Text, &str => Text);
