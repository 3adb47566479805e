//! A body in each lane, in the scaled speeds of a [`Part`](super::super::part::Part).

use super::space::{
    Square, Turn, Vector, add, after, axes, by_half, cross, dot, gather, largest, mul, size, store, sub,
};
use crate::solver::fine::each;
use crate::solver::lanes::{LANES, Lanes, ONE, POINT, Row};

/// The fraction bits of a scaled speed, and of what turns one into a substep's move.
pub const SPEED_POINT: u32 = 24;
pub const STRIDE_POINT: u32 = 30;
const TO_MOVE: u32 = SPEED_POINT + STRIDE_POINT - POINT;

/// Velocity, then spin about its own axes.
pub type Speeds<L> = [Vector<L>; 2];

/// One lane of a [`Piece`]. Groups of four are for translation, then for turning about each axis.
#[derive(Clone, Copy, Default)]
pub struct Source {
    pub rotation: [i32; 4],
    pub speeds: Speeds<i32>,
    /// What forces add in a substep.
    pub push: Speeds<i32>,
    /// The distance, or half the angle, that one unit of each speed covers in a substep.
    pub strides: [i32; 4],
    /// The most of each speed that the kernel has room for.
    pub limits: [i32; 4],
    /// The strides of turning times the rates of gyroscopic torque.
    pub trades: [i32; 3],
}

/// Where a tick left each lane.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub moved: [Row; 3],
    pub rotation: [Row; 4],
    pub speeds: Speeds<Row>,
}

#[derive(Clone, Copy)]
pub struct Piece<L> {
    pub speeds: Speeds<L>,
    /// Its speeds before the joints acted in this substep, and before they were tightened.
    pub unheld: Speeds<L>,
    pub solved: Speeds<L>,
    /// Since the start of the tick.
    pub moved: Vector<L>,
    pub rotation: Turn<L>,
    pub axes: Square<L>,
    /// About each axis: the joints' geometric stiffness, as a share of what its inertia can follow.
    pub burden: Vector<L>,
    pub strides: [L; 4],
    /// Its pose at the start of the substep.
    start: (Vector<L>, Turn<L>),
    push: Speeds<L>,
    limits: [L; 4],
    trades: Vector<L>,
}

impl<L: Lanes> Piece<L> {
    #[inline(always)]
    pub fn gather(token: L::Token, sources: [&Source; LANES]) -> Self {
        let (rotation, zero) = (gather(token, sources, |source| &source.rotation), [L::splat(token, 0); 3]);
        let speeds =
            [gather(token, sources, |source| &source.speeds[0]), gather(token, sources, |source| &source.speeds[1])];
        Self {
            speeds,
            unheld: speeds,
            solved: speeds,
            moved: zero,
            rotation,
            axes: axes(token, rotation),
            burden: zero,
            strides: gather(token, sources, |source| &source.strides),
            start: (zero, rotation),
            push: [gather(token, sources, |source| &source.push[0]), gather(token, sources, |source| &source.push[1])],
            limits: gather(token, sources, |source| &source.limits),
            trades: gather(token, sources, |source| &source.trades),
        }
    }

    /// Above zero in the lanes that are too fast.
    #[inline(always)]
    pub fn excess(&self, token: L::Token) -> L {
        let [x, y, z] = each!(|axis| size(token, self.speeds[1][axis]) - self.limits[axis + 1]);
        (largest(token, &self.speeds[0]) - self.limits[0]).max(x).max(y).max(z)
    }

    /// Begins a substep with forces and gyroscopic torque, and gives the [`Self::excess`] that the forces left.
    ///
    /// The torque turns the spin w about a vector that depends on w. That is taken at the middle of the substep, and
    /// the turn is made exactly (by Cayley's formula), so the energy is kept.
    #[inline(always)]
    pub fn accelerate(&mut self, token: L::Token) -> L {
        self.speeds = [add(&self.speeds[0], &self.push[0]), add(&self.speeds[1], &self.push[1])];
        let (excess, w) = (self.excess(token), self.speeds[1]);
        let middle = add(&w, &cross(&each!(|axis| mul(w[axis], self.trades[axis], TO_MOVE)), &w));
        let tangent = each!(|axis| mul(middle[axis], self.trades[axis], TO_MOVE));
        let (first, square) = (cross(&tangent, &w), L::narrow(dot(&tangent, &tangent)));
        let change = add(&first, &cross(&tangent, &first));
        // 1 / (1 + x) is (1 − x) (1 + x²) (1 + x⁴), to within x⁸.
        let (one, fourth) = (L::splat(token, ONE), square.times(square));
        let share = (one - square).times(one + fourth).times(one + fourth.times(fourth));
        self.speeds[1] = each!(|axis| w[axis] + mul(change[axis], share, POINT - 1));
        (self.unheld, self.start) = (self.speeds, (self.moved, self.rotation));
        self.burden = [L::splat(token, 0); 3];
        excess
    }

    /// Takes the substep, or takes it again.
    #[inline(always)]
    pub fn advance(&mut self, token: L::Token) {
        self.moved = each!(|axis| self.start.0[axis] + mul(self.speeds[0][axis], self.strides[0], TO_MOVE));
        let half = each!(|axis| mul(self.speeds[1][axis], self.strides[axis + 1], TO_MOVE));
        self.rotation = after(self.start.1, by_half(token, &half));
        self.axes = axes(token, self.rotation);
    }

    /// Twice the energy that `speeds` have beyond the solved ones, in Q18.
    #[inline(always)]
    pub fn energy_over_solved(&self, speeds: &Speeds<L>) -> L {
        let linear = dot(&sub(&speeds[0], &self.solved[0]), &add(&speeds[0], &self.solved[0]));
        let angular = dot(&sub(&speeds[1], &self.solved[1]), &add(&speeds[1], &self.solved[1]));
        L::narrow_by(linear + angular, 2 * SPEED_POINT - 18)
    }

    /// Keeps only this share of what tightening added to its speeds.
    #[inline(always)]
    pub fn keep(&mut self, share: L) {
        for (speeds, solved) in self.speeds.iter_mut().zip(&self.solved) {
            *speeds = each!(|axis| solved[axis] + (speeds[axis] - solved[axis]).times(share));
        }
    }

    #[inline(always)]
    pub fn arrival(&self) -> Arrival {
        Arrival {
            moved: store(self.moved),
            rotation: store(self.rotation),
            speeds: [store(self.speeds[0]), store(self.speeds[1])],
        }
    }
}
