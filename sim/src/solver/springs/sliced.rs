//! The same check over a whole step that is taken in slices. Each slice is checked too, but the energy of a stiff spring depends
//! on the length of the substep that it is measured for, so their checks do not add up.

use alloc::vec::Vec;

use super::SpringAudit;
use crate::solver::joint::Prepared;
use crate::solver::{Body, Clock, JointConstraint, Work};

/// Only buffers are kept.
#[derive(Clone, Default)]
pub(crate) struct SlicedAudit {
    prepared: Prepared,
    springs: SpringAudit,
    /// Copies, as one island. Before [`Self::close`] they are to be given their results, which it may change.
    pub bodies: Vec<Body>,
    pub joints: Vec<JointConstraint>,
}

impl SlicedAudit {
    /// Tells whether there is anything to check.
    pub fn open(&mut self, clock: &Clock, bodies: &[Body], joints: &[JointConstraint]) -> bool {
        if joints.is_empty() || bodies.iter().any(|body| !body.dynamic) {
            return false;
        }
        self.bodies.clear();
        self.bodies.extend_from_slice(bodies);
        self.bodies.iter_mut().for_each(|body| body.island = 0);
        self.joints.clear();
        self.joints.extend_from_slice(joints);
        self.joints.iter_mut().for_each(|joint| joint.drags = false);
        self.prepared.prepare(clock, &mut self.bodies, &self.joints);
        self.springs.open(clock, &mut self.prepared, &work(&mut self.bodies, &mut self.joints));
        self.springs.ledgers.first_mut().map(|ledger| ledger.grounded = true).is_some()
    }

    pub fn close(&mut self, clock: &Clock) {
        self.springs.close(clock, &self.prepared, &mut work(&mut self.bodies, &mut self.joints));
    }
}

fn work<'a>(bodies: &'a mut [Body], joints: &'a mut [JointConstraint]) -> Work<'a> {
    Work { bodies, contacts: &mut [], contact_constraints: &[], jacobians: &[], joints, wheels: &mut [] }
}
