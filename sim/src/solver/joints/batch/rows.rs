//! Three rows of a joint in each lane: a point's, or those that stop turning. The equations are a
//! [`Block`](super::super::block::Block)'s, with G scaled so that none of its factors reaches ½.

use super::piece::{Piece, SPEED_POINT, STRIDE_POINT};
use super::space::{Square, Turn, Vector, after, axes, column, dot, doubled, gather, largest, mul, size};
use crate::solver::fine::each;
use crate::solver::lanes::{LANES, Lanes, ONE, POINT};

/// The fraction bits of right-hand sides and impulses, and of the scale times the substep rate.
pub const IMPULSE_POINT: u32 = 22;
/// The fraction bits of [`Piece::burden`].
pub const BURDEN_POINT: u32 = 18;

/// One lane of some [`Rows`].
#[derive(Clone, Copy, Default)]
pub struct Source {
    /// For each body, its anchor or its joint frame. A fixed partner's origin is at its anchor.
    pub ends: [[i32; 4]; 2],
    /// From B's origin to A's at the start of the tick.
    pub offset: [i32; 3],
    /// As a `Block`'s: the linear weight, then each axis's weight times the lever's other two parts, or by itself.
    pub factors: [[i32; 7]; 2],
    /// What turns a distance into the scaled speed that covers it in a substep, and 1 unless the first row is a hinge's
    /// free one.
    pub pace_and_lock: [i32; 2],
}

/// What is the same in every lane.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub parts: [usize; 2],
    /// 2 if B is dynamic, and otherwise 1.
    pub sides: usize,
    pub turns: bool,
}

#[derive(Clone, Copy)]
pub struct Rows<L> {
    pub form: Form,
    /// The angular part of G, for each body.
    angular: [Square<L>; 2],
    /// In the world's frame, if it `turns`.
    directions: Square<L>,
    /// Where each row stands, where it should after the substep, and how far it is asked to go.
    pub positions: Vector<L>,
    expected: Vector<L>,
    pub aim: Vector<L>,
    /// The mean of the impulses over the tick, in the world's frame.
    pub load: Vector<L>,
    /// What one unit of impulse adds to each body's burden.
    burdens: [Vector<L>; 2],
    ends: [Turn<L>; 2],
    offset: Vector<L>,
    factors: [[L; 7]; 2],
    pace: L,
    lock: L,
}

impl<L: Lanes> Rows<L> {
    #[inline(always)]
    pub fn gather(token: L::Token, form: Form, sources: [&Source; LANES], pieces: &[Piece<L>]) -> Self {
        let zero = [L::splat(token, 0); 3];
        let [pace, lock] = gather(token, sources, |source| &source.pace_and_lock);
        let mut rows = Self {
            form,
            angular: [[zero; 3]; 2],
            directions: [zero; 3],
            positions: zero,
            expected: zero,
            aim: zero,
            load: zero,
            burdens: [zero; 2],
            ends: [gather(token, sources, |source| &source.ends[0]), gather(token, sources, |source| &source.ends[1])],
            offset: gather(token, sources, |source| &source.offset),
            factors: [
                gather(token, sources, |source| &source.factors[0]),
                gather(token, sources, |source| &source.factors[1]),
            ],
            pace,
            lock,
        };
        for side in 0..form.sides.min(2) {
            let (factors, strides) = (&rows.factors[side], &pieces[form.parts[side]].strides);
            rows.burdens[side] = each!(|axis| {
                let lever = size(token, factors[1 + 2 * axis]) + size(token, factors[2 + 2 * axis]);
                mul(lever, strides[axis + 1], STRIDE_POINT - 1)
            });
        }
        rows
    }

    /// Sets its positions from where the bodies stand. It gives the most that the two joint frames are apart, by a
    /// measure that, unlike the positions, does not return to zero at half a turn.
    #[inline(always)]
    pub fn measure(&mut self, token: L::Token, pieces: &[Piece<L>]) -> L {
        let (a, b, zero) = (&pieces[self.form.parts[0]], &pieces[self.form.parts[1]], L::splat(token, 0));
        if self.form.turns {
            let frame = if self.form.sides > 1 { after(b.rotation, self.ends[1]) } else { self.ends[1] };
            let back = [zero - frame[0], zero - frame[1], zero - frame[2], frame[3]];
            let ([x, y, z, w], frame) = (after(back, after(a.rotation, self.ends[0])), axes(token, frame));
            let twist = self.lock.if_positive(x, zero);
            self.directions = each!(|row| column(&frame, row));
            self.directions[0] = each!(|axis| self.lock.if_positive(frame[axis][0], zero));
            self.positions = [
                doubled(twist.mul_wide(w)),
                doubled(w.mul_wide(y) - x.mul_wide(z)),
                doubled(x.mul_wide(y) + w.mul_wide(z)),
            ];
            return largest(token, &[twist, y, z]);
        }
        let [[ax, ay, az, _], [bx, by, bz, _]] = self.ends;
        let on_a = each!(|axis| dot(&a.axes[axis], &[ax, ay, az]));
        self.positions = if self.form.sides > 1 {
            each!(|axis| {
                let levers = L::narrow(on_a[axis] - dot(&b.axes[axis], &[bx, by, bz]));
                self.offset[axis] + a.moved[axis] - b.moved[axis] + levers
            })
        } else {
            each!(|axis| self.offset[axis] + a.moved[axis] + L::narrow(on_a[axis]))
        };
        largest(token, &self.positions)
    }

