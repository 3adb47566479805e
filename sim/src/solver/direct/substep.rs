//! One substep of the direct solver.
//!
//! One solve gives the speeds that the bodies keep. The others are tried aside from it, with other targets and the factor
//! that is already at hand: to move out of overlap, to take back energy that nothing put in, and to bounce.

use super::Direct;
use super::body::ROOT_OF;
use super::cholesky::Six;
use super::joint::{Role, SWING_BITS};
use super::row::{CUT, Row, by_unit};
use super::system::System;
use crate::constants::{
    BREAK_PASSES, CUT_SWEEPS, DIRECT_ENERGY_SLACK_BITS, FRICTION_ROUNDS, IMPACT_RATE, IMPACT_ROUNDS,
    LANDING_CONSTRAINTS, LENIENCE_BITS, PROJECTION_PASSES, PUSH_OUT_SPEED, ROW_TOLERANCE, SOLVE_ATTEMPTS,
    STIFFEN_PASSES, STILL_SPEED, WILD_SPEED,
};
use crate::math::Fx;
use crate::solver::joint::Prepared;
use crate::solver::num::format::{Format, Hessian, Speed, Unit, shifted_within};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

/// How many times faster than the fastest correction a body may move for it.
const PUSH_OUT_LEVERAGE: i32 = 4;
const GYROSCOPE_PASSES: u32 = 2;
const FEW_CONSTRAINTS: usize = 2 * LANDING_CONSTRAINTS as usize;

/// Moves `from` this share of the way to `to`.
fn blend(from: &mut [Six], to: &[Six], share: Scaled) {
    let share = share.min(Scaled::ONE).times_bits(Unit::ONE);
    from.as_flattened_mut()
        .iter_mut()
        .zip(to.as_flattened())
        .for_each(|(from, to)| *from += by_unit(to - *from, share));
}

fn ratio(part: i128, whole: i128) -> Scaled {
    Scaled::wide(part.max(0) as u128, 0) / Scaled::wide(whole.max(1) as u128, 0)
}

impl Direct {
    pub(super) fn substep(&mut self, clock: &Clock, prepared: &Prepared, work: &Work, is_last: bool) {
        self.begin_substep(clock, prepared, work);
        for broken in 0..=BREAK_PASSES {
            for pass in 0..=STIFFEN_PASSES {
                self.converge(clock, broken + pass == 0);
                if pass == STIFFEN_PASSES {
                    break;
                }
                if !(self.stiffen(false) | self.follow_gyroscopes(pass)) {
                    break;
                }
            }
            if broken == BREAK_PASSES || !self.break_joints(clock, broken + 1 == BREAK_PASSES) {
                break;
            }
        }
        self.project(clock);
        let allowed = self.allowed_gain();
        // A wedge can turn a small correction into a huge speed. Moving at that would lift the bodies, or stretch a spring.
        let wild = self.is_wild(self.system.gain(&self.system.speeds).saturating_sub(allowed));
        if wild {
            self.drop_excess_energy(allowed);
            self.moving.clone_from(&self.system.speeds);
            self.try_substep(clock);
        }
        let pushed = !wild && self.push_out(clock);
        let moving = (pushed || wild).then_some(self.moving.as_slice());
        self.manifolds.iter_mut().for_each(|manifold| manifold.advance(&self.system.rows, moving));
        self.wheels.iter_mut().for_each(|wheel| wheel.advance(&self.system.rows, moving));
        if !wild {
            self.drop_excess_energy(allowed);
        }
        self.bounce(clock, allowed, is_last);
        self.joints.iter_mut().for_each(|joint| joint.tally(clock));
        self.gears.iter_mut().for_each(|gear| gear.tally(&self.system));
        self.movers.iter_mut().for_each(|mover| mover.start = mover.end);
    }

