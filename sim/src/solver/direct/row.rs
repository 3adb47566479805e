//! One row of the direct solver, and the scale that the rows of a constraint share.
//!
//! A row is a very stiff damper that lets go at its bounds. With u = g·z its speed:
//!
//! ```text
//! impulse = clamp(prior + stiffness · (target − u), low, high)
//! ```
//!
//! That one law is a locked row, a limit, a contact's normal, a motor, a spring and friction. Being stiff and not rigid,
//! any number of rows can hold one motion, and they share its load.

use super::cholesky::Six;
use crate::constants::{CREEP_BITS, OWN_STIFFNESS_BITS, ROW_TOLERANCE};
use crate::math::Fx;
use crate::solver::num::format::{Format, Public, Root, Speed, Unit, product, shifted, shifted_within};
use crate::solver::num::scaled::Scaled;

/// No target or impulse is larger, so that a few can be added.
pub const LIMIT: i64 = 1 << 60;
/// Stands for a body that does not move, and for the block of a row that has one such.
pub const NONE: u32 = u32::MAX;
/// The block of a row that was left out of the factor, and is iterated.
pub const CUT: u32 = NONE - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    Active,
    /// Its impulse is held at a bound.
    #[default]
    Low,
    High,
}

/// How a step of Newton's method takes the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// In the states that they had, which small changes of speed would only confuse.
    Guessed,
    /// The same, but what is at a bound is a damper that gives that bound, and so cannot push the other way.
    Viscous,
    /// In the states that their speeds put them in.
    Exact,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub g: [Six; 2],
    /// By rank.
    pub bodies: [u32; 2],
    pub block: u32,
    pub state: State,
    /// Whether it may rightly add energy.
    pub powered: bool,
    /// Whether a [`Bundle`](super::bundle::Bundle) bounds it, and not `low` and `high`.
    pub bundled: bool,
    /// A [`Unit`]; the same, or less at a bound; and that as the matrix has it.
    pub stiffness: i64,
    pub slope: i64,
    pub assembled: i64,
    pub target: i64,
    pub prior: i64,
    pub low: i64,
    pub high: i64,
    pub impulse: i64,
    /// g·z now and before the substep, and the speed that a kinematic body gives it besides.
    pub speed: i64,
    pub first_speed: i64,
    pub carried: i64,
    /// What the whole of Newton's step adds to its speed.
    pub change: i64,
    /// The part of its target that corrects its position. The `excess` is for moving the bodies only, and is not wanted
    /// unless it achieves the speed `progress` without that.
    pub bias: i64,
    pub excess: i64,
    pub progress: i64,
    /// A speed, and an impulse, too small to change its state for.
    pub tolerance: i64,
    pub slack: i64,
}

/// A constraint's rows have the stiffness k = 4^`order` heaviest masses. The whole system is divided by 4^`headroom`, so
/// a row's g is its Jacobian over the roots of the masses, times 2^(`order` − `headroom`).
#[derive(Clone, Copy, Debug, Default)]
pub struct RowScale {
    pub order: i32,
    pub headroom: i32,
    /// log₂ of about how many times stiffer a row is than its own two bodies are heavy.
    pub own: i32,
}

impl RowScale {
    /// As stiff as `wanted`, if the precision allows. `mobility` is at least the speed that an impulse gives a row.
    pub fn new(wanted: Scaled, mobility: Scaled) -> Self {
        let order = wanted.magnitude().min(OWN_STIFFNESS_BITS - mobility.magnitude()) >> 1;
        Self { order, headroom: 0, own: 2 * order + mobility.magnitude() }
    }

    pub fn stiffness(self) -> Scaled {
        Scaled::ONE.shifted(2 * self.order)
    }

    /// An inverse root of a mass or moment, as a [`Root`] that turns a Jacobian into g.
    pub fn weight(self, inverse_root: Fx) -> i64 {
        shifted_within(
            inverse_root.to_bits(),
            (Root::BITS - Public::BITS) as i32 + self.order - self.headroom,
            i64::MAX,
        )
    }

    /// From metres or radians a second.
    #[inline]
    pub fn speed(self, speed: Fx) -> i64 {
        shifted_within(speed.to_bits(), (Speed::BITS - Public::BITS) as i32 + self.order - self.headroom, LIMIT)
    }

    /// To metres a second.
    #[inline]
    pub fn metres(self, speed: i64) -> Fx {
        Fx::from_bits(shifted_within(speed, self.headroom - self.order - (Speed::BITS - Public::BITS) as i32, LIMIT))
    }

