//! Deals islands into lots that threads can solve apart. Each lot works on its own copy of its islands, and since
//! islands are independent, gets the bits that one solve of them all would.

use alloc::vec::Vec;

use super::{Body, Clock, Coupling, Partner, Patch, Simd, Solver, Tie, Work};
use crate::sets::Groups;
use crate::state::Contact;
use crate::threads::Threads;

/// Rough costs, in units of about 100 ns: of a body, a contact and a joint, and the least that is worth a thread.
const COSTS: [usize; 3] = [1, 2, 20];
const LEAST_LOT: usize = 500;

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
    pub fn solve(&mut self, clock: &Clock, simd: Simd, threads: Threads, work: Work) {
        let unsolved = work.bodies.iter().filter(|body| !body.is_reused()).count();
        let total = unsolved * COSTS[0] + work.couplings.len() * COSTS[1] + work.ties.len() * COSTS[2];
        let count = threads.shares(total / LEAST_LOT);
        if count == 1 || !self.deal.arrange(&work, total, count) {
            return self.whole.solve(clock, simd, work);
        }
        let Self { deal, lots, .. } = self;
        (lots.len()..count).for_each(|number| lots.push(Lot { number: number as u32, ..Lot::default() }));
        threads.each(&mut lots[..count], |lot| {
            lot.fill(deal, &work);
            lot.solve(clock, simd, work.patches);
        });
        for lot in &lots[..count] {
            for (&index, solved) in deal.bodies.get(lot.number).iter().zip(&lot.bodies) {
                work.bodies[index as usize].take_result(solved);
            }
            for (&index, solved) in deal.couplings.get(lot.number).iter().zip(&lot.contacts) {
                let contact = &mut work.contacts[work.couplings[index as usize].contact as usize];
                (contact.impulses, contact.touching) = (solved.impulses, solved.touching);
            }
            for (&index, solved) in deal.ties.get(lot.number).iter().zip(&lot.ties) {
                let tie = &mut work.ties[index as usize];
                (tie.strain, tie.turns, tie.wrapped) = (solved.strain, solved.turns, solved.wrapped);
            }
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
        self.bodies.clear();
        self.bodies.extend(deal.bodies.get(self.number).iter().map(|&index| {
            let body = &work.bodies[index as usize];
            Body { island: deal.places[body.island as usize], ..body.clone() }
        }));
        let mut place = |index: u32| {
            let (body, end) = (&work.bodies[index as usize], self.bodies.len() as u32);
            if body.definition.is_dynamic() {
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
        for tie in deal.ties.get(self.number).iter().map(|&index| work.ties[index as usize]) {
            let partner = if let Partner::Body(body) = tie.partner { Partner::Body(place(body)) } else { tie.partner };
            self.ties.push(Tie { body: place(tie.body), partner, ..tie });
        }
    }

    fn solve(&mut self, clock: &Clock, simd: Simd, patches: &[Patch]) {
        let Self { solver, bodies, contacts, couplings, ties, .. } = self;
        solver.solve(clock, simd, Work { bodies, contacts, couplings, patches, ties });
    }
}
