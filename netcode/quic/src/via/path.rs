//! The direct path to one peer: punching it, and knowing at each moment whether it works.
//!
//! Each end first sends a packet that dies just past its own router, and then says so through the server. Only then does the other
//! end aim at it. A packet that came earlier could make the router give up the port that the server saw. So
//! after a punch that fails, both keep quiet until the routers have forgotten it, and then start over.
//!
//! Every direct packet bears a time stamp and echoes the peer's latest. A packet goes by the direct path alone only while echoes
//! are fresh, and else by the server too. So a path that dies costs a few packets, which the next ones repeat.

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use lockjoint_transport::Secret;

use super::message::Addresses;
use crate::config::sha256;
use crate::limits::{AIM_TIME, KEEP_PATH_TIME, PATH_DOUBT_TIME, PATH_LIFETIME, PUNCH_GAP, PUNCH_REST_TIME, PUNCH_TIME};
use crate::port::Token;
use crate::udp::Udp;

/// The first byte. QUIC's has bit 6 set.
const DATA: u8 = 1;
const PING: u8 = 2;
/// The hops of a packet that opens the sender's own router, and reaches no other home's.
const OPENING_HOPS: u32 = 2;
/// The two addresses that the server gives, and two that packets turn out to come from.
const MAX_ROUTES: usize = 4;

pub(super) struct Header {
    is_ping: bool,
    pub token: Token,
    stamp: u32,
    echo: u32,
}

impl Header {
    /// With the QUIC packet that follows, if any does.
    pub fn read(packet: &[u8]) -> Option<(Self, &[u8])> {
        let (&kind @ (DATA | PING), rest) = packet.split_first()? else { return None };
        let (token, rest) = rest.split_first_chunk()?;
        let (stamp, rest) = rest.split_first_chunk()?;
        let (echo, inner) = rest.split_first_chunk()?;
        let [stamp, echo] = [*stamp, *echo].map(u32::from_le_bytes);
        Some((Self { is_ping: kind == PING, token: Token(*token), stamp, echo }, inner))
    }
}

pub(super) struct Path {
    token: Token,
    /// Known to this end alone.
    claim: Secret,
    pub addresses: Addresses,
    /// In order of preference.
    routes: Vec<Route>,
    began: Instant,
    pub probe_at: Instant,
    phase: Phase,
}

#[derive(Clone, Copy)]
enum Phase {
    /// This end keeps its router open, and waits to hear that the other does.
    Opening,
    /// It has aimed at the peer since this time, or had a path until then.
    Aiming(Instant),
    RestingUntil(Instant),
}

struct Route {
    address: SocketAddr,
    source: Option<IpAddr>,
    /// Added to its stamps, so that only whoever receives at this address can echo them.
    salt: u32,
    echo: u32,
    heard_at: Instant,
    /// When the latest packet that is known to have arrived was sent.
    proved_at: Option<Instant>,
    round_trip: Duration,
}

impl Path {
    pub fn new(now: Instant, (token, claim): (Token, Secret), addresses: Addresses) -> Self {
        let mut path =
            Self { token, claim, addresses, routes: Vec::new(), began: now, probe_at: now, phase: Phase::Opening };
        addresses.into_iter().flatten().for_each(|address| _ = path.route_to(now, address));
        path
    }

    fn route_to(&mut self, now: Instant, address: SocketAddr) -> usize {
        self.routes.iter().position(|route| route.address == address).unwrap_or_else(|| {
            if self.routes.len() == MAX_ROUTES {
                let stalest = (MAX_ROUTES / 2..MAX_ROUTES).min_by_key(|&at| self.routes[at].proved_at);
                self.routes.remove(stalest.unwrap_or_default());
            }
            let [a, b, c, d, ..] = sha256(&[&self.claim[..], &self.token.0, address.to_string().as_bytes()].concat());
            let (salt, round_trip) = (u32::from_le_bytes([a, b, c, d]), PATH_LIFETIME);
            self.routes.push(Route {
                address,
                source: None,
                salt,
                echo: 0,
                heard_at: now,
                proved_at: None,
                round_trip,
            });
            self.routes.len() - 1
        })
    }

    fn stamp(&self, now: Instant, route: &Route) -> u32 {
        (now.duration_since(self.began).as_millis() as u32).wrapping_add(route.salt)
    }

    fn packet(&self, now: Instant, route: &Route, kind: u8, inner: &[u8]) -> Vec<u8> {
        [&[kind][..], &self.token.0, &self.stamp(now, route).to_le_bytes(), &route.echo.to_le_bytes(), inner].concat()
    }

    fn send_by(&self, now: Instant, udp: &Udp, route: &Route, kind: u8, inner: &[u8]) {
        udp.send(route.address, route.source, &self.packet(now, route, kind, inner));
    }

    /// The peer has opened its router.
    pub fn handle_opened(&mut self, now: Instant) {
        if let Phase::Opening = self.phase {
            (self.phase, self.probe_at) = (Phase::Aiming(now), now);
        }
    }

