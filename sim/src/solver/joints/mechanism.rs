//! Bodies linked by joints, solved together and exactly in every substep.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::block::{Block, Form};
use super::factor::{Factor, Triple};
use super::freedom::{Freedom, Mode, Units, share_force};
use super::hold::Hold;
use super::layout::Layout;
use super::part::Part;
use super::plan::Plan;
use super::{Partner, Tie};
use crate::constants::{
    ACTIVE_SET_PASSES, JOINT_TOLERANCE, LAYER_PATIENCE, LAYER_SWEEPS, LET_GO_PASSES, MAX_FORCE, STIFFEN_PASSES,
    TIGHTEN_PASSES, UNLIMITED_ACCELERATION,
};
use crate::joint::{JointKind, Link};
use crate::math::{Fx, Pose, Vec3};
use crate::range::clamp_each;
use crate::solver::contacts::Contacts;
use crate::solver::scaled::Scaled;
use crate::solver::{Body, Clock, quick};

/// What a mechanism reads during a tick.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub clock: &'a Clock,
    pub bodies: &'a [Body],
    pub ties: &'a [Tie],
}

impl<'a> Scene<'a> {
    #[inline]
    fn link(&self, tie: Option<usize>) -> &'a Link {
        tie.map_or(&Link::SEAM, |tie| self.ties[tie].link(self.bodies))
    }
}

/// Only buffers are kept from one tick to the next.
#[derive(Clone, Default)]
pub struct Mechanism {
    plan: Arc<Plan>,
    units: Units,
    /// The dynamic bodies, then their further slices, then one for each far end that is not.
    parts: Vec<Part>,
    bodies: usize,
    dynamic: usize,
    holds: Vec<Hold>,
    blocks: Vec<Block>,
    freedoms: Vec<Freedom>,
    factor: Factor,
    values: Vec<Triple>,
    /// By part: its pose at the start of the substep; its speeds and weights before the joints acted; its speeds after
    /// they did; and after the last tightening that helped.
    starts: Vec<Pose>,
    unheld: Vec<([Vec3; 2], [Fx; 4])>,
    solved: Vec<[Vec3; 2]>,
    best: Vec<[Vec3; 2]>,
    /// By block: where its rows would stand after the substep if they were linear.
    expected: Vec<[Fx; 3]>,
}

impl Mechanism {
    /// `joints` are its ties.
    pub fn load(&mut self, scene: Scene, contacts: &Contacts, layout: &Layout, joints: &[u32], plan: &Arc<Plan>) {
        let Scene { clock, bodies, ties } = scene;
        let heaviest =
            layout.parts.iter().map(|part| bodies[part.0 as usize].definition.mass).fold(Fx::EPSILON, Fx::max);
        let substep = Scaled::ONE / Scaled::new(clock.rate as u64, 0);
        self.units = Units { heaviest: Scaled::of(heaviest), substep, newton: substep / Scaled::of(heaviest) };
        self.plan.clone_from(plan);
        let part = |(body, slices): (u32, u32)| Part::moving(body, &bodies[body as usize], slices, heaviest, contacts);
        self.parts.clear();
        self.parts.extend(layout.parts.iter().copied().map(part));
        (self.bodies, self.dynamic) = (layout.bodies, layout.parts.len());
        self.blocks.resize(plan.columns.len(), Block::default());
        self.values.resize(plan.columns.len(), Triple::default());
        self.holds.clear();
        self.freedoms.clear();
        for (index, (edge, &(first_block, closes_loop))) in layout.edges.iter().zip(&plan.joints).enumerate() {
            let joint = joints.get(index).map(|&joint| joint as usize);
            let (link, tie) = (scene.link(joint), joint.map(|joint| &ties[joint]));
            let mut anchors = [link.frame_a.position, link.frame_b.position];
            let b = match (edge.b, tie.map(|tie| &tie.partner)) {
                (None, Some(&Partner::Body(body))) => self.add_part(part((body, 1))),
                (None, Some(Partner::Fixed(pose))) => {
                    // Held to one fixed axis, or to none, a body feels no gyroscopic torque.
                    self.parts[edge.a as usize].tumbles &= link.kind == JointKind::Ball || link.kind.spans();
                    self.add_part(Part::fixed(Pose::new(
                        pose.transform(core::mem::take(&mut anchors[1])),
                        pose.rotation,
                    )))
                }
                (b, _) => b.unwrap_or(edge.a),
            };
            let loads = tie.map(|tie| [tie.strain.force, tie.strain.torque]).unwrap_or_default();
            let mut hold = Hold {
                tie: joint,
                parts: [edge.a, b],
                first_block: first_block as usize,
                block_count: edge.blocks.into(),
                closes_loop,
                anchors,
                levers: anchors,
                turns: link.turns,
                last: loads.map(|load| self.units.newton.times_each(load)),
                ..Hold::default()
            };
            hold.lay_out(link, tie.map_or(0, |tie| tie.strain.modes), &mut self.blocks, &mut self.freedoms);
            hold.measure(link, &self.parts, &mut self.blocks);
            let slack = if link.kind == JointKind::Slider { Fx::from_int(64) } else { Fx::ZERO };
            self.parts[edge.a as usize].allow_lever(quick::spread(hold.levers[0]));
            self.parts[b as usize].allow_lever(quick::spread(hold.levers[1]) + slack);
            self.holds.push(hold);
        }
    }

