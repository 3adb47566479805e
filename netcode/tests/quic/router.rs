//! A home router between one client and the host. It forwards UDP packets over a simulated link, and lets in only
//! replies to the port that it has opened.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Channel, Packet};

pub struct Router {
    inside: UdpSocket,
    outside: UdpSocket,
    client: Option<SocketAddr>,
    host: SocketAddr,
    up: Link,
    down: Link,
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
        let (up, down) = (Link::new(link, seed), Link::new(link, !seed));
        Self { inside: socket(), outside: socket(), client: None, host, up, down, seen: Vec::new() }
    }

    pub fn address(&self) -> String {
        self.inside.local_addr().unwrap().to_string()
    }

    pub fn set_link(&mut self, link: Conditions) {
        self.up.set_conditions(link);
        self.down.set_conditions(link);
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
            self.up.send(now, Packet::new(Channel::Unreliable, buffer[..length].into()));
        }
        while let Ok(length) = self.outside.recv(&mut buffer) {
            self.seen.push(buffer[..length].into());
            self.down.send(now, Packet::new(Channel::Unreliable, buffer[..length].into()));
        }
        while let Some(packet) = self.up.poll(now) {
            self.outside.send_to(&packet.bytes, self.host).unwrap();
        }
        while let Some((packet, client)) = self.down.poll(now).zip(self.client) {
            self.inside.send_to(&packet.bytes, client).unwrap();
        }
    }
}
