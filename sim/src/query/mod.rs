//! The geometry of questions about one shape. [`World`](crate::World) asks them of each object that may answer.

mod closest;
mod probe;
mod ray;
mod triangle;

pub(crate) use self::probe::{Line, Point, Probe, Volume};
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};

/// What a query found on one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hit {
    /// The object.
    pub object: ObjectId,
    /// In metres: along a ray or cast, or straight to a closest point.
    pub distance: Fx,
    /// On the object, in the world's frame. For a ray or point that starts inside, that start.
    pub point: Vec3,
    /// A unit vector out of the object. For a ray that starts inside, back along the ray.
    pub normal: Vec3,
    /// Which part of a compound, or which triangle of a mesh or heightfield. 0 for any other shape.
    pub piece: u32,
    /// Whether the query began inside the object, or overlapping it. The distance is then 0.
    pub inside: bool,
}