    fn add_part(&mut self, part: Part) -> u32 {
        self.parts.push(part);
        self.parts.len() as u32 - 1
    }

    /// Gives a ceiling to each motor that has none, for a mechanism in an island of this mass that touches something.
    pub fn limit_motors(&mut self, Scene { clock, bodies, .. }: Scene, mass: Fx) {
        let unlimited = |freedom: &Freedom| {
            freedom.rules.goal.is_some() && freedom.rules.spring.is_none() && freedom.rules.force.is_none()
        };
        if !self.freedoms.iter().any(unlimited) {
            return;
        }
        let origin = self.parts[0].pose.position;
        let reach = |part: &Part| (part.pose.position - origin).length() + bodies[part.body as usize].definition.reach;
        let levers = self.holds.iter().map(|hold| hold.anchors[0].length());
        let size = self.parts[..self.dynamic].iter().map(reach).chain(levers).fold(Fx::ZERO, Fx::max);
        let force = Scaled::of(mass) * Scaled::of(UNLIMITED_ACCELERATION + clock.gravity * 10);
        for freedom in self.freedoms.iter_mut().filter(|freedom| unlimited(freedom)) {
            let turns = self.blocks[freedom.block].form == Form::Angular;
            freedom.rules.force = Some(if turns { force * Scaled::of(size) } else { force });
        }
    }

    /// The first half of a substep: forces, then the joints.
    pub fn pull(&mut self, scene: Scene, contacts: &mut Contacts, first_substep: bool) {
        let Scene { clock, bodies, .. } = scene;
        if first_substep {
            self.stiffen(scene);
            self.parts.iter_mut().for_each(|part| part.weights = part.next_weights);
        }
        self.unheld.clear();
        for part in &mut self.parts[..self.dynamic] {
            let body = &bodies[part.body as usize];
            part.collect(body, contacts);
            part.limit_speeds();
            part.accelerate(body, clock);
            self.unheld.push(([part.velocity, part.spin], part.weights));
        }
        for pass in 0..=STIFFEN_PASSES {
            self.build(clock, first_substep);
            self.solve();
            self.holds.iter_mut().for_each(|hold| hold.tally(&self.blocks));
            if !self.stiffen(scene) || pass == STIFFEN_PASSES {
                break;
            }
            for (part, unheld) in self.parts.iter_mut().zip(&self.unheld) {
                ([part.velocity, part.spin], part.weights) = *unheld;
            }
        }
        self.deposit(bodies, contacts);
    }

    /// Works out the parts' next weights from the joints' last loads, and tells whether the present ones will not do.
    fn stiffen(&mut self, scene: Scene) -> bool {
        self.holds.iter().for_each(|hold| hold.stiffen(&mut self.parts, &self.blocks));
        self.parts[..self.dynamic].iter_mut().fold(false, |unstable, part| part.stiffen(scene.clock) | unstable)
    }

