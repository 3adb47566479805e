//! Mechanisms of one plan, side by side in 32-bit lanes.
//!
//! This is the method of [`Mechanism`](super::mechanism::Mechanism), for trees of ball joints, hinges and welds that
//! have no limit or motor and touch nothing. Cholesky's method is backward stable, so at this precision a joint's speeds
//! still agree to a few micrometres a second. What is lost is range. So a batch is an attempt: each lane checks its
//! speeds, pivots, loads and gaps, and one that fails leaves its bodies untouched, to be solved in 64 bits.
//!
//! No lane affects another, so a mechanism gets the same bits in any company, and alone.

mod cholesky;
mod kernel;
mod piece;
mod rows;
mod space;
mod stage;

use alloc::vec::Vec;

use self::kernel::Kernel;
use self::stage::Stage;
use super::Tie;
use super::hold::has_cone;
use super::plans::Plans;
use crate::joint::{JointKind, Link};
use crate::sets::Groups;
use crate::solver::lanes::{LANES, Plain};
use crate::solver::simd::vector;
use crate::solver::{Body, Clock, Simd};

/// Whether a joint is of a kind that a batch can hold.
#[inline]
pub fn suits(link: &Link) -> bool {
    matches!(link.kind, JointKind::Ball | JointKind::Hinge | JointKind::Weld)
        && (!has_cone(link) && link.aim.is_none() && link.locks.is_none())
}

/// The tick's mechanisms, each known by its first body.
#[derive(Clone, Copy)]
pub struct Roll<'a> {
    pub clock: &'a Clock,
    pub plans: &'a Plans,
    pub members: &'a Groups,
    pub joints: &'a Groups,
}

impl Roll<'_> {
    /// Asks for what staging a mechanism reads.
    #[inline]
    fn prefetch(self, root: u32, simd: Simd, bodies: &[Body], ties: &[Tie]) {
        for body in self.members.get(root).iter().map(|&body| &bodies[body as usize]) {
            simd.prefetch(body);
            simd.prefetch(&body.definition.inertia);
        }
        for link in self.joints.get(root).iter().map(|&joint| ties[joint as usize].link(bodies)) {
            simd.prefetch(&link.frame_a.position);
            simd.prefetch(&link.frame_b.position);
        }
    }
}

#[derive(Clone, Default)]
pub struct Batches {
    /// Each mechanism's plan and first body.
    pub waiting: Vec<(u32, u32)>,
    stage: Stage,
    alone: Kernel<Plain<i32, 1>>,
    together: Kernel<vector::Narrow>,
}

impl Batches {
    /// Takes the waiting mechanisms through the tick, and adds those that it could not to `refused`.
    pub fn solve(&mut self, roll: Roll, simd: Simd, bodies: &mut [Body], ties: &mut [Tie], refused: &mut Vec<u32>) {
        let Self { waiting, stage, alone, together } = self;
        let width = if matches!(simd, Simd::Vector(_)) { LANES } else { 1 };
        waiting.sort_unstable();
        let mut later = waiting.iter().skip(1);
        for batch in waiting.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(width)) {
            let plan = roll.plans.get(batch[0].0);
            stage.clear();
            for &(_, root) in batch {
                later.next().inspect(|&&(_, root)| roll.prefetch(root, simd, bodies, ties));
                if !stage.add(roll, plan, root, bodies, ties) {
                    refused.push(root);
                }
            }
            let failed = match (stage.roots.len(), simd) {
                (0, _) => continue,
                (2.., Simd::Vector(token)) => vector::enable(
                    token,
                    #[inline(always)]
                    || together.run(token, roll.clock, plan, stage),
                ),
                _ => alone.run((), roll.clock, plan, stage),
            };
            for (lane, &root) in stage.roots.iter().enumerate() {
                if failed >> lane & 1 == 0 {
                    stage.hand_back(lane, roll, plan, bodies, ties);
                } else {
                    refused.push(root);
                }
            }
        }
        waiting.clear();
    }
}
