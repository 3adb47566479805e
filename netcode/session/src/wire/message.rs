//! What the reliable channel carries.

use std::fmt;

use lockjoint_rules::bytes::{Malformed, Reader, decode_variant, encode};
use lockjoint_rules::{CommandId, GameId, PlayerId, Rules};
use lockjoint_sim::SIMULATION_VERSION;
use serde::{Deserialize, Serialize};

use super::packet::{seal, unseal};
use super::{Channel, Lineage, Packet, Profile};
use crate::error::Reason;

/// Raised only by a change that an older peer cannot ignore.
const PROTOCOL_VERSION: u32 = 2;

/// A reader ignores variants and trailing fields that it does not know, so both can be added at the end. The first two
/// keep their layout in every version, so that any client can be told why it cannot play.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Hello {
        protocol_version: u32,
        body: Vec<u8>,
    },
    Close {
        code: u32,
        text: String,
    },
    Welcome(Welcome),
    /// The epoch tells this connection from earlier ones between the same two machines.
    Carried {
        epoch: u64,
        payload: Payload,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Payload {
    /// Stream bytes that no datagram will carry again.
    Stream { offset: u64, bytes: Vec<u8> },
    /// The next part of the state at `tick`, which takes `total` bytes.
    Piece { tick: u64, total: u64, bytes: Vec<u8> },
    /// How many bytes of pieces have arrived on this connection.
    Received(u64),
    /// No state will be sent: the log goes on from the one that the client has.
    Resume,
    /// The host has given this connection up, and holds the seats.
    Suspended,
}

/// What must be the same on every machine.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub game: String,
    pub rules_version: u32,
    pub simulation_version: u32,
}

impl Identity {
    pub fn of(rules: &dyn Rules) -> Self {
        let GameId { id, rules_version, .. } = rules.id();
        Self { game: id, rules_version, simulation_version: SIMULATION_VERSION }
    }

    pub fn admit(&self, other: &Self) -> Result<(), Reason> {
        let refusals = [
            (self.game != other.game, Reason::OtherGame),
            (self.rules_version != other.rules_version, Reason::OtherRules),
            (self.simulation_version != other.simulation_version, Reason::OtherSimulation),
        ];
        refusals.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, reason)| Err(reason))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    /// Counts this client's hellos, so that it knows which one a welcome answers.
    pub attempt: u64,
    pub identity: Identity,
    /// How many seats it wants, and the first of them if it minds.
    pub players: u8,
    pub seat: Option<PlayerId>,
    /// The input that means "nothing", which a relay has no other way to know.
    pub idle: Vec<u8>,
    pub ticket: Option<[u8; 16]>,
    /// The tick of its confirmed state in this session.
    pub have: Option<u64>,
    pub offer: Option<Offer>,
    /// The epoch of its last welcome. A restarted game has a ticket, and none.
    pub epoch: Option<u64>,
    /// The round and the session of the state that it has.
    pub session: Option<(u32, u64)>,
    pub profile: Profile,
}

/// What a relay needs to know of the world that a client would open its session with.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub tick: u64,
    pub tick_rate: u32,
}

impl Hello {
    /// `None` if it is of another protocol.
    pub fn read(protocol_version: u32, body: &[u8]) -> Result<Option<Self>, Malformed> {
        (protocol_version == PROTOCOL_VERSION).then(|| Reader(body).value()).transpose()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub attempt: u64,
    pub lineage: Lineage,
    /// The client's id among the machines of a [`Succession`](super::Succession).
    pub machine: u64,
    pub epoch: u64,
    pub ticket: [u8; 16],
    pub players: Vec<PlayerId>,
    pub tick_rate: u32,
    pub last_tick: Option<u64>,
    /// Whether the host is a relay, which passes on inputs and commands unread.
    pub relayed: bool,
    /// The newest command that the host has had for these seats.
    pub last_command: CommandId,
    /// Whether the host waits for every input.
    pub waits: bool,
    /// The largest state that the host takes.
    pub snapshot_bytes: u64,
    /// From a successor that has yet to take over: the end of its log. A client that has more sends that, and another
    /// welcome follows.
    pub gathers_from: Option<u64>,
}

impl Message {
    const VARIANTS: u64 = 4;

    pub fn hello(hello: &Hello) -> Self {
        Self::Hello { protocol_version: PROTOCOL_VERSION, body: encode(hello) }
    }

    pub fn close(reason: &Reason) -> Self {
        let (code, text) = reason.to_wire();
        Self::Close { code, text }
    }

    pub fn packet(&self) -> Packet {
        Packet::new(Channel::Reliable, seal(encode(self), 0))
    }

    pub fn read(packet: &[u8]) -> Result<Option<Self>, Malformed> {
        decode_variant(unseal(packet, 0)?, Self::VARIANTS)
    }
}

/// A client's claim to its seats. Whoever has it can take them over, so keep it secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket([u8; 16]);

impl Ticket {
    /// The ticket that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// Bytes to store, so that a restarted game can return to its seats.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ticket(..)")
    }
}
