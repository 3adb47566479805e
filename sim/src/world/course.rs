//! The way that a body is expected to take through a step, which contacts are found along, and the way that it took.

use super::step::Tick;
use crate::broadphase::{Index, Place};
use crate::collide::Course;
use crate::joint::JointKind;
use crate::math::quick;
use crate::math::{Fx, Pose, Vec3};
use crate::object::Definition;
use crate::solver::{Body, Clock};
use crate::state::{Mover, State};

/// Radians in a step. With less, a body's axis and its centre's path are as good as straight.
const STRAIGHT_TURN: Fx = Fx::from_ratio(1, 32);
/// Whole turns in a radian.
const PER_TURN: Fx = Fx::from_ratio(1 << 31, Fx::PI.to_bits());
/// The cosine of half of half a radian.
const SLIGHT_COSINE: Fx = Fx::from_ratio(969, 1000);
/// How many welds away a body still swings about the joint that holds the first of them.
const WELDS: usize = 6;

/// `surge` is how much further a motor may move its surface. Its `last` place only saves work.
#[inline(always)]
pub(super) fn place_of(body: &Body, last: &Place, clock: &Clock, surge: Fx) -> Place {
    let definition = &*body.definition;
    let mut course = Course::straight(quick::times(body.motion.velocity, clock.tick_seconds));
    // Whatever held it up is expected to go on doing so.
    let borne = if body.habit.steady { quick::times(clock.fall, definition.gravity_scale) } else { Vec3::ZERO };
    if body.dynamic && body.push != borne {
        let fall = quick::times(quick::sub(body.push, borne), quick::mul(clock.tick_seconds, Fx::HALF));
        (course.travel, course.bend) = (course.travel + fall * (clock.substeps + 1), fall * clock.substeps);
    }
    let mut swing = surge;
    if definition.sweep != Fx::ZERO && body.spin != Vec3::ZERO {
        let turn = quick::times(body.spin, clock.tick_seconds);
        let (moving, is_free) = (visible(definition, turn), body.dynamic && !body.has_joints);
        swing += quick::mul(quick::length_bound(moving).min(Fx::ONE), definition.sweep);
        course.turn = quick::outward(&body.axes, if is_free { free_turn(definition, turn) } else { moving });
        if is_free && !definition.axial && quick::spread(turn) > STRAIGHT_TURN && definition.inertia.is_uneven() {
            let midway = definition.inertia.tumble(body.spin, clock.tick_seconds / 2);
            course.twist = quick::outward(&body.axes, quick::times(midway, clock.tick_seconds) - turn);
            course.turn += course.twist;
            swing += quick::mul(quick::length_bound(course.twist).min(Fx::ONE), definition.sweep);
        }
    }
    let mut place = Place::new(definition, [&body.motion.pose, &body.centre], body.axes, (course, swing), Some(last));
    place.surges = surge > Fx::ZERO;
    (place.even, place.held) = (surge == Fx::ZERO && course.twist == Vec3::ZERO, body.dynamic && body.habit.steady);
    place
}

/// The part of a turn about a body's own axes that moves its surface.
#[inline]
pub(super) fn visible(definition: &Definition, turn: Vec3) -> Vec3 {
    if definition.axial { Vec3 { y: Fx::ZERO, ..turn } } else { turn }
}

/// A turn that moves a free body's surface as this one does. The axis of a round one circles its angular momentum.
#[inline]
fn free_turn(definition: &Definition, turn: Vec3) -> Vec3 {
    let tilt = visible(definition, turn);
    if !definition.axial || quick::mul(quick::spread(tilt), definition.sweep) < definition.met {
        return tilt;
    }
    Vec3 { y: turn.y * definition.inertia.axial_ratio(), ..turn }
}

/// How far an arc is from its chord.
fn sagitta(course: &Course) -> Fx {
    if course.arm == Vec3::ZERO {
        return Fx::ZERO;
    }
    course.arm.length() * (course.turn.dot(course.turn) / 8).min(Fx::from_int(2))
}

