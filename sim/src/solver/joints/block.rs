//! Three rows of a joint: the unit that every joint is built from and that the factorisation works in.
//!
//! A row keeps one speed at a target. Along a direction n, at levers r from each body's centre:
//!
//! ```text
//! linear    u = n·(v_a − v_b) + (r_a × n)·ω_a − (r_b × n)·ω_b
//! angular   u = n·(ω_a − ω_b)
//! ```
//!
//! That is u = J V. With G = J times the bodies' weights, impulses λ change the speeds by G Gᵀ λ. Each row of G is
//! scaled by a power of two, 2^-e, to fill 28 bits, and the row's impulse is held as λ 2^e in Q36.

use core::array::from_fn;

use super::factor::Triple;
use super::part::Part;
use crate::constants::{LOOP_GIVE_BITS, LOOP_YIELD};
use crate::math::{Fx, Vec3};
use crate::solver::quick;
use crate::solver::scaled::Scaled;

pub const IMPULSE_LIMIT: i64 = 1 << 60;
/// Impulses have this many more fraction bits than [`Fx`]. It is also the least that e can be, negated.
const EXTRA_BITS: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Linear, along the world's axes.
    #[default]
    Point,
    Linear,
    Angular,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub parts: [u32; 2],
    pub form: Form,
    /// In the world's frame.
    pub directions: [Vec3; 3],
    /// Where each row stands: zero is right for one that is locked.
    pub positions: [Fx; 3],
    pub active: [bool; 3],
    /// Whether a row holds a position, and so is tightened when it drifts.
    pub firm: [bool; 3],
    pub targets: [Fx; 3],
    /// The speed that a row yields per impulse, and the speed that it gains by it with nothing else holding, in Q60.
    pub give: Triple,
    pub response: Triple,
    /// Over this substep.
    pub impulses: Triple,
    /// e + [`EXTRA_BITS`].
    shifts: [u32; 3],
    /// J's angular part, for each body in its own frame.
    arms: [[Vec3; 3]; 2],
    /// G in Q30, for each body.
    scaled: [[[i32; 6]; 3]; 2],
}

#[inline(always)]
fn product<const FROM: usize>(a: &[i32; 6], b: &[i32; 6]) -> i64 {
    (FROM..6).fold(0, |sum, at| sum + i64::from(a[at]) * i64::from(b[at]))
}

impl Block {
    /// Works out J and G where the bodies now stand. `levers` are in each body's own frame.
    #[inline]
    pub fn build(&mut self, parts: &[Part], levers: &[Vec3; 2]) {
        match self.form {
            Form::Point => self.build_as(Form::Point, parts, levers),
            Form::Linear => self.build_as(Form::Linear, parts, levers),
            Form::Angular => self.build_as(Form::Angular, parts, levers),
        }
    }

