//! Turns the table of properties into [`Object`](super::Object) and [`Property`](super::Property).

macro_rules! declare {
    ({ $($first:tt)* } Shape { $($second:tt)* } Data { $($third:tt)* }) => {
        declare!(@edits { $($first)* } { $($second)* } { $($third)* } with [
            /// [`Object::shape`].
            Shape(Shape),
        ] [
            /// One key of [`Object::data`](field@Object::data). `None` removes it.
            Data(String, Option<Value>),
        ] []);
        declare!(@object $($first)* $($second)* $($third)*);
    };

    (@edits $({$(
        $(#[doc = $doc:literal])*
        $variant:ident $field:ident: $ty:ty = $default:expr, $unit:literal, $range:expr $(, $setter:ident($given:ty))?;
    )*})* with $([$($after:tt)*])*) => {
        /// A new value for the field of [`Object`] with the same name.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Property {$(
            $(
                #[doc = concat!("[`Object::", stringify!($field), "`](field@Object::", stringify!($field), ").")]
                $variant($ty),
            )*
            $($after)*
        )*}
    };

    (@object $(
        $(#[doc = $doc:literal])*
        $variant:ident $field:ident: $ty:ty = $default:expr, $unit:literal, $range:expr $(, $setter:ident($given:ty))?;
    )*) => {
        /// Everything that makes an object: what [`World::spawn`](crate::World::spawn) takes, and what
        /// [`ObjectRef::to_object`](crate::ObjectRef::to_object) gives back.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Object {
            /// Its geometry.
            pub shape: Shape,
            $($(#[doc = $doc])* pub $field: $ty,)*
            /// Its unnamed joint.
            pub joint: Option<Joint>,
            /// More joints, by name.
            pub joints: BTreeMap<String, Joint>,
            /// The game's own properties. They are saved, hashed and rolled back with the rest.
            pub data: BTreeMap<String, Value>,
        }

        impl Object {
            #[doc(hidden)]
            pub const KEYS: &[Key] = &[$(key!($($doc)*, $field: $ty = $default, $unit, $range),)*];

            /// A static object at the origin.
            pub fn new(shape: Shape) -> Self {
                Self { shape, $($field: $default,)* joint: None, joints: BTreeMap::new(), data: BTreeMap::new() }
            }

            $(setter!($field $($setter $given)?);)*

            #[doc(hidden)]
            pub fn set(&mut self, property: Property) {
                match property {
                    $(Property::$variant(value) => self.$field = value,)*
                    Property::Shape(shape) => self.shape = shape,
                    Property::Data(key, Some(value)) => drop(self.data.insert(key, value)),
                    Property::Data(key, None) => drop(self.data.remove(&key)),
                }
            }

            /// The properties that differ from those of a new object of this shape, in a fixed order.
            pub(super) fn properties(&self) -> Vec<Property> {
                let (default, mut properties) = (Self::new(self.shape.clone()), Vec::new());
                $(if self.$field != default.$field {
                    properties.push(Property::$variant(self.$field.clone()));
                })*
                properties.extend(self.data.iter().map(|(key, value)| Property::Data(key.clone(), Some(value.clone()))));
                properties
            }

            /// The value under one of its [`Self::KEYS`].
            #[doc(hidden)]
            pub fn datum(&self, key: &str) -> Datum {
                match key {
                    $(stringify!($field) => self.$field.to_datum(),)*
                    _ => Datum::Nothing,
                }
            }
        }

        impl Property {
            #[doc(hidden)]
            pub fn from_datum(key: &str, datum: Datum) -> Option<Self> {
                match key {
                    $(stringify!($field) => Typed::from_datum(datum).map(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn check_range(&self) -> Result<(), Error> {
                match self {
                    $(Self::$variant(value) => Typed::check(value, stringify!($field), &const { $range }),)*
                    Self::Shape(_) | Self::Data(..) => Ok(()),
                }
            }
        }
    };
}

pub(super) use declare;
