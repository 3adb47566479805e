//! One tick of a batch, and the checks that tell which lanes came through it.

use alloc::vec::Vec;

use super::cholesky::{Cholesky, LEAST_PIVOT};
use super::piece::Piece;
use super::rows::{BURDEN_POINT, IMPULSE_POINT, Rows};
use super::space::{largest, store, sub};
use super::stage::Stage;
use crate::constants::{JOINT_TOLERANCE, TIGHTEN_PASSES};
use crate::solver::Clock;
use crate::solver::joints::plan::Plan;
use crate::solver::lanes::{Lanes, ONE, POINT};

/// Metres or radians. A joint that is further open at the start of a substep would have to close at a capped speed.
const WIDEST_GAP: i32 = ONE / 256;
/// Metres or radians in a substep. Nothing within the limits on speed drifts further, but a solve that wrapped does.
const WIDEST_DRIFT: i32 = ONE / 16;
const TOLERANCE: i32 = (JOINT_TOLERANCE.to_bits() >> (32 - POINT)) as i32;
const LARGEST_IMPULSE: i32 = 256 << IMPULSE_POINT;

#[derive(Clone)]
pub struct Kernel<L> {
    pieces: Vec<Piece<L>>,
    blocks: Vec<Rows<L>>,
    factor: Cholesky<L>,
}

impl<L> Default for Kernel<L> {
    fn default() -> Self {
        Self { pieces: Vec::new(), blocks: Vec::new(), factor: Cholesky::default() }
    }
}

/// Above zero in the lanes that have failed.
#[derive(Clone, Copy)]
struct Faults<L: Lanes>(L, L::Token);

impl<L: Lanes> Faults<L> {
    #[inline(always)]
    fn note(&mut self, excess: L) {
        self.0 = self.0.max(excess);
    }

    #[inline(always)]
    fn cap(&mut self, value: L, most: i32) {
        self.note(value - L::splat(self.1, most));
    }
}

impl<L: Lanes> Kernel<L> {
    /// Leaves the results in `stage`, and gives a bit for each lane that failed.
    #[inline(always)]
    pub fn run(&mut self, token: L::Token, clock: &Clock, plan: &Plan, stage: &mut Stage) -> u32 {
        let mut faults = Faults(L::splat(token, 0), token);
        self.pieces.clear();
        for part in 0..stage.parts() {
            self.pieces.push(Piece::gather(token, stage.pieces(part)));
        }
        self.blocks.clear();
        for (block, &form) in stage.forms.iter().enumerate() {
            let rows = self.blocks.push_mut(Rows::gather(token, form, stage.rows(block), &self.pieces));
            faults.cap(rows.measure(token, &self.pieces), WIDEST_GAP);
        }
        let taken = (1 << stage.roots.len()) - 1;
        for _ in 0..clock.substeps {
            if faults.0.positive_lanes() & taken == taken {
                return taken;
            }
            for piece in &mut self.pieces {
                faults.note(piece.accelerate(token));
            }
            for rows in &mut self.blocks {
                rows.build(token, &self.pieces);
            }
            faults.note(L::splat(token, LEAST_PIVOT) - self.factor.compute(token, plan, &self.blocks));
            self.solve_and_move(token, clock, plan, &mut faults);
        }
        stage.arrivals.clear();
        for piece in &self.pieces {
            stage.arrivals.push(piece.arrival());
        }
        stage.loads.clear();
        for rows in &self.blocks {
            stage.loads.push(store(rows.load));
        }
        faults.0.positive_lanes()
    }

    /// The first pass is the substep. Later ones tighten the lanes that it left open, as a `Mechanism` does.
    #[inline(always)]
    fn solve_and_move(&mut self, token: L::Token, clock: &Clock, plan: &Plan, faults: &mut Faults<L>) {
        let (zero, mut open, mut tightened) = (L::splat(token, 0), L::splat(token, 1), false);
        for pass in 0..=TIGHTEN_PASSES {
            self.factor.solve(token, plan, &self.blocks, &mut self.pieces, open);
            if pass == 0 {
                self.tally(token, clock, faults);
            }
            for piece in &mut self.pieces {
                faults.note(piece.excess(token));
                piece.advance(token);
            }
            let mut drift = zero;
            for rows in &mut self.blocks {
                rows.measure(token, &self.pieces);
                drift = drift.max(largest(token, &rows.drift()));
                rows.aim = sub(&rows.aim, &rows.drift());
            }
            faults.cap(drift, WIDEST_DRIFT);
            open = faults.0.if_positive(zero, drift - L::splat(token, TOLERANCE));
            if open.positive_lanes() == 0 {
                break;
            }
            tightened = true;
        }
        faults.note(open);
        if tightened {
            self.drop_excess_energy(token);
        }
    }

    #[inline(always)]
    fn tally(&mut self, token: L::Token, clock: &Clock, faults: &mut Faults<L>) {
        let share = L::splat(token, ONE / clock.substeps);
        for (block, rows) in self.blocks.iter_mut().enumerate() {
            faults.cap(largest(token, self.factor.impulses(block)), LARGEST_IMPULSE);
            rows.tally(token, self.factor.impulses(block), share, &mut self.pieces);
        }
        for piece in &mut self.pieces {
            faults.cap(largest(token, &piece.burden), 1 << BURDEN_POINT);
            piece.solved = piece.speeds;
        }
    }

    /// Tightening may give back the energy that the solve took, and no more.
    #[inline(always)]
    fn drop_excess_energy(&mut self, token: L::Token) {
        let (mut allowed, mut added) = (L::splat(token, 0), L::splat(token, 0));
        for piece in &self.pieces {
            allowed = allowed + piece.energy_over_solved(&piece.unheld);
            added = added + piece.energy_over_solved(&piece.speeds);
        }
        let mut shares = allowed.store();
        for (share, added) in shares.iter_mut().zip(added.store()) {
            let allowed = (*share).max(0);
            *share = if added > allowed { ((i64::from(allowed) << POINT) / i64::from(added)) as i32 } else { ONE };
        }
        for piece in &mut self.pieces {
            piece.keep(L::load(token, &shares));
        }
    }
}
