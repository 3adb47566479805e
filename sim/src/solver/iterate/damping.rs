//! Damping in lanes, at the start of each substep, for the bodies that have any.
//!
//! Taken implicitly, v' = (v + push + impulses) / (1 + d h). A body then coasts exactly v / d, falls at g / d and weighs what
//! it should. The impulses are not known yet, so the last substep's stand in for those of contacts. Nothing can for those
//! of joints, so a jointed body decays by e^(−d h) beforehand, which misses the first two figures by d h / 2.

use alloc::vec::Vec;

use super::residual::Residuals;
use crate::constants::JOINTED_DAMPING;
use crate::math::Fx;
use crate::solver::body::Decay;
use crate::solver::num::format::{Coefficient, Format};
use crate::solver::num::lanes::{Octet, narrow};
use crate::solver::{Body, Clock};

#[derive(Clone, Copy)]
struct Damped {
    slot: usize,
    island: u32,
    jointed: bool,
    /// The shares of v and of w that a substep takes, as coefficients.
    losses: [i64; 2],
    /// The fractions of a unit that rounding has yet to take.
    owed: [i64; 6],
}

#[derive(Clone, Default)]
pub struct Damping(Vec<Damped>);

impl Damping {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, clock: &Clock, body: &Body, slot: usize, jointed: bool) {
        let kept = |x: Fx| if jointed { Decay::by(x).left } else { (Fx::ONE + x).recip() };
        let losses = body.damping(clock).map(|x| Coefficient::of(Fx::ONE - kept(x)));
        self.0.push(Damped { slot, island: body.island, jointed, losses, owed: [0; 6] });
    }

    #[inline(never)]
    pub fn apply(&mut self, speeds: &mut [Octet], pushes: &[Octet], warm_start: &[Octet]) {
        for Damped { slot, jointed, losses, owed, .. } in &mut self.0 {
            for (part, (speed, owed)) in speeds[*slot].iter_mut().zip(owed).enumerate() {
                let coming =
                    if *jointed { 0 } else { i64::from(pushes[*slot][part]) + i64::from(warm_start[*slot][part]) };
                *owed += (i64::from(*speed) + coming) * losses[part / 3];
                let lost = narrow(*owed);
                (*speed, *owed) = (speed.wrapping_sub(lost), *owed - i64::from(lost) * Coefficient::ONE);
            }
        }
    }

    /// Notes the islands where that is too rough.
    pub fn measure(&self, residuals: &mut Residuals) {
        let most = Coefficient::of(JOINTED_DAMPING);
        for damped in self.0.iter().filter(|it| it.jointed && it.losses[0].max(it.losses[1]) > most) {
            residuals.of(damped.island).overdamped = true;
        }
    }
}
