//! The mass and inertia of uniform solids. A small shape's volume is far below what I32F32 resolves, and a large
//! one's inertia far above what it holds, so neither is ever formed.

use super::check::DYNAMIC_THINNEST;
use super::moments::Solid;
use super::{Geometry, Shape, half_spine};
use crate::fx;
use crate::math::{Fx, Pose, Vec3, sqrt_wide};

/// How a body's mass is spread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distribution {
    /// The centre of mass and the principal axes, unless they are the shape's own frame.
    pub frame: Option<Pose>,
    /// sqrt(inertia / mass) about each of those.
    pub gyration: Vec3,
    /// At least the distance from that centre to the farthest point.
    pub reach: Fx,
}

impl Shape {
    /// When the parts that have no density of their own have this one.
    pub(crate) fn distribution(&self, density: Fx) -> Distribution {
        match self.weighted(density) {
            Some(Solid { frame, gyration, reach, .. }) => {
                Distribution { frame: (frame != Pose::IDENTITY).then_some(frame), gyration, reach }
            }
            None => Distribution { frame: self.mass_frame(), gyration: self.gyration(), reach: self.reach() },
        }
    }

    fn weighted(&self, density: Fx) -> Option<Solid> {
        if let Geometry::Compound(compound) = &self.0 { compound.weighted(density) } else { None }
    }

    /// The mass in kg at `density` kg/m³. A surface weighs what the box around it would.
    pub(crate) fn mass(&self, density: Fx) -> Fx {
        Fx::narrow(self.weighted(density).map_or_else(|| self.weigh(density), |solid| solid.volume))
    }

    /// The volume, with 64 fraction bits.
    pub(super) fn volume(&self) -> i128 {
        self.weigh(Fx::from_int(1 << 30)) << 2
    }

    /// The mass, with 32 fraction bits.
    pub(super) fn weigh(&self, density: Fx) -> i128 {
        if let Some(solid) = self.solid() {
            let excess = 65_u32.saturating_sub(solid.volume.leading_zeros());
            return scaled_product(&[density, Fx::from_bits((solid.volume >> excess) as i64)], excess as i32 - 32);
        }
        let product = |factors: &[Fx]| scaled_product(factors, 0);
        match self.0 {
            Geometry::Sphere { radius } => product(&[density, fx!(4.18879020478639), radius, radius, radius]),
            // π r² (height - 2r) + 4/3 π r³
            Geometry::Capsule { radius, height } => {
                product(&[density, Fx::PI, radius, radius, height - radius * 2 / 3])
            }
            Geometry::Cylinder { radius, height } => product(&[density, Fx::PI, radius, radius, height]),
            _ => {
                let size = self.box_size();
                product(&[density, size.x, size.y, size.z])
            }
        }
    }

    /// A box's size, or that of the box that stands in for a surface, which may be flat.
    fn box_size(&self) -> Vec3 {
        match self.0 {
            Geometry::Cuboid { size } => size,
            _ => self.size().max(Vec3::splat(DYNAMIC_THINNEST)),
        }
    }

    /// The centre of mass and the principal axes, unless they are the shape's own frame.
    #[inline]
    pub(crate) fn mass_frame(&self) -> Option<Pose> {
        self.solid().map(|solid| solid.frame).filter(|frame| *frame != Pose::IDENTITY)
    }

    /// The radii of gyration, sqrt(inertia / mass), about the axes of [`Shape::mass_frame`].
    pub(crate) fn gyration(&self) -> Vec3 {
        if let Some(solid) = self.solid() {
            return solid.gyration;
        }
        match self.0 {
            Geometry::Sphere { radius } => Vec3::splat(sqrt_wide(radius.mul_wide(radius).unsigned_abs() / 5 * 2)),
            Geometry::Capsule { radius, height } => capsule_gyration(radius, half_spine(radius, height)),
            Geometry::Cylinder { radius, height } => {
                let (rr, hh) = (radius.mul_wide(radius).unsigned_abs(), height.mul_wide(height).unsigned_abs());
                let across = sqrt_wide(rr / 4 + hh / 12);
                Vec3::new(across, sqrt_wide(rr / 2), across)
            }
            _ => {
                let size = self.box_size();
                let about = |a, b| sqrt_wide(Vec3::new(a, b, Fx::ZERO).length_squared_wide() / 12);
                Vec3::new(about(size.y, size.z), about(size.z, size.x), about(size.x, size.y))
            }
        }
    }
}

/// With h half the spine, and the mass shared between the tube and the two caps:
///
///   along² = tube r²/2 + caps 2r²/5
///   across² = tube (r²/4 + h²/3) + caps (2r²/5 + h² + 3hr/4)
fn capsule_gyration(r: Fx, h: Fx) -> Vec3 {
    let tube = h * 3 / (h * 3 + r * 2);
    let caps = Fx::ONE - tube;
    let term = |share: Fx, a: Fx, b: Fx| (a * share).mul_wide(b).unsigned_abs();
    let along = sqrt_wide(term(tube / 2 + caps * 2 / 5, r, r));
    let across =
        sqrt_wide(term(tube / 4 + caps * 2 / 5, r, r) + term(tube / 3 + caps, h, h) + term(caps * 3 / 4, h, r));
    Vec3::new(across, along, across)
}

/// The product of positive factors and 2^`shift`, with 32 fraction bits. It is kept as a 64-bit mantissa and an
/// exponent until it is rounded at the end.
fn scaled_product(factors: &[Fx], shift: i32) -> i128 {
    let (mut mantissa, mut exponent) = (1_u128, 32 + shift);
    for factor in factors {
        mantissa *= factor.to_bits().max(0) as u128;
        let excess = 64_u32.saturating_sub(mantissa.leading_zeros());
        mantissa >>= excess;
        exponent += excess as i32 - 32;
    }
    let bits = match exponent {
        0.. => mantissa << exponent.min(63),
        ..0 => ((mantissa >> (-exponent - 1).min(64)) + 1) >> 1,
    };
    bits as i128
}
