//! Newton's method for the speeds of an island's bodies.
//!
//! A body's speeds z are held times the roots of its mass and moments, so its mass matrix is the identity. With z* what
//! forces alone would give, the speeds satisfy z − z* = Σ gᵀ impulse. That is linear while no row changes its state:
//!
//! ```text
//! H = I + D + Σ stiffness · gᵀ g      over the active rows
//! H Δz = z* − z + D (z₀ − z) + Σ gᵀ impulse
//! ```
//!
//! H has a block for each body and each pair with a constraint, however many rows they have and whichever are active. So
//! redundant contact points, friction and a body with a thousand joints need nothing special.
//!
//! D is geometric stiffness. A load F on a lever r swings a body like a spring of stiffness F r, which a substep h can
//! follow only if the moment of inertia is h² F r. D makes up what is lacking, against the change from the last speeds
//! z₀. It resists acceleration and not speed, so it takes no energy from a swing.
//!
//! Damping at the rate d is implicit: it adds d h to H's diagonal, and −d h z to the right.

use alloc::vec::Vec;
use core::ops::Range;

use super::bundle::Bundle;
use super::cholesky::{Block, Factor, Matrix, Six, Sums};
use super::newton::Strayed;
use super::ordering::Ordering;
use super::row::{CUT, LIMIT, NONE, Row, State, by_unit};
use super::wide::WideRow;
use crate::constants::{CUT_COMPLIANCE, STIFFNESS_BITS};
use crate::math::Fx;
use crate::math::fine::high;
use crate::solver::num::format::{Format, Hessian, Public, Unit};
use crate::solver::num::scaled::Scaled;

/// No speed is larger, so that two can be added.
pub const SPEED_LIMIT: i64 = 2 * LIMIT;
/// The fraction bits dropped from speeds and impulses before energy is summed.
const ENERGY_SHIFT: u32 = 8;

#[derive(Clone, Default)]
pub struct System {
    pub ordering: Ordering,
    /// The system is divided by 4 to this power, so that no entry of H exceeds 1.
    pub headroom: i32,
    pub rows: Vec<Row>,
    pub bundles: Vec<Bundle>,
    pub wide: Vec<WideRow>,
    /// These four are by rank: z, z*, z₀ and D's diagonal.
    pub speeds: Vec<Six>,
    pub free: Vec<Six>,
    pub before: Vec<Six>,
    pub geometric: Vec<Six>,
    /// By rank: d h for its velocity and its spin. It is empty if no body has any.
    pub damping: Vec<[Fx; 2]>,
    /// z* with the work of forces only.
    pub forced: Vec<Six>,
    /// The work that this tick has left, as [`DIRECT_BUDGET`](crate::constants::DIRECT_BUDGET).
    pub budget: usize,
    /// Whether D pulls toward rest, and not toward z₀.
    pub damps: bool,
    /// The rows' part of H, and whether the factor is of that and the present D.
    matrix: Matrix,
    factor: Factor,
    pub factored: bool,
    /// Whether a row's g has changed since it went into that.
    pub stale: bool,
    sums: Vec<Sums>,
    /// Δz, and what would leave its linear model on the way there.
    pub changes: Vec<Six>,
    pub strayed: Vec<Strayed>,
    /// Each row's target, impulse, speed and state, while another solve is tried.
    aside: Vec<(i64, i64, i64, State)>,
}

/// Adds a bᵀ, or only its `lower` triangle. With a `sign` of all ones, it subtracts.
#[inline(always)]
pub fn add_outer(block: &mut Block, a: &Six, b: &Six, lower: bool, sign: i64) {
    for (i, (entries, &a)) in block.iter_mut().zip(a).enumerate().filter(|(_, (_, a))| **a != 0) {
        for j in 0..if lower { i + 1 } else { 6 } {
            entries[j] = entries[j].wrapping_add((high(a, b[j]) ^ sign).wrapping_sub(sign));
        }
    }
}

impl Matrix {
    /// Adds g at this slope between the `row`'s bodies, or with a `sign` of −1, takes exactly that out.
    #[inline]
    pub fn assemble(&mut self, row: &Row, g: &[Six; 2], slope: i64, sign: i32) {
        if slope == 0 {
            return;
        }
        let weighted = if slope == Unit::ONE { *g } else { g.map(|g| g.map(|part| by_unit(part, slope))) };
        let mask = i64::from(sign >> 1);
        for side in (0..2).filter(|&side| row.bodies[side] != NONE) {
            add_outer(&mut self.diagonal[row.bodies[side] as usize], &weighted[side], &g[side], true, mask);
        }
        if let Some((used, block)) = self.below.get_mut(row.block as usize) {
            let later = usize::from(row.bodies[1] > row.bodies[0]);
            add_outer(block, &weighted[later], &g[1 - later], false, mask);
            *used = used.wrapping_add_signed(sign);
        }
    }
}

impl System {
    /// The bits dropped from each product of a speed and an impulse, so that any number can be added.
    pub const COST_SHIFT: u32 = 24;

