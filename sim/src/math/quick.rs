//! Vector arithmetic for inner loops, without the checks that make [`Fx`] saturate.
//!
//! Callers pass only quantities that the stated range bounds far inside I32F32: directions, levers and clamped speeds.

use super::fine::{self, Rotation, each, high, narrowed};
use super::root::rsqrt_mantissa;
use crate::math::{Fx, Mat3, Pose, Quat, Vec3};

/// Rounds a sum of products to nearest, halves up.
#[inline(always)]
fn round<const N: usize>(products: [i128; N]) -> Fx {
    let mut sum = 1_i128 << 31;
    for product in &products {
        sum = sum.wrapping_add(*product);
    }
    Fx::from_bits((sum >> 32) as i64)
}

#[inline(always)]
fn zip(a: Vec3, b: Vec3, f: impl Fn(Fx, Fx) -> Fx) -> Vec3 {
    Vec3::new(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z))
}

#[inline(always)]
pub fn mul(a: Fx, b: Fx) -> Fx {
    round([a.mul_wide(b)])
}

#[inline(always)]
pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    zip(a, b, |a, b| Fx::from_bits(a.to_bits().wrapping_add(b.to_bits())))
}

#[inline(always)]
pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
    zip(a, b, |a, b| Fx::from_bits(a.to_bits().wrapping_sub(b.to_bits())))
}

#[inline(always)]
pub fn scale(a: Vec3, b: Vec3) -> Vec3 {
    zip(a, b, mul)
}

#[inline(always)]
pub fn times(v: Vec3, factor: Fx) -> Vec3 {
    scale(v, Vec3::splat(factor))
}

#[inline(always)]
pub fn dot(a: Vec3, b: Vec3) -> Fx {
    round([a.x.mul_wide(b.x), a.y.mul_wide(b.y), a.z.mul_wide(b.z)])
}

#[inline(always)]
pub fn cross(a: Vec3, b: Vec3) -> Vec3 {
    let part = |p: Fx, q: Fx, r: Fx, s: Fx| round([p.mul_wide(q).wrapping_sub(r.mul_wide(s))]);
    Vec3::new(part(a.y, b.z, a.z, b.y), part(a.z, b.x, a.x, b.z), part(a.x, b.y, a.y, b.x))
}

/// The axes of a unit quaternion.
#[inline(always)]
pub fn axes(rotation: Quat) -> Mat3 {
    let axes = Rotation::of(rotation).axes();
    Mat3 { x: narrowed(&axes.column(0)), y: narrowed(&axes.column(1)), z: narrowed(&axes.column(2)) }
}

/// The rotation by an axis times radians.
#[inline]
pub fn rotation(turn: Vec3) -> Quat {
    Rotation::by(turn).rounded()
}

#[inline]
pub fn rotate(rotation: Quat, v: Vec3) -> Vec3 {
    // v + 2 (w t + q × t), where t = q × v.
    let (q, w) = (rotation.vector(), rotation.w);
    let t = cross(q, v);
    let part = |t: Fx, [a, b, c, d]: [Fx; 4]| round([w.mul_wide(t), a.mul_wide(b).wrapping_sub(c.mul_wide(d))]);
    let half =
        Vec3::new(part(t.x, [q.y, t.z, q.z, t.y]), part(t.y, [q.z, t.x, q.x, t.z]), part(t.z, [q.x, t.y, q.y, t.x]));
    add(v, add(half, half))
}

/// The rotation `a` after `b`.
#[inline]
pub fn compose(a: Quat, b: Quat) -> Quat {
    Rotation::of(a).after(Rotation::of(b)).rounded()
}

/// As [`Pose::after`].
#[inline]
pub fn after(outer: &Pose, inner: &Pose) -> Pose {
    Pose::new(add(outer.position, rotate(outer.rotation, inner.position)), compose(outer.rotation, inner.rotation))
}

/// As [`Pose::relative_to`].
#[inline]
pub fn relative(pose: &Pose, frame: &Pose) -> Pose {
    let back = frame.rotation.conjugate();
    Pose::new(rotate(back, sub(pose.position, frame.position)), compose(back, pose.rotation))
}

#[inline(always)]
pub fn abs(v: Vec3) -> Vec3 {
    zip(v, v, |part, _| Fx::from_bits(part.to_bits().wrapping_abs()))
}

/// Half the size of the bounds of a box that spans `-half` to `half` along these axes.
#[inline(always)]
pub fn extents(axes: &Mat3, half: Vec3) -> Vec3 {
    outward(&Mat3 { x: abs(axes.x), y: abs(axes.y), z: abs(axes.z) }, half)
}

/// The exact dot product, with 64 fraction bits. Neither vector may be longer than 2^30.
#[inline(always)]
pub fn dot_wide(a: Vec3, b: Vec3) -> i128 {
    a.x.mul_wide(b.x).wrapping_add(a.y.mul_wide(b.y)).wrapping_add(a.z.mul_wide(b.z))
}

#[inline(always)]
pub fn rows(m: &Mat3) -> [Vec3; 3] {
    [Vec3::new(m.x.x, m.y.x, m.z.x), Vec3::new(m.x.y, m.y.y, m.z.y), Vec3::new(m.x.z, m.y.z, m.z.z)]
}

