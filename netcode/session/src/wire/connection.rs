//! One side's half of a connection: frames in and out of the streams, and the streams in and out of packets.
//!
//! A frame is a varint `length << 1 | is_note`, and then an entry's delta or a note.

use lockjoint_rules::bytes::{Malformed, Reader, decode_variant, encode, put_varint, require};
use lockjoint_rules::log::delta::Delta;
use lockjoint_rules::log::{Entry, hash_bytes};
use lockjoint_rules::time::Micros;

use super::Packet;
use super::message::{Message, Payload};
use super::meter::{LinkStatistics, Meter};
use super::note::Note;
use super::packet::Datagram;
use super::stream::{Inbox, Outbox};
use super::transfer::{Download, Upload};
use crate::desync::StateTransfer;
use crate::limits::{MAX_UNREAD_INPUT_BYTES, MAX_UNREAD_LOG_BYTES, PIECE_BYTES};

pub(crate) enum Frame {
    /// Coming down, the next tick of the log. Going up, the client's part in its next tick.
    Entry(Entry),
    Note(Note),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Host,
    Client,
}

pub(crate) struct Connection {
    pub epoch: u64,
    sending_salt: u64,
    receiving_salt: u64,
    /// Stream bytes that fit in a datagram.
    room: usize,
    outbox: Outbox,
    inbox: Inbox,
    writer: Delta,
    reader: Delta,
    /// How much of the outgoing stream the other side has said it has.
    acknowledged: u64,
    upload: Upload,
    download: Download,
    meter: Meter,
}

impl Connection {
    pub fn new(side: Side, session: u64, epoch: u64, packet_bytes: usize) -> Self {
        let salt = |down: bool| hash_bytes(&encode(&(session, epoch, down)));
        Self {
            epoch,
            sending_salt: salt(side == Side::Host),
            receiving_salt: salt(side == Side::Client),
            room: packet_bytes - Datagram::OVERHEAD,
            outbox: Outbox::default(),
            inbox: Inbox::new(if side == Side::Host { MAX_UNREAD_INPUT_BYTES } else { MAX_UNREAD_LOG_BYTES }),
            writer: Delta::default(),
            reader: if side == Side::Host { Delta::commands_only() } else { Delta::default() },
            acknowledged: 0,
            upload: Upload::default(),
            download: Download::default(),
            meter: Meter::default(),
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

    /// Whether each frame that has arrived whole is an entry.
    fn unread_kinds(&self) -> impl Iterator<Item = bool> {
        let mut reader = Reader(self.inbox.unread());
        std::iter::from_fn(move || {
            let head = reader.varint().ok()?;
            reader.take(head >> 1).ok().map(|_| head & 1 == 0)
        })
    }

    pub fn unread_entries(&self) -> u64 {
        self.unread_kinds().filter(|&is_entry| is_entry).count() as u64
    }

    /// As [`read`](Self::read), if the next frame is a note.
    pub fn read_note(&mut self) -> Result<Option<Frame>, Malformed> {
        let is_note = self.unread_kinds().next() == Some(false);
        if is_note { self.read() } else { Ok(None) }
    }

    /// Starts sending a state. Its pieces leave with the datagrams.
    pub fn upload(&mut self, transfer: StateTransfer) {
        self.upload.start(transfer);
    }

    pub fn is_uploading(&self) -> bool {
        self.upload.is_busy()
    }

    /// A datagram, after reliable messages if the backlog does not fit in it. The newest bytes stay in the datagram, so
    /// a receiver that already has the rest does not wait for those messages.
    pub fn send(&mut self, now: Micros, timing: Option<u16>) -> Vec<Packet> {
        let mut packets =
            if self.outbox.bytes.len() > self.room { self.send_all_but(self.room / 2) } else { Vec::new() };
        while let Some(payload) = self.download.acknowledgement().or_else(|| self.upload.next_piece()) {
            packets.push(self.carry(payload));
        }
        let number = self.meter.send(now, self.outbox.written());
        let Outbox { offset, ref bytes } = self.outbox;
        let datagram = Datagram { number, timing, received: self.inbox.received, offset, bytes };
        packets.push(datagram.packet(self.sending_salt));
        packets
    }

    /// Hands everything unacknowledged to the reliable channel, so that no more datagrams are needed.
    pub fn flush(&mut self) -> Vec<Packet> {
        self.send_all_but(0)
    }

    fn send_all_but(&mut self, kept: usize) -> Vec<Packet> {
        let offsets = (self.outbox.offset..).step_by(PIECE_BYTES);
        let backlog = self.outbox.release(self.outbox.written() - kept as u64);
        let pieces = backlog.chunks(PIECE_BYTES).zip(offsets);
        pieces.map(|(bytes, offset)| self.carry(Payload::Stream { offset, bytes: bytes.to_vec() })).collect()
    }

    pub fn carry(&self, payload: Payload) -> Packet {
        Message::Carried { epoch: self.epoch, payload }.packet()
    }

    /// Gives the datagram's timing. An error changes nothing.
    pub fn accept_datagram(&mut self, now: Micros, packet: &[u8]) -> Result<Option<u16>, Malformed> {
        let datagram = Datagram::read(packet, self.receiving_salt)?;
        require(datagram.received <= self.outbox.written(), "it acknowledges what was never sent")?;
        self.inbox.accept(datagram.offset, datagram.bytes)?;
        self.outbox.release(datagram.received);
        self.acknowledged = self.acknowledged.max(datagram.received);
        self.meter.receive(now, &datagram);
        Ok(datagram.timing)
    }

    /// Gives a state of up to `limit` bytes if this completes one. A payload is never sent again, so after an error the
    /// connection is of no more use.
    pub fn accept_payload(&mut self, payload: Payload, limit: usize) -> Result<Option<StateTransfer>, Malformed> {
        match payload {
            Payload::Stream { offset, bytes } => {
                require(offset <= self.inbox.received, "the reliable channel lost a message")?;
                self.inbox.accept(offset, &bytes).map(|()| None)
            }
            Payload::Piece { tick, total, bytes } => self.download.accept(tick, total, &bytes, limit),
            Payload::Received(count) => self.upload.acknowledge(count).map(|()| None),
            Payload::Resume | Payload::Suspended => Err(Malformed("a message is out of turn")),
        }
    }

    /// Stream bytes that may still be queued in the transport.
    pub fn unacknowledged(&self) -> u64 {
        self.outbox.written() - self.acknowledged
    }

    /// What it holds of both streams, and of states that are on their way.
    pub fn held_bytes(&self) -> usize {
        self.outbox.bytes.len() + self.inbox.unread().len() + self.upload.held_bytes() + self.download.held_bytes()
    }

    pub fn statistics(&self) -> Option<LinkStatistics> {
        self.meter.statistics()
    }
}
