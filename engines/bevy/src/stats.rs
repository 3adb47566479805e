//! How the network is doing.

use std::fmt;

use bevy::prelude::*;
use lockjoint_netcode::{LinkStatistics, Statistics};

/// This machine's figures, as of this frame. `Display` gives the overlay's text.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkStats {
    /// The tick that has been predicted.
    pub tick: u64,
    /// How many ticks of that are guesses, which a rollback would play again.
    pub rollback_depth: u64,
    /// The round trip and loss, once they have been measured.
    pub link: Option<LinkStatistics>,
    /// Counts of stalls, rollbacks and repairs, for the whole session.
    pub totals: Statistics,
}

impl fmt::Display for NetworkStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "tick {}", self.tick)?;
        match &self.link {
            Some(link) => writeln!(f, "round trip {} ms, loss {}%", link.round_trip.as_millis(), link.loss_percent),
            None => writeln!(f, "round trip -"),
        }?;
        let Statistics { deepest_rollback, rollbacks, stalls, repairs, .. } = self.totals;
        writeln!(f, "rollback depth {}, deepest taken {deepest_rollback}", self.rollback_depth)?;
        write!(f, "rollbacks {rollbacks}, stalls {stalls}, repairs {repairs}")
    }
}
