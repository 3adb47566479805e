//! Vectors and rotations in lanes. Lengths, directions and rotations are in Q28.
//!
//! Here and in the rest of the kernel, arithmetic stays out of closures, which would be compiled without the caller's
//! SIMD instructions.

use crate::solver::fine::each;
use crate::solver::lanes::{LANES, Lanes, ONE, POINT, Row};

pub type Vector<L> = [L; 3];
/// x, y, z, w.
pub type Turn<L> = [L; 4];
/// By rows.
pub type Square<L> = [Vector<L>; 3];

/// Takes one field from each lane's source.
#[inline(always)]
pub fn gather<L: Lanes, S, const N: usize>(
    token: L::Token,
    sources: [&S; LANES],
    field: impl Fn(&S) -> &[i32; N],
) -> [L; N] {
    let mut all = [L::splat(token, 0); N];
    for (index, lanes) in all.iter_mut().enumerate() {
        let mut row = Row::default();
        for (value, source) in row.iter_mut().zip(sources) {
            *value = field(source)[index];
        }
        *lanes = L::load(token, &row);
    }
    all
}

#[inline(always)]
pub fn store<L: Lanes, const N: usize>(all: [L; N]) -> [Row; N] {
    let mut rows = [Row::default(); N];
    for (row, lanes) in rows.iter_mut().zip(all) {
        *row = lanes.store();
    }
    rows
}

/// The product, less `bits` fraction bits.
#[inline(always)]
pub fn mul<L: Lanes>(a: L, b: L, bits: u32) -> L {
    L::narrow_by(a.mul_wide(b), bits)
}

#[inline(always)]
pub fn size<L: Lanes>(token: L::Token, value: L) -> L {
    value.max(L::splat(token, 0) - value)
}

#[inline(always)]
pub fn largest<L: Lanes>(token: L::Token, v: &Vector<L>) -> L {
    size(token, v[0]).max(size(token, v[1])).max(size(token, v[2]))
}

#[inline(always)]
pub fn add<L: Lanes>(a: &Vector<L>, b: &Vector<L>) -> Vector<L> {
    each!(|axis| a[axis] + b[axis])
}

#[inline(always)]
pub fn sub<L: Lanes>(a: &Vector<L>, b: &Vector<L>) -> Vector<L> {
    each!(|axis| a[axis] - b[axis])
}

#[inline(always)]
pub fn dot<L: Lanes>(a: &Vector<L>, b: &Vector<L>) -> L::Wide {
    a[0].mul_wide(b[0]) + a[1].mul_wide(b[1]) + a[2].mul_wide(b[2])
}

#[inline(always)]
pub fn cross<L: Lanes>(a: &Vector<L>, b: &Vector<L>) -> Vector<L> {
    each!(|i| L::narrow(a[(i + 1) % 3].mul_wide(b[(i + 2) % 3]) - a[(i + 2) % 3].mul_wide(b[(i + 1) % 3])))
}

#[inline(always)]
pub fn column<L: Lanes>(m: &Square<L>, index: usize) -> Vector<L> {
    each!(|row| m[row][index])
}

/// The rotation `outer` after `inner`.
#[inline(always)]
pub fn after<L: Lanes>([ax, ay, az, aw]: Turn<L>, [bx, by, bz, bw]: Turn<L>) -> Turn<L> {
    [
        L::narrow(dot(&[aw, ax, ay], &[bx, bw, bz]) - az.mul_wide(by)),
        L::narrow(dot(&[aw, ay, az], &[by, bw, bx]) - ax.mul_wide(bz)),
        L::narrow(dot(&[aw, az, ax], &[bz, bw, by]) - ay.mul_wide(bx)),
        L::narrow(aw.mul_wide(bw) - dot(&[ax, ay, az], &[bx, by, bz])),
    ]
}

#[inline(always)]
pub fn doubled<L: Lanes>(wide: L::Wide) -> L {
    L::narrow_by(wide, POINT - 1)
}

#[inline(always)]
pub fn axes<L: Lanes>(token: L::Token, [x, y, z, w]: Turn<L>) -> Square<L> {
    let (xx, yy, zz) = (x.mul_wide(x), y.mul_wide(y), z.mul_wide(z));
    let (xy, yz, zx) = (x.mul_wide(y), y.mul_wide(z), z.mul_wide(x));
    let (wx, wy, wz, one) = (w.mul_wide(x), w.mul_wide(y), w.mul_wide(z), L::splat(token, ONE));
    [
        [one - doubled(yy + zz), doubled(xy - wz), doubled(zx + wy)],
        [doubled(xy + wz), one - doubled(zz + xx), doubled(yz - wx)],
        [doubled(zx - wy), doubled(yz + wx), one - doubled(xx + yy)],
    ]
}

/// The turn by twice `half`, which is an axis times at most 0.44 radians.
#[inline(always)]
pub fn by_half<L: Lanes>(token: L::Token, half: &Vector<L>) -> Turn<L> {
    let square = L::narrow(dot(half, half));
    let (mut cosine, mut sine) = (L::splat(token, ONE / 720), L::splat(token, ONE / 5040));
    for [even, odd] in [[24, 120], [2, 6], [1, 1]] {
        cosine = L::splat(token, ONE / even) - square.times(cosine);
        sine = L::splat(token, ONE / odd) - square.times(sine);
    }
    [half[0].times(sine), half[1].times(sine), half[2].times(sine), cosine]
}