    /// Applies forces, and builds the rows.
    pub(super) fn begin_substep(&mut self, clock: &Clock, prepared: &Prepared, work: &Work) {
        let Self { system, movers, .. } = self;
        system.free.clear();
        for (mover, speeds) in movers.iter_mut().zip(&mut system.speeds) {
            *speeds = mover.tumble(clock, &work.bodies[mover.body as usize], speeds);
            system.free.push(core::array::from_fn(|at| (speeds[at] + mover.push[at]).clamp(-1 << 61, 1 << 61)));
        }
        system.before.clone_from(&system.speeds);
        system.forced.clone_from(&system.free);
        system.damps = false;
        system.clear_matrix();
        self.gears.iter().for_each(|gear| gear.build(clock, &self.joints, movers, system));
        for joint in &mut self.joints {
            joint.build(clock, prepared.of(joint.index), movers, system, &mut self.roles);
        }
        self.manifolds.iter_mut().for_each(|manifold| manifold.build(movers, system));
        self.wheels.iter_mut().for_each(|wheel| wheel.build(system));
        self.stiffen(true);
    }

    /// Solves, and again for as long as contacts have to stiffen, friction has to follow the pressure, or the rows that the
    /// factor leaves out have sweeps to come.
    #[inline(never)]
    fn converge(&mut self, clock: &Clock, guessed: bool) {
        let Self { system, manifolds, wheels, .. } = self;
        let sweeps = if system.rows.iter().any(|row| row.block == CUT) { CUT_SWEEPS } else { 0 };
        for round in 0..FRICTION_ROUNDS {
            let mut converged = system.solve(guessed && round == 0);
            for _ in 1..SOLVE_ATTEMPTS {
                converged = converged || system.solve(false);
            }
            if !converged {
                manifolds.iter().for_each(|manifold| manifold.distrust(&mut system.rows));
            }
            if round + 1 == FRICTION_ROUNDS || !converged {
                break;
            }
            let (lenience, mut again) = (3 + round * LENIENCE_BITS, round < sweeps);
            for manifold in manifolds.iter_mut() {
                again |= manifold.stiffen(&mut system.rows, lenience) | manifold.friction.follow(system, lenience);
            }
            wheels.iter().for_each(|wheel| again |= wheel.follow(system, Some(lenience)));
            if !again {
                break;
            }
            if round < sweeps {
                system.sweep_cut();
            }
        }
        if clock.rate == IMPACT_RATE {
            self.track_pressure(IMPACT_ROUNDS);
        }
        self.joints.iter_mut().for_each(|joint| joint.sum_impulses(&self.system.rows, &self.roles));
    }

    /// Solves again, up to so many times, until friction agrees with the pressure of a blow.
    fn track_pressure(&mut self, rounds: u32) {
        let Self { system, manifolds, .. } = self;
        for round in 0..rounds {
            let wary = round >= FRICTION_ROUNDS;
            let lagged = manifolds.iter_mut().fold(false, |any, manifold| any | manifold.friction.track(system, wary));
            if !(0..SOLVE_ATTEMPTS).any(|_| system.solve(false)) || !lagged {
                break;
            }
        }
    }

    /// Gives the bodies the geometric stiffness of the joints' last impulses: `afresh`, or only if one had far too little.
    fn stiffen(&mut self, afresh: bool) -> bool {
        let Self { system, joints, swings, .. } = self;
        swings.clear();
        swings.resize(system.speeds.len(), [0; 4]);
        joints.iter().for_each(|joint| joint.add_swing(swings));
        let bits = Hessian::BITS as i32 - SWING_BITS - 2 * system.headroom;
        let own = Hessian::ONE >> (2 * system.headroom);
        let wanted =
            |swing: &[i64; 4]| ROOT_OF.map(|root| (shifted_within(swing[root], bits, Hessian::ONE) - own).max(0));
        let lacking = |(swing, has): (&[i64; 4], &Six)| {
            wanted(swing).iter().zip(has).any(|(wanted, has)| wanted + own > 2 * (has + own))
        };
        let changes = afresh || swings.iter().zip(&system.geometric).any(lacking);
        if changes {
            // A load that leaps is a chain snapping taut. That shakes its links faster than a substep can follow, so this one
            // damps them, unless it would be braking a motor.
            system.damps |= !afresh && !system.rows.iter().any(|row| row.powered);
            system.geometric.iter_mut().zip(&*swings).for_each(|(has, swing)| *has = wanted(swing));
            system.factored = false;
        }
        changes
    }

