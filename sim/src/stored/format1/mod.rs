//! The values of format 1, laid out as its files have them. These types only read and convert.
//!
//! They are built from integers and text alone, so no change to the engine's own types can alter what they read. When
//! one of those changes, mend the conversion. Never add, remove or move a field or a variant here.

mod edit;
mod joint;
mod object;
mod shape;

use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

pub use self::edit::Edit;
pub(crate) use self::joint::Joint;
pub(crate) use self::object::Property;
pub(crate) use self::shape::Packed;
pub use self::shape::Shape;

/// Turns a value of format 1 into the one that means the same now.
pub trait Upgrade<T> {
    /// The same value.
    fn upgrade(self) -> T;
}

impl<T, Old: Upgrade<T>> Upgrade<Option<T>> for Option<Old> {
    fn upgrade(self) -> Option<T> {
        self.map(Old::upgrade)
    }
}

impl<T, Old: Upgrade<T>> Upgrade<Vec<T>> for Vec<Old> {
    fn upgrade(self) -> Vec<T> {
        self.into_iter().map(Old::upgrade).collect()
    }
}

impl<A, B, OldA: Upgrade<A>, OldB: Upgrade<B>> Upgrade<(A, B)> for (OldA, OldB) {
    fn upgrade(self) -> (A, B) {
        (self.0.upgrade(), self.1.upgrade())
    }
}

macro_rules! unchanged {
    ($($ty:ty),*) => {$(
        impl Upgrade<$ty> for $ty {
            fn upgrade(self) -> $ty {
                self
            }
        }
    )*};
}

unchanged!((), bool, [bool; 3], u32, u64, String);

/// Declares an enum of format 1 whose variants become those of the same name in `$new`, field by field.
macro_rules! frozen_enum {
    ($vis:vis $old:ident => $new:ty { $($variant:ident $(($($field:ident: $ty:ty),*))?,)* }) => {
        #[derive(serde::Deserialize)]
        $vis enum $old {
            $($variant $(($($ty),*))?,)*
        }

        impl $crate::stored::format1::Upgrade<$new> for $old {
            fn upgrade(self) -> $new {
                type New = $new;
                match self {
                    $(Self::$variant $(($($field),*))? => New::$variant $(($($field.upgrade()),*))?,)*
                }
            }
        }
    };
}
pub(crate) use frozen_enum;

/// In units of 2⁻³².
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Number(i64);

impl Upgrade<crate::Fx> for Number {
    fn upgrade(self) -> crate::Fx {
        crate::Fx::from_bits(self.0)
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct Vector([Number; 3]);

impl Upgrade<crate::Vec3> for Vector {
    fn upgrade(self) -> crate::Vec3 {
        let [x, y, z] = self.0.map(Number::upgrade);
        crate::Vec3::new(x, y, z)
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct Rotation([Number; 4]);

impl Upgrade<crate::Quat> for Rotation {
    fn upgrade(self) -> crate::Quat {
        let [x, y, z, w] = self.0.map(Number::upgrade);
        crate::Quat::from_xyzw(x, y, z, w)
    }
}

/// A position and a rotation.
#[derive(Debug, Deserialize)]
pub struct Pose(Vector, Rotation);

impl Upgrade<crate::Pose> for Pose {
    fn upgrade(self) -> crate::Pose {
        crate::Pose::new(self.0.upgrade(), self.1.upgrade())
    }
}

#[derive(Deserialize)]
pub(crate) struct Id(u64);

impl Upgrade<crate::ObjectId> for Id {
    fn upgrade(self) -> crate::ObjectId {
        crate::ObjectId::new(self.0)
    }
}

#[derive(Deserialize)]
pub(crate) struct JointId(Id, Option<String>);

impl Upgrade<crate::JointId> for JointId {
    fn upgrade(self) -> crate::JointId {
        crate::JointId { object: self.0.upgrade(), name: self.1 }
    }
}

/// 0 for the scene, 1 for the authority, and then the players.
#[derive(Deserialize)]
pub(crate) struct Spawner(u16);

impl Upgrade<crate::Spawner> for Spawner {
    fn upgrade(self) -> crate::Spawner {
        crate::Spawner::numbered(self.0)
    }
}

/// Those that differ from their defaults.
#[derive(Deserialize)]
pub(crate) struct Settings(Vec<Setting>);

#[derive(Deserialize)]
enum Setting {
    TickRate(u32),
    Gravity(Vector),
    Sleep(bool),
}

impl Upgrade<crate::Settings> for Settings {
    fn upgrade(self) -> crate::Settings {
        self.0.into_iter().fold(crate::Settings::default(), |settings, setting| match setting {
            Setting::TickRate(rate) => settings.tick_rate(rate),
            Setting::Gravity(gravity) => settings.gravity(gravity.upgrade()),
            Setting::Sleep(sleep) => settings.sleep(sleep),
        })
    }
}