    /// Takes every row out of the matrix, as when they are about to be rebuilt.
    pub fn clear_matrix(&mut self) {
        self.matrix.reset(&self.ordering);
        self.rows.iter_mut().for_each(|row| row.assembled = 0);
        self.bundles.iter_mut().for_each(|bundle| bundle.assembled = None);
        (self.factored, self.stale) = (false, false);
    }

    /// Puts these rows under one bound, and gives its index.
    pub fn bundle(&mut self, rows: Range<usize>) -> usize {
        self.rows[rows.clone()].iter_mut().for_each(|row| row.bundled = true);
        self.bundles.push(Bundle { rows, ..Bundle::default() });
        self.bundles.len() - 1
    }

    /// Brings the matrix up to the rows' slopes, and factors it if that changed anything.
    fn refactor(&mut self) {
        if self.stale {
            self.clear_matrix();
        }
        let Self { rows, bundles, wide, matrix, factored, .. } = self;
        for (wide, row) in wide.iter().map(|wide| (wide, &rows[wide.row])).filter(|(_, row)| row.slope != row.assembled)
        {
            wide.assemble(matrix, row.assembled, -1);
            wide.assemble(matrix, row.slope, 1);
        }
        for row in rows.iter_mut().filter(|row| row.slope != row.assembled) {
            matrix.assemble(row, &row.g, row.assembled, -1);
            matrix.assemble(row, &row.g, row.slope, 1);
            (row.assembled, *factored) = (row.slope, false);
        }
        for bundle in bundles {
            let first = &rows[bundle.rows.start];
            let wanted = bundle.radial.map(|radial| (radial, first.slope));
            if wanted != bundle.assembled {
                for (radial, sign) in [(bundle.assembled, 1), (wanted, -1)] {
                    radial.inspect(|&(direction, slope)| {
                        matrix.assemble(first, &bundle.along(rows, direction), slope, sign)
                    });
                }
                (bundle.assembled, *factored) = (wanted, false);
            }
        }
        if !core::mem::replace(&mut self.factored, true) {
            let mass = Hessian::ONE >> (2 * self.headroom);
            let added = |rank: usize| {
                let damped = |x: Fx| mass + (Fx::from_bits(mass) * x).to_bits().min(Hessian::ONE);
                let masses = self.damping.get(rank).map_or([mass; 2], |damping| damping.map(damped));
                core::array::from_fn(|at| self.geometric[rank][at] + masses[at / 3])
            };
            self.factor.compute(&self.ordering, &self.matrix, added, mass / 2);
        }
    }

    /// Finds Δz for the rows' present impulses and slopes, and gives the rate at which the cost falls along it.
    #[inline(never)]
    pub fn find_step(&mut self) -> i128 {
        self.refactor();
        self.sums.clear();
        for (rank, z) in self.speeds.iter().enumerate() {
            self.sums.push(core::array::from_fn(|at| {
                let last = if self.damps { 0 } else { self.before[rank][at] };
                let resisted =
                    (i128::from(self.geometric[rank][at]) * i128::from(last - z[at])) << (Unit::BITS - Hessian::BITS);
                (i128::from(self.free[rank][at] - z[at]) << (Unit::BITS as i32 - 2 * self.headroom))
                    .wrapping_add(resisted)
            }));
        }
        for ((sums, z), damping) in self.sums.iter_mut().zip(&self.speeds).zip(&self.damping) {
            for (at, sum) in sums.iter_mut().enumerate() {
                let lost = Fx::from_bits(z[at]).mul_wide(damping[at / 3]) >> Public::BITS;
                *sum = sum.wrapping_sub(lost << (Unit::BITS as i32 - 2 * self.headroom));
            }
        }
        let halves =
            self.wide.iter().flat_map(|wide| wide.halves.iter().map(|half| (half, self.rows[wide.row].impulse)));
        self.rows.iter().map(|row| (row, row.impulse)).chain(halves).for_each(|(row, impulse)| {
            for (g, body) in row.g.iter().zip(row.bodies).filter(|&(_, body)| impulse != 0 && body != NONE) {
                for (sum, &g) in self.sums[body as usize].iter_mut().zip(g) {
                    *sum = sum.wrapping_add(i128::from(g) * i128::from(impulse));
                }
            }
        });
        self.changes.resize(self.speeds.len(), Six::default());
        self.factor.forward(&self.ordering, &mut self.sums, &mut self.changes);
        let decrease = self.changes.as_flattened().iter().map(|&y| i128::from(y).pow(2) >> Self::COST_SHIFT).sum();
        self.factor.backward(&self.ordering, &mut self.changes);
        self.rows.iter_mut().for_each(|row| row.change = row.speed_at(&self.changes));
        self.wide.iter().for_each(|wide| self.rows[wide.row].change = wide.speed_at(&self.changes));
        decrease
    }

