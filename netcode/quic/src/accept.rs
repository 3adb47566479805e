//! Which handshakes an endpoint takes up.

use std::time::Instant;

use quinn_proto::{Incoming, ServerConfig, Side, Transmit};

use super::config::{self, Purpose};
use super::flow::Flow;
use super::layer::Browsers;
use super::limits::{DEFAULT_MAX_CONNECTIONS, MAX_UNAUTHENTICATED, MAX_UNAUTHENTICATED_PER_ADDRESS};
use super::link::Link;
use super::peer::Peer;
use super::peers::Peers;
use super::port::Token;

pub(super) struct Acceptor {
    pub max_connections: usize,
    pub max_connections_per_address: usize,
    /// How many handshakes a frame may start, and how many this one has.
    pub handshakes_per_frame: usize,
    pub handshakes: usize,
    pub browsers: Option<Browsers>,
    /// Callers that were over a limit on connections.
    pub refused: u64,
    config: ServerConfig,
}

impl Acceptor {
    pub fn new(config: ServerConfig) -> Self {
        Self {
            max_connections: DEFAULT_MAX_CONNECTIONS,
            max_connections_per_address: usize::MAX,
            handshakes_per_frame: usize::MAX,
            handshakes: 0,
            browsers: None,
            refused: 0,
            config,
        }
    }

    /// Gives an answer to send, if it has written one to `buffer`.
    pub fn consider(
        &mut self,
        now: Instant,
        (endpoint, peers): (&mut quinn_proto::Endpoint, &mut Peers),
        incoming: Incoming,
        buffer: &mut Vec<u8>,
    ) -> Option<Transmit> {
        let from = incoming.remote_address();
        // Nothing is kept for a sender until it has shown that it can be reached at its address, here or to a server.
        if !incoming.remote_address_validated() && Token::at(from).is_none() {
            return endpoint.retry(incoming, buffer).map_err(|error| endpoint.ignore(error.into_incoming())).ok();
        }
        let (total, near) = (peers.total(), peers.near(from.ip()));
        if total.all >= self.max_connections || near.all >= self.max_connections_per_address {
            self.refused += 1;
            return Some(endpoint.refuse(incoming, buffer));
        }
        let is_busy = total.waiting >= MAX_UNAUTHENTICATED || near.waiting >= MAX_UNAUTHENTICATED_PER_ADDRESS;
        if is_busy || self.handshakes >= self.handshakes_per_frame {
            // It will send again, and a real player's handshake soon makes room.
            endpoint.ignore(incoming);
            return None;
        }
        self.handshakes += 1;
        let (flow, mut config, mut layer) = (Flow::new(now, Side::Server), self.config.clone(), None);
        let purpose = match (Purpose::of(incoming.orig_dst_cid()), &self.browsers) {
            (Purpose::Browser, Some(browsers)) => {
                (config.crypto, layer) = (browsers.crypto.clone(), Some((browsers.layer)()));
                Purpose::Browser
            }
            (Purpose::Browser, None) => Purpose::Session,
            (purpose, _) => purpose,
        };
        config.transport_config(config::transport(Side::Server, purpose, &flow));
        match endpoint.accept(incoming, now, buffer, Some(config.into())) {
            Ok(accepted) => {
                peers.insert(Peer::new(now, Link::new(now, accepted, flow, layer), purpose));
                None
            }
            Err(error) => error.response,
        }
    }
}
