//! One QUIC connection as the session's two channels: datagrams, and one stream that the client opens.

mod transmit;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Instant;

use bytes::Bytes;
use lockjoint_session::{Channel, MAX_PACKET_BYTES, Packet};
use lockjoint_transport::CloseCode;
use lockjoint_transport::frame::{self, Assembly};
use quinn_proto::{
    ClientConfig, ConnectionEvent, ConnectionHandle, Dir, EndpointEvent, Event, Side, StreamEvent, StreamId,
};

use crate::config::{self, Purpose};
use crate::flow::Flow;
use crate::layer::{DATAGRAM_PREFIX, Layer, NO_ERROR};
use crate::limits::{
    CLOSE_COPIES, LINGER_TIME, MAX_QUEUED_BYTES, MAX_SILENCE_TIME, PARTING_TIME, PROBE_TIME, WINDOW_BYTES,
};
use crate::port::Port;
use crate::{QuicError, close};

/// What a packet of one datagram holds besides: headers, an acknowledgement and the tag.
const DATAGRAM_OVERHEAD_BYTES: u64 = 64;

pub(crate) struct Link {
    handle: ConnectionHandle,
    quic: quinn_proto::Connection,
    layer: Option<Box<dyn Layer>>,
    /// When QUIC is to close, after the layer has.
    parting_by: Option<Instant>,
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
    pub fn new(
        now: Instant,
        (handle, quic): (ConnectionHandle, quinn_proto::Connection),
        flow: Flow,
        layer: Option<Box<dyn Layer>>,
    ) -> Self {
        Self {
            handle,
            layer,
            parting_by: None,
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

    /// The secret is sent once the certificate has been checked.
    pub fn dial(
        now: Instant,
        port: &mut Port,
        (to, config): (SocketAddr, &ClientConfig),
        purpose: Purpose,
        secret: &[u8],
    ) -> Result<Self, QuicError> {
        let (flow, mut config) = (Flow::new(now, Side::Client), config.clone());
        config.transport_config(config::transport(Side::Client, purpose, &flow));
        config.initial_dst_cid_provider(std::sync::Arc::new(move || purpose.first_id()));
        // TLS wants a name. It is neither sent nor checked.
        let dialled = port.endpoint.connect(now, config, to, "lockjoint");
        let mut link = Self::new(now, dialled.map_err(|_| QuicError::BadAddress(to.to_string()))?, flow, None);
        link.write(now, Packet::new(Channel::Reliable, secret.into()));
        Ok(link)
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
                // A layer opens the stream. A browser drops what it has not read when its session closes, so it closes first.
                Event::Stream(_) if self.layer.is_some() => {}
                Event::Stream(StreamEvent::Opened { dir }) if self.stream.is_none() => {
                    self.stream = self.quic.streams().accept(dir);
                }
                Event::Stream(StreamEvent::Finished { .. }) => self.close(now, CloseCode::Done, ""),
                Event::ConnectionLost { reason } => {
                    self.peer_has_gone = close::code(&reason) == Some(CloseCode::Gone);
                    self.failure = self.failure.take().or(close::failure(reason));
                }
                _ => {}
            }
        }
        if self.parting_by.take_if(|time| *time <= now).is_some() {
            self.quic.close(now, NO_ERROR.into(), Bytes::new());
        }
        let is_running = !self.is_closed() && !self.quic.is_handshaking();
        match self.layer.as_mut().filter(|_| is_running).map_or(Ok(None), |layer| layer.advance(&mut self.quic)) {
            Ok(opened) => self.stream = self.stream.or(opened),
            Err((code, why)) => self.close(now, code, why),
        }
        let give_up_at = self.waiting_since().map(|since| since + MAX_SILENCE_TIME);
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
        let packet = message.or_else(|| {
            let datagram = self.quic.datagrams().recv()?;
            Some(Packet::new(Channel::Unreliable, datagram.strip_prefix(self.prefix()).unwrap_or_default().into()))
        });
        self.is_readable = packet.is_some();
        packet
    }

    fn prefix(&self) -> &'static [u8] {
        if self.layer.is_some() { &DATAGRAM_PREFIX } else { &[] }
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
            if self.prefix().len() + packet.bytes.len() <= room {
                self.datagram_bytes += packet.bytes.len() as u64 + DATAGRAM_OVERHEAD_BYTES;
                let bytes = if self.layer.is_some() { [self.prefix(), &packet.bytes].concat() } else { packet.bytes };
                self.is_dirty = true;
                return drop(self.quic.datagrams().send(bytes.into(), true));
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
        (self.unsent_bytes, self.is_dirty) = (self.unsent_bytes + bytes.len(), true);
        self.unsent.push_back(bytes.into());
    }

    /// Has the next `transmit` ask for an acknowledgement.
    pub fn ping(&mut self) {
        self.quic.ping();
        self.datagram_bytes += DATAGRAM_OVERHEAD_BYTES;
    }

    /// Lets the peer send more than one that has not shown a secret may.
    pub fn trust(&mut self) {
        self.is_trusted = true;
        self.quic.set_receive_window(WINDOW_BYTES.into());
    }

    /// Closes once what has been written has arrived.
    pub fn finish(&mut self, now: Instant) {
        self.finish_by.get_or_insert(now + LINGER_TIME);
        self.is_dirty = true;
        if self.stream.is_none() {
            self.close(now, CloseCode::Done, "");
        }
    }

    pub fn close(&mut self, now: Instant, code: CloseCode, why: &'static str) {
        if !self.is_closed() {
            match self.layer.as_mut().map(|layer| layer.close(&mut self.quic, code, why)) {
                Some(true) => self.parting_by = Some(now + PARTING_TIME),
                Some(false) => self.quic.close(now, NO_ERROR.into(), why.into()),
                None => self.quic.close(now, (code as u8).into(), why.into()),
            }
            self.is_dirty = true;
        }
        (self.unsent, self.unsent_bytes) = (VecDeque::new(), 0);
    }

    /// Sends what can go at once and closes, for an owner that is going away.
    pub fn abandon(&mut self, now: Instant, port: &mut Port) {
        self.transmit(now, port);
        if !self.is_closed() {
            self.is_abandoned = true;
            self.close(now, CloseCode::Gone, "");
            self.flow.lock().is_open = true;
            while let Some(transmit) = self.quic.poll_transmit(now, 1, &mut port.outgoing) {
                port.send(&transmit, CLOSE_COPIES);
            }
            self.timer = self.quic.poll_timeout();
        }
    }

    /// Drops it with no word to the peer, from a port that lives on.
    pub fn forget(mut self, port: &mut Port) {
        let is_untold = std::iter::from_fn(|| self.quic.poll_endpoint_events()).any(|event| event.is_drained());
        if is_untold || !self.is_drained() {
            port.endpoint.handle_event(self.handle, EndpointEvent::drained());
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
        self.quic.is_closed() || self.parting_by.is_some()
    }

    /// Whether, after `transmit`, the endpoint has forgotten it.
    pub fn is_drained(&self) -> bool {
        self.quic.is_drained()
    }

    pub fn handle(&self) -> ConnectionHandle {
        self.handle
    }

    /// Of the stream.
    pub fn unsent_bytes(&self) -> usize {
        self.unsent_bytes
    }

    /// Since when an acknowledgement has been awaited and none has come.
    pub fn waiting_since(&self) -> Option<Instant> {
        self.flow.lock().waiting_since
    }

    pub fn peer_address(&self) -> SocketAddr {
        self.quic.remote_address()
    }
}
