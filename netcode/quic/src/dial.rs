//! One try at reaching a host: a QUIC connection on a socket of its own, since the last one's network may have gone.

use std::net::SocketAddr;
use std::time::Instant;

use lockjoint_session::{Channel, Packet};
use quinn_proto::{ClientConfig, DatagramEvent, EndpointConfig, Side};

use super::flow::Flow;
use super::link::Link;
use super::socket::Socket;
use super::udp::{self, Udp};
use super::{QuicError, config};

pub(super) struct Attempt {
    pub socket: Socket,
    pub link: Link,
}

impl Attempt {
    pub fn dial(now: Instant, host: SocketAddr, config: &ClientConfig, secret: &[u8]) -> Result<Self, QuicError> {
        let udp = Udp::bind(udp::facing(host)).map_err(QuicError::Socket)?;
        let mut socket = Socket::new(udp, EndpointConfig::default(), None);
        let (flow, mut config) = (Flow::new(now, Side::Client), config.clone());
        config.transport_config(config::transport(Side::Client, &flow));
        // TLS wants a name. It is neither sent nor checked.
        let dialled = socket.endpoint.connect(now, config, host, "lockjoint");
        let mut link = Link::new(now, dialled.map_err(|_| QuicError::BadAddress(host.to_string()))?, flow);
        link.write(now, Packet::new(Channel::Reliable, secret.into()));
        Ok(Self { socket, link })
    }

    pub fn receive(&mut self, now: Instant) {
        self.socket.receive(now, |_, event, _| {
            if let DatagramEvent::ConnectionEvent(_, event) = event {
                self.link.handle_packet(event);
            }
            None
        });
        self.link.handle_time(now);
    }

    pub fn transmit(&mut self, now: Instant) {
        self.link.transmit(now, &mut self.socket);
    }
}
