//! Which session a log belongs to. Each new host goes on under a new id, since the old one may be playing on out of reach.

use lockjoint_rules::bytes::encode;
use lockjoint_rules::log::hash_bytes;
use serde::{Deserialize, Serialize};

/// They have to fit a welcome. A client from before the oldest is turned away.
const KEPT_HANDOVERS: usize = 256;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    /// How many rounds came before this one.
    pub round: u32,
    /// The id that this round began with.
    pub first: u64,
    /// Each new host's first tick, and its id.
    pub handovers: Vec<(u64, u64)>,
}

impl Lineage {
    pub fn new(session: u64) -> Self {
        Self { round: 0, first: session, handovers: Vec::new() }
    }

    pub fn session(&self) -> u64 {
        self.handovers.last().map_or(self.first, |&(_, session)| session)
    }

    pub fn next_round(&self) -> Self {
        let round = self.round.saturating_add(1);
        Self { round, first: hash_bytes(&encode(&(self.session(), round))), handovers: Vec::new() }
    }

    /// No other attempt to take this session over may have the same `candidacy`.
    pub fn hand_over(&mut self, tick: u64, candidacy: [u64; 2]) {
        self.handovers.push((tick, hash_bytes(&encode(&(self.session(), candidacy)))));
        if self.handovers.len() > KEPT_HANDOVERS {
            // The oldest that is kept answers for the tick of the one that goes.
            let (tick, _) = self.handovers.remove(0);
            self.handovers[0].0 = tick.min(self.handovers[0].0);
        }
    }

    /// The last state that `session` has in common with this one. `None` if this one does not descend from it.
    pub fn shared_until(&self, session: u64) -> Option<u64> {
        let ids = std::iter::once(self.first).chain(self.handovers.iter().map(|&(_, id)| id));
        let later = &self.handovers[ids.into_iter().position(|id| id == session)?..];
        Some(later.iter().map(|&(tick, _)| tick).min().unwrap_or(u64::MAX))
    }
}
