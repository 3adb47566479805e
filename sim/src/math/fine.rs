//! Rotations and unit vectors in Q62, where a product is the high half of one multiplication and needs no rounding.
//!
//! Sums wrap. Only a quantity that has left the stated range can make them.

use crate::math::{Fx, Quat, Vec3};

pub type Triple = [i64; 3];
const ONE: i64 = 1 << 62;

/// With one factor in Q62, the product has two fraction bits fewer than the other.
#[inline(always)]
pub fn high(a: i64, b: i64) -> i64 {
    ((i128::from(a) * i128::from(b)) >> 64) as i64
}

#[inline(always)]
pub fn dot(a: &Triple, b: &Triple) -> i64 {
    high(a[0], b[0]).wrapping_add(high(a[1], b[1])).wrapping_add(high(a[2], b[2]))
}

/// Builds a triple with no closure left to call at run time.
macro_rules! each {
    (|$index:ident| $value:expr) => {
        [
            {
                let $index: usize = 0;
                $value
            },
            {
                let $index: usize = 1;
                $value
            },
            {
                let $index: usize = 2;
                $value
            },
        ]
    };
}
pub(crate) use each;

#[inline(always)]
pub fn bits(v: Vec3) -> Triple {
    [v.x.to_bits(), v.y.to_bits(), v.z.to_bits()]
}

#[inline(always)]
pub fn vector([x, y, z]: Triple) -> Vec3 {
    Vec3::new(Fx::from_bits(x), Fx::from_bits(y), Fx::from_bits(z))
}

/// Drops `by` fraction bits, rounding halves up.
#[inline(always)]
pub fn round(value: i64, by: u32) -> i64 {
    value.wrapping_add(1 << (by - 1)) >> by
}

#[inline(always)]
pub fn narrowed(v: &Triple) -> Vec3 {
    vector(each!(|axis| round(v[axis], 30)))
}

#[inline(always)]
pub fn widened(unit: Vec3) -> Triple {
    each!(|axis| bits(unit)[axis] << 30)
}

/// A rotation matrix, by rows: row i is the world's axis i in the body's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axes(pub [Triple; 3]);

impl Axes {
    /// From the body's frame to the world's. It loses two fraction bits, as [`high`] does.
    #[inline(always)]
    pub fn outward(&self, v: &Triple) -> Triple {
        each!(|row| dot(&self.0[row], v))
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> Triple {
        each!(|row| self.0[row][index])
    }

    /// From the world's frame to the body's, likewise.
    #[inline(always)]
    pub fn inward(&self, v: &Triple) -> Triple {
        each!(|column| dot(&self.column(column), v))
    }
}

/// A unit quaternion: x, y, z, w.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rotation(pub [i64; 4]);

impl Rotation {
    #[inline(always)]
    pub fn of(q: Quat) -> Self {
        Self([q.x.to_bits() << 30, q.y.to_bits() << 30, q.z.to_bits() << 30, q.w.to_bits() << 30])
    }

    /// One Newton step, q (3 − |q|²) / 2, takes out the error that a tick of turns leaves in the length.
    #[inline]
    pub fn to_quat(self) -> Quat {
        let [x, y, z, w] = self.0;
        let excess = (dot(&[x, y, z], &[x, y, z]) + high(w, w) - ONE / 4) << 3;
        let part = |part: i64| Fx::from_bits(round(part - high(part, excess), 30));
        Quat::from_xyzw(part(x), part(y), part(z), part(w))
    }

    /// The nearest [`Quat`], at the length that it has.
    #[inline(always)]
    pub fn rounded(self) -> Quat {
        let ([x, y, z, w], part) = (self.0, |part: i64| Fx::from_bits(round(part, 30)));
        Quat::from_xyzw(part(x), part(y), part(z), part(w))
    }

