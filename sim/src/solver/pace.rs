//! Decides which islands need finer substeps.
//!
//! Contacts are iterated, which limits how stiff they can be at a given substep. Two arrangements need more: a light
//! body caught between a much heavier one and something else, and a tall column. An island with either takes two or
//! four times the substeps, with contacts stiffened to match. The choice rests on what touches what, not on loads,
//! which would change with it.

use alloc::vec::Vec;

use super::{Clock, Work};
use crate::constants::{FINER_COLUMNS, FINER_MASS_RATIOS, SLOP};
use crate::math::Fx;

#[derive(Clone, Copy, Default)]
struct Holds {
    touches: u32,
    /// Those of its touches that have three points or more.
    faces: u32,
    joints: u32,
}

#[derive(Clone, Copy, Default)]
struct Island {
    pace: u8,
    /// Its bodies that lie between two faces and touch nothing else, and the greatest inverse of their sizes.
    stacked: i32,
    fineness: Fx,
}

#[derive(Clone, Default)]
pub(super) struct Paces {
    holds: Vec<Holds>,
    islands: Vec<Island>,
}

impl Paces {
    /// Sets each body's pace, and gives a bit for each pace in use.
    pub fn assign(&mut self, clock: &Clock, Work { bodies, contacts, couplings, ties, .. }: &mut Work) -> u8 {
        if couplings.is_empty() {
            return 1;
        }
        self.holds.clear();
        self.holds.resize(bodies.len(), Holds::default());
        self.islands.clear();
        self.islands.resize(bodies.len(), Island::default());
        let touching = couplings.iter().filter(|coupling| {
            // Among thin plates, even the next but one is near enough to count as touching.
            let thin = bodies[coupling.a as usize].definition.inverse_thickness;
            contacts[coupling.contact as usize].touching
                && (thin * SLOP < Fx::HALF || coupling.stance.gaps[0] * thin < Fx::ONE)
        });
        for coupling in touching.clone() {
            for body in [coupling.a].into_iter().chain(coupling.b) {
                self.holds[body as usize].touches += 1;
                self.holds[body as usize].faces += u32::from(contacts[coupling.contact as usize].count > 2);
            }
        }
        let joined = ties.iter().map(|tie| (tie.body, tie.dynamic_partner()));
        joined
            .clone()
            .flat_map(|(a, b)| [a].into_iter().chain(b))
            .for_each(|body| self.holds[body as usize].joints += 1);

        let masses = || bodies.iter().map(|body| body.mass);
        if masses().max() > masses().min().map(|least| least * FINER_MASS_RATIOS[0]) {
            let pairs = touching.map(|coupling| (coupling.a, coupling.b)).chain(joined);
            for (a, b) in pairs.filter_map(|(a, b)| Some((a as usize, b? as usize))) {
                let mass = |body: usize| bodies[body].mass;
                let (light, heavy) = if mass(a) < mass(b) { (a, b) } else { (b, a) };
                let Holds { touches, joints, .. } = self.holds[light];
                if touches > 0 && touches + joints > 1 && bodies[b].dynamic {
                    let pace = FINER_MASS_RATIOS.iter().filter(|&&ratio| mass(heavy) > mass(light) * ratio).count();
                    let island = &mut self.islands[bodies[a].island as usize];
                    island.pace = island.pace.max(pace as u8);
                }
            }
        }
        for (body, _) in bodies.iter().zip(&self.holds).filter(|(_, holds)| (holds.touches, holds.faces) == (2, 2)) {
            let island = &mut self.islands[body.island as usize];
            (island.stacked, island.fineness) =
                (island.stacked + 1, island.fineness.max(body.definition.inverse_thickness));
        }
        for Island { pace, stacked, fineness } in self.islands.iter_mut().filter(|island| island.stacked > 1) {
            let slenderness = clock.gravity * *fineness * *stacked * *stacked * *stacked;
            *pace = (*pace).max(FINER_COLUMNS.iter().filter(|&&limit| slenderness > Fx::from_int(limit)).count() as u8);
        }

        // Kinematic bodies are islands of their own, and whatever their contacts, keep the usual pace.
        let mut used = 0;
        for body in bodies.iter_mut().filter(|body| !body.is_reused()) {
            body.set_pace(if body.dynamic { self.islands[body.island as usize].pace } else { 0 });
            used |= 1 << body.pace;
        }
        used
    }
}
