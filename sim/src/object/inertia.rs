//! How a body resists turning, as radii of gyration: the moment about axis `i` is `mass * gyration[i]²`.
//!
//! Moments span 21 orders of magnitude over the stated range and would not fit I32F32. Radii span five.

use crate::math::{Fx, Vec3};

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

    /// The body-frame spin after `seconds` of gyroscopic torque.
    ///
    /// With w = gyration ∘ spin, Euler's equations read dw/dt = a × w, where a_i = rate_i · spin_i and the middle
    /// axis has no part. Each of the other two parts turns w in a plane. Solving each by the implicit midpoint rule
    /// makes it an exact rotation, so the energy |w|² is kept at any speed.
    pub fn tumble(&self, mut spin: Vec3, seconds: Fx) -> Vec3 {
        let [first, second] = self.trades;
        if first.rate == Fx::ZERO || second.rate == Fx::ZERO {
            self.trade(if first.rate == Fx::ZERO { second } else { first }, &mut spin, seconds);
        } else {
            // Half, whole, half: the symmetry keeps the angular momentum from drifting.
            self.trade(first, &mut spin, seconds * Fx::HALF);
            self.trade(second, &mut spin, seconds);
            self.trade(first, &mut spin, seconds * Fx::HALF);
        }
        spin
    }

    #[inline]
    fn trade(&self, Trade { axis, rate }: Trade, spin: &mut Vec3, seconds: Fx) {
        let i = usize::from(axis);
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        let tangent = rate * spin[i] * seconds * Fx::HALF;
        if tangent == Fx::ZERO {
            return;
        }
        let sine = (tangent + tangent) / (Fx::ONE + tangent * tangent);
        let versine = sine * tangent;
        let (wj, wk) = (spin[j] * self.gyration[j], spin[k] * self.gyration[k]);
        spin[j] -= (versine * wj + sine * wk) * self.inverse_gyration[j];
        spin[k] += (sine * wj - versine * wk) * self.inverse_gyration[k];
    }
}