    /// Sets up and factors this substep's equations.
    fn build(&mut self, clock: &Clock, first_substep: bool) {
        self.parts.iter_mut().for_each(Part::take_weights);
        self.holds.iter().for_each(|hold| hold.build(&self.parts, &mut self.blocks, clock));
        if !self.plan.is_exact() {
            // An iterated solve lags, and so would overshoot if it corrected as briskly.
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

    /// The second half: the joints again if contacts disturbed them, and then the move.
    pub fn advance(&mut self, scene: Scene, contacts: &mut Contacts) {
        let collect = |any: bool, part: &mut Part| part.collect(&scene.bodies[part.body as usize], contacts) | any;
        if self.parts[..self.dynamic].iter_mut().fold(false, collect) {
            self.solve();
            self.holds.iter_mut().for_each(|hold| hold.tally(&self.blocks));
        }
        self.starts.clear();
        self.starts.extend(self.parts.iter().map(|part| part.pose));
        self.expected.clear();
        self.expected.extend(self.blocks.iter().map(|block| {
            // Without loops every active row is at its target.
            let speed = |row| {
                if self.plan.has_loops { block.speed(row, &self.parts) } else { block.targets[row] }
            };
            [0, 1, 2].map(|row| block.positions[row] + quick::mul(speed(row), scene.clock.substep_seconds))
        }));
        self.holds.iter_mut().for_each(|hold| hold.sums = [0, 1].map(|kind| hold.sums[kind] + hold.last[kind]));
        for freedom in &self.freedoms {
            self.expected[freedom.block][freedom.row] += freedom.deferred() * scene.clock.substep_seconds;
        }
        let drift = self.take_substep(scene);
        if drift > JOINT_TOLERANCE && self.plan.is_exact() {
            self.tighten(scene, drift);
        }
        self.deposit(scene.bodies, contacts);
    }

    fn deposit(&mut self, bodies: &[Body], contacts: &mut Contacts) {
        let (firsts, slices) = self.parts[..self.dynamic].split_at_mut(self.bodies);
        firsts.iter_mut().for_each(|part| part.deposit(&bodies[part.body as usize], contacts));
        slices.iter_mut().for_each(|part| part.catch_up(contacts));
    }

    /// Moves the parts from their starts, and gives the furthest that a firm row ended from where it was expected.
    fn take_substep(&mut self, scene: Scene) -> Fx {
        for (part, start) in self.parts.iter_mut().zip(&self.starts).filter(|(part, _)| part.moves) {
            part.advance(start, scene.clock);
        }
        for hold in &mut self.holds {
            hold.measure(scene.link(hold.tie), &self.parts, &mut self.blocks);
        }
        let mut worst = Fx::ZERO;
        for (block, expected) in self.blocks.iter().zip(&self.expected) {
            for row in (0..3).filter(|&row| block.firm[row]) {
                worst = worst.max((block.positions[row] - expected[row]).abs());
            }
        }
        worst
    }

    /// Rows are linear and motion is not, so a fast turn opens a joint. Aiming each row that far short and taking the
    /// substep again closes it, with the factor already at hand (the SHAKE method).
    fn tighten(&mut self, scene: Scene, mut drift: Fx) {
        let speeds = |part: &Part| [part.velocity, part.spin];
        self.solved.clear();
        self.solved.extend(self.parts[..self.dynamic].iter().map(speeds));
        for _ in 0..TIGHTEN_PASSES {
            self.best.clear();
            self.best.extend(self.parts.iter().map(speeds));
            for (block, expected) in self.blocks.iter_mut().zip(&self.expected) {
                for row in (0..3).filter(|&row| block.firm[row]) {
                    block.targets[row] -= (block.positions[row] - expected[row]) * scene.clock.rate;
                }
            }
            self.sweep();
            let before = core::mem::replace(&mut drift, self.take_substep(scene));
            if drift >= before {
                self.parts.iter_mut().zip(&self.best).for_each(|(part, best)| [part.velocity, part.spin] = *best);
                self.take_substep(scene);
            }
            if drift >= before || drift <= JOINT_TOLERANCE {
                break;
            }
        }
        // The speed that this adds gives back what the solve took. In a whip it can be more, and the excess is dropped.
        let mut energies = [0_i128; 3];
        for ((part, unheld), solved) in self.parts.iter().zip(&self.unheld).zip(&self.solved) {
            let each = part.energies([unheld.0, *solved, speeds(part)]);
            energies = [0, 1, 2].map(|at| energies[at] + each[at]);
        }
        let [allowed, added] = [energies[0], energies[2]].map(|energy| Fx::narrow((energy - energies[1]).max(0)));
        let allowed =
            if self.freedoms.iter().all(|freedom| freedom.deferred() == Fx::ZERO) { allowed } else { Fx::ZERO };
        if added > allowed || allowed == Fx::ZERO {
            for (part, solved) in self.parts.iter_mut().zip(&self.solved) {
                [part.velocity, part.spin] =
                    [0, 1].map(|at| solved[at] + (speeds(part)[at] - solved[at]) * (allowed / added));
            }
        }
    }

    /// Sets every free row up for its mode, and factors.
    fn engage(&mut self) {
        self.freedoms.iter().for_each(|freedom| freedom.engage(&mut self.blocks[freedom.block], &mut self.parts));
        self.factor.compute(&self.plan, &self.blocks);
    }

    fn solve(&mut self) {
        for pass in 0..=ACTIVE_SET_PASSES {
            self.sweep();
            if pass == ACTIVE_SET_PASSES {
                break;
            }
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
        }
    }

    /// Brings every active row to its target.
    fn sweep(&mut self) {
        let plan = &*self.plan;
        for _ in 0..if plan.is_exact() { 1 } else { LAYER_SWEEPS } {
            for layer in plan.layers.iter().rev() {
                for (value, block) in self.values[layer.clone()].iter_mut().zip(&self.blocks[layer.clone()]) {
                    *value = block.shortfall(&self.parts);
                }
                self.factor.solve(plan, layer.clone(), &mut self.values);
                for (value, block) in self.values[layer.clone()].iter().zip(&mut self.blocks[layer.clone()]) {
                    block.apply(*value, &mut self.parts);
                }
            }
        }
        self.parts[..self.dynamic].iter_mut().for_each(Part::limit_speeds);
    }

    /// Iteration needs the last substep's impulses to start from.
    fn warm_start(&mut self) {
        for hold in &self.holds {
            for block in hold.blocks(&mut self.blocks) {
                let last = hold.last[usize::from(block.form == Form::Angular)];
                let along = |row: usize| block.held_impulse(row, Scaled::ONE, last.dot(block.directions[row]));
                block.apply([0, 1, 2].map(|row| if block.firm[row] { along(row) } else { 0 }), &mut self.parts);
            }
        }
    }

    /// Tells each motor that has a target and a ceiling how much it has to stop, with the other motors holding.
    fn weigh_loads(&mut self) {
        for freedom in &self.freedoms {
            let block = &mut self.blocks[freedom.block];
            block.active[freedom.row] = freedom.rules.goal.is_some() && freedom.rules.spring.is_none();
        }
        self.factor.compute(&self.plan, &self.blocks);
        for freedom in &mut self.freedoms {
            let (block, row) = (&self.blocks[freedom.block], freedom.row);
            if !freedom.needs_inertia(block) {
                continue;
            }
            let scale = block.scale(row);
            let mut inertia = self.factor.inertia(&self.plan, freedom.block, row, &mut self.values) / (scale * scale);
            if self.plan.has_loops {
                // Two motors on one motion each seem to face a wall, but neither has more than everything to move.
                let owner = self.holds.iter().find(|hold| hold.parts == block.parts);
                let point = self.parts[block.parts[0] as usize]
                    .pose
                    .transform(owner.map_or(Vec3::ZERO, |owner| owner.anchors[0]));
                let each = self.parts[..self.dynamic].iter().map(|part| match block.form {
                    Form::Angular => part.moment(point, block.directions[row]),
                    _ => Scaled::ONE / (Scaled::of(part.own_weights[0]) * Scaled::of(part.own_weights[0])),
                });
                inertia = inertia.min(each.fold(Scaled::default(), |sum, one| sum + one));
            }
            freedom.set_inertia(inertia * self.units.heaviest);
        }
    }

    /// Ends the tick.
    pub fn unload(&mut self, clock: &Clock, bodies: &mut [Body], ties: &mut [Tie], contacts: &Contacts) {
        for part in &mut self.parts[..self.bodies] {
            let body = &mut bodies[part.body as usize];
            part.collect(body, contacts);
            body.arrive(
                Pose::new(part.pose.position, quick::renormalised(part.pose.rotation)),
                part.velocity,
                Some(part.spin),
            );
        }
        let busy = self.freedoms.iter().any(|freedom| freedom.has_somewhere_to_go(&self.blocks[freedom.block]));
        bodies[self.parts[0].body as usize].driven |= busy || self.parts[self.dynamic..].iter().any(|part| part.moves);
        let newtons = self.units.heaviest * Scaled::new((clock.rate / clock.substeps) as u64, 0);
        for hold in &self.holds {
            let Some(tie) = hold.tie.map(|tie| &mut ties[tie]) else { break };
            [tie.strain.force, tie.strain.torque] = hold.sums.map(|sum| clamp_each(newtons.times_each(sum), MAX_FORCE));
            let kept = self.freedoms[hold.first_freedom..][..hold.kept_modes].iter().rev();
            tie.strain.modes = kept.fold(0, |modes, freedom| modes << Mode::BITS | freedom.mode as u8);
            tie.turns = hold.turns;
            tie.wrapped = hold.wrapped;
        }
    }
}