    /// Turns a vector of up to 2^22 along each axis.
    #[inline(always)]
    pub fn rotate(self, v: Vec3) -> Vec3 {
        // v + 2 (w t + q × t), where t = q × v. It starts with eight more fraction bits.
        let [x, y, z, w] = self.0;
        let cross = |[a, b, c]: Triple| [high(y, c) - high(z, b), high(z, a) - high(x, c), high(x, b) - high(y, a)];
        let t = cross(each!(|axis| bits(v)[axis] << 8));
        let around = cross(t);
        vector(each!(|axis| bits(v)[axis].wrapping_add(round(high(w, t[axis]) + around[axis], 3))))
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    /// This rotation after `inner`.
    #[inline(always)]
    pub fn after(self, inner: Self) -> Self {
        let ([ax, ay, az, aw], [bx, by, bz, bw]) = (self.0, inner.0);
        Self([
            (high(aw, bx) + high(ax, bw) + high(ay, bz) - high(az, by)) << 2,
            (high(aw, by) + high(ay, bw) + high(az, bx) - high(ax, bz)) << 2,
            (high(aw, bz) + high(az, bw) + high(ax, by) - high(ay, bx)) << 2,
            (high(aw, bw) - high(ax, bx) - high(ay, by) - high(az, bz)) << 2,
        ])
    }

    #[inline(always)]
    pub fn axes(self) -> Axes {
        let [x, y, z, w] = self.0;
        let (xx, yy, zz, xy, yz, zx) = (high(x, x), high(y, y), high(z, z), high(x, y), high(y, z), high(z, x));
        let (wx, wy, wz) = (high(w, x), high(w, y), high(w, z));
        let diagonal = |a: i64, b: i64| (ONE / 8 - a - b) << 3;
        Axes([
            [diagonal(yy, zz), (xy - wz) << 3, (zx + wy) << 3],
            [(xy + wz) << 3, diagonal(zz, xx), (yz - wx) << 3],
            [(zx - wy) << 3, (yz + wx) << 3, diagonal(xx, yy)],
        ])
    }

    /// The turn by twice `half`, which is an axis times at most 0.8 radians.
    #[inline(always)]
    pub fn by_half(half: &Triple) -> Self {
        // The series for cos x and sin x / x, in x², which is in Q63.
        const fn series(first: i64) -> [i64; 6] {
            let (mut terms, mut at) = ([ONE; 6], 1);
            while at < 6 {
                let top = 2 * at as i64 + first;
                terms[at] = terms[at - 1] / (top * (top - 1));
                at += 1;
            }
            terms
        }
        const COSINE: [i64; 6] = series(0);
        const SINE: [i64; 6] = series(1);
        let square = dot(half, half) << 3;
        let term = |term: i64, rest: i64| term - (high(square, rest) << 1);
        let (mut cosine, mut sine) = (COSINE[2], SINE[2]);
        // Up to 1/32 rad, three terms are exact to far below an I32F32 bit.
        if square > 1 << 53 {
            cosine = term(COSINE[2], term(COSINE[3], term(COSINE[4], COSINE[5])));
            sine = term(SINE[2], term(SINE[3], term(SINE[4], SINE[5])));
        }
        let sine = term(ONE, term(SINE[1], sine));
        Self([
            high(half[0], sine) << 2,
            high(half[1], sine) << 2,
            high(half[2], sine) << 2,
            term(ONE, term(COSINE[1], cosine)),
        ])
    }

    /// The turn that is given as axis times radians, of any size.
    #[inline(always)]
    pub fn by(turn: Vec3) -> Self {
        let turn = bits(turn);
        if (turn[0].unsigned_abs() | turn[1].unsigned_abs() | turn[2].unsigned_abs()) >> 31 == 0 {
            return Self::by_half(&each!(|axis| turn[axis] << 29));
        }
        Self::by_halving(turn)
    }

    #[inline(never)]
    fn by_halving(turn: Triple) -> Self {
        let turn = each!(|axis| turn[axis].clamp(-64 << 32, 64 << 32));
        // Until no part reaches half a radian.
        let halvings = 33_u32.saturating_sub((turn[0].abs() | turn[1].abs() | turn[2].abs()).leading_zeros());
        let mut step = Self::by_half(&each!(|axis| turn[axis] << (29 - halvings)));
        for _ in 0..halvings {
            step = step.after(step);
        }
        step
    }

    /// This rotation after such a turn about its own axes.
    #[inline]
    pub fn turned(self, turn: Vec3) -> Self {
        self.after(Self::by(turn))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    #[test]
    fn turns_of_any_size_agree_with_axis_and_angle() {
        let mut rng = Rng::new(3);
        for trial in 0..2000 {
            let mut random = |size: Fx| Vec3::ZERO.map(|_| rng.between(-size, size));
            let (start, turn) =
                (Quat::from_euler(random(Fx::from_int(180))), random(Fx::from_ratio(16, 1 << (trial % 12))));
            let want = start * Quat::from_axis_angle(turn, turn.length().to_degrees());
            let got = Rotation::of(start).turned(turn);
            let misses =
                got.to_quat().to_array().into_iter().zip(want.to_array()).map(|(got, want)| (got - want).abs());
            assert!(misses.max() < Some(Fx::from_bits(16)), "{turn}");
            let x = narrowed(&got.axes().column(0));
            assert!((x - want.rotate(Vec3::X)).length() < Fx::from_bits(64));
        }
    }
}
