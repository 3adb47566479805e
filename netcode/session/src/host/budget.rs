//! A limit on a rate, which allows a burst.

use lockjoint_rules::time::{Micros, SECOND};

use crate::limits::PACKETS_PER_SECOND;

/// Everything costs time, and spending may run ahead of the clock by up to a burst.
#[derive(Debug, Default)]
pub struct Budget {
    spent_until: Option<Micros>,
}

impl Budget {
    fn after(&self, now: Micros, cost: Micros) -> Micros {
        self.spent_until.map_or(now, |until| until.max(now)) + cost
    }

    /// Says whether `cost` could be afforded, and if so spends it.
    pub fn spend(&mut self, now: Micros, cost: Micros, burst: Micros) -> bool {
        let until = self.after(now, cost);
        let affordable = until - now <= burst;
        if affordable {
            self.spent_until = Some(until);
        }
        affordable
    }

    /// Like [`spend`](Self::spend), for a packet of this size.
    pub fn spend_on_packet(&mut self, now: Micros, bytes: usize, burst: Micros) -> bool {
        self.spend(now, (1 + bytes as Micros / 1024) * SECOND / PACKETS_PER_SECOND, burst)
    }

    /// Spends `cost`, and gives the time by which it could have been afforded.
    pub fn reserve(&mut self, now: Micros, cost: Micros, burst: Micros) -> Micros {
        *self.spent_until.insert(self.after(now, cost)) - burst
    }
}
