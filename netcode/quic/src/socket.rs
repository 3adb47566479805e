//! A non-blocking UDP socket, the QUIC endpoint behind it, and the caller's time as QUIC wants it.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use quinn_proto::{DatagramEvent, Endpoint, EndpointConfig, ServerConfig, Transmit};

use super::limits::{CLOSE_TIME, MAX_PACKETS_PER_FRAME};

/// More than the largest packet that the endpoint tells its peers to send.
const PACKET_BYTES: usize = 1500;

pub(super) struct Socket {
    udp: UdpSocket,
    pub endpoint: Endpoint,
    /// Where QUIC writes the packet to send.
    pub outgoing: Vec<u8>,
}

impl Socket {
    pub fn new(udp: UdpSocket, server: Option<ServerConfig>) -> io::Result<Self> {
        udp.set_nonblocking(true)?;
        let endpoint = Endpoint::new(EndpointConfig::default().into(), server.map(Arc::new), false, None);
        Ok(Self { udp, endpoint, outgoing: Vec::new() })
    }

    /// Reads what has arrived, and gives `handle` all that the endpoint does not answer by itself.
    pub fn receive(&mut self, now: Instant, mut handle: impl FnMut(&mut Self, DatagramEvent)) {
        let mut packet = [0; PACKET_BYTES];
        for _ in 0..MAX_PACKETS_PER_FRAME {
            let (length, from) = match self.udp.recv_from(&mut packet) {
                Ok(received) => received,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // Windows reports an oversized packet here, and an earlier one that could not be delivered.
                Err(_) => continue,
            };
            match self.endpoint.handle(now, from, None, None, packet[..length].into(), &mut self.outgoing) {
                Some(DatagramEvent::Response(transmit)) => self.send(&transmit),
                Some(event) => handle(self, event),
                None => {}
            }
        }
    }

    /// A packet that the system refuses, as it does while the network is down, is one more lost packet.
    pub fn send(&mut self, transmit: &Transmit) {
        let _ = self.udp.send_to(&self.outgoing[..transmit.size], transmit.destination);
        self.outgoing.clear();
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }
}

/// Only differences of `Instant`s matter to QUIC, so the caller's clock can be a virtual one.
pub(super) struct Clock {
    instant: Instant,
    /// The caller's latest time.
    time: Option<Duration>,
}

impl Clock {
    pub fn new() -> Self {
        Self { instant: Instant::now(), time: None }
    }

    /// Never goes back.
    pub fn advance(&mut self, now: Duration) -> Instant {
        const LONGEST_STEP: Duration = Duration::from_secs(3600);
        let before = self.time.replace(now).unwrap_or(now);
        self.instant += now.saturating_sub(before).min(LONGEST_STEP);
        self.instant
    }

    pub fn instant(&self) -> Instant {
        self.instant
    }

    pub fn time(&self) -> Duration {
        self.time.unwrap_or_default()
    }
}

/// Runs frames in real time, counted on from `start`, until one says that all is closed or the time is up.
pub(super) fn wind_down(start: Duration, mut frame: impl FnMut(Duration) -> bool) {
    let began = Instant::now();
    while !frame(start.saturating_add(began.elapsed())) && began.elapsed() < CLOSE_TIME {
        thread::sleep(Duration::from_millis(2));
    }
}
