//! The hosts' end: one port and one key, and rooms that each have a secret of their own.

pub(super) mod shared;

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use lockjoint_session::{Host, PeerId, Role};
use lockjoint_transport::{Fingerprint, Secret};
use quinn_proto::DatagramEvent;

use crate::accept::Acceptor;
use crate::clock::{Clock, block_on};
use crate::config::{self, Purpose};
use crate::limits::{ACKNOWLEDGEMENT_WAIT, FAREWELL_TIME};
use crate::peer::{Home, State};
use crate::peers::Peers;
use crate::port::Token;
use crate::room::{RoomId, Rooms};
use crate::socket::Socket;
use crate::udp::{self, Udp};
use crate::via::{self, Forwarder, Tunnel};
use crate::{Invite, Key, QuicError, ServerKey};

/// Serves many sessions on one UDP port. Each is a room with an [`Invite`] of its own, and the caller keeps its
/// [`Host`], so rooms can be of different games. For one session, use a [`Listener`](crate::Listener).
///
/// Each time that [`poll_timeout`](Self::poll_timeout) comes or a [socket](Self::sockets) can be read, call
/// [`receive`](Self::receive), then [`update_room`](Self::update_room) for each of the
/// [`ready_rooms`](Self::ready_rooms), and then [`send`](Self::send). Only [`close`](Self::close) blocks. Times count
/// from any fixed moment. Dropping it tells the clients at once that it has gone.
///
/// ```
/// use std::collections::BTreeMap;
/// use std::time::Duration;
///
/// use lockjoint_netcode::quic::{Endpoint, RoomId};
/// use lockjoint_netcode::{Host, Relay};
///
/// /// Gives the time at which to call it again, unless one of `endpoint.sockets()` can be read first.
/// fn serve(now: Duration, endpoint: &mut Endpoint, hosts: &mut BTreeMap<RoomId, Host<Relay>>) -> Option<Duration> {
///     endpoint.receive(now);
///     for room in endpoint.ready_rooms() {
///         let Some(host) = hosts.get_mut(&room) else { continue };
///         endpoint.update_room(now, room, host);
///         while host.poll_event().is_some() {}
///         if host.is_finished() {
///             hosts.remove(&room);
///             endpoint.close_room(room);
///         }
///     }
///     endpoint.send(now);
///     endpoint.poll_timeout()
/// }
/// ```
pub struct Endpoint {
    socket: Socket,
    clock: Clock,
    key: Key,
    fingerprint: Fingerprint,
    acceptor: Acceptor,
    peers: Peers,
    rooms: Rooms,
    /// The server that it is behind.
    server: Option<ServerKey>,
    /// If it is a server itself.
    forwarder: Option<Forwarder>,
    wrong_secrets: u64,
}

impl Endpoint {
    /// Opens a port. Port 0 takes any free one.
    ///
    /// `127.0.0.1:4000` serves this machine alone. `0.0.0.0:4000` and `[::]:4000` each serve every network that it is
    /// on, over both IPv4 and IPv6.
    ///
    /// # Errors
    ///
    /// The system refuses the socket, or encryption cannot be set up.
    pub fn bind(address: impl ToSocketAddrs, key: &Key) -> Result<Self, QuicError> {
        let (server, fingerprint) = config::server(key)?;
        let udp = listen(address).map_err(QuicError::Socket)?;
        Ok(Self {
            socket: Socket::new(udp, config::endpoint(key), Some(server.clone())),
            clock: Clock::new(),
            key: key.clone(),
            fingerprint,
            acceptor: Acceptor::new(server),
            peers: Peers::default(),
            rooms: Rooms::default(),
            server: None,
            forwarder: None,
            wrong_secrets: 0,
        })
    }

    pub(super) fn via(server: &ServerKey, key: &Key) -> Result<Self, QuicError> {
        let addresses = server.0.look_up()?;
        let mut endpoint = Self::bind(udp::facing(addresses[0]), key)?;
        let (way, secrets) = ((addresses, config::client(server.0.fingerprint)?), [server.0.secret, endpoint.claim()]);
        endpoint.socket.tunnel = Some(Tunnel::new(endpoint.clock.instant(), via::Role::Host, way, secrets).into());
        endpoint.server = Some(server.clone());
        Ok(endpoint)
    }