/// The course of a centre between two poses. Of the turns that would do, it takes the nearest to `guess`.
fn course_between(definition: &Definition, [from, to]: [&Pose; 2], guess: Vec3) -> Course {
    let mut course = Course::straight(to.position - from.position);
    let shortest = |sine: Vec3, cosine: Fx| quick::unit(sine).map(|axis| (axis, quick::dot(sine, axis).atan2(cosine)));
    let change = quick::compose(to.rotation, from.rotation.conjugate());
    if definition.axial {
        let guessed = quick::compose(quick::rotation(guess), from.rotation);
        let [from, to] = [guessed, to.rotation].map(|rotation| quick::axes(rotation).y);
        course.turn = guess + shortest(from.cross(to), from.dot(to)).map_or(Vec3::ZERO, |(axis, angle)| axis * angle);
    } else if let Some((axis, half)) = shortest(change.vector(), change.w).filter(|_| definition.sweep != Fx::ZERO) {
        let turns = quick::mul(quick::dot(axis, guess) - half * 2, PER_TURN).round();
        course.turn = quick::times(axis, (half + quick::mul(Fx::PI, turns)) * 2);
    }
    course
}

fn along(definition: &Definition, start: &Place, course: Course) -> Place {
    start.along(definition, course, quick::length(course.turn).min(Fx::ONE) * definition.sweep + sagitta(&course))
}

/// After the solve: a body's `expected` place, with the course that it really took.
pub(super) fn place_taken(body: &Body, expected: &Place, clock: &Clock) -> Place {
    let definition = &*body.definition;
    let guess = if definition.axial {
        expected.course.turn
    } else {
        quick::times(quick::radians(body.motion.angular_velocity), clock.tick_seconds)
    };
    let course = course_between(definition, [&body.centre, &definition.centre_at(&body.motion.pose)], guess);
    along(definition, expected, Course { arm: expected.course.arm, ..course })
}

/// After the solve, for a body that ends it turning slowly: whether the turn that it took is sure to have left its surface this
/// near to where it was `expected`. It is much quicker than [`place_taken`].
#[inline]
pub(super) fn ended_within(body: &Body, expected: &Place, distance: Fx) -> bool {
    let (definition, turn) = (&*body.definition, expected.course.turn);
    let change = quick::compose(definition.centre_at(&body.motion.pose).rotation, body.centre.rotation.conjugate());
    // Up to half a radian, a turn is within a twentieth of its square of twice its quaternion's vector.
    let sine = change.vector();
    let taken = quick::add(sine, sine);
    let miss = quick::length_bound(quick::sub(taken, turn)) + quick::dot(taken, taken) / 20;
    !definition.axial && change.w > SLIGHT_COSINE && quick::mul(miss, definition.sweep) < distance
}

/// For an object that goes straight from one pose to another.
pub(super) fn place_between(definition: &Definition, poses: [&Pose; 2]) -> Place {
    let [from, to] = poses.map(|pose| definition.centre_at(pose));
    along(definition, &Place::resting(definition, poses[0]), course_between(definition, [&from, &to], Vec3::ZERO))
}

impl Body {
    /// After the solve: how far its centre has gone, even if it was reused.
    pub(super) fn went(&self) -> Vec3 {
        self.definition.centre_at(&self.motion.pose).position - self.centre.position
    }

    /// After the solve: notes whether it fell or was held, as against how it began the step.
    #[inline]
    pub(super) fn note_habit(&mut self, began: &Mover, clock: &Clock) {
        let fall = quick::times(clock.fall, self.definition.gravity_scale);
        let gained = quick::sub(self.motion.velocity, began.motion.velocity);
        let wide = |v: Vec3| v.x.mul_wide(fall.x) + v.y.mul_wide(fall.y) + v.z.mul_wide(fall.z);
        self.habit.steady = wide(gained).abs() * 2 < wide(fall) * i128::from(clock.substeps);
    }
}

