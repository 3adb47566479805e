//! A host to dial, and one try at reaching it.

use std::net::SocketAddr;
use std::time::Instant;

use quinn_proto::{ClientConfig, DatagramEvent, EndpointConfig};

use super::config::{self, Purpose};
use super::link::Link;
use super::socket::Socket;
use super::udp::{self, Udp};
use super::via::{Role, Tunnel};
use super::{Invite, Key, QuicError};

#[derive(Clone)]
pub(super) struct Target {
    invite: Invite,
    config: ClientConfig,
    /// What the invite's address stands for. There is at least one, and the first is in use.
    addresses: Vec<SocketAddr>,
}

impl Target {
    /// Blocks if the invite holds a name.
    pub fn look_up(invite: &Invite) -> Result<Self, QuicError> {
        Ok(Self { invite: invite.clone(), config: config::client(invite.fingerprint)?, addresses: invite.look_up()? })
    }

    /// The text comes from another player, so it may not cost a look-up, nor lead from a remote session to this machine's
    /// loopback.
    pub fn of_successor(text: &[u8], first: Option<&Self>) -> Option<Self> {
        let invite: Invite = str::from_utf8(text).ok()?.parse().ok()?;
        let address = udp::canonical(invite.address().parse().ok()?);
        let is_remote = first.is_some_and(|first| !first.address().ip().is_loopback());
        if is_remote && address.ip().is_loopback() { None } else { Self::look_up(&invite).ok() }
    }

    /// The address as the invite has it.
    pub fn name(&self) -> &str {
        self.invite.address()
    }

    pub fn address(&self) -> SocketAddr {
        self.addresses[0]
    }

    pub fn try_next_address(&mut self) {
        self.addresses.rotate_left(1);
    }

    pub fn dial(&self, now: Instant) -> Result<Attempt, QuicError> {
        let Some(server) = self.invite.server() else {
            return Attempt::dial(now, self.address(), &self.config, &self.invite.secret);
        };
        let secrets = [server.secret, Key::generate()?.derive("claim", 0)];
        let tunnel =
            Tunnel::new(now, Role::Caller, (vec![self.address()], config::client(server.fingerprint)?), secrets);
        let (mut socket, host) = (socket_facing(self.address())?, tunnel.token().address());
        socket.tunnel = Some(tunnel.into());
        let link = Link::dial(now, &mut socket.port, (host, &self.config), Purpose::Session, &self.invite.secret)?;
        Ok(Attempt { socket, link })
    }

    /// If it is reached through a server: the way into that, at the address in use.
    pub fn server(&self) -> Option<Invite> {
        self.invite.server().map(|server| server.at(self.address()))
    }
}

fn socket_facing(address: SocketAddr) -> Result<Socket, QuicError> {
    let udp = Udp::bind(udp::facing(address)).map_err(QuicError::Socket)?;
    Ok(Socket::new(udp, EndpointConfig::default(), None))
}

/// A QUIC connection on a socket of its own, since the last one's network may have gone.
pub(super) struct Attempt {
    pub socket: Socket,
    pub link: Link,
}

impl Attempt {
    pub fn dial(now: Instant, host: SocketAddr, config: &ClientConfig, secret: &[u8]) -> Result<Self, QuicError> {
        let mut socket = socket_facing(host)?;
        let link = Link::dial(now, &mut socket.port, (host, config), Purpose::Session, secret)?;
        Ok(Self { socket, link })
    }

    pub fn receive(&mut self, now: Instant) {
        self.socket.receive(now, |_, event, _| {
            if let DatagramEvent::ConnectionEvent(to, event) = event
                && to == self.link.handle()
            {
                self.link.handle_packet(event);
            }
            None
        });
        self.link.handle_time(now);
    }

    pub fn transmit(&mut self, now: Instant) {
        self.link.transmit(now, &mut self.socket.port);
        self.socket.flush(now);
    }

    pub fn poll_timeout(&self, now: Instant) -> Option<Instant> {
        self.link.poll_timeout().into_iter().chain(self.socket.poll_timeout(now)).min()
    }
}

#[test]
fn a_successor_is_dialled_only_at_an_ip_address_that_fits_the_session() {
    let invite = Invite::new("127.0.0.1:4000".parse().unwrap(), [7; 32], [9; 16]);
    let at = |address| invite.with_address(address).unwrap();
    for (first, successor, is_dialled) in [
        ("127.0.0.1", "127.0.0.1", true),
        ("127.0.0.1", "192.0.2.7", true),
        ("192.0.2.1", "192.0.2.7", true),
        ("192.0.2.1", "127.0.0.1", false),
        ("192.0.2.1", "::ffff:127.0.0.1", false),
        ("127.0.0.1", "localhost", false),
    ] {
        let (first, text) = (Target::look_up(&at(first)).unwrap(), at(successor).to_string());
        assert_eq!(Target::of_successor(text.as_bytes(), Some(&first)).is_some(), is_dialled, "{successor}");
    }
    assert!(Target::of_successor(&[0xff; 40], None).is_none());
}