    fn claim(&self) -> Secret {
        self.key.derive("claim", 0)
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.socket.tunnel.as_ref().is_none_or(|tunnel| tunnel.is_admitted())
    }

    pub(super) fn poll_refusal(&mut self) -> Option<QuicError> {
        self.socket.tunnel.as_mut()?.refusal.take()
    }

    /// Changes how many connections it holds, in all its rooms. Callers past that are refused. The default is 512.
    pub fn set_max_connections(&mut self, connections: usize) {
        self.acceptor.max_connections = connections;
    }

    /// Opens a room unless it is open, and gives its invite.
    ///
    /// The secret follows from the key and the id, so an id that is used again lets in whoever had its invite before.
    /// On a wildcard address the invite holds the machine's first address that is up and is not loopback or link-local.
    /// [`Invite::with_address`] gives it another.
    pub fn open_room(&mut self, room: RoomId) -> Invite {
        let secret = self.secret(room);
        self.rooms.open(self.clock.time(), room, &secret);
        match &self.server {
            Some(server) => server.0.behind(self.fingerprint, secret, via::pass_of(&self.claim())),
            None => Invite::new(self.socket.port.udp.advertised(), self.fingerprint, secret),
        }
    }

    /// Refuses the room's invite from now on, and tells those whom its host still has that it has gone. To end a
    /// session in good order, first call [`Host::finish`] and run the room until [`Host::is_finished`].
    pub fn close_room(&mut self, room: RoomId) {
        for id in self.rooms.close(room, &self.secret(room)) {
            // One that is closing already is left to deliver its last messages.
            if let Some(peer) = self.peers.get_mut(id).filter(|peer| peer.state != State::Closing) {
                peer.state = State::Closing;
                peer.link.abandon(self.clock.instant(), &mut self.socket.port);
            }
        }
    }

    fn secret(&self, room: RoomId) -> Secret {
        self.key.derive("room secret", room.0)
    }

