//! What a motor has to know about the rest of its mechanism.

use super::block::Form;
use super::freedom::Freedom;
use super::mechanism::{Mechanism, Scene};
use super::part::Part;
use crate::constants::UNLIMITED_ACCELERATION;
use crate::math::Fx;
use crate::solver::fine::vector;
use crate::solver::scaled::Scaled;

impl Mechanism {
    /// Gives a ceiling to each motor that has none, for a mechanism that touches something in an island of this mass.
    pub fn limit_motors(&mut self, Scene { clock, bodies, .. }: Scene, mass: Fx) {
        let unlimited = |freedom: &Freedom| freedom.rules.is_rigid_motor() && freedom.rules.force.is_none();
        if !self.freedoms.iter().any(unlimited) {
            return;
        }
        let origin = vector(self.parts[0].position);
        let reach =
            |part: &Part| (vector(part.position) - origin).length() + bodies[part.body as usize].definition.reach;
        let levers = self.holds.iter().map(|hold| hold.anchors[0].length());
        let size = self.parts[..self.dynamic].iter().map(reach).chain(levers).fold(Fx::ZERO, Fx::max);
        let force = Scaled::of(mass) * Scaled::of(UNLIMITED_ACCELERATION + clock.gravity * 5);
        for freedom in self.freedoms.iter_mut().filter(|freedom| unlimited(freedom)) {
            let turns = self.blocks[freedom.block].form == Form::Angular;
            freedom.rules.force = Some(if turns { force * Scaled::of(size) } else { force });
        }
    }

    /// Tells each motor that has a target and a ceiling how much it has to stop, with the other motors holding.
    pub(super) fn weigh_loads(&mut self) {
        for freedom in &self.freedoms {
            self.blocks[freedom.block].active[freedom.row] = freedom.rules.is_rigid_motor();
        }
        self.factor.compute(&self.plan, &self.blocks);
        for freedom in self.freedoms.iter_mut().filter(|freedom| freedom.needs_inertia(&self.blocks[freedom.block])) {
            let (block, row) = (&self.blocks[freedom.block], freedom.row);
            let mut inertia = self.factor.inertia(&self.plan, freedom.block, row) / block.scale(row).squared();
            if self.plan.has_loops {
                // Two motors on one motion each seem to face a wall, but neither has more than everything to move.
                let anchor = self.holds.iter().find(|hold| hold.parts == block.parts).map(|hold| hold.anchors[0]);
                let point = self.parts[block.parts[0] as usize].pose().transform(anchor.unwrap_or_default());
                let each = self.parts[..self.dynamic].iter().map(|part| match block.form {
                    Form::Angular => part.moment(point, block.direction(row)),
                    _ => Scaled::of(part.own_roots[0]).squared(),
                });
                inertia = inertia.min(each.sum());
            }
            freedom.set_inertia(inertia * self.units.heaviest);
        }
    }
}
