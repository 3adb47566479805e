//! A home router between one client and the host. It forwards UDP packets over a simulated link, and lets in only
//! replies to the port that it has opened.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::rc::Rc;
use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Channel, Packet};

/// A line of limited speed, which drops what its queue has no room for. Routers may share one.
#[derive(Debug, Default)]
pub struct Bottleneck {
    bits_per_second: u32,
    longest_wait: Duration,
    free_at: Duration,
    pub offered: u32,
    pub dropped: u32,
}

impl Bottleneck {
    pub fn new(bits_per_second: u32, queue_ms: u64) -> Rc<RefCell<Self>> {
        let longest_wait = Duration::from_millis(queue_ms);
        Rc::new(RefCell::new(Self { bits_per_second, longest_wait, ..Self::default() }))
    }

    /// When the packet will have passed.
    fn admit(&mut self, now: Duration, bytes: usize) -> Option<Duration> {
        const IP_AND_UDP_BYTES: u64 = 28;
        self.offered += 1;
        if self.free_at > now + self.longest_wait {
            self.dropped += 1;
            return None;
        }
        let bits = 8 * (bytes as u64 + IP_AND_UDP_BYTES);
        self.free_at = self.free_at.max(now) + Duration::from_secs(bits) / self.bits_per_second;
        Some(self.free_at)
    }
}

/// One direction: a bottleneck if there is one, and then the link.
pub struct Path {
    pub bottleneck: Option<Rc<RefCell<Bottleneck>>>,
    queue: VecDeque<(Duration, Packet)>,
    pub link: Link,
}

impl Path {
    fn new(link: Conditions, seed: u64) -> Self {
        Self { bottleneck: None, queue: VecDeque::new(), link: Link::new(link, seed) }
    }

    fn send(&mut self, now: Duration, bytes: &[u8]) {
        let passed_at = self.bottleneck.as_ref().map_or(Some(now), |line| line.borrow_mut().admit(now, bytes.len()));
        self.queue.extend(passed_at.map(|time| (time, Packet::new(Channel::Unreliable, bytes.into()))));
    }

    fn poll(&mut self, now: Duration) -> Option<Packet> {
        while let Some((time, packet)) = self.queue.pop_front_if(|(time, _)| *time <= now) {
            self.link.send(time, packet);
        }
        self.link.poll(now)
    }
}

pub struct Router {
    inside: UdpSocket,
    outside: UdpSocket,
    client: Option<SocketAddr>,
    host: SocketAddr,
    /// Toward the host.
    pub up: Path,
    pub down: Path,
    /// Every packet, in both directions.
    pub seen: Vec<Vec<u8>>,
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Router {
    pub fn new(host: SocketAddr, link: Conditions, seed: u64) -> Self {
        let (up, down) = (Path::new(link, seed), Path::new(link, !seed));
        Self { inside: socket(), outside: socket(), client: None, host, up, down, seen: Vec::new() }
    }

    pub fn address(&self) -> String {
        self.inside.local_addr().unwrap().to_string()
    }

    pub fn set_link(&mut self, link: Conditions) {
        self.up.link.set_conditions(link);
        self.down.link.set_conditions(link);
    }

    /// Takes another outside port, as a router does when it restarts. Gives the socket that it had.
    pub fn rebind(&mut self) -> UdpSocket {
        std::mem::replace(&mut self.outside, socket())
    }

    pub fn forward(&mut self, now: Duration) {
        let mut buffer = [0; 2000];
        while let Ok((length, from)) = self.inside.recv_from(&mut buffer) {
            self.client = Some(from);
            self.seen.push(buffer[..length].into());
            self.up.send(now, &buffer[..length]);
        }
        while let Ok(length) = self.outside.recv(&mut buffer) {
            self.seen.push(buffer[..length].into());
            self.down.send(now, &buffer[..length]);
        }
        while let Some(packet) = self.up.poll(now) {
            self.outside.send_to(&packet.bytes, self.host).unwrap();
        }
        while let Some((packet, client)) = self.down.poll(now).zip(self.client) {
            self.inside.send_to(&packet.bytes, client).unwrap();
        }
    }
}
