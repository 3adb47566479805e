//! Deals islands into lots that threads can solve apart, or that fit the cache.
//! Each lot works on its own copy of its islands, and since
//! islands are independent, gets the bits that one solve of them all would.

use alloc::vec::Vec;

use super::{Body, Clock, Coupling, Partner, Patch, Simd, Solver, Tie, Work};
use crate::sets::Groups;
use crate::state::Contact;
use crate::threads::Threads;

/// Rough costs, in units of about 100 ns: of a body, a contact and a joint, and the least that is worth a thread.
const COSTS: [usize; 3] = [1, 2, 20];
const LEAST_LOT: usize = 500;
/// Contacts whose rows stay in the CPU's cache from one pass to the next.
const CACHED_CONTACTS: usize = 2000;

#[derive(Clone, Default)]
struct Lot {
    number: u32,
    solver: Solver,
    /// Its own, and then a copy of a kinematic body for each contact or joint that needs one.
    bodies: Vec<Body>,
    contacts: Vec<Contact>,
    couplings: Vec<Coupling>,
    ties: Vec<Tie>,
}

/// Which bodies, couplings and ties each lot has, and each body's place in its lot.
#[derive(Clone, Default)]
struct Deal {
    /// By island: its cost, and then its lot.
    lots: Vec<usize>,
    bodies: Groups,
    couplings: Groups,
    ties: Groups,
    places: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Lots {
    whole: Solver,
    deal: Deal,
    lots: Vec<Lot>,
}

impl Lots {
    pub fn solve(&mut self, clock: &Clock, simd: Simd, threads: Threads, mut work: Work) {
        let unsolved = work.bodies.iter().filter(|body| !body.is_reused()).count();
        let total = unsolved * COSTS[0] + work.couplings.len() * COSTS[1] + work.ties.len() * COSTS[2];
        let at_once = threads.shares(total / LEAST_LOT);
        let count = at_once.max(work.couplings.len() / CACHED_CONTACTS);
        if count == 1 || !self.deal.arrange(&work, total, count) {
            return self.whole.solve(clock, simd, work);
        }
        let Self { deal, lots, .. } = self;
        lots.resize_with(lots.len().max(at_once), Lot::default);
        for first in (0..count).step_by(at_once) {
            let lots = &mut lots[..at_once.min(count - first)];
            lots.iter_mut().zip(first as u32..).for_each(|(lot, number)| lot.number = number);
            threads.each(lots, |lot| {
                lot.fill(deal, &work);
                lot.solve(clock, simd, work.patches);
            });
            lots.iter().for_each(|lot| lot.hand_back(deal, &mut work));
        }
    }
}

impl Deal {
    /// Gives each lot a run of islands with about its share of the cost. It declines if one island is nearly all.
    fn arrange(&mut self, Work { bodies, couplings, ties, .. }: &Work, total: usize, count: usize) -> bool {
        let island = |body: u32| bodies[body as usize].island as usize;
        let unsolved = (0..bodies.len() as u32).filter(|&body| !bodies[body as usize].is_reused());
        let owners = (couplings.iter().map(|coupling| coupling.a), ties.iter().map(|tie| tie.body));
        self.lots.clear();
        self.lots.resize(bodies.len(), 0);
        unsolved.clone().for_each(|body| self.lots[island(body)] += COSTS[0]);
        owners.0.clone().for_each(|body| self.lots[island(body)] += COSTS[1]);
        owners.1.clone().for_each(|body| self.lots[island(body)] += COSTS[2]);
        if self.lots.iter().any(|&cost| cost > total / 4 * 3) {
            return false;
        }
        let mut before = 0;
        for entry in &mut self.lots {
            (*entry, before) = ((before / total.div_ceil(count)).min(count - 1), before + *entry);
        }
        let lot = |body: u32| self.lots[island(body)] as u32;
        self.bodies.arrange(count, unsolved.map(|body| (lot(body), body)));
        self.couplings.arrange(count, owners.0.map(lot).zip(0..));
        self.ties.arrange(count, owners.1.map(lot).zip(0..));
        self.places.resize(bodies.len(), 0);
        for (_, members) in self.bodies.iter() {
            (0..).zip(members).for_each(|(place, &body)| self.places[body as usize] = place);
        }
        true
    }
}

impl Lot {
    fn fill(&mut self, deal: &Deal, work: &Work) {
        let own = deal.bodies.get(self.number);
        self.bodies.truncate(own.len());
        for (at, body) in own.iter().map(|&index| &work.bodies[index as usize]).enumerate() {
            if at == self.bodies.len() {
                self.bodies.push(Body::blank(&body.definition));
            }
            self.bodies[at].copy(body, deal.places[body.island as usize]);
        }
        let mut place = |index: u32| {
            let (body, end) = (&work.bodies[index as usize], self.bodies.len() as u32);
            if body.dynamic {
                return deal.places[index as usize];
            }
            self.bodies.push(Body { island: end, ..body.clone() });
            end
        };
        self.contacts.clear();
        self.couplings.clear();
        for (contact, &index) in (0..).zip(deal.couplings.get(self.number)) {
            let coupling = work.couplings[index as usize];
            self.contacts.push(work.contacts[coupling.contact as usize]);
            self.couplings.push(Coupling { contact, a: place(coupling.a), b: coupling.b.map(&mut place), ..coupling });
        }
        self.ties.clear();
        for &index in deal.ties.get(self.number) {
            let tie = self.ties.push_mut(work.ties[index as usize]);
            tie.body = deal.places[tie.body as usize];
            if let Partner::Body(body) = &mut tie.partner {
                *body = place(*body);
            }
        }
    }

