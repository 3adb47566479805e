//! The shapes of one image. The first object to have a shape carries its data, unless the base has it too.

use super::SnapshotError;
use crate::error::Error;
use crate::id::ObjectId;
use crate::shape::{Packed, Shape, Shelf, UnpackError};
use crate::state::State;

pub(super) struct Shapes<'a> {
    shelf: Shelf,
    /// Until its shapes are on the shelf. Most deltas name no bulky shape, and never have to walk it.
    base: Option<&'a State>,
}

impl<'a> Shapes<'a> {
    pub fn after(base: &'a State) -> Self {
        Self { shelf: Shelf::default(), base: Some(base) }
    }

    pub fn pack(&mut self, shape: &Shape) -> Packed {
        self.shelf(shape.digest().is_some()).pack(shape)
    }

    pub fn unpack(&mut self, packed: Packed, owner: ObjectId) -> Result<Shape, SnapshotError> {
        self.shelf(!packed.is_plain()).unpack(packed).map_err(|error| match error {
            UnpackError::Refused(error) => Error::from(error).within(owner).into(),
            UnpackError::Unknown => SnapshotError::Damaged("an object refers to a shape that is not there"),
        })
    }

    fn shelf(&mut self, with_base: bool) -> &mut Shelf {
        if let Some(base) = self.base.take_if(|_| with_base) {
            base.entries().iter().for_each(|(_, entry)| self.shelf.add(entry.definition.shape()));
        }
        &mut self.shelf
    }
}

#[cfg(test)]
mod tests;
