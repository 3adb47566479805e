//! Takes the batches of joints, and their bodies, through the substeps.
//!
//! | File | Job |
//! |---|---|
//! | `forest` | Splits the joints into trees, and those that close loops |
//! | `stage`, `fill`, `outcome` | Narrow each joint into a lane, make batches of the lanes, and read the results back |
//! | `batch`, `row`, `bounded` | Build the rows, and choose which limits and motors hold |
//! | `elimination`, `point_block`, `pivot` | Solve them |
//! | `motion` | Moves the bodies |

/// Compiles a block with the lanes' instructions, as a function of its own.
macro_rules! in_lanes {
    ($token:expr, $body:expr) => {
        L::enable(
            $token,
            #[inline(always)]
            || $body,
        )
    };
}

mod batch;
mod bounded;
mod elimination;
mod fill;
mod forest;
mod motion;
mod outcome;
mod pivot;
mod point_block;
mod row;
mod stage;

use alloc::vec::Vec;
use core::ops::Range;

use self::batch::Batch;
use self::bounded::Bounded;
use self::elimination::Plan;
pub use self::forest::Forest;
use self::motion::Movers;
use self::pivot::{IDENTITY, Mobilities, Pivot};
use self::row::Row;
use self::stage::Scale;
pub use self::stage::{Remembered, Source};
use super::bodies::SolverBodies;
use crate::constants::{LANE_ACTIVE_SET_PASSES, LOOP_HASTE, LOOP_SWEEPS, PROJECTION_PASSES, SPRING_PASSES};
use crate::solver::Clock;
use crate::solver::num::lanes::{Eight, LANES, Lanes, ONE, Octet};

/// One joint of a batch.
#[derive(Clone, Copy, Default)]
struct Member {
    joint: u32,
    mechanism: u32,
    scale: Scale,
}

#[derive(Clone, Copy)]
struct Entry<L: Lanes> {
    batch: Batch<L>,
    plan: Plan,
    members: [Member; LANES],
    len: usize,
    /// Above zero in the lanes that the present solve is for.
    chosen: L,
}

#[derive(Clone)]
pub struct JointBatches<L: Lanes> {
    /// The batches of trees, from the leaves to the roots, and then from `trees` on, those that close loops.
    entries: Vec<Entry<L>>,
    trees: usize,
    rows: Vec<Row<L>>,
    pivots: Vec<Pivot<L>>,
    bounded: Vec<Bounded<L>>,
    movers: Vec<Movers<L>>,
    /// These six are by slot.
    poses: Vec<Octet>,
    mobilities: Mobilities,
    estimates: Vec<Octet>,
    /// What joints have yet to add to the speeds.
    kicks: Vec<Octet>,
    folded: Vec<bool>,
    mechanisms: Vec<u32>,
    /// By slot, if there are springs: the speeds that the bodies last moved at.
    moved: Vec<Octet>,
    /// The slots whose mobility is read before any joint has written it.
    unfolded: Vec<u32>,
    /// By mechanism: whether it has contacts or loops, whether more than a spring closes one, and whether the next solve is for it.
    disturbed: Vec<bool>,
    looped: Vec<bool>,
    marked: Vec<bool>,
    /// The marks that the entries' lanes were last chosen by. It is empty if all are chosen.
    chosen: Vec<bool>,
}

impl<L: Lanes> Default for JointBatches<L> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            trees: 0,
            rows: Vec::new(),
            pivots: Vec::new(),
            bounded: Vec::new(),
            movers: Vec::new(),
            poses: Vec::new(),
            mobilities: Mobilities::default(),
            estimates: Vec::new(),
            kicks: Vec::new(),
            folded: Vec::new(),
            mechanisms: Vec::new(),
            moved: Vec::new(),
            unfolded: Vec::new(),
            disturbed: Vec::new(),
            looped: Vec::new(),
            marked: Vec::new(),
            chosen: Vec::new(),
        }
    }
}

impl<L: Eight> Entry<L> {
    fn members(&self) -> impl Iterator<Item = (usize, &Member)> {
        self.members[..self.len].iter().enumerate()
    }

    /// Marks the mechanisms of the lanes that are above zero, and tells whether there are any.
    #[inline(always)]
    fn mark(&self, lanes: L, marked: &mut [bool]) -> bool {
        let lanes = lanes.positive_lanes() % (1 << self.len);
        let mut left = lanes;
        while let Some(member) = self.members.get(left.trailing_zeros() as usize) {
            (marked[member.mechanism as usize], left) = (true, left & (left - 1));
        }
        lanes != 0
    }
}

