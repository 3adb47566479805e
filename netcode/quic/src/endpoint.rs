//! The hosts' end: one port and one key, and rooms that each have a secret of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use lockjoint_session::{Host, PeerId, Role};

use super::accept::Acceptor;
use super::clock::{Clock, block_on};
use super::config::{self, sha256};
use super::invite::{Fingerprint, Secret};
use super::limits::FAREWELL_TIME;
use super::peer::State;
use super::socket::Socket;
use super::udp::Udp;
use super::{Invite, Key, QuicError};

/// Names a room of an [`Endpoint`]. The caller chooses it, and it need not be secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(pub u64);

/// Serves many sessions on one UDP port. Each is a room with an [`Invite`] of its own, and the caller keeps its
/// [`Host`], so rooms can be of different games. For one session, use a [`Listener`](super::Listener).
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
    rooms: BTreeMap<RoomId, Room>,
    /// By the hash of the secret, so that the time of a search tells nothing about one.
    secrets: BTreeMap<[u8; 32], RoomId>,
}

struct Room {
    peers: BTreeSet<PeerId>,
    /// When its host next needs a frame, even if nothing arrives.
    due_at: Option<Duration>,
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
            rooms: BTreeMap::new(),
            secrets: BTreeMap::new(),
        })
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
        let (secret, due_at) = (self.secret(room), Some(self.clock.time()));
        self.rooms.entry(room).or_insert(Room { peers: BTreeSet::new(), due_at });
        self.secrets.insert(sha256(&secret), room);
        Invite::new(self.socket.udp.advertised(), self.fingerprint, secret)
    }

    /// Refuses the room's invite from now on, and tells those whom its host still has that it has gone. To end a
    /// session in good order, first call [`Host::finish`] and run the room until [`Host::is_finished`].
    pub fn close_room(&mut self, room: RoomId) {
        self.secrets.remove(&sha256(&self.secret(room)));
        for id in self.rooms.remove(&room).into_iter().flat_map(|room| room.peers) {
            // One that is closing already is left to deliver its last messages.
            if let Some(peer) = self.acceptor.peers.get_mut(&id).filter(|peer| peer.state != State::Closing) {
                peer.state = State::Closing;
                peer.link.abandon(self.clock.instant(), &mut self.socket);
            }
        }
    }

    fn secret(&self, room: RoomId) -> Secret {
        self.key.derive("room secret", room.0)
    }

    /// The address that it is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.socket.udp.address()
    }

    /// Where a peer's packets come from, while its connection lasts. No two rooms have a peer id in common.
    pub fn peer_address(&self, peer: PeerId) -> Option<SocketAddr> {
        Some(self.acceptor.peers.get(&peer)?.link.peer_address())
    }

    /// The sockets to wait on, with `poll` or the like: one, or one for each family. Do not read from them.
    pub fn sockets(&self) -> impl Iterator<Item = &UdpSocket> {
        self.socket.udp.sockets()
    }

    /// Reads what has arrived, and runs handshakes and timers.
    pub fn receive(&mut self, now: Duration) {
        let instant = self.clock.advance(now);
        self.socket.receive(instant, |endpoint, event, buffer| self.acceptor.handle(instant, endpoint, event, buffer));
        for (&id, peer) in &mut self.acceptor.peers {
            peer.link.handle_time(instant);
            let entered = peer.authenticate(instant, |secret| self.secrets.get(&sha256(secret)).copied());
            if let Some(room) = entered.and_then(|room| self.rooms.get_mut(&room)) {
                room.peers.insert(id);
            }
        }
    }

    /// The rooms for which something has arrived, or whose host's time has come. A host that the caller has changed,
    /// as with [`Host::finish`], needs an update too.
    pub fn ready_rooms(&self) -> Vec<RoomId> {
        let has_news = |id| self.acceptor.peers.get(id).is_some_and(|peer| peer.has_news());
        let is_due = |room: &Room| room.due_at.is_some_and(|time| time <= self.clock.time());
        let ready = self.rooms.iter().filter(|(_, room)| is_due(room) || room.peers.iter().any(has_news));
        ready.map(|(&id, _)| id).collect()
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
        let instant = self.clock.advance(now);
        for &id in self.rooms.get(&room).into_iter().flat_map(|room| &room.peers) {
            if let Some(peer) = self.acceptor.peers.get_mut(&id) {
                peer.deliver(now, instant, id, host);
            }
        }
    }

    /// Sends the host's packets, and closes the connections that it is done with once their last packets are through.
    /// It does nothing if the room is not open.
    pub fn send_room<R: Role + ?Sized>(&mut self, now: Duration, room: RoomId, host: &mut Host<R>) {
        let instant = self.clock.advance(now);
        let Some(room) = self.rooms.get_mut(&room) else { return };
        while let Some((id, packet)) = host.poll_packet() {
            let peer = self.acceptor.peers.get_mut(&id).filter(|_| room.peers.contains(&id));
            if let Some(peer) = peer.filter(|peer| peer.state == State::Active) {
                peer.link.write(instant, packet);
            }
        }
        for id in &room.peers {
            let Some(peer) = self.acceptor.peers.get_mut(id) else { continue };
            if peer.state == State::Active && !host.has_peer(*id) {
                peer.state = State::Closing;
                peer.link.finish(instant);
            }
            peer.link.transmit(instant, &mut self.socket);
        }
        room.due_at = host.poll_timeout();
    }

    /// Sends all that the rooms have not: handshakes, acknowledgements and what was lost.
    pub fn send(&mut self, now: Duration) {
        let instant = self.clock.advance(now);
        for peer in self.acceptor.peers.values_mut().filter(|peer| peer.link.needs_transmit(instant)) {
            peer.link.transmit(instant, &mut self.socket);
        }
        if self.acceptor.sweep() {
            let peers = &self.acceptor.peers;
            self.rooms.values_mut().for_each(|room| room.peers.retain(|id| peers.contains_key(id)));
        }
    }

    /// The time by which it must next be run if no packet arrives first, for its own sake or a host's. `None` if only a
    /// packet can give it work.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let peers = self.acceptor.peers.values().flat_map(|peer| [peer.link.poll_timeout(), peer.deadline()]);
        let own = peers.flatten().min().map(|instant| self.clock.time_of(instant));
        let unread = self.socket.has_more.then(|| self.clock.time());
        self.rooms.values().map(|room| room.due_at).chain([own, unread]).flatten().min()
    }

    /// Tells every client that it has gone, and blocks for up to 0.3 s to tell again those who did not hear.
    pub fn close(mut self) {
        self.acceptor.max_connections = 0;
        let now = self.clock.instant();
        self.acceptor.peers.values_mut().for_each(|peer| peer.link.abandon(now, &mut self.socket));
        block_on(self.clock.time(), FAREWELL_TIME, |now| {
            self.receive(now);
            self.send(now);
            self.acceptor.peers.values().all(|peer| !peer.link.is_abandoned() || peer.link.is_drained())
        });
    }

    /// Whether a connection that a host has heard from is still open.
    pub(super) fn has_clients(&self) -> bool {
        let mut open = self.acceptor.peers.values().filter(|peer| !peer.link.is_closed());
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
        self.acceptor.peers.values_mut().for_each(|peer| peer.link.abandon(now, &mut self.socket));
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
