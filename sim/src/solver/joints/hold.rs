//! One joint during a tick: which rows each kind of joint is made of, and the loads on them.
//!
//! | Kind | Blocks |
//! |---|---|
//! | ball | point; twist and swing, if limited; three motor rows, if driven |
//! | hinge | point; angular, with the row about the axis free |
//! | weld | point; angular |
//! | locked axes | the same, with only those rows active, and no position to hold |
//! | slider | linear, with the row along the axis free; angular |
//! | rope, spring | one linear row from end to end |

use alloc::vec::Vec;

use super::block::{Block, Form};
use super::freedom::{Freedom, Goal, Mode, Rules, restoring_speed};
use super::part::{EXTRA_BITS, Part};
use super::plan::Grip;
use crate::constants::{PUSH_OUT_SPEED, SHORTEST_ROPE, UNTWIST_SPEED};
use crate::joint::{Aim, JointKind, Link};
use crate::math::{Fx, Vec3};
use crate::solver::fine::{Rotation, Triple, bits, each, high};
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
    pub frames: [Rotation; 2],
    /// Where the rows act. It is the anchors, except that a slider acts on its rail wherever the object is.
    pub levers: [Vec3; 2],
    pub across: [Triple; 2],
    pub slides: bool,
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

pub fn has_cone(link: &Link) -> bool {
    link.is_limited() || link.swing.is_some()
}

/// How many blocks a joint has, and how firmly it holds.
#[inline]
pub fn outline(link: &Link) -> (u8, Grip) {
    match link.kind {
        JointKind::Ball => (1 + u8::from(has_cone(link)) + u8::from(link.aim.is_some()), Grip::Rigid),
        JointKind::Weld if link.locks.is_some() => (2, Grip::Lock),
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
    pub fn lay_out(&mut self, link: &Link, modes: u8, two_sided: bool, all: &mut [Block], freedoms: &mut Vec<Freedom>) {
        let (form, free) = match link.kind {
            JointKind::Slider => (Form::Linear, [[true, false, false], [false; 3]]),
            JointKind::Rope | JointKind::Spring if !is_taut_point(link) => (Form::Linear, [[true; 3]; 2]),
            JointKind::Hinge => (Form::Point, [[false; 3], [true, false, false]]),
            JointKind::Ball => (Form::Point, [[false; 3], [true; 3]]),
            _ => (Form::Point, [[false; 3]; 2]),
        };
        for (index, block) in self.blocks(all).iter_mut().enumerate() {
            let locked = link.locks.map_or(free[index.min(1)].map(|free| !free), |locks| locks[index % 2]);
            (block.parts, block.form) = (self.parts, if index == 0 { form } else { Form::Angular });
            (block.active, block.positions) = (locked, [Fx::ZERO; 3]);
            block.firm = if link.locks.is_some() { [false; 3] } else { locked };
            block.two_sided = two_sided;
            block.rows = match (link.kind, index) {
                (JointKind::Rope | JointKind::Spring, _) if form == Form::Linear && !self.closes_loop => 1,
                (JointKind::Ball, 1) if has_cone(link) => 2,
                _ => 3,
            };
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

    #[inline]
    pub fn set_lever_b(&mut self, lever: Vec3) {
        (self.levers[1], self.across[1], self.slides) = (lever, across(lever), true);
    }

    /// Adds the stiffness of its last load to its bodies: F r about each axis across a lever, the torque about every
    /// axis, and on a rope F / length sideways.
    #[inline(always)]
    pub fn stiffen(&self, parts: &mut [Part], all: &[Block]) {
        let (pull, wrench) =
            (rough_length(self.last[0]), if self.block_count > 1 { rough_length(self.last[1]) } else { 0 });
        let mut add = |side: usize| {
            let stiffness = &mut parts[self.parts[side] as usize].stiffness;
            let mut across = each!(|axis| high(self.across[side][axis], pull << 18));
            if self.spans {
                across = self.stiffen_sideways(side, &all[self.first_block], pull, across, &mut stiffness[0]);
            }
            (0..3).for_each(|axis| stiffness[axis + 1] += across[axis] + wrench);
        };
        add(0);
        if all[self.first_block].two_sided {
            add(1);
        }
    }

    #[inline(never)]
    fn stiffen_sideways(&self, side: usize, block: &Block, pull: i64, across: Triple, linear: &mut i64) -> Triple {
        let per_length = quick::inverse(block.positions[0].max(const { Fx::from_ratio(1, 100) }));
        let gain = Fx::ONE + quick::spread(self.levers[side]) * per_length;
        *linear += (Fx::from_bits(pull) * per_length).to_bits();
        across.map(|part| (Fx::from_bits(part) * gain).to_bits().min(1 << 59))
    }

    /// Builds its rows as if all were locked.
    #[inline(always)]
    pub fn build(&self, parts: &[Part], all: &mut [Block], clock: &Clock, reweighed: bool) {
        for block in self.blocks(all) {
            if reweighed || self.slides {
                block.weigh(parts, &self.levers);
            }
            block.build(parts, self.levers[1]);
            let most = if block.form == Form::Angular { UNTWIST_SPEED } else { PUSH_OUT_SPEED };
            block.targets = each!(|row| restoring_speed(block.positions[row], most, clock));
            if self.closes_loop {
                self.soften(parts, block);
            }
        }
    }

    fn soften(&self, parts: &[Part], block: &mut Block) {
        (0..block.rows.into()).for_each(|row| block.soften(parts, row, block.positions[row]));
        for row in (1..3).filter(|_| self.spans) {
            (block.active[row], block.give[row]) = (self.overstretched, block.response(row) * 2);
        }
    }

    /// Slows the two parts' turning against each other by a tick of decay at `rate` a second.
    pub fn drag(&self, parts: &mut [Part], two_sided: bool, rate: Fx, clock: &Clock) {
        let [a, b] = [&parts[self.parts[0] as usize], &parts[self.parts[1] as usize]];
        let turning = quick::sub(a.world_spin(), b.world_spin());
        let rows = [a.angular_row(turning), if two_sided { b.angular_row(-turning) } else { Vec3::ZERO }];
        // The impulse along the row that would stop it is u / |G|², and with the row as long as it is, u = |turning|².
        let square = |v: Vec3| Scaled::wide(v.length_squared_wide(), -64);
        let share = Scaled::of((clock.tick_seconds * rate).min(Fx::ONE)) * square(turning)
            / (square(rows[0]) + square(rows[1]));
        for (part, row) in self.parts.into_iter().zip(rows) {
            parts[part as usize].twist(share.shifted(EXTRA_BITS as i32).times_each(-row));
        }
    }

    /// Notes the substep's impulses.
    #[inline(always)]
    pub fn tally(&mut self, all: &[Block]) {
        self.last = [all[self.first_block].total(), Vec3::ZERO];
        for block in &all[self.first_block + 1..self.first_block + self.block_count] {
            self.last[1] = quick::add(self.last[1], block.total());
        }
    }
}

/// For each axis, the sum of the lever's other two parts, in Q46.
#[inline(always)]
pub fn across(lever: Vec3) -> Triple {
    let [x, y, z] = each!(|axis| bits(lever)[axis].abs() << 14);
    [y + z, z + x, x + y]
}

/// Within 15% of the length, with no root to take, and at most 2^12, so that the stiffness of a part's few joints can be added up.
#[inline(always)]
fn rough_length(v: Vec3) -> i64 {
    let [x, y, z] = each!(|axis| bits(v)[axis].unsigned_abs() >> 5);
    ((5 * x.max(y).max(z) + 3 * (x + y + z)) * 4).min(1 << 44) as i64
}
