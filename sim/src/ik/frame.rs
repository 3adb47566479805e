//! Rotations from directions.

use crate::math::{Fx, Quat, Vec3};

/// Directions closer than this, in radians, count as parallel: below it their plane is mostly rounding.
const PARALLEL: Fx = Fx::from_bits(1 << 14);

/// The unit vector nearest to `wish` that is square to the unit vector `axis`. `None` if `wish` is zero or along it.
pub(super) fn square_to(axis: Vec3, wish: Vec3) -> Option<Vec3> {
    let normal = Some(wish.normalize()?.cross(axis)).filter(|normal| normal.length() > PARALLEL)?;
    axis.cross(normal.normalize()?).normalize()
}

/// As [`square_to`], for the first wish that has an answer, or else for Y or Z.
pub(super) fn first_square_to<const N: usize>(axis: Vec3, wishes: [Vec3; N]) -> Vec3 {
    wishes.into_iter().chain([Vec3::Y]).find_map(|wish| square_to(axis, wish)).unwrap_or(Vec3::Z)
}

/// The rotation that takes Z to `forward`, with Y as near as it can be to the first of `ups` that is not along it.
pub(super) fn facing<const N: usize>(forward: Vec3, ups: [Vec3; N]) -> Quat {
    let z = forward.normalize().unwrap_or(Vec3::Z);
    let y = first_square_to(z, ups);
    let x = y.cross(z);
    // Each row is the quaternion times four of one of its parts. The longest has lost the least to rounding.
    let rows = [
        [Fx::ONE + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
        [x.y + y.x, Fx::ONE - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
        [z.x + x.z, y.z + z.y, Fx::ONE - x.x - y.y + z.z, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, Fx::ONE + x.x + y.y + z.z],
    ];
    let [x, y, z, w] = rows[(0..4).max_by_key(|&row| rows[row][row]).unwrap_or(3)];
    Quat::from_xyzw(x, y, z, w).normalize().unwrap_or_default()
}

/// The least rotation that takes the direction `from` to `to`.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.normalize(), to.normalize()) else { return Quat::IDENTITY };
    let pivot = from.cross(to);
    facing(to, [pivot, first_square_to(from, [])]) * facing(from, [pivot]).conjugate()
}

/// The turn about the unit vector `axis`, in degrees within ±180, that brings the direction `from` nearest to `to`.
pub(super) fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> Option<Fx> {
    let (from, to) = (square_to(axis, from)?, square_to(axis, to)?);
    Some(from.cross(to).dot(axis).atan2(from.dot(to)).to_degrees())
}