impl<L: Eight> JointBatches<L> {
    /// The first half of a substep: forces, and then the trees.
    #[inline(never)]
    pub fn hold(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        if self.entries.is_empty() {
            return;
        }
        self.face_joints(token, bodies, true);
        in_lanes!(token, {
            for entry in &mut self.entries {
                entry.batch.build(token, &mut self.rows, &mut self.bounded, &self.moved, &mut self.kicks);
                entry.chosen = L::splat(token, 1);
            }
        });
        self.factor(token, 0..self.trees);
        self.apply_kicks(token, bodies);
        self.chosen.clear();
        self.solve(token, bodies);
        in_lanes!(token, {
            for movers in &self.movers {
                movers.face_contacts(token, bodies);
            }
        });
    }

    /// The second half: the loops, the trees again where something has disturbed them, and the move.
    #[inline(never)]
    pub fn advance(&mut self, token: L::Token, clock: &Clock, bodies: &mut SolverBodies) {
        if self.entries.is_empty() {
            return;
        }
        self.face_joints(token, bodies, false);
        self.marked.copy_from_slice(&self.disturbed);
        in_lanes!(token, {
            for (movers, mechanisms) in self.movers.iter().zip(self.mechanisms[1..].chunks(LANES)) {
                let fast = movers.follow_gyroscopes(token, bodies).positive_lanes();
                (0..LANES)
                    .filter(|lane| fast >> lane & 1 == 1)
                    .for_each(|lane| self.marked[mechanisms[lane] as usize] = true);
            }
        });
        for sweep in 0..LOOP_SWEEPS[1] {
            self.close_loops(token, bodies, sweep);
            self.solve_marked(token, bodies);
            if !self.mark_loops(token, sweep + 1 < LOOP_SWEEPS[0]) {
                break;
            }
        }
        self.follow_springs(token, bodies);
        for _ in 0..LANE_ACTIVE_SET_PASSES {
            self.marked.fill(false);
            if !self.revise(token, 0..self.trees, bodies) {
                break;
            }
            self.factor(token, 0..self.trees);
            self.apply_kicks(token, bodies);
            self.solve_marked(token, bodies);
        }
        in_lanes!(token, {
            for Entry { batch, .. } in &mut self.entries {
                batch.expect(&mut self.rows, &self.bounded);
                batch.tally(&mut self.rows, &self.bounded, L::splat(token, ONE / clock.substeps));
            }
        });
        let mut projected = false;
        for pass in 0..=PROJECTION_PASSES {
            if !self.try_substep(token, bodies, pass == 0) || pass == PROJECTION_PASSES {
                break;
            }
            self.solve_marked(token, bodies);
            projected = true;
        }
        let slots = self.moved.len();
        self.moved.copy_from_slice(&bodies.speeds[..slots]);
        in_lanes!(token, {
            for Entry { batch, .. } in &mut self.entries {
                if projected {
                    batch.tally(&mut self.rows, &self.bounded, L::splat(token, ONE / clock.substeps));
                }
                batch.check(&mut self.rows, &self.bounded);
            }
            for movers in &mut self.movers {
                movers.end_substep(token, bodies);
            }
        });
    }

    fn face_joints(&mut self, token: L::Token, bodies: &mut SolverBodies, begins: bool) {
        in_lanes!(token, {
            for movers in &mut self.movers {
                movers.face_joints(token, bodies, begins);
            }
        });
    }

    /// Corrects the weak springs, and has the trees answer, for as long as that changes them.
    fn follow_springs(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        for _ in 0..if self.moved.is_empty() { 0 } else { SPRING_PASSES } {
            let mut any = false;
            self.marked.fill(false);
            in_lanes!(token, {
                for entry in self.entries.iter().filter(|entry| entry.batch.sprung) {
                    let changed = entry.batch.follow_springs(
                        token,
                        &mut self.rows,
                        &mut self.bounded,
                        &bodies.speeds,
                        &mut self.kicks,
                    );
                    any |= entry.mark(changed, &mut self.marked);
                }
            });
            if !any {
                break;
            }
            self.apply_kicks(token, bodies);
            self.solve_marked(token, bodies);
        }
    }

    /// One sweep over the joints that close loops in the marked mechanisms.
    fn close_loops(&mut self, token: L::Token, bodies: &mut SolverBodies, sweep: u32) {
        let loops = self.trees..self.entries.len();
        if loops.is_empty() || !self.marked.contains(&true) {
            return;
        }
        if sweep == 0 {
            self.revise(token, loops.clone(), bodies);
            self.factor(token, loops.clone());
            self.apply_kicks(token, bodies);
        }
        self.choose(token);
        in_lanes!(token, {
            for Entry { batch, plan, chosen, .. } in &mut self.entries[loops] {
                let (rows, pivots) = (batch.rows(&mut self.rows), &mut self.pivots[batch.first_row..]);
                plan.sweep(
                    batch,
                    rows,
                    pivots,
                    &mut bodies.speeds,
                    (*chosen, (LOOP_HASTE.0..LOOP_SWEEPS[1] - 1).contains(&sweep)),
                );
            }
        });
    }

