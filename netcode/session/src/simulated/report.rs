//! How a simulated session went.

use lockjoint_rules::PlayerId;
use lockjoint_rules::log::Desync;

use crate::client::Statistics;
use crate::desync::Repair;
use crate::error::Reason;

/// The end of a simulated session.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The host's last tick.
    pub tick: u64,
    /// The hash of the host's last world.
    pub hash: u64,
    /// The desyncs that the host found.
    pub desyncs: Vec<Desync>,
    /// What the repaired machines had wrong.
    pub repairs: Vec<Repair>,
    /// One for each player, in order.
    pub clients: Vec<ClientReport>,
}

/// The end of one client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientReport {
    /// Its seat.
    pub player: PlayerId,
    /// Its last confirmed tick, or 0 if it never had the world.
    pub tick: u64,
    /// The hash of its last confirmed world, or 0 if it never had the world.
    pub hash: u64,
    /// Its totals.
    pub statistics: Statistics,
    /// Why it did not reach the end, if it did not.
    pub disconnected: Option<Reason>,
    /// Whether a fault took effect here. One does not if its object is missing or cannot move, or its tick was
    /// never played here.
    pub fault_planted: bool,
}
