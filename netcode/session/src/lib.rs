//! Hosts and clients of a rollback session, which touch no socket and no clock. Games use them through `lockjoint-netcode`.

#![warn(missing_debug_implementations, unnameable_types)]

mod client;
mod desync;
mod error;
mod host;
mod limits;
pub mod simulated;
mod tail;
mod wire;

pub use client::{
    Client, ClientEvent, ClientSettings, CommandOutcome, Destination, EventStatus, GameEvent, Statistics,
};
pub use desync::{Repair, WrongValue};
pub use error::{Error, Reason};
pub use host::{EditId, Host, HostEvent, HostSettings, Relay, Role};
pub use limits::MAX_PACKET_BYTES;
pub use wire::{Channel, LinkStatistics, Member, Packet, PeerId, Ticket};

/// For Lockjoint's own transport. It changes freely.
#[doc(hidden)]
pub mod internal {
    pub use crate::error::shortened;
    pub use crate::host::budget::Budget;
    pub use crate::limits::MAX_UNREAD_LOG_BYTES;
}
