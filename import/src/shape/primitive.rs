//! Boxes, spheres, capsules and cylinders under a scale. One that the scale or a taper changes into another solid becomes a hull.

use std::f64::consts::{PI, TAU};

use glam::{BVec3, DMat3, DVec3};
use lockjoint_sim::{Fx, Shape, ShapeError, Vec3};

use crate::transform::{NOISE, fixed};

/// The sides of the polygon that stands for a circle. It lies within 0.9% of the radius.
const SIDES: u32 = 24;

/// Radii are the bottom's and the top's.
#[derive(Clone, Copy)]
pub enum Primitive {
    Cuboid(DVec3),
    /// With no spine, it is a sphere.
    Capsule {
        spine: f64,
        radii: [f64; 2],
    },
    Cylinder {
        height: f64,
        radii: [f64; 2],
    },
}

impl Primitive {
    pub fn shape(self, scale: DMat3, warnings: &mut Vec<String>) -> Result<Shape, ShapeError> {
        if let Some(shape) = self.exact(scale) {
            return Ok(shape);
        }
        if !matches!(self, Self::Cuboid(_)) {
            warnings.push("its round shape tapers or is scaled unevenly, so it becomes a hull".into());
        }
        Shape::hull(&self.points(scale))
    }

    pub fn exact(self, scale: DMat3) -> Option<Shape> {
        let factor = Some(scale.diagonal()).filter(|&diagonal| DMat3::from_diagonal(diagonal) == scale)?.abs();
        let same = |a: f64, b: f64| (a - b).abs() <= 10.0 * NOISE * a.max(b);
        let is_round = |[bottom, top]: [f64; 2]| same(bottom, top) && same(factor.x, factor.z);
        match self {
            Self::Cuboid(size) => Some(Shape::cuboid(fixed(size * factor))),
            Self::Capsule { spine, radii } if is_round(radii) && same(factor.x, factor.y) => {
                let [spine, radius] = [spine, radii[0]].map(|length| Fx::from_f64(length * factor.x));
                Some(if spine == Fx::ZERO { Shape::sphere(radius) } else { Shape::capsule(radius, spine + radius * 2) })
            }
            Self::Cylinder { height, radii } if is_round(radii) => {
                Some(Shape::cylinder(Fx::from_f64(radii[0] * factor.x), Fx::from_f64(height * factor.y)))
            }
            _ => None,
        }
    }

    pub fn points(self, scale: DMat3) -> Vec<Vec3> {
        let ring = |height: f64, radius: f64| {
            let angles = (0..SIDES).map(|at| TAU * f64::from(at) / f64::from(SIDES));
            angles.map(move |angle| DVec3::new(radius * angle.cos(), height, radius * angle.sin()))
        };
        let ball = |centre: f64, radius: f64| {
            let angles = (0..=SIDES / 2).map(|at| PI * f64::from(at) / f64::from(SIDES / 2));
            angles.flat_map(move |angle| ring(centre + radius * angle.cos(), radius * angle.sin()))
        };
        let points: Vec<DVec3> = match self {
            Self::Cuboid(size) => (0..8)
                .map(|at| DVec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), size, -size) / 2.0)
                .collect(),
            Self::Capsule { spine, radii: [bottom, top] } => {
                ball(-spine / 2.0, bottom).chain(ball(spine / 2.0, top)).collect()
            }
            Self::Cylinder { height, radii: [bottom, top] } => {
                ring(-height / 2.0, bottom).chain(ring(height / 2.0, top)).collect()
            }
        };
        points.into_iter().map(|point| fixed(scale * point)).collect()
    }
}