    /// One sweep of Gauss-Seidel over the rows that the factor leaves out. The next step has the rest answer.
    pub fn sweep_cut(&mut self) {
        for row in self.rows.iter_mut().filter(|row| row.block == CUT) {
            row.speed = row.speed_at(&self.speeds);
            let response = row.mobility().shifted(2 * self.headroom);
            let share =
                Scaled::ONE / (Scaled::ONE + response * Scaled::new(row.stiffness as u64, -(Unit::BITS as i32)));
            let impulse = (row.impulse + share.times_bits(row.unbounded() - row.impulse)).clamp(row.low, row.high);
            let change = i128::from(impulse - core::mem::replace(&mut row.impulse, impulse));
            for (g, body) in row.g.iter().zip(row.bodies) {
                for (z, &g) in self.speeds[body as usize].iter_mut().zip(g) {
                    let added = ((i128::from(g) * change) >> (Unit::BITS as i32 - 2 * self.headroom)) as i64;
                    *z = z.saturating_add(added).clamp(-SPEED_LIMIT, SPEED_LIMIT);
                }
            }
        }
        self.measure_rows();
    }

    /// Gives each row the speed that the bodies' speeds make.
    pub fn measure_rows(&mut self) {
        self.rows.iter_mut().for_each(|row| row.speed = row.speed_at(&self.speeds));
        self.wide.iter().for_each(|wide| self.rows[wide.row].speed = wide.speed_at(&self.speeds));
    }

    /// For weighing a load: makes the wide rows rigid and unloaded.
    pub fn hold_wide_rows(&mut self) {
        self.wide.iter().for_each(|wide| (self.rows[wide.row].impulse, self.rows[wide.row].slope) = (0, Unit::ONE));
    }

    /// The inertia that an active row moves, as a share of its stiffness. With x = g H⁻¹ gᵀ, that is (1 − x) / x.
    pub fn inertia(&mut self, at: usize) -> Scaled {
        self.refactor();
        let row = &self.rows[at];
        self.sums.clear();
        self.sums.resize(self.speeds.len(), Sums::default());
        for (g, body) in row.g.iter().zip(row.bodies).filter(|&(_, body)| body != NONE) {
            self.sums[body as usize] = g.map(|part| i128::from(part) << Unit::BITS);
        }
        self.changes.resize(self.speeds.len(), Six::default());
        self.factor.forward(&self.ordering, &mut self.sums, &mut self.changes);
        let x = self.changes.as_flattened().iter().fold(0_i64, |sum, &y| sum.saturating_add(high(y, y)));
        let share = Scaled::new(Hessian::ONE.saturating_sub(x).max(1) as u64, -(Hessian::BITS as i32));
        // Two motors on one motion each seem to face a wall, but neither has more than the whole island to move.
        if share > Scaled::ONE.shifted(-6) { Scaled::ONE.shifted(-STIFFNESS_BITS) } else { share }
    }

    /// Notes the rows, for [`Self::restore_rows`].
    pub fn save_rows(&mut self) {
        self.aside.clear();
        self.aside.extend(self.rows.iter().map(|row| (row.target, row.impulse, row.speed, row.state)));
    }

    /// The impulse that a row had when they were saved.
    pub fn saved_impulse(&self, at: usize) -> i64 {
        self.aside[at].1
    }

    pub fn restore_rows(&mut self) {
        for (row, &saved) in self.rows.iter_mut().zip(&self.aside) {
            (row.target, row.impulse, row.speed, row.state) = saved;
        }
    }

    /// Twice the energy that the rows give the bodies if those end the substep at `speeds`.
    pub fn gain(&self, speeds: &[Six]) -> i128 {
        let each = speeds.as_flattened().iter().zip(self.forced.as_flattened()).zip(self.before.as_flattened());
        each.map(|((z, free), before)| {
            i128::from((z - free) >> ENERGY_SHIFT) * i128::from((z + before) >> ENERGY_SHIFT)
        })
        .sum()
    }

    /// Twice the kinetic energy of `speeds`, in the same unit.
    pub fn energy(speeds: impl Iterator<Item = i64>) -> i128 {
        speeds.map(|z| i128::from(z >> ENERGY_SHIFT).pow(2)).sum()
    }

    /// Twice the work that motors, springs and kinematic bodies do, in the same unit.
    pub fn work(&self) -> i128 {
        let each = self.rows.iter().map(|row| {
            let speed = if row.powered { row.speed + row.first_speed } else { -2 * row.carried };
            (i128::from(row.impulse) * i128::from(speed)) >> (2 * ENERGY_SHIFT)
        });
        each.sum::<i128>().saturating_mul(1 << (2 * self.headroom))
    }
}

impl Row {
    /// g·g.
    pub fn mobility(&self) -> Scaled {
        let square = self.g.as_flattened().iter().fold(0_u128, |sum, &g| sum + (i128::from(g).pow(2) >> 4) as u128);
        Scaled::wide(square, 4 - 2 * Unit::BITS as i32)
    }

    /// Makes a row that is iterated, and holds a position, soft enough to be stable.
    pub fn soften_if_cut(&mut self, headroom: i32) {
        if self.block == CUT {
            let stiffness = Scaled::ONE / (self.mobility().shifted(2 * headroom) * Scaled::of(CUT_COMPLIANCE));
            self.stiffness = stiffness.min(Scaled::ONE).times_bits(Unit::ONE);
        }
    }
}
