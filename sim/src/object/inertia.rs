//! How a body resists turning, as radii of gyration: the moment about axis `i` is `mass * gyration[i]²`.
//!
//! Moments span 21 orders of magnitude over the stated range and would not fit I32F32. Radii span five.

use crate::math::fine::vector;
use crate::math::{Fx, Vec3, quick};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inertia {
    pub gyration: Vec3,
    pub inverse_gyration: Vec3,
    /// The two ways in which an unevenly shaped body trades spin between its axes. See [`Self::tumble`].
    trades: [Trade; 2],
}

#[derive(Clone, Copy, Debug)]
struct Trade {
    axis: u8,
    /// (I_axis − I_middle) / √(I_j I_k), which lies within ±1.
    rate: Fx,
}

impl Inertia {
    pub fn new(gyration: Vec3) -> Self {
        let inverse = gyration.map(Fx::recip);
        let mut order = [0, 1, 2];
        order.sort_by_key(|&axis| gyration[axis]);
        let middle = gyration[order[1]];
        let trades = [order[0], order[2]].map(|i| {
            let rate =
                ((gyration[i] - middle) * inverse[(i + 1) % 3]) * ((gyration[i] + middle) * inverse[(i + 2) % 3]);
            Trade { axis: i as u8, rate: rate.clamp(-Fx::ONE, Fx::ONE) }
        });
        Self { gyration, inverse_gyration: inverse, trades }
    }

    /// Whether its moments differ, so that it feels gyroscopic torque.
    #[inline]
    pub fn is_uneven(&self) -> bool {
        self.trades.iter().any(|trade| trade.rate != Fx::ZERO)
    }

    /// Its moment about Y over that about X.
    #[inline]
    pub fn axial_ratio(&self) -> Fx {
        let ratio = self.gyration.y * self.inverse_gyration.x;
        ratio * ratio
    }

    /// The rate of each axis in [`Self::tumble`].
    #[inline]
    pub fn rates(&self) -> Vec3 {
        let mut rates = Vec3::ZERO;
        self.trades.iter().for_each(|trade| rates[usize::from(trade.axis).min(2)] = trade.rate);
        rates
    }

    /// The body-frame spin after `seconds` of gyroscopic torque.
    ///
    /// With w = gyration ∘ spin, Euler's equations read dw/dt = a × w, where a_i = rate_i · spin_i and the middle
    /// axis has no part. Each of the other two parts turns w in a plane. Solving each by the implicit midpoint rule
    /// makes it an exact rotation, so the energy |w|² is kept at any speed.
    pub fn tumble(&self, spin: Vec3, seconds: Fx) -> Vec3 {
        let before = quick::scale(spin, self.gyration);
        let mut scaled = before.to_array().map(Fx::to_bits);
        self.tumble_scaled(&mut scaled, seconds, |part, axis| {
            quick::mul(Fx::from_bits(part), self.inverse_gyration[axis])
        });
        quick::add(spin, quick::scale(quick::sub(vector(scaled), before), self.inverse_gyration))
    }

    /// The same for w in any unit. `spin` gives the spin about an axis from w's part along it.
    #[inline(always)]
    pub fn tumble_scaled(&self, w: &mut [i64; 3], seconds: Fx, spin: impl Fn(i64, usize) -> Fx) {
        let mut trade = |&Trade { axis, rate }: &Trade, halvings: u32| {
            let i = usize::from(axis).min(2);
            let turned = Fx::from_bits((rate.to_bits() * seconds.to_bits()) >> 32).mul_wide(spin(w[i], i));
            let tangent = (((turned >> (31 + halvings)) as i64).clamp(-1 << 33, 1 << 33) + 1) >> 1;
            if tangent != 0 {
                turn(w, [1, 2, 0][i], [2, 0, 1][i], tangent);
            }
        };
        let [first, second] = &self.trades;
        if first.rate == Fx::ZERO || second.rate == Fx::ZERO {
            trade(if first.rate == Fx::ZERO { second } else { first }, 1);
        } else {
            // Half, whole, half: the symmetry keeps the angular momentum from drifting.
            trade(first, 2);
            trade(second, 1);
            trade(first, 2);
        }
    }
}

/// Turns `w` in the plane of two axes by twice the angle whose tangent, in Q32 and at most 1, is given.
#[inline]
fn turn(w: &mut [i64; 3], j: usize, k: usize, tangent: i64) {
    let product = |a: i64, b: i64| ((i128::from(a) * i128::from(b) + (1 << 31)) >> 32) as i64;
    let square = product(tangent, tangent);
    // 2t / (1 + t²), by its series while that is exact.
    let sine = if square < 1 << 19 {
        2 * (tangent - product(tangent, square))
    } else {
        (tangent << 30) / ((square + (1 << 32)) >> 3)
    };
    let (versine, wj, wk) = (product(sine, tangent), w[j], w[k]);
    w[j] = wj.wrapping_sub(product(versine, wj)).wrapping_sub(product(sine, wk));
    w[k] = wk.wrapping_add(product(sine, wj)).wrapping_sub(product(versine, wk));
}
