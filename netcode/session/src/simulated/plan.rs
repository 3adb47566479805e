//! The players, links and mishaps of a simulated session.

use std::collections::BTreeMap;
use std::ops::Range;

use lockjoint_rules::PlayerId;

use super::link::Conditions;
use crate::client::ClientSettings;
use crate::error::{Error, valid};

/// What to simulate.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plan {
    pub(super) players: u8,
    pub(super) ticks: u64,
    pub(super) link: Conditions,
    pub(super) seed: u64,
    pub(super) clients: ClientSettings,
    pub(super) joins: BTreeMap<PlayerId, u64>,
    pub(super) outages: Vec<(PlayerId, Range<u64>)>,
}

impl Plan {
    /// A session of 1 to 64 players that lasts `ticks`, over perfect links.
    pub fn new(players: u8, ticks: u64) -> Self {
        let (link, clients) = (Conditions::new(), ClientSettings::new());
        Self { players, ticks, link, seed: 0, clients, joins: BTreeMap::new(), outages: Vec::new() }
    }

    /// The link between the host and each player.
    pub fn link(self, link: Conditions) -> Self {
        Self { link, ..self }
    }

    /// Decides the links' chances and the machines' clocks. 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The settings of every client. Each has one player, in the seat with its number.
    pub fn clients(self, clients: ClientSettings) -> Self {
        Self { clients, ..self }
    }

    /// Makes one of the players connect only when the host reaches `tick`. The session starts without them.
    pub fn join(mut self, player: PlayerId, tick: u64) -> Self {
        self.joins.insert(player, tick);
        self
    }

    /// Cuts a player's link both ways while the host is in `ticks`. Seats are held for long enough to outlast it.
    pub fn outage(mut self, player: PlayerId, ticks: Range<u64>) -> Self {
        self.outages.push((player, ticks));
        self
    }

    /// `session` is the ticks that will be played.
    pub(super) fn check(&self, session: &Range<u64>) -> Result<(), Error> {
        let mut named = self.joins.keys().chain(self.outages.iter().map(|(player, _)| player));
        valid(named.all(|player| player.index() < self.players), "the session has no such player")?;
        valid(self.joins.values().all(|tick| session.contains(tick)), "a join's tick is outside the session")?;
        let fits =
            |ticks: &Range<u64>| session.start <= ticks.start && ticks.start < ticks.end && ticks.end <= session.end;
        valid(self.outages.iter().all(|(_, ticks)| fits(ticks)), "an outage is empty, or outside the session")
    }
}
