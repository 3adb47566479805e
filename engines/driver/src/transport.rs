//! Carrying a session's packets by other means than QUIC.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Link};
use lockjoint_netcode::{Packet, PeerId};

/// Carries a host's packets to its peers, or a client's to its host. A client's one peer is `PeerId(0)`.
///
/// Packets on the reliable channel must arrive once each and in order. The others may be lost.
pub trait Transport: Send + Sync {
    /// Sends a packet, without waiting.
    fn send(&mut self, now: Duration, to: PeerId, packet: Packet);

    /// The next packet that has arrived. A host's transport gives each connection a number of its own.
    fn receive(&mut self, now: Duration) -> Option<(PeerId, Packet)>;
}

/// A network within one process, as slow and lossy as a test wants. It keeps its host's time.
#[derive(Clone)]
pub struct SimulatedNetwork(Arc<Mutex<Links>>);

struct Links {
    conditions: Conditions,
    now: Duration,
    /// Each client's links, to the host and from it.
    peers: BTreeMap<PeerId, [Link; 2]>,
}

struct HostEnd(SimulatedNetwork);

struct ClientEnd(SimulatedNetwork, PeerId);

impl SimulatedNetwork {
    /// A network whose every link has these conditions. The same calls lose the same packets.
    pub fn new(conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(Links { conditions, now: Duration::ZERO, peers: BTreeMap::new() })))
    }

    /// The host's end, for [`Mode::HostOver`](crate::Mode::HostOver).
    pub fn host(&self) -> Box<dyn Transport> {
        Box::new(HostEnd(self.clone()))
    }

    /// A new connection to the host, for [`Mode::JoinOver`](crate::Mode::JoinOver).
    pub fn connect(&self) -> Box<dyn Transport> {
        let mut links = self.links();
        let (peer, conditions) = (PeerId(links.peers.len() as u64), links.conditions);
        links.peers.insert(peer, [0, 1].map(|way| Link::new(conditions, 2 * peer.0 + way)));
        Box::new(ClientEnd(self.clone(), peer))
    }

    fn links(&self) -> MutexGuard<'_, Links> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for HostEnd {
    fn send(&mut self, now: Duration, to: PeerId, packet: Packet) {
        if let Some([_, down]) = self.0.links().peers.get_mut(&to) {
            down.send(now, packet);
        }
    }

    fn receive(&mut self, now: Duration) -> Option<(PeerId, Packet)> {
        let mut links = self.0.links();
        links.now = now;
        links.peers.iter_mut().find_map(|(&peer, [up, _])| Some((peer, up.poll(now)?)))
    }
}

impl Transport for ClientEnd {
    fn send(&mut self, _: Duration, _: PeerId, packet: Packet) {
        let Links { now, peers, .. } = &mut *self.0.links();
        if let Some([up, _]) = peers.get_mut(&self.1) {
            up.send(*now, packet);
        }
    }

    fn receive(&mut self, _: Duration) -> Option<(PeerId, Packet)> {
        let Links { now, peers, .. } = &mut *self.0.links();
        Some((PeerId(0), peers.get_mut(&self.1)?[1].poll(*now)?))
    }
}
