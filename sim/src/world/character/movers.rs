//! What moves during the coming step: the ground that carries a character, and the things that run into it.

use super::around::LOOKOUT;
use super::ground::Ground;
use super::walker::{Walker, is_massless};
use crate::Hit;
use crate::math::{Fx, Quat, Vec3};
use crate::object::{BodyKind, GROUNDED};
use crate::world::ObjectRef;

pub(super) fn moves(object: &ObjectRef<'_>) -> bool {
    object.kind() != BodyKind::Static && (object.velocity(), object.angular_velocity()) != (Vec3::ZERO, Vec3::ZERO)
}

pub(super) fn velocity_at(object: &ObjectRef<'_>, point: Vec3) -> Vec3 {
    if !moves(object) {
        return Vec3::ZERO;
    }
    object.velocity() + object.angular_velocity().map(Fx::to_radians).cross(point - object.centre_of_mass())
}

fn carries(object: &ObjectRef<'_>) -> bool {
    moves(object) || object.definition().surface_velocity() != Vec3::ZERO
}

/// The part of its `surface_velocity` that lies in a face with this normal.
fn belt(object: &ObjectRef<'_>, normal: Vec3) -> Vec3 {
    let own = object.definition().surface_velocity();
    if own == Vec3::ZERO {
        return own;
    }
    let velocity = object.definition().centre_at(&object.pose()).rotation.rotate(own);
    velocity - normal * velocity.dot(normal)
}

impl Walker<'_> {
    /// How far a point that is fixed to the object goes in this tick: along the chord, so that a rider does not drift.
    fn shift(&self, object: &ObjectRef<'_>, point: Vec3) -> Vec3 {
        if !moves(object) {
            return Vec3::ZERO;
        }
        let (spin, lever) = (object.angular_velocity(), point - object.centre_of_mass());
        let turn = spin.normalize().map(|axis| Quat::from_axis_angle(axis, spin.length() / self.rate));
        object.velocity() / self.rate + turn.map_or(Vec3::ZERO, |turn| turn.rotate(lever) - lever)
    }

    /// The velocity at which the ground carries it. The centre of its lower end keeps its distance however that tilts.
    pub fn carry(&self, ground: &Ground) -> Vec3 {
        let foot = self.position - self.up * self.half_spine;
        let Some(object) = self.world.object(ground.object) else { return Vec3::ZERO };
        self.shift(&object, foot) * self.rate + belt(&object, ground.normal)
    }

    /// Goes with the ground as far as there is room, and gives the velocity of that. Ground that it reached with only a
    /// share of the tick left still rises or sinks by a whole tick's worth, because it was met where it starts.
    pub fn ride(&mut self, ground: &Ground, share: Fx) -> Vec3 {
        let Some(object) = self.world.object(ground.object).filter(carries) else { return Vec3::ZERO };
        self.stride.turn = if moves(&object) { object.angular_velocity().dot(self.up) / self.rate } else { Fx::ZERO };
        let carry = self.carry(ground);
        let mut missed = self.along(self.level(carry), ground.normal) * (Fx::ONE - share);
        if self.is_dynamic {
            // The solver keeps it out of whatever is in the way.
            self.position += (carry - missed) / self.rate;
            return carry;
        } else if object.kind() == BodyKind::Dynamic {
            // A body may stop at any moment, and the capsule would then crush it. So it follows one down a tick behind.
            missed += self.up * (carry.dot(ground.normal) / ground.normal.dot(self.up)).min(Fx::ZERO);
        }
        self.slide((carry - missed) / self.rate, &[ground.object]) * self.rate + missed
    }

    /// How fast the object moves, where the character is.
    pub fn speed_of(&self, object: &ObjectRef<'_>) -> Fx {
        velocity_at(object, self.position).length()
    }

    /// A lighter body bounces off it instead.
    pub fn yields_to(&self, object: &ObjectRef<'_>) -> bool {
        self.is_dynamic || object.kind() != BodyKind::Dynamic || object.mass() >= self.mass
    }

    /// Where an object will run into it, and how deeply. As the object sees it, the capsule comes the other way.
    fn collision(&self, object: &ObjectRef<'_>) -> Option<(Hit, Fx)> {
        let shift = self.shift(object, self.position);
        let hit = self.sweep_at(object, self.position, -shift)?;
        let room = hit.distance * shift.normalize()?.dot(hit.normal);
        Some((hit, self.shift(object, hit.point).dot(hit.normal) - room))
    }

    /// The same for another character. That never enters the place where this one started, so it is enough to take back
    /// the part of this one's own move that goes into the place where the other ends.
    fn crossing(&self, other: &ObjectRef<'_>) -> Option<(Hit, Fx)> {
        let (travel, shift) = (self.position - self.own.position(), other.velocity() / self.rate);
        let hit = self.sweep_at(other, self.own.position() - shift, travel)?;
        Some((hit, (travel.normalize()? * hit.distance - travel).dot(hit.normal)))
    }

    /// Gets out of the way of whatever will run into it in this tick, and gives the velocity that this leaves it with.
    pub fn give_way(&mut self, mut velocity: Vec3, wanted: Vec3) -> Vec3 {
        for object in self.neighbours(LOOKOUT) {
            let id = object.id();
            if !moves(&object) || !self.yields_to(&object) || self.stride.ground.is_some_and(|on| on.object == id) {
                continue;
            }
            let is_character =
                is_massless(&object) || object.kind() == BodyKind::Kinematic && object.data(GROUNDED).is_some();
            let found = if is_character { self.crossing(&object) } else { self.collision(&object) };
            let Some((hit, depth)) = found.filter(|&(_, depth)| depth > Fx::ZERO) else { continue };
            let shove = self.slide(hit.normal * depth, &[id]) * self.rate;
            velocity += if is_character { hit.normal * (-velocity.dot(hit.normal)).max(Fx::ZERO) } else { shove };
            if self.stride.ground.is_none() && self.is_walkable(hit.normal) {
                self.stride.ground = self.ground_at(&hit);
                self.stride.landed = Some((self.velocity_of(&hit) - self.own.velocity()).dot(hit.normal).max(Fx::ZERO));
            } else {
                self.bump(&hit, hit.normal, wanted);
            }
        }
        velocity
    }
}