    /// Gyroscopic torque was taken as if each body were free. For one that spins fast, this makes it that of the mean of its
    /// speeds before and after the solve, or holding it would damp its precession. Tells whether there is any such.
    fn follow_gyroscopes(&mut self, pass: u32) -> bool {
        let (System { free, forced, speeds, before, .. }, mut any) = (&mut self.system, false);
        for (rank, mover) in self.movers.iter().enumerate().filter(|_| pass < GYROSCOPE_PASSES) {
            if let Some(added) = mover.more_gyroscopic_torque(&before[rank], &speeds[rank]) {
                (0..3).for_each(|axis| {
                    free[rank][3 + axis] = (forced[rank][3 + axis] + added[axis]).clamp(-1 << 61, 1 << 61)
                });
                any = true;
            }
        }
        any
    }

    /// Breaks the joints that are furthest past their strength, or `all` that are past it, and tells whether any were.
    /// What the first to go can no longer pass on may spare the others.
    fn break_joints(&mut self, clock: &Clock, all: bool) -> bool {
        let Some(least) = self.joints.iter().filter_map(|joint| joint.overload(clock)).min() else { return false };
        for joint in &mut self.joints {
            if let Some(share) = joint.overload(clock).filter(|&share| all || share <= least + least / 64) {
                joint.give_way(&mut self.system, share);
            }
        }
        true
    }

    fn try_substep(&mut self, clock: &Clock) {
        self.movers.iter_mut().zip(&self.moving).for_each(|(mover, speeds)| mover.try_substep(clock, speeds));
        self.joints.iter_mut().for_each(|joint| joint.measure(&self.movers));
    }

    /// Moves the bodies, and again for as long as that helps to keep the joints closed.
    fn project(&mut self, clock: &Clock) {
        let mut last = i64::MAX;
        for pass in 0..=PROJECTION_PASSES {
            core::mem::swap(&mut self.moving, &mut self.kept);
            self.moving.clone_from(&self.system.speeds);
            self.try_substep(clock);
            let Self { system, joints, roles, .. } = self;
            let drift =
                joints.iter().map(|joint| joint.aim_projection(clock, &mut system.rows, roles)).max().unwrap_or(0);
            if drift >= last {
                core::mem::swap(&mut self.moving, &mut self.kept);
                self.system.restore_rows();
                self.system.speeds.clone_from(&self.moving);
                self.try_substep(clock);
            }
            if drift >= last || drift < 2 || pass == PROJECTION_PASSES {
                self.joints.iter_mut().for_each(|joint| joint.sum_projection(&self.system.rows, &self.roles, pass > 0));
                break;
            }
            last = drift;
            self.system.save_rows();
            self.system.solve(true);
        }
    }

    /// Solves with the targets that `aim` sets, and leaves the result in `kept`. All else is as it was. Tells whether it
    /// converged. `guessed` is as for [`System::solve`].
    fn solve_aside(&mut self, guessed: bool, aim: impl FnOnce(&mut Self), then: impl FnOnce(&mut Self)) -> bool {
        self.kept.clone_from(&self.system.speeds);
        self.system.save_rows();
        self.system.measure_rows();
        aim(self);
        let converged = self.system.solve(guessed);
        then(self);
        self.system.restore_rows();
        core::mem::swap(&mut self.system.speeds, &mut self.kept);
        converged
    }

    /// Moves the bodies out of overlap, and joints back together, at speeds that they do not keep. Tells whether it did.
    fn push_out(&mut self, clock: &Clock) -> bool {
        // A row that gets nowhere with its small share is opposed by another, and more would only shake the two.
        let wanted = |row: &Row| row.excess != 0 && (row.speed + row.carried) * row.excess.signum() >= row.progress;
        let tolerances = self.system.rows.iter().filter(|row| wanted(row)).map(|row| row.excess.abs() / row.tolerance);
        let Some(fastest) = tolerances.max().map(|count| ROW_TOLERANCE * count.min(1 << 20) as i32) else {
            return false;
        };
        // The points of a face cannot all leave at their own speeds, and a step that took them all to press would twist it.
        let converged = self.solve_aside(
            self.manifolds.is_empty(),
            |it| it.system.rows.iter_mut().filter(|row| wanted(row)).for_each(|row| row.target += row.excess),
            |_| (),
        );
        // A wedge or a lever can turn a slow correction into a fast motion.
        let added = self.movers.iter().zip(&self.moving).zip(&self.kept).map(|((mover, kept), pushed)| {
            let size = (0..6).map(|at| (pushed[at] - kept[at]).abs()).max().unwrap_or(0);
            mover.motion(&[size, 0, 0, 0, 0, 0])[0].x
        });
        let most = if converged {
            (fastest * PUSH_OUT_LEVERAGE).min(PUSH_OUT_SPEED * 2)
        } else {
            fastest.min(PUSH_OUT_SPEED) / 2
        };
        let share = Scaled::of(most) / Scaled::of(added.fold(Fx::EPSILON, Fx::max));
        blend(&mut self.moving, &self.kept, share);
        self.try_substep(clock);
        true
    }

