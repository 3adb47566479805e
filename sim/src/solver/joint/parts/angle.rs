//! The turn q of A's joint frame as seen from B's. It splits into a twist about X and then a swing by θ about an axis s
//! across X. Every row has J = [0, n, 0, −n], with n given here in B's joint frame:
//!
//! ```text
//! locked      C = 2 q.xyz                    n = X, Y, Z
//! in line     C = 2 sin(θ/2) (s.y, s.z)      n = Y, Z
//! twist       C = 2 atan(q.x / q.w)          n = X + tan(θ/2) (s × X)
//! swing       C = θ                          n = s
//! to a goal   C = log(q goal⁻¹)              n = X, Y, Z
//! ```

use super::{Axis, Frames};
use crate::math::Fx;
use crate::solver::num::fine::each;
use crate::solver::num::real::{
    Matrix, Quaternion, Real, Vector, after, axes, column, dot, double_angle, inverse, outward, shortest,
};

/// The least cos(θ/2) that a twist's direction allows for. Past 112° of swing, the rate of twist is understated.
const LEAST_COSINE: Fx = Fx::from_ratio(555, 1000);

pub struct Turn<R: Real> {
    context: R::Context,
    rotation: Quaternion<R>,
    /// B's joint frame in the world's.
    frame: Matrix<R>,
}

impl<R: Real> Turn<R> {
    #[inline(always)]
    pub fn new(&Frames { context, rotations, frames, .. }: &Frames<R>) -> Self {
        let frame = after(rotations[1], frames[1]);
        let rotation = shortest(after(inverse(frame), after(rotations[0], frames[0])));
        Self { context, rotation, frame: axes(context, frame) }
    }

    #[inline(always)]
    fn about_frame(&self, positions: Vector<R>) -> [Axis<R>; 3] {
        each!(|axis| Axis { direction: column(&self.frame, axis), position: positions[axis] })
    }

    #[inline(always)]
    pub fn locked(&self) -> [Axis<R>; 3] {
        self.about_frame(each!(|axis| (self.rotation[axis] + self.rotation[axis]).radians()))
    }

    /// The angle of twist, and the swing's quaternion with its w first.
    #[inline(always)]
    fn split(&self) -> (R, Vector<R>) {
        let ([x, y, z, w], zero) = (self.rotation, R::number(self.context, Fx::ZERO));
        // At a swing of half a turn the twist could be anything, and the least bit settles it.
        let least = R::number(self.context, const { Fx::from_ratio(1, 1 << 28) });
        let [sine, cosine, _] = R::unit(self.context, &[x, w + least, zero]);
        let swing = [
            R::rounded(sine.product(x) + cosine.product(w)),
            R::rounded(cosine.product(y) - sine.product(z)),
            R::rounded(sine.product(y) + cosine.product(z)),
        ];
        (double_angle(self.context, sine, cosine), swing)
    }

    /// The twist, and the two rows that keep the axes in line.
    #[inline(always)]
    pub fn hinged(&self) -> [Axis<R>; 3] {
        let (twist, [_, y, z]) = self.split();
        self.about_frame([twist, (y + y).radians(), (z + z).radians()])
    }

    #[inline(always)]
    pub fn twist_and_swing(&self) -> [Axis<R>; 2] {
        let (context, (twist, [cosine, y, z])) = (self.context, self.split());
        let (zero, one) = (R::number(context, Fx::ZERO), R::number(context, Fx::ONE));
        let axis = R::unit(context, &[zero, y, z]);
        let swing = double_angle(context, R::rounded(y.product(axis[1]) + z.product(axis[2])), cosine);
        // Newton's method for 1 / cos(θ/2).
        let least = R::number(context, LEAST_COSINE);
        let cosine = (cosine - least).choose(cosine, least);
        let mut secant = one + one - cosine;
        for _ in 0..3 {
            secant = secant.by(one + one - secant.by(cosine));
        }
        let lean = [one, z.by(secant), y.by(secant).negated()];
        [
            Axis { direction: outward(&self.frame, &lean), position: twist },
            Axis { direction: outward(&self.frame, &axis), position: swing },
        ]
    }

    /// How far the turn is past `target`, as axis times angle.
    #[inline(always)]
    pub fn past(&self, target: Quaternion<R>) -> [Axis<R>; 3] {
        let [x, y, z, w] = shortest(after(self.rotation, inverse(target)));
        let axis = R::unit(self.context, &[x, y, z]);
        let angle = double_angle(self.context, R::rounded(dot(&axis, &[x, y, z])), w);
        self.about_frame(each!(|part| angle.by(axis[part])))
    }
}
