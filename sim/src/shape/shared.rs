//! What the shapes with bulky data have in common: they are shared, and known by a hash of their content.

use core::fmt;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::{Geometry, Materials, Shape};
use crate::hash::encode;

/// Stands for a shape's content. It is taken once, when the shape is built. Files name shapes by it, so it covers what is
/// stored of a shape and nothing that is built from that, and its recipe is part of every format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(pub [u8; 16]);

impl Digest {
    pub(super) fn of(kind: &str, content: &impl Serialize) -> Self {
        Self(XxHash3_128::oneshot(&encode(&(kind, content), alloc::vec::Vec::new())).to_le_bytes())
    }

    pub(super) fn with(self, materials: &Materials) -> Self {
        if materials.is_empty() { self } else { Self::of("materials", &(self, materials)) }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_le_bytes(self.0))
    }
}

impl Shape {
    /// `None` for a shape that is only a few dimensions.
    pub(crate) fn digest(&self) -> Option<Digest> {
        match &self.0 {
            Geometry::Hull(hull) => Some(hull.digest()),
            Geometry::Compound(compound) => Some(compound.digest()),
            Geometry::Mesh(mesh) => Some(mesh.digest()),
            Geometry::Heightfield(field) => Some(field.digest()),
            _ => None,
        }
    }
}

/// Compares, hashes and prints a handle by the `digest` of the data that it points to.
macro_rules! known_by_digest {
    ($handle:ident) => {
        impl $handle {
            pub(super) fn digest(&self) -> Digest {
                self.0.digest
            }
        }

        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                self.digest() == other.digest()
            }
        }

        impl Eq for $handle {}

        impl core::hash::Hash for $handle {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                self.digest().hash(state);
            }
        }

        impl core::fmt::Debug for $handle {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                write!(f, "#{}", self.digest())
            }
        }
    };
}
pub(super) use known_by_digest;
