//! One QUIC connection as the session's two channels: datagrams, and one stream that the client opens.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Instant;

use bytes::{Buf, Bytes};
use lockjoint_session::internal::shortened;
use lockjoint_session::{Channel, MAX_PACKET_BYTES, Packet};
use quinn_proto::{
    ConnectionError, ConnectionEvent, ConnectionHandle, Dir, Event, StreamEvent, StreamId, TransportErrorCode,
};

use super::flow::Flow;
use super::frame::{self, Assembly};
use super::limits::{
    CLOSE_COPIES, HANDSHAKE_PROBE_TIME, LINGER_TIME, MAX_QUEUED_BYTES, MAX_SILENCE_TIME, PROBE_TIME, WINDOW_BYTES,
};
use super::socket::Socket;
use super::{QuicError, config};

/// What a packet of one datagram holds besides: headers, an acknowledgement and the tag.
const DATAGRAM_OVERHEAD_BYTES: u64 = 64;

/// The application's codes for closing a connection.
#[derive(Clone, Copy)]
pub(super) enum CloseCode {
    /// This connection is over. Another may be dialled.
    Done = 0,
    WrongSecret = 1,
    Violation = 2,
    /// The endpoint is going away.
    Gone = 3,
}

impl CloseCode {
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
    flow: Flow,
    /// The datagrams that QUIC has been given since the last `transmit`, with their overhead.
    datagram_bytes: u64,
    /// When the peer was last sent something that it must acknowledge.
    elicited_at: Instant,
    /// Whether congestion control may have held something back.
    is_limited: bool,
    /// Whether there may be something to read, and to transmit.
    is_readable: bool,
    is_dirty: bool,
    /// What QUIC last said of its timers.
    timer: Option<Instant>,
    is_trusted: bool,
    is_abandoned: bool,
    /// Why it closed, unless that was in the ordinary way.
    pub failure: Option<QuicError>,
    /// Whether the peer said that there is no use in dialling again.
    pub peer_has_gone: bool,
}

impl Link {
    pub fn new(now: Instant, (handle, quic): (ConnectionHandle, quinn_proto::Connection), flow: Flow) -> Self {
        Self {
            handle,
            is_trusted: quic.side().is_client(),
            quic,
            stream: None,
            unsent: VecDeque::new(),
            unsent_bytes: 0,
            assembly: Assembly::default(),
            finish_by: None,
            flow,
            datagram_bytes: 0,
            elicited_at: now,
            is_limited: false,
            is_readable: false,
            is_dirty: true,
            timer: None,
            is_abandoned: false,
            failure: None,
            peer_has_gone: false,
        }
    }

    pub fn handle_packet(&mut self, event: ConnectionEvent) {
        (self.is_readable, self.is_dirty) = (true, true);
        self.quic.handle_event(event);
    }