    #[inline(always)]
    fn build_as(&mut self, form: Form, parts: &[Part], levers: &[Vec3; 2]) {
        let sides = [&parts[self.parts[0] as usize], &parts[self.parts[1] as usize]];
        for row in 0..3 {
            let direction = self.directions[row];
            let mut weighted = [[0_i64; 6]; 2];
            for (side, part) in sides.into_iter().enumerate() {
                let local = if form == Form::Point {
                    quick::rows(&part.axes)[row]
                } else {
                    quick::inward(&part.axes, direction)
                };
                let arm = if form == Form::Angular { local } else { quick::cross(levers[side], local) };
                self.arms[side][row] = arm;
                let [linear, x, y, z] = part.weights;
                let linear = match form {
                    Form::Point => Vec3::from_array(from_fn(|axis| if axis == row { linear } else { Fx::ZERO })),
                    Form::Linear => quick::times(direction, linear),
                    Form::Angular => Vec3::ZERO,
                };
                let angular = quick::scale(arm, Vec3::new(x, y, z));
                weighted[side] = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z].map(Fx::to_bits);
            }
            let size =
                weighted.as_flattened().iter().fold(1 << (29 - EXTRA_BITS), |size, part| size | (part ^ (part >> 63)));
            let room = size.leading_zeros() - 1;
            self.shifts[row] = 33 + EXTRA_BITS - room;
            let round = |part: i64| ((((part << room) >> 34) + 1) >> 1) as i32;
            let (a, b) = (weighted[0].map(round), weighted[1].map(|part| -round(part)));
            (self.scaled[0][row], self.scaled[1][row]) = (a, b);
            self.response[row] = product::<0>(&a, &a) + product::<0>(&b, &b);
        }
        self.impulses = [0; 3];
    }

    /// Sets the give of a joint that closes a loop: a small share of how its bodies would yield if they were free and
    /// unloaded, growing with the square of how far the row has been forced.
    pub fn soften(&mut self, parts: &[Part], row: usize, forced: Fx) {
        let weights = self.parts.map(|part| match parts[part as usize].own_weights {
            [_, x, y, z] if self.form == Form::Angular => Scaled::of(x.min(y).min(z)),
            [linear, ..] => Scaled::of(linear),
        });
        let response = weights[0] * weights[0] + weights[1] * weights[1];
        let strain = forced.abs().min(LOOP_YIELD * 48) * const { Fx::from_ratio(1 << 32, LOOP_YIELD.to_bits()) };
        let bits = 2 * (self.shifts[row] as i32 - EXTRA_BITS as i32) + LOOP_GIVE_BITS as i32;
        let give = (response * Scaled::of(Fx::ONE + strain * strain)).shifted(-bits).times_bits(1 << 60);
        self.give[row] = give.max(self.response[row] >> 24).min(1 << 58);
    }

    /// Scales a row down by more bits, to make room for a give that is larger than its response.
    pub fn shrink(&mut self, row: usize, bits: u32) {
        self.scaled.iter_mut().for_each(|side| side[row] = side[row].map(|part| ((part << 1 >> bits) + 1) >> 1));
        self.shifts[row] += bits;
        self.response[row] >>= 2 * bits;
    }

    /// The lower triangle of G Gᵀ, with the give.
    #[inline]
    pub fn own_coupling(&self) -> [Triple; 3] {
        let [a, b] = &self.scaled;
        let across = |i: usize, j: usize| match self.form {
            Form::Linear => product::<0>(&a[i], &a[j]) + product::<0>(&b[i], &b[j]),
            Form::Point | Form::Angular => product::<3>(&a[i], &a[j]) + product::<3>(&b[i], &b[j]),
        };
        let own = |row: usize| self.response[row] + self.give[row];
        [[own(0), 0, 0], [across(1, 0), own(1), 0], [across(2, 0), across(2, 1), own(2)]]
    }

    /// This block's G times the other's Gᵀ, over the bodies that they share.
    #[inline]
    pub fn coupling(&self, other: &Self, mut shared: u8) -> [Triple; 3] {
        let mut sum = [[0; 3]; 3];
        while shared != 0 {
            let sides = shared.trailing_zeros() as usize;
            shared &= shared - 1;
            let (mine, theirs) = (&self.scaled[sides / 2 % 2], &other.scaled[sides % 2]);
            sum = match (self.form, other.form) {
                (Form::Angular, _) | (_, Form::Angular) => {
                    from_fn(|i| from_fn(|j| sum[i][j] + product::<3>(&mine[i], &theirs[j])))
                }
                (Form::Point, Form::Point) => from_fn(|i| {
                    let linear = i64::from(mine[i][i]) * i64::from(theirs[i][i]);
                    from_fn(|j| sum[i][j] + product::<3>(&mine[i], &theirs[j]) + if i == j { linear } else { 0 })
                }),
                _ => from_fn(|i| from_fn(|j| sum[i][j] + product::<0>(&mine[i], &theirs[j]))),
            };
        }
        sum
    }

    /// u for one row.
    #[inline(always)]
    pub fn speed(&self, row: usize, parts: &[Part]) -> Fx {
        let (a, b) = (&parts[self.parts[0] as usize], &parts[self.parts[1] as usize]);
        let linear = match self.form {
            Form::Point => quick::sub(a.velocity, b.velocity).to_array()[row],
            Form::Linear => quick::dot(self.directions[row], quick::sub(a.velocity, b.velocity)),
            Form::Angular => Fx::ZERO,
        };
        let [on_a, on_b] =
            [quick::dot(self.arms[0][row], a.spin), quick::dot(self.arms[1][row], b.spin)].map(Fx::to_bits);
        Fx::from_bits(linear.to_bits().wrapping_add(on_a).wrapping_sub(on_b))
    }

    /// A speed in the units of the row's right-hand side.
    #[inline(always)]
    pub fn scaled_speed(&self, row: usize, speed: Fx) -> i64 {
        (speed.to_bits().clamp(-1 << 45, 1 << 45) << (2 * EXTRA_BITS)) >> self.shifts[row]
    }

    /// How far each active row is from its target: the right-hand side.
    #[inline]
    pub fn shortfall(&self, parts: &[Part]) -> Triple {
        let one = |row: usize| {
            let yielded = ((i128::from(self.give[row]) * i128::from(self.impulses[row])) >> 60) as i64;
            let lacking = Fx::from_bits(self.targets[row].to_bits().wrapping_sub(self.speed(row, parts).to_bits()));
            self.scaled_speed(row, lacking) - yielded
        };
        [one(0), one(1), one(2)]
    }

    /// Adds impulses. A light body between two large ones may wrap, and is right again once both are applied.
    #[inline]
    pub fn apply(&mut self, change: Triple, parts: &mut [Part]) {
        self.impulses = from_fn(|row| (self.impulses[row] + change[row]).clamp(-IMPULSE_LIMIT, IMPULSE_LIMIT));
        for (rows, &index) in self.scaled.iter().zip(&self.parts) {
            let part = &mut parts[index as usize];
            let term = |row: usize, at: usize| {
                ((i128::from(i64::from(rows[row][at]) << 34) * i128::from(change[row])) >> 64) as i64
            };
            let weigh = |sum: i64, weight: Fx| {
                Fx::from_bits(
                    ((i128::from(sum) * i128::from(weight.to_bits()) + (1 << (31 + EXTRA_BITS))) >> (32 + EXTRA_BITS))
                        as i64,
                )
            };
            let all = |at: usize, weight: Fx| weigh(term(0, at) + term(1, at) + term(2, at), weight);
            let [linear, x, y, z] = part.weights;
            part.spin = quick::add(part.spin, Vec3::new(all(3, x), all(4, y), all(5, z)));
            let added = match self.form {
                Form::Point => {
                    Vec3::new(weigh(term(0, 0), linear), weigh(term(1, 1), linear), weigh(term(2, 2), linear))
                }
                Form::Linear => Vec3::new(all(0, linear), all(1, linear), all(2, linear)),
                Form::Angular => continue,
            };
            part.velocity = quick::add(part.velocity, added);
        }
    }

    /// λ for one row, in the heaviest mass times metres, or square metres, a second.
    #[inline]
    pub fn impulse(&self, row: usize) -> Fx {
        Fx::from_bits(self.impulses[row] >> self.shifts[row])
    }

    /// The sum of the rows' λ n.
    #[inline]
    pub fn total(&self) -> Vec3 {
        if self.form == Form::Point {
            return Vec3::new(self.impulse(0), self.impulse(1), self.impulse(2));
        }
        (0..3).fold(Vec3::ZERO, |sum, row| quick::add(sum, quick::times(self.directions[row], self.impulse(row))))
    }

    /// 2^e.
    pub fn scale(&self, row: usize) -> Scaled {
        Scaled::ONE.shifted(self.shifts[row] as i32 - EXTRA_BITS as i32)
    }

    /// `value` times `unit`, which makes it a λ, as the row holds impulses.
    pub fn held_impulse(&self, row: usize, unit: Scaled, value: Fx) -> i64 {
        unit.shifted(self.shifts[row] as i32).times_bits(value.to_bits()).clamp(-IMPULSE_LIMIT, IMPULSE_LIMIT)
    }
}
