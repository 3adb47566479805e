//! Cuts a tick's lists where no island or constraint crosses, and solves each span in place.

use alloc::vec::Vec;

use super::{Common, IslandBatch, cost};
use crate::solver::iterate::Forest;
use crate::solver::num::lanes::LANES;
use crate::solver::{Body, ContactConstraint, JointConstraint, Partner, WheelConstraint, Work};
use crate::threads::Threads;

/// Where a span starts in each list.
#[derive(Clone, Copy, Default)]
struct Cut {
    body: usize,
    contact: usize,
    constraint: usize,
    joint: usize,
    wheel: usize,
}

#[derive(Clone, Default)]
pub(super) struct Spans {
    /// By body: the first that it has to be solved with.
    firsts: Vec<u32>,
    /// In order: the bodies that a span could start with.
    starts: Vec<u32>,
    /// One for each span, and one for the end.
    cuts: Vec<Cut>,
}

impl Cut {
    fn before(body: usize, Work { contacts, contact_constraints, joints, wheels, .. }: &Work) -> Self {
        let constraint = contact_constraints.partition_point(|constraint| (constraint.a as usize) < body);
        let contact = contact_constraints.get(constraint).map_or(contacts.len(), |it| it.contact as usize);
        let wheel = wheels.partition_point(|wheel| (wheel.a as usize) < body);
        Self { body, contact, constraint, wheel, joint: joints.partition_point(|joint| (joint.body as usize) < body) }
    }

    fn cost(self) -> usize {
        cost(self.body, self.constraint + self.wheel, self.joint)
    }
}

impl Work<'_> {
    /// Takes off its front, which lies between these cuts.
    fn split_off(&mut self, from: Cut, to: Cut) -> Self {
        Self {
            bodies: self.bodies.split_off_mut(..to.body - from.body).unwrap_or_default(),
            contacts: self.contacts.split_off_mut(..to.contact - from.contact).unwrap_or_default(),
            contact_constraints: (self.contact_constraints.split_off(..to.constraint - from.constraint))
                .unwrap_or_default(),
            jacobians: self.jacobians,
            wheels: self.wheels.split_off_mut(..to.wheel - from.wheel).unwrap_or_default(),
            joints: self.joints.split_off_mut(..to.joint - from.joint).unwrap_or_default(),
        }
    }
}

/// Adds to every index of a body, wrapping.
fn renumber(bodies: &mut [Body], joints: &mut [JointConstraint], wheels: &mut [WheelConstraint], by: u32) {
    bodies.iter_mut().for_each(|body| body.island = body.island.wrapping_add(by));
    for wheel in wheels {
        (wheel.a, wheel.b) = (wheel.a.wrapping_add(by), wheel.b.map(|b| b.wrapping_add(by)));
    }
    for joint in joints {
        joint.body = joint.body.wrapping_add(by);
        if let Partner::Body(body) = &mut joint.partner {
            *body = body.wrapping_add(by);
        }
    }
}

impl Spans {
    /// Cuts the work into so many spans, some of which may be empty. It declines if one would have far over its share.
    pub fn arrange(&mut self, work: &Work, count: usize) -> bool {
        self.find_starts(work);
        let (Self { starts, cuts, .. }, end) = (self, Cut::before(work.bodies.len(), work));
        // Mechanisms that are alike fill their lanes if a span has a multiple of eight.
        let step = if work.joints.is_empty() || starts.len() < count * LANES { 1 } else { LANES };
        cuts.clear();
        cuts.push(Cut::default());
        cuts.extend((1..count).map(|span| {
            let wanted = end.cost() * span / count;
            let at = starts.partition_point(|&start| Cut::before(start as usize, work).cost() < wanted);
            starts.get((at + step / 2) / step * step).map_or(end, |&start| Cut::before(start as usize, work))
        }));
        cuts.push(end);
        let most = (end.cost() / 4).max(end.cost() / count * 3 / 2);
        cuts.windows(2).all(|span| span[1].cost() - span[0].cost() <= most)
    }

    fn find_starts(&mut self, Work { bodies, contact_constraints, joints, .. }: &Work) {
        self.firsts.clear();
        let mut any_kinematic = false;
        self.firsts.extend(bodies.iter().inspect(|body| any_kinematic |= !body.dynamic).map(|body| body.island));
        if any_kinematic {
            let touching = contact_constraints.iter().filter_map(|constraint| Some([constraint.a, constraint.b?]));
            for [a, b] in touching.chain(joints.iter().filter_map(|joint| Some([joint.body, joint.moving_partner()?])))
            {
                let first = &mut self.firsts[a.max(b) as usize];
                *first = a.min(b).min(*first);
            }
        }
        self.starts.clear();
        let mut needed = u32::MAX;
        for (at, &first) in self.firsts.iter().enumerate().rev() {
            needed = needed.min(first);
            self.starts.extend((needed as usize == at).then_some(needed));
        }
        self.starts.reverse();
    }

    /// There is a forest for each span.
    pub fn solve(
        &self,
        common: Common,
        threads: Threads,
        batches: &mut [IslandBatch],
        forests: &mut [Forest],
        mut work: Work,
    ) {
        let spans = self.cuts.windows(2).map(|span| (span[0], work.split_off(span[0], span[1])));
        threads.share_out(batches, spans.zip(forests), |batch, ((start, span), forest)| {
            batch.solve_span(common, forest, start, span)
        });
    }
}

impl IslandBatch {
    fn solve_span(&mut self, common: Common, forest: &mut Forest, start: Cut, span: Work) {
        let (Work { bodies, contacts, contact_constraints, jacobians, joints, wheels }, first) =
            (span, start.body as u32);
        self.contact_constraints.clear();
        self.contact_constraints.extend(contact_constraints.iter().map(|constraint| ContactConstraint {
            contact: constraint.contact - start.contact as u32,
            a: constraint.a - first,
            b: constraint.b.map(|b| b - first),
            ..*constraint
        }));
        // The passes that come to these one by one would wait for each.
        for body in &*bodies {
            common.simd.prefetch(body);
            common.simd.prefetch(&body.definition.inertia);
        }
        joints.iter().for_each(|joint| common.simd.prefetch(&common.remembered[joint.place as usize]));
        renumber(bodies, joints, wheels, first.wrapping_neg());
        let contact_constraints = &self.contact_constraints;
        common.solve(
            &mut self.solver,
            forest,
            Work { bodies, contacts, contact_constraints, jacobians, joints, wheels },
        );
        renumber(bodies, joints, wheels, first);
    }
}

#[cfg(test)]
mod tests {
    use super::super::deal::tests::{bodies_in, work_of};
    use super::*;

    /// The size of each of four spans, for 1,200 bodies.
    fn cut(island_of: impl Fn(u32) -> u32) -> Option<Vec<usize>> {
        let mut spans = Spans::default();
        let accepted = spans.arrange(&work_of(&mut bodies_in(island_of)), 4);
        accepted.then(|| spans.cuts.windows(2).map(|span| span[1].body - span[0].body).collect())
    }

    #[test]
    fn spans_are_even_and_end_only_between_islands() {
        assert_eq!(cut(|at| at / 10 * 10).unwrap(), [300; 4]);
        assert_eq!(cut(|at| at / 400 * 400).unwrap(), [400, 400, 400, 0]);
        assert_eq!(cut(|at| if at == 349 { 250 } else { at }).unwrap(), [350, 250, 300, 300]);
        assert_eq!(cut(|at| at % 100), None);
    }
}
