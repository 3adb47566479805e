//! Why an edit was refused.

use alloc::boxed::Box;

use crate::id::ObjectId;
use crate::shape::ShapeError;

/// The reason for a refused edit. The world is as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No object has this id, or it has been removed.
    #[error("there is no object {0}")]
    NoSuchObject(ObjectId),
    /// The object has no joint under that name.
    #[error("object {0} has no such joint")]
    NoSuchJoint(ObjectId),
    /// A joint's `to` does not exist.
    #[error("`to` names object {0}, which does not exist")]
    NoSuchPartner(ObjectId),
    /// The id is taken, or lies in no spawner's range.
    #[error("id {0} is already in use, or is not a valid id")]
    UnusableId(ObjectId),
    /// The world holds as many objects as it can, or the spawner has used all its ids.
    #[error("there is no room for more objects: a world holds 200,000")]
    Full,
    /// The body would overlap 2,048 dynamic bodies that it collides with.
    #[error("too many dynamic bodies are in this one place: at most 2,048 may overlap")]
    Crowded,
    /// The shape has no volume, or is outside the stated range.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// A value breaks a rule.
    #[error("`{property}` {rule}")]
    #[non_exhaustive]
    Invalid {
        /// The property or option, by its key in scene files.
        property: &'static str,
        /// What it must be.
        rule: &'static str,
    },
    /// A joint was given an option that its kind does not have.
    #[error("a {kind} joint has no `{option}`")]
    #[non_exhaustive]
    NoSuchOption {
        /// The joint's type.
        kind: &'static str,
        /// The option, by its key in scene files.
        option: &'static str,
    },
    /// One object of a group is at fault.
    #[error("object {0}: {1}")]
    InObject(ObjectId, Box<Error>),
}

impl Error {
    /// The object at fault, when the edit held several.
    pub fn object(&self) -> Option<ObjectId> {
        match self {
            Self::InObject(id, _) => Some(*id),
            _ => None,
        }
    }

    pub(crate) fn within(self, id: ObjectId) -> Self {
        Self::InObject(id, Box::new(self))
    }

    /// The property or option at fault, by its key in scene files.
    pub fn property(&self) -> Option<&'static str> {
        match self {
            Self::Invalid { property, .. } | Self::NoSuchOption { option: property, .. } => Some(property),
            Self::NoSuchPartner(_) => Some("to"),
            Self::UnusableId(_) => Some("id"),
            Self::Crowded => Some("position"),
            Self::Shape(_) => Some("shape"),
            Self::InObject(_, inner) => inner.property(),
            Self::NoSuchObject(_) | Self::NoSuchJoint(_) | Self::Full => None,
        }
    }
}

/// Refuses with `rule` unless `holds`.
pub(crate) fn require(holds: bool, property: &'static str, rule: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid { property, rule }) }
}
