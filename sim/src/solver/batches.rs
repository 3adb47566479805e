//! Deals islands into batches that threads can solve apart, or that fit the cache. Each batch works on its own copy of its
//! islands, and since islands are independent, gets the bits that one solve of them all would.

use alloc::vec::Vec;

use super::iterate::Forest;
use super::num::lanes::LANES;
use super::{
    Body, Clock, ContactConstraint, ContactJacobian, JointConstraint, Partner, Remembered, Simd, Solver, Work,
};
use crate::sets::Groups;
use crate::state::Contact;
use crate::threads::Threads;

/// Rough costs, in units of about 100 ns: of a body, a contact and a joint, and the least that is worth a thread.
const COSTS: [usize; 3] = [1, 2, 20];
const LEAST_BATCH: usize = 500;
/// Contacts whose rows stay in the CPU's cache from one pass to the next, and as how many of those a joint counts.
const CACHED_CONTACTS: usize = 1000;
const JOINT_BULK: usize = 3;

#[derive(Clone, Default)]
struct IslandBatch {
    number: u32,
    solver: Solver,
    /// Its own, and then a copy of a kinematic body for each contact or joint that needs one.
    bodies: Vec<Body>,
    contacts: Vec<Contact>,
    contact_constraints: Vec<ContactConstraint>,
    joints: Vec<JointConstraint>,
}

/// Which bodies, contacts and joints each batch has, and each body's place in its batch.
#[derive(Clone, Default)]
struct Deal {
    /// By island: its cost, and then its batch, and whether it has joints.
    batches: Vec<usize>,
    jointed: Vec<bool>,
    bodies: Groups,
    contact_constraints: Groups,
    joints: Groups,
    places: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct IslandBatches {
    remembered: Vec<Remembered>,
    /// By batch. It is planted again only if that has other joints.
    forests: Vec<Forest>,
    deal: Deal,
    batches: Vec<IslandBatch>,
}

impl IslandBatches {
    /// The direct solver's work since the last call, if one thread did it all.
    pub fn take_spent(&mut self) -> usize {
        self.batches.first_mut().map_or(0, |batch| core::mem::take(&mut batch.solver.direct.spent))
    }

