//! Stores a struct as the list of its fields that differ from their defaults.
//!
//! Adding a field then changes no stored file and no hash, as long as its tag goes last.

/// Defines `$tag`, an enum with one variant per field of `$owner`, and the two ways between them. It also gives
/// `$owner` a chaining setter per field: the documented ones are public, and take the type after `as`.
macro_rules! tagged_fields {
    ($owner:ident, $tag:ident: $($(#[$doc:meta])* $variant:ident $field:ident: $ty:ty $(as $given:ty)?,)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) enum $tag {
            $($variant($ty),)*
        }

        impl $owner {
            $(crate::tagged::tagged_fields!(@setter $(#[$doc])* $field $($given)?);)*

            fn tags(&self, default: &Self) -> alloc::vec::Vec<$tag> {
                let mut tags = alloc::vec::Vec::new();
                $(if self.$field != default.$field {
                    tags.push($tag::$variant(Clone::clone(&self.$field)));
                })*
                tags
            }

            fn with_tags(mut self, tags: alloc::vec::Vec<$tag>) -> Self {
                for tag in tags {
                    match tag {
                        $($tag::$variant(value) => self.$field = value,)*
                    }
                }
                self
            }
        }
    };
    (@setter $field:ident) => {};
    (@setter $(#[$doc:meta])* $field:ident $given:ty) => {
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $given) -> Self {
            self.$field = $field.into();
            self
        }
    };
}

pub(crate) use tagged_fields;
