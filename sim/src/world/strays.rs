//! Finds the bodies whose contacts were not enough for a step.
//!
//! Contacts are found along the way that a body is expected to take, and hold the points of it that lead. A blow or a joint
//! can send it another way within the step, and fast turning brings other points round. So such a body is swept along the way
//! that it really went, to see whether it sank into anything. A bounce is the other case: the solver has it at the end of a
//! substep, and for all that touch at once.

use super::course::{ended_within, place_taken, visible};
use super::step::Tick;
use crate::broadphase::{Index, Place, Side};
use crate::collide::Overlap;
use crate::constants::{FAST_TURN, HEAP_CONTACTS, LIGHT_LOAD, SWERVE, WILD_TURN};
use crate::math::{Fx, Vec3, quick};
use crate::narrowphase::{first_overlap, first_overlap_of_ball, may_block};
use crate::object::BodyKind;
use crate::solver::{Body, Clock, ContactConstraint, ContactJacobian};
use crate::state::Contact;

/// A body that left the way that its contacts were found along.
#[derive(Clone, Copy)]
pub(super) struct Stray {
    /// With the course that it really took.
    pub place: Place,
    /// How far its surface ended from where it was expected.
    pub error: Fx,
    /// Whether that, or its turning, could have taken it deep into something. If not, it is so thin that any slip might.
    is_far: bool,
    /// How deep that counts as.
    depth: Fx,
    /// Whether it is a loose body that goes further than its own thickness in a step, and was turned aside.
    pub swerved: bool,
    /// Whether its turning is too much, and too uneven, to be known from its two ends.
    is_wild: bool,
}

impl Stray {
    /// After the solve.
    #[inline]
    pub fn of(body: &Body, expected: &Place, clock: &Clock) -> Option<Self> {
        let (definition, core) = (&*body.definition, body.definition.core.1);
        let allowed = definition.margin + if definition.convex { core / 2 } else { Fx::ZERO };
        let aside = quick::spread(quick::sub(body.moved, expected.course.travel));
        let turn = quick::mul(quick::spread(visible(definition, body.spin)), clock.tick_seconds);
        let is_thin = core < definition.margin * 2 && aside > core / 64;
        let depth = (core / 8).min(SWERVE);
        let swerved = aside > depth && !body.has_joints && quick::spread(expected.course.travel) > core;
        let is_slow = aside + quick::mul(turn, definition.sweep) + expected.swing <= allowed;
        if !is_thin && !swerved && (is_slow || turn <= FAST_TURN && ended_within(body, expected, allowed - aside)) {
            return None;
        }
        let place = place_taken(body, expected, clock);
        let [travel, twist] = [place.course.travel - expected.course.travel, place.course.turn - expected.course.turn];
        let error = quick::length(travel) + quick::length(twist) * definition.sweep;
        let is_far = swerved || error > allowed || turn > FAST_TURN && place.swing > allowed;
        let is_uneven = error > allowed || expected.course.twist != Vec3::ZERO;
        let is_wild = is_uneven && !body.has_joints && turn > WILD_TURN;
        let depth = if swerved { depth } else { Fx::MAX };
        (is_far || is_thin).then_some(Self { place, error, is_far, depth, swerved, is_wild })
    }

    /// Whether it went where objects could be that the search for its contacts did not come across.
    pub fn left_bounds(&self, body: &Body) -> bool {
        self.is_far || self.error > body.definition.margin / 2
    }

    /// The share of the step at which it sank into another object. A static one must also never be reached by its middle,
    /// since a triangle does not push back what is behind it.
    pub fn sank(&self, own: Side, other: Side) -> Option<Fx> {
        let (own, (centre, core)) = (Side { place: &self.place, ..own }, own.definition.core);
        if !may_block(own, other) {
            return None;
        }
        let deep = self.is_far.then(|| first_overlap(own, other, Overlap::Deep(self.depth))).flatten();
        let is_static = other.definition.kind == BodyKind::Static;
        let middle = is_static.then(|| first_overlap_of_ball(own, (centre, core / 4), other, Overlap::New)).flatten();
        deep.into_iter().chain(middle).min()
    }

    /// Whether it may have, for all that can be known.
    pub fn may_have_sunk(&self, own: Side, other: Side) -> bool {
        let ball = (own.definition.centre.map_or(Vec3::ZERO, |centre| centre.position), own.definition.reach);
        let own = Side { place: &self.place, ..own };
        self.is_wild && may_block(own, other) && first_overlap_of_ball(own, ball, other, Overlap::Any).is_some()
    }

    /// Whether it is worth asking about this object at all.
    pub fn concerns(&self, other: Side) -> bool {
        (self.is_far || other.definition.kind == BodyKind::Static) && other.place.bounds.overlaps(&self.place.bounds)
    }
}

/// A point that closes within a step.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    /// Seconds from the start, until it is within the gap at which its pair has met.
    pub wait: Fx,
    pub speed: Fx,
}

