//! The last stretch of the log, for clients that start from an earlier state.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::log::{Check, Entry};
use crate::wire::{Connection, Note};

pub(super) struct Tail {
    first: u64,
    kept_ticks: u64,
    entries: VecDeque<Arc<Entry>>,
    /// The right checks of those ticks, in order.
    verdicts: VecDeque<Check>,
}

impl Tail {
    pub fn new(first: u64, kept_ticks: u64) -> Self {
        Self { first, kept_ticks, entries: VecDeque::new(), verdicts: VecDeque::new() }
    }

    /// The next tick to be fixed.
    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn covers(&self, tick: u64) -> bool {
        (self.first..=self.end()).contains(&tick)
    }

    pub fn push(&mut self, entry: Arc<Entry>) {
        self.entries.push_back(entry);
        if self.entries.len() as u64 > self.kept_ticks {
            self.entries.pop_front();
            self.first += 1;
            self.verdicts.pop_front_if(|verdict| verdict.tick <= self.first);
        }
    }

    pub fn push_verdict(&mut self, verdict: Check) {
        if verdict.tick > self.first {
            self.verdicts.push_back(verdict);
        }
    }

    pub fn verdict(&self, tick: u64) -> Option<&Check> {
        self.verdicts.iter().rfind(|verdict| verdict.tick == tick)
    }

    /// Writes everything after the state at `start`, which must be covered.
    pub fn write(&self, start: u64, connection: &mut Connection) {
        let mut verdicts = self.verdicts.iter().skip_while(|verdict| verdict.tick <= start).peekable();
        for (entry, tick) in self.entries.range((start - self.first) as usize..).zip(start + 1..) {
            connection.write_entry(entry);
            if let Some(&verdict) = verdicts.next_if(|verdict| verdict.tick == tick) {
                connection.write_note(&Note::Check(verdict));
            }
        }
    }
}
