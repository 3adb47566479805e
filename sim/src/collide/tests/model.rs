//! A slow and plain model in `f64`. Every shape is a box, perhaps flat or a mere point, grown by a radius.

use glam::{DMat3, DVec3};

use crate::math::Pose;
use crate::math::tests::{real, real_rotation};
use crate::shape::{Geometry, Shape};

pub struct Solid {
    centre: DVec3,
    axes: DMat3,
    half: DVec3,
    radius: f64,
}

impl Solid {
    pub fn new(shape: &Shape, pose: &Pose) -> Self {
        let (half, radius) = match shape.geometry() {
            Geometry::Cuboid { size } => (real(size) / 2.0, 0.0),
            Geometry::Sphere { radius } => (DVec3::ZERO, radius.to_f64()),
            Geometry::Capsule { radius, height } => (DVec3::Y * (height / 2 - radius).to_f64(), radius.to_f64()),
            other => unreachable!("{other:?} is not a rounded box"),
        };
        Self { centre: real(pose.position), axes: DMat3::from_quat(real_rotation(pose.rotation)), half, radius }
    }

    /// The signed distance from the surface to `point`.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        let beyond = (self.axes.transpose() * (point - self.centre)).abs() - self.half;
        beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0) - self.radius
    }

    fn reach_along(&self, direction: DVec3) -> f64 {
        (self.axes.transpose() * direction).abs().dot(self.half) + self.radius
    }

    /// How far this is beyond `other` along the unit vector `direction`.
    pub fn gap_along(&self, other: &Self, direction: DVec3) -> f64 {
        (self.centre - other.centre).dot(direction) - self.reach_along(direction) - other.reach_along(direction)
    }

    /// The gaps from `other` to the planes of this one's three pairs of faces.
    pub fn face_gaps(&self, other: &Self) -> [f64; 3] {
        [0, 1, 2].map(|i| self.gap_along(other, self.axes.col(i)).max(self.gap_along(other, -self.axes.col(i))))
    }

    /// The distance between the two, or minus the shortest move that parts them.
    pub fn gap(&self, other: &Self) -> f64 {
        let faces = (0..3).flat_map(|i| [self.axes.col(i), other.axes.col(i)]);
        let edges = (0..9).map(|i| self.axes.col(i / 3).cross(other.axes.col(i % 3)));
        let axes = faces.chain(edges).filter_map(DVec3::try_normalize).flat_map(|axis| [axis, -axis]);
        let widest = axes.map(|axis| self.gap_along(other, axis)).fold(f64::MIN, f64::max);
        if widest + self.radius + other.radius <= 0.0 {
            return widest;
        }
        self.nearest_edge(other).min(other.nearest_edge(self))
    }

    /// Distance to a convex solid has one minimum along a line, so a ternary search finds it.
    fn nearest_edge(&self, other: &Self) -> f64 {
        let along_edge = |edge: usize| {
            let distance = |place: f64| {
                let mut signs = [place, [-1.0, 1.0][edge & 1], [-1.0, 1.0][edge >> 1 & 1]];
                signs.rotate_right(edge / 4);
                other.distance_to(self.centre + self.axes * (DVec3::from_array(signs) * self.half))
            };
            let (mut low, mut high) = (-1.0, 1.0);
            for _ in 0..64 {
                let third = (high - low) / 3.0;
                if distance(low + third) < distance(high - third) { high -= third } else { low += third }
            }
            distance(low)
        };
        (0..12).map(along_edge).fold(f64::MAX, f64::min) - self.radius
    }
}
