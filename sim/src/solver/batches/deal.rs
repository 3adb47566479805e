//! Deals islands into batches, each of which works on a copy of its own.

use alloc::vec::Vec;

use super::{COSTS, Common, IslandBatch};
use crate::sets::Groups;
use crate::solver::iterate::Forest;
use crate::solver::num::lanes::LANES;
use crate::solver::{Body, ContactConstraint, Partner, Work};
use crate::threads::Threads;

/// Which bodies, contacts, joints and wheels each batch has, and each body's place in its batch.
#[derive(Clone, Default)]
pub(super) struct Deal {
    /// By island: its cost, and then its batch, and whether it has joints.
    batches: Vec<usize>,
    jointed: Vec<bool>,
    bodies: Groups,
    contact_constraints: Groups,
    joints: Groups,
    wheels: Groups,
    places: Vec<u32>,
}

impl Deal {
    /// Solves as many at a time as there are `batches`. There is a forest for each that was dealt.
    pub fn solve(
        &self,
        common: Common,
        threads: Threads,
        batches: &mut [IslandBatch],
        forests: &mut [Forest],
        mut work: Work,
    ) {
        for (round, forests) in forests.chunks_mut(batches.len()).enumerate() {
            let numbers = (round * batches.len()) as u32..(round * batches.len() + forests.len()) as u32;
            threads.each(batches.iter_mut().zip(forests).zip(numbers.clone()), |((batch, forest), number)| {
                batch.fill(self, number, &work);
                let (IslandBatch { solver, bodies, contacts, contact_constraints, joints, wheels }, jacobians) =
                    (batch, work.jacobians);
                common.solve(solver, forest, Work { bodies, contacts, contact_constraints, jacobians, joints, wheels });
            });
            batches.iter().zip(numbers).for_each(|(batch, number)| batch.hand_back(self, number, &mut work));
        }
    }

    /// Gives each batch a run of islands with about its share of the cost. It declines if one island is nearly all.
    pub fn arrange(
        &mut self,
        Work { bodies, contact_constraints, joints, wheels, .. }: &Work,
        total: usize,
        count: usize,
    ) -> bool {
        let island = |body: u32| bodies[body as usize].island as usize;
        let unsolved = (0..bodies.len() as u32).filter(|&body| !bodies[body as usize].is_reused());
        let owners = (contact_constraints.iter().map(|constraint| constraint.a), joints.iter().map(|joint| joint.body));
        self.batches.clear();
        self.batches.resize(bodies.len(), 0);
        unsolved.clone().for_each(|body| self.batches[island(body)] += COSTS[0]);
        owners.0.clone().for_each(|body| self.batches[island(body)] += COSTS[1]);
        wheels.iter().for_each(|wheel| self.batches[island(wheel.a)] += COSTS[1]);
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
        self.wheels.arrange(count, wheels.iter().map(|wheel| batch(wheel.a)).zip(0..));
        self.places.resize(bodies.len(), 0);
        for (_, members) in self.bodies.iter() {
            (0..).zip(members).for_each(|(place, &body)| self.places[body as usize] = place);
        }
        true
    }
}

impl IslandBatch {
    fn fill(&mut self, deal: &Deal, number: u32, work: &Work) {
        let own = deal.bodies.get(number);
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
        for (contact, &index) in (0..).zip(deal.contact_constraints.get(number)) {
            let constraint = work.contact_constraints[index as usize];
            self.contacts.push(work.contacts[constraint.contact as usize]);
            self.contact_constraints.push(ContactConstraint {
                contact,
                a: place(constraint.a),
                b: constraint.b.map(&mut place),
                ..constraint
            });
        }
        self.wheels.clear();
        for &index in deal.wheels.get(number) {
            let wheel = self.wheels.push_mut(work.wheels[index as usize]);
            (wheel.a, wheel.b) = (place(wheel.a), wheel.b.map(&mut place));
        }
        self.joints.clear();
        for &index in deal.joints.get(number) {
            let joint = self.joints.push_mut(work.joints[index as usize]);
            joint.body = deal.places[joint.body as usize];
            if let Partner::Body(body) = &mut joint.partner {
                *body = place(*body);
            }
        }
    }

    fn hand_back(&self, deal: &Deal, number: u32, work: &mut Work) {
        for (&index, solved) in deal.bodies.get(number).iter().zip(&self.bodies) {
            work.bodies[index as usize].take_result(solved);
        }
        for (&index, solved) in deal.contact_constraints.get(number).iter().zip(&self.contacts) {
            let contact = &mut work.contacts[work.contact_constraints[index as usize].contact as usize];
            (contact.impulses, contact.touching) = (solved.impulses, solved.touching);
        }
        for (&index, solved) in deal.wheels.get(number).iter().zip(&self.wheels) {
            work.wheels[index as usize].outcome = solved.outcome;
        }
        for (&index, solved) in deal.joints.get(number).iter().zip(&self.joints) {
            let joint = &mut work.joints[index as usize];
            (joint.reaction, joint.angle, joint.broken) = (solved.reaction, solved.angle, solved.broken);
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::object::Definition;
    use crate::{Fx, Object, Shape};

    /// 1,200 of them.
    pub fn bodies_in(island_of: impl Fn(u32) -> u32) -> Vec<Body> {
        let definition = Arc::new(Definition::new(Object::new(Shape::sphere(Fx::ONE)).dynamic()));
        let mut bodies = alloc::vec![Body::blank(&definition); 1200];
        (0..).zip(&mut bodies).for_each(|(at, body)| (body.island, body.dynamic) = (island_of(at), true));
        bodies
    }

    pub fn work_of(bodies: &mut [Body]) -> Work<'_> {
        Work { bodies, contacts: &mut [], contact_constraints: &[], jacobians: &[], joints: &mut [], wheels: &mut [] }
    }

    /// The size of each of four batches, for islands of this size.
    fn dealt(island: u32) -> Option<Vec<usize>> {
        let (mut bodies, mut deal) = (bodies_in(|at| at / island * island), Deal::default());
        let accepted = deal.arrange(&work_of(&mut bodies), 1200 * COSTS[0], 4);
        accepted.then(|| (0..4).map(|batch| deal.bodies.get(batch).len()).collect())
    }

    #[test]
    fn islands_are_dealt_evenly_and_whole_unless_one_is_nearly_everything() {
        assert_eq!(dealt(10).unwrap(), [300; 4]);
        assert_eq!(dealt(400).unwrap(), [400, 400, 400, 0]);
        assert_eq!(dealt(1000), None);
    }
}
