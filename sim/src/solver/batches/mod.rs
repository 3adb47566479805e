//! Divides islands into batches that threads can solve apart, or that fit the cache. Since islands are independent, each batch
//! gets the bits that one solve of them all would.
//!
//! Islands whose bodies have neighbouring ids are solved where they lie, in [`spans`]. If they are too mixed for that, each
//! batch is [dealt](deal) a copy of its own.

mod deal;
mod spans;

use alloc::vec::Vec;

use self::deal::Deal;
use self::spans::Spans;
use super::iterate::Forest;
use super::{Body, Clock, ContactConstraint, JointConstraint, Remembered, Simd, Solver, WheelConstraint, Work};
use crate::state::Contact;
use crate::threads::Threads;

/// Rough costs, in units of about 100 ns: of a body, a contact or wheel, and a joint, and the least that is worth a thread.
const COSTS: [usize; 3] = [1, 2, 20];
const LEAST_BATCH: usize = 500;
/// Contacts whose rows stay in the CPU's cache from one pass to the next, and as how many of those a joint counts.
const CACHED_CONTACTS: usize = 1000;
const JOINT_BULK: usize = 4;

/// A solver, and room for what it needs copies of.
#[derive(Clone, Default)]
struct IslandBatch {
    solver: Solver,
    /// Its own, and then a copy of a kinematic body for each contact or joint that needs one.
    bodies: Vec<Body>,
    contacts: Vec<Contact>,
    contact_constraints: Vec<ContactConstraint>,
    joints: Vec<JointConstraint>,
    wheels: Vec<WheelConstraint>,
}

/// What every batch reads.
#[derive(Clone, Copy)]
struct Common<'a> {
    clock: &'a Clock,
    simd: Simd,
    remembered: &'a [Option<Remembered>],
}

#[derive(Clone, Default)]
pub(crate) struct IslandBatches {
    remembered: Vec<Option<Remembered>>,
    /// By batch. It is planted again only if that has other joints.
    forests: Vec<Forest>,
    spans: Spans,
    deal: Deal,
    /// One for each that may be solved at the same time.
    batches: Vec<IslandBatch>,
}

fn cost(bodies: usize, contacts: usize, joints: usize) -> usize {
    bodies * COSTS[0] + contacts * COSTS[1] + joints * COSTS[2]
}

impl IslandBatches {
    /// The direct solver's work since the last call, if one thread did it all.
    pub fn take_spent(&mut self) -> usize {
        self.batches.first_mut().map_or(0, |batch| core::mem::take(&mut batch.solver.direct.spent))
    }

    pub fn solve(&mut self, clock: &Clock, simd: Simd, threads: Threads, work: Work) {
        let unsolved = work.bodies.iter().filter(|body| !body.is_reused()).count();
        let total = cost(unsolved, work.contact_constraints.len() + work.wheels.len(), work.joints.len());
        let at_once = threads.shares(total / LEAST_BATCH);
        let count = at_once.max((work.contact_constraints.len() + work.joints.len() * JOINT_BULK) / CACHED_CONTACTS);
        let Self { spans, deal, batches, remembered, forests } = self;
        Remembered::renew(remembered, &work, unsolved == work.bodies.len(), threads);
        batches.resize_with(batches.len().max(at_once), IslandBatch::default);
        forests.resize_with(forests.len().max(count), Forest::default);
        let (common, batches, forests) =
            (Common { clock, simd, remembered }, &mut batches[..at_once], &mut forests[..count]);
        if count > 1 && spans.arrange(&work, count) {
            spans.solve(common, threads, batches, forests, work);
        } else if count > 1 && deal.arrange(&work, total, count) {
            deal.solve(common, threads, batches, forests, work);
        } else {
            batches[0].solver.solve(clock, (simd, threads), remembered, work);
        }
    }
}

impl Common<'_> {
    fn solve(self, solver: &mut Solver, forest: &mut Forest, work: Work) {
        core::mem::swap(solver.iterated.forest(), forest);
        solver.solve(self.clock, (self.simd, Threads::default()), self.remembered, work);
        core::mem::swap(solver.iterated.forest(), forest);
    }
}
