//! The shape table. Each hull, compound, mesh and heightfield is a chunk of its own, written before its first use.
//! Edits and states refer to it by the chunk's place, so a reader needs no index and builds only the shapes it meets.

use std::io;
use std::sync::{Mutex, PoisonError};

use lockjoint_rules::bytes::{Malformed, Reader, decode_tagged, encode, put_varint, require};
use lockjoint_sim::{Edit, Fx, Geometry, Object, Pose, Property, Shape};
use serde::{Deserialize, Serialize};

use super::chunk::{Flaw, SHAPE, Sink, Source};
use super::recent::Recent;

/// A recorder remembers at least this many shapes, which is more than a world has objects. One that has gone unused
/// for longer is stored again.
const REMEMBERED_SHAPES: u64 = 1 << 18;
/// A reader keeps built the shapes that it used last, at least up to this size as stored.
const BUILT_BYTES: u64 = 32 << 20;
/// What a small shape counts for, since it is larger built than stored.
const LEAST_BUILT_BYTES: u32 = 4096;

const UNREADABLE: &str = "a shape is unreadable";

/// Stands in an edit for a shape that is in the table.
const STAND_IN: Shape = Shape::sphere(Fx::ZERO);

// Stored files hold each variant's position, here and in `Part`, so new ones go last.
#[derive(Serialize, Deserialize)]
pub(crate) enum Stored {
    Whole(Shape),
    /// Stored by its parts, so that compounds share their hulls.
    Compound(Vec<(Part, Pose)>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Part {
    Plain(Shape),
    At(u64),
}

impl Stored {
    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        decode_tagged(bytes, UNREADABLE)
    }
}

/// Every shape in the edits, in the order in which they are stored.
fn shapes_in<'a>(edits: impl IntoIterator<Item = &'a mut Edit>) -> Vec<&'a mut Shape> {
    let mut shapes = Vec::new();
    for edit in edits {
        match edit {
            Edit::Spawn(_, object) => shapes.push(&mut object.shape),
            Edit::SpawnGroup(_, objects) | Edit::Insert(objects) | Edit::Reset(objects) => {
                shapes.extend(objects.iter_mut().map(|(_, object)| &mut object.shape));
            }
            Edit::Set(_, Property::Shape(shape)) => shapes.push(shape),
            Edit::Batch(members) => shapes.extend(shapes_in(members.as_mut_slice())),
            _ => {}
        }
    }
    shapes
}

/// For each shape in the edits: takes it out if it is bulky.
pub(crate) fn take_shapes<'a>(edits: impl IntoIterator<Item = &'a mut Edit>) -> Vec<Option<Shape>> {
    let take = |shape: &mut Shape| shape.fingerprint().map(|_| std::mem::replace(shape, STAND_IN));
    shapes_in(edits).into_iter().map(take).collect()
}

/// One object by itself: its shape's place plus 1, or 0 if the shape is in it, and then the object.
pub(crate) fn write_object(mut object: Object, place: impl FnOnce(&Shape) -> io::Result<u64>) -> io::Result<Vec<u8>> {
    let taken = object.shape.fingerprint().map(|_| place(&std::mem::replace(&mut object.shape, STAND_IN)));
    Ok(encode(&(taken.transpose()?.map_or(0, |place| place + 1), object)))
}

/// The places of the shapes written so far, by fingerprint.
#[derive(Default)]
pub(crate) struct ShapeWriter(Recent<u128, u64, REMEMBERED_SHAPES>);

impl ShapeWriter {
    /// Appends what [`ShapeReader::put_back`] reads: for each shape, its place plus 1, or 0 if it stayed in its edit.
    pub fn put_taken(&mut self, sink: &mut Sink, out: &mut Vec<u8>, taken: &[Option<Shape>]) -> io::Result<()> {
        for shape in taken {
            put_varint(out, shape.as_ref().map_or(Ok(0), |shape| self.place(sink, shape).map(|place| place + 1))?);
        }
        Ok(())
    }

    /// Gives what [`ShapeReader::at_places`] takes.
    pub fn places(&mut self, sink: &mut Sink, shapes: &[Shape]) -> io::Result<Vec<u64>> {
        shapes.iter().map(|shape| self.place(sink, shape)).collect()
    }

