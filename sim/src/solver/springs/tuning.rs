//! Finds the springs that only seem too stiff for the substep.
//!
//! A spring is first tuned as if its two bodies were free. But a hinge makes a small bob swing on a long arm, and a weld
//! gives a light bracket a heavy load. Such a spring is slow, and must not be damped.

use crate::constants::SPRING_TUNING_BUDGET;
use crate::sets::Groups;
use crate::solver::direct::Direct;
use crate::solver::joint::{Form, Prepared};
use crate::solver::{Clock, Work};

/// Only buffers are kept.
#[derive(Clone, Default)]
pub struct Tuner {
    direct: Direct,
    /// By island.
    joints: Groups,
}

impl Tuner {
    pub fn tune(&mut self, clock: &Clock, prepared: &mut Prepared, work: &Work) {
        let stifled = |prepared: &Prepared, joint: u32| prepared.of(joint).iter().filter(|it| it.is_stifled()).count();
        if (0..work.joints.len() as u32).all(|joint| stifled(prepared, joint) == 0) {
            return;
        }
        let islands = work.joints.iter().map(|joint| work.bodies[joint.body as usize].island);
        self.joints.arrange(work.bodies.len(), islands.zip(0..));
        for (_, joints) in self.joints.iter() {
            let springs: usize = joints.iter().map(|&joint| stifled(prepared, joint)).sum();
            let holds = joints.iter().any(|&joint| work.joints[joint as usize].form != Form::Distance);
            if holds && (1..=SPRING_TUNING_BUDGET / joints.len()).contains(&springs) {
                self.direct.weigh_springs(clock, prepared, work, joints);
            }
        }
    }
}