/// From a body's frame to the world's.
#[inline(always)]
pub fn outward(axes: &Mat3, v: Vec3) -> Vec3 {
    let [x, y, z] = rows(axes);
    Vec3::new(dot(x, v), dot(y, v), dot(z, v))
}

/// From the world's frame to a body's.
#[inline(always)]
pub fn inward(axes: &Mat3, v: Vec3) -> Vec3 {
    Vec3::new(dot(axes.x, v), dot(axes.y, v), dot(axes.z, v))
}

/// The sum of the parts' sizes: at least the length, and at most √3 times it.
#[inline(always)]
pub fn spread(v: Vec3) -> Fx {
    let (x, y, z) = (v.x.to_bits().wrapping_abs(), v.y.to_bits().wrapping_abs(), v.z.to_bits().wrapping_abs());
    Fx::from_bits(x.wrapping_add(y).wrapping_add(z))
}

/// At least the length, and at most 1.17 times it.
#[inline(always)]
pub fn length_bound(v: Vec3) -> Fx {
    // The longest part, and √2 − 1 times the other two.
    let longest = abs(v).max_element().to_bits();
    let rest = spread(v).to_bits().wrapping_sub(longest);
    Fx::from_bits(longest.wrapping_add(rest.wrapping_sub(rest >> 1).wrapping_sub(rest >> 4).wrapping_sub(rest >> 6)))
}

/// As [`Vec3::normalize`], to within a least bit.
#[inline(always)]
pub fn unit(v: Vec3) -> Option<Vec3> {
    let spare = core::num::NonZero::new(size(v))?.leading_zeros().saturating_sub(1);
    let parts = each!(|axis| fine::bits(v)[axis] << spare);
    let [x, y, z] = each!(|axis| high(parts[axis], parts[axis]) as u64);
    let halvings = u32::from(x + y + z < 1 << 62);
    let inverse = (rsqrt_mantissa((x + y + z) << (2 * halvings)) >> (2 - halvings)) as i64;
    Some(fine::vector(each!(|axis| fine::round(high(parts[axis], inverse), 28))))
}

/// The square root, to a least bit and 2^-33 of itself. It is 0 for a negative number.
#[inline(always)]
pub fn sqrt(value: Fx) -> Fx {
    Fx::from_bits(root(value.to_bits().max(0) as u64, 16))
}

/// The length, as precise as [`sqrt`].
#[inline(always)]
pub fn length(v: Vec3) -> Fx {
    let spare = (size(v) | 1).leading_zeros().saturating_sub(1);
    let [x, y, z] = each!(|axis| high(fine::bits(v)[axis] << spare, fine::bits(v)[axis] << spare) as u64);
    Fx::from_bits(root(x + y + z, 32 - spare as i32))
}

/// The root of `square`, times 2^`up`. It has to be under 2^59.
#[inline(always)]
fn root(square: u64, up: i32) -> i64 {
    let Some(halvings) = core::num::NonZero::new(square).map(|square| square.leading_zeros() / 2) else { return 0 };
    let mantissa = square << (2 * halvings);
    let root = ((u128::from(mantissa) * u128::from(rsqrt_mantissa(mantissa))) >> 64) as i64;
    fine::round(root, (30 + halvings as i32 - up).max(1) as u32)
}

/// `1 / value`, for a value above zero, rounded down.
#[inline]
pub fn inverse(value: Fx) -> Fx {
    Fx::from_bits((u64::MAX / value.to_bits().max(4) as u64) as i64)
}

/// The OR of the sizes of the parts' bits: less than twice the largest.
#[inline(always)]
pub fn size(v: Vec3) -> u64 {
    v.x.to_bits().unsigned_abs() | v.y.to_bits().unsigned_abs() | v.z.to_bits().unsigned_abs()
}

/// Two unit vectors square to `normal` and to each other (Duff and others, "Building an Orthonormal Basis, Revisited").
#[inline]
pub fn tangents(normal: Vec3) -> [Vec3; 2] {
    let n = if normal.y < Fx::ZERO { -normal } else { normal };
    let a = inverse(n.y + Fx::ONE);
    let (xa, za) = (mul(n.x, a), mul(n.z, a));
    let mixed = -mul(xa, n.z);
    [Vec3::new(Fx::ONE - mul(xa, n.x), -n.x, mixed), Vec3::new(mixed, -n.z, Fx::ONE - mul(za, n.z))]
}

/// `v` times a constant that is given with this many fraction bits.
#[inline(always)]
fn times_fine<const BITS: u32>(v: Vec3, factor: i64) -> Vec3 {
    zip(v, v, |part, _| Fx::from_bits(((part.mul_wide(Fx::from_bits(factor)) + (1 << (BITS - 1))) >> BITS) as i64))
}

#[inline(always)]
pub fn radians(degrees: Vec3) -> Vec3 {
    times_fine::<64>(degrees, 321_956_420_358_983_237)
}

#[inline(always)]
pub fn degrees(radians: Vec3) -> Vec3 {
    times_fine::<56>(radians, 4_128_596_020_240_314_225)
}