    fn hand_back(&self, deal: &Deal, work: &mut Work) {
        for (&index, solved) in deal.bodies.get(self.number).iter().zip(&self.bodies) {
            work.bodies[index as usize].take_result(solved);
        }
        for (&index, solved) in deal.couplings.get(self.number).iter().zip(&self.contacts) {
            let contact = &mut work.contacts[work.couplings[index as usize].contact as usize];
            (contact.impulses, contact.touching) = (solved.impulses, solved.touching);
        }
        for (&index, solved) in deal.ties.get(self.number).iter().zip(&self.ties) {
            let tie = &mut work.ties[index as usize];
            (tie.strain, tie.turns, tie.wrapped) = (solved.strain, solved.turns, solved.wrapped);
        }
    }

    fn solve(&mut self, clock: &Clock, simd: Simd, patches: &[Patch]) {
        let Self { solver, bodies, contacts, couplings, ties, .. } = self;
        solver.solve(clock, simd, Work { bodies, contacts, couplings, patches, ties });
    }
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::object::{Definition, Motion};
    use crate::state::Mover;
    use crate::{Fx, Object, ObjectId, Settings, Shape};

    /// The size of each of four lots, for 1,200 bodies in islands of this size.
    fn dealt(island: u32) -> Option<Vec<usize>> {
        let (definition, clock) = (
            Arc::new(Definition::new(Object::new(Shape::sphere(Fx::ONE)).dynamic())),
            Clock::new(&Settings::default()),
        );
        let body = |at: u32| {
            let mover = Mover { id: ObjectId::new(at.into()), motion: Motion::NONE, calm: 0 };
            let mut body = Body::blank(&definition);
            body.take(&mover, &definition, None, &clock);
            Body { island: at / island * island, ..body }
        };
        let (mut bodies, mut deal) = ((0..1200).map(body).collect::<Vec<_>>(), Deal::default());
        let work = Work { bodies: &mut bodies, contacts: &mut [], couplings: &[], patches: &[], ties: &mut [] };
        deal.arrange(&work, 1200 * COSTS[0], 4).then(|| (0..4).map(|lot| deal.bodies.get(lot).len()).collect())
    }

    #[test]
    fn islands_are_dealt_evenly_and_whole_unless_one_is_nearly_everything() {
        assert_eq!(dealt(10).unwrap(), [300; 4]);
        assert_eq!(dealt(400).unwrap(), [400, 400, 400, 0]);
        assert_eq!(dealt(1000), None);
    }
}