impl Tick {
    /// Has contacts follow the arcs that hinges and ball joints swing bodies along.
    #[inline(never)]
    pub fn expect_arcs(&self, index: &mut Index, clock: &Clock) {
        for (at, body) in (0..).zip(&self.bodies).filter(|(_, body)| body.has_joints && body.can_meet) {
            let slot = self.slots[at as usize].1;
            if let Some(place) = self.arc_of(at, &index.slots[slot as usize].place, clock).filter(|_| body.dynamic) {
                index.set_place(slot, place);
            }
        }
    }

    /// A body's `place`, if it is better taken to swing about its first joint.
    pub fn arc_of(&self, first: u32, place: &Place, clock: &Clock) -> Option<Place> {
        let body = &self.bodies[first as usize];
        if quick::spread(body.spin) * clock.tick_seconds < STRAIGHT_TURN {
            return None;
        }
        let partner = |at: u32| {
            let def = &self.bodies[at as usize].definition.held.first()?.def;
            Some((def, def.to.and_then(|id| self.roster().body_of(id, at))))
        };
        let welded = |&at: &u32| partner(at).filter(|(def, _)| def.kind == JointKind::Weld)?.1;
        let holder = core::iter::successors(Some(first), welded).take(WELDS).last()?;
        let (def, other) = partner(holder).filter(|(def, _)| matches!(def.kind, JointKind::Hinge | JointKind::Ball))?;
        let pose = &self.bodies[holder as usize].motion.pose;
        let pivot = pose.position + quick::rotate(pose.rotation, def.frame_a.position);
        let (arm, turn) = (pivot - body.centre.position, quick::times(body.spin, clock.tick_seconds));
        // No sagitta is over the arm times an eighth of the turn's square.
        if quick::length_bound(arm) * quick::dot(turn, turn) < body.definition.met * 2 {
            return None;
        }
        let turn = quick::outward(&body.axes, turn);
        let axis = quick::unit(turn)?;
        let course = Course { arm: arm - axis * arm.dot(axis), turn, ..Course::default() };
        if sagitta(&course) < body.definition.met / 4 {
            return None;
        }
        let velocity = other.map(|other| &self.bodies[other as usize]).map_or(Vec3::ZERO, |other| {
            other.motion.velocity + quick::outward(&other.axes, other.spin).cross(pivot - other.centre.position)
        });
        let course = Course::about(course.arm, turn, velocity * clock.tick_seconds);
        Some(place.along(&body.definition, course, place.swing + sagitta(&course)))
    }

    #[inline(never)]
    pub fn note_habits(&mut self, state: &State, clock: &Clock) {
        for (body, began) in self.bodies.iter_mut().zip(state.movers()) {
            if body.dynamic && body.can_meet && !body.is_reused() {
                body.note_habit(began, clock);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;

    use super::*;
    use crate::math::tests::{any_rotation, cases, vector_within};
    use crate::object::Motion;
    use crate::{Object, Settings, Shape, fx, vec3};

    #[test]
    fn a_body_that_ended_within_a_distance_took_a_course_that_near() {
        let (clock, mut passed) = (Clock::slice(&Settings::default(), Fx::ONE / 60), 0);
        cases(4000, |rng| {
            let object = Object::new(Shape::cuboid(vec3!(1, 0.4, 2))).dynamic().rotated(any_rotation(rng));
            let object = object.angular_velocity(vector_within(rng, fx!(1200)));
            let definition = Arc::new(Definition::new(object.clone()));
            let mut body = Body::blank(&definition);
            body.take(
                &Mover { id: body.id, motion: Motion::of(&object), habit: body.habit },
                &definition,
                None,
                &clock,
            );
            let expected = place_of(&body, &Place::default(), &clock, Fx::ZERO);
            let turn = expected.course.turn + vector_within(rng, fx!(0.1));
            body.motion.pose.rotation = quick::rotation(turn) * body.motion.pose.rotation;
            let (miss, distance) =
                ((turn - expected.course.turn).length() * definition.sweep, rng.between(fx!(0), fx!(0.2)));
            if ended_within(&body, &expected, distance) {
                assert!(miss <= distance, "{miss} for {distance}");
                passed += 1;
            }
        });
        assert!(passed > 500, "{passed}");
    }
}
