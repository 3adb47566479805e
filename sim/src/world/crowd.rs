//! Bounds what bodies that share one place can cost. Each would touch every other, so their contacts would grow as the
//! square of their number.
//!
//! A pair is charged to the smaller of its two objects. Only so many things of its own size or more fit around a body
//! unless they overlap, so a platform may carry any load and only a crowd meets these limits.

use alloc::vec::Vec;

use super::store::Store;
use crate::broadphase::{Index, Place, Slot};
use crate::constants::{MAX_CROWD, MAX_PARTNERS};
use crate::error::Error;
use crate::id::ObjectId;
use crate::math::Pose;
use crate::narrowphase::NarrowPhase;
use crate::object::{BodyKind, Definition};

/// The pairs that a tick leaves out.
#[derive(Clone, Default)]
pub(super) struct Crowds {
    /// In order: a body, whether this is about its dynamic partners or its others, and the last of them that it takes.
    cutoffs: Vec<((ObjectId, bool), ObjectId)>,
}

fn is_charged_to(body: &Slot, other: &Slot) -> bool {
    let size = |slot: &Slot| (slot.definition.reach, slot.definition.is_dynamic().then_some(slot.id).ok_or(()));
    body.definition.is_dynamic() && size(body) < size(other)
}

impl Crowds {
    #[inline(never)]
    pub fn find(&mut self, index: &Index, movers: &[(ObjectId, u32)], narrow_phase: &mut NarrowPhase) {
        self.cutoffs.clear();
        if index.most_neighbours <= MAX_PARTNERS {
            return;
        }
        let movers = movers.iter().map(|&(_, slot)| &index.slots[slot as usize]);
        for body in movers.filter(|body| body.near.len() > MAX_PARTNERS) {
            // They are counted apart, so that no crowd makes a body lose the ground.
            for dynamic in [false, true] {
                let near = body.near.iter().filter(|near| near.dynamic == dynamic);
                let candidates = near
                    .map(|near| &index.slots[near.slot as usize])
                    .filter(|other| is_charged_to(body, other) && body.place.bounds.overlaps(&other.place.bounds));
                if candidates.clone().nth(MAX_PARTNERS).is_none() {
                    continue;
                }
                let mut partners = candidates.filter(|other| {
                    let [a, b] = if dynamic && other.id < body.id { [other, body] } else { [body, other] };
                    narrow_phase.would_touch(a.side(), b.side())
                });
                if let (Some(last), Some(_)) = (partners.nth(MAX_PARTNERS - 1), partners.next()) {
                    self.cutoffs.push(((body.id, dynamic), last.id));
                }
            }
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.cutoffs.is_empty()
    }

    #[inline(never)]
    pub fn leave_out(&self, a: &Slot, b: &Slot) -> bool {
        let [body, other] = if is_charged_to(b, a) { [b, a] } else { [a, b] };
        let found = self.cutoffs.binary_search_by_key(&(body.id, other.definition.is_dynamic()), |cutoff| cutoff.0);
        is_charged_to(body, other) && found.is_ok_and(|at| other.id > self.cutoffs[at].1)
    }
}

impl Store {
    /// Refuses to put a body among so many that even the broad phase's lists of neighbours would be too long.
    pub fn check_room(&self, id: ObjectId, definition: &Definition, pose: &Pose) -> Result<(), Error> {
        if (self.state.len() as usize) < MAX_CROWD || !definition.is_dynamic() || !definition.can_touch() {
            return Ok(());
        }
        let bounds = Place::resting(definition, pose).tight;
        let count = |overlaps: &dyn Fn(&Slot) -> bool| {
            let mut count = 0;
            self.index.each_near(&[BodyKind::Dynamic], &bounds, |other| {
                let counts = other.id != id && other.definition.reach * 2 >= definition.reach;
                count += usize::from(counts && definition.meets(id, &other.definition, other.id) && overlaps(other));
            });
            count
        };
        // What the index offers depends on the world's past, so it only rules a crowd out.
        let exactly = |other: &Slot| Place::resting(&other.definition, other.pose()).tight.overlaps(&bounds);
        if count(&|_| true) >= MAX_CROWD && count(&exactly) >= MAX_CROWD { Err(Error::Crowded) } else { Ok(()) }
    }
}
