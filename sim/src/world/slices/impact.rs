//! An impact takes no time, and changes only velocities.
//!
//! The direct solver takes it through the joints, and through all that touches and would not bounce. Bodies that touch
//! lightly and would bounce take their turns, pair by pair, which is how a blow runs along a row of balls.

use super::Start;
use super::group::Group;
use crate::constants::{LEAST_STEP_RATE, LIGHT_LOAD};
use crate::math::{Fx, Vec3};
use crate::solver::{Clock, ContactConstraint};
use crate::state::Impulses;
use crate::threads::Threads;

impl Group {
    /// After the contacts of a slice have been found: the seconds until its first impact.
    pub(super) fn next_impact(&mut self, clock: &Clock) -> Option<Fx> {
        let (bodies, constraints) = (&self.part.bodies, &self.found.contact_constraints);
        self.thresholds.clear();
        self.thresholds.extend(constraints.iter().map(|constraint| {
            if constraint.restitution > 0 {
                constraint.bounce_speed(clock, bodies, &self.solved[constraint.contact as usize].impulses)
            } else {
                // Anything slower cannot take a body far from the contacts that it has.
                bodies[constraint.a as usize].definition.margin * LEAST_STEP_RATE as i32
            }
        }));
        let each = constraints.iter().zip(&self.jacobians).zip(&self.thresholds);
        each.filter_map(|((it, jacobian), &least)| self.part.first_impact(it, jacobian, least, clock))
            .map(|it| it.wait)
            .min()
    }

    /// Takes every impact that is due, and those that they lead to at once. If there is none, all is left as it was.
    pub(super) fn strike_all(&mut self, start: Start, slice: &Clock) -> bool {
        let clock = Clock::slice(&start.settings.gravity(Vec3::ZERO), Fx::ZERO);
        let mut any = false;
        self.striking.clear();
        // Springs give nothing in no time.
        let wheels = core::mem::take(&mut self.part.wheels.constraints);
        while self.budget > 0 && self.strike(start, &clock) {
            any = true;
        }
        self.part.wheels.constraints = wheels;
        if !any {
            self.take_bodies(start, slice, true);
            self.part.contact_constraints.clone_from(&self.found.contact_constraints);
        }
        any
    }

    fn strike(&mut self, start: Start, clock: &Clock) -> bool {
        self.take_bodies(start, clock, false);
        core::mem::swap(&mut self.struck, &mut self.striking);
        let Self { part, found, jacobians, thresholds, struck, striking, .. } = self;
        striking.clear();
        part.contact_constraints.clear();
        part.bouncing.clear();
        for ((constraint, jacobian), &least) in found.contact_constraints.iter().zip(&*jacobians).zip(&*thresholds) {
            let a = &part.bodies[constraint.a as usize];
            let impact = part.first_impact(constraint, jacobian, least, clock);
            let nearest = constraint.gaps[..constraint.count.into()].iter().copied().fold(Fx::MAX, Fx::min);
            // An edge or a face strikes flat if it is about level with its nearest point, however near that has come.
            let near = a.definition.met + impact.map_or(Fx::ZERO, |it| nearest.max(it.speed * clock.tick_seconds));
            let load = found.contacts[constraint.contact as usize].impulses.pressure() * start.clock.rate;
            let waits = constraint.restitution > 0 && load < LIGHT_LOAD;
            if impact.is_some() || !waits && nearest <= near {
                let kept: &mut ContactConstraint = part.contact_constraints.push_mut(*constraint);
                kept.gaps = kept.gaps.map(|gap| if gap <= near { Fx::ZERO } else { gap });
                kept.restitution = impact.map_or(0, |_| kept.restitution);
                part.bouncing.extend(impact.map(|_| constraint.a));
                striking.extend(impact.map(|impact| (constraint.contact, impact.speed)));
            }
        }
        let before = |contact: u32| struck.binary_search_by_key(&contact, |it| it.0).map(|at| struck[at].1);
        if striking.iter().any(|&(contact, speed)| before(contact).is_ok_and(|was| speed > was - was / 32)) {
            // An impact that did not even slow its pair is something being crushed, and more would do no better.
            self.budget = 0;
        }
        if striking.is_empty() || self.budget == 0 {
            return false;
        }
        self.ledger.list_joints(&mut part.joints);
        part.joints.iter_mut().for_each(|joint| (joint.reaction.force, joint.reaction.torque) = Default::default());
        part.find_islands();
        let (bodies, struck) = (&part.bodies, &mut part.restless);
        struck.clear();
        struck.resize(bodies.len(), false);
        part.bouncing.iter().for_each(|&body| struck[bodies[body as usize].island as usize] = true);
        part.contact_constraints.retain(|constraint| struck[bodies[constraint.a as usize].island as usize]);
        part.joints.retain(|joint| struck[bodies[joint.body as usize].island as usize]);
        self.solved.iter_mut().for_each(|contact| contact.impulses = Impulses::default());
        part.solve(jacobians, clock, start.simd, Threads::default(), &mut self.solved);
        for (body, mover) in
            part.bodies.iter().zip(&mut self.movers).filter(|(body, _)| part.restless[body.island as usize])
        {
            (mover.motion.velocity, mover.motion.angular_velocity) =
                (body.motion.velocity, body.motion.angular_velocity);
        }
        self.note(start, clock, false);
        self.spend();
        true
    }
}
