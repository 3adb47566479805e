//! How freely a spring's row moves once the joints of its island hold.

use super::Task;
use crate::solver::direct::Direct;
use crate::solver::joint::Prepared;
use crate::solver::num::format::{Format, Unit};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

/// log₂ of about the largest change of speed that a trial impulse makes.
const TRIAL_BITS: i32 = 52;

impl Direct {
    /// Tunes each stifled spring among these joints for what it really has to move.
    #[inline(never)]
    pub fn weigh_springs(&mut self, clock: &Clock, prepared: &mut Prepared, work: &Work, joints: &[u32]) {
        self.load(clock, prepared, work, [joints, &[], &[]]);
        if self.joints.iter().any(super::Joint::is_cut) {
            return;
        }
        self.begin_substep(clock, prepared, work);
        let Self { system, joints, roles, .. } = self;
        system.geometric.fill([0; 6]);
        system.hold_wide_rows();
        system.free.clone_from(&system.speeds);
        for (joint, at) in joints.iter().flat_map(|joint| joint.rows.clone().map(move |at| (joint, at))) {
            let slips = roles[at].drive().is_some_and(|place| prepared.of(joint.index)[place].force.is_some());
            let row = &mut system.rows[at];
            (row.impulse, row.slope) = (0, if roles[at].is_rigid() && !slips { Unit::ONE } else { 0 });
        }
        for joint in &*joints {
            for (at, role) in joint.rows.clone().map(|at| (at, &roles[at])) {
                let Task::Drive { bounds, .. } = role.task else { continue };
                if !prepared.of(joint.index)[bounds].is_stifled() {
                    continue;
                }
                let bits = TRIAL_BITS - system.headroom - joint.scales[role.group].own.max(0) / 2;
                system.rows[at].impulse = 1 << bits;
                system.find_step();
                system.rows[at].impulse = 0;
                let mobility = Scaled::new(system.rows[at].change.unsigned_abs(), -bits) / joint.stiffness(role);
                prepared.retune(clock, work, (joint.index, bounds), role.group == 1, mobility);
            }
        }
    }
}
