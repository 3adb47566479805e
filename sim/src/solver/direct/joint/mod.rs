//! A joint's rows in the direct solver. A bounded row becomes up to three: one for each limit, and one for its drive.

mod jacobian;
mod laws;
mod mobility;
mod reaction;
mod swing;
#[cfg(test)]
mod tests;

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

pub use self::laws::close;
pub use self::swing::SWING_BITS;
use super::body::{Mover, Placement};
use super::load::Bulk;
use super::row::{CUT, LIMIT, Row, RowScale, State};
use super::system::System;
use crate::constants::{GIVEN_FORCE_BITS, JOINT_TOLERANCE, MAX_LEVER, PROJECTION_TOLERANCE, STALL_SPEED};
use crate::math::fine::Triple;
use crate::math::{Fx, Quat, Vec3, quick};
use crate::range::clamp_each;
use crate::solver::joint::{Axis, Bounds, Drive, Ends, Form, Frames, MAX_ROWS, Prepared, Winding};
use crate::solver::num::format::{Format, Public, Speed, Unit, product};
use crate::solver::num::real::{Vector, add, inward, outward, sub};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

#[derive(Clone, Copy, Debug)]
enum Task {
    Locked,
    /// The upper limit's row is negated.
    Lower(Fx),
    Upper(Fx),
    /// By its place among the joint's [`Bounds`].
    Drive {
        bounds: usize,
        rigid: bool,
    },
}

/// What one of the system's rows is to its joint.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    task: Task,
    axis: usize,
    group: usize,
    /// Its position at the start of the substep, and the speed by which its target already allows for turning.
    position: Fx,
    allowed: i64,
    /// A drive's most impulse.
    ceiling: i64,
}

impl Role {
    pub fn is_rigid(&self) -> bool {
        matches!(self.task, Task::Locked | Task::Drive { rigid: true, .. })
    }

    pub fn drive(&self) -> Option<usize> {
        if let Task::Drive { bounds, .. } = self.task { Some(bounds) } else { None }
    }

