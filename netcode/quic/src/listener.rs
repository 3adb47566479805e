//! The host's end: it lets in those who have the secret, and gives each connection a peer id.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use lockjoint_rules::time::micros;
use lockjoint_session::internal::Budget;
use lockjoint_session::{Channel, Host, PeerId, Role};
use quinn_proto::{ConnectionHandle, DatagramEvent, Incoming};
use subtle::ConstantTimeEq;

use super::invite::Secret;
use super::limits::{ADMISSION_TIME, MAX_CONNECTIONS, MAX_STRANGERS, MAX_STRANGERS_PER_ADDRESS, REFUSAL_BURST};
use super::link::{Closing, Link};
use super::socket::{Clock, Socket, wind_down};
use super::{Invite, QuicError, config};

/// Carries the packets of a [`Host`], whether that simulates or is a relay.
///
/// It can serve one host after another under the same invite. Dropping it tells the clients at once that it has gone.
pub struct Listener {
    socket: Socket,
    clock: Clock,
    address: SocketAddr,
    invite: Invite,
    guests: Guests,
}

#[derive(Default)]
struct Guests {
    all: BTreeMap<PeerId, Guest>,
    /// The endpoint uses a handle again, and a host needs an id that is never used again.
    ids: BTreeMap<ConnectionHandle, PeerId>,
    accepted: u64,
}

struct Guest {
    link: Link,
    standing: Standing,
    admit_by: Instant,
    /// The host limits only the packets that it takes, since on another transport the rest may be the line's doing.
    refusals: Budget,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It has not shown the secret.
    Stranger,
    /// It has, and has yet to say anything to the host.
    Invited,
    Peer,
    /// The host is done with it.
    Parted,
}

impl Listener {
    /// Opens a socket, and makes a certificate and a secret. Port 0 takes any free port.
    ///
    /// `127.0.0.1:4000` serves this machine alone, and `0.0.0.0:4000` serves every network that it is on. The invite
    /// then holds the machine's first address that is not loopback. [`Invite::with_address`] gives it another.
    ///
    /// # Errors
    ///
    /// The system refuses the socket, or keys cannot be made.
    pub fn bind(address: impl ToSocketAddrs) -> Result<Self, QuicError> {
        let (server, fingerprint) = config::server()?;
        let socket = UdpSocket::bind(address).and_then(|udp| Socket::new(udp, Some(server)));
        let socket = socket.map_err(QuicError::Socket)?;
        let address = socket.address().map_err(QuicError::Socket)?;
        let own_addresses = || if_addrs::get_if_addrs().into_iter().flatten().map(|interface| interface.ip());
        let advertised = SocketAddr::new(advertised(address.ip(), own_addresses), address.port());
        let invite = Invite::new(advertised, fingerprint, config::new_secret()?);
        Ok(Self { socket, clock: Clock::new(), address, invite, guests: Guests::default() })
    }

    /// What to give to players. It holds for as long as this listener lives.
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// The address that the socket is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.address
    }

    /// Where a peer's packets come from, while its connection lasts.
    pub fn peer_address(&self, peer: PeerId) -> Option<SocketAddr> {
        Some(self.guests.all.get(&peer)?.link.peer_address())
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
        let instant = self.clock.advance(now);
        self.guests.all.values_mut().for_each(|guest| guest.link.catch_up(instant, &mut self.socket));
        self.socket.receive(instant, |socket, event| match event {
            DatagramEvent::NewConnection(incoming) => self.guests.consider(instant, socket, incoming),
            DatagramEvent::ConnectionEvent(handle, event) => {
                if let Some(guest) = self.guests.ids.get(&handle).and_then(|id| self.guests.all.get_mut(id)) {
                    guest.link.handle_packet(instant, event);
                }
            }
            DatagramEvent::Response(_) => {}
        });
        for (&id, guest) in &mut self.guests.all {
            guest.link.handle_time(instant);
            guest.admit(instant, &self.invite.secret);
            while guest.standing != Standing::Stranger
                && let Some(packet) = guest.link.read(instant)
            {
                if (guest.standing, packet.channel) == (Standing::Invited, Channel::Reliable) {
                    guest.standing = Standing::Peer;
                }
                let is_taken = guest.standing == Standing::Peer
                    && host.handle_packet(now, id, packet.channel, &packet.bytes).is_ok();
                if !is_taken && !guest.refusals.spend_on_packet(micros(now), packet.bytes.len(), micros(REFUSAL_BURST))
                {
                    guest.link.fail(instant, "too many packets were of no use");
                    break;
                }
            }
            if guest.link.is_closed() && guest.standing == Standing::Peer {
                guest.standing = Standing::Parted;
                host.handle_disconnect(id);
            }
        }
    }

    /// Sends the host's packets, and closes the connections that it is done with once their last packets are through.
    pub fn send<R: Role + ?Sized>(&mut self, now: Duration, host: &mut Host<R>) {
        let now = self.clock.advance(now);
        while let Some((id, packet)) = host.poll_packet() {
            if let Some(guest) = self.guests.all.get_mut(&id).filter(|guest| guest.standing == Standing::Peer) {
                guest.link.write(now, packet);
            }
        }
        for (&id, guest) in &mut self.guests.all {
            if guest.standing == Standing::Peer && !host.has_peer(id) {
                guest.standing = Standing::Parted;
                guest.link.finish(now);
            }
            guest.link.transmit(now, &mut self.socket);
        }
        self.guests.all.retain(|_, guest| !guest.link.is_drained());
        self.guests.ids.retain(|_, id| self.guests.all.contains_key(id));
    }

    /// Ends the session if it is still running, and blocks for up to 2 s while the clients get its end.
    pub fn close<R: Role + ?Sized>(mut self, host: &mut Host<R>) {
        host.finish();
        wind_down(self.clock.time(), |now| {
            self.update(now, host);
            let was_let_in = |guest: &&Guest| matches!(guest.standing, Standing::Peer | Standing::Parted);
            self.guests.all.values().filter(was_let_in).all(|guest| guest.link.is_closed())
        });
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.guests.all.values_mut().for_each(|guest| guest.link.abandon(self.clock.instant(), &mut self.socket));
    }
}

