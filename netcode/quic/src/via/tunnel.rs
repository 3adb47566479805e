//! A host's or a caller's connection to the server, and its direct paths. It dials again whenever the server is lost, and direct
//! paths go on meanwhile.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use lockjoint_session::{Channel, Packet};
use lockjoint_transport::Secret;
use quinn_proto::{ClientConfig, ConnectionEvent, ConnectionHandle};

use super::message::{self, Notice, Request};
use super::path::{Header, Path};
use crate::QuicError;
use crate::config::Purpose;
use crate::limits::{
    ATTEMPT_TIME, KEEP_TUNNEL_TIME, MAX_CALLERS, MAX_EARLY_PACKETS, PATH_LIFETIME, REDIAL_PAUSE,
    TUNNEL_REDIAL_DOUBLINGS,
};
use crate::link::Link;
use crate::port::{Port, Token};
use crate::udp::{self, Udp};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Host,
    Caller,
}

pub(crate) struct Tunnel {
    role: Role,
    /// The server's addresses. The first is in use.
    addresses: Vec<SocketAddr>,
    config: ClientConfig,
    /// The server's key, or a host's pass.
    credential: Secret,
    claim: Secret,
    link: Option<Link>,
    now: Instant,
    dialled_at: Instant,
    pinged_at: Instant,
    /// Since the server last admitted it.
    dials: u32,
    was_admitted: bool,
    /// Why the server turned it away, if it has never been admitted.
    pub refusal: Option<QuicError>,
    /// A caller's first packets, until the handshake with the server is done.
    early: Vec<Packet>,
    paths: BTreeMap<Token, Path>,
    /// Callers that have gone from the server. Their paths last for as long as they work.
    left: Vec<Token>,
}

impl Tunnel {
    /// It dials at its first `transmit`.
    pub fn new(
        now: Instant,
        role: Role,
        server: (Vec<SocketAddr>, ClientConfig),
        [credential, claim]: [Secret; 2],
    ) -> Self {
        Self {
            role,
            addresses: server.0,
            config: server.1,
            credential,
            claim,
            link: None,
            now,
            dialled_at: now,
            pinged_at: now,
            dials: 0,
            was_admitted: false,
            refusal: None,
            early: Vec::new(),
            paths: BTreeMap::new(),
            left: Vec::new(),
        }
    }

    /// A caller's.
    pub fn token(&self) -> Token {
        message::token_of(&self.claim)
    }

    pub fn is_admitted(&self) -> bool {
        self.dials == 0 && self.link.as_ref().is_some_and(Link::is_open)
    }

    /// Where a peer is reached directly, if it is.
    pub fn direct(&self, token: Token) -> Option<SocketAddr> {
        self.paths.get(&token)?.direct(self.now)
    }

    /// That, or where the server sees the peer.
    pub fn address_of(&self, token: Token) -> Option<SocketAddr> {
        self.direct(token).or(self.paths.get(&token)?.addresses[1])
    }

    pub fn owns(&self, handle: ConnectionHandle) -> bool {
        self.link.as_ref().is_some_and(|link| link.handle() == handle && !link.is_drained())
    }

    pub fn handle_packet(&mut self, event: ConnectionEvent) {
        if let Some(link) = &mut self.link {
            link.handle_packet(event);
        }
    }