    /// Twice the most energy that the rows may give the bodies in this substep.
    fn allowed_gain(&self) -> i128 {
        let system = &self.system;
        let slack = System::energy(system.before.as_flattened().iter().copied()) >> DIRECT_ENERGY_SLACK_BITS;
        system.work().saturating_add(slack + System::energy([Speed::of(STILL_SPEED)].into_iter()))
    }

    /// Whether this much too much energy is more than the island had, and more than correcting its positions could explain.
    fn is_wild(&self, excess: i128) -> bool {
        let had = System::energy(self.system.before.as_flattened().iter().copied());
        excess > had + System::energy([Speed::of(WILD_SPEED)].into_iter())
    }

    /// Correcting positions, and geometric stiffness, can add energy. A solve with neither cannot, so the speeds go as far
    /// toward that one's as it takes.
    fn drop_excess_energy(&mut self, allowed: i128) {
        let gain = self.system.gain(&self.system.speeds);
        if gain <= allowed {
            return;
        }
        let damped = core::mem::replace(&mut self.system.damps, true);
        self.solve_aside(true, |it| it.system.rows.iter_mut().for_each(|row| row.target -= row.bias), |_| ());
        self.system.damps = damped;
        let system = &mut self.system;
        let least = system.gain(&self.kept);
        blend(&mut self.kept, &system.speeds, ratio(allowed.saturating_sub(least), gain - least));
        system.speeds.clone_from(&self.kept);
        // Only a solve that ran out of passes can still be over. With nothing to drive it, it can simply be slowed,
        // and so can one that is far over.
        let pushes = self.movers.iter().flat_map(|mover| mover.push);
        let over = least.saturating_sub(allowed).saturating_sub(System::energy(pushes));
        let passive = |(at, row): (usize, &Row)| {
            row.carried == 0 && !(row.powered && self.roles.get(at).is_some_and(Role::is_rigid))
        };
        if over > 0 && (self.is_wild(over) || self.system.rows.iter().enumerate().all(passive)) {
            let system = &mut self.system;
            self.kept.fill([0; 6]);
            let share = ratio(over, System::energy(system.speeds.as_flattened().iter().copied()));
            blend(&mut system.speeds, &self.kept, share);
        }
    }

    /// Restitution, which may give back no more energy than the substep took. After the last, it also ends the landings of a
    /// few loose bodies, since what grazed an edge is past it by the next step.
    fn bounce(&mut self, clock: &Clock, allowed: i128, is_last: bool) {
        let (rows, ends) =
            (&self.system.rows, is_last && self.joints.is_empty() && self.manifolds.len() <= FEW_CONSTRAINTS);
        if !self.manifolds.iter().any(|manifold| manifold.is_struck(rows) || ends && manifold.has_landed(rows)) {
            return;
        }
        let (dead, mut allowed) = (self.system.gain(&self.system.speeds), allowed);
        self.solve_aside(
            true,
            |it| it.manifolds.iter().for_each(|manifold| manifold.aim_bounce(&mut it.system.rows)),
            |it| {
                it.track_pressure(if clock.rate == IMPACT_RATE { IMPACT_ROUNDS } else { FRICTION_ROUNDS });
                it.manifolds.iter_mut().for_each(|manifold| manifold.tally_bounce(&it.system));
                it.joints.iter_mut().for_each(|joint| joint.sum_projection(&it.system.rows, &it.roles, true));
                allowed = it.allowed_gain();
            },
        );
        let lively = self.system.gain(&self.kept);
        let share = if lively <= allowed { Scaled::ONE } else { ratio(allowed.saturating_sub(dead), lively - dead) };
        blend(&mut self.system.speeds, &self.kept, share);
        self.manifolds.iter().for_each(|manifold| manifold.release(&mut self.system.rows));
    }
}
