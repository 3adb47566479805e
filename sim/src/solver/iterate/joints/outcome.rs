//! Reads the batches of joints back: first how well they did, and then, for the islands that keep them, their results.

use super::{Entry, JointBatches, motion};
use crate::constants::LOOP_TOLERANCE;
use crate::math::Vec3;
use crate::solver::iterate::bodies::{SolverBodies, SolverBody};
use crate::solver::iterate::residual::Residuals;
use crate::solver::joint::{Prepared, stress_after};
use crate::solver::num::format::{Format, Position};
use crate::solver::num::lanes::{Eight, LANES};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

impl<L: Eight> JointBatches<L> {
    /// Notes which lanes failed, and how far the joints that close loops fell short.
    #[inline(never)]
    pub fn measure(
        &mut self,
        token: L::Token,
        clock: &Clock,
        work: &Work,
        bodies: &mut SolverBodies,
        residuals: &mut Residuals,
    ) {
        self.face_joints(token, bodies, false);
        in_lanes!(token, {
            for entry in &mut self.entries {
                entry.batch.check_loads();
            }
        });
        for (movers, members) in self.movers.iter().zip(bodies.members[1..].chunks(LANES)) {
            let failed = members.iter().zip(movers.fault.store()).filter(|&(_, fault)| fault > 0);
            failed.filter_map(|(member, _)| *member).for_each(|member| residuals.of(member.island).failed = true);
        }
        for entry @ Entry { batch, .. } in &self.entries {
            let faults = batch.fault.store();
            for (lane, member) in entry.members().filter(|&(lane, _)| faults[lane] > 0 || batch.closes_loop) {
                let residual = residuals.of(work.bodies[member.mechanism as usize].island);
                residual.failed |= faults[lane] > 0;
                for group in (0..2).filter(|_| batch.closes_loop) {
                    let mut error = Position::to_fx(batch.errors[group].store()[lane].into());
                    error =
                        error.max(member.scale.speed(group, batch.yields[group].store()[lane]) * clock.substep_seconds);
                    // As with contacts, an island that was solved directly stays so while its load would open the joint.
                    let patience = if work.joints[member.joint as usize].reaction.direct { 4 } else { 1 };
                    residual.closure = residual.closure.max(error * patience / LOOP_TOLERANCE);
                }
            }
        }
    }

    /// Writes the results of the joints and their bodies.
    #[inline(never)]
    pub fn finish(
        &self,
        clock: &Clock,
        work: &mut Work,
        prepared: &Prepared,
        bodies: &SolverBodies,
        residuals: &Residuals,
    ) {
        for entry @ Entry { batch, .. } in &self.entries {
            let (loads, angles) = (batch.loads.map(|load| load.map(L::store)), batch.winding.angle.store());
            for (lane, member) in entry.members() {
                let joint = &mut work.joints[member.joint as usize];
                let body = &mut work.bodies[joint.body as usize];
                if residuals.refuses(body.island) {
                    continue;
                }
                let loads = [0, 1].map(|group| member.scale.load(group, loads[group].map(|part| part[lane])));
                joint.report(loads, Position::to_fx(angles[lane].into()), false);
                if joint.breakable {
                    for (stress, load) in joint.reaction.stress.iter_mut().zip(loads.map(Vec3::length)) {
                        (0..clock.substeps).for_each(|_| *stress = stress_after(clock, *stress, Scaled::of(load)));
                    }
                }
                let axes = batch.form.rows().iter().zip(&batch.axes).filter(|(kind, _)| kind.bounded);
                for (bounds, (_, axis)) in prepared.of(member.joint).iter().zip(axes) {
                    body.driven |=
                        bounds.has_somewhere_to_go(Position::to_fx(axis.position.store()[lane].into()), clock);
                }
            }
        }
        for (slot, member) in bodies.members[..bodies.touching.end].iter().enumerate() {
            let Some(SolverBody { body, island, .. }) = *member else { continue };
            let body = &mut work.bodies[body as usize];
            if body.dynamic && !residuals.refuses(island) {
                motion::arrive(clock, body, bodies, slot, &self.poses[slot]);
            }
        }
    }
}
