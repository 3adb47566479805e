//! One joint during a tick: which rows each kind of joint is made of, and where they stand.
//!
//! | Kind | Blocks |
//! |---|---|
//! | ball | point; twist and swing, if limited; three motor rows, if driven |
//! | hinge | point; angular, with the row about the axis free |
//! | weld | point; angular |
//! | slider | linear, with the row along the axis free; angular |
//! | rope, spring | one linear row from end to end |

use alloc::vec::Vec;

use super::block::{Block, Form};
use super::freedom::{Freedom, Goal, Mode, Rules, restoring_speed};
use super::part::Part;
use super::plan::Grip;
use crate::constants::{LOOP_YIELD, MAX_LEVER, PUSH_OUT_SPEED, SHORTEST_ROPE, UNTWIST_SPEED};
use crate::joint::{Aim, JointKind, Link, Measure, turns_after};
use crate::math::{Fx, Vec3};
use crate::range::clamp_each;
use crate::solver::scaled::Scaled;
use crate::solver::{Clock, quick};

#[derive(Clone, Copy, Debug, Default)]
pub struct Hold {
    /// Its index among the ties. A seam between slices has none.
    pub tie: Option<usize>,
    /// Whether it is a rope or spring with a direction.
    pub spans: bool,
    pub parts: [u32; 2],
    pub first_block: usize,
    pub block_count: usize,
    /// Its first row in the mechanism's list of freedoms, and how many of them keep their modes across ticks.
    pub first_freedom: usize,
    pub kept_modes: usize,
    pub closes_loop: bool,
    /// A rope that other joints hold past its length would twang for ever, so its spare rows damp it sideways.
    pub overstretched: bool,
    /// In each body's own frame. A fixed partner's origin is moved to its anchor.
    pub anchors: [Vec3; 2],
    /// Where the rows act. It is the anchors, except that a slider acts on its rail wherever the object is.
    pub levers: [Vec3; 2],
    /// A hinge's angle within ±π, and its whole turns.
    pub wrapped: Option<Fx>,
    pub turns: i32,
    /// The linear and the angular λ of the last substep, and their sums over the tick.
    pub last: [Vec3; 2],
    pub sums: [Vec3; 2],
}

fn is_taut_point(link: &Link) -> bool {
    link.kind == JointKind::Rope && link.max.is_some_and(|length| length < SHORTEST_ROPE)
}

fn has_cone(link: &Link) -> bool {
    link.is_limited() || link.swing.is_some()
}

/// How many blocks a joint has, and how firmly it holds.
#[inline]
pub fn outline(link: &Link) -> (u8, Grip) {
    match link.kind {
        JointKind::Ball => (1 + u8::from(has_cone(link)) + u8::from(link.aim.is_some()), Grip::Rigid),
        JointKind::Hinge | JointKind::Slider | JointKind::Weld => (2, Grip::Rigid),
        JointKind::Rope => (1, Grip::Rope),
        JointKind::Spring => (1, Grip::Spring),
    }
}

