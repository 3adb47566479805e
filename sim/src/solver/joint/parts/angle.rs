//! The turn q of A's joint frame as seen from B's. It splits into a twist about X and then a swing by θ about an axis s
//! across X. Every row has J = [0, n, 0, −n], with n given here in B's joint frame:
//!
//! ```text
//! locked      C = 2 q.xyz                    n = X, Y, Z
//! in line     C = 2 sin(θ/2) (s.y, s.z)      n = Y, Z
//! twist       C = 2 atan(q.x / q.w)          n = X + tan(θ/2) (s × X)
//! swing       C = θ                          n = s
//! to a goal   C = log(q goal⁻¹)              n = X, Y, Z
//! gimbal      q = Z(c) Y(b) X(a)             n = (cos c, sin c, 0) / cos b, (−sin c, cos c, 0), (cos c tan b, sin c tan b, 1)
//! ```
//!
//! The twist's n grows without bound as θ nears half a turn. So there it shrinks with cos(θ/2), and so does the way to the
//! nearer limit. The limit is the same, and an error counts as the turn that would mend it.

use super::{Axis, Frames, Winding};
use crate::math::Fx;
use crate::math::fine::each;
use crate::solver::num::real::{
    Matrix, Quaternion, Real, Vector, after, axes, column, dot, double_angle, inverse, outward, shortest,
};

/// cos(θ/2) at 112° of swing, past which the twist's row shrinks.
const LEAST_COSINE: Fx = Fx::from_ratio(555, 1000);
/// The same at 168°, past which a small turn can change the twist by any amount, so that it cannot be followed.
const POLAR_COSINE: Fx = Fx::from_ratio(1, 10);

pub struct Turn<R: Real> {
    context: R::Context,
    rotation: Quaternion<R>,
    /// B's joint frame in the world's.
    frame: Matrix<R>,
}

/// The cosine, or [`LEAST_COSINE`] if that is more, and 1 over it by Newton's method.
#[inline(always)]
fn secant<R: Real>(context: R::Context, cosine: R) -> (R, R) {
    let (least, one) = (R::number(context, LEAST_COSINE), R::number(context, Fx::ONE));
    let bounded = (cosine - least).choose(cosine, least);
    let mut secant = one + one - bounded;
    for _ in 0..3 {
        secant = secant.by(one + one - secant.by(bounded));
    }
    (bounded, secant)
}

/// The angle with this sine and cosine, within half a turn of `middle`.
#[inline(always)]
fn angle_near<R: Real>(context: R::Context, sine: R, cosine: R, middle: R) -> R {
    let (zero, one) = (R::number(context, Fx::ZERO), R::number(context, Fx::ONE));
    // Half the angle has the tangent sin / (1 + cos), and also (1 − cos) / sin.
    let far = [sine.negated().choose(cosine - one, one - cosine), sine.choose(sine, sine.negated())];
    let [sine, cosine, _] = R::unit(context, &[cosine.choose(sine, far[0]), cosine.choose(one + cosine, far[1]), zero]);
    Winding::new(middle).follow(context, double_angle(context, sine, cosine))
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

    /// The rows of the angles a, b and c. The first and the last are measured within half a turn of their `middles`.
    #[inline(always)]
    pub fn gimbal(&self, middles: [R; 2]) -> [Axis<R>; 3] {
        let (context, turned) = (self.context, axes(self.context, self.rotation));
        let (zero, least) = (R::number(context, Fx::ZERO), R::number(context, const { Fx::from_ratio(1, 1 << 28) }));
        let [x, y, z] = each!(|axis| column(&turned, axis));
        let [sin_c, cos_c, _] = R::unit(context, &[x[1], x[0] + least, zero]);
        let [sin_a, cos_a, _] = R::unit(context, &[y[2], z[2] + least, zero]);
        let (sin_b, cos_b) = (x[2].negated(), R::rounded(x[1].product(sin_c) + x[0].product(cos_c)));
        let (_, secant) = secant(context, cos_b);
        let inner = [cos_c.by(secant), sin_c.by(secant), zero];
        let directions =
            [inner, [sin_c.negated(), cos_c, zero], [inner[0].by(sin_b), inner[1].by(sin_b), cos_b.by(secant)]];
        let (sines, cosines, middles) = ([sin_a, sin_b, sin_c], [cos_a, cos_b, cos_c], [middles[0], zero, middles[1]]);
        each!(|at| Axis {
            direction: outward(&self.frame, &directions[at]),
            position: angle_near(context, sines[at], cosines[at], middles[at]),
        })
    }

    /// The two rows, for a ball with this [`Frames::reach`], and the `side` for [`Self::past`].
    #[inline(always)]
    pub fn twist_and_swing(&self, &[min, max, detour]: &Vector<R>, winding: &mut Winding<R>) -> ([Axis<R>; 2], R) {
        let (context, (wrapped, [cosine, y, z])) = (self.context, self.split());
        let (zero, one) = (R::number(context, Fx::ZERO), R::number(context, Fx::ONE));
        let axis = R::unit(context, &[zero, y, z]);
        let swing = double_angle(context, R::rounded(y.product(axis[1]) + z.product(axis[2])), cosine);
        let middle = (min + max).by(R::number(context, Fx::HALF));
        winding.restart((max - min).choose(R::number(context, POLAR_COSINE) - cosine, one), middle);
        let twist = winding.follow(context, wrapped);
        let (bounded, secant) = secant(context, cosine);
        let shrunk = (bounded - cosine).by(secant);
        let lean = [one - shrunk, z.by(secant), y.by(secant).negated()];
        let position = twist + ((twist - middle).choose(max, min) - twist).by(shrunk);
        let lap = twist - wrapped;
        let side = (lap.choose(lap, lap.negated()) - one.radians()).choose(one.negated(), one);
        let rows = [
            Axis { direction: outward(&self.frame, &lean), position },
            Axis { direction: outward(&self.frame, &axis), position: swing },
        ];
        (rows, (cosine - detour).choose(side, zero))
    }

    /// How far the turn is past `target`, as axis times angle. It goes the short way if `side` is 0. If that is ±1, it is the
    /// sign of the turn's quaternion, and the way is the one that joins the two as they are signed.
    #[inline(always)]
    pub fn past(&self, target: Quaternion<R>, side: R) -> [Axis<R>; 3] {
        let between = after(self.rotation, inverse(target));
        let [x, y, z, w] = shortest(between);
        let (axis, half) = (R::unit(self.context, &[x, y, z]), R::number(self.context, Fx::PI).radians());
        let angle = double_angle(self.context, R::rounded(dot(&axis, &[x, y, z])), w);
        let sign = between[3].choose(side, side.negated());
        let angle = sign.negated().choose(angle - half - half, angle);
        self.about_frame(each!(|part| angle.by(axis[part])))
    }
}
