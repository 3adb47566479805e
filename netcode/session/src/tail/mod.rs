//! The last stretch of the log, for clients that start from an earlier state.

mod verdict;

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_rules::log::Entry;

pub(crate) use self::verdict::{Verdict, Weight};
use crate::desync::Epilogue;
use crate::wire::Connection;

#[derive(Clone)]
pub(crate) struct Tail {
    first: u64,
    kept_ticks: u64,
    entries: VecDeque<Arc<Entry>>,
    /// About what they take in memory.
    pub bytes: usize,
    /// The right checks of those ticks, in order.
    verdicts: VecDeque<Verdict>,
}

/// It leaves out the host's own edits, which no client can cause.
fn bytes_of(entry: &Entry) -> usize {
    let inputs = entry.slots.iter().map(|slot| slot.input.len());
    let commands = entry.commands().map(|command| command.bytes.len());
    size_of::<Entry>()
        + size_of_val(&entry.slots[..])
        + size_of_val(&entry.items[..])
        + inputs.chain(commands).sum::<usize>()
}

impl Tail {
    pub fn new(first: u64, kept_ticks: u64) -> Self {
        Self { first, kept_ticks, entries: VecDeque::new(), bytes: 0, verdicts: VecDeque::new() }
    }

    /// The next tick to be fixed.
    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn covers(&self, tick: u64) -> bool {
        (self.first..=self.end()).contains(&tick)
    }

    /// Each with its tick.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (u64, &Arc<Entry>)> {
        self.entries.iter().enumerate().map(|(at, entry)| (self.first + at as u64, entry))
    }

    pub fn push(&mut self, entry: Arc<Entry>) {
        self.bytes += bytes_of(&entry);
        self.entries.push_back(entry);
        if self.entries.len() as u64 > self.kept_ticks {
            self.bytes -= self.entries.pop_front().map_or(0, |entry| bytes_of(&entry));
            self.first += 1;
            self.verdicts.pop_front_if(|verdict| verdict.check.tick <= self.first);
        }
    }

    pub fn push_verdict(&mut self, verdict: Verdict) {
        if verdict.check.tick > self.first {
            self.verdicts.push_back(verdict);
        }
    }

    pub fn verdict(&self, tick: u64) -> Option<&Verdict> {
        self.verdicts.iter().rfind(|verdict| verdict.check.tick == tick)
    }

    fn verdicts_by(&self, tick: u64) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().take_while(move |verdict| verdict.check.tick <= tick)
    }

    /// Writes the verdicts on the states up to `start`, which a client may have missed when it lost its connection.
    pub fn write_verdicts(&self, start: u64, weight: Weight, connection: &mut Connection) {
        self.verdicts_by(start).for_each(|verdict| verdict.write(weight, connection));
    }

    /// Writes everything after the state at `start`, which must be covered.
    pub fn write(&self, start: u64, weight: Weight, connection: &mut Connection) {
        let mut verdicts = self.verdicts.iter().skip_while(|verdict| verdict.check.tick <= start).peekable();
        for (entry, tick) in self.entries.range((start - self.first) as usize..).zip(start + 1..) {
            connection.write_entry(entry);
            if let Some(verdict) = verdicts.next_if(|verdict| verdict.check.tick == tick) {
                verdict.write(weight, connection);
            }
        }
    }

    /// For a client whose state at `have`, which must be covered, is to be replaced. It goes no further than `last`.
    pub fn epilogue(&self, have: u64, last: u64, weight: Weight) -> Epilogue {
        let end = self.verdicts_by(last).map(|verdict| verdict.check.tick).find(|&tick| tick >= have).unwrap_or(have);
        Epilogue {
            verdicts: self.verdicts_by(end).map(|verdict| (verdict.check, verdict.ties_with(weight))).collect(),
            entries: self.entries.range((have - self.first) as usize..(end - self.first) as usize).cloned().collect(),
        }
    }
}
