//! A character with a mass between things that cannot give way. The solver would squirt it out, so it moves by sweeps alone
//! until it is clear. A dynamic body does give way, so that is only reported.

use super::SKIN;
use super::recover::{Overlap, way_out};
use super::walker::Walker;
use crate::constants::{CRUSHING_ACCELERATION, ESCAPE_SPEED, MAX_SPEED, OPPOSED_COSINE};
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::object::{BodyKind, Character};
use crate::range::clamp_length;
use crate::world::ObjectRef;
use crate::world::contacts::reduced_mass;

impl Walker<'_> {
    /// Whether it is worth finding what it touches.
    pub fn may_be_pressed(&self) -> bool {
        Character::is_squeezed(&self.own) || self.neighbours(SKIN).iter().any(|other| other.kind() != BodyKind::Static)
    }

    pub fn find_crusher(&self) -> Option<ObjectId> {
        let (state, own) = (&self.world.store.state, &self.own);
        let presses = |other: &&ObjectRef<'_>| {
            let contacts = state.contacts_between(own.id().min(other.id()), own.id().max(other.id()));
            let speed: Fx = contacts.iter().map(|contact| contact.impulses.speed_change()).sum();
            speed * (reduced_mass(own.definition(), other.definition()) / self.mass) * self.rate > CRUSHING_ACCELERATION
        };
        let is_body = |other: &&ObjectRef<'_>| other.kind() == BodyKind::Dynamic && other.definition().gait.is_none();
        self.around.objects().filter(|other| self.is_dynamic && is_body(other)).find(presses).map(ObjectRef::id)
    }

    /// Whether its crusher has it against something.
    fn is_pinned(&self, touching: &[Overlap]) -> bool {
        let mut crushing = touching.iter().filter(|it| Some(it.object) == self.crusher);
        crushing.any(|crusher| touching.iter().any(|other| crusher.normal.dot(other.normal) < OPPOSED_COSINE))
    }

    fn is_crushed(&self, touching: &[Overlap]) -> bool {
        let pins = |firm: &Overlap, other: &Overlap| {
            // Soft contacts in a crowd yield further than the level does.
            let is_deep = if other.dynamic { firm.gap < -self.radius / 4 } else { firm.gap + other.gap < -SKIN };
            is_deep && firm.normal.dot(other.normal) < OPPOSED_COSINE
        };
        let was_crushed = Character::is_squeezed(&self.own);
        let mut firm = touching.iter().filter(|it| !it.dynamic);
        firm.any(|firm| was_crushed && firm.gap < -SKIN || touching.iter().any(|other| pins(firm, other)))
    }

    /// If it is being crushed: goes toward room no faster than what is in it, or else where it wants to, and gives its velocity.
    pub fn escape(&mut self, touching: &[Overlap], wanted: Vec3) -> Option<Vec3> {
        let is_crushed = self.is_crushed(touching);
        self.stride.squeezed = is_crushed || self.is_pinned(touching);
        is_crushed.then(|| {
            let speeds = touching.iter().filter_map(|it| self.world.object(it.object)).map(|it| self.speed_of(&it));
            let speed = speeds.max().filter(|&speed| speed > Fx::ZERO).unwrap_or(ESCAPE_SPEED);
            let way = clamp_length(way_out(touching) + wanted / self.rate, speed.max(wanted.length()) / self.rate);
            let moved = self.slide(way, &[]);
            self.stride.ground = self.ground_below(SKIN * 2).map(|(_, ground)| ground);
            clamp_length(moved * self.rate, MAX_SPEED)
        })
    }
}
