//! One side's half of a seated connection: frames in and out of the streams, and the streams in and out of packets.
//!
//! A frame is a varint `length << 1 | is_note`, and then an entry's delta or a note.

use serde::{Deserialize, Serialize};

use super::Packet;
use super::packet::{Datagram, Message};
use super::stream::{Inbox, Outbox};
use crate::bytes::{Malformed, Reader, decode_variant, encode, put_varint, require};
use crate::limits::{MAX_UNREAD_INPUT_BYTES, MAX_UNREAD_LOG_BYTES};
use crate::log::delta::Delta;
use crate::log::{Check, Entry, hash_bytes};
use crate::player::{CommandId, PlayerId};

pub(crate) enum Frame {
    /// Coming down, the next tick of the log. Going up, the client's part in its next tick.
    Entry(Entry),
    Note(Note),
}

/// What a stream says between entries. A reader skips notes that it does not know.
#[derive(Serialize, Deserialize)]
pub(crate) enum Note {
    /// The sender's digest of confirmed states.
    Check(Check),
    /// The client's next entry is for this tick.
    SkipTo(u64),
    /// The host vetoed a command, for this reason.
    Vetoed(CommandId, String),
    /// The session is over.
    End,
}

impl Note {
    const VARIANTS: u64 = 4;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Host,
    Client,
}

pub(crate) struct Connection {
    sending_salt: u64,
    receiving_salt: u64,
    /// Stream bytes that fit in a datagram.
    room: usize,
    outbox: Outbox,
    inbox: Inbox,
    writer: Delta,
    reader: Delta,
}

impl Connection {
    pub fn new(side: Side, session: u64, player: PlayerId, packet_bytes: usize) -> Self {
        let salt = |down: bool| hash_bytes(&encode(&(session, player, down)));
        Self {
            sending_salt: salt(side == Side::Host),
            receiving_salt: salt(side == Side::Client),
            room: packet_bytes - Datagram::OVERHEAD,
            outbox: Outbox::default(),
            inbox: Inbox::new(if side == Side::Host { MAX_UNREAD_INPUT_BYTES } else { MAX_UNREAD_LOG_BYTES }),
            writer: Delta::default(),
            reader: Delta::default(),
        }
    }

    pub fn write_entry(&mut self, entry: &Entry) {
        let bytes = self.writer.write(entry);
        self.write(&bytes, false);
    }

    pub fn write_note(&mut self, note: &Note) {
        self.write(&encode(note), true);
    }

    fn write(&mut self, bytes: &[u8], is_note: bool) {
        put_varint(&mut self.outbox.bytes, (bytes.len() as u64) << 1 | u64::from(is_note));
        self.outbox.bytes.extend_from_slice(bytes);
    }

    /// The next frame that has arrived whole.
    pub fn read(&mut self) -> Result<Option<Frame>, Malformed> {
        loop {
            let unread = self.inbox.unread();
            let mut reader = Reader(unread);
            let Ok(head) = reader.varint() else {
                return require(unread.len() < 10, "a frame's length is unreadable").map(|()| None);
            };
            let Ok(bytes) = reader.take(head >> 1) else { return Ok(None) };
            let frame = match head & 1 {
                0 => Some(Frame::Entry(self.reader.read(bytes)?)),
                _ => decode_variant(bytes, Note::VARIANTS)?.map(Frame::Note),
            };
            self.inbox.consume(unread.len() - reader.0.len());
            if frame.is_some() {
                return Ok(frame);
            }
        }
    }

    /// A datagram, after a reliable message if the backlog does not fit in it. The newest bytes stay in the datagram,
    /// so a receiver that already has the rest does not wait for that message.
    pub fn send(&mut self, timing: Option<u16>) -> impl Iterator<Item = Packet> + use<> {
        let backlog = (self.outbox.bytes.len() > self.room).then(|| self.send_all_but(self.room / 2));
        let Outbox { offset, ref bytes } = self.outbox;
        let datagram = Datagram { timing, received: self.inbox.received, offset, bytes };
        backlog.into_iter().chain([datagram.packet(self.sending_salt)])
    }

    /// Hands everything unacknowledged to the reliable channel, so that no more datagrams are needed.
    pub fn flush(&mut self) -> Packet {
        self.send_all_but(0)
    }

    fn send_all_but(&mut self, kept: usize) -> Packet {
        let offset = self.outbox.offset;
        Message::Stream { offset, bytes: self.outbox.release(self.outbox.written() - kept as u64) }.packet()
    }

    /// Gives the datagram's timing. An error changes nothing.
    pub fn accept_datagram(&mut self, packet: &[u8]) -> Result<Option<u16>, Malformed> {
        let datagram = Datagram::read(packet, self.receiving_salt)?;
        require(datagram.received <= self.outbox.written(), "it acknowledges what was never sent")?;
        self.inbox.accept(datagram.offset, datagram.bytes)?;
        self.outbox.release(datagram.received);
        Ok(datagram.timing)
    }

    /// Takes a [`Message::Stream`]. It is never sent again, so after an error the connection is of no more use.
    pub fn accept_backlog(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Malformed> {
        require(offset <= self.inbox.received, "the reliable channel lost a message")?;
        self.inbox.accept(offset, bytes)
    }
}
