//! Joints and their limits. A joint's own frames have its axis along X, and an angle of zero along Y.

use super::{LineKind, Pen};
use crate::joint::{JointDef, JointKind};
use crate::math::{Fx, Pose, Vec3};

/// The zigzags in a spring.
const COILS: i32 = 8;

impl Pen<'_> {
    /// `b` is `None` for a joint to the world.
    pub fn joint(&mut self, def: &JointDef, a: &Pose, b: Option<&Pose>) {
        let carried =
            |body: &Pose, frame: &Pose| Pose::new(body.transform(frame.position), body.rotation * frame.rotation);
        let (near, far) = (carried(a, &def.frame_a), b.map_or(def.frame_b, |b| carried(b, &def.frame_b)));
        let size = self.drawing.marker_size;
        let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * size);

        (self.kind, self.frame) = (LineKind::Joint, Pose::IDENTITY);
        self.line(a.position, near.position);
        self.line(b.unwrap_or(&far).position, far.position);
        match def.kind {
            JointKind::Spring => self.coil(far.position, near.position),
            _ => self.line(far.position, near.position),
        }
        self.frame = far;
        self.cross(Vec3::ZERO, &[x / 4, y / 4, z / 4]);
        if matches!(def.kind, JointKind::Hinge | JointKind::Slider) {
            self.cross(Vec3::ZERO, &[x]);
        }
        // Needles, to read against the limits.
        self.frame = near;
        match def.kind {
            JointKind::Hinge => self.line(Vec3::ZERO, y),
            JointKind::SixDof => [x, y, z].into_iter().for_each(|needle| self.line(Vec3::ZERO, needle / 2)),
            JointKind::Ball => [x, y / 2].into_iter().for_each(|needle| self.line(Vec3::ZERO, needle)),
            _ => self.cross(Vec3::ZERO, &[x / 4, y / 4, z / 4]),
        }

        (self.kind, self.frame) = (LineKind::Limit, far);
        match def.kind {
            JointKind::Hinge => self.fan(def, [y, z]),
            JointKind::Slider => self.rail(def, [y / 2, z / 2]),
            JointKind::Ball => {
                def.swing.into_iter().for_each(|swing| self.cone(swing, [x, y, z]));
                self.fan(def, [y / 2, z / 2]);
            }
            JointKind::Rope => self.reach(def, far.untransform(near.position), &[x / 4, y / 4, z / 4]),
            JointKind::Weld | JointKind::Spring | JointKind::Gear | JointKind::SixDof => {}
        }
    }

    /// A spoke at each limit, and the arc allowed between them. With one limit, a quarter turn on its free side.
    fn fan(&mut self, def: &JointDef, axes @ [x, y]: [Vec3; 2]) {
        let (start, span) = match (def.min, def.max) {
            (Some(min), Some(max)) => (min, (max - min).min(Fx::PI * 2)),
            (Some(min), None) => (min, Fx::PI / 2),
            (None, Some(max)) => (max - Fx::PI / 2, Fx::PI / 2),
            (None, None) => return,
        };
        self.arc(Vec3::ZERO, axes, start, span);
        for (sin, cos) in def.min.into_iter().chain(def.max).map(Fx::sin_cos) {
            self.line(Vec3::ZERO, x * cos + y * sin);
        }
    }

    /// A stop at each limit, and the run between them. With one limit, the run to the zero.
    fn rail(&mut self, def: &JointDef, arms: [Vec3; 2]) {
        self.line(Vec3::X * def.min.unwrap_or_default(), Vec3::X * def.max.unwrap_or_default());
        def.min.into_iter().chain(def.max).for_each(|limit| self.cross(Vec3::X * limit, &arms));
    }

    fn cone(&mut self, swing: Fx, [x, y, z]: [Vec3; 3]) {
        let (sin, cos) = swing.sin_cos();
        self.circle(x * cos, [y * sin, z * sin]);
        [y, z, -y, -z].into_iter().for_each(|side| self.line(Vec3::ZERO, x * cos + side * sin));
    }

    /// A mark where a rope would be taut, and its slack.
    fn reach(&mut self, def: &JointDef, end: Vec3, arms: &[Vec3]) {
        if let Some((direction, length)) = end.normalize().zip(def.max) {
            self.line(end, direction * length);
            self.cross(direction * length, arms);
        }
    }

    fn coil(&mut self, from: Vec3, to: Vec3) {
        let span = to - from;
        let side = span.cross(Vec3::Y).normalize().unwrap_or(Vec3::X) * self.drawing.marker_size / 4;
        let bends = (0..COILS).map(|bend| from + span / (2 * COILS) * (2 * bend + 1) + side * (bend % 2 * 2 - 1));
        bends.chain([to]).fold(from, |from, to| {
            self.line(from, to);
            to
        });
    }
}
