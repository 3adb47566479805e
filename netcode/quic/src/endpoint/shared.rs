//! What only a server that many strangers share needs of its endpoint. It changes freely.

use std::time::Duration;

use lockjoint_session::PeerId;
use lockjoint_transport::{BrowserInvite, CloseCode, Fingerprint};

use super::Endpoint;
use crate::layer::Browsers;
use crate::limits::{SHARED_HANDSHAKES_PER_FRAME, SHARED_PACKETS_PER_FRAME};
use crate::peer::State;
use crate::room::{RoomHost, RoomId};
use crate::via::Forwarder;
use crate::{Invite, ServerKey};

/// What an endpoint holds, and has done since it was bound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Whatever their state.
    pub connections: usize,
    /// Callers that were over a limit on connections.
    pub refused_as_full: u64,
    /// Those whose secret opened nothing.
    pub wrong_secrets: u64,
    /// Hosts that it forwards for, each with its successors.
    pub forwarded_sessions: usize,
    /// Between those and their callers.
    pub forwarded_bytes: u64,
}

#[doc(hidden)]
impl Endpoint {
    /// Keeps each `receive` short, so that rooms are on time whatever arrives.
    pub fn share(&mut self, max_connections_per_address: usize) {
        self.socket.packets_per_frame = SHARED_PACKETS_PER_FRAME;
        self.acceptor.handshakes_per_frame = SHARED_HANDSHAKES_PER_FRAME;
        self.acceptor.max_connections_per_address = max_connections_per_address;
    }

    /// Forwards for up to so many hosts that have its key. Those that it has are kept.
    pub fn forward(&mut self, sessions: usize) -> ServerKey {
        let secret = self.key.derive("forwarding", 0);
        self.forwarder.get_or_insert_with(|| Forwarder::new(&secret, sessions)).max_sessions = sessions;
        ServerKey(Invite::new(self.socket.port.udp.advertised(), self.fingerprint, secret))
    }

    /// Connections that have begun keep the certificate that they had.
    pub fn accept_browsers(&mut self, browsers: Browsers) {
        self.acceptor.browsers = Some(browsers);
    }

    pub fn browser_invite(invite: &Invite, pins: &[Fingerprint]) -> BrowserInvite {
        BrowserInvite::new(invite.address(), invite.secret, pins)
    }

    /// Gives the host what has arrived, and says whether that was more than datagrams. If it was not, the room may wait until
    /// its host is due.
    pub fn deliver(&mut self, now: Duration, room: RoomId, host: &mut impl RoomHost) -> bool {
        let (instant, mut is_more) = (self.clock.advance(now), false);
        if self.rooms.with_news.remove(&room) {
            for &id in self.rooms.peers(room).into_iter().flatten() {
                if self.peers.get(id).is_some_and(|peer| peer.has_news()) {
                    is_more |= self.peers.get_mut(id).is_some_and(|peer| peer.deliver(now, instant, id, host));
                }
            }
            self.rooms.schedule(room, host.due_at());
        }
        is_more
    }

    /// As [`send_room`](Self::send_room).
    pub fn collect(&mut self, now: Duration, room: RoomId, host: &mut impl RoomHost) {
        let instant = self.clock.advance(now);
        let Some(members) = self.rooms.peers(room) else { return };
        while let Some((id, packet)) = host.next_packet() {
            let peer = members.get(&id).and_then(|_| self.peers.get_mut(id));
            if let Some(peer) = peer.filter(|peer| peer.state == State::Active) {
                peer.link.write(instant, packet);
            }
        }
        for &id in members {
            let Some(peer) = self.peers.get_mut(id) else { continue };
            if peer.state == State::Active && !host.keeps_peer(id) {
                peer.state = State::Closing;
                peer.link.finish(instant);
            }
            peer.link.transmit(instant, &mut self.socket.port);
        }
        self.rooms.schedule(room, host.due_at());
    }

    /// A room's connections, each with the bytes that wait for it.
    pub fn backlogs(&self, room: RoomId) -> impl Iterator<Item = (PeerId, usize)> {
        let members = self.rooms.peers(room).into_iter().flatten();
        members
            .filter_map(|&id| Some((id, self.peers.get(id).filter(|peer| !peer.link.is_closed())?.link.unsent_bytes())))
    }

    pub fn disconnect(&mut self, peer: PeerId, why: &'static str) {
        let now = self.clock.instant();
        self.peers.get_mut(peer).into_iter().for_each(|peer| peer.link.close(now, CloseCode::Violation, why));
    }

    /// Whether the last `receive` stopped at its limit.
    pub fn has_unread(&self) -> bool {
        self.socket.has_more
    }

    /// Whether a host that it forwards for has a caller.
    pub fn is_forwarding(&self) -> bool {
        self.forwarder.as_ref().is_some_and(Forwarder::is_in_use)
    }

    pub fn counts(&self) -> Counts {
        Counts {
            connections: self.peers.total().all,
            refused_as_full: self.acceptor.refused,
            wrong_secrets: self.wrong_secrets,
            forwarded_sessions: self.forwarder.as_ref().map_or(0, Forwarder::sessions),
            forwarded_bytes: self.forwarder.as_ref().map_or(0, |forwarder| forwarder.forwarded_bytes),
        }
    }
}