impl Guests {
    fn consider(&mut self, now: Instant, socket: &mut Socket, incoming: Incoming) {
        let Socket { endpoint, outgoing, .. } = socket;
        let strangers = self.all.values().filter(|guest| guest.standing == Standing::Stranger);
        let is_neighbour = |guest: &&Guest| guest.link.peer_address().ip() == incoming.remote_address().ip();
        let answer = if !incoming.remote_address_validated() {
            // Nothing is kept for a sender until it has shown that it can be reached at its address.
            endpoint.retry(incoming, outgoing).map_err(|error| endpoint.ignore(error.into_incoming())).ok()
        } else if self.all.len() >= MAX_CONNECTIONS {
            Some(endpoint.refuse(incoming, outgoing))
        } else if strangers.clone().count() >= MAX_STRANGERS
            || strangers.filter(is_neighbour).count() >= MAX_STRANGERS_PER_ADDRESS
        {
            // It will send again, and a real player's handshake soon makes room.
            return endpoint.ignore(incoming);
        } else {
            match endpoint.accept(incoming, now, outgoing, None) {
                Ok(accepted) => {
                    self.accepted += 1;
                    self.ids.insert(accepted.0, PeerId(self.accepted));
                    let (link, admit_by) = (Link::new(accepted), now + ADMISSION_TIME);
                    let guest = Guest { link, standing: Standing::Stranger, admit_by, refusals: Budget::default() };
                    self.all.insert(PeerId(self.accepted), guest);
                    None
                }
                Err(error) => error.response,
            }
        };
        answer.inspect(|transmit| socket.send(transmit));
    }
}

impl Guest {
    /// A stream's first message is the secret.
    fn admit(&mut self, now: Instant, secret: &Secret) {
        if self.standing == Standing::Stranger && !self.link.is_closed() {
            match self.link.read_message(now, secret.len()) {
                Some(shown) if shown.bytes.ct_eq(secret).into() => {
                    self.standing = Standing::Invited;
                    self.link.trust();
                }
                Some(_) => self.link.close(now, Closing::WrongSecret, "the secret is wrong"),
                None => {}
            }
        }
        if matches!(self.standing, Standing::Stranger | Standing::Invited) && now >= self.admit_by {
            self.link.close(now, Closing::Done, "no seat was asked for in time");
        }
    }
}

/// The address for the invite of a socket that is bound to `bound`.
fn advertised<I: Iterator<Item = IpAddr>>(bound: IpAddr, own_addresses: impl FnOnce() -> I) -> IpAddr {
    if !bound.is_unspecified() {
        return bound;
    }
    let is_usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => bound.is_ipv4() && !ip.is_loopback() && !ip.is_link_local(),
        IpAddr::V6(ip) => bound.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
    };
    let loopback = if bound.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
    own_addresses().find(is_usable).unwrap_or(loopback)
}

#[test]
fn a_socket_on_every_address_advertises_one_that_others_can_reach() {
    let ip = |text: &str| text.parse::<IpAddr>().unwrap();
    let own = ["127.0.0.1", "::1", "169.254.0.9", "fe80::1", "192.0.2.5", "2001:db8::5"].map(ip);
    for (bound, known, wanted) in [
        ("0.0.0.0", 6, "192.0.2.5"),
        ("::", 6, "2001:db8::5"),
        ("127.0.0.1", 6, "127.0.0.1"),
        ("0.0.0.0", 4, "127.0.0.1"),
        ("::", 5, "::1"),
    ] {
        assert_eq!(advertised(ip(bound), || own.into_iter().take(known)), ip(wanted));
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener").field("local_address", &self.address).finish_non_exhaustive()
    }
}
