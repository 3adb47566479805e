//! An endpoint's rooms: whose they are, and which need a frame.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use lockjoint_session::{Host, Packet, PeerId, Role};
use lockjoint_transport::Secret;

use super::config::sha256;

/// Names a room of an [`Endpoint`](super::Endpoint). The caller chooses it, and it need not be secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(pub u64);

/// What an endpoint needs of a room's host, which may be on another thread.
pub trait RoomHost {
    /// Says whether the packet was of use.
    fn take_packet(&mut self, now: Duration, peer: PeerId, packet: Packet) -> bool;
    /// As [`Host::handle_disconnect`].
    fn lose_peer(&mut self, peer: PeerId);
    /// As [`Host::poll_packet`].
    fn next_packet(&mut self) -> Option<(PeerId, Packet)>;
    /// As [`Host::has_peer`].
    fn keeps_peer(&self, peer: PeerId) -> bool;
    /// As [`Host::poll_timeout`].
    fn due_at(&self) -> Option<Duration>;
}

impl<R: Role + ?Sized> RoomHost for Host<R> {
    fn take_packet(&mut self, now: Duration, peer: PeerId, packet: Packet) -> bool {
        self.handle_packet(now, peer, packet.channel, &packet.bytes).is_ok()
    }

    fn lose_peer(&mut self, peer: PeerId) {
        self.handle_disconnect(peer);
    }

    fn next_packet(&mut self) -> Option<(PeerId, Packet)> {
        self.poll_packet()
    }

    fn keeps_peer(&self, peer: PeerId) -> bool {
        self.has_peer(peer)
    }

    fn due_at(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[derive(Default)]
pub(super) struct Rooms {
    all: BTreeMap<RoomId, Room>,
    /// By the hash of the secret, so that the time of a search tells nothing about one.
    secrets: BTreeMap<[u8; 32], RoomId>,
    /// Those for which something has arrived.
    pub with_news: BTreeSet<RoomId>,
    timers: BTreeSet<(Duration, RoomId)>,
}

#[derive(Default)]
struct Room {
    peers: BTreeSet<PeerId>,
    /// When its host next needs a frame, even if nothing arrives.
    due_at: Option<Duration>,
}

impl Rooms {
    pub fn open(&mut self, now: Duration, id: RoomId, secret: &Secret) {
        if self.secrets.insert(sha256(secret), id).is_none() {
            self.all.insert(id, Room::default());
            self.schedule(id, Some(now));
        }
    }

    /// Gives its peers.
    pub fn close(&mut self, id: RoomId, secret: &Secret) -> BTreeSet<PeerId> {
        self.schedule(id, None);
        self.secrets.remove(&sha256(secret));
        self.with_news.remove(&id);
        self.all.remove(&id).unwrap_or_default().peers
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn opened_by(&self, secret: &[u8]) -> Option<RoomId> {
        self.secrets.get(&sha256(secret)).copied()
    }

    pub fn peers(&self, id: RoomId) -> Option<&BTreeSet<PeerId>> {
        self.all.get(&id).map(|room| &room.peers)
    }

    pub fn set_member(&mut self, id: RoomId, peer: PeerId, is_member: bool) {
        if let Some(Room { peers, .. }) = self.all.get_mut(&id) {
            _ = if is_member { peers.insert(peer) } else { peers.remove(&peer) };
        }
    }

    pub fn note_news(&mut self, id: RoomId) {
        self.with_news.extend(self.all.contains_key(&id).then_some(id));
    }

    pub fn schedule(&mut self, id: RoomId, due_at: Option<Duration>) {
        let Some(room) = self.all.get_mut(&id).filter(|room| room.due_at != due_at) else { return };
        std::mem::replace(&mut room.due_at, due_at).inspect(|&old| _ = self.timers.remove(&(old, id)));
        self.timers.extend(due_at.map(|time| (time, id)));
    }

    pub fn is_due_by(&self, id: RoomId, time: Duration) -> bool {
        self.all.get(&id).and_then(|room| room.due_at).is_some_and(|due_at| due_at <= time)
    }

    /// Those whose time has come, longest overdue first, and then the others that have news.
    pub fn ready(&self, now: Duration) -> Vec<RoomId> {
        let due = self.timers.iter().take_while(|(time, _)| *time <= now).map(|&(_, id)| id);
        due.chain(self.with_news.iter().copied().filter(|&id| !self.is_due_by(id, now))).collect()
    }

    pub fn poll_timeout(&self) -> Option<Duration> {
        self.timers.first().map(|&(time, _)| time)
    }
}