    fn sign(&self) -> i32 {
        if matches!(self.task, Task::Upper(_)) { -1 } else { 1 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Joint {
    pub index: u32,
    pub rows: Range<usize>,
    pub ranks: [u32; 2],
    block: u32,
    form: Form,
    ends: Ends,
    /// B, unless it is dynamic, and its velocity and spin if it is kinematic.
    far: Placement,
    carrier: Option<[Vec3; 2]>,
    winding: Winding<Fx>,
    axes: [Axis<Fx>; MAX_ROWS],
    /// The rows' directions when they were built.
    directions: [Vector<Fx>; MAX_ROWS],
    /// In each body's own frame.
    levers: [Vector<Fx>; 2],
    /// The rest are for its linear rows and its angular ones.
    pub scales: [RowScale; 2],
    weights: [[[i64; 4]; 2]; 2],
    /// The N·s, or N·m·s, of one of their impulses, and by side, the geometric stiffness that it gives each motion.
    unit: [Scaled; 2],
    swings: [[[Scaled; 4]; 2]; 2],
    /// In the world's frame: the last substep's impulse, and the sum over the tick.
    last: [Triple; 2],
    sums: [Triple; 2],
    /// What projection last added to that impulse. It is half of the load of a steady turn.
    projected: [Triple; 2],
    strength: [Option<Fx>; 2],
    stress: [Fx; 2],
    broken: bool,
    /// For its last three rows, if they share a ceiling.
    bundle: Option<usize>,
}

impl Joint {
    pub fn new(index: u32, ranks: [u32; 2], block: u32, work: &Work) -> Self {
        let source = &work.joints[index as usize];
        let (ends, def) = (source.ends(work.bodies), source.def(work.bodies));
        let kinematic = source.moving_partner().map(|b| &work.bodies[b as usize]).filter(|b| !b.dynamic);
        Self {
            index,
            ranks,
            block,
            form: source.form,
            ends,
            far: Placement::new(kinematic.map_or(Quat::IDENTITY, |b| b.centre.rotation)),
            carrier: kinematic.map(|b| [b.motion.velocity, b.spin]),
            winding: Winding::new(source.rough_angle(work.bodies)),
            axes: from_fn(|row| Axis::of_world((), row % 3)),
            levers: ends.anchors.map(Vec3::to_array),
            strength: [def.break_force, def.break_torque],
            stress: source.reaction.stress,
            ..Self::default()
        }
    }

    /// Whether it was left out of the factor.
    pub fn is_cut(&self) -> bool {
        self.block == CUT
    }

    /// Finds where its rows stand, with the bodies as last tried.
    pub fn measure(&mut self, movers: &[Mover]) {
        let (a, b) =
            (&movers[self.ranks[0] as usize].end, movers.get(self.ranks[1] as usize).map_or(&self.far, |b| &b.end));
        let (axes, anchors) = ([a.matrix(), b.matrix()], self.ends.anchors.map(Vec3::to_array));
        let levers = sub(&outward(&axes[0], &anchors[0]), &outward(&axes[1], &anchors[1]));
        let gap = add(&(self.ends.offset + a.moved - b.moved).to_array(), &levers);
        let (frames, target) = (self.ends.frames.map(Quat::to_array), self.ends.target.to_array());
        let (rotations, reach) = ([a.quaternion(), b.quaternion()], &self.ends.reach);
        let frames = Frames { context: (), gap, rotations, frames: &frames, target: &target, reach };
        self.form.measure(&frames, &mut self.winding, &mut self.axes);
        if self.form.slides() {
            self.levers[1] =
                clamp_each(Vec3::from_array(add(&anchors[1], &inward(&axes[1], &gap))), MAX_LEVER).to_array();
        }
    }

    /// By side: at least the speed that an impulse gives any of a group's rows in this tick.
    pub fn mobilities(&self, clock: &Clock, work: &Work, movers: &[Mover], group: usize) -> [Scaled; 2] {
        let velocity = |side: usize| {
            movers.get(self.ranks[side] as usize).map_or(Vec3::ZERO, |it| work.bodies[it.body as usize].motion.velocity)
        };
        from_fn(|side| {
            let Some(&Mover { weights: [linear, x, y, z], .. }) = movers.get(self.ranks[side] as usize) else {
                return Scaled::default();
            };
            let slide = || quick::spread(velocity(0) - velocity(1)) * clock.tick_seconds + Fx::ONE;
            let lever = quick::spread(Vec3::from_array(self.levers[side]))
                + if side == 1 && self.form.slides() { slide() } else { Fx::ZERO };
            let turning = Scaled::of(x.max(y).max(z)).squared();
            if group == 0 { Scaled::of(linear).squared() + turning * Scaled::of(lever).squared() } else { turning }
        })
    }

    /// A row's stiffness in kg, or kg·m².
    pub fn stiffness(&self, role: &Role) -> Scaled {
        let scale = self.scales[role.group];
        scale.stiffness() * self.unit[role.group] / scale.impulse()
    }

    #[expect(clippy::too_many_arguments, reason = "a row draws on every part of the island")]
    pub fn add_rows(
        &mut self,
        clock: &Clock,
        prepared: &Prepared,
        work: &Work,
        movers: &[Mover],
        bulk: &Bulk,
        system: &mut System,
        roles: &mut Vec<Role>,
    ) {
        let source = &work.joints[self.index as usize];
        for (group, load) in [source.reaction.force, source.reaction.torque].into_iter().enumerate() {
            self.scales[group].headroom = system.headroom;
            self.unit[group] = self.scales[group].impulse() * bulk.heaviest;
            let per_newton = (clock.substep / self.unit[group]).shifted(-(Public::BITS as i32));
            self.last[group] = load.to_array().map(|part| per_newton.times_bits(part.to_bits()).clamp(-LIMIT, LIMIT));
        }
        self.weigh(clock, movers, source.def(work.bodies));
        let (first, mut bounded) = (system.rows.len(), prepared.of(self.index).iter().enumerate());
        let only_pulls = prepared.of(self.index).iter().any(|bounds| bounds.only_pulls);
        for (axis, kind) in self.form.rows().iter().enumerate() {
            let (group, Axis { direction, position }) = (kind.group(), self.axes[axis]);
            let along = |at: usize| product::<Speed, Public, Speed>(self.last[group][at], direction[at].to_bits());
            let load = (along(0) + along(1) + along(2)).clamp(-LIMIT, LIMIT);
            let mut add = |task: Task, ceiling: i64, holding: bool| {
                let role = roles.push_mut(Role { task, axis, group, position, allowed: 0, ceiling });
                let impulse = if holding { load * i64::from(role.sign()) } else { 0 };
                let state = match task {
                    Task::Drive { .. } if impulse.abs() > ceiling / 8 * 7 => {
                        if impulse > 0 {
                            State::High
                        } else {
                            State::Low
                        }
                    }
                    Task::Drive { .. } if impulse >= 0 && only_pulls => State::High,
                    Task::Lower(_) | Task::Upper(_) if impulse <= 0 => State::Low,
                    _ => State::Active,
                };
                system.rows.push(Row { impulse, state, ..self.scales[group].row(self.ranks, self.block) });
            };
            let Some((index, bounds)) = kind.bounded.then(|| bounded.next()).flatten() else {
                add(Task::Locked, LIMIT, true);
                continue;
            };
            bounds.limits.min.inspect(|&min| add(Task::Lower(min), LIMIT, position < min + JOINT_TOLERANCE));
            bounds.limits.max.inspect(|&max| add(Task::Upper(max), LIMIT, position > max - JOINT_TOLERANCE));
            // A motor with no ceiling still has to stall against a wall.
            let stall =
                bulk.mass * bulk.heaviest * Scaled::of(STALL_SPEED) * if group == 0 { Scaled::ONE } else { bulk.size };
            let given = bounds.force.map(|force| Scaled::of(force) * clock.substep);
            let (most, rigid) = match bounds.drive {
                Drive::Off => continue,
                Drive::Still => (None, true),
                Drive::Motor { .. } => {
                    (Some(given.map_or(stall, |given| given.min(stall.shifted(GIVEN_FORCE_BITS)))), true)
                }
                Drive::Spring { .. } => (given, false),
            };
            add(
                Task::Drive { bounds: index, rigid },
                most.map_or(LIMIT, |most| (most / self.unit[group]).times_bits(1).min(LIMIT)),
                true,
            );
        }
        self.rows = first..system.rows.len();
        if prepared.of(self.index).last().is_some_and(|bounds| bounds.shared) && self.block != CUT {
            self.bundle = Some(system.bundle(self.rows.end - 3..self.rows.end));
        }
    }

    /// Sets its rows up for a substep, and takes a kinematic B through that.
    pub fn build(
        &mut self,
        clock: &Clock,
        bounds: &[Bounds],
        movers: &[Mover],
        system: &mut System,
        roles: &mut [Role],
    ) {
        let (matrices, mut aimed) = (self.matrices(movers), (usize::MAX, Default::default(), 0));
        let wrenched = self.is_wrenched(&roles[self.rows.clone()]);
        if let Some(bundle) = self.bundle.filter(|_| !self.broken) {
            let last = &roles[self.rows.end - 1];
            system.bundles[bundle].bound = if wrenched && last.is_rigid() { 0 } else { last.ceiling };
        }
        for (row, role) in system.rows[self.rows.clone()].iter_mut().zip(&mut roles[self.rows.clone()]) {
            if aimed.0 != role.axis {
                let (g, carried) = self.aim(role.axis, &matrices, &self.weights[role.group]);
                aimed = (role.axis, g, self.scales[role.group].speed(carried));
            }
            (row.g, row.carried) = (aimed.1, aimed.2 * i64::from(role.sign()));
            if role.sign() < 0 {
                row.g = row.g.map(|g| g.map(i64::wrapping_neg));
            }
            let Axis { direction, position } = self.axes[role.axis];
            (self.directions[role.axis], role.position, role.allowed) = (direction, position, 0);
            row.speed = row.speed_at(&system.speeds);
            row.first_speed = row.speed;
            match role.task {
                _ if self.broken => Self::release(row, 0),
                Task::Drive { rigid: true, .. } if wrenched && role.group == 1 => Self::release(row, 0),
                Task::Drive { bounds: at, .. } => self.drive(clock, &bounds[at], row, role),
                Task::Locked => self.hold(clock, row, role, position, system.headroom),
                Task::Lower(min) => self.hold(clock, row, role, position - min, system.headroom),
                Task::Upper(max) => self.hold(clock, row, role, max - position, system.headroom),
            }
        }
        if let Some([velocity, spin]) = self.carrier {
            self.far = self.far.after(clock, velocity, spin);
        }
    }

    /// Rows are linear and motion is not, so a fast turn opens a joint. This aims each row that far short, for taking the
    /// substep again (the SHAKE method). It gives the worst drift, in halves of the tolerance.
    pub fn aim_projection(&self, clock: &Clock, rows: &mut [Row], roles: &mut [Role]) -> i64 {
        let mut worst = 0;
        for (row, role) in rows[self.rows.clone()].iter_mut().zip(&mut roles[self.rows.clone()]) {
            // A spring that is stiffer than its bodies are heavy holds its length as a rod does, and drifts as one does.
            let stiff = || {
                row.mobility().shifted(2 * self.scales[role.group].headroom)
                    * Scaled::new(row.stiffness as u64, -(Unit::BITS as i32))
                    > Scaled::ONE
            };
            if role.drive().is_some() && !(self.form == Form::Distance && stiff()) || self.broken || self.block == CUT {
                continue;
            }
            let scale = self.scales[role.group];
            let achieved = scale.speed((self.axes[role.axis].position - role.position) * (clock.rate * role.sign()));
            let drift = (achieved - row.speed - row.carried - role.allowed).clamp(-LIMIT / 8, LIMIT / 8);
            (row.target, row.bias, role.allowed) = (row.target - drift, row.bias - drift, role.allowed + drift);
            let miss = if row.state == State::Active { drift.abs() } else { row.target - row.speed };
            worst = worst.max(miss / scale.speed(PROJECTION_TOLERANCE * (clock.rate / 2)).max(1));
        }
        worst
    }
}
