//! The layout of a datagram, and the checksum that ends every packet: 4 bytes of XXH3 of the rest.

use lockjoint_rules::bytes::{Malformed, Reader, put_varint, require};
use twox_hash::XxHash3_64;

use super::{Channel, Packet};

/// A 16-bit head, the timing if flagged, `received`, `offset`, and then stream bytes.
pub(super) struct Datagram<'a> {
    /// Counts datagrams in its upper 14 bits. The head's flags take the other two.
    pub number: u16,
    /// Going up, the client's clock. Coming down, how far the host's was ahead of it when its inputs arrived.
    pub timing: Option<u16>,
    /// How much of the other direction's stream has arrived.
    pub received: u64,
    /// Where `bytes` lie in this direction's stream.
    pub offset: u64,
    pub bytes: &'a [u8],
}

const HAS_TIMING: u16 = 1;
const FLAGS: u16 = 3;

impl<'a> Datagram<'a> {
    /// The most that is added to the stream's bytes.
    pub const OVERHEAD: usize = 2 + 2 + 10 + 10 + 4;
    /// From one datagram's number to the next.
    pub const STEP: u16 = FLAGS + 1;

    /// `salt` ties the checksum to one session, connection and direction.
    pub fn packet(&self, salt: u64) -> Packet {
        let mut out = Vec::from((self.number | if self.timing.is_some() { HAS_TIMING } else { 0 }).to_le_bytes());
        out.extend(self.timing.iter().flat_map(|timing| timing.to_le_bytes()));
        put_varint(&mut out, self.received);
        put_varint(&mut out, self.offset);
        out.extend_from_slice(self.bytes);
        Packet::new(Channel::Unreliable, seal(out, salt))
    }

    pub fn read(packet: &'a [u8], salt: u64) -> Result<Self, Malformed> {
        let mut reader = Reader(unseal(packet, salt)?);
        let head = u16::from_le_bytes(reader.value()?);
        require(head & FLAGS & !HAS_TIMING == 0, "it has unknown flags")?;
        let timing = (head & HAS_TIMING != 0).then(|| reader.value().map(u16::from_le_bytes)).transpose()?;
        Ok(Self {
            number: head & !FLAGS,
            timing,
            received: reader.varint()?,
            offset: reader.varint()?,
            bytes: reader.0,
        })
    }
}

fn checksum(bytes: &[u8], salt: u64) -> [u8; 4] {
    (XxHash3_64::oneshot_with_seed(salt, bytes) as u32).to_le_bytes()
}

pub(super) fn seal(mut bytes: Vec<u8>, salt: u64) -> Vec<u8> {
    bytes.extend(checksum(&bytes, salt));
    bytes
}

pub(super) fn unseal(packet: &[u8], salt: u64) -> Result<&[u8], Malformed> {
    match packet.split_last_chunk() {
        Some((bytes, sum)) if *sum == checksum(bytes, salt) => Ok(bytes),
        _ => Err(Malformed("it is damaged, or from another session")),
    }
}
