//! The outlines of shapes.

use super::{LineKind, Pen};
use crate::collide::{Aabb, SLACK};
use crate::math::{Fx, Mat3, Pose, Vec3};
use crate::shape::{Convex, Shape};

impl Pen<'_> {
    pub fn shape(&mut self, kind: LineKind, shape: &Shape, pose: &Pose) {
        let (axes, region) = (Mat3::from_quat(pose.rotation), self.drawing.region);
        let bounds = shape.bounds(&axes).grown(SLACK).moved(pose.position);
        if !self.drawing.shows(kind) || !bounds.overlaps(&region) {
            return;
        }
        // The part of the region that the shape is in, boxed again in the shape's frame.
        let (min, max) = (bounds.min.max(region.min), bounds.max.min(region.max));
        let half = (max - min) / 2;
        let local = Aabb::around(pose.untransform(min + half), axes.abs().apply_transposed(half)).grown(SLACK);
        self.kind = kind;
        shape.pieces(&local, |_, convex, part| {
            self.frame =
                part.map_or(*pose, |part| Pose::new(pose.transform(part.position), pose.rotation * part.rotation));
            self.convex(&convex);
        });
    }

    /// A rim, a spoke and an axle, which is the pose's X.
    pub fn wheel(&mut self, kind: LineKind, radius: Fx, pose: &Pose) {
        (self.kind, self.frame) = (kind, *pose);
        self.circle(Vec3::ZERO, [Vec3::Y * radius, Vec3::Z * radius]);
        self.line(Vec3::ZERO, Vec3::Y * radius);
        self.cross(Vec3::ZERO, &[Vec3::X * (radius / 4)]);
    }

    fn convex(&mut self, convex: &Convex<'_>) {
        match *convex {
            Convex::Cuboid { half } => {
                let corner =
                    |bits: usize| Vec3::from_array([0, 1, 2].map(|axis| half[axis] * [-1, 1][bits >> axis & 1]));
                for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
                    self.line(corner(bits), corner(bits | axis));
                }
            }
            Convex::Sphere { radius } => {
                let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * radius);
                [[x, y], [y, z], [z, x]].into_iter().for_each(|axes| self.circle(Vec3::ZERO, axes));
            }
            Convex::Cylinder { radius, half_height } => self.tube(radius, half_height),
            Convex::Capsule { radius, half_spine } => {
                self.tube(radius, half_spine);
                for up in [Vec3::Y, -Vec3::Y] {
                    for side in [Vec3::X, Vec3::Z] {
                        self.arc(up * half_spine, [side * radius, up * radius], Fx::ZERO, Fx::PI);
                    }
                }
            }
            Convex::Hull(hull) => {
                for edge in hull.edges() {
                    let [from, to] = edge.vertices.map(|vertex| hull.vertices()[vertex as usize]);
                    self.line(from, to);
                }
            }
            Convex::Triangle(triangle) => {
                for (index, beyond) in triangle.beyond.iter().enumerate() {
                    // Two triangles run opposite ways along the edge that they share. One of them draws it.
                    let (from, to) = (triangle.corners[index], triangle.corners[(index + 1) % 3]);
                    if beyond.is_none() || from.to_array() < to.to_array() {
                        self.line(from, to);
                    }
                }
            }
        }
    }

    fn tube(&mut self, radius: Fx, half_height: Fx) {
        let (x, z, up) = (Vec3::X * radius, Vec3::Z * radius, Vec3::Y * half_height);
        [up, -up].into_iter().for_each(|end| self.circle(end, [x, z]));
        [x, z, -x, -z].into_iter().for_each(|side| self.cross(side, &[up]));
    }
}
