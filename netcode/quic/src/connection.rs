//! The client's end: it dials the invite's address, and dials again whenever the connection is lost.

use std::fmt;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use lockjoint_rules::{Playable, View};
use lockjoint_session::{Channel, Client, Packet};
use quinn_proto::{ClientConfig, DatagramEvent};

use super::limits::{ATTEMPT_TIME, REDIAL_PAUSE};
use super::link::Link;
use super::socket::{Clock, Socket, wind_down};
use super::{Invite, QuicError, config};

/// Carries the packets of one [`Client`] to the host that made an [`Invite`].
///
/// If the way to the host breaks, it keeps dialling until the client has its seat back or gives up.
pub struct Connection {
    invite: Invite,
    config: ClientConfig,
    /// What the invite's address stands for. The first is the one in use.
    addresses: Vec<SocketAddr>,
    clock: Clock,
    call: Call,
    /// Whether any call has got through.
    reached: bool,
}

/// One QUIC connection. Each has a socket of its own, since the last one's network may have gone.
pub(super) struct Call {
    pub socket: Socket,
    pub link: Link,
    dialled_at: Instant,
    heard_at: Instant,
}

impl Connection {
    /// Opens a socket. It sends nothing until [`update`](Self::update), and blocks only if the invite holds a name to
    /// look up.
    ///
    /// # Errors
    ///
    /// The invite's name cannot be looked up, the system refuses a socket, or encryption cannot be set up.
    pub fn open(invite: &Invite) -> Result<Self, QuicError> {
        let unknown = |error| QuicError::Lookup(invite.address().into(), error);
        let mut addresses: Vec<_> = invite.address().to_socket_addrs().map_err(unknown)?.collect();
        addresses.sort_by_key(SocketAddr::is_ipv6);
        let first = *addresses.first().ok_or_else(|| unknown(ErrorKind::NotFound.into()))?;
        let (config, clock) = (config::client(invite.fingerprint)?, Clock::new());
        let call = Call::dial(clock.instant(), first, &config, &invite.secret)?;
        Ok(Self { invite: invite.clone(), config, addresses, clock, call, reached: false })
    }

    /// A client's whole frame: it takes what has arrived, calls [`Client::handle_time`] with `input`, and sends. It
    /// never blocks. Call it every frame, with the time since any fixed moment, and then drain the client's events.
    ///
    /// An error is given once, and has ended the client. A session that ends in any other way, or a host that turns
    /// the client away, is told by the client's events.
    pub fn update<G: Playable + ?Sized>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        input: impl FnMut(&View<'_, G>) -> G::Input,
    ) -> Result<(), QuicError> {
        let (instant, was_running) = (self.clock.advance(now), !client.is_finished());
        self.call.receive(instant);
        while let Some(packet) = self.call.link.read(instant) {
            self.call.heard_at = instant;
            // A packet that the client refuses changes nothing.
            let _ = client.handle_packet(now, packet.channel, &packet.bytes);
        }
        self.reached |= self.call.link.was_established();

        let mut failure = self.call.link.failure.take().filter(|_| !client.is_finished());
        if failure.is_some() || self.call.link.peer_has_gone {
            client.handle_disconnect();
        }
        client.handle_time(now, input);
        if !client.is_finished() {
            self.redial(instant, client);
        } else if was_running && !self.reached {
            failure.get_or_insert_with(|| QuicError::NoAnswer(self.invite.address().into()));
        }
        self.send(instant, client);
        failure.map_or(Ok(()), Err)
    }

    /// Leaves the session if it is still running, and blocks for up to 2 s while the host hears of it.
    pub fn close<G: Playable + ?Sized>(mut self, client: &mut Client<G>) {
        client.leave();
        wind_down(self.clock.time(), |now| {
            // A client that has left has nothing more to be told.
            let _ = self.update(now, client, |_| unreachable!("it is asked for no input"));
            self.call.link.is_closed()
        });
    }

    fn redial<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        let Call { ref link, dialled_at, heard_at, .. } = self.call;
        let is_stuck = (!link.was_established() || client.is_interrupted()) && now - heard_at >= ATTEMPT_TIME;
        if !(is_stuck || link.is_closed()) || now - dialled_at < REDIAL_PAUSE {
            return;
        }
        if !link.was_established() {
            self.addresses.rotate_left(1);
        }
        // A machine with no network may refuse a socket. The client's own patience limits the tries.
        self.call.dialled_at = now;
        if let Ok(call) = Call::dial(now, self.addresses[0], &self.config, &self.invite.secret) {
            self.call = call;
            if self.reached {
                client.reconnect();
            }
        }
    }

    fn send<G: Playable + ?Sized>(&mut self, now: Instant, client: &mut Client<G>) {
        let Call { socket, link, .. } = &mut self.call;
        // Until then the request for a seat waits in the client, where a failed handshake cannot lose it.
        while link.was_established()
            && let Some(packet) = client.poll_packet()
        {
            link.write(now, packet);
        }
        if client.is_finished() {
            link.finish(now);
        }
        link.transmit(now, socket);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.call.link.abandon(self.clock.instant(), &mut self.call.socket);
    }
}

impl Call {
    pub fn dial(now: Instant, host: SocketAddr, config: &ClientConfig, secret: &[u8]) -> Result<Self, QuicError> {
        let own: IpAddr = match host.ip() {
            IpAddr::V4(ip) => if ip.is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED }.into(),
            IpAddr::V6(ip) => if ip.is_loopback() { Ipv6Addr::LOCALHOST } else { Ipv6Addr::UNSPECIFIED }.into(),
        };
        let mut socket = UdpSocket::bind((own, 0)).and_then(|udp| Socket::new(udp, None)).map_err(QuicError::Socket)?;
        // TLS wants a name. It is neither sent nor checked.
        let dialled = socket.endpoint.connect(now, config.clone(), host, "lockjoint");
        let mut link = Link::new(dialled.map_err(|_| QuicError::BadAddress(host.to_string()))?);
        link.write(now, Packet::new(Channel::Reliable, secret.into()));
        Ok(Self { socket, link, dialled_at: now, heard_at: now })
    }

    pub fn receive(&mut self, now: Instant) {
        self.link.catch_up(now, &mut self.socket);
        self.socket.receive(now, |_, event| {
            if let DatagramEvent::ConnectionEvent(_, event) = event {
                self.link.handle_packet(now, event);
            }
        });
        self.link.handle_time(now);
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("address", &self.invite.address()).finish_non_exhaustive()
    }
}