    pub fn handle_packet(
        &mut self,
        now: Instant,
        udp: &Udp,
        (from, to): (SocketAddr, Option<IpAddr>),
        header: &Header,
    ) {
        // A packet that has got through shows that no harm can be done.
        if !matches!(self.phase, Phase::Aiming(_)) {
            (self.phase, self.probe_at) = (Phase::Aiming(now), now);
        }
        let at = self.route_to(now, from);
        let age = Duration::from_millis(self.stamp(now, &self.routes[at]).wrapping_sub(header.echo).into());
        let route = &mut self.routes[at];
        (route.echo, route.heard_at, route.source) = (header.stamp, now, to);
        let sent_at = now.checked_sub(age).filter(|_| age < PATH_LIFETIME);
        if sent_at > route.proved_at {
            // An echo may have waited for a packet to ride in, so a longer one counts for little.
            route.round_trip = age.min(route.round_trip + age.saturating_sub(route.round_trip) / 16);
            route.proved_at = sent_at;
        }
        if header.is_ping {
            self.send_by(now, udp, &self.routes[at], DATA, &[]);
        }
    }

    fn alive(&self, now: Instant) -> Option<&Route> {
        self.routes.iter().find(|route| route.proved_at.is_some_and(|time| now < time + PATH_LIFETIME))
    }

    /// Where the peer is reached directly, if it is.
    pub fn direct(&self, now: Instant) -> Option<SocketAddr> {
        self.alive(now).map(|route| route.address)
    }

    /// Sends directly if it can, and says whether that is sure enough to spare the server.
    pub fn send(&self, now: Instant, udp: &Udp, inner: &[u8]) -> bool {
        self.alive(now).inspect(|route| self.send_by(now, udp, route, DATA, inner)).is_some_and(|route| {
            let is_echoed = route.proved_at.is_some_and(|time| now < time + route.round_trip + PATH_DOUBT_TIME);
            is_echoed && now < route.heard_at + PATH_DOUBT_TIME
        })
    }

    /// Punches, or keeps a path open. Says whether to tell the peer, through the server, that this end is ready.
    pub fn probe(&mut self, now: Instant, udp: &Udp) -> bool {
        if now < self.probe_at {
            return false;
        }
        let is_alive = self.alive(now).is_some();
        self.phase = match self.phase {
            _ if is_alive => Phase::Aiming(now),
            Phase::Aiming(since) if now >= since + AIM_TIME => Phase::RestingUntil(now + PUNCH_REST_TIME),
            Phase::RestingUntil(time) if now >= time => Phase::Opening,
            phase => phase,
        };
        let is_early =
            matches!(self.phase, Phase::Aiming(since) if now < since + PUNCH_TIME) || now < self.began + PUNCH_TIME;
        self.probe_at = now + if is_early && !is_alive { PUNCH_GAP } else { KEEP_PATH_TIME };
        // An address that a packet merely claimed to come from is not pursued.
        let is_worth =
            |route: &&Route| self.addresses.contains(&Some(route.address)) || now < route.heard_at + PATH_LIFETIME;
        for route in self.routes.iter().filter(is_worth) {
            match self.phase {
                Phase::Opening => udp.send_with_hops(route.address, OPENING_HOPS, &self.packet(now, route, PING, &[])),
                Phase::Aiming(_) => self.send_by(now, udp, route, PING, &[]),
                Phase::RestingUntil(_) => return false,
            }
        }
        !is_alive
    }
}

#[test]
fn a_punch_that_fails_is_followed_by_a_silence_that_outlasts_a_routers_memory_and_then_by_another() {
    let (udp, peer) =
        (Udp::bind(([127, 0, 0, 1], 0).into()).unwrap(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    peer.set_nonblocking(true).unwrap();
    let start = Instant::now();
    let mut path = Path::new(start, (Token([0; 8]), [0; 16]), [None, peer.local_addr().ok()]);
    let is_heard = |tenths: &u32| {
        let now = start + Duration::from_millis(100) * *tenths;
        path.probe(now, &udp);
        path.handle_opened(now);
        std::iter::from_fn(|| peer.recv(&mut [0; 64]).ok()).count() > 0
    };
    let heard = Vec::from_iter((0..1000).filter(is_heard));
    let silences = Vec::from_iter(heard.windows(2).map(|pair| (pair[1] - pair[0]) / 10).filter(|&seconds| seconds > 1));
    // Linux forgets a packet that had no answer after 30 s.
    assert!(silences.len() == 2 && silences.iter().all(|seconds| (31..40).contains(seconds)), "{silences:?}");
}

/// Each piece is a direct packet, after a byte for the time that passes and the port that it is from. The socket is of the other
/// family, so nothing is sent.
#[cfg(fuzzing)]
pub(super) fn fuzz(bytes: &[u8]) {
    static UDP: std::sync::LazyLock<Udp> = std::sync::LazyLock::new(|| Udp::bind(([127, 0, 0, 1], 0).into()).unwrap());
    let (mut now, at) = (Instant::now(), |port: u8| SocketAddr::from((std::net::Ipv6Addr::LOCALHOST, port.into())));
    let mut path = Path::new(now, (Token([0; 8]), [0; 16]), [Some(at(0)), Some(at(1))]);
    for piece in bytes.chunks(18) {
        now += Duration::from_millis(u64::from(piece[0] >> 3).pow(3));
        Header::read(&piece[1..])
            .inspect(|(header, _)| path.handle_packet(now, &UDP, (at(piece[0] & 7), None), header));
        path.probe(now, &UDP);
        assert!(path.routes.len() <= MAX_ROUTES && path.send(now, &UDP, &[]) <= path.direct(now).is_some());
    }
}
