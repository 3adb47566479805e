//! The forces that a character puts on dynamic bodies. The capsule itself stops short of them, because the step would
//! let it push without limit.

use super::ground::Ground;
use super::movers::{moves, velocity_at};
use super::walker::{Walker, is_massless};
use crate::Hit;
use crate::constants::MAX_POSITION;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::BodyKind;
use crate::range::clamp_each;
use crate::world::ObjectRef;

/// A body bears at most this many times its own weight, so that a pebble is not trodden through the floor.
pub(super) const MOST_LOAD: i32 = 20;
/// A loose body that is this many times lighter than the character is kicked along, not stepped onto.
const LITTER_RATIO: i32 = 8;
/// The share of gravity at which ground counts as falling.
const FALLING: Fx = Fx::from_ratio(9, 10);
/// The upward part of a normal under which the contact is with the capsule's side.
const SIDE_ON: Fx = Fx::from_ratio(1, 20);

pub(super) struct Push {
    pub object: ObjectId,
    pub point: Option<Vec3>,
    pub force: Vec3,
    /// Whether it counts against the character's strength, as its weight does not.
    pub effort: bool,
}

/// The mass that a free body seems to have when pushed at a point: m / (1 + Σ ((r × d)ᵢ / kᵢ)²). A joint or the ground
/// can only add to it, so a force chosen by it never overshoots.
pub(super) fn apparent_mass(body: &ObjectRef<'_>, point: Vec3, direction: Vec3) -> Fx {
    let frame = body.definition().centre_at(&body.pose());
    let lever = frame.rotation.unrotate((point - frame.position).cross(direction));
    let turning = lever.scale(body.definition().inertia.inverse_gyration);
    body.mass() / (Fx::ONE + turning.dot(turning))
}

impl<'a> Walker<'a> {
    pub fn body(&self, id: ObjectId) -> Option<ObjectRef<'a>> {
        self.world.object(id).filter(|object| object.kind() == BodyKind::Dynamic && !is_massless(object))
    }

    pub fn is_litter(&self, id: ObjectId) -> bool {
        self.body(id).is_some_and(|body| body.definition().held.is_empty() && body.mass() * LITTER_RATIO < self.mass)
    }

    /// Notes a contact, and pushes a body against `normal` as hard as it takes to keep up with `velocity`.
    pub fn bump(&mut self, hit: &Hit, normal: Vec3, velocity: Vec3) {
        if self.stride.bumps.iter().any(|earlier| earlier.object == hit.object) {
            return;
        }
        self.stride.bumps.push(*hit);
        if self.is_dynamic {
            self.met_body |=
                self.world.object(hit.object).is_some_and(|it| it.kind() == BodyKind::Dynamic || moves(&it));
            return;
        }
        let Some(body) = self.body(hit.object) else { return };
        let mut point = hit.point;
        if hit.normal.dot(self.up).abs() < SIDE_ON {
            // Anywhere along the capsule's side will do, and the height of the body's centre does not tip it over.
            let height = (body.centre_of_mass() - self.position).dot(self.up);
            let height = height.min(self.half_spine).max(-self.half_spine);
            point += self.up * (height - (point - self.position).dot(self.up));
        }
        let lag = (velocity_at(&body, point) - velocity).dot(normal);
        let force = (apparent_mass(&body, point, normal) * lag * self.rate).min(self.rules.strength);
        if force > Fx::ZERO {
            self.pushes.push(Push { object: hit.object, point: Some(point), force: normal * -force, effort: true });
        }
    }

    /// Puts its weight on dynamic ground, unless that is falling, as its velocity in this tick and the last shows. It
    /// must also be going faster than the weight could shake it, or a sprung floor would be loaded every other tick.
    pub fn weigh_on(&mut self, ground: &Ground, velocity: Vec3, before: Vec3) {
        let fall = self.gravity.length() / self.rate;
        let (speed, gain) = (-velocity.dot(ground.normal), (before - velocity).dot(ground.normal));
        let falling = gain >= fall * FALLING && speed > fall * MOST_LOAD / 2;
        if let Some(body) = self.body(ground.object).filter(|_| !falling) {
            let force = self.gravity * self.mass.min(body.mass() * MOST_LOAD);
            self.pushes.push(Push { object: ground.object, point: Some(ground.point), force, effort: false });
        }
    }

    /// Its strength is shared among all that it pushes.
    pub fn forces(&self) -> impl Iterator<Item = (ObjectId, Vec3, Option<Vec3>)> {
        let efforts = self.pushes.iter().filter(|push| push.effort);
        let total = efforts.fold(Fx::ZERO, |total, push| total + push.force.length());
        let share = if total > self.rules.strength { self.rules.strength / total } else { Fx::ONE };
        self.pushes.iter().map(move |push| {
            let force = if push.effort { push.force * share } else { push.force };
            (push.object, force, push.point.map(|point| clamp_each(point, MAX_POSITION)))
        })
    }
}
