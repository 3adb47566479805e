//! What passes between a host and a client.
//!
//! Each direction is one stream of bytes: inputs go up, and the log comes down. Every datagram repeats all of the
//! stream that has not been acknowledged, so a lost one costs a tick and not a round trip. The reliable channel carries
//! the handshake, snapshots, and any backlog that outgrows a datagram.

mod connection;
mod lineage;
mod message;
mod meter;
mod note;
mod packet;
mod roster;
mod stream;
mod transfer;

pub(crate) use connection::{Connection, Frame, Side};
pub(crate) use lineage::Lineage;
pub use message::Ticket;
pub(crate) use message::{Hello, Identity, Message, Offer, Payload, Welcome};
pub use meter::LinkStatistics;
pub(crate) use note::Note;
pub use roster::Member;
pub(crate) use roster::{LoggedCommand, Machine, Profile, Roster, Seat, Succession};

/// The transport's name for one of a host's connections. Any number below 2^63 will do, but give each connection a
/// new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

impl PeerId {
    /// Reserved for the client that [`Host::exchange`](crate::Host::exchange) serves.
    pub const LOCAL: Self = Self(u64::MAX);
}

/// How a packet travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// Messages of up to [`MAX_PACKET_BYTES`](crate::MAX_PACKET_BYTES), which arrive whole, once and in order.
    Reliable,
    /// Datagrams no larger than the packet size, which may be lost, repeated or reordered.
    Unreliable,
}

/// Bytes for the transport to deliver.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// Where to send it.
    pub channel: Channel,
    /// What to send.
    pub bytes: Vec<u8>,
}

impl Packet {
    /// A packet that holds `bytes`.
    pub fn new(channel: Channel, bytes: Vec<u8>) -> Self {
        Self { channel, bytes }
    }
}
