//! A UDP port, and the `quinn-proto` endpoint that sorts its packets.

use std::sync::Arc;
use std::time::Instant;

use quinn_proto::{DatagramEvent, EndpointConfig, ServerConfig, Transmit};

use super::udp::{Buffers, Udp};

pub(super) struct Socket {
    pub udp: Udp,
    pub endpoint: quinn_proto::Endpoint,
    /// Where QUIC writes the packet to send.
    pub outgoing: Vec<u8>,
    buffers: Buffers,
    /// Whether the last `receive` left packets unread.
    pub has_more: bool,
}

impl Socket {
    pub fn new(udp: Udp, config: EndpointConfig, server: Option<ServerConfig>) -> Self {
        let endpoint = quinn_proto::Endpoint::new(config.into(), server.map(Arc::new), false, None);
        Self { udp, endpoint, outgoing: Vec::new(), buffers: Buffers::new(), has_more: false }
    }

    /// Reads what has arrived. `handle` is given all that the endpoint does not answer by itself, and may write an
    /// answer to the buffer.
    pub fn receive(
        &mut self,
        now: Instant,
        mut handle: impl FnMut(&mut quinn_proto::Endpoint, DatagramEvent, &mut Vec<u8>) -> Option<Transmit>,
    ) {
        let Self { udp, endpoint, outgoing, buffers, has_more } = self;
        *has_more = udp.receive(buffers, |meta, packet| {
            let answer = match endpoint.handle(now, meta.addr, meta.dst_ip, None, packet.into(), outgoing) {
                Some(DatagramEvent::Response(transmit)) => Some(transmit),
                event => event.and_then(|event| handle(endpoint, event, outgoing)),
            };
            answer.inspect(|answer| udp.send(answer.destination, answer.src_ip, &outgoing[..answer.size]));
            outgoing.clear();
        });
    }

    /// Sends the packet in `outgoing` this many times.
    pub fn send(&mut self, transmit: &Transmit, copies: usize) {
        (0..copies).for_each(|_| self.udp.send(transmit.destination, transmit.src_ip, &self.outgoing[..transmit.size]));
        self.outgoing.clear();
    }
}
