//! Follows touches through rollbacks, so that each is told to begin once and to end once.
//!
//! A beginning is told as soon as it is predicted, since a sound must not wait. An end is told when it is sure: it is confirmed,
//! its beginning never happened, or the pair begins again.

use std::collections::{BTreeMap, VecDeque};

use lockjoint_sim::{ObjectId, Touch, TouchKind};

/// Two objects, and whether one is a sensor.
type Key = (ObjectId, ObjectId, bool);

/// A pair that was last told to have begun.
struct Open {
    told: Touch,
    /// Whether it touches in the confirmed state.
    is_confirmed: bool,
    /// How many of its beginnings are predicted, or are undone and may yet happen again.
    guesses: u32,
}

#[derive(Default)]
pub(super) struct Touches {
    open: BTreeMap<Key, Open>,
    /// Those of the ticks now predicted, in order.
    predicted: VecDeque<(u64, Touch)>,
    /// The ticks of each pair's beginnings that were rolled back.
    undone: BTreeMap<Key, Vec<u64>>,
    pub news: VecDeque<Touch>,
}

fn key(touch: &Touch) -> Key {
    (touch.a, touch.b, matches!(touch.kind, TouchKind::Entered | TouchKind::Left))
}

fn begins(touch: &Touch) -> bool {
    matches!(touch.kind, TouchKind::Began | TouchKind::Entered)
}

impl Touches {
    /// Takes the touches of a tick that has just been predicted.
    pub fn predict(&mut self, tick: u64, touches: &[Touch]) {
        for touch in touches {
            if begins(touch) && !self.take_undone(tick, touch) {
                self.begin(touch);
            }
            self.predicted.push_back((tick, *touch));
        }
    }

    /// Whether the nearest of the pair's undone beginnings has happened again as this one.
    fn take_undone(&mut self, tick: u64, touch: &Touch) -> bool {
        let Some(ticks) = self.undone.get_mut(&key(touch)) else { return false };
        let nearest = (0..ticks.len()).min_by_key(|&at| ticks[at].abs_diff(tick));
        nearest.map(|at| ticks.swap_remove(at)).is_some()
    }

    fn begin(&mut self, touch: &Touch) {
        self.news.extend(self.open.contains_key(&key(touch)).then(|| touch.end()));
        self.news.push_back(*touch);
        self.open.entry(key(touch)).or_insert(Open { told: *touch, is_confirmed: false, guesses: 0 }).guesses += 1;
    }

    /// The oldest predicted tick turned out as predicted.
    pub fn confirm(&mut self, tick: u64) {
        while let Some((_, touch)) = self.predicted.pop_front_if(|(at, _)| *at == tick) {
            if let Some(open) = self.open.get_mut(&key(&touch)) {
                (open.is_confirmed, open.guesses) = (begins(&touch), open.guesses - u32::from(begins(&touch)));
            }
            self.close_if_over(key(&touch));
        }
    }

    /// The confirmed state has been replaced by one in which these are open. Nothing may be predicted.
    pub fn jump(&mut self, touching: &[Touch]) {
        let mut touching = BTreeMap::from_iter(touching.iter().map(|touch| (key(touch), *touch)));
        self.open.iter_mut().for_each(|(key, open)| open.is_confirmed = touching.remove(key).is_some());
        Vec::from_iter(self.open.keys().copied()).into_iter().for_each(|key| self.close_if_over(key));
        for (key, told) in touching {
            self.news.push_back(told);
            self.open.insert(key, Open { told, is_confirmed: true, guesses: 0 });
        }
    }

    /// The ticks from `tick` on are rolled back.
    pub fn undo(&mut self, tick: u64) {
        let kept = self.predicted.partition_point(|(at, _)| *at < tick);
        for (tick, touch) in self.predicted.drain(kept..).filter(|(_, touch)| begins(touch)) {
            self.undone.entry(key(&touch)).or_default().push(tick);
        }
    }

    /// Gives up on what was predicted for a tick before this one, and has not happened again.
    pub fn cancel_undone(&mut self, before: u64) {
        let mut cancelled = Vec::new();
        self.undone.retain(|&key, ticks| {
            cancelled.extend(ticks.extract_if(.., |tick| *tick < before).map(|_| key));
            !ticks.is_empty()
        });
        for key in cancelled {
            self.open.entry(key).and_modify(|open| open.guesses -= 1);
            self.close_if_over(key);
        }
    }

    fn close_if_over(&mut self, key: Key) {
        if self.open.get(&key).is_some_and(|open| !open.is_confirmed && open.guesses == 0) {
            self.news.extend(self.open.remove(&key).map(|open| open.told.end()));
        }
    }
}
