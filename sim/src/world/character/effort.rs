//! What the legs of a character with a mass can do against other bodies, and what its ground feels of that.

use alloc::vec::Vec;

use super::ground::Ground;
use super::push::{MOST_LOAD, Push, apparent_mass};
use super::recover::Overlap;
use super::walker::Walker;
use crate::constants::{LIGHT_PULL_DIVISOR, STANDING_STRENGTH};
use crate::math::{Fx, Vec3};
use crate::range::clamp_length;

/// What presses on a character or pulls at it.
pub(super) struct Burdens {
    /// Toward it, from each dynamic body that it touches.
    normals: Vec<Vec3>,
    pull: Option<Vec3>,
}

impl Burdens {
    pub fn new(touching: &[Overlap], pull: Option<Vec3>) -> Self {
        Self { normals: touching.iter().filter(|it| it.dynamic).map(|it| it.normal).collect(), pull }
    }

    pub fn any(&self) -> bool {
        !self.normals.is_empty() || self.pull.is_some()
    }
}

impl Walker<'_> {
    /// The force that it has against something that moves it this way. One that leans in beats one that only stands.
    fn strength_against(&self, way: Vec3, wanted: Vec3) -> Fx {
        if wanted.dot(way) < Fx::ZERO { self.rules.strength } else { self.rules.strength * STANDING_STRENGTH }
    }

    /// The level way in which its joints pull, if they pull enough to hinder it, and the force of that.
    fn drag(&self, burdens: &Burdens) -> Option<(Vec3, Fx)> {
        let pull = self.level(burdens.pull?);
        pull.normalize().map(|way| (way, pull.length())).filter(|it| it.1 > self.rules.strength / LIGHT_PULL_DIVISOR)
    }

    /// As much of a change of its velocity as its strength can make against its burdens, and the part of that which is against them.
    pub fn exert(&self, mut change: Vec3, wanted: Vec3, burdens: &Burdens) -> [Vec3; 2] {
        let sides = burdens.normals.iter().filter(|&&normal| !self.is_walkable(normal) && !self.is_walkable(-normal));
        let ways = sides.filter_map(|&normal| self.level(normal).normalize());
        let ways = ways.chain(self.drag(burdens).map(|(way, _)| way));
        for way in ways.clone() {
            let most = self.strength_against(way, wanted) / self.mass / self.rate;
            change += way * (-change.dot(way) - most).max(Fx::ZERO);
        }
        [change, ways.fold(Vec3::ZERO, |against, way| against + way * (change - against).dot(way).min(Fx::ZERO))]
    }

    /// The force with which it holds its place against its joints, out of the strength that a `change` of velocity leaves.
    pub fn brace(&self, burdens: &Burdens, change: Vec3, wanted: Vec3) -> Vec3 {
        let pull = self.level(burdens.pull.unwrap_or_default());
        let Some(way) = pull.normalize() else { return Vec3::ZERO };
        let spent = (-change.dot(way)).max(Fx::ZERO) * self.mass * self.rate;
        way * -pull.length().min(self.strength_against(way, wanted) - spent).max(Fx::ZERO)
    }

    /// Dynamic ground feels its footsteps up to its strength, and its jump. Light ground is given less, or it would be
    /// kicked from under it.
    pub fn push_off(&mut self, ground: &Ground, change: Vec3, effort: Vec3, jump: Fx) {
        let Some(body) = self.body(ground.object) else { return };
        let force = |change: Vec3, share: Fx| {
            let mass = change.normalize().map_or(Fx::ZERO, |way| apparent_mass(&body, ground.point, way) * share);
            change * mass.min(self.mass) * self.rate
        };
        let steps = force(change, Fx::HALF) + effort * self.share_borne(ground);
        let force = clamp_length(steps, self.rules.strength) + force(self.up * jump, Fx::ONE);
        self.exert_on(ground, -force);
    }

    fn share_borne(&self, ground: &Ground) -> Fx {
        self.body(ground.object).map_or(Fx::ZERO, |body| (body.mass() * MOST_LOAD / self.mass).min(Fx::ONE))
    }

    fn exert_on(&mut self, ground: &Ground, force: Vec3) {
        if force != Vec3::ZERO {
            self.pushes.push(Push { object: ground.object, point: Some(ground.point), force, effort: false });
        }
    }

    fn exert_on_itself(&mut self, force: Vec3) {
        self.pushes.push(Push { object: self.own.id(), point: None, force, effort: false });
    }

    /// The way in which the ground presses on the capsule. On an edge, that is not the normal of the tread.
    pub fn bearing(&self, ground: &Ground) -> Vec3 {
        (self.position - self.up * self.half_spine - ground.point).normalize().unwrap_or(ground.normal)
    }

    /// The solver's contact has no friction, so its feet take the part of its weight that lies along the ground.
    pub fn stand_on(&mut self, ground: &Ground, effort: Vec3) {
        let normal = self.bearing(ground);
        let downhill = (self.gravity - normal * self.gravity.dot(normal)) * self.mass;
        self.exert_on_itself(self.along(effort, ground.normal) - downhill);
        self.exert_on(ground, downhill * self.share_borne(ground));
    }

    /// Takes gravity out of the solve, for a move that has allowed for it.
    pub fn hover(&mut self) {
        self.exert_on_itself(-self.gravity * self.mass);
    }
}
