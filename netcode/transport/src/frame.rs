//! Packets on a stream. Each follows 4 little-endian bytes: its length, doubled, plus 1 if it is of the unreliable
//! channel and was too large for a datagram.

use lockjoint_session::{Channel, Packet};

const HEAD_BYTES: usize = 4;

/// The packet must be within the limit of a message.
pub fn head(packet: &Packet) -> [u8; HEAD_BYTES] {
    ((packet.bytes.len() as u32) << 1 | u32::from(packet.channel == Channel::Unreliable)).to_le_bytes()
}

/// Puts one packet together. Memory follows the bytes that have come, and not the length that was announced.
#[derive(Debug, Default)]
pub struct Assembly {
    head: Vec<u8>,
    body: Vec<u8>,
}

impl Assembly {
    /// The announced length and channel, once they are known.
    pub fn announced(&self) -> Option<(usize, Channel)> {
        let head = u32::from_le_bytes(self.head[..].try_into().ok()?);
        Some(((head >> 1) as usize, if head & 1 == 0 { Channel::Reliable } else { Channel::Unreliable }))
    }

    /// The most that `push` can take now.
    pub fn wanted(&self) -> usize {
        self.announced().map_or(HEAD_BYTES - self.head.len(), |(length, _)| length - self.body.len())
    }

    /// Gives the packet once it is whole.
    pub fn push(&mut self, bytes: &[u8]) -> Option<Packet> {
        if self.head.len() < HEAD_BYTES { &mut self.head } else { &mut self.body }.extend_from_slice(bytes);
        let (_, channel) = self.announced().filter(|&(length, _)| length == self.body.len())?;
        self.head.clear();
        Some(Packet::new(channel, std::mem::take(&mut self.body)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_read_back_however_the_stream_is_cut() {
        let packets = [(Channel::Reliable, 0), (Channel::Unreliable, 1), (Channel::Reliable, 300)]
            .map(|(channel, length)| Packet::new(channel, (0..length).map(|at| at as u8).collect()));
        let stream: Vec<u8> = packets.iter().flat_map(|packet| [&head(packet)[..], &packet.bytes].concat()).collect();
        for piece in 1..20 {
            let (mut assembly, mut rest, mut read) = (Assembly::default(), &stream[..], Vec::new());
            while let Some(bytes) = rest.split_off(..assembly.wanted().min(piece)) {
                read.extend(assembly.push(bytes));
            }
            assert_eq!(read, packets);
        }
    }
}
