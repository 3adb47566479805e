//! Reports the pairs that began or stopped touching in a tick.

use alloc::vec::Vec;

use super::contacts::reduced_mass;
use super::step::Tick;
use crate::broadphase::Index;
use crate::id::ObjectId;
use crate::math::{Fx, Vec3};
use crate::solver::Body;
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
        let Some([point, normal]) = self.narrow_phase.locate(&a.definition, &b.definition, &contact.reference) else {
            return touch;
        };
        let reduced_mass = reduced_mass(&a.definition, &b.definition);
        let moved = b.body.map(|body| &self.bodies[body as usize]).map_or(Vec3::ZERO, Body::went);
        touch.point = b.place.centre + moved + b.place.axes.apply(point);
        touch.normal = b.place.axes.apply(if touch.a == b.id { normal } else { -normal });
        touch.impulse = pair.iter().map(|contact| contact.impulses.speed_change()).sum::<Fx>() * reduced_mass;
        touch
    }
}

/// Makes `later` the events of a whole tick, given those of its `earlier` steps. An end that was followed by a beginning is
/// left out with it, so a pair's events still sort in the order in which they happened.
pub(super) fn join_events(earlier: &[Touch], later: &mut Vec<Touch>) {
    let count = later.len();
    for event in earlier {
        let undone = match event.kind {
            TouchKind::Ended => Some(TouchKind::Began),
            TouchKind::Left => Some(TouchKind::Entered),
            _ => None,
        };
        let from = later[..count].partition_point(|it| it.a < event.a);
        let mut same = (from..count).take_while(|&at| later[at].a == event.a);
        let again = same.find(|&at| (later[at].b, Some(later[at].kind)) == (event.b, undone));
        match again {
            // No object is paired with itself.
            Some(at) => later[at].b = later[at].a,
            None => later.push(*event),
        }
    }
    later.retain(|event| event.a != event.b);
    later.sort_unstable_by_key(Touch::key);
}