    /// Runs the timers. Packets come first, or an acknowledgement that waited in the socket would count as lost.
    pub fn handle_time(&mut self, now: Instant) {
        if !self.needs_transmit(now) {
            return;
        }
        self.is_dirty = true;
        self.quic.handle_timeout(now);
        while let Some(event) = self.quic.poll() {
            match event {
                // The certificate has been checked by now, so the secret can go.
                Event::Connected if self.quic.side().is_client() => self.stream = self.quic.streams().open(Dir::Bi),
                Event::Stream(StreamEvent::Opened { dir }) if self.stream.is_none() => {
                    self.stream = self.quic.streams().accept(dir);
                }
                Event::Stream(StreamEvent::Finished { .. }) => self.close(now, CloseCode::Done, ""),
                Event::ConnectionLost { reason } => {
                    self.peer_has_gone = CloseCode::Gone.is_cause_of(&reason);
                    self.failure = self.failure.take().or(failure(reason));
                }
                _ => {}
            }
        }
        let give_up_at = self.flow.lock().waiting_since.map(|since| since + MAX_SILENCE_TIME);
        if [self.finish_by, give_up_at].into_iter().flatten().any(|deadline| now >= deadline) {
            self.close(now, CloseCode::Done, "");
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
        let packet = message.or_else(|| Some(Packet::new(Channel::Unreliable, self.quic.datagrams().recv()?.into())));
        self.is_readable = packet.is_some();
        packet
    }

    pub fn write(&mut self, now: Instant, packet: Packet) {
        if !self.is_open() {
            return;
        }
        if packet.channel == Channel::Unreliable {
            let Some(room) = self.stream.and_then(|_| self.quic.datagrams().max_size()) else { return };
            if now < self.elicited_at + PROBE_TIME && self.flow.lock().is_silent(now) {
                return;
            }
            if packet.bytes.len() <= room {
                self.datagram_bytes += packet.bytes.len() as u64 + DATAGRAM_OVERHEAD_BYTES;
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

    /// Whether anything has happened, or fallen due, since the last `transmit`.
    pub fn needs_transmit(&self, now: Instant) -> bool {
        self.is_dirty || self.poll_timeout().is_some_and(|time| time <= now)
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        if self.is_closed() {
            return self.timer;
        }
        let paced_at = self.is_limited.then(|| self.flow.lock().congestion.next_packet_at()).flatten();
        [self.timer, self.finish_by, self.probe_at(), paced_at].into_iter().flatten().min()
    }

    /// When to ask again for an answer that is overdue. QUIC's own probes come at gaps that double.
    fn probe_at(&self) -> Option<Instant> {
        if !self.is_trusted || self.is_closed() {
            return None;
        }
        if self.quic.is_handshaking() {
            return Some(self.elicited_at + HANDSHAKE_PROBE_TIME);
        }
        let flow = self.flow.lock();
        Some((flow.waiting_since? + flow.congestion.base_round_trip()).max(self.elicited_at) + PROBE_TIME)
    }

    /// Datagrams, probes, the handshake and the close go at once. The stream goes as congestion control allows.
    pub fn transmit(&mut self, now: Instant, socket: &mut Socket) {
        let mut exempt = std::mem::take(&mut self.datagram_bytes);
        if exempt == 0 && self.probe_at().is_some_and(|time| time <= now) {
            self.quic.ping();
            exempt = 1;
        }
        let is_controlled = !self.is_closed() && !self.quic.is_handshaking();
        let allowance = if is_controlled { self.flow.lock().congestion.allowance(now) } else { u64::MAX / 2 };
        let before = self.quic.stats().frame_tx.stream;

        // Datagrams and what was lost go first. New bytes are held back until now, or they would fill those packets.
        let mut sent = self.send_packets(now, socket, exempt + allowance);
        let unspent = allowance.saturating_sub(sent.saturating_sub(exempt));
        let written = self.fill_stream(unspent);
        if self.end_stream() || written > 0 {
            sent += self.send_packets(now, socket, u64::MAX);
        }
        self.is_limited = written == unspent;

        let has_streamed = self.quic.stats().frame_tx.stream > before;
        if has_streamed || exempt > 0 {
            let mut flow = self.flow.lock();
            if has_streamed {
                flow.congestion.on_sent(now, sent.saturating_sub(exempt), self.is_limited);
            }
            flow.waiting_since.get_or_insert(now);
            self.elicited_at = now;
        }
        self.is_dirty = false;
        while let Some(event) = self.quic.poll_endpoint_events() {
            if let Some(answer) = socket.endpoint.handle_event(self.handle, event) {
                self.quic.handle_event(answer);
            }
        }
        self.timer = self.quic.poll_timeout();
    }

    /// Sends until `limit` bytes have gone, and gives how many did. Bare acknowledgements have no limit.
    fn send_packets(&mut self, now: Instant, socket: &mut Socket, limit: u64) -> u64 {
        let mut sent = 0;
        loop {
            self.flow.lock().is_open = sent < limit;
            let Some(transmit) = self.quic.poll_transmit(now, 1, &mut socket.outgoing) else { return sent };
            socket.send(&transmit, 1);
            sent += transmit.size as u64;
        }
    }

    /// Gives QUIC up to `allowance` bytes of the stream, and says how many it took.
    fn fill_stream(&mut self, allowance: u64) -> u64 {
        let Some(id) = self.stream.filter(|_| !self.is_closed()) else { return 0 };
        let (mut stream, mut left) = (self.quic.send_stream(id), allowance);
        while let Some(bytes) = self.unsent.front_mut() {
            if bytes.is_empty() {
                self.unsent.pop_front();
                continue;
            }
            let Ok(written @ 1..) = stream.write(&bytes[..left.min(bytes.len() as u64) as usize]) else { break };
            bytes.advance(written);
            (self.unsent_bytes, left) = (self.unsent_bytes - written, left - written as u64);
        }
        allowance - left
    }

    /// Says whether it has just ended the stream. QUIC refuses that on every frame but the first.
    fn end_stream(&mut self) -> bool {
        let is_due = self.finish_by.is_some() && self.unsent.is_empty() && !self.is_closed();
        self.stream.is_some_and(|id| is_due && self.quic.send_stream(id).finish().is_ok())
    }

    /// Lets the peer send more than one that has not shown a secret may.
    pub fn trust(&mut self) {
        self.is_trusted = true;
        self.quic.set_receive_window(WINDOW_BYTES.into());
    }

    /// Closes once what has been written has arrived.
    pub fn finish(&mut self, now: Instant) {
        self.finish_by.get_or_insert(now + LINGER_TIME);
        if self.stream.is_none() {
            self.close(now, CloseCode::Done, "");
        }
    }

    pub fn close(&mut self, now: Instant, code: CloseCode, why: &'static str) {
        if !self.is_closed() {
            self.quic.close(now, (code as u8).into(), why.into());
            self.is_dirty = true;
        }
        (self.unsent, self.unsent_bytes) = (VecDeque::new(), 0);
    }

    /// Sends what can go at once and closes, for an owner that is going away.
    pub fn abandon(&mut self, now: Instant, socket: &mut Socket) {
        self.transmit(now, socket);
        if !self.is_closed() {
            self.is_abandoned = true;
            self.close(now, CloseCode::Gone, "");
            self.flow.lock().is_open = true;
            while let Some(transmit) = self.quic.poll_transmit(now, 1, &mut socket.outgoing) {
                socket.send(&transmit, CLOSE_COPIES);
            }
            self.timer = self.quic.poll_timeout();
        }
    }

    /// Whether it was still open when it was abandoned.
    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned
    }

    pub fn is_readable(&self) -> bool {
        self.is_readable
    }

    /// Closes because a limit was passed, and tells the peer why.
    pub fn fail(&mut self, now: Instant, why: &'static str) {
        self.failure.get_or_insert_with(|| QuicError::Protocol(why.into()));
        self.close(now, CloseCode::Violation, why);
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
        _ if CloseCode::Done.is_cause_of(&error) || CloseCode::Gone.is_cause_of(&error) => return None,
        _ if CloseCode::WrongSecret.is_cause_of(&error) => QuicError::WrongSecret,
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