impl Tick {
    /// The first of a contact's points to close in this step at more than `least` metres a second, before the solve.
    pub fn first_impact(
        &self,
        constraint: &ContactConstraint,
        jacobian: &ContactJacobian,
        least: Fx,
        clock: &Clock,
    ) -> Option<Impact> {
        let (a, b) = (&self.bodies[constraint.a as usize], constraint.b.map(|b| &self.bodies[b as usize]));
        let met = a.definition.met.min(b.map_or(Fx::MAX, |b| b.definition.met));
        let push = |body: &Body| if body.habit.steady { Vec3::ZERO } else { body.push };
        let gain = constraint.normal().dot(b.map_or(Vec3::ZERO, push) - push(a));
        let (approaches, acceleration) = (constraint.approach(jacobian, &self.bodies), gain * clock.rate);
        let velocity = a.motion.velocity - b.map_or(Vec3::ZERO, |b| b.motion.velocity);
        let is_round = a.definition.sweep == Fx::ZERO || b.is_some_and(|b| b.definition.sweep == Fx::ZERO);
        let aside = if is_round { velocity.cross(constraint.normal()).length() } else { Fx::ZERO };
        let impact = |(&gap, speed): (&Fx, Fx)| {
            // In a graze the normal turns a long way while the last of the gap closes.
            let met = if speed < aside && speed > Fx::ZERO { (met * (speed / aside)).max(met / 8) } else { met };
            if gap <= met {
                return Some(Impact { wait: Fx::ZERO, speed });
            }
            // Each substep moves a body at the speed that it ends with.
            let (way, start) = (gap - met / 2, speed + gain.max(Fx::ZERO) / 2);
            let square = start * start + acceleration * way * 2;
            let speed = square.max(Fx::ZERO).sqrt();
            let is_reached = (start + acceleration * clock.tick_seconds / 2) * clock.tick_seconds > gap - met / 4;
            (is_reached && start + speed > Fx::ZERO).then(|| Impact { wait: way * 2 / (start + speed), speed })
        };
        let points = constraint.gaps[..constraint.count.into()].iter().zip(approaches);
        points.filter_map(impact).filter(|it| it.speed > least).min_by_key(|it| it.wait)
    }

    /// After the solve: adds to those the loose bodies that a motor set out to strike within the step. Their contacts were
    /// found before it had any way to go.
    pub fn note_swings(&mut self, index: &Index, contacts: &[Contact]) {
        let Self { bodies, slots, contact_constraints, surges, bouncing, .. } = self;
        for constraint in contact_constraints.iter().take_while(|_| !surges.is_empty()) {
            let Some(b) = constraint.dynamic_partner(bodies) else { continue };
            let swings_at = |bat: u32, ball: u32| {
                let ball = &bodies[ball as usize];
                !ball.has_joints
                    && index.slots[slots[bat as usize].1 as usize].place.surges
                    && constraint.gaps[..constraint.count.into()].iter().all(|&gap| gap > ball.definition.met)
            };
            let is_struck = contacts[constraint.contact as usize].impulses.total > 0;
            bouncing.extend((is_struck && (swings_at(constraint.a, b) || swings_at(b, constraint.a))).then_some(b));
        }
    }

    /// Lists the bodies that are going to bounce, but for those in heaps.
    #[inline(never)]
    pub fn foresee_bounces(&mut self, jacobians: &[ContactJacobian], contacts: &[Contact], clock: &Clock) {
        let mut bouncing = core::mem::take(&mut self.bouncing);
        bouncing.clear();
        for constraint in self.contact_constraints.iter().filter(|constraint| constraint.restitution > 0) {
            let least = constraint.bounce_speed(clock, &self.bodies, &contacts[constraint.contact as usize].impulses);
            let impact = self.first_impact(constraint, &jacobians[constraint.jacobian as usize], least, clock);
            bouncing.extend(impact.map(|_| constraint.a));
        }
        bouncing.dedup();
        if !bouncing.is_empty() {
            let island = |body: u32| self.bodies[body as usize].island as usize;
            self.loaded.clear();
            self.loaded.resize(self.bodies.len(), 0);
            for constraint in self.contact_constraints.iter().filter(|it| it.dynamic_partner(&self.bodies).is_some()) {
                let load = contacts[constraint.contact as usize].impulses.pressure() * clock.rate;
                self.loaded[island(constraint.a)] += u32::from(load >= LIGHT_LOAD);
            }
            bouncing.retain(|&body| self.loaded[island(body)] <= HEAP_CONTACTS);
        }
        self.bouncing = bouncing;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::Definition;
    use crate::{Object, ObjectId, Pose, Quat, Shape, fx, vec3};

    #[test]
    fn a_rod_that_began_deep_in_a_surface_has_sunk_before_its_middle_crosses() {
        let corners = [vec3!(-4, 0, -4), vec3!(0, 0, 4), vec3!(4, 0, -4)];
        let floor = Definition::new(Object::new(Shape::mesh(corners, [[0, 1, 2]]).unwrap()));
        let rod = Definition::new(Object::new(Shape::cylinder(fx!(0.01), fx!(1))).dynamic());
        // Its middle is 3 mm up and goes 9 mm down, so it crosses a third of the way through the step.
        let lying = Pose::new(vec3!(0, 0.003, 0), Quat::from_euler(vec3!(0, 0, 90)));
        let (place, still) =
            (Place::heading(&rod, &lying, vec3!(0, -0.009, 0)), Place::resting(&floor, &Pose::IDENTITY));
        let stray = Stray { place, error: fx!(0.009), is_far: true, depth: Fx::MAX, swerved: false, is_wild: false };
        let side = |id, definition, place| Side { id: ObjectId::new(id), definition, place };
        let share = stray.sank(side(1, &rod, &place), side(2, &floor, &still)).unwrap();
        assert!(share < Fx::ONE / 3, "{share}");
    }
}
