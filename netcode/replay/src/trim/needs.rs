//! Who depends on whom, and when. From that follows which objects a few others need, and how long each can stay.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Range;

use lockjoint_sim::ObjectId;
use lockjoint_sim::excerpt::Need;

#[derive(Default)]
pub(super) struct Needs {
    /// With the ticks in which each held.
    past: Vec<(Need, Range<u64>)>,
    /// In order, with the tick at which each began.
    present: Vec<(Need, u64)>,
}

impl Needs {
    /// Takes all the needs of a tick. Only the changes are kept, so an hour of them takes little room.
    pub fn note_tick(&mut self, tick: u64, needs: &mut Vec<Need>) {
        needs.sort_unstable();
        needs.dedup();
        let mut old = std::mem::take(&mut self.present).into_iter().peekable();
        for need in needs.drain(..) {
            while let Some((ended, since)) = old.next_if(|(other, _)| *other < need) {
                self.past.push((ended, since..tick));
            }
            self.present.push(old.next_if(|(other, _)| *other == need).unwrap_or((need, tick)));
        }
        self.past.extend(old.map(|(ended, since)| (ended, since..tick)));
    }

    pub fn add(&mut self, need: Need, tick: u64) {
        self.past.push((need, tick..tick + 1));
    }

    /// Once the last tick has been followed by one with no needs.
    pub fn cast(&mut self, chosen: &[ObjectId]) -> Cast {
        // Back from the end: an object has to be right until the last tick in which one that has to be right needs it.
        self.past.sort_unstable_by_key(|(need, _)| *need);
        let (mut open, mut kept) = (BinaryHeap::from_iter(chosen.iter().map(|&id| (u64::MAX, id))), BTreeMap::new());
        while let Some((until, id)) = open.pop() {
            if kept.insert(id, u64::MAX).is_none() {
                let own = self.run(id, |need| need.0).filter(|(_, ticks)| ticks.start < until);
                open.extend(own.map(|(need, ticks)| (ticks.end.min(until), need.1)));
            }
        }
        // Forward from the start: it stays right until it needs one that is not there.
        self.past.sort_unstable_by_key(|(need, _)| need.1);
        let lacking = self.past.iter().filter(|(need, _)| kept.contains_key(&need.0) && !kept.contains_key(&need.1));
        let mut open = BinaryHeap::from_iter(lacking.map(|(need, ticks)| Reverse((ticks.start, need.0))));
        while let Some(Reverse((gone, id))) = open.pop() {
            if let Some(leaves) = kept.get_mut(&id).filter(|leaves| gone < **leaves) {
                *leaves = gone;
                let others = self.run(id, |need| need.1).filter(|(_, ticks)| gone < ticks.end);
                open.extend(others.map(|(need, ticks)| Reverse((ticks.start.max(gone), need.0))));
            }
        }
        Cast::new(kept)
    }

    fn run(&self, id: ObjectId, key: fn(&Need) -> ObjectId) -> impl Iterator<Item = &(Need, Range<u64>)> {
        let later = &self.past[self.past.partition_point(|(need, _)| key(need) < id)..];
        later.iter().take_while(move |(need, _)| key(need) == id)
    }
}

/// The objects that are kept, each with the tick before whose edits it is removed.
pub(super) struct Cast {
    leaves: BTreeMap<ObjectId, u64>,
    in_order: BTreeSet<(u64, ObjectId)>,
}

impl Cast {
    pub fn new(leaves: BTreeMap<ObjectId, u64>) -> Self {
        Self { in_order: leaves.iter().map(|(&id, &tick)| (tick, id)).collect(), leaves }
    }

    pub fn len(&self) -> usize {
        self.leaves.len()
    }

    pub fn in_state(&self, id: ObjectId, tick: u64) -> bool {
        self.leaves.get(&id).is_some_and(|&leaves| tick <= leaves)
    }

    pub fn in_step(&self, id: ObjectId, tick: u64) -> bool {
        self.in_state(id, tick + 1)
    }

    pub fn leaving(&self, tick: u64) -> impl Iterator<Item = ObjectId> {
        self.in_order.range((tick, ObjectId::new(0))..(tick + 1, ObjectId::new(0))).map(|&(_, id)| id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1 meets 2 at tick 5. Before that 2 met 3, and after it 4. 3 meets 5 later, while it is tied to 6 throughout.
    #[test]
    fn only_what_came_before_is_needed_and_it_stays_until_it_meets_what_is_not() {
        let (id, mut needs) = (ObjectId::new, Needs::default());
        for tick in 0..=20 {
            let meetings = [(1, 2, 5..6), (2, 3, 2..4), (2, 4, 9..12), (3, 5, 7..8), (3, 6, 0..20)];
            let now = meetings.into_iter().filter(|(.., ticks)| ticks.contains(&tick));
            needs.note_tick(tick, &mut now.flat_map(|(a, b, _)| [(id(a), id(b)), (id(b), id(a))]).collect());
        }
        let expected = [(1, u64::MAX), (2, 9), (3, 7), (6, 7)].map(|(number, tick)| (id(number), tick));
        assert_eq!(needs.cast(&[id(1)]).leaves, expected.into());
    }
}
