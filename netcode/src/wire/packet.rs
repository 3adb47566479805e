//! The layout of packets. Each ends in 4 bytes of XXH3 of the rest.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::{Channel, Packet};
use crate::bytes::{Malformed, Reader, decode_variant, encode, put_varint, require};
use crate::error::Reason;
use crate::player::PlayerId;

/// Raised only by a change that an older peer cannot ignore.
pub(crate) const PROTOCOL_VERSION: u32 = 1;

/// What the reliable channel carries. A reader ignores variants and trailing fields that it does not know, so both can
/// be added at the end.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Hello(Hello),
    Welcome(Welcome),
    Close { code: u32, text: String },
    Stream { offset: u64, bytes: Vec<u8> },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub protocol_version: u32,
    pub simulation_version: u32,
    pub game: String,
    pub rules_version: u32,
    pub seat: Option<PlayerId>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub session: u64,
    pub player: PlayerId,
    pub tick_rate: u32,
    /// Ticks between checks, or 0 for none.
    pub check_interval: u32,
    pub last_tick: Option<u64>,
    pub config: Vec<u8>,
    /// The state that the log continues from.
    pub world: Vec<u8>,
    pub game: Vec<u8>,
}

impl Message {
    const VARIANTS: u64 = 4;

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

/// What the unreliable channel carries: flags, the timing if flagged, `received`, `offset`, and then stream bytes.
pub(super) struct Datagram<'a> {
    /// Going up, the client's clock. Coming down, how far the host's was ahead of it when its inputs arrived.
    pub timing: Option<u16>,
    /// How much of the other direction's stream has arrived.
    pub received: u64,
    /// Where `bytes` lie in this direction's stream.
    pub offset: u64,
    pub bytes: &'a [u8],
}

const HAS_TIMING: u8 = 1;

impl<'a> Datagram<'a> {
    /// The most that is added to the stream's bytes.
    pub const OVERHEAD: usize = 1 + 2 + 10 + 10 + 4;

    /// `salt` ties the checksum to one session, player and direction.
    pub fn packet(&self, salt: u64) -> Packet {
        let mut out = vec![if self.timing.is_some() { HAS_TIMING } else { 0 }];
        out.extend(self.timing.iter().flat_map(|timing| timing.to_le_bytes()));
        put_varint(&mut out, self.received);
        put_varint(&mut out, self.offset);
        out.extend_from_slice(self.bytes);
        Packet::new(Channel::Unreliable, seal(out, salt))
    }

    pub fn read(packet: &'a [u8], salt: u64) -> Result<Self, Malformed> {
        let mut reader = Reader(unseal(packet, salt)?);
        let flags: u8 = reader.value()?;
        require(flags & !HAS_TIMING == 0, "it has unknown flags")?;
        let timing = (flags == HAS_TIMING).then(|| reader.value().map(u16::from_le_bytes)).transpose()?;
        Ok(Self { timing, received: reader.varint()?, offset: reader.varint()?, bytes: reader.0 })
    }
}

fn checksum(bytes: &[u8], salt: u64) -> [u8; 4] {
    (XxHash3_64::oneshot_with_seed(salt, bytes) as u32).to_le_bytes()
}

fn seal(mut bytes: Vec<u8>, salt: u64) -> Vec<u8> {
    bytes.extend(checksum(&bytes, salt));
    bytes
}

fn unseal(packet: &[u8], salt: u64) -> Result<&[u8], Malformed> {
    match packet.split_last_chunk() {
        Some((bytes, sum)) if *sum == checksum(bytes, salt) => Ok(bytes),
        _ => Err(Malformed("it is damaged, or from another session")),
    }
}
