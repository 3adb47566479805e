//! The iterated solver: every island at once, eight constraints at a time, in 32-bit lanes.
//!
//! Contacts are swept by Gauss-Seidel, and so are the joints that close loops. The other joints form trees, which an
//! elimination satisfies exactly between the sweeps. All of them act on one velocity for each body.
//!
//! The result is an attempt. Each island's [`Residuals`] say whether to keep it, and nothing is written before that.

mod bodies;
mod colouring;
mod contact_kernel;
mod contacts;
mod damping;
mod delicate;
mod friction;
mod joints;
mod residual;
mod rolling;

use self::bodies::SolverBodies;
use self::contacts::{ContactBatches, Pass};
pub(super) use self::joints::{Forest, Remembered};
use self::joints::{JointBatches, Source};
pub(super) use self::residual::Residuals;
use super::joint::Prepared;
use super::num::lanes::{Eight, Plain};
use super::num::simd::vector;
use super::{Clock, Simd, Work, tuned};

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
    forest: Forest,
    residuals: Residuals,
}

impl Iterated {
    /// Takes every island through the tick, and judges each. It writes nothing.
    pub fn solve(&mut self, clock: &Clock, simd: Simd, prepared: (&Prepared, &[Option<Remembered>]), work: &Work) {
        match simd {
            Simd::Scalar => self.shared.solve(&mut self.scalar, (), clock, simd, prepared, work),
            Simd::Vector(token) => self.shared.solve(&mut self.vector, token, clock, simd, prepared, work),
        }
    }

    pub fn forest(&mut self) -> &mut Forest {
        &mut self.shared.forest
    }

    pub fn residuals(&mut self) -> &mut Residuals {
        &mut self.shared.residuals
    }

    /// Writes the results of the islands that are not refused. A body that no constraint held is left pending.
    pub fn finish(&mut self, clock: &Clock, simd: Simd, prepared: &Prepared, work: &mut Work) {
        let Shared { bodies, contacts, residuals, .. } = &mut self.shared;
        residuals.trim_energy(bodies);
        match simd {
            Simd::Scalar => self.scalar.finish(clock, work, prepared, bodies, residuals),
            Simd::Vector(_) => self.vector.finish(clock, work, prepared, bodies, residuals),
        }
        tuned!(simd, contacts.finish(work, bodies, residuals));
        tuned!(simd, bodies.finish(clock, work.bodies, residuals));
    }
}

impl Shared {
    fn solve<L: Eight>(
        &mut self,
        joints: &mut JointBatches<L>,
        token: L::Token,
        clock: &Clock,
        simd: Simd,
        (prepared, remembered): (&Prepared, &[Option<Remembered>]),
        work: &Work,
    ) {
        let Self { bodies, contacts, forest, residuals } = self;
        residuals.reset(work.bodies.len());
        tuned!(simd, bodies.assign(clock, work));
        tuned!(simd, contacts.stage(clock, work, bodies));
        contacts.fill(simd, work, bodies);
        forest.plant(work.bodies.len(), work.joints);
        joints.fill(token, Source { clock, work, prepared, bodies, forest, remembered }, residuals);
        for _ in 0..clock.substeps {
            contacts.run(simd, Pass::WarmStart, bodies);
            joints.hold(token, bodies);
            contacts.run(simd, Pass::PushApart, bodies);
            joints.advance(token, clock, bodies);
            contacts.run(simd, Pass::Relax, bodies);
        }
        contacts.run(simd, Pass::Bounce, bodies);
        tuned!(simd, residuals.note_jolts(clock, work, bodies));
        tuned!(simd, contacts.measure(clock, work, bodies, residuals));
        joints.measure(token, clock, work, bodies, residuals);
        bodies.damping.measure(residuals);
        tuned!(simd, residuals.judge(clock, work, bodies));
    }
}
