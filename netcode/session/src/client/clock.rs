//! Keeps a client just far enough ahead of the host that its inputs arrive in time.
//!
//! The host reports its lead: session time when an input arrived, less the client's own time when it set out. That
//! does not depend on how far ahead the client runs, so there is no feedback loop to oscillate.

use std::collections::VecDeque;

use lockjoint_rules::time::{Micros, Pace, Position, unstamp};

/// About 4 s of reports at 60 ticks a second.
const KEPT_LEADS: usize = 256;
/// One report in this many may be worse than the lead aimed at.
const OUTLIERS_ONE_IN: usize = 50;
/// Reports that show how the link is now.
const RECENT_LEADS: usize = 16;
/// Older reports count for at most this much more than recent ones, so that one bad moment is soon forgotten.
const MEMORY_TICKS: u64 = 6;
/// An input leaves up to a tick after it is due, since frames and ticks do not line up. Half a tick more is spare.
const MARGIN_HALF_TICKS: u64 = 3;
/// Corrections change the speed of play by at most one part in this many.
pub(super) const SLEW_ONE_IN: Micros = 20;
/// An error beyond this is corrected at once.
const JUMP_TICKS: u64 = 8;
/// When this many reports in a row show late inputs, the link has changed, and the clock leaps ahead.
const LATE_LEADS: usize = 3;

pub(super) struct Clock {
    pace: Pace,
    /// Reports that have not been placed in time yet.
    stamps: VecDeque<u16>,
    leads: VecDeque<Micros>,
    /// What to add to the caller's time to get the session time of the inputs to send now.
    offset: Option<Micros>,
    target: Micros,
    updated_at: Micros,
    /// How far it has leapt since that was last asked.
    leap: Micros,
}

impl Clock {
    pub fn new(pace: Pace) -> Self {
        Self { pace, stamps: VecDeque::new(), leads: VecDeque::new(), offset: None, target: 0, updated_at: 0, leap: 0 }
    }

    pub fn report(&mut self, lead: u16) {
        push_bounded(&mut self.stamps, lead);
    }

    /// The place before which every input should have been sent, once the host has reported.
    pub fn read(&mut self, now: Micros, confirmed_tick: u64) -> Option<Position> {
        if !self.stamps.is_empty() {
            let roughly = self.pace.time_of(confirmed_tick) - now;
            self.stamps.drain(..).for_each(|stamp| push_bounded(&mut self.leads, unstamp(stamp, roughly)));
            let lasting =
                self.leads.iter().rev().take(LATE_LEADS).min().copied().filter(|_| self.leads.len() >= LATE_LEADS);
            self.target =
                self.safe_lead().max(lasting.unwrap_or(Micros::MIN)) + self.pace.time_of(MARGIN_HALF_TICKS) / 2;
            let offset = self.offset.get_or_insert(self.target);
            if lasting.is_some_and(|lead| *offset < lead + self.pace.time_of(1)) {
                self.leap += self.target - std::mem::replace(offset, self.target);
            }
        }
        let most = (now - std::mem::replace(&mut self.updated_at, now)).max(0) / SLEW_ONE_IN;
        let offset = self.offset.as_mut()?;
        let error = self.target - *offset;
        *offset += if error.abs() > self.pace.time_of(JUMP_TICKS) { error } else { error.clamp(-most, most) };
        Some(self.pace.position(now + *offset))
    }

    /// As much of its leaps as the world should make up gently.
    pub fn take_leap(&mut self) -> Position {
        self.pace.position(std::mem::take(&mut self.leap).min(self.pace.time_of(JUMP_TICKS)))
    }

    /// The caller's time at which the next tick is due.
    pub fn next_tick_at(&self, now: Micros) -> Option<Micros> {
        Some(self.pace.time_of(self.pace.due_by(now + self.offset?)) + 1 - self.offset?)
    }

    fn safe_lead(&self) -> Micros {
        let mut leads = Vec::from(self.leads.clone());
        let usual = *leads.select_nth_unstable_by(self.leads.len() / OUTLIERS_ONE_IN, |a, b| b.cmp(a)).1;
        let recent = self.leads.iter().rev().take(RECENT_LEADS).max().map_or(usual, |&lead| lead);
        usual.min(recent + self.pace.time_of(MEMORY_TICKS))
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, value: T) {
    if queue.len() == KEPT_LEADS {
        queue.pop_front();
    }
    queue.push_back(value);
}
