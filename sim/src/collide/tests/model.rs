//! Slow and plain models in `f64`.

use alloc::vec;
use alloc::vec::Vec;

use glam::{DMat3, DVec3};

use crate::math::tests::{real, real_rotation};
use crate::math::{Fx, Pose};
use crate::shape::{Convex, Geometry, Shape};

/// A box, perhaps flat or a mere point, grown by a radius.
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

/// Any convex piece, known by its reach in each direction and by a function that is zero on its surface.
pub struct Piece {
    centre: DVec3,
    axes: DMat3,
    /// The core is the hull of these, widened by `disc` at right angles to Y.
    corners: Vec<DVec3>,
    pub disc: f64,
    pub radius: f64,
    /// Outward normals and offsets. A triangle also has one at each edge.
    planes: Vec<(DVec3, f64)>,
}

impl Piece {
    pub fn new(convex: Convex, pose: &Pose) -> Self {
        let ends = |half: Fx| vec![DVec3::Y * half.to_f64(), DVec3::Y * -half.to_f64()];
        let both_ways = |axes: &[DVec3]| axes.iter().flat_map(|&axis| [axis, -axis]).collect::<Vec<_>>();
        let (corners, normals, disc, radius) = match convex {
            Convex::Sphere { radius } => (ends(Fx::ZERO), vec![], Fx::ZERO, radius),
            Convex::Capsule { radius, half_spine } => (ends(half_spine), vec![], Fx::ZERO, radius),
            Convex::Cylinder { radius, half_height } => (ends(half_height), both_ways(&[DVec3::Y]), radius, Fx::ZERO),
            Convex::Cuboid { half } => {
                let corner =
                    |signs: usize| DVec3::from_array([0, 1, 2].map(|i| [1.0, -1.0][signs >> i & 1])) * real(half);
                ((0..8).map(corner).collect(), both_ways(&DVec3::AXES), Fx::ZERO, Fx::ZERO)
            }
            Convex::Hull(hull) => {
                let normals = hull.faces().iter().map(|face| real(face.normal)).collect();
                (hull.vertices().iter().map(|&vertex| real(vertex)).collect(), normals, Fx::ZERO, Fx::ZERO)
            }
            Convex::Triangle(triangle) => {
                let (corners, normal) = (triangle.corners.map(real), real(triangle.normal));
                let edges = (0..3).map(|i| (corners[(i + 1) % 3] - corners[i]).cross(normal).normalize());
                (corners.to_vec(), edges.chain([normal, -normal]).collect(), Fx::ZERO, Fx::ZERO)
            }
        };
        let offset = |normal: DVec3| corners.iter().map(|corner| corner.dot(normal)).fold(f64::MIN, f64::max);
        let planes = normals.into_iter().map(|normal| (normal, offset(normal))).collect();
        let axes = DMat3::from_quat(real_rotation(pose.rotation));
        Self { centre: real(pose.position), axes, corners, disc: disc.to_f64(), radius: radius.to_f64(), planes }
    }

    /// How far `point` is outside the surface. Near an edge this is less than the distance.
    pub fn height_of(&self, point: DVec3) -> f64 {
        let point = self.axes.transpose() * (point - self.centre);
        if self.planes.is_empty() {
            return point.distance(point.clamp(self.corners[1], self.corners[0])) - self.radius;
        }
        let side = if self.disc > 0.0 { point.with_y(0.0).length() - self.disc } else { f64::MIN };
        self.planes.iter().map(|(normal, offset)| normal.dot(point) - offset).fold(side, f64::max)
    }

    pub fn face_normals(&self) -> impl Iterator<Item = DVec3> {
        self.planes.iter().map(|(normal, _)| self.axes * *normal)
    }

    fn reach_along(&self, direction: DVec3) -> f64 {
        let own = self.axes.transpose() * direction;
        let core = self.corners.iter().map(|corner| corner.dot(own)).fold(f64::MIN, f64::max);
        self.centre.dot(direction) + core + own.with_y(0.0).length() * self.disc + self.radius
    }

    /// How far this is beyond `other` along the unit vector `direction`.
    pub fn gap_along(&self, other: &Self, direction: DVec3) -> f64 {
        -self.reach_along(-direction) - other.reach_along(direction)
    }
}