    /// Works out G, and aims to take out half of each row's error.
    #[inline(always)]
    pub fn build(&mut self, token: L::Token, pieces: &[Piece<L>]) {
        for side in 0..self.form.sides.min(2) {
            let (axes, [_, xy, xz, yz, yx, zx, zy]) = (&pieces[self.form.parts[side]].axes, self.factors[side]);
            for (row, angular) in self.angular[side].iter_mut().enumerate() {
                let n = &axes[row];
                *angular = if self.form.turns {
                    each!(|axis| L::narrow(dot(&column(axes, axis), &self.directions[row])).times([xy, yz, zx][axis]))
                } else {
                    [
                        L::narrow(xy.mul_wide(n[2]) - xz.mul_wide(n[1])),
                        L::narrow(yz.mul_wide(n[0]) - yx.mul_wide(n[2])),
                        L::narrow(zx.mul_wide(n[1]) - zy.mul_wide(n[0])),
                    ]
                };
            }
        }
        self.expected = each!(|row| self.positions[row].times(L::splat(token, ONE / 2)));
        self.aim = each!(|row| self.expected[row] - self.positions[row]);
    }

    /// How far each row is from where it was expected.
    #[inline(always)]
    pub fn drift(&self) -> Vector<L> {
        each!(|row| self.positions[row] - self.expected[row])
    }

    /// The product of two of its rows. A hinge's free row is all zero, and gets 1 with itself.
    #[inline(always)]
    pub fn own_coupling(&self, token: L::Token, i: usize, j: usize) -> L {
        let mut sum = dot(&self.angular[0][i], &self.angular[0][j]);
        if self.form.sides > 1 {
            sum = sum + dot(&self.angular[1][i], &self.angular[1][j]);
        }
        if i == j {
            let [a, b] = [self.factors[0][0], self.factors[1][0]];
            sum = sum + a.mul_wide(a) + b.mul_wide(b);
        }
        if i + j == 0 { L::narrow(sum) + L::splat(token, ONE) - self.lock } else { L::narrow(sum) }
    }

    /// Its rows times the other's, over a body that is its side `mine` and the other's side `theirs`.
    #[inline(always)]
    pub fn coupling(&self, mine: usize, other: &Self, theirs: usize) -> Square<L> {
        let linear = self.factors[mine][0].mul_wide(other.factors[theirs][0]);
        each!(|i| each!(|j| {
            let angular = dot(&self.angular[mine][i], &other.angular[theirs][j]);
            L::narrow(if i == j { angular + linear } else { angular })
        }))
    }

    /// How far each row's speed is from its aim: the right-hand side.
    #[inline(always)]
    pub fn shortfall(&self, pieces: &[Piece<L>]) -> Vector<L> {
        let [velocity, spin] = &pieces[self.form.parts[0]].speeds;
        let mut speed = each!(|row| self.factors[0][0].mul_wide(velocity[row]) + dot(&self.angular[0][row], spin));
        if self.form.sides > 1 {
            let [velocity, spin] = &pieces[self.form.parts[1]].speeds;
            speed =
                each!(|row| speed[row] + self.factors[1][0].mul_wide(velocity[row]) + dot(&self.angular[1][row], spin));
        }
        each!(|row| self.aim[row].times(self.pace) - L::narrow_by(speed[row], POINT + SPEED_POINT - IMPULSE_POINT))
    }

    #[inline(always)]
    pub fn apply(&self, impulses: &Vector<L>, pieces: &mut [Piece<L>]) {
        const TO_SPEED: u32 = POINT + IMPULSE_POINT - SPEED_POINT;
        for side in 0..self.form.sides.min(2) {
            let [velocity, spin] = &mut pieces[self.form.parts[side]].speeds;
            *velocity = each!(|axis| velocity[axis] + mul(impulses[axis], self.factors[side][0], TO_SPEED));
            *spin =
                each!(|axis| spin[axis] + L::narrow_by(dot(&column(&self.angular[side], axis), impulses), TO_SPEED));
        }
    }

    /// Notes a substep's impulses, of which the tick's mean takes this `share`, and burdens its bodies with them.
    #[inline(always)]
    pub fn tally(&mut self, token: L::Token, impulses: &Vector<L>, share: L, pieces: &mut [Piece<L>]) {
        let total = if self.form.turns {
            each!(|axis| L::narrow(dot(&column(&self.directions, axis), impulses)))
        } else {
            *impulses
        };
        self.load = each!(|axis| self.load[axis] + total[axis].times(share));
        // Within 15% of their length.
        let sizes = each!(|axis| size(token, total[axis]));
        let most = sizes[0].max(sizes[1]).max(sizes[2]).mul_wide(L::splat(token, ONE / 8 * 5));
        let length = L::narrow(most + dot(&sizes, &[L::splat(token, ONE / 8 * 3); 3]));
        for side in 0..self.form.sides.min(2) {
            let burden = &mut pieces[self.form.parts[side]].burden;
            *burden = each!(
                |axis| burden[axis] + mul(length, self.burdens[side][axis], POINT + IMPULSE_POINT - BURDEN_POINT)
            );
        }
    }
}
