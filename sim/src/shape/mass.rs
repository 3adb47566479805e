//! The mass and inertia of uniform solids. A small shape's volume is far below what I32F32 resolves, and a large
//! one's inertia far above what it holds, so neither is ever formed.

use super::{Geometry, Shape, half_spine};
use crate::fx;
use crate::math::{Fx, Vec3, sqrt_wide};

impl Shape {
    /// The mass in kg at `density` kg/m³.
    pub(crate) fn mass(&self, density: Fx) -> Fx {
        match self.0 {
            Geometry::Cuboid { size } => product(&[density, size.x, size.y, size.z]),
            Geometry::Sphere { radius } => product(&[density, fx!(4.18879020478639), radius, radius, radius]),
            // π r² (height - 2r) + 4/3 π r³
            Geometry::Capsule { radius, height } => {
                product(&[density, Fx::PI, radius, radius, height - radius * 2 / 3])
            }
        }
    }

    /// The radii of gyration, sqrt(inertia / mass), about the shape's X, Y and Z axes.
    pub(crate) fn gyration(&self) -> Vec3 {
        match self.0 {
            Geometry::Cuboid { size } => {
                let about = |a, b| sqrt_wide(Vec3::new(a, b, Fx::ZERO).length_squared_wide() / 12);
                Vec3::new(about(size.y, size.z), about(size.z, size.x), about(size.x, size.y))
            }
            Geometry::Sphere { radius } => Vec3::splat(sqrt_wide(radius.mul_wide(radius).unsigned_abs() / 5 * 2)),
            Geometry::Capsule { radius, height } => capsule_gyration(radius, half_spine(radius, height)),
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

/// The product of positive factors, kept as a 64-bit mantissa and an exponent until it is rounded at the end.
fn product(factors: &[Fx]) -> Fx {
    let (mut mantissa, mut exponent) = (1_u128, 32);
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
    Fx::narrow(bits as i128)
}
