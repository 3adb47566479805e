//! Which handshakes an endpoint takes up, and the table of those that it has.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Instant;

use lockjoint_session::PeerId;
use quinn_proto::{ConnectionHandle, DatagramEvent, Incoming, ServerConfig, Side, Transmit};

use super::config;
use super::flow::Flow;
use super::limits::{DEFAULT_MAX_CONNECTIONS, MAX_UNAUTHENTICATED, MAX_UNAUTHENTICATED_PER_ADDRESS};
use super::link::Link;
use super::peer::{Peer, State};

pub(super) struct Acceptor {
    pub peers: BTreeMap<PeerId, Peer>,
    pub max_connections: usize,
    /// `quinn-proto` uses a handle again, and a host needs an id that is never used again.
    ids: BTreeMap<ConnectionHandle, PeerId>,
    accepted: u64,
    config: ServerConfig,
}

impl Acceptor {
    pub fn new(config: ServerConfig) -> Self {
        let (peers, ids) = Default::default();
        Self { peers, max_connections: DEFAULT_MAX_CONNECTIONS, ids, accepted: 0, config }
    }

    /// Gives an answer to send, if it has written one to `buffer`.
    pub fn handle(
        &mut self,
        now: Instant,
        endpoint: &mut quinn_proto::Endpoint,
        event: DatagramEvent,
        buffer: &mut Vec<u8>,
    ) -> Option<Transmit> {
        match event {
            DatagramEvent::NewConnection(incoming) => self.consider(now, endpoint, incoming, buffer),
            DatagramEvent::ConnectionEvent(handle, event) => {
                self.peers.get_mut(self.ids.get(&handle)?)?.link.handle_packet(event);
                None
            }
            DatagramEvent::Response(transmit) => Some(transmit),
        }
    }

    fn consider(
        &mut self,
        now: Instant,
        endpoint: &mut quinn_proto::Endpoint,
        incoming: Incoming,
        buffer: &mut Vec<u8>,
    ) -> Option<Transmit> {
        if !incoming.remote_address_validated() {
            // Nothing is kept for a sender until it has shown that it can be reached at its address.
            return endpoint.retry(incoming, buffer).map_err(|error| endpoint.ignore(error.into_incoming())).ok();
        }
        if self.peers.len() >= self.max_connections {
            return Some(endpoint.refuse(incoming, buffer));
        }
        if self.is_busy(incoming.remote_address().ip()) {
            // It will send again, and a real player's handshake soon makes room.
            endpoint.ignore(incoming);
            return None;
        }
        let (flow, mut config) = (Flow::new(now, Side::Server), self.config.clone());
        config.transport_config(config::transport(Side::Server, &flow));
        match endpoint.accept(incoming, now, buffer, Some(config.into())) {
            Ok(accepted) => {
                self.accepted += 1;
                self.ids.insert(accepted.0, PeerId(self.accepted));
                self.peers.insert(PeerId(self.accepted), Peer::new(now, Link::new(now, accepted, flow)));
                None
            }
            Err(error) => error.response,
        }
    }

    fn is_busy(&self, from: IpAddr) -> bool {
        let waiting = || self.peers.values().filter(|peer| peer.state == State::Unauthenticated);
        let is_near = |peer: &&Peer| subscriber(peer.link.peer_address().ip()) == subscriber(from);
        waiting().count() >= MAX_UNAUTHENTICATED || waiting().filter(is_near).count() >= MAX_UNAUTHENTICATED_PER_ADDRESS
    }

    /// Forgets the connections that are over, and says whether there were any.
    pub fn sweep(&mut self) -> bool {
        let before = self.peers.len();
        self.peers.retain(|_, peer| !peer.is_gone());
        let has_swept = self.peers.len() < before;
        if has_swept {
            self.ids.retain(|_, id| self.peers.contains_key(id));
        }
        has_swept
    }
}

/// One machine can send from a whole IPv6 /64.
fn subscriber(ip: IpAddr) -> IpAddr {
    match ip {
        IpAddr::V4(_) => ip,
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() >> 64 << 64).into()),
    }
}

#[test]
fn the_addresses_of_one_ipv6_network_count_as_one() {
    let of = |text: &str| subscriber(text.parse().unwrap());
    assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:1:8000::2"));
    assert_ne!(of("2001:db8:0:1::1"), of("2001:db8::1"));
    assert_ne!(of("192.0.2.1"), of("192.0.2.2"));
}
