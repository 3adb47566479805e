//! Three rows of a joint: the unit that every joint is built from and that the factorisation works in.
//!
//! A row keeps one speed at a target. Along a direction n, at levers r from each body's centre:
//!
//! ```text
//! linear    u = n·(v_a − v_b) + (r_a × n)·ω_a − (r_b × n)·ω_b
//! angular   u = n·(ω_a − ω_b)
//! ```
//!
//! In the parts' scaled speeds z that is u = G z, and an impulse λ adds Gᵀ λ to z. G is scaled by a power of two, 2^-e,
//! so that no row is longer than ½, and a row's impulse is held as λ 2^e.

use super::part::{EXTRA_BITS, Part};
use crate::constants::{LOOP_GIVE_BITS, LOOP_YIELD};
use crate::math::{Fx, Vec3};
use crate::solver::fine::{Triple, bits, dot, each, high, narrowed, vector};
use crate::solver::quick;
use crate::solver::scaled::Scaled;

pub const IMPULSE_LIMIT: i64 = 1 << 61;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Linear, along the world's axes.
    #[default]
    Point,
    Linear,
    Angular,
}

/// One body's share of a block.
#[derive(Clone, Copy, Debug, Default)]
struct Side {
    /// G in Q62, by row. A point block's linear part is `factors[0] / 4` down the diagonal, and is not written out.
    linear: [Triple; 3],
    angular: [Triple; 3],
    /// What G is made from, scaled and signed: the linear weight, then each axis's weight times the lever's other two
    /// parts, or in an angular block, by itself.
    factors: [i64; 7],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    sides: [Side; 2],
    /// In the world's frame, in Q62. A point block has no use for them.
    pub directions: [Triple; 3],
    /// Where each row stands: zero is right for one that is locked.
    pub positions: [Fx; 3],
    /// Where it would stand after the substep if it were linear.
    pub expected: [Fx; 3],
    pub targets: [Fx; 3],
    /// The speed that a kinematic B gives each row.
    carried: [Fx; 3],
    /// The speed that a row yields per impulse, in Q60.
    pub give: Triple,
    /// Over this substep.
    pub impulses: Triple,
    /// e + [`EXTRA_BITS`], for each row and before any was shrunk.
    shifts: [u32; 3],
    shift: u32,
    pub parts: [u32; 2],
    pub form: Form,
    /// Whether B is dynamic.
    pub two_sided: bool,
    /// Whether it closes no loop and has no kinematic B.
    plain: bool,
    /// The rows that can ever be active come first.
    pub rows: u8,
    pub active: [bool; 3],
    /// Whether a row holds a position, and so is tightened when it drifts.
    pub firm: [bool; 3],
}

/// Runs `$body` for each dynamic side, unrolled.
macro_rules! for_sides {
    ($block:ident, |$side:ident| $body:block) => {{
        let $side: usize = 0;
        $body
        if $block.two_sided {
            let $side: usize = 1;
            $body
        }
    }};
}

impl Side {
    #[inline(always)]
    fn lever_cross(&self, n: &Triple) -> Triple {
        let [_, xy, xz, yz, yx, zx, zy] = self.factors;
        [high(xy, n[2]) - high(xz, n[1]), high(yz, n[0]) - high(yx, n[2]), high(zx, n[1]) - high(zy, n[0])]
    }

    #[inline(always)]
    fn diagonal(&self) -> i64 {
        self.factors[0] >> 2
    }
}

impl Block {
    #[inline(always)]
    pub fn is_live(&self) -> bool {
        self.active[0] | self.active[1] | self.active[2]
    }

    /// Takes in the parts' weights, and `levers`, which are in each body's own frame.
    #[inline]
    pub fn weigh(&mut self, parts: &[Part], levers: &[Vec3; 2]) {
        let (mut factors, mut size) = ([[0_i64; 7]; 2], 1_i64 << (28 - EXTRA_BITS));
        for_sides!(self, |side| {
            let ([linear, x, y, z], r) = (parts[self.parts[side] as usize].weights, levers[side]);
            let all = match self.form {
                Form::Angular => [Fx::ZERO, x, Fx::ZERO, y, Fx::ZERO, z, Fx::ZERO],
                _ => [linear, x * r.y, x * r.z, y * r.z, y * r.x, z * r.x, z * r.y],
            };
            for (factor, value) in factors[side].iter_mut().zip(all) {
                *factor = value.to_bits().clamp(-1 << 60, 1 << 60);
                size |= factor.abs();
            }
        });
        let room = size.leading_zeros() - 3;
        self.shift = 32 + EXTRA_BITS - room.min(32 + EXTRA_BITS);
        let room = 32 + EXTRA_BITS - self.shift;
        for (at, (a, b)) in factors[0].into_iter().zip(factors[1]).enumerate() {
            (self.sides[0].factors[at], self.sides[1].factors[at]) = (a << room, -(b << room));
        }
    }

