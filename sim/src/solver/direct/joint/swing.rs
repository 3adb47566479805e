//! The geometric stiffness that a joint's load gives its two bodies.

use core::array::from_fn;

use super::Joint;
use crate::joint::JointDef;
use crate::math::{Fx, Vec3, quick};
use crate::solver::Clock;
use crate::solver::direct::body::Mover;
use crate::solver::direct::row::NONE;
use crate::solver::joint::Form;
use crate::solver::num::scaled::Scaled;

/// The fraction bits of a body's geometric stiffness, as a multiple of its inertia.
pub const SWING_BITS: i32 = 16;

impl Joint {
    /// A force F at a lever r gives the geometric stiffness F r about each axis across the lever, and a torque gives its own
    /// size about every axis. A rope's adds F / length sideways. A hinge's spring adds none about the axis, where it would
    /// drain the swing.
    pub(super) fn weigh(&mut self, clock: &Clock, movers: &[Mover], def: &JointDef) {
        let span = def
            .max
            .filter(|_| def.aim.is_none())
            .unwrap_or(self.axes[0].position)
            .max(const { Fx::from_ratio(1, 100) });
        let sideways = if self.form == Form::Distance { quick::inverse(span) } else { Fx::ZERO };
        for (side, mover) in
            self.ranks.iter().enumerate().filter_map(|(side, &rank)| Some((side, movers.get(rank as usize)?)))
        {
            let Vec3 { x, y, z } = Vec3::from_array(self.levers[side]).abs();
            let across = [y + z, z + x, x + y].map(|lever| lever * (Fx::ONE + lever * sideways));
            let sprung = self.form == Form::Hinge && def.spring.is_some();
            let axis = if sprung { self.ends.frames[side].rotate(Vec3::X) } else { Vec3::ZERO };
            let Vec3 { x, y, z } = axis.map(|part| Fx::ONE - part * part);
            for (group, arms) in
                [[sideways, across[0], across[1], across[2]], [Fx::ZERO, x, y, z]].into_iter().enumerate()
            {
                let per_arm = (self.scales[group].impulse() * clock.substep).shifted(SWING_BITS);
                self.weights[group][side] = mover.weights.map(|weight| self.scales[group].weight(weight));
                self.swings[group][side] =
                    from_fn(|at| per_arm * Scaled::of(arms[at]) * Scaled::of(mover.weights[at]).squared());
            }
        }
    }

    /// Adds the geometric stiffness of its last impulses to its bodies', as multiples of their inertia.
    pub fn add_swing(&self, swings: &mut [[i64; 4]]) {
        for (last, sides) in self.last.iter().zip(&self.swings).filter(|(last, _)| **last != [0; 3]) {
            // Within 15% of its length.
            let [x, y, z] = last.map(|part| part.saturating_abs() >> 3);
            let size = (5 * x.max(y).max(z)).saturating_add(3_i64.saturating_mul(x + y + z));
            for (&rank, side) in self.ranks.iter().zip(sides).filter(|&(&rank, _)| rank != NONE) {
                for (total, swing) in swings[rank as usize].iter_mut().zip(side) {
                    *total = total.saturating_add(swing.times_bits(size));
                }
            }
        }
    }
}
