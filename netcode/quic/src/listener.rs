//! An endpoint with one room.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use lockjoint_session::{Host, PeerId, Role};

use super::clock::block_on;
use super::limits::{CLOSE_TIME, FAREWELL_TIME};
use super::{Endpoint, Invite, Key, QuicError, RoomId, ServerKey};

const ROOM: RoomId = RoomId(0);

/// Carries the packets of one [`Host`], whether that simulates or is a relay.
///
/// It can serve one host after another under the same invite. Dropping it tells the clients at once that it has gone.
#[derive(Debug)]
pub struct Listener {
    endpoint: Endpoint,
    invite: Invite,
}

impl Listener {
    /// Opens a port, under a new key. Port 0 takes any free one.
    ///
    /// `127.0.0.1:4000` serves this machine alone. `0.0.0.0:4000` and `[::]:4000` each serve every network that it is
    /// on, over both IPv4 and IPv6. The invite then holds the machine's first address that is up and is not loopback or
    /// link-local. [`advertise`](Self::advertise) gives it another.
    ///
    /// # Errors
    ///
    /// The system refuses the socket, or keys cannot be made.
    pub fn bind(address: impl ToSocketAddrs) -> Result<Self, QuicError> {
        Self::with_key(address, &Key::generate()?)
    }

    /// As [`bind`](Self::bind). The same key and address give the same invite, so it can outlive a restart.
    ///
    /// # Errors
    ///
    /// As [`bind`](Self::bind).
    pub fn with_key(address: impl ToSocketAddrs, key: &Key) -> Result<Self, QuicError> {
        let mut endpoint = Endpoint::bind(address, key)?;
        Ok(Self { invite: endpoint.open_room(ROOM), endpoint })
    }

    /// Hosts from behind a router, through the server that this key is for. Players go through the server at first, and directly
    /// for as long as a path can be punched. The server can neither read nor forge what they and the host say.
    ///
    /// It dials the server at its first frame, and again whenever that is lost. Give out the invite once it
    /// [is reachable](Self::is_reachable). It blocks only if the key holds a name to look up.
    ///
    /// # Errors
    ///
    /// As [`bind`](Self::bind), or the name cannot be looked up.
    pub fn via(server: &ServerKey) -> Result<Self, QuicError> {
        let mut endpoint = Endpoint::via(server, &Key::generate()?)?;
        Ok(Self { invite: endpoint.open_room(ROOM), endpoint })
    }

    /// Whether its invite leads to it. That is always so, unless it is behind a server that has not admitted it, or is lost.
    pub fn is_reachable(&self) -> bool {
        self.endpoint.is_reachable()
    }

    /// Why its server has turned it away, if that has never admitted it. It goes on asking.
    pub fn poll_refusal(&mut self) -> Option<QuicError> {
        self.endpoint.poll_refusal()
    }

    /// What to give to players.
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// Puts another way to this machine in its invite, as [`Invite::with_address`] does.
    ///
    /// # Errors
    ///
    /// The text does not name one machine.
    pub fn advertise(&mut self, address: &str) -> Result<(), QuicError> {
        self.invite.with_address(address).map(|invite| self.invite = invite)
    }

    /// What to give to [`Client::set_standby`](lockjoint_session::Client::set_standby): the invite's text, with an IP
    /// address. It blocks if the invite holds a name.
    ///
    /// # Errors
    ///
    /// The name cannot be looked up.
    pub fn standby_address(&self) -> Result<Vec<u8>, QuicError> {
        let address = self.invite.look_up()?[0];
        Ok(self.invite.at(address).to_string().into())
    }

    /// The address that it is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.endpoint.local_address()
    }

    /// Where a peer's packets come from, while its connection lasts.
    pub fn peer_address(&self, peer: PeerId) -> Option<SocketAddr> {
        self.endpoint.peer_address(peer)
    }

    /// A host's whole frame: [`receive`](Self::receive), [`Host::handle_time`] and [`send`](Self::send). It never
    /// blocks. Call it at least once a tick, with the time since any fixed moment, and then drain the host's events.
    pub fn update<R: Role + ?Sized>(&mut self, now: Duration, host: &mut Host<R>) {
        self.receive(now, host);
        host.handle_time(now);
        self.send(now, host);
    }

    /// Gives the host what has arrived. Use it and [`send`](Self::send) when something else stands in for
    /// [`Host::handle_time`], as scripts do.
    pub fn receive<R: Role + ?Sized>(&mut self, now: Duration, host: &mut Host<R>) {
        self.endpoint.receive(now);
        self.endpoint.receive_room(now, ROOM, host);
    }

    /// Sends the host's packets, and closes the connections that it is done with once their last packets are through.
    pub fn send<R: Role + ?Sized>(&mut self, now: Duration, host: &mut Host<R>) {
        self.endpoint.send_room(now, ROOM, host);
        self.endpoint.send(now);
    }

    /// The frame of a listener that has no host yet, on a machine that may take a session over. Those who call are let
    /// in, and what they say waits for the host.
    pub fn stand_by(&mut self, now: Duration) {
        self.endpoint.receive(now);
        self.endpoint.send(now);
    }

    /// Ends the session if it is still running, and blocks for up to 2 s while the clients get its end. Any that have
    /// not by then are told that the host has gone.
    pub fn close<R: Role + ?Sized>(mut self, host: &mut Host<R>) {
        host.finish();
        block_on(self.endpoint.time(), CLOSE_TIME - FAREWELL_TIME, |now| {
            self.update(now, host);
            !self.endpoint.has_clients()
        });
        self.endpoint.close();
    }
}
