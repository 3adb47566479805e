//! One substep of a mechanism: solve its joints exactly, move it, and close what the move opened.

use super::block::Form;
use super::freedom::share_force;
use super::mechanism::{Mechanism, Scene};
use super::part::{Part, Speeds, energy};
use crate::constants::{
    ACTIVE_SET_PASSES, JOINT_TOLERANCE, LAYER_PATIENCE, LAYER_SWEEPS, LET_GO_PASSES, STIFFEN_PASSES, TIGHTEN_PASSES,
};
use crate::math::Fx;
use crate::solver::contacts::Contacts;
use crate::solver::fine::each;
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock, quick};

impl Mechanism {
    /// The first half of a substep: forces, then the joints.
    pub fn pull(&mut self, scene: Scene, contacts: &mut Contacts, first_substep: bool) {
        let Scene { clock, bodies, .. } = scene;
        let mut reweighed = first_substep;
        self.unheld.clear();
        for part in &mut self.parts[..self.dynamic] {
            let body = &bodies[part.body as usize];
            if self.touches {
                part.collect(body, contacts);
            }
            reweighed |= part.reweigh(body, first_substep);
            part.accelerate(body, clock);
            self.unheld.push(part.speeds);
        }
        for pass in 0..=STIFFEN_PASSES {
            self.build(clock, reweighed, first_substep);
            self.solve();
            if !self.stiffen(clock) || pass == STIFFEN_PASSES {
                break;
            }
            for (part, unheld) in self.parts.iter_mut().zip(&mut self.unheld) {
                part.speeds = *unheld;
                reweighed |= part.reweigh(&bodies[part.body as usize], false);
                *unheld = part.speeds;
            }
        }
        self.deposit(bodies, contacts);
    }

    /// The second half: the joints again if contacts disturbed them, and then the move.
    pub fn advance(&mut self, scene: Scene, contacts: &mut Contacts) {
        let collect = |any: bool, part: &mut Part| part.collect(&scene.bodies[part.body as usize], contacts) | any;
        if self.touches && self.parts[..self.dynamic].iter_mut().fold(false, collect) {
            self.solve();
        }
        let seconds = scene.clock.substep_seconds;
        for hold in &mut self.holds {
            hold.sums = [quick::add(hold.sums[0], hold.last[0]), quick::add(hold.sums[1], hold.last[1])];
        }
        // Without loops every active row is at its target.
        self.blocks.iter_mut().for_each(|block| block.expect(&self.parts, self.plan.has_loops, seconds));
        for freedom in self.freedoms.iter().filter(|freedom| freedom.deferred() != Fx::ZERO) {
            self.blocks[freedom.block].expected[freedom.row] += freedom.deferred() * seconds;
        }
        let drift = self.take_substep(scene, false);
        if drift > JOINT_TOLERANCE.to_bits() && self.plan.is_exact() {
            self.tighten(scene, drift);
        }
        self.deposit(scene.bodies, contacts);
    }

    /// Has the parts take in the joints' last loads, and tells whether any was far too light for its own.
    pub(super) fn stiffen(&mut self, clock: &Clock) -> bool {
        self.holds.iter().for_each(|hold| hold.stiffen(&mut self.parts, &self.blocks));
        self.parts[..self.dynamic].iter_mut().fold(false, |unstable, part| part.stiffen(clock) | unstable)
    }

    /// Sets up and factors this substep's equations.
    fn build(&mut self, clock: &Clock, reweighed: bool, first_substep: bool) {
        self.holds.iter().for_each(|hold| hold.build(&self.parts, &mut self.blocks, clock, reweighed));
        if !self.plan.is_exact() {
            self.blocks
                .iter_mut()
                .for_each(|block| block.targets = block.targets.map(|target| target / LAYER_PATIENCE));
        }
        if first_substep && self.freedoms.iter().any(|freedom| freedom.needs_inertia(&self.blocks[freedom.block])) {
            self.weigh_loads();
        }
        for freedom in &mut self.freedoms {
            freedom.prepare(&mut self.blocks[freedom.block], &self.parts, &self.units, clock);
        }
        self.engage();
        if !self.plan.is_exact() {
            self.warm_start();
        }
    }

    #[inline]
    fn deposit(&mut self, bodies: &[Body], contacts: &mut Contacts) {
        if self.touches {
            let (firsts, slices) = self.parts[..self.dynamic].split_at_mut(self.bodies);
            firsts.iter_mut().for_each(|part| part.deposit(&bodies[part.body as usize], contacts));
            slices.iter_mut().for_each(|part| part.catch_up(contacts));
        }
    }

