//! The iterated solver: every island at once, eight constraints at a time, in 32-bit lanes.
//!
//! Contacts are swept by Gauss-Seidel, and so are the joints that close loops. The other joints form trees, which an
//! elimination satisfies exactly between the sweeps. All of them act on one velocity for each body.
//!
//! The result is an attempt. Each island's [`Residuals`] say whether to keep it, and nothing is written before that.

mod bodies;
mod colouring;
mod contact_kernel;
mod contact_outcome;
mod contacts;
mod damping;
mod delicate;
mod friction;
mod joints;
mod partition;
mod residual;
mod rolling;
mod wheels;

use alloc::vec::Vec;
use core::iter::once;

use self::bodies::SolverBodies;
use self::colouring::Colouring;
use self::contacts::{ContactBatches, Pass, Update};
pub(super) use self::joints::{Forest, Remembered};
use self::joints::{JointBatches, Source};
use self::partition::Partition;
pub(super) use self::residual::Residuals;
use self::wheels::Wheels;
use super::joint::Prepared;
use super::num::lanes::{Eight, Plain};
use super::num::simd::vector;
use super::{Clock, Simd, WheelConstraint, Work, tuned};
use crate::threads::Threads;

/// Bodies whose results are worth a thread.
const LEAST_SHARE: usize = 192;

#[derive(Clone, Default)]
pub(super) struct Iterated {
    shared: Shared,
    scalar: JointBatches<Plain<i32>>,
    vector: JointBatches<vector::Narrow>,
}

#[derive(Clone, Default)]
struct Shared {
    bodies: SolverBodies,
    contacts: ContactBatches,
    /// The other threads' shares of the contacts, each with a copy of the speeds.
    helpers: Vec<(ContactBatches, SolverBodies)>,
    colouring: Colouring,
    partition: Partition,
    forest: Forest,
    residuals: Residuals,
    wheels: Wheels,
}

impl Iterated {
    /// Takes every island through the tick, and judges each. It writes nothing.
    pub fn solve(
        &mut self,
        clock: &Clock,
        (simd, threads): (Simd, Threads),
        prepared: (&Prepared, &[Option<Remembered>]),
        work: &Work,
    ) {
        match simd {
            Simd::Scalar => self.shared.solve(&mut self.scalar, (), clock, (simd, threads), prepared, work),
            Simd::Vector(token) => self.shared.solve(&mut self.vector, token, clock, (simd, threads), prepared, work),
        }
    }

    pub fn forest(&mut self) -> &mut Forest {
        &mut self.shared.forest
    }

    pub fn residuals(&mut self) -> &mut Residuals {
        &mut self.shared.residuals
    }

    /// Writes the results of the islands that are not refused. A body that no constraint held is left pending.
    pub fn finish(&mut self, clock: &Clock, (simd, threads): (Simd, Threads), prepared: &Prepared, work: &mut Work) {
        let Shared { bodies, contacts, residuals, wheels, .. } = &mut self.shared;
        residuals.trim_energy(bodies);
        wheels.finish(work, residuals);
        match simd {
            Simd::Scalar => self.scalar.finish(clock, work, prepared, bodies, residuals),
            Simd::Vector(_) => self.vector.finish(clock, work, prepared, bodies, residuals),
        }
        tuned!(simd, contacts.outcomes.finish(&contacts.rollers, work, bodies, residuals));
        let shares = threads.shares(bodies.members.len() / LEAST_SHARE);
        threads.runs(work.bodies, shares, |first, run| tuned!(simd, bodies.finish(clock, first, run, residuals)));
    }
}

