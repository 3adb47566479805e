//! One QUIC connection as the session's two channels: datagrams, and one stream that the client opens.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use lockjoint_session::internal::shortened;
use lockjoint_session::{Channel, MAX_PACKET_BYTES, Packet};
use quinn_proto::{
    ConnectionError, ConnectionEvent, ConnectionHandle, Dir, Event, StreamEvent, StreamId, TransportErrorCode,
};

use super::frame::{self, Assembly};
use super::limits::{LINGER_TIME, MAX_QUEUED_BYTES, TRICKLE_TIME, WINDOW_BYTES};
use super::socket::Socket;
use super::{QuicError, config};

/// QUIC paces itself in bursts of this length.
const BURST: Duration = Duration::from_millis(2);
/// The most bursts that are made up for at once: a frame's worth, at 60 a second.
const MAX_BURSTS: u32 = 8;

/// The application's codes for closing a connection.
#[derive(Clone, Copy)]
pub(super) enum Closing {
    /// This connection is over. Another may be dialled.
    Done = 0,
    WrongSecret = 1,
    Violation = 2,
    /// The endpoint is going away.
    Gone = 3,
}

impl Closing {
    fn is_cause_of(self, error: &ConnectionError) -> bool {
        matches!(error, ConnectionError::ApplicationClosed(close) if close.error_code == (self as u8).into())
    }
}

pub(super) struct Link {
    handle: ConnectionHandle,
    quic: quinn_proto::Connection,
    stream: Option<StreamId>,
    unsent: VecDeque<Bytes>,
    unsent_bytes: usize,
    assembly: Assembly,
    /// When the link will close even if its last messages have not arrived.
    finish_by: Option<Instant>,
    /// When the peer was last heard, and when it was last sent a datagram.
    heard_at: Option<Instant>,
    datagram_at: Option<Instant>,
    /// The last frame's time, if the pacer may have held some of its packets back.
    held_back_at: Option<Instant>,
    /// Why it closed, unless that was in the ordinary way.
    pub failure: Option<QuicError>,
    /// Whether the peer said that there is no use in dialling again.
    pub peer_has_gone: bool,
}

impl Link {
    pub fn new((handle, quic): (ConnectionHandle, quinn_proto::Connection)) -> Self {
        Self {
            handle,
            quic,
            stream: None,
            unsent: VecDeque::new(),
            unsent_bytes: 0,
            assembly: Assembly::default(),
            finish_by: None,
            heard_at: None,
            datagram_at: None,
            held_back_at: None,
            failure: None,
            peer_has_gone: false,
        }
    }

    pub fn handle_packet(&mut self, now: Instant, event: ConnectionEvent) {
        self.heard_at = Some(now);
        self.quic.handle_event(event);
    }

    /// Runs the timers. Packets come first, or an acknowledgement that waited in the socket would count as lost.
    pub fn handle_time(&mut self, now: Instant) {
        self.quic.handle_timeout(now);
        while let Some(event) = self.quic.poll() {
            match event {
                // The certificate has been checked by now, so the secret can go.
                Event::Connected if self.quic.side().is_client() => self.stream = self.quic.streams().open(Dir::Bi),
                Event::Stream(StreamEvent::Opened { dir }) if self.stream.is_none() => {
                    self.stream = self.quic.streams().accept(dir);
                }
                Event::Stream(StreamEvent::Finished { .. }) => self.close(now, Closing::Done, ""),
                Event::ConnectionLost { reason } => {
                    self.peer_has_gone = Closing::Gone.is_cause_of(&reason);
                    self.failure = self.failure.take().or(failure(reason));
                }
                _ => {}
            }
        }
        if self.finish_by.is_some_and(|deadline| now >= deadline) {
            self.close(now, Closing::Done, "");
        }
    }

    /// The next packet that has come whole by the stream. One announced as longer than `limit` closes the link.
    pub fn read_message(&mut self, now: Instant, limit: usize) -> Option<Packet> {
        loop {
            if self.assembly.announced().is_some_and(|(length, _)| length > limit) {
                self.fail(now, "a message is over the size limit");
                return None;
            }
            let mut stream = self.quic.recv_stream(self.stream?);
            let mut chunks = stream.read(true).ok()?;
            let chunk = chunks.next(self.assembly.wanted());
            // Every frame ends in a transmission anyway.
            let _ = chunks.finalize();
            if let Some(packet) = self.assembly.push(&chunk.ok()??.bytes) {
                return Some(packet);
            }
        }
    }

    /// The next packet of either channel. What came before the link closed can still be read.
    pub fn read(&mut self, now: Instant) -> Option<Packet> {
        let message = self.read_message(now, MAX_PACKET_BYTES);
        message.or_else(|| Some(Packet::new(Channel::Unreliable, self.quic.datagrams().recv()?.into())))
    }

    pub fn write(&mut self, now: Instant, packet: Packet) {
        if !self.is_open() {
            return;
        }
        if packet.channel == Channel::Unreliable {
            let Some(room) = self.stream.and_then(|_| self.quic.datagrams().max_size()) else { return };
            let is_recent = |time: Option<Instant>| time.is_some_and(|time| now - time < TRICKLE_TIME);
            if !is_recent(self.heard_at) && is_recent(self.datagram_at) {
                return;
            }
            self.datagram_at = Some(now);
            if packet.bytes.len() <= room {
                return drop(self.quic.datagrams().send(packet.bytes.into(), true));
            }
        }
        if packet.bytes.len() > MAX_PACKET_BYTES {
            return self.fail(now, "a message is over the size limit");
        }
        self.queue(frame::head(&packet).into());
        self.queue(packet.bytes);
        if self.unsent_bytes > MAX_QUEUED_BYTES {
            self.fail(now, "messages are not taken as fast as they are sent");
        }
    }