    /// The address that it is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.socket.port.udp.address()
    }

    /// Where a peer's packets come from, while its connection lasts. No two rooms have a peer id in common.
    pub fn peer_address(&self, peer: PeerId) -> Option<SocketAddr> {
        let address = self.peers.get(peer)?.link.peer_address();
        Token::at(address).map_or(Some(address), |token| self.socket.tunnel.as_ref()?.address_of(token))
    }

    /// The sockets to wait on, with `poll` or the like: one, or one for each family. Do not read from them.
    pub fn sockets(&self) -> impl Iterator<Item = &UdpSocket> {
        self.socket.port.udp.sockets()
    }

    /// Reads what has arrived, and runs handshakes and timers.
    pub fn receive(&mut self, now: Duration) {
        let instant = self.clock.advance(now);
        let Self { socket, acceptor, peers, rooms, forwarder, .. } = self;
        acceptor.handshakes = 0;
        socket.receive(instant, |endpoint, event, buffer| match event {
            DatagramEvent::NewConnection(incoming) => acceptor.consider(instant, (endpoint, peers), incoming, buffer),
            DatagramEvent::ConnectionEvent(handle, event) => {
                peers.handle_packet(instant, handle, event);
                None
            }
            DatagramEvent::Response(transmit) => Some(transmit),
        });
        for id in peers.take_stirred(instant) {
            let Some(peer) = peers.get_mut(id) else { continue };
            peer.link.handle_time(instant);
            let is_tunnel = peer.purpose == Purpose::Tunnel;
            let entered = peer.authenticate(instant, |secret| match is_tunnel {
                true => forwarder.as_mut()?.admit(id, secret).then_some(Home::Forwarder),
                false => rooms.opened_by(secret).inspect(|&room| rooms.set_member(room, id, true)).map(Home::Room),
            });
            self.wrong_secrets += u64::from(entered == Some(false));
            match (peer.home, &mut *forwarder) {
                (Some(Home::Room(room)), _) if peer.has_news() => rooms.note_news(room),
                (Some(Home::Forwarder), Some(forwarder)) => forwarder.serve((now, instant), peers, id),
                _ => {}
            }
        }
        forwarder.iter_mut().for_each(|forwarder| forwarder.handle_time(instant, peers));
    }

    /// The rooms for which something has arrived, or whose host's time has come. A host that the caller has changed,
    /// as with [`Host::finish`], needs an update too.
    pub fn ready_rooms(&self) -> Vec<RoomId> {
        self.rooms.ready(self.clock.time())
    }

    /// A room's whole frame: [`receive_room`](Self::receive_room), [`Host::handle_time`] and
    /// [`send_room`](Self::send_room). Drain the host's events afterwards.
    pub fn update_room<R: Role + ?Sized>(&mut self, now: Duration, room: RoomId, host: &mut Host<R>) {
        self.receive_room(now, room, host);
        host.handle_time(now);
        self.send_room(now, room, host);
    }

    /// Gives the host what has arrived for its room. It does nothing if the room is not open.
    pub fn receive_room<R: Role + ?Sized>(&mut self, now: Duration, room: RoomId, host: &mut Host<R>) {
        self.deliver(now, room, host);
    }

    /// Sends the host's packets, and closes the connections that it is done with once their last packets are through.
    /// It does nothing if the room is not open.
    pub fn send_room<R: Role + ?Sized>(&mut self, now: Duration, room: RoomId, host: &mut Host<R>) {
        self.collect(now, room, host);
    }

    /// Sends all that the rooms have not: handshakes, acknowledgements and what was lost.
    pub fn send(&mut self, now: Duration) {
        let instant = self.clock.advance(now);
        let Self { socket, peers, rooms, .. } = self;
        peers.send(|id, peer| {
            let room = if let Some(Home::Room(room)) = peer.home { Some(room) } else { None };
            if peer.link.needs_transmit(instant) {
                let is_idle = peer.state == State::Active && peer.link.is_open() && peer.link.unsent_bytes() == 0;
                if is_idle && !peer.is_due && room.is_some_and(|room| rooms.is_due_by(room, now + ACKNOWLEDGEMENT_WAIT))
                {
                    return false;
                }
                peer.link.transmit(instant, &mut socket.port);
            }
            peer.is_due = false;
            match room {
                Some(room) if peer.is_gone() => rooms.set_member(room, id, false),
                Some(room) if peer.has_news() => rooms.note_news(room),
                _ => {}
            }
            true
        });
        socket.flush(instant);
    }

    /// The time by which it must next be run if no packet arrives first, for its own sake or a host's. `None` if only a
    /// packet can give it work.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let (now, forwarder) = (self.clock.instant(), self.forwarder.as_ref().and_then(Forwarder::poll_timeout));
        let own = [self.peers.poll_timeout(now), self.socket.poll_timeout(now), forwarder].into_iter().flatten().min();
        own.map(|instant| self.clock.time_of(instant)).into_iter().chain(self.rooms.poll_timeout()).min()
    }

    /// Tells every client that it has gone, and blocks for up to 0.3 s to tell again those who did not hear.
    pub fn close(mut self) {
        self.acceptor.max_connections = 0;
        let now = self.clock.instant();
        self.peers.for_each_mut(|peer| peer.link.abandon(now, &mut self.socket.port));
        block_on(self.clock.time(), FAREWELL_TIME, |now| {
            self.receive(now);
            self.send(now);
            self.peers.iter().all(|peer| !peer.link.is_abandoned() || peer.link.is_drained())
        });
    }

    /// Whether a connection that a host has heard from is still open.
    pub(super) fn has_clients(&self) -> bool {
        let mut open = self.peers.iter().filter(|peer| !peer.link.is_closed());
        open.any(|peer| matches!(peer.state, State::Active | State::Closing))
    }

    pub(super) fn time(&self) -> Duration {
        self.clock.time()
    }
}

/// Takes the first of the addresses that works.
fn listen(address: impl ToSocketAddrs) -> io::Result<Udp> {
    let mut udp = Err(io::Error::new(ErrorKind::InvalidInput, "the name has no address"));
    for address in address.to_socket_addrs()? {
        udp = udp.or_else(|_| Udp::listen(address));
    }
    udp
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let now = self.clock.instant();
        self.peers.for_each_mut(|peer| peer.link.abandon(now, &mut self.socket.port));
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("local_address", &self.local_address())
            .field("rooms", &self.rooms.len())
            .finish_non_exhaustive()
    }
}
