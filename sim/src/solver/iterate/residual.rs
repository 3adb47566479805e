//! Measures how well iteration did on each island, and refuses the islands that have to be solved directly.

use alloc::vec::Vec;

use super::bodies::{SolverBodies, SolverBody};
use crate::constants::{
    CHEAP_CONSTRAINTS, DIRECT_BACKOFF_TICKS, ENERGY_SLACK_BITS, LANDING_CONSTRAINTS, LIFT_SLACK, LOOP_LENIENCE,
    ROLLER_CONSTRAINTS, SLOP, TRIMMED_ENERGY_BITS,
};
use crate::math::Fx;
use crate::solver::num::lanes::{ONE, narrow};
use crate::solver::num::scaled::Scaled;
use crate::solver::{Clock, Work};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Verdict {
    #[default]
    Good,
    /// The result is stable, but the direct solver would do much better.
    Soft,
    /// The result is of no use.
    Failed,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Residual {
    verdict: Verdict,
    /// As [`Impulses::backoff`](crate::state::Impulses::backoff).
    pub backoff: u8,
    /// Its worst contact, and its worst joint that closes a loop, each as a multiple of its tolerances.
    pub contact: [Fx; 2],
    pub closure: Fx,
    /// How many times over what is allowed the worse of those is. Bodies that sink by much of their own size are far over.
    excess: Fx,
    pub constraints: u32,
    /// The most that any of its bodies' speeds changed in the tick beyond what forces could do, in its unit.
    pub jolt: i32,
    pub heaviest: Fx,
    /// It went beyond what lanes can hold, or one of its joints did not stay closed or may break.
    pub failed: bool,
    /// Whether a contact took a blow. A few sweeps do not share one out rightly, and the next substep would start from it.
    pub landed: bool,
    /// Whether it is more than a ball on something static, for which one sweep is exact.
    pub tangled: bool,
    /// Whether something flat rests on a roller, or the other way about.
    pub rollered: bool,
    /// Whether a jointed body has more damping than lanes follow well.
    pub overdamped: bool,
    /// Whether a wheel is at its stop, or stands on a dynamic body, or its vehicle has a joint.
    pub coupled: bool,
    /// Whether it has joints or bounces. If not, it can gain energy only from a blow that is started from again, which
    /// matters to a few bodies and not to a heap.
    pub lively: bool,
    /// Whether a motor, a spring or a kinematic body may rightly add energy.
    pub powered: bool,
    /// Whether the world holds it, so that its momentum is not its own.
    pub grounded: bool,
    /// Twice the energy that it gained, less what is let pass, and twice its kinetic energy. They count in kilograms times
    /// the square of its unit of speed.
    gain: i128,
    energy: i128,
}

#[derive(Clone, Default)]
pub struct Residuals {
    /// By island.
    all: Vec<Residual>,
    /// Whether any is refused, and whether any gained energy.
    any: bool,
    gained: bool,
}

impl Residuals {
    pub fn reset(&mut self, islands: usize) {
        self.all.clear();
        self.all.resize(islands, Residual::default());
    }

    #[inline]
    pub fn of(&mut self, island: u32) -> &mut Residual {
        &mut self.all[island as usize]
    }

    #[inline]
    fn verdict(&self, island: u32) -> Verdict {
        if self.any { self.all[island as usize].verdict } else { Verdict::Good }
    }

    #[inline]
    pub fn refuses(&self, island: u32) -> bool {
        self.verdict(island) != Verdict::Good
    }

    /// For a soft island: how many times over its tolerance it is.
    pub fn excess(&self, island: u32) -> Option<Fx> {
        Some(&self.all[island as usize]).filter(|it| it.verdict == Verdict::Soft).map(|it| it.excess)
    }

    pub fn refuses_any(&self) -> bool {
        self.any
    }

    /// Keeps a soft island's result after all, and does not refuse it for that again for a while.
    pub fn settle_for(&mut self, island: u32) {
        (self.of(island).verdict, self.of(island).backoff) = (Verdict::Good, DIRECT_BACKOFF_TICKS);
    }

    /// For the carry-over of an island's contacts.
    #[inline]
    pub fn backoff(&self, island: u32) -> u8 {
        self.all[island as usize].backoff.saturating_sub(1)
    }

    #[inline(always)]
    pub fn note_jolts(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies) {
        for (slot, member) in bodies.members.iter().enumerate().take_while(|_| !work.contact_constraints.is_empty()) {
            let Some(SolverBody { body, island, .. }) = *member else { continue };
            let (residual, body) = (&mut self.all[island as usize], &work.bodies[body as usize]);
            let [first, last, push] = [&bodies.first_speeds, &bodies.speeds, &bodies.pushes].map(|of| &of[slot]);
            for part in 0..6 {
                let change = last[part].wrapping_sub(first[part]).wrapping_abs();
                residual.jolt = residual.jolt.max(change.wrapping_sub(push[part].abs() * clock.substeps));
            }
            residual.heaviest = residual.heaviest.max(if body.dynamic { body.mass } else { Fx::ZERO });
        }
    }

    #[inline(always)]
    pub fn judge(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies) {
        self.audit_energy(clock, work, bodies);
        (self.any, self.gained) = (false, false);
        for residual in self.all.iter_mut().filter(|residual| residual.constraints > 0 || residual.failed) {
            let [size, bulk] = CHEAP_CONSTRAINTS
                .map(|cheap| Fx::from_bits(i64::from(residual.constraints) * (Fx::ONE.to_bits() / cheap)).max(Fx::ONE));
            let gained = residual.gain > if residual.grounded { residual.energy >> TRIMMED_ENERGY_BITS } else { 0 };
            let ([fine, coarse], allowed) = (residual.contact, size * bulk);
            let soft = fine > allowed && (coarse > bulk || fine > allowed * size)
                || residual.closure > allowed.min(LOOP_LENIENCE);
            residual.excess = if coarse > bulk || residual.gain > residual.energy / 4 {
                Fx::MAX
            } else if soft {
                fine.max(residual.closure) / allowed
            } else {
                Fx::ONE
            };
            let rough = residual.landed
                && (residual.tangled || residual.constraints > 1)
                && residual.constraints <= LANDING_CONSTRAINTS
                || residual.rollered && residual.constraints <= ROLLER_CONSTRAINTS
                || (residual.overdamped || residual.coupled) && size == Fx::ONE;
            residual.verdict = if residual.failed {
                Verdict::Failed
            } else if residual.backoff == 0 && (soft || gained || rough) {
                Verdict::Soft
            } else {
                Verdict::Good
            };
            self.any |= residual.verdict != Verdict::Good;
            self.gained |= residual.gain > 0;
        }
    }

    /// Slows the islands that gained energy by just that much.
    pub fn trim_energy(&self, bodies: &mut SolverBodies) {
        for (member, speeds) in bodies.members.iter().zip(&mut bodies.speeds).take_while(|_| self.gained) {
            let residual = member.map(|member| &self.all[member.island as usize]);
            if let Some(&Residual { gain: gain @ 1.., energy, .. }) = residual {
                let share = (Scaled::wide(gain as u128, -1) / Scaled::wide(energy as u128, 0))
                    .min(Scaled::ONE)
                    .times_bits(ONE.into());
                speeds.iter_mut().for_each(|speed| *speed -= narrow(i64::from(*speed) * share));
            }
        }
    }

    /// Forces do the work push · (travel − Δv / 2) over the tick, and whatever else a body gained came from constraints.
    #[inline(always)]
    fn audit_energy(&mut self, clock: &Clock, work: &Work, bodies: &SolverBodies) {
        let lifts = [SLOP, LIFT_SLACK].map(|height| Scaled::of(clock.gravity * height * 2));
        for (slot, member) in bodies.members.iter().enumerate() {
            let Some(SolverBody { body, island, .. }) = *member else { continue };
            let residual = &mut self.all[island as usize];
            if residual.powered
                || residual.constraints == 0
                || !residual.lively && i64::from(residual.constraints) > CHEAP_CONSTRAINTS[0]
            {
                continue;
            }
            let (mut after, mut gain) = (0_i64, 0_i64);
            let (first, last) = (&bodies.first_speeds[slot], &bodies.speeds[slot]);
            let (push, travel) = (&bodies.pushes[slot], &bodies.travel[slot]);
            for part in 0..6 {
                let (first, last) = (i64::from(first[part]), i64::from(last[part]));
                let (push, travel) = (i64::from(push[part]), i64::from(travel[part]));
                after = after.wrapping_add(last * last);
                gain = gain.wrapping_add(last * last - first * first - push * (2 * travel - last + first));
            }
            let rounding = lifts[usize::from(residual.lively)]
                .shifted(64 - 2 * bodies.unit(island).0 as i32)
                .times_bits(1)
                .max(1 << 10);
            let slack = (after >> ENERGY_SLACK_BITS) * i64::from(clock.substeps) + rounding;
            let mass = work.bodies[body as usize].mass.to_bits();
            residual.energy += i128::from(after) * i128::from(mass);
            residual.gain = residual.gain.saturating_add(i128::from(gain.saturating_sub(slack)) * i128::from(mass));
        }
    }
}