    /// If the packet came by a direct path, gives the QUIC packet in it, which may be empty.
    pub fn handle_direct<'a>(
        &mut self,
        now: Instant,
        udp: &Udp,
        ends: (SocketAddr, Option<IpAddr>),
        packet: &'a [u8],
    ) -> Option<(Token, &'a [u8])> {
        let (header, inner) = Header::read(packet)?;
        self.paths.get_mut(&header.token)?.handle_packet(now, udp, ends, &header);
        Some((header.token, inner))
    }

    /// The next QUIC packet that has come through the server.
    pub fn read(&mut self, now: Instant) -> Option<(Token, Vec<u8>)> {
        self.link.as_mut()?.handle_time(now);
        loop {
            let Packet { channel, bytes, .. } = self.link.as_mut()?.read(now)?;
            if channel == Channel::Reliable {
                message::read(&bytes).into_iter().for_each(|notice| self.hear(now, notice));
            } else if let Some((token, inner)) = message::open_datagram(&bytes) {
                if !inner.is_empty() {
                    return Some((token, inner.into()));
                }
                self.paths.entry(token).and_modify(|path| path.handle_opened(now));
            }
        }
    }

    fn hear(&mut self, now: Instant, notice: Notice) {
        match notice {
            Notice::Admitted => {
                (self.dials, self.was_admitted, self.refusal) = (0, true, None);
                // It tells again of those who are still there.
                self.left = self.paths.keys().copied().collect();
            }
            Notice::Left(token) => self.left.extend(self.paths.contains_key(&token).then_some(token)),
            Notice::Peer(token, addresses) => {
                let addresses = addresses.map(|address| address.filter(|&address| self.may_probe(address)));
                self.left.retain(|&other| other != token);
                let known = self.paths.get(&token).map(|path| path.addresses);
                if known.map_or(self.paths.len() < 2 * MAX_CALLERS, |known| known != addresses) {
                    self.paths.insert(token, Path::new(now, (token, self.claim), addresses));
                }
            }
        }
    }

    /// The address is another player's word, so it may not lead from a remote session to this machine's loopback, nor to many.
    fn may_probe(&self, address: SocketAddr) -> bool {
        let is_special = match address.ip() {
            IpAddr::V4(ip) => ip.is_broadcast() || ip.is_link_local(),
            IpAddr::V6(ip) => ip.is_unicast_link_local() || ip.to_ipv4_mapped().is_some(),
        };
        let is_here = address.ip().is_loopback() && !self.addresses[0].ip().is_loopback();
        !(is_special || is_here || address.ip().is_multicast() || address.ip().is_unspecified() || address.port() == 0)
    }

    /// Sends the port's diverted packets, each by the ways that it needs.
    pub fn transmit(&mut self, now: Instant, port: &mut Port) {
        self.now = now;
        if now >= self.redial_at() {
            self.dial(now, port);
        }
        let mut packets = std::mem::take(&mut self.early);
        for (token, inner) in port.diverted.drain(..) {
            let is_sent = self.paths.get(&token).is_some_and(|path| path.send(now, &port.udp, &inner));
            packets.extend((!is_sent).then(|| message::datagram(token, &inner)));
        }
        self.paths.retain(|token, path| !self.left.contains(token) || path.direct(now).is_some());
        self.left.retain(|token| self.paths.contains_key(token));
        for (&token, path) in &mut self.paths {
            packets.extend(path.probe(now, &port.udp).then(|| message::datagram(token, &[])));
        }
        let Some(link) = &mut self.link else { return };
        if link.was_established() {
            packets.into_iter().for_each(|packet| link.write(now, packet));
        } else if !self.was_admitted {
            packets.truncate(MAX_EARLY_PACKETS);
            self.early = packets;
        }
        if now >= self.pinged_at + KEEP_TUNNEL_TIME {
            self.pinged_at = now;
            link.ping();
        }
        link.transmit(now, port);
        let refusal = link.failure.take().filter(|_| !self.was_admitted);
        self.refusal = refusal.map(|error| self.blame_server(error)).or(self.refusal.take());
    }

    fn blame_server(&self, error: QuicError) -> QuicError {
        match (error, self.role) {
            (QuicError::WrongSecret, Role::Caller) => QuicError::NotAtServer,
            (QuicError::WrongSecret | QuicError::WrongHost, Role::Host) | (QuicError::WrongHost, _) => {
                QuicError::WrongServer
            }
            (QuicError::Full, _) => QuicError::ServerFull,
            (error, _) => error,
        }
    }

    fn redial_at(&self) -> Instant {
        let pause = if self.link.is_none() && self.dials == 0 { Duration::ZERO } else { REDIAL_PAUSE };
        let earliest = self.dialled_at + pause * (1 << self.dials.min(TUNNEL_REDIAL_DOUBLINGS));
        match self.link.as_ref().filter(|link| !link.is_closed()) {
            None => earliest,
            Some(_) if self.dials > 0 => self.dialled_at + ATTEMPT_TIME,
            Some(link) => link.waiting_since().unwrap_or(self.now) + PATH_LIFETIME,
        }
    }

    fn dial(&mut self, now: Instant, port: &mut Port) {
        if let Some(old) = self.link.take() {
            self.addresses.rotate_left(usize::from(!old.was_established()));
            old.forget(port);
        }
        // The pass that let a successor in goes when the first host does. The server still knows it by its claim.
        let by_claim = self.role == Role::Host && self.was_admitted && self.dials.is_multiple_of(2);
        (self.dialled_at, self.dials) = (now, self.dials.saturating_add(1));
        let (server, secret) = (self.addresses[0], if by_claim { &self.claim } else { &self.credential });
        let local = udp::source_toward(server).map(|ip| SocketAddr::new(ip, port.udp.address().port()));
        self.link = Link::dial(now, port, (server, &self.config), Purpose::Tunnel, secret).ok();
        let request = Request { is_host: self.role == Role::Host, claim: self.claim, local };
        self.link.iter_mut().for_each(|link| link.write(now, message::write(&request)));
    }

    pub fn poll_timeout(&self) -> Instant {
        let link =
            self.link.as_ref().map(|link| link.poll_timeout().into_iter().chain([self.pinged_at + KEEP_TUNNEL_TIME]));
        self.paths
            .values()
            .map(|path| path.probe_at)
            .chain(link.into_iter().flatten())
            .fold(self.redial_at(), Instant::min)
    }

    /// Sends what can go at once, and tells the server that this end has gone.
    pub fn abandon(&mut self, port: &mut Port) {
        if self.link.is_some() {
            self.transmit(self.now, port);
        }
        self.link.iter_mut().for_each(|link| link.abandon(self.now, port));
    }
}
