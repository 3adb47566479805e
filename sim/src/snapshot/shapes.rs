//! The shapes of one image. The first object to have a shape carries its data, unless the base has it too.

use alloc::vec::Vec;

use super::image::Image;
use super::{DELTA_MAGIC, Snapshot, SnapshotError, open, seal};
use crate::error::Error;
use crate::hash::encode;
use crate::id::ObjectId;
use crate::shape::{Packed, Shape, ShapeTable, UnpackError};
use crate::state::State;

/// One state as its difference from another, for replays.
pub trait Deltas: Sized {
    /// Bytes that turn `base` into this state. They hold what moves and what differs, and no shape data that `base` has.
    fn delta_from(&self, base: &Self) -> Vec<u8>;

    /// The state that `delta` was made from, given that this one was its base.
    ///
    /// # Errors
    ///
    /// The bytes are damaged, or were made against another base.
    fn apply_delta(&self, delta: &[u8]) -> Result<Self, SnapshotError>;

    /// As [`Self::delta_from`], but the bytes only name each hull, compound, mesh and heightfield. Those that `base`
    /// lacks come beside them, for a caller that stores many states to keep once.
    fn split_delta_from(&self, base: &Self) -> (Vec<u8>, Vec<Shape>);

    /// The state that [`Self::split_delta_from`] split, given that this one was its base.
    ///
    /// # Errors
    ///
    /// The bytes are damaged or were made against another base, or a shape is missing.
    fn apply_split_delta(&self, delta: &[u8], shapes: &[Shape]) -> Result<Self, SnapshotError>;
}

impl Deltas for Snapshot {
    fn delta_from(&self, base: &Self) -> Vec<u8> {
        seal(DELTA_MAGIC, &Image::of(&self.0, &mut Shapes::after(&base.0)))
    }

    fn apply_delta(&self, delta: &[u8]) -> Result<Self, SnapshotError> {
        open(DELTA_MAGIC, delta, Shapes::after(&self.0))
    }

    fn split_delta_from(&self, base: &Self) -> (Vec<u8>, Vec<Shape>) {
        let mut shapes = Shapes { apart: Some(Vec::new()), ..Shapes::after(&base.0) };
        (seal(DELTA_MAGIC, &Image::of(&self.0, &mut shapes)), shapes.apart.unwrap_or_default())
    }

    fn apply_split_delta(&self, delta: &[u8], shapes: &[Shape]) -> Result<Self, SnapshotError> {
        let mut known = Shapes::after(&self.0);
        shapes.iter().for_each(|shape| known.table.add(shape));
        open(DELTA_MAGIC, delta, known)
    }
}

impl Shape {
    /// A hash of a hull's, compound's, mesh's or heightfield's data, the same on any machine. It takes constant time.
    /// `None` for a shape that is only a few dimensions.
    pub fn fingerprint(&self) -> Option<u128> {
        encode(&self.digest()?, Vec::new()).try_into().ok().map(u128::from_le_bytes)
    }
}

pub(super) struct Shapes<'a> {
    pub base: &'a State,
    table: ShapeTable,
    /// Whether the base's shapes are in the table. Most deltas name no bulky shape, and never have to walk it.
    has_base: bool,
    /// For a split delta, the shapes whose data it leaves out.
    apart: Option<Vec<Shape>>,
}

impl<'a> Shapes<'a> {
    pub fn after(base: &'a State) -> Self {
        Self { base, table: ShapeTable::default(), has_base: false, apart: None }
    }

    pub fn pack(&mut self, shape: &Shape) -> Packed {
        let is_new = self.table(shape.digest().is_some()).unpack(shape.key()).is_err();
        if let Some(apart) = self.apart.as_mut().filter(|_| is_new) {
            apart.push(shape.clone());
            self.table.add(shape);
        }
        self.table.pack(shape)
    }

    pub fn unpack(&mut self, packed: Packed, owner: ObjectId) -> Result<Shape, SnapshotError> {
        self.table(!packed.is_plain()).unpack(packed).map_err(|error| match error {
            UnpackError::Refused(error) => Error::from(error).within(owner).into(),
            UnpackError::Unknown => SnapshotError::Damaged("an object refers to a shape that is not there"),
        })
    }

    fn table(&mut self, with_base: bool) -> &mut ShapeTable {
        if with_base && !core::mem::replace(&mut self.has_base, true) {
            self.base.entries().iter().for_each(|(_, entry)| self.table.add(entry.definition.shape()));
        }
        &mut self.table
    }
}

#[cfg(test)]
mod tests;
