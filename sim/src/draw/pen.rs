//! Lines and arcs in a local frame, passed on if the drawing wants them.

use super::{Drawing, Line, LineKind};
use crate::collide::Aabb;
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3};

/// Lines in a whole circle. A multiple of 4, so that circles have corners on their axes.
const SIDES: i32 = 24;

pub(crate) struct Pen<'a> {
    pub(super) drawing: Drawing,
    pub(super) kind: LineKind,
    pub(super) frame: Pose,
    object: ObjectId,
    sink: &'a mut dyn FnMut(Line),
}

impl<'a> Pen<'a> {
    pub fn new(drawing: Drawing, object: ObjectId, sink: &'a mut dyn FnMut(Line)) -> Self {
        Self { drawing, kind: LineKind::Static, frame: Pose::IDENTITY, object, sink }
    }

    /// A contact's point and normal, given in `frame`.
    pub fn contact(&mut self, frame: &Pose, point: Vec3, normal: Vec3) {
        (self.kind, self.frame) = (LineKind::Contact, *frame);
        self.line(point, point + normal * self.drawing.marker_size);
    }

    pub(super) fn line(&mut self, from: Vec3, to: Vec3) {
        let (from, to) = (self.frame.transform(from), self.frame.transform(to));
        let bounds = Aabb { min: from.min(to), max: from.max(to) };
        if from != to && self.drawing.shows(self.kind) && bounds.overlaps(&self.drawing.region) {
            (self.sink)(Line { from, to, kind: self.kind, object: self.object });
        }
    }

    /// Through `centre + x cos a + y sin a`, for angles in radians that span at most a turn.
    pub(super) fn arc(&mut self, centre: Vec3, [x, y]: [Vec3; 2], start: Fx, span: Fx) {
        let sides = (span * SIDES / (Fx::PI * 2)).round().to_int().clamp(1, SIDES);
        let at = |side: i32| {
            let (sin, cos) = (start + span * side / sides).sin_cos();
            centre + x * cos + y * sin
        };
        (1..=sides).map(at).fold(at(0), |from, to| {
            self.line(from, to);
            to
        });
    }

    pub(super) fn circle(&mut self, centre: Vec3, axes: [Vec3; 2]) {
        self.arc(centre, axes, Fx::ZERO, Fx::PI * 2);
    }

    /// A line through `centre` along each of `arms`, both ways.
    pub(super) fn cross(&mut self, centre: Vec3, arms: &[Vec3]) {
        arms.iter().for_each(|&arm| self.line(centre - arm, centre + arm));
    }
}
