//! The contacts of small islands that a few soft sweeps get visibly wrong, however little they yield.

use super::bodies::SolverBodies;
use super::residual::Residual;
use crate::constants::{LANDING_CONSTRAINTS, LANDING_SPEED, LANDING_SPIN, SLEEP_SPEED, TOP_SPIN};
use crate::math::{Fx, quick};
use crate::range::no_longer;
use crate::solver::{Body, Clock, ContactConstraint};
use crate::state::Impulses;

/// The sine of 7°.
const LEVEL: Fx = Fx::from_ratio(1, 8);

/// A contact that bore a load in this tick.
pub struct Pressed<'a> {
    pub constraint: &'a ContactConstraint,
    pub last: &'a Impulses,
    pub slots: &'a [u32; 2],
    /// How many of its points did, and the sum of their impulses.
    pub points: u8,
    pub total: i32,
}

impl Pressed<'_> {
    pub fn note_delicacy(&self, clock: &Clock, bodies: &[Body], lanes: &SolverBodies, residual: &mut Residual) {
        residual.rollered |= self.is_on_roller(bodies);
        if residual.constraints > LANDING_CONSTRAINTS {
            return;
        }
        let (a, normal) = (&bodies[self.constraint.a as usize], self.constraint.normal());
        let spin = quick::outward(&a.axes, a.spin);
        let (tumbling, about) = (quick::cross(spin, normal), quick::dot(spin, normal).abs());
        // Rows keep the axes that a loose body began the tick with, which would topple a top.
        let is_top = a.tumbles && !a.has_joints && self.points == 1 && about > TOP_SPIN && no_longer(tumbling, about);
        let is_steady = a.has_joints || no_longer(tumbling, LANDING_SPIN);
        residual.tangled |= self.slots[1] != 0 || a.definition.sweep != Fx::ZERO;
        residual.landed |= is_top || is_steady && self.is_blow(clock, lanes, a.island);
    }

    /// Whether it took a blow in this tick, or was started from one that it took in the last.
    fn is_blow(&self, clock: &Clock, lanes: &SolverBodies, island: u32) -> bool {
        let (unit, (speed, rate)) = (lanes.unit(island), LANDING_SPEED);
        let least = speed.min(Fx::from_ratio(rate.into(), self.constraint.fineness[1].max(1).into()));
        // A face that first takes its weight does so as unevenly at a high tick rate, where that is a smaller change.
        let least = if self.points > 1 && self.last.normal == [0; 4] { least / 4 } else { least };
        let (total, expected) = (unit.speed(self.total), self.last.pressure() * clock.substeps);
        // A new load that changes no speed is not one.
        let jolts = |slot: &u32| {
            let speeds = lanes.speeds[*slot as usize].iter().zip(&lanes.first_speeds[*slot as usize]);
            speeds.map(|(last, first)| unit.speed(last.wrapping_sub(*first))).any(|change| change.abs() > least)
        };
        expected > total * 2 + least || total > expected + least && self.slots.iter().any(jolts)
    }

    /// Whether a flat body lies level on a loose round one, or a slow round one on a flat one. Contacts that yield by their loads
    /// would tilt the flat one, and the two would roll down their own slope.
    fn is_on_roller(&self, bodies: &[Body]) -> bool {
        let Some(b) = self.constraint.dynamic_partner(bodies).filter(|_| self.points <= 2) else { return false };
        let (a, b, normal) = (&bodies[self.constraint.a as usize], &bodies[b as usize], self.constraint.normal());
        let rise = quick::dot(normal, a.push);
        let [upper, lower] = if rise < Fx::ZERO { [a, b] } else { [b, a] };
        let is_round = |body: &Body| body.definition.sweep == Fx::ZERO || body.definition.axial;
        let is_level = rise != Fx::ZERO && no_longer(quick::cross(normal, a.push), rise.abs() * LEVEL);
        let rolls = |round: &Body, flat: &Body| is_round(round) && !round.has_joints && !is_round(flat);
        is_level && (rolls(lower, upper) || rolls(upper, lower) && no_longer(upper.motion.velocity, SLEEP_SPEED[0]))
    }
}