    pub fn queue(&mut self, bytes: Vec<u8>) {
        self.unsent_bytes += bytes.len();
        self.unsent.push_back(bytes.into());
    }

    /// Sends what the pacer would have let out since the last frame. With one burst a frame, a snapshot would travel
    /// at 700 kB/s on any link. Call it before anything else is given the time `now`.
    pub fn catch_up(&mut self, now: Instant, socket: &mut Socket) {
        let Some(since) = self.held_back_at.take() else { return };
        for time in (1..=MAX_BURSTS).rev().filter_map(|ago| now.checked_sub(BURST * ago)).filter(|&time| time > since) {
            self.send_packets(time, socket);
        }
    }

    pub fn transmit(&mut self, now: Instant, socket: &mut Socket) {
        self.fill_stream();
        // Play takes a packet or two a frame, and a burst is at least ten.
        self.held_back_at = (self.send_packets(now, socket) > 4).then_some(now);
        while let Some(event) = self.quic.poll_endpoint_events() {
            if let Some(answer) = socket.endpoint.handle_event(self.handle, event) {
                self.quic.handle_event(answer);
            }
        }
    }

    fn send_packets(&mut self, now: Instant, socket: &mut Socket) -> u32 {
        let mut sent = 0;
        while let Some(transmit) = self.quic.poll_transmit(now, 1, &mut socket.outgoing) {
            socket.send(&transmit);
            sent += 1;
        }
        sent
    }

    fn fill_stream(&mut self) {
        let Some(id) = self.stream.filter(|_| !self.is_closed()) else { return };
        let mut stream = self.quic.send_stream(id);
        while let Some(bytes) = self.unsent.front_mut() {
            if bytes.is_empty() {
                self.unsent.pop_front();
                continue;
            }
            let Ok(written @ 1..) = stream.write(bytes) else { return };
            bytes.advance(written);
            self.unsent_bytes -= written;
        }
        if self.finish_by.is_some() {
            // It is refused on every frame but the first.
            let _ = stream.finish();
        }
    }

    /// Lets the peer send more than a stranger may.
    pub fn trust(&mut self) {
        self.quic.set_receive_window(WINDOW_BYTES.into());
    }

    /// Closes once what has been written has arrived.
    pub fn finish(&mut self, now: Instant) {
        self.finish_by.get_or_insert(now + LINGER_TIME);
        if self.stream.is_none() {
            self.close(now, Closing::Done, "");
        }
    }

    pub fn close(&mut self, now: Instant, code: Closing, why: &'static str) {
        if !self.is_closed() {
            self.quic.close(now, (code as u8).into(), why.into());
        }
        self.unsent = VecDeque::new();
    }

    /// Sends what can go at once and closes, for an owner that is being dropped.
    pub fn abandon(&mut self, now: Instant, socket: &mut Socket) {
        self.transmit(now, socket);
        self.close(now, Closing::Gone, "");
        self.transmit(now, socket);
    }

    /// Closes because a limit was passed, and tells the peer why.
    pub fn fail(&mut self, now: Instant, why: &'static str) {
        self.failure.get_or_insert_with(|| QuicError::Protocol(why.into()));
        self.close(now, Closing::Violation, why);
    }

    /// Whether the handshake has ended well, whatever has happened since.
    pub fn was_established(&self) -> bool {
        self.stream.is_some()
    }

    /// Whether it takes more packets to send.
    pub fn is_open(&self) -> bool {
        !self.is_closed() && self.finish_by.is_none()
    }

    pub fn is_closed(&self) -> bool {
        self.quic.is_closed()
    }

    /// Whether, after `transmit`, the endpoint has forgotten it.
    pub fn is_drained(&self) -> bool {
        self.quic.is_drained()
    }

    pub fn peer_address(&self) -> SocketAddr {
        self.quic.remote_address()
    }
}

/// `None` for a loss that a new connection may make good.
fn failure(error: ConnectionError) -> Option<QuicError> {
    Some(match error {
        _ if Closing::Done.is_cause_of(&error) || Closing::Gone.is_cause_of(&error) => return None,
        _ if Closing::WrongSecret.is_cause_of(&error) => QuicError::WrongSecret,
        ConnectionError::ApplicationClosed(close) => {
            QuicError::Protocol(shortened(&String::from_utf8_lossy(&close.reason)))
        }
        ConnectionError::TransportError(error) if error.code == config::wrong_host_code() => QuicError::WrongHost,
        ConnectionError::ConnectionClosed(close) => match close.error_code {
            TransportErrorCode::CONNECTION_REFUSED => QuicError::Full,
            // The handshake was given up, or the client's address changed in the middle of it.
            TransportErrorCode::APPLICATION_ERROR | TransportErrorCode::INVALID_TOKEN => return None,
            _ => QuicError::Protocol(shortened(&close.to_string())),
        },
        ConnectionError::Reset | ConnectionError::TimedOut | ConnectionError::LocallyClosed => return None,
        error => QuicError::Protocol(shortened(&error.to_string())),
    })
}
