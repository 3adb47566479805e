//! Where a connection's packets go out.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use quinn_proto::Transmit;
use serde::{Deserialize, Serialize};

use super::udp::Udp;

/// The first half of the addresses that RFC 6666 sets aside to lead nowhere.
const STAND_IN_PREFIX: u128 = 0x0100 << 112;

/// Names the way between a host and one caller through a server. QUIC knows the other end by a stand-in address made of it,
/// and so never learns whether a packet went through the server or straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Token(pub [u8; 8]);

impl Token {
    pub fn address(self) -> SocketAddr {
        (Ipv6Addr::from_bits(STAND_IN_PREFIX | u128::from(u64::from_be_bytes(self.0))), 1).into()
    }

    /// The token that this address stands in for.
    pub fn at(address: SocketAddr) -> Option<Self> {
        let IpAddr::V6(ip) = address.ip() else { return None };
        (ip.to_bits() >> 64 << 64 == STAND_IN_PREFIX).then(|| Self((ip.to_bits() as u64).to_be_bytes()))
    }
}

pub(super) struct Port {
    pub udp: Arc<Udp>,
    pub endpoint: quinn_proto::Endpoint,
    /// Where QUIC writes the packet to send.
    pub outgoing: Vec<u8>,
    /// Packets to stand-in addresses, which wait for the tunnel.
    pub diverted: Vec<(Token, Vec<u8>)>,
}

impl Port {
    pub fn new(udp: Udp, endpoint: quinn_proto::Endpoint) -> Self {
        Self { udp: udp.into(), endpoint, outgoing: Vec::new(), diverted: Vec::new() }
    }

    /// Sends the packet in `outgoing` this many times.
    pub fn send(&mut self, transmit: &Transmit, copies: usize) {
        let packet = &self.outgoing[..transmit.size];
        for _ in 0..copies {
            match Token::at(transmit.destination) {
                Some(token) => self.diverted.push((token, packet.into())),
                None => self.udp.send(transmit.destination, transmit.src_ip, packet),
            }
        }
        self.outgoing.clear();
    }
}