    /// Works out G where the bodies now stand.
    #[inline(always)]
    pub fn build(&mut self, parts: &[Part], lever_b: Vec3) {
        for_sides!(self, |index| {
            let (side, axes) = (&mut self.sides[index], &parts[self.parts[index] as usize].axes);
            if self.form == Form::Point {
                side.angular = each!(|row| side.lever_cross(&axes.0[row]));
            } else {
                for row in 0..usize::from(self.rows).min(3) {
                    let (direction, local) = (&self.directions[row], axes.inward(&self.directions[row]));
                    let local = each!(|axis| local[axis] << 2);
                    if self.form == Form::Linear {
                        side.linear[row] = each!(|axis| high(side.factors[0], direction[axis]));
                        side.angular[row] = side.lever_cross(&local);
                    } else {
                        side.angular[row] = each!(|axis| high(side.factors[1 + 2 * axis], local[axis]));
                    }
                }
            }
        });
        (self.impulses, self.give, self.shifts, self.carried) = ([0; 3], [0; 3], [self.shift; 3], [Fx::ZERO; 3]);
        self.plain = true;
        if !self.two_sided && parts[self.parts[1] as usize].moves {
            self.plain = false;
            self.follow(&parts[self.parts[1] as usize], lever_b);
        }
    }

    fn follow(&mut self, kinematic: &Part, lever: Vec3) {
        let ([velocity, spin], rotation) = (kinematic.motion(), kinematic.pose().rotation);
        let speed = if self.form == Form::Angular {
            rotation.rotate(spin)
        } else {
            velocity + rotation.rotate(spin.cross(lever))
        };
        self.carried = each!(|row| -speed.dot(self.direction(row)));
    }

    pub fn direction(&self, row: usize) -> Vec3 {
        if self.form == Form::Point { [Vec3::X, Vec3::Y, Vec3::Z][row] } else { narrowed(&self.directions[row]) }
    }

    /// The speed that a row gains per impulse with nothing else holding, in Q60.
    #[inline(always)]
    pub fn response(&self, row: usize) -> i64 {
        let mut sum = 0_i64;
        for_sides!(self, |index| {
            let side = &self.sides[index];
            let linear = match self.form {
                Form::Point => high(side.diagonal(), side.diagonal()),
                Form::Linear => dot(&side.linear[row], &side.linear[row]),
                Form::Angular => 0,
            };
            sum += linear + dot(&side.angular[row], &side.angular[row]);
        });
        sum
    }

    /// Sets the give of a joint that closes a loop: a small share of how its bodies would yield if they were free and
    /// unloaded, growing with the square of how far the row has been forced.
    pub fn soften(&mut self, parts: &[Part], row: usize, forced: Fx) {
        let mut response = Scaled::default();
        for_sides!(self, |side| {
            let [linear, x, y, z] = parts[self.parts[side] as usize].own_roots;
            response = response
                + Scaled::ONE / Scaled::of(if self.form == Form::Angular { x.max(y).max(z) } else { linear }).squared();
        });
        let strain = forced.abs().min(LOOP_YIELD * 48) * const { Fx::from_ratio(1 << 32, LOOP_YIELD.to_bits()) };
        let bits = 2 * (self.shifts[row] as i32 - EXTRA_BITS as i32) + LOOP_GIVE_BITS as i32;
        let give = (response * Scaled::of(Fx::ONE + strain * strain)).shifted(-bits).times_bits(1 << 60);
        (self.give[row], self.plain) = (give.max(self.response(row) >> 24).min(1 << 58), false);
    }

    /// Scales a row down by more bits, to make room for a give that is larger than its response. Not for a point.
    pub fn shrink(&mut self, row: usize, bits: u32) {
        for side in &mut self.sides {
            (side.linear[row], side.angular[row]) =
                (side.linear[row].map(|g| g >> bits), side.angular[row].map(|g| g >> bits));
        }
        self.shifts[row] += bits;
    }

    /// The product of two of its rows, which differ.
    #[inline(always)]
    pub fn own_coupling(&self, i: usize, j: usize) -> i64 {
        let mut sum = 0_i64;
        for_sides!(self, |index| {
            let Side { linear, angular, .. } = &self.sides[index];
            sum +=
                dot(&angular[i], &angular[j]) + if self.form == Form::Linear { dot(&linear[i], &linear[j]) } else { 0 };
        });
        sum
    }