    /// Marks the mechanisms that are to be swept again: `all` that have loops, or those that the last sweep found well short.
    fn mark_loops(&mut self, token: L::Token, all: bool) -> bool {
        self.marked.fill(false);
        in_lanes!(token, {
            for entry in &self.entries[self.trees..] {
                entry.mark(if all { entry.chosen } else { entry.chosen.min(entry.batch.is_short()) }, &mut self.marked);
            }
        });
        self.marked.iter_mut().zip(&self.looped).for_each(|(marked, looped)| *marked &= looped);
        self.marked.contains(&true)
    }

    /// Makes the next solve one for the marked mechanisms.
    fn choose(&mut self, token: L::Token) {
        if self.chosen == self.marked {
            return;
        }
        self.chosen.clone_from(&self.marked);
        for entry in &mut self.entries {
            let mut chosen = Octet::default();
            entry.members().for_each(|(lane, member)| chosen[lane] = self.marked[member.mechanism as usize].into());
            entry.chosen = L::load(token, &chosen);
        }
    }

    fn factor(&mut self, token: L::Token, entries: Range<usize>) {
        for (octets, identity) in self.mobilities.iter_mut().zip(IDENTITY) {
            self.unfolded.iter().for_each(|&slot| octets[slot as usize] = identity);
        }
        in_lanes!(token, {
            for Entry { batch, plan, .. } in &mut self.entries[entries] {
                let (rows, pivots) = (batch.rows(&mut self.rows), &mut self.pivots[batch.first_row..]);
                batch.fault = batch.fault.max(plan.factor(batch, rows, pivots, &mut self.mobilities));
            }
        });
    }

    /// Marks the mechanisms in which a limit or a motor changed its state, and tells whether there are any.
    fn revise(&mut self, token: L::Token, entries: Range<usize>, bodies: &SolverBodies) -> bool {
        let mut any = false;
        in_lanes!(token, {
            for entry in self.entries[entries].iter().filter(|entry| entry.batch.form.is_bounded()) {
                let changed =
                    entry.batch.revise(token, &mut self.rows, &mut self.bounded, &bodies.speeds, &mut self.kicks);
                any |= entry.mark(changed, &mut self.marked);
            }
        });
        any
    }

    /// Moves `all` the bodies, or those of the marked mechanisms, and measures their joints. It marks the mechanisms that
    /// drifted open, and tells whether any did.
    fn try_substep(&mut self, token: L::Token, bodies: &SolverBodies, all: bool) -> bool {
        let mut any = false;
        in_lanes!(token, {
            for (movers, mechanisms) in self.movers.iter_mut().zip(self.mechanisms[1..].chunks(LANES)) {
                if all || mechanisms.iter().any(|&mechanism| self.marked[mechanism as usize]) {
                    movers.try_substep(token, bodies, &mut self.poses);
                }
            }
            self.marked.fill(false);
            for entry in &mut self.entries {
                if all || entry.batch.closes_loop || entry.chosen.any_positive() {
                    entry.batch.measure(token, &self.poses);
                    any |= !entry.batch.closes_loop
                        && entry.mark(entry.batch.aim_projection(&mut self.rows), &mut self.marked);
                }
            }
        });
        any
    }

    fn solve_marked(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        if self.marked.contains(&true) {
            self.choose(token);
            self.solve(token, bodies);
        }
    }

    /// Brings the active rows of the trees to their targets. All kicks must have been applied.
    fn solve(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        let slots = self.estimates.len();
        self.estimates.copy_from_slice(&bodies.speeds[..slots]);
        in_lanes!(token, {
            for Entry { batch, plan, chosen, .. } in &self.entries[..self.trees] {
                if chosen.any_positive() {
                    plan.inward(
                        batch,
                        batch.rows(&mut self.rows),
                        &mut self.pivots[batch.first_row..],
                        &mut self.estimates,
                        *chosen,
                    );
                }
            }
            for Entry { batch, plan, chosen, .. } in self.entries[..self.trees].iter().rev() {
                if chosen.any_positive() {
                    plan.outward(
                        batch,
                        batch.rows(&mut self.rows),
                        &mut self.pivots[batch.first_row..],
                        &mut self.kicks,
                    );
                }
            }
        });
        self.apply_kicks(token, bodies);
    }

    fn apply_kicks(&mut self, token: L::Token, bodies: &mut SolverBodies) {
        in_lanes!(token, {
            for (speeds, kick) in bodies.speeds.iter_mut().zip(&mut self.kicks) {
                *speeds = (L::load(token, speeds) + L::load(token, &core::mem::take(kick))).store();
            }
        });
    }
}