    /// Writes a bulky shape unless it is there already.
    pub fn place(&mut self, sink: &mut Sink, shape: &Shape) -> io::Result<u64> {
        let key = shape.fingerprint().unwrap_or_default();
        if let Some(place) = self.0.get(key) {
            return Ok(place);
        }
        let mut part = |(part, pose): &(Shape, Pose)| match part.fingerprint() {
            Some(_) => Ok((Part::At(self.place(sink, part)?), *pose)),
            None => Ok((Part::Plain(part.clone()), *pose)),
        };
        let stored = match shape.geometry() {
            Geometry::Compound(whole) if shape.materials().is_none() => {
                Stored::Compound(whole.parts().iter().map(&mut part).collect::<io::Result<_>>()?)
            }
            _ => Stored::Whole(shape.clone()),
        };
        let place = sink.write(SHAPE, 0, &encode(&stored))?;
        self.0.insert(key, place, 1);
        Ok(place)
    }
}

/// Shapes that have been read, by place.
pub(crate) type Built = Recent<u64, Shape, BUILT_BYTES>;

pub(crate) struct ShapeReader<'a> {
    pub source: &'a Source,
    /// The offset that places count from.
    pub origin: u64,
    pub built: &'a Mutex<Built>,
    /// Reads a shape's chunk in the replay's format.
    pub read: fn(&[u8]) -> Result<Stored, Malformed>,
}

impl ShapeReader<'_> {
    /// Undoes [`take_shapes`], and gives what that gave.
    pub fn put_back<'e>(
        &self,
        reader: &mut Reader<'_>,
        edits: impl IntoIterator<Item = &'e mut Edit>,
    ) -> Result<Vec<Option<Shape>>, Flaw> {
        let put_back = |slot: &mut Shape| {
            let shape = reader.varint()?.checked_sub(1).map(|place| self.shape(place)).transpose()?;
            shape.iter().for_each(|shape| slot.clone_from(shape));
            Ok(shape)
        };
        shapes_in(edits).into_iter().map(put_back).collect()
    }

    /// Undoes [`write_object`].
    pub fn object(&self, bytes: &[u8]) -> Result<Object, Flaw> {
        let (place, mut object): (u64, Object) = decode_tagged(bytes, "an object is unreadable")?;
        if let Some(place) = place.checked_sub(1) {
            object.shape = self.shape(place)?;
        }
        Ok(object)
    }

    pub fn at_places(&self, places: Vec<u64>) -> Result<Vec<Shape>, Flaw> {
        require(places.len() as u64 <= REMEMBERED_SHAPES, "a state has more shapes than a world has objects")?;
        places.into_iter().map(|place| self.shape(place)).collect()
    }

    /// The lock is held meanwhile, so that threads that need the same mesh build it once.
    pub fn shape(&self, place: u64) -> Result<Shape, Flaw> {
        self.build(&mut self.built.lock().unwrap_or_else(PoisonError::into_inner), place, false)
    }

    fn build(&self, built: &mut Built, place: u64, is_part: bool) -> Result<Shape, Flaw> {
        if let Some(shape) = built.get(place) {
            return Ok(shape);
        }
        let offset = self.origin.saturating_add(place);
        let head = match self.source.head(offset) {
            Ok(head) if head.kind == SHAPE => head,
            Err(Flaw::Io(error)) => return Err(Flaw::Io(error)),
            _ => return Err(Flaw::Damaged("it refers to a shape that is not there")),
        };
        let shape = match (self.read)(&self.source.contents(offset, &head)?)? {
            Stored::Whole(shape) => shape,
            Stored::Compound(_) if is_part => return Err(Flaw::Damaged(UNREADABLE)),
            Stored::Compound(parts) => {
                let part = |(part, pose)| match part {
                    Part::Plain(shape) => Ok((shape, pose)),
                    Part::At(place) => self.build(built, place, true).map(|shape| (shape, pose)),
                };
                let parts = parts.into_iter().map(part).collect::<Result<Vec<_>, _>>()?;
                Shape::compound(parts).map_err(|_| Malformed(UNREADABLE))?
            }
        };
        built.insert(place, shape.clone(), head.plain_bytes.max(LEAST_BUILT_BYTES).into());
        Ok(shape)
    }
}