    /// Moves the parts, and gives the furthest that a firm row ended from where it was expected.
    fn take_substep(&mut self, scene: Scene, again: bool) -> i64 {
        self.parts.iter_mut().filter(|part| part.moves).for_each(|part| part.advance(scene.clock, again));
        for hold in &mut self.holds {
            let tie = hold.tie;
            hold.measure(|| scene.link(tie), &self.parts, &mut self.blocks);
        }
        self.blocks.iter().fold(0, |worst, block| {
            let [x, y, z] = block.drift();
            worst.max(x.wrapping_abs()).max(y.wrapping_abs()).max(z.wrapping_abs())
        })
    }

    /// Rows are linear and motion is not, so a fast turn opens a joint. Aiming each row that far short and taking the
    /// substep again closes it, with the factor already at hand (the SHAKE method).
    fn tighten(&mut self, scene: Scene, mut drift: i64) {
        self.solved.clear();
        self.solved.extend(self.parts[..self.dynamic].iter().map(|part| part.speeds));
        for _ in 0..TIGHTEN_PASSES {
            self.best.clear();
            self.best.extend(self.parts[..self.dynamic].iter().map(|part| part.speeds));
            for block in &mut self.blocks {
                let drift = block.drift();
                block.targets = each!(|row| block.targets[row] - Fx::from_bits(drift[row]) * scene.clock.rate);
            }
            self.sweep();
            let before = core::mem::replace(&mut drift, self.take_substep(scene, true));
            if drift >= before {
                self.parts.iter_mut().zip(&self.best).for_each(|(part, best)| part.speeds = *best);
                self.take_substep(scene, true);
            }
            if drift >= before || drift <= JOINT_TOLERANCE.to_bits() {
                break;
            }
        }
        // The speed that this adds gives back what the solve took. In a whip it can be more, and the excess is dropped.
        let total = |speeds: &[Speeds]| speeds.iter().map(energy).sum::<i128>();
        let (solved, now) =
            (total(&self.solved), self.parts[..self.dynamic].iter().map(|part| energy(&part.speeds)).sum::<i128>());
        let restoring = self.freedoms.iter().any(|freedom| freedom.deferred() != Fx::ZERO);
        let [allowed, added] = [total(&self.unheld), now].map(|energy| Fx::narrow((energy - solved).max(0)));
        if added > allowed || restoring {
            let share = if restoring { Fx::ZERO } else { allowed / added };
            for (part, solved) in self.parts.iter_mut().zip(&self.solved) {
                for (now, &solved) in part.speeds.as_flattened_mut().iter_mut().zip(solved.as_flattened()) {
                    *now = solved.wrapping_add(quick::mul(Fx::from_bits(now.wrapping_sub(solved)), share).to_bits());
                }
            }
        }
    }

    /// Sets every free row up for its mode, and factors.
    fn engage(&mut self) {
        self.freedoms.iter().for_each(|freedom| freedom.engage(&mut self.blocks[freedom.block], &mut self.parts));
        self.factor.compute(&self.plan, &self.blocks);
    }

    fn solve(&mut self) {
        self.sweep();
        for pass in 0..ACTIVE_SET_PASSES {
            let mut changed = false;
            for rows in self.freedoms.chunk_by_mut(|a, b| a.block == b.block) {
                let block = &self.blocks[rows[0].block];
                changed |= rows[0].rules.shares_force && share_force(rows, block, &self.units);
                for freedom in rows {
                    changed |= freedom.revise(block, &self.parts, pass < LET_GO_PASSES);
                }
            }
            if !changed {
                break;
            }
            self.engage();
            self.sweep();
        }
        self.holds.iter_mut().for_each(|hold| hold.tally(&self.blocks));
    }

    /// Brings every active row to its target.
    fn sweep(&mut self) {
        for _ in 0..if self.plan.is_exact() { 1 } else { LAYER_SWEEPS } {
            for layer in self.plan.layers.iter().rev() {
                self.factor.solve(&self.plan, layer.clone(), &mut self.blocks, &mut self.parts);
            }
        }
    }

    /// Iteration needs the last substep's impulses to start from.
    fn warm_start(&mut self) {
        for hold in &self.holds {
            for block in hold.blocks(&mut self.blocks) {
                let last = hold.last[usize::from(block.form == Form::Angular)];
                let along = |row: usize| block.held_impulse(row, Scaled::ONE, last.dot(block.direction(row)));
                block.apply(&each!(|row| if block.firm[row] { along(row) } else { 0 }), &mut self.parts);
            }
        }
    }
}
