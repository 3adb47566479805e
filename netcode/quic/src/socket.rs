//! A UDP port, the `quinn-proto` endpoint that sorts its packets, and the tunnel to a server if it has one.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use quinn_proto::{DatagramEvent, EndpointConfig, ServerConfig, Transmit};

use super::limits::MAX_PACKETS_PER_FRAME;
use super::port::{Port, Token};
use super::udp::{Buffers, Udp};
use super::via::Tunnel;

pub(super) struct Socket {
    pub port: Port,
    pub tunnel: Option<Box<Tunnel>>,
    buffers: Buffers,
    pub packets_per_frame: usize,
    /// Whether the last `receive` left packets unread.
    pub has_more: bool,
}

impl Socket {
    pub fn new(udp: Udp, mut config: EndpointConfig, server: Option<ServerConfig>) -> Self {
        // The bit tells QUIC's packets from those of a direct path.
        config.grease_quic_bit(false);
        let port = Port::new(udp, quinn_proto::Endpoint::new(config.into(), server.map(Arc::new), false, None));
        Self { port, tunnel: None, buffers: Buffers::new(), packets_per_frame: MAX_PACKETS_PER_FRAME, has_more: false }
    }

    /// Reads what has arrived. `handle` is given all that the endpoint does not answer by itself, and may write an
    /// answer to the buffer.
    pub fn receive(
        &mut self,
        now: Instant,
        mut handle: impl FnMut(&mut quinn_proto::Endpoint, DatagramEvent, &mut Vec<u8>) -> Option<Transmit>,
    ) {
        let Self { port, tunnel, buffers, packets_per_frame, has_more } = self;
        let mut sort =
            |port: &mut Port, tunnel: Option<&mut Tunnel>, ends: (SocketAddr, Option<IpAddr>), packet: &[u8]| {
                let event = port.endpoint.handle(now, ends.0, ends.1, None, packet.into(), &mut port.outgoing);
                let answer = match (event, tunnel) {
                    (Some(DatagramEvent::Response(transmit)), _) => Some(transmit),
                    (Some(DatagramEvent::ConnectionEvent(to, event)), Some(tunnel)) if tunnel.owns(to) => {
                        tunnel.handle_packet(event);
                        None
                    }
                    (event, _) => event.and_then(|event| handle(&mut port.endpoint, event, &mut port.outgoing)),
                };
                answer.inspect(|answer| port.send(answer, 1));
                port.outgoing.clear();
            };
        *has_more = port.udp.clone().receive(buffers, *packets_per_frame, |meta, packet| {
            let ends = (meta.addr, meta.dst_ip);
            match tunnel.as_mut().and_then(|tunnel| tunnel.handle_direct(now, &port.udp, ends, packet)) {
                Some((_, [])) => {}
                Some((token, inner)) => sort(port, None, (token.address(), None), inner),
                // Only a tunnel may speak for a stand-in address.
                None if Token::at(meta.addr).is_some() => {}
                None => sort(port, tunnel.as_deref_mut(), ends, packet),
            }
        });
        while let Some((token, inner)) = tunnel.as_mut().and_then(|tunnel| tunnel.read(now)) {
            sort(port, None, (token.address(), None), &inner);
        }
    }

    /// Sends what has been left for the tunnel. It ends each frame.
    pub fn flush(&mut self, now: Instant) {
        self.tunnel.iter_mut().for_each(|tunnel| tunnel.transmit(now, &mut self.port));
        self.port.diverted.clear();
    }

    pub fn poll_timeout(&self, now: Instant) -> Option<Instant> {
        if self.has_more { Some(now) } else { self.tunnel.as_ref().map(|tunnel| tunnel.poll_timeout()) }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.tunnel.iter_mut().for_each(|tunnel| tunnel.abandon(&mut self.port));
    }
}
