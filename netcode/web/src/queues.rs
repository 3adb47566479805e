//! What waits between the game's frames and the browser's streams, and the limit on each part of it.

use std::collections::VecDeque;

use lockjoint_session::internal::MAX_UNREAD_LOG_BYTES;
use lockjoint_session::{Channel, MAX_PACKET_BYTES, Packet};
use lockjoint_transport::frame::{self, Assembly};

/// Past this the stream is not read, and its flow control holds the server back.
const UNREAD_STREAM_BYTES: usize = 1 << 20;
/// Datagrams between two frames. Each repeats what the ones before it held, so the oldest give way.
pub(crate) const UNREAD_DATAGRAMS: usize = 64;
/// It is over the session's own limit on what is unacknowledged, so it stops only a server that acknowledges what it has not read.
const UNSENT_STREAM_BYTES: usize = MAX_UNREAD_LOG_BYTES + (2 << 20);
/// Datagrams that the browser has yet to take. Again the oldest give way.
pub(crate) const UNSENT_DATAGRAMS: usize = 8;

const TOO_LARGE: &str = "a message is over the size limit";

fn push_newest(queue: &mut VecDeque<Vec<u8>>, datagram: Vec<u8>, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(datagram);
}

#[derive(Default)]
pub(crate) struct Incoming {
    stream: VecDeque<u8>,
    assembly: Assembly,
    datagrams: VecDeque<Vec<u8>>,
}

impl Incoming {
    pub fn has_room(&self) -> bool {
        self.stream.len() < UNREAD_STREAM_BYTES
    }

    pub fn push_stream(&mut self, bytes: &[u8]) {
        self.stream.extend(bytes);
    }

    pub fn push_datagram(&mut self, bytes: Vec<u8>) {
        push_newest(&mut self.datagrams, bytes, UNREAD_DATAGRAMS);
    }

    /// Messages come first, since a datagram means nothing before the welcome.
    pub fn pop(&mut self) -> Result<Option<Packet>, &'static str> {
        loop {
            if self.assembly.announced().is_some_and(|(length, _)| length > MAX_PACKET_BYTES) {
                return Err(TOO_LARGE);
            }
            if self.stream.is_empty() {
                return Ok(self.datagrams.pop_front().map(|bytes| Packet::new(Channel::Unreliable, bytes)));
            }
            let piece = Vec::from_iter(self.stream.drain(..self.assembly.wanted().min(self.stream.len())));
            if let Some(packet) = self.assembly.push(&piece) {
                return Ok(Some(packet));
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Outgoing {
    stream: Vec<u8>,
    datagrams: VecDeque<Vec<u8>>,
}

impl Outgoing {
    pub fn push(&mut self, packet: Packet, datagram_bytes: usize) -> Result<(), &'static str> {
        if packet.channel == Channel::Unreliable && packet.bytes.len() <= datagram_bytes {
            push_newest(&mut self.datagrams, packet.bytes, UNSENT_DATAGRAMS);
        } else if packet.bytes.len() > MAX_PACKET_BYTES {
            return Err(TOO_LARGE);
        } else if self.stream.len() + packet.bytes.len() > UNSENT_STREAM_BYTES {
            return Err("messages are not taken as fast as they are sent");
        } else {
            self.stream.extend(frame::head(&packet));
            self.stream.extend(packet.bytes);
        }
        Ok(())
    }

    /// All that waits for the stream.
    pub fn pop_stream(&mut self) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.stream)).filter(|bytes| !bytes.is_empty())
    }

    pub fn pop_datagram(&mut self) -> Option<Vec<u8>> {
        self.datagrams.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_too_large_for_a_datagram_crosses_by_the_stream_and_keeps_its_channel() {
        let (mut outgoing, mut incoming) = (Outgoing::default(), Incoming::default());
        let [fits, large] = [100, 101].map(|length| Packet::new(Channel::Unreliable, vec![7; length]));
        [&fits, &large].into_iter().for_each(|packet| outgoing.push(packet.clone(), 100).unwrap());
        incoming.push_datagram(outgoing.pop_datagram().unwrap());
        outgoing.pop_stream().unwrap().chunks(3).for_each(|piece| incoming.push_stream(piece));
        assert_eq!([(); 3].map(|()| incoming.pop()), [Ok(Some(large)), Ok(Some(fits)), Ok(None)]);
    }

    #[test]
    fn the_oldest_datagrams_give_way() {
        let (mut outgoing, mut incoming) = (Outgoing::default(), Incoming::default());
        for number in 0..100 {
            outgoing.push(Packet::new(Channel::Unreliable, vec![number]), 1).unwrap();
            incoming.push_datagram(vec![number]);
        }
        assert_eq!(outgoing.pop_datagram().unwrap(), [100 - UNSENT_DATAGRAMS as u8]);
        assert_eq!(incoming.pop().unwrap().unwrap().bytes, [100 - UNREAD_DATAGRAMS as u8]);
    }

    #[test]
    fn the_stream_is_limited_in_both_directions() {
        let message = |length| Packet::new(Channel::Reliable, vec![0; length]);
        let mut incoming = Incoming::default();
        incoming.push_stream(&frame::head(&message(MAX_PACKET_BYTES + 1)));
        assert_eq!((incoming.pop(), incoming.has_room()), (Err(TOO_LARGE), true));
        incoming.push_stream(&vec![0; UNREAD_STREAM_BYTES]);
        assert!(!incoming.has_room());

        let mut outgoing = Outgoing { stream: vec![0; UNSENT_STREAM_BYTES - 10], ..Outgoing::default() };
        assert_eq!(outgoing.push(message(MAX_PACKET_BYTES + 1), 0), Err(TOO_LARGE));
        assert!(outgoing.push(message(11), 0).is_err() && outgoing.push(message(10), 0).is_ok());
    }
}