impl Shared {
    fn solve<L: Eight<Token: Send + Sync> + Send>(
        &mut self,
        joints: &mut JointBatches<L>,
        token: L::Token,
        clock: &Clock,
        (simd, threads): (Simd, Threads),
        (prepared, remembered): (&Prepared, &[Option<Remembered>]),
        work: &Work,
    ) {
        self.residuals.reset(work.bodies.len());
        tuned!(simd, self.bodies.assign(clock, work));
        self.fill_contacts(clock, (simd, threads), work);
        let Self { bodies, forest, residuals, .. } = self;
        forest.plant(work.bodies.len(), work.joints);
        joints.fill(token, Source { clock, work, prepared, bodies, forest, remembered }, residuals);
        self.wheels.fill(work, &self.bodies);
        self.take_substeps(joints, token, (clock, work.wheels), (simd, threads));
        let Self { bodies, contacts, residuals, wheels, .. } = self;
        tuned!(simd, residuals.note_jolts(clock, work, bodies));
        tuned!(simd, contacts.outcomes.measure(clock, work, bodies, residuals));
        joints.measure(token, clock, work, bodies, residuals);
        wheels.measure(clock.substeps, work, bodies, residuals);
        bodies.damping.measure(residuals);
        tuned!(simd, residuals.judge(clock, work, bodies));
    }

    fn fill_contacts(&mut self, clock: &Clock, (simd, threads): (Simd, Threads), work: &Work) {
        let Self { bodies, contacts, helpers, colouring, partition, .. } = self;
        let sizes = work.contact_constraints.iter().map(|constraint| constraint.count);
        colouring.colour(bodies.speeds.len(), bodies.of_contacts.iter().copied().zip(sizes));
        partition.divide(threads, work, bodies, colouring);
        helpers.resize_with(helpers.len().max(partition.shares - 1), Default::default);
        let others = helpers[..partition.shares - 1].iter_mut().map(|(contacts, copy)| (contacts, Some(copy)));
        let shares = once((contacts, None)).chain(others).enumerate();
        threads.in_stages(shares, partition.stages + 1, |(number, (contacts, copy)), stage| {
            if stage == 0 {
                partition.plan(*number, bodies, &mut contacts.share);
                copy.iter_mut().for_each(|copy| copy.copy_speeds(bodies));
                tuned!(simd, contacts.stage(clock, work, bodies, colouring));
            }
            contacts.fill(simd, work, bodies, partition, stage);
        });
    }

    /// Each substep pushes apart and then relaxes, and the tick ends with bounces.
    fn take_substeps<L: Eight<Token: Send + Sync> + Send>(
        &mut self,
        joints: &mut JointBatches<L>,
        token: L::Token,
        (clock, constraints): (&Clock, &[WheelConstraint]),
        (simd, threads): (Simd, Threads),
    ) {
        let Self { bodies, contacts, helpers, partition, wheels, .. } = self;
        let (helpers, last) = (&mut helpers[..partition.shares - 1], 2 * clock.substeps as usize);
        let others = helpers.iter_mut().map(|(contacts, bodies)| (contacts, bodies, None));
        let shares = once((&mut *contacts, &mut *bodies, Some((joints, wheels)))).chain(others);
        threads.in_stages(shares, (last + 1) * partition.stages + 1, |(contacts, bodies, rest), at| {
            let (number, stage) = (at / partition.stages, at % partition.stages);
            let pass = if number == last { Pass::Bounce } else { [Pass::PushApart, Pass::Relax][number % 2] };
            if stage == 0 && number > 0 {
                partition.take(&contacts.share, partition.stages, &mut bodies.speeds);
                if number % 2 == 0 {
                    contacts.update(simd, Update::Tally, bodies);
                }
            }
            match (pass, stage) {
                _ if number > last => return tuned!(simd, contacts.sort_outcomes()),
                (Pass::PushApart, 0) => {
                    contacts.update(simd, Update::WarmStart, bodies);
                    if let Some((joints, wheels)) = rest {
                        wheels.warm_start(constraints, bodies);
                        joints.hold(token, bodies);
                        wheels.sweep(constraints, bodies, number as i32 / 2);
                    }
                }
                (Pass::Relax, 0) => {
                    rest.iter_mut().for_each(|(joints, _)| joints.advance(token, clock, bodies));
                    contacts.update(simd, Update::Move, bodies);
                }
                _ => {}
            }
            contacts.sweep(simd, pass, &mut bodies.speeds, partition, stage);
        });
        for (ContactBatches { share, outcomes, .. }, copy) in &*helpers {
            bodies.adopt_speeds(copy, &share.slots);
            share.contacts.iter().for_each(|&at| contacts.outcomes.0[at as usize] = outcomes.0[at as usize]);
        }
    }
}