impl Hold {
    #[inline]
    pub fn blocks<'a>(&self, all: &'a mut [Block]) -> &'a mut [Block] {
        &mut all[self.first_block..][..self.block_count]
    }

    /// Says what each of its rows is. `modes` are those that the last tick ended in.
    pub fn lay_out(&mut self, link: &Link, modes: u8, all: &mut [Block], freedoms: &mut Vec<Freedom>) {
        let (form, free) = match link.kind {
            JointKind::Slider => (Form::Linear, [[true, false, false], [false; 3]]),
            JointKind::Rope | JointKind::Spring if !is_taut_point(link) => (Form::Linear, [[true; 3]; 2]),
            JointKind::Hinge => (Form::Point, [[false; 3], [true, false, false]]),
            JointKind::Ball => (Form::Point, [[false; 3], [true; 3]]),
            _ => (Form::Point, [[false; 3]; 2]),
        };
        for (index, block) in self.blocks(all).iter_mut().enumerate() {
            let locked = free[index.min(1)].map(|free| !free);
            (block.parts, block.form) = (self.parts, if index == 0 { form } else { Form::Angular });
            (block.active, block.firm, block.positions) = (locked, locked, [Fx::ZERO; 3]);
            block.directions = if block.form == Form::Point { [Vec3::X, Vec3::Y, Vec3::Z] } else { [Vec3::ZERO; 3] };
        }
        (self.first_freedom, self.spans) = (freedoms.len(), form == Form::Linear && link.kind.spans());
        if !has_cone(link) && link.aim.is_none() || is_taut_point(link) {
            return;
        }
        let (block, restoring) = if form == Form::Linear { (0, PUSH_OUT_SPEED) } else { (1, UNTWIST_SPEED) };
        let limits =
            Rules { min: link.min, max: link.max, restoring, closes_loop: self.closes_loop, ..Rules::default() };
        let motor = |goal, rules| Rules {
            goal,
            spring: link.spring,
            force: link.force.map(Scaled::of),
            contested: self.closes_loop,
            ..rules
        };
        let mut add = |block: usize, row, rules, modes| {
            freedoms.push(Freedom::new(self.first_block + block, row, rules, Mode::from_bits(modes)))
        };
        if link.kind != JointKind::Ball {
            let goal = match link.aim {
                Some(Aim::Speed(speed)) => Some(Goal::Speed(speed)),
                Some(Aim::Target(target)) => Some(Goal::Target(target)),
                _ => None,
            };
            add(block, 0, motor(goal, limits), modes);
            self.kept_modes = 1;
            return;
        }
        if has_cone(link) {
            add(1, 0, limits, modes);
            add(1, 1, Rules { min: None, max: link.swing, ..limits }, modes >> Mode::BITS);
            self.kept_modes = 2;
        }
        for row in (0..3).filter(|_| link.aim.is_some()) {
            let goal =
                if let Some(Aim::Spin(spin)) = link.aim { Goal::Speed(spin[row]) } else { Goal::Target(Fx::ZERO) };
            let rules = motor(Some(goal), Rules { shares_force: true, ..Rules::default() });
            add(self.block_count - 1, row, Rules { contested: rules.contested || has_cone(link), ..rules }, 0);
        }
    }

    /// Sets its rows' directions and positions from where the bodies stand.
    #[inline]
    pub fn measure(&mut self, link: &Link, parts: &[Part], all: &mut [Block]) {
        let (a, b) = (&parts[self.parts[0] as usize], &parts[self.parts[1] as usize]);
        let (lever_a, lever_b) = (quick::outward(&a.axes, self.anchors[0]), quick::outward(&b.axes, self.anchors[1]));
        let blocks = self.blocks(all);
        if blocks[0].form == Form::Point {
            blocks[0].positions = ((a.pose.position - b.pose.position) + quick::sub(lever_a, lever_b)).to_array();
            if blocks.len() == 1 {
                return;
            }
        }
        let measure = Measure::with_levers(link, &a.pose, &b.pose, lever_a, lever_b);
        let (axes, turn) = ([measure.axes.x, measure.axes.y, measure.axes.z], measure.turn);
        // A's axis, in B's joint frame, is (1 − 2y² − 2z², 2(xy + wz), 2(xz − wy)).
        let twice = |p: Fx, q: Fx, r: Fx, s: Fx| (quick::mul(p, q) + quick::mul(r, s)) * 2;
        let lean = || [twice(turn.w, turn.y, -turn.x, turn.z), twice(turn.x, turn.y, turn.w, turn.z)];
        match link.kind {
            JointKind::Rope | JointKind::Spring => {
                (blocks[0].directions[0], blocks[0].positions[0]) =
                    (measure.gap.normalize().unwrap_or_default(), measure.position);
                self.overstretched =
                    self.closes_loop && link.max.is_some_and(|length| measure.position > length + LOOP_YIELD / 8);
                let sideways =
                    if self.overstretched { quick::tangents(blocks[0].directions[0]) } else { [Vec3::ZERO; 2] };
                blocks[0].directions[1..].copy_from_slice(&sideways);
            }
            JointKind::Weld | JointKind::Slider => {
                (blocks[1].directions, blocks[1].positions) = (axes, (turn.vector() * 2).to_array());
                if link.kind == JointKind::Slider {
                    (blocks[0].directions, blocks[0].positions) =
                        (axes, measure.axes.apply_transposed(measure.gap).to_array());
                    self.levers[1] = clamp_each(self.anchors[1] + b.axes.apply_transposed(measure.gap), MAX_LEVER);
                }
            }
            JointKind::Hinge => {
                self.turns =
                    self.wrapped.map_or(self.turns, |before| turns_after(self.turns, before, measure.position));
                self.wrapped = Some(measure.position);
                let [about_y, about_z] = lean();
                (blocks[1].directions, blocks[1].positions) =
                    (axes, [measure.total_angle(self.turns), about_y, about_z]);
            }
            JointKind::Ball => {
                if has_cone(link) {
                    let ([about_y, about_z], cosine) = (lean(), Fx::ONE - twice(turn.y, turn.y, turn.z, turn.z));
                    let lean = Vec3::new(Fx::ZERO, about_y, about_z);
                    let swing = lean.normalize().unwrap_or(Vec3::Y);
                    // Twist changes at ω·(X + A's axis) / (1 + cos swing), which is unbounded half a turn out.
                    let steepness = (Fx::ONE + cosine).max(Fx::from_ratio(1, 8)).recip();
                    let twist = Vec3::new(Fx::ONE, quick::mul(about_z, steepness), -quick::mul(about_y, steepness));
                    blocks[1].directions =
                        [quick::outward(&measure.axes, twist), quick::outward(&measure.axes, swing), Vec3::ZERO];
                    blocks[1].positions = [measure.position, quick::dot(lean, swing).atan2(cosine), Fx::ZERO];
                }
                if let (Some(aim), Some(block)) = (link.aim, blocks.last_mut()) {
                    let way = if let Aim::Rotation(target) = aim { measure.turn_to(target) } else { Vec3::ZERO };
                    (block.directions, block.positions) = (axes, (-way).to_array());
                }
            }
        }
    }

    /// Adds the stiffness of its last load to its bodies: F r about each axis across a lever, the torque about every
    /// axis, and on a rope F / length sideways.
    #[inline]
    pub fn stiffen(&self, parts: &mut [Part], all: &[Block]) {
        let size = |v: Vec3| if v == Vec3::ZERO { Fx::ZERO } else { v.length().min(Fx::from_int(1 << 15)) };
        let (pull, wrench) = (size(self.last[0]), size(self.last[1]));
        let block = &all[self.first_block];
        let per_length = self.spans.then(|| block.positions[0].max(Fx::from_ratio(1, 100)).recip());
        for (&index, lever) in self.parts.iter().zip(self.levers) {
            let stiffness = &mut parts[index as usize].stiffness;
            let Vec3 { x, y, z } = quick::times(lever, pull).abs();
            let mut across = Vec3::new(y + z, z + x, x + y);
            if let Some(per_length) = per_length {
                stiffness[0] += pull * per_length;
                across += across * (quick::spread(lever) * per_length);
            }
            (1..4).zip(across.to_array()).for_each(|(motion, part)| stiffness[motion] += part + wrench);
        }
    }

    /// Builds its rows as if all were locked.
    #[inline]
    pub fn build(&self, parts: &[Part], all: &mut [Block], clock: &Clock) {
        for block in self.blocks(all) {
            block.build(parts, &self.levers);
            let most = if block.form == Form::Angular { UNTWIST_SPEED } else { PUSH_OUT_SPEED };
            block.targets = block.positions.map(|error| restoring_speed(error, most, clock));
            block.give = [0; 3];
            if self.closes_loop {
                (0..3).for_each(|row| block.soften(parts, row, block.positions[row]));
                for row in (1..3).filter(|_| self.spans) {
                    block.shrink(row, 1);
                    (block.active[row], block.give[row]) = (self.overstretched, block.response[row] * 2);
                }
            }
        }
    }

    /// Notes the substep's impulses.
    #[inline]
    pub fn tally(&mut self, all: &[Block]) {
        let blocks = &all[self.first_block..][..self.block_count];
        self.last = [blocks[0].total(), blocks[1..].iter().map(Block::total).sum()];
    }
}
