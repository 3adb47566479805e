//! What passes between a host and a client.
//!
//! Each direction is one stream of bytes: inputs go up, and the log comes down. Every datagram repeats all of the
//! stream that has not been acknowledged, so a lost one costs a tick and not a round trip. The reliable channel carries
//! the handshake, and any backlog that outgrows a datagram.

mod connection;
mod packet;
mod stream;

pub(crate) use connection::{Connection, Frame, Note, Side};
pub(crate) use packet::{Hello, Message, PROTOCOL_VERSION, Welcome};

/// The transport's name for one of a host's connections. Any number will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

/// How a packet travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// Messages of any size, which arrive whole, once and in order.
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
