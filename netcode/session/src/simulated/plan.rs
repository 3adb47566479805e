//! The players, links and mishaps of a simulated session.

use std::collections::BTreeMap;
use std::ops::Range;

use lockjoint_rules::PlayerId;

use super::link::Conditions;
use crate::client::ClientSettings;
use crate::error::{Error, valid};

const MAX_FRAME_RATE: u32 = 1000;

/// What happens to a seat.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(super) enum Change {
    Leave,
    Refill,
}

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
    /// Each with its tick, in order.
    pub(super) changes: Vec<(u64, PlayerId, Change)>,
    pub(super) frame_rates: BTreeMap<PlayerId, u32>,
    pub(super) waits: bool,
}

impl Plan {
    /// A session of 1 to 64 players that lasts `ticks`, over perfect links.
    pub fn new(players: u8, ticks: u64) -> Self {
        let (link, clients) = (Conditions::new(), ClientSettings::new());
        Self {
            players,
            ticks,
            link,
            seed: 0,
            clients,
            joins: BTreeMap::new(),
            outages: Vec::new(),
            changes: Vec::new(),
            frame_rates: BTreeMap::new(),
            waits: false,
        }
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

    /// Makes a player leave when the host reaches `tick`.
    pub fn leave(self, player: PlayerId, tick: u64) -> Self {
        self.change(tick, player, Change::Leave)
    }

    /// Has a new client take a seat that was [left](Self::leave), when the host reaches `tick` or as soon as it is free.
    pub fn refill(self, player: PlayerId, tick: u64) -> Self {
        self.change(tick, player, Change::Refill)
    }

    fn change(mut self, tick: u64, player: PlayerId, change: Change) -> Self {
        self.changes.insert(self.changes.partition_point(|(other, ..)| *other <= tick), (tick, player, change));
        self
    }

    /// How many frames a second a player's machine draws, from 1 to 1,000. By default it is the tick rate.
    pub fn frame_rate(mut self, player: PlayerId, frame_rate: u32) -> Self {
        self.frame_rates.insert(player, frame_rate);
        self
    }

    /// Gives the host [`wait_for_inputs`](crate::HostSettings::wait_for_inputs). An outage counts the host's ticks, so it
    /// then lasts until the host has stopped waiting.
    pub fn wait_for_inputs(self, waits: bool) -> Self {
        Self { waits, ..self }
    }

    /// `session` is the ticks that will be played.
    pub(super) fn check(&self, session: &Range<u64>) -> Result<(), Error> {
        let named =
            self.joins.keys().chain(self.frame_rates.keys()).chain(self.outages.iter().map(|(player, _)| player));
        let mut named = named.chain(self.changes.iter().map(|(_, player, _)| player));
        valid(named.all(|player| player.index() < self.players), "the session has no such player")?;
        valid(self.joins.values().all(|tick| session.contains(tick)), "a join's tick is outside the session")?;
        let rates = 1..=MAX_FRAME_RATE;
        valid(self.frame_rates.values().all(|rate| rates.contains(rate)), "a frame rate must be from 1 to 1,000")?;
        for (at, (tick, player, change)) in self.changes.iter().enumerate() {
            valid(session.contains(tick), "a leave's or a refill's tick is outside the session")?;
            let is_seated = self.changes[..at].iter().filter(|(_, other, _)| other == player).count() % 2 == 0;
            let has_come = self.joins.get(player).is_none_or(|joins_at| joins_at < tick);
            valid(
                has_come && is_seated == (*change == Change::Leave),
                "a seat must be taken to be left, and left to be refilled",
            )?;
        }
        let fits =
            |ticks: &Range<u64>| session.start <= ticks.start && ticks.start < ticks.end && ticks.end <= session.end;
        valid(self.outages.iter().all(|(_, ticks)| fits(ticks)), "an outage is empty, or outside the session")
    }
}
