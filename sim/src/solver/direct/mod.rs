//! The direct solver: one island at a time, in 64 bits, with its joints, contacts and friction in one system.
//!
//! | File | Job |
//! |---|---|
//! | `load` | Picks the island's scales, and what to leave out if it is over the budget |
//! | `ordering`, `cholesky` | The order in which bodies are eliminated, and the sparse factor in 6 × 6 blocks |
//! | `row`, `bundle`, `wide` | The law of one row, of several under one bound, and of one over four bodies |
//! | `system`, `newton` | The equations for one step, and the steps |
//! | `body`, `joint`, `gear`, `contact`, `friction`, `grip`, `wheel` | Turn each into speeds and rows, and back |
//! | `substep` | The solves of a substep: breaking, projection, pushing out, bouncing, and the check on energy |

mod body;
mod bundle;
mod cholesky;
mod contact;
mod friction;
mod gear;
mod grip;
mod joint;
mod load;
mod newton;
mod ordering;
mod row;
mod substep;
mod system;
#[cfg(test)]
mod tests;
mod wheel;
mod wide;

use alloc::vec::Vec;

use self::body::Mover;
use self::contact::Manifold;
use self::gear::Gear;
use self::joint::{Joint, Role};
use self::load::Graph;
use self::system::System;
use self::wheel::Wheel;
use super::joint::{Form, Prepared};
use super::num::format::{Format, Unit};
use super::{Clock, Work};
use crate::constants::{DIRECT_BUDGET, WHOLE_BUDGET_SOFTNESS};
use crate::math::{Fx, Vec3};

/// Only buffers are kept from one island to the next.
#[derive(Clone, Default)]
pub(super) struct Direct {
    graph: Graph,
    system: System,
    /// In the order of elimination.
    movers: Vec<Mover>,
    joints: Vec<Joint>,
    /// For each of the joints' rows, which come first.
    roles: Vec<Role>,
    manifolds: Vec<Manifold>,
    gears: Vec<Gear>,
    wheels: Vec<Wheel>,
    /// The speeds at which the bodies take this substep, and others that are wanted again.
    moving: Vec<cholesky::Six>,
    kept: Vec<cholesky::Six>,
    /// By body: its geometric stiffness along any axis and about each of its own.
    swings: Vec<[i64; 4]>,
    /// The work done since its owner last took this, as [`DIRECT_BUDGET`].
    pub spent: usize,
}

impl Direct {
    /// Takes the island with these joints, contacts and wheels through the tick, and tells whether it did.
    ///
    /// If iteration was merely soft, by this many times its tolerance, the budget goes by that. When the budget runs out, or
    /// cannot hold the joints' factor, it writes nothing. Otherwise it goes on with one step for each solve.
    #[inline(never)]
    pub fn solve(
        &mut self,
        clock: &Clock,
        prepared: &Prepared,
        work: &mut Work,
        constraints @ [joints, ..]: [&[u32]; 3],
        softness: Option<Fx>,
    ) -> bool {
        self.load(clock, prepared, work, constraints);
        if softness.is_some() && self.joints.iter().any(Joint::is_cut) {
            return false;
        }
        let whole = WHOLE_BUDGET_SOFTNESS;
        let parts = softness.map_or(whole, |softness| softness.to_int().clamp(1, whole));
        self.system.budget = DIRECT_BUDGET / whole as usize * (parts * clock.substeps) as usize;
        for left in (0..clock.substeps).rev() {
            let before = self.system.budget;
            self.substep(clock, prepared, work, left == 0);
            self.spent = self.spent.saturating_add(before - self.system.budget);
            if self.system.budget == 0 && softness.is_some() {
                return false;
            }
        }
        let rows = &self.system.rows;
        self.manifolds.iter().for_each(|manifold| manifold.finish(rows, work));
        self.wheels.iter().for_each(|wheel| wheel.finish(rows, work.wheels));
        self.joints.iter().for_each(|joint| joint.finish(clock, prepared, work));
        for &index in joints {
            let joint = &mut work.joints[index as usize];
            if joint.form == Form::Gear {
                // One that meshes with nothing keeps this.
                joint.report([Vec3::ZERO; 2], Fx::ZERO, true);
            }
        }
        self.gears.iter().for_each(|gear| gear.finish(clock, &self.joints, work));
        for (mover, speeds) in self.movers.iter().zip(&self.system.speeds) {
            mover.finish(speeds, &mut work.bodies[mover.body as usize]);
        }
        true
    }

    /// Tells each motor among these joints that has a target and a ceiling how much it has to stop, with the other motors
    /// holding, and friction not.
    #[inline(never)]
    pub fn weigh_loads(&mut self, clock: &Clock, prepared: &mut Prepared, work: &Work, joints: &[u32]) {
        self.load(clock, prepared, work, [joints, &[], &[]]);
        self.begin_substep(clock, prepared, work);
        self.system.geometric.fill([0; 6]);
        self.system.hold_wide_rows();
        for joint in &self.joints {
            let slips = work.joints[joint.index as usize].def(work.bodies).has_friction;
            for (row, role) in self.system.rows[joint.rows.clone()].iter_mut().zip(&self.roles[joint.rows.clone()]) {
                row.slope = if role.is_rigid() && !(slips && role.drive().is_some()) { Unit::ONE } else { 0 };
            }
        }
        for joint in &self.joints {
            for at in joint.rows.clone() {
                let Some(bounds) = self.roles[at].drive().map(|bounds| &mut prepared.of_mut(joint.index)[bounds])
                else {
                    continue;
                };
                if bounds.needs_inertia() {
                    bounds.set_inertia(self.system.inertia(at) * joint.stiffness(&self.roles[at]));
                }
            }
        }
    }
}