    /// Adds one of its rows times each of the other block's, over the bodies that they share.
    #[inline(always)]
    pub fn couple(&self, i: usize, other: &Self, mut shared: u8, sum: &mut Triple) {
        while shared != 0 {
            let sides = shared.trailing_zeros() as usize;
            shared &= shared - 1;
            let (mine, theirs) = (&self.sides[sides / 2 % 2], &other.sides[sides % 2]);
            macro_rules! add {
                (|$j:ident| $value:expr) => {
                    *sum = each!(|$j| sum[$j].wrapping_add($value))
                };
            }
            add!(|j| dot(&mine.angular[i], &theirs.angular[j]));
            match (self.form, other.form) {
                (Form::Point, Form::Point) => sum[i] = sum[i].wrapping_add(high(mine.diagonal(), theirs.diagonal())),
                (Form::Angular, _) | (_, Form::Angular) => {}
                (Form::Point, Form::Linear) => add!(|j| high(mine.diagonal(), theirs.linear[j][i])),
                (Form::Linear, Form::Point) => add!(|j| high(mine.linear[i][j], theirs.diagonal())),
                (Form::Linear, Form::Linear) => add!(|j| dot(&mine.linear[i], &theirs.linear[j])),
            }
        }
    }

    /// G z for one row.
    #[inline(always)]
    fn product(&self, row: usize, parts: &[Part]) -> i64 {
        let mut sum = 0_i64;
        for_sides!(self, |index| {
            let (side, [velocity, spin]) = (&self.sides[index], &parts[self.parts[index] as usize].speeds);
            let linear = match self.form {
                Form::Point => high(side.diagonal(), velocity[row]),
                Form::Linear => dot(&side.linear[row], velocity),
                Form::Angular => 0,
            };
            sum = sum.wrapping_add(linear).wrapping_add(dot(&side.angular[row], spin));
        });
        sum << 2
    }

    /// u for one row.
    #[inline]
    pub fn speed(&self, row: usize, parts: &[Part]) -> Fx {
        Fx::narrow(i128::from(self.product(row, parts)) << (self.shifts[row] % 64) >> (2 * EXTRA_BITS))
            + self.carried[row]
    }

    /// A speed, of less than 2^23, in the units of the row's right-hand side.
    #[inline(always)]
    pub fn scaled_speed(&self, row: usize, speed: Fx) -> i64 {
        (speed.to_bits() << (2 * EXTRA_BITS)) >> self.shifts[row]
    }

    /// How far each row is from its target: the right-hand side.
    #[inline(always)]
    pub fn shortfall(&self, parts: &[Part]) -> Triple {
        if self.plain && self.form == Form::Point {
            return each!(|row| self.scaled_speed(row, self.targets[row]).wrapping_sub(self.product(row, parts)));
        }
        let mut shortfall = [0; 3];
        for row in (0..3).filter(|&row| self.active[row]) {
            let target = Fx::from_bits(self.targets[row].to_bits().wrapping_sub(self.carried[row].to_bits()));
            let yielded = high(self.give[row] << 2, self.impulses[row]) << 2;
            shortfall[row] =
                self.scaled_speed(row, target).wrapping_sub(self.product(row, parts)).wrapping_sub(yielded);
        }
        shortfall
    }

    /// Adds impulses. A light body between two large ones may wrap, and is right again once both are applied.
    #[inline(always)]
    pub fn apply(&mut self, change: &Triple, parts: &mut [Part]) {
        self.impulses = each!(|row| self.impulses[row].wrapping_add(change[row]));
        for_sides!(self, |index| {
            let (side, [velocity, spin]) = (&self.sides[index], &mut parts[self.parts[index] as usize].speeds);
            let add = |to: &mut Triple, g: &[Triple; 3]| {
                *to = each!(|axis| to[axis].wrapping_add(dot(&each!(|row| g[row][axis]), change) << 2));
            };
            add(spin, &side.angular);
            match self.form {
                Form::Point => {
                    *velocity = each!(|axis| velocity[axis].wrapping_add(high(side.diagonal(), change[axis]) << 2))
                }
                Form::Linear => add(velocity, &side.linear),
                Form::Angular => {}
            }
        });
    }

    /// The sum of the rows' λ n, in the heaviest mass times metres, or square metres, a second.
    #[inline(always)]
    pub fn total(&self) -> Vec3 {
        let impulses = each!(|row| self.impulses[row] >> self.shifts[row]);
        if self.form == Form::Point {
            return vector(impulses);
        }
        let impulses = each!(|row| impulses[row] << 2);
        vector(each!(|axis| dot(&each!(|row| self.directions[row][axis]), &impulses)))
    }

    /// Notes where the rows should end the substep, at their targets or, if `measured`, at the speeds they have.
    #[inline(always)]
    pub fn expect(&mut self, parts: &[Part], measured: bool, seconds: Fx) {
        let speeds = if measured { each!(|row| self.speed(row, parts)) } else { self.targets };
        self.expected =
            quick::add(Vec3::from_array(self.positions), quick::times(Vec3::from_array(speeds), seconds)).to_array();
    }

    /// How far each firm row is from where it was expected.
    #[inline(always)]
    pub fn drift(&self) -> Triple {
        let drift = bits(quick::sub(Vec3::from_array(self.positions), Vec3::from_array(self.expected)));
        each!(|row| if self.firm[row] { drift[row] } else { 0 })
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
