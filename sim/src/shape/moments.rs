//! The centre of mass and principal axes of a solid made of lumps.
//!
//! Lumps are weighed as shares of the whole and squares are kept in 128 bits, so size does not affect precision.

use crate::math::{Aabb, Fx, Mat3, Pose, Quat, Vec3, sqrt_wide};

/// What is worked out once for a hull or a compound.
pub(super) struct Solid {
    /// With 64 fraction bits.
    pub volume: i128,
    pub frame: Pose,
    pub gyration: Vec3,
    pub reach: Fx,
    pub bounds: Aabb,
    /// The least width along a principal axis.
    pub thickness: Fx,
    pub core: (Vec3, Fx),
}

pub(super) struct Lump {
    /// With 64 fraction bits.
    pub volume: i128,
    pub centre: Vec3,
    /// About its own centre.
    pub spread: Spread,
}

/// The mean of `p pᵀ` over a solid's points, with 64 fraction bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread([[i128; 3]; 3]);

fn scale(wide: i128, factor: Fx) -> i128 {
    let factor = i128::from(factor.to_bits());
    (wide >> 32) * factor + (((wide & 0xffff_ffff) * factor) >> 32)
}

impl Spread {
    fn from_fn(entry: impl Fn(usize, usize) -> i128) -> Self {
        Self(core::array::from_fn(|i| core::array::from_fn(|j| entry(i, j))))
    }

    /// Of a tetrahedron, from the offsets of its corners from its centre.
    pub fn of_tetrahedron(corners: [Vec3; 4]) -> Self {
        Self::from_fn(|i, j| corners.iter().map(|corner| corner[i].mul_wide(corner[j])).sum::<i128>() / 20)
    }

    /// Of a solid with these radii of gyration about the axes that `rotation` turns to.
    pub fn of_gyration(gyration: Vec3, rotation: Quat) -> Self {
        let squares = gyration.to_array().map(|radius| radius.mul_wide(radius));
        let half_sum = squares.iter().sum::<i128>() / 2;
        Self::from_fn(|i, j| if i == j { half_sum - squares[i] } else { 0 }).seen_from(rotation.conjugate())
    }

    fn seen_from(&self, rotation: Quat) -> Self {
        let Mat3 { x, y, z } = Mat3::from_quat(rotation);
        let axes = [x, y, z];
        let half = Self::from_fn(|i, j| (0..3).map(|k| scale(self.0[i][k], axes[j][k])).sum());
        Self::from_fn(|i, j| (0..3).map(|k| scale(half.0[k][j], axes[i][k])).sum())
    }

    /// The squared radius of gyration about an axis.
    fn about(&self, axis: usize) -> i128 {
        (self.0[(axis + 1) % 3][(axis + 1) % 3] + self.0[(axis + 2) % 3][(axis + 2) % 3]).max(1)
    }

    /// Jacobi's method. Each turn starts from the original numbers, so rounding does not build up.
    fn principal_axes(&self) -> Quat {
        let mut rotation = Quat::IDENTITY;
        for axis in (0..3).cycle().take(24) {
            let (p, q, seen) = ((axis + 1) % 3, (axis + 2) % 3, self.seen_from(rotation));
            let (skew, difference) = (2 * seen.0[p][q], seen.0[p][p] - seen.0[q][q]);
            if skew.abs() <= seen.about(p).min(seen.about(q)) >> 22 {
                continue;
            }
            // (cos, sin) of twice the angle, halved twice by adding (1, 0).
            let [cos, sin] = narrowed([difference.abs(), if difference < 0 { -skew } else { skew }]);
            let unit = |v: Vec3| v.normalize().unwrap_or(Vec3::X);
            let half = unit(unit(unit(Vec3::new(cos, sin, Fx::ZERO)) + Vec3::X) + Vec3::X);
            let mut along = Vec3::ZERO;
            along[axis] = half.y;
            rotation = (rotation * Quat::from_xyzw(along.x, along.y, along.z, half.x)).normalize().unwrap_or(rotation);
        }
        rotation
    }
}

/// Two numbers in the same ratio that fit 64 bits.
fn narrowed(pair: [i128; 2]) -> [Fx; 2] {
    let excess = 66_u32.saturating_sub((pair[0].abs() | pair[1].abs()).leading_zeros());
    pair.map(|wide| Fx::from_bits((wide >> excess) as i64))
}

/// The volume, the centre of mass with the principal axes, and the radii of gyration about them.
pub(super) fn combine(lumps: &[Lump], bounds: &Aabb) -> (i128, Pose, Vec3) {
    let weight = |lump: &Lump| lump.volume.max(1);
    let total: i128 = lumps.iter().map(weight).sum();
    let share = |lump: &Lump| {
        let [part, whole] = narrowed([weight(lump), total]);
        part / whole
    };
    let mean_from = |origin: Vec3| origin + lumps.iter().map(|lump| (lump.centre - origin) * share(lump)).sum();
    // Rounding must not move a symmetric solid's centre off its origin.
    let noise = Fx::from_bits((bounds.size().min_element().to_bits() >> 24) + 16);
    let centre = mean_from(mean_from(bounds.centre())).map(|part| if part.abs() <= noise { Fx::ZERO } else { part });
    let spread = lumps.iter().fold(Spread::default(), |sum, lump| {
        let (offset, share) = (lump.centre - centre, share(lump));
        Spread::from_fn(|i, j| sum.0[i][j] + scale(lump.spread.0[i][j] + offset[i].mul_wide(offset[j]), share))
    });
    let rotation = spread.principal_axes();
    let principal = spread.seen_from(rotation);
    let gyration = Vec3::from_array([0, 1, 2].map(|axis| sqrt_wide(principal.about(axis).unsigned_abs())));
    (total, Pose::new(centre, rotation), gyration)
}
