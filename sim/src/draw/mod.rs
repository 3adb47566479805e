//! Debug drawing: the world as plain lines, for any renderer.

mod joint;
mod pen;
mod shape;

pub(crate) use self::pen::Pen;
use crate::collide::Aabb;
use crate::fx;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};

/// One line of a drawing, in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Line {
    /// One end.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// What it shows. A renderer picks a colour by this.
    pub kind: LineKind,
    /// The object that has the shape or the joint, or the dynamic one of a contact.
    pub object: ObjectId,
}

/// What a [`Line`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// The shape of a static object.
    Static,
    /// The shape of a kinematic object.
    Kinematic,
    /// The shape of a dynamic body that is awake.
    Awake,
    /// The shape of a sleeping body.
    Asleep,
    /// The shape of a sensor.
    Sensor,
    /// A contact's normal, from a point where two objects touch.
    Contact,
    /// A joint's anchors, levers and axis, or a rope or spring.
    Joint,
    /// The range that a joint's limits allow.
    Limit,
}

/// What [`World::draw`](crate::World::draw) draws. By default, everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Drawing {
    /// A bit for each kind.
    kinds: u32,
    region: Aabb,
    marker_size: Fx,
}

impl Drawing {
    /// Every kind of line, everywhere.
    pub const fn new() -> Self {
        let region = Aabb { min: Vec3::splat(Fx::MIN), max: Vec3::splat(Fx::MAX) };
        Self { kinds: u32::MAX, region, marker_size: fx!(0.25) }
    }

    /// Draws these kinds and no others.
    pub fn only(self, kinds: &[LineKind]) -> Self {
        Self { kinds: kinds.iter().fold(0, |bits, &kind| bits | 1 << kind as u32), ..self }
    }

    /// Leaves out a kind.
    pub const fn without(self, kind: LineKind) -> Self {
        Self { kinds: self.kinds & !(1 << kind as u32), ..self }
    }

    /// Leaves out each line whose own box is clear of the box between these opposite corners. Lines are not cut.
    pub fn within(self, corner: Vec3, opposite: Vec3) -> Self {
        Self { region: Aabb { min: corner.min(opposite), max: corner.max(opposite) }, ..self }
    }

    /// Sets the length of normals and axes and the radius of limits, in metres. 0.25 by default.
    pub fn marker_size(self, size: Fx) -> Self {
        Self { marker_size: size.max(Fx::ZERO), ..self }
    }

    pub(crate) fn shows(&self, kind: LineKind) -> bool {
        self.kinds & 1 << kind as u32 != 0
    }
}

impl Default for Drawing {
    fn default() -> Self {
        Self::new()
    }
}
