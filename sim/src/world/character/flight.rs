//! Jumping and falling, and sliding down what is too steep to stand on.

use super::ground::Ground;
use super::planes::{Plane, Planes};
use super::walker::Walker;
use super::{SKIN, SLIDES};
use crate::math::{Fx, Vec3};
use crate::range::clamp_length;

pub(super) enum Flight {
    /// With this velocity.
    Aloft(Vec3),
    /// With a share of the tick left.
    Landed { ground: Ground, velocity: Vec3, share: Fx },
}

impl Walker<'_> {
    /// Steering turns a flight and speeds it up to the wanted speed. With none, the flight keeps its momentum.
    pub fn steer_in_air(&self, velocity: Vec3, wanted: Vec3) -> Vec3 {
        let Some(heading) = wanted.normalize() else { return velocity };
        let level = self.level(velocity);
        let gain = (wanted.length() - level.dot(heading)).clamp(Fx::ZERO, self.rules.air_acceleration / self.rate);
        let slope = self.sweep_down(SKIN * 2).filter(|hit| self.ground_at(hit).is_none());
        let change = slope.map_or(heading * gain, |slope| self.not_uphill(heading * gain, slope.normal));
        velocity - level + clamp_length(level + change, level.length().max(wanted.length()))
    }

    /// `vector` without the level part that would drive it up a slope.
    fn not_uphill(&self, vector: Vec3, normal: Vec3) -> Vec3 {
        let outward = self.level(normal).normalize().filter(|_| normal.dot(self.up) > Fx::ZERO).unwrap_or(Vec3::ZERO);
        vector - outward * vector.dot(outward).min(Fx::ZERO)
    }

    pub fn fly(&mut self, mut velocity: Vec3) -> Flight {
        let (mut planes, mut share) = (Planes::default(), Fx::ONE);
        for _ in 0..SLIDES {
            let Some((hit, left)) = self.advance(planes.deflect(velocity * share / self.rate), &[]) else { break };
            share *= left;
            let theirs = self.velocity_of(&hit);
            if let Some(ground) =
                self.ground_at(&hit).filter(|ground| (velocity - theirs).dot(ground.normal) <= Fx::ZERO)
            {
                return Flight::Landed { ground, velocity: planes.limit(velocity), share };
            }
            self.bump(&hit, hit.normal, velocity);
            if !self.is_walkable(hit.normal) {
                velocity = theirs + self.not_uphill(velocity - theirs, hit.normal);
            }
            planes.add(Plane { normal: hit.normal, speed: theirs.dot(hit.normal) });
        }
        let stopped = !planes.is_empty() && velocity.dot(self.up) < Fx::ZERO;
        let wedged = stopped.then(|| self.ground_below(SKIN)).flatten();
        match wedged.filter(|(_, ground)| (velocity - self.carry(ground)).dot(ground.normal) <= Fx::ZERO) {
            Some((_, ground)) => Flight::Landed { ground, velocity, share: Fx::ZERO },
            None => Flight::Aloft(planes.limit(velocity)),
        }
    }
}