    pub fn solve(&mut self, clock: &Clock, simd: Simd, threads: Threads, mut work: Work) {
        let unsolved = work.bodies.iter().filter(|body| !body.is_reused()).count();
        let total = unsolved * COSTS[0] + work.contact_constraints.len() * COSTS[1] + work.joints.len() * COSTS[2];
        let at_once = threads.shares(total / LEAST_BATCH);
        let count = at_once.max((work.contact_constraints.len() + work.joints.len() * JOINT_BULK) / CACHED_CONTACTS);
        let Self { deal, batches, remembered, forests } = self;
        Remembered::renew(remembered, work.joints, work.bodies, threads);
        batches.resize_with(batches.len().max(at_once), IslandBatch::default);
        if count == 1 || !deal.arrange(&work, total, count) {
            return batches[0].solver.solve(clock, simd, remembered, work);
        }
        forests.resize_with(forests.len().max(count), Forest::default);
        for first in (0..count).step_by(at_once) {
            let batches = &mut batches[..at_once.min(count - first)];
            batches.iter_mut().zip(first as u32..).for_each(|(batch, number)| batch.number = number);
            let mut swap_forests = |batches: &mut [IslandBatch]| {
                let own = batches.iter_mut().map(|batch| batch.solver.iterated.forest());
                own.zip(&mut forests[first..]).for_each(|(own, kept)| core::mem::swap(own, kept));
            };
            swap_forests(batches);
            threads.each(batches, |batch| {
                batch.fill(deal, &work);
                batch.solve(clock, simd, remembered, work.jacobians);
            });
            swap_forests(batches);
            batches.iter().for_each(|batch| batch.hand_back(deal, &mut work));
        }
    }
}

impl Deal {
    /// Gives each batch a run of islands with about its share of the cost. It declines if one island is nearly all.
    fn arrange(&mut self, Work { bodies, contact_constraints, joints, .. }: &Work, total: usize, count: usize) -> bool {
        let island = |body: u32| bodies[body as usize].island as usize;
        let unsolved = (0..bodies.len() as u32).filter(|&body| !bodies[body as usize].is_reused());
        let owners = (contact_constraints.iter().map(|constraint| constraint.a), joints.iter().map(|joint| joint.body));
        self.batches.clear();
        self.batches.resize(bodies.len(), 0);
        unsolved.clone().for_each(|body| self.batches[island(body)] += COSTS[0]);
        owners.0.clone().for_each(|body| self.batches[island(body)] += COSTS[1]);
        owners.1.clone().for_each(|body| self.batches[island(body)] += COSTS[2]);
        if self.batches.iter().any(|&cost| cost > total / 4 * 3) {
            return false;
        }
        self.jointed.clear();
        self.jointed.resize(bodies.len(), false);
        owners.1.clone().for_each(|body| self.jointed[island(body)] = true);
        let (share, [mut before, mut number, mut mechanisms]) = (total.div_ceil(count), [0; 3]);
        for (entry, &jointed) in self.batches.iter_mut().zip(&self.jointed) {
            // Mechanisms that are alike fill their lanes if a batch has a multiple of eight.
            let spare = if mechanisms % LANES == 0 { 0 } else { share / 4 };
            if before >= share * (number + 1) + spare && number + 1 < count {
                (number, mechanisms) = (number + 1, 0);
            }
            (*entry, before, mechanisms) = (number, before + *entry, mechanisms + usize::from(jointed));
        }
        let batch = |body: u32| self.batches[island(body)] as u32;
        self.bodies.arrange(count, unsolved.map(|body| (batch(body), body)));
        self.contact_constraints.arrange(count, owners.0.map(batch).zip(0..));
        self.joints.arrange(count, owners.1.map(batch).zip(0..));
        self.places.resize(bodies.len(), 0);
        for (_, members) in self.bodies.iter() {
            (0..).zip(members).for_each(|(place, &body)| self.places[body as usize] = place);
        }
        true
    }
}

impl IslandBatch {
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
            self.bodies.push_mut(body.clone()).island = end;
            end
        };
        self.contacts.clear();
        self.contact_constraints.clear();
        for (contact, &index) in (0..).zip(deal.contact_constraints.get(self.number)) {
            let constraint = work.contact_constraints[index as usize];
            self.contacts.push(work.contacts[constraint.contact as usize]);
            self.contact_constraints.push(ContactConstraint {
                contact,
                a: place(constraint.a),
                b: constraint.b.map(&mut place),
                ..constraint
            });
        }
        self.joints.clear();
        for &index in deal.joints.get(self.number) {
            let joint = self.joints.push_mut(work.joints[index as usize]);
            joint.body = deal.places[joint.body as usize];
            if let Partner::Body(body) = &mut joint.partner {
                *body = place(*body);
            }
        }
    }

    fn hand_back(&self, deal: &Deal, work: &mut Work) {
        for (&index, solved) in deal.bodies.get(self.number).iter().zip(&self.bodies) {
            work.bodies[index as usize].take_result(solved);
        }
        for (&index, solved) in deal.contact_constraints.get(self.number).iter().zip(&self.contacts) {
            let contact = &mut work.contacts[work.contact_constraints[index as usize].contact as usize];
            (contact.impulses, contact.touching) = (solved.impulses, solved.touching);
        }
        for (&index, solved) in deal.joints.get(self.number).iter().zip(&self.joints) {
            let joint = &mut work.joints[index as usize];
            (joint.reaction, joint.angle, joint.broken) = (solved.reaction, solved.angle, solved.broken);
        }
    }

    fn solve(&mut self, clock: &Clock, simd: Simd, remembered: &[Remembered], jacobians: &[ContactJacobian]) {
        let Self { solver, bodies, contacts, contact_constraints, joints, .. } = self;
        solver.solve(clock, simd, remembered, Work { bodies, contacts, contact_constraints, jacobians, joints });
    }
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::object::{Definition, Motion};
    use crate::state::Mover;
    use crate::{Fx, Object, ObjectId, Settings, Shape};

    /// The size of each of four batches, for 1,200 bodies in islands of this size.
    fn dealt(island: u32) -> Option<Vec<usize>> {
        let (definition, clock) = (
            Arc::new(Definition::new(Object::new(Shape::sphere(Fx::ONE)).dynamic())),
            Clock::new(&Settings::default()),
        );
        let body = |at: u32| {
            let mover = Mover { id: ObjectId::new(at.into()), motion: Motion::NONE, habit: Default::default() };
            let mut body = Body::blank(&definition);
            body.take(&mover, &definition, None, &clock);
            body.island = at / island * island;
            body
        };
        let (mut bodies, mut deal) = ((0..1200).map(body).collect::<Vec<_>>(), Deal::default());
        let work =
            Work { bodies: &mut bodies, contacts: &mut [], contact_constraints: &[], jacobians: &[], joints: &mut [] };
        deal.arrange(&work, 1200 * COSTS[0], 4).then(|| (0..4).map(|batch| deal.bodies.get(batch).len()).collect())
    }

    #[test]
    fn islands_are_dealt_evenly_and_whole_unless_one_is_nearly_everything() {
        assert_eq!(dealt(10).unwrap(), [300; 4]);
        assert_eq!(dealt(400).unwrap(), [400, 400, 400, 0]);
        assert_eq!(dealt(1000), None);
    }
}
