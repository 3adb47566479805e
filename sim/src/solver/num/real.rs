//! Geometry that is written once, for eight joints in lanes and for one in [`Fx`].
//!
//! In lanes a pure number is a [`Coefficient`], and a length or an angle is a [`Position`]. A product keeps the format of
//! its other factor. Arithmetic stays out of closures, which would be compiled without the caller's SIMD instructions.

use core::ops::{Add, Sub};

use super::format::{Coefficient, Format, Position, Public};
use super::lanes::{LANES, Lanes};
use crate::math::fine::each;
use crate::math::{Fx, Vec3, rsqrt_mantissa};

pub type Vector<R> = [R; 3];
/// x, y, z, w.
pub type Quaternion<R> = [R; 4];
/// By rows.
pub type Matrix<R> = [Vector<R>; 3];

pub trait Real: Copy + Add<Output = Self> + Sub<Output = Self> {
    type Context: Copy;
    type Product: Copy + Add<Output = Self::Product> + Sub<Output = Self::Product>;

    /// A pure number, of less than 8.
    fn number(context: Self::Context, value: Fx) -> Self;
    fn product(self, other: Self) -> Self::Product;
    fn rounded(product: Self::Product) -> Self;
    /// Twice the product.
    fn doubled(product: Self::Product) -> Self;
    /// `then` if this is above zero.
    fn choose(self, then: Self, otherwise: Self) -> Self;
    fn negated(self) -> Self;
    /// This pure number as so many radians.
    fn radians(self) -> Self;
    /// `v` at length 1, or zero.
    fn unit(context: Self::Context, v: &Vector<Self>) -> Vector<Self>;

    #[inline(always)]
    fn by(self, number: Self) -> Self {
        Self::rounded(self.product(number))
    }
}

impl Real for Fx {
    type Context = ();
    type Product = i128;

    #[inline(always)]
    fn number((): (), value: Fx) -> Self {
        value
    }

    #[inline(always)]
    fn product(self, other: Self) -> i128 {
        self.mul_wide(other)
    }

    #[inline(always)]
    fn rounded(product: i128) -> Self {
        Self::from_bits(((product + i128::from(Public::ONE / 2)) >> Public::BITS) as i64)
    }

    #[inline(always)]
    fn doubled(product: i128) -> Self {
        Self::rounded(product << 1)
    }

    #[inline(always)]
    fn choose(self, then: Self, otherwise: Self) -> Self {
        if self > Self::ZERO { then } else { otherwise }
    }

    #[inline(always)]
    fn negated(self) -> Self {
        -self
    }

    #[inline(always)]
    fn radians(self) -> Self {
        self
    }

    #[inline(always)]
    fn unit((): (), v: &Vector<Self>) -> Vector<Self> {
        Vec3::from_array(*v).normalize().unwrap_or_default().to_array()
    }
}

impl<L: Lanes> Real for L {
    type Context = L::Token;
    type Product = L::Wide;

    #[inline(always)]
    fn number(token: L::Token, value: Fx) -> Self {
        L::splat(token, Coefficient::of(value) as i32)
    }

    #[inline(always)]
    fn product(self, other: Self) -> L::Wide {
        self.mul_wide(other)
    }

    #[inline(always)]
    fn rounded(product: L::Wide) -> Self {
        L::narrow(product)
    }

    #[inline(always)]
    fn doubled(product: L::Wide) -> Self {
        L::narrow_by(product, Coefficient::BITS - 1)
    }

    #[inline(always)]
    fn choose(self, then: Self, otherwise: Self) -> Self {
        self.if_positive(then, otherwise)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.constant(0) - self
    }

    #[inline(always)]
    fn radians(self) -> Self {
        self.times(self.constant(Position::ONE as i32))
    }

    #[inline(always)]
    fn unit(token: L::Token, v: &Vector<Self>) -> Vector<Self> {
        let [mut x, mut y, mut z] = each!(|axis| v[axis].store());
        for lane in 0..LANES {
            [x[lane], y[lane], z[lane]] = normalized([x[lane], y[lane], z[lane]]);
        }
        [L::load(token, &x), L::load(token, &y), L::load(token, &z)]
    }
}

#[inline(always)]
fn normalized(v: [i32; 3]) -> [i32; 3] {
    let [x, y, z] = each!(|axis| u64::from(v[axis].unsigned_abs()).pow(2));
    let square = (x + y + z).max(1);
    let half_shift = square.leading_zeros() / 2;
    // 1 / √square in Q(62 − half_shift).
    let inverse = (rsqrt_mantissa(square << (2 * half_shift)) >> 32) as i64;
    each!(|axis| (((i64::from(v[axis]) * inverse) >> (61 - Coefficient::BITS - half_shift)) + 1) as i32 >> 1)
}

#[inline(always)]
pub fn add<R: Real>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    each!(|axis| a[axis] + b[axis])
}

#[inline(always)]
pub fn sub<R: Real>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    each!(|axis| a[axis] - b[axis])
}

#[inline(always)]
pub fn dot<R: Real>(a: &Vector<R>, b: &Vector<R>) -> R::Product {
    a[0].product(b[0]) + a[1].product(b[1]) + a[2].product(b[2])
}

