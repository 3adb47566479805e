//! Reports the pairs that began or stopped touching in a tick.

use super::step::Tick;
use crate::broadphase::Index;
use crate::constants::SLOP;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::state::{Contact, Frame, Touch, TouchKind};

/// Each touching pair's contacts.
fn touching(contacts: &[Contact]) -> impl Iterator<Item = &[Contact]> {
    contacts
        .chunk_by(|one, other| one.pair() == other.pair())
        .filter(|pair| pair.iter().any(|contact| contact.touching))
}

impl Tick {
    #[inline(never)]
    pub fn note_touches(&mut self, index: &Index, last: &[Contact], Frame { contacts, touches, .. }: &mut Frame) {
        let ended = |(a, b): (ObjectId, ObjectId)| Touch::between(a, b, TouchKind::Ended);
        let mut before = touching(last).map(|pair| pair[0].pair()).peekable();
        for pair in touching(contacts) {
            while let Some(gone) = before.next_if(|old| *old < pair[0].pair()) {
                touches.push(ended(gone));
            }
            if before.next_if_eq(&pair[0].pair()).is_none() {
                touches.push(self.began(index, pair));
            }
        }
        touches.extend(before.map(ended));
        touches.sort_unstable_by_key(Touch::key);
        // When a change of kind swaps a pair's roles, it seems both to end and to begin.
        let same_pair = |one: &Touch, other: &Touch| (one.a, one.b) == (other.a, other.b);
        if touches.windows(2).any(|two| same_pair(&two[0], &two[1])) {
            *touches = touches.chunk_by(same_pair).filter(|events| events.len() == 1).map(|events| events[0]).collect();
        }
    }

    /// The point and normal are those of the manifold that pressed hardest.
    fn began(&mut self, index: &Index, pair: &[Contact]) -> Touch {
        let mut touch = Touch::between(pair[0].a, pair[0].b, TouchKind::Began);
        let slots = [pair[0].a, pair[0].b].map(|id| index.slot_of(id).map(|slot| &index.slots[slot as usize]));
        let hardest =
            pair.iter().filter(|contact| contact.touching).max_by_key(|contact| contact.impulses.speed_change());
        let ([Some(a), Some(b)], Some(contact)) = (slots, hardest) else { return touch };
        let Some(found) = self.narrow_phase.recall(&a.definition, &b.definition, &contact.reference) else {
            return touch;
        };
        let least = found.points().iter().fold(Fx::MAX, |least, point| least.min(point.gap));
        let nearest = || found.points().iter().filter(|point| point.gap <= least + SLOP);
        let on_b =
            nearest().map(|point| point.on_a - found.normal * point.gap).sum::<Vec3>() / nearest().count() as i32;
        let frame = b.definition.centre_at(b.body.map_or(b.pose(), |body| &self.bodies[body as usize].motion.pose));
        let (one, other) = (a.definition.mass, b.definition.mass);
        let reduced_mass =
            if b.definition.is_dynamic() { one.min(other) * (one.max(other) / (one + other)) } else { one };
        touch.point = frame.transform(on_b);
        touch.normal = frame.rotation.rotate(if touch.a == b.id { found.normal } else { -found.normal });
        touch.impulse = pair.iter().map(|contact| contact.impulses.speed_change()).sum::<Fx>() * reduced_mass;
        touch
    }
}