    /// What one of its impulses is, in the heaviest mass times metres a second.
    pub fn impulse(self) -> Scaled {
        Scaled::ONE.shifted(self.order + self.headroom - Speed::BITS as i32)
    }

    /// An unloaded row between these bodies.
    pub fn row(self, bodies: [u32; 2], block: u32) -> Row {
        let tolerance = self.speed(ROW_TOLERANCE).max(4);
        let slack = shifted(tolerance, -self.own.max(0)) + 4;
        Row { bodies, block, tolerance, slack, stiffness: Unit::ONE, ..Row::default() }
    }
}

#[inline(always)]
pub fn by_unit(value: i64, unit: i64) -> i64 {
    product::<Speed, Unit, Speed>(value, unit)
}

/// `part` over `whole` as a [`Unit`], up to 1.
pub fn share(part: i64, whole: i64) -> i64 {
    if part >= whole { Unit::ONE } else { ((i128::from(part) << Unit::BITS) / i128::from(whole)) as i64 }
}

impl Row {
    /// g·z.
    #[inline(always)]
    pub fn speed_at(&self, speeds: &[Six]) -> i64 {
        let mut sum = 0_i128;
        for (g, z) in self.g.iter().zip(self.bodies).filter_map(|(g, body)| Some((g, speeds.get(body as usize)?))) {
            sum = (0..6).fold(sum, |sum, at| sum.wrapping_add(i128::from(g[at]) * i128::from(z[at])));
        }
        ((sum >> Unit::BITS) as i64).clamp(-LIMIT, LIMIT)
    }

    /// The impulse that it would have with no bounds.
    #[inline(always)]
    pub fn unbounded(&self) -> i64 {
        (self.prior + by_unit(self.target - self.speed, self.stiffness)).clamp(-2 * LIMIT, 2 * LIMIT)
    }

    /// Aims to change its position at the speed `wanted`, of which the bodies may keep `kept`. They also keep what its load
    /// makes it yield, up to `yielding`, or it would creep.
    #[inline]
    pub fn correct(&mut self, wanted: i64, kept: i64, yielding: i64) {
        let most = if self.block == CUT { LIMIT } else { kept + (self.impulse * wanted.signum()).clamp(0, yielding) };
        self.bias = wanted.clamp(-most, most);
        (self.excess, self.progress, self.target) = (wanted - self.bias, kept / 2, self.bias - self.carried);
    }

    /// For a one-sided row: it may approach at the speed `closing`, which would use up its room.
    #[inline]
    pub fn allow(&mut self, closing: i64) {
        (self.bias, self.excess, self.target) = (0, 0, -closing - self.carried);
    }

    /// For a row that holds a speed, with at most this impulse. It starts from its last impulse, so it does not creep under a
    /// steady load, and so need be only stiff enough to reach its bound at a crawl.
    #[inline]
    pub fn grip(&mut self, bound: i64) {
        self.prior = self.impulse.clamp(-bound, bound);
        self.stiffness = share(bound, self.tolerance << CREEP_BITS).max(1);
    }

    /// Sets its state, impulse and slope for its present speed.
    #[inline]
    pub fn linearise(&mut self, model: Model) {
        let trial = self.unbounded();
        self.state = match self.state {
            _ if self.low == self.high => State::Low,
            state if model != Model::Exact => state,
            _ if trial <= self.low => State::Low,
            _ if trial >= self.high => State::High,
            _ => State::Active,
        };
        (self.impulse, self.slope) = match self.state {
            State::Active => (trial, self.stiffness),
            State::Low => (self.low, 0),
            State::High => (self.high, 0),
        };
        if model == Model::Viscous && self.slope == 0 && self.impulse != 0 && self.low != self.high {
            let kept = share(self.impulse.abs(), trial.abs());
            (self.impulse, self.slope) = (by_unit(trial, kept), by_unit(self.stiffness, kept));
        }
    }

    #[inline(always)]
    pub fn can_stray(&self) -> bool {
        self.low != self.high && self.low != -LIMIT
    }

    /// Its true impulse after this share of the step, and by how much that exceeds what the step took it to be.
    #[inline(always)]
    pub fn after(&self, step: i64) -> [i64; 2] {
        let change = by_unit(self.change, step);
        let impulse = (self.unbounded() - by_unit(change, self.stiffness)).clamp(self.low, self.high);
        [impulse, impulse - self.impulse + by_unit(change, self.slope)]
    }
}