#[inline(always)]
pub fn cross<R: Real>(a: &Vector<R>, b: &Vector<R>) -> Vector<R> {
    each!(|i| R::rounded(a[(i + 1) % 3].product(b[(i + 2) % 3]) - a[(i + 2) % 3].product(b[(i + 1) % 3])))
}

#[inline(always)]
pub fn column<R: Real>(m: &Matrix<R>, index: usize) -> Vector<R> {
    each!(|row| m[row][index])
}

/// From the frame whose axes are the columns of `m` to the one that they are given in.
#[inline(always)]
pub fn outward<R: Real>(m: &Matrix<R>, v: &Vector<R>) -> Vector<R> {
    each!(|row| R::rounded(dot(&m[row], v)))
}

#[inline(always)]
pub fn inward<R: Real>(m: &Matrix<R>, v: &Vector<R>) -> Vector<R> {
    each!(|index| R::rounded(dot(&column(m, index), v)))
}

/// The rotation `outer` after `inner`.
#[inline(always)]
pub fn after<R: Real>([ax, ay, az, aw]: Quaternion<R>, [bx, by, bz, bw]: Quaternion<R>) -> Quaternion<R> {
    [
        R::rounded(dot(&[aw, ax, ay], &[bx, bw, bz]) - az.product(by)),
        R::rounded(dot(&[aw, ay, az], &[by, bw, bx]) - ax.product(bz)),
        R::rounded(dot(&[aw, az, ax], &[bz, bw, by]) - ay.product(bx)),
        R::rounded(aw.product(bw) - dot(&[ax, ay, az], &[bx, by, bz])),
    ]
}

#[inline(always)]
pub fn inverse<R: Real>([x, y, z, w]: Quaternion<R>) -> Quaternion<R> {
    [x.negated(), y.negated(), z.negated(), w]
}

/// The same rotation, the short way round.
#[inline(always)]
pub fn shortest<R: Real>([x, y, z, w]: Quaternion<R>) -> Quaternion<R> {
    [w.choose(x, x.negated()), w.choose(y, y.negated()), w.choose(z, z.negated()), w.choose(w, w.negated())]
}

#[inline(always)]
pub fn axes<R: Real>(context: R::Context, [x, y, z, w]: Quaternion<R>) -> Matrix<R> {
    let (xx, yy, zz) = (x.product(x), y.product(y), z.product(z));
    let (xy, yz, zx) = (x.product(y), y.product(z), z.product(x));
    let (wx, wy, wz, one) = (w.product(x), w.product(y), w.product(z), R::number(context, Fx::ONE));
    [
        [one - R::doubled(yy + zz), R::doubled(xy - wz), R::doubled(zx + wy)],
        [R::doubled(xy + wz), one - R::doubled(zz + xx), R::doubled(yz - wx)],
        [R::doubled(zx - wy), R::doubled(yz + wx), one - R::doubled(xx + yy)],
    ]
}

/// Twice the angle with this sine and cosine, where the cosine is not negative. It is within 10⁻⁷, with no division: the
/// angle is folded into an eighth of a turn, and the arcsine's series gives its way from the middle of that.
#[inline(always)]
pub fn double_angle<R: Real>(context: R::Context, sine: R, cosine: R) -> R {
    const MIDDLE: [Fx; 2] = [Fx::from_bits(1_643_612_827), Fx::from_bits(3_968_032_378)];
    const SERIES: [Fx; 6] = {
        let [a, b, c] = [Fx::from_ratio(63, 2816), Fx::from_ratio(35, 1152), Fx::from_ratio(5, 112)];
        [a, b, c, Fx::from_ratio(3, 40), Fx::from_ratio(1, 6), Fx::ONE]
    };
    let size = sine.choose(sine, sine.negated());
    let steep = size - cosine;
    let (low, high) = (steep.choose(cosine, size), steep.choose(size, cosine));
    let off = R::rounded(low.product(R::number(context, MIDDLE[1])) - high.product(R::number(context, MIDDLE[0])));
    let (square, mut sum) = (off.by(off), R::number(context, const { Fx::from_ratio(1, 50) }));
    for term in SERIES {
        sum = R::number(context, term) + sum.by(square);
    }
    let folded = R::number(context, Fx::from_bits(Fx::PI.to_bits() / 4)) + R::doubled(off.product(sum));
    let angle = steep.choose(R::number(context, Fx::PI) - folded, folded);
    sine.choose(angle, angle.negated()).radians()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Quat;
    use crate::solver::num::lanes::Plain;

    #[test]
    fn an_angle_comes_back_from_its_sine_and_cosine_in_both_formats() {
        for degrees in -180..=180 {
            let turn = Quat::from_axis_angle(Vec3::X, Fx::from_int(degrees));
            let [sine, cosine] = [turn.x, turn.w.abs()].map(|part| Plain::<i32>::number((), part));
            let in_lanes = Position::to_fx(double_angle((), sine, cosine).store()[0].into());
            for angle in [double_angle((), turn.x, turn.w.abs()), in_lanes] {
                assert!((angle - Fx::from_int(degrees).to_radians()).abs() < crate::fx!(1e-7), "{degrees}: {angle}");
            }
        }
    }
}
