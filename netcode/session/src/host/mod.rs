//! The host: it fixes each tick of the log, by default on its own clock and waiting for nobody.

mod admission;
mod blame;
pub(crate) mod budget;
mod event;
mod hub;
mod listen;
mod lobby;
mod party;
mod peer;
mod relay;
mod role;
mod rounds;
mod settings;
mod simulation;
mod supply;
mod takeover;
mod vote;

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

pub use event::{EditId, HostEvent};
use lockjoint_rules::runner::Runner;
use lockjoint_rules::time::{duration, micros};
use lockjoint_rules::{Playable, PlayerId};
use lockjoint_sim::World;
pub use role::{Relay, Role};
pub use settings::HostSettings;

use self::hub::{Hub, Phase};
use self::peer::Peer;
use self::role::Authority;
use self::takeover::Candidacy;
use crate::client::Client;
use crate::error::{Error, Reason};
use crate::wire::{Channel, LinkStatistics, Member, Packet, PeerId};

/// Orders a session. One made by [`new`](Self::new) also simulates it, and one made by [`relay`](Self::relay) does not.
/// It touches no socket and no clock.
///
/// Each frame, give it what arrived with [`handle_packet`](Self::handle_packet), call
/// [`handle_time`](Self::handle_time), and drain [`poll_packet`](Self::poll_packet) and
/// [`poll_event`](Self::poll_event). Times count from any fixed moment.
pub struct Host<R: Role + ?Sized> {
    hub: Hub,
    authority: Authority,
    types: PhantomData<fn(&R)>,
    /// Packets for [`PeerId::LOCAL`] that `poll_packet` has passed over.
    local: Vec<Packet>,
    /// Until a successor has taken over.
    candidacy: Option<Candidacy>,
    /// While the last round's hashes are compared.
    next_round: Option<Box<(World, Runner)>>,
}

impl<R: Role + ?Sized> Host<R> {
    fn of(hub: Hub, authority: Authority) -> Self {
        Self { hub, authority, types: PhantomData, local: Vec::new(), candidacy: None, next_round: None }
    }

    /// Takes a packet from `peer`. A peer needs no introduction: its first packet asks for a seat.
    ///
    /// A damaged packet gives an error and changes nothing. An intact one that breaks the protocol or a limit gets its
    /// sender dropped, with an event.
    pub fn handle_packet(&mut self, now: Duration, peer: PeerId, channel: Channel, bytes: &[u8]) -> Result<(), Error> {
        self.hub.set_time(micros(now));
        self.hub.handle_packet(peer, channel, bytes)?;
        self.authority.hear_checks(&mut self.hub);
        Ok(())
    }

    /// Takes the transport's word that a connection is gone. Once the session has started, its seats are held for the
    /// reconnect window.
    pub fn handle_disconnect(&mut self, peer: PeerId) {
        self.hub.suspend(peer, Reason::Lost);
    }

    /// Fixes every tick that is due. Call it about once a tick, or more often.
    pub fn handle_time(&mut self, now: Duration) {
        self.run_frame(now, |_| {});
    }

    fn run_frame(&mut self, now: Duration, mut after_tick: impl FnMut(&mut Self)) {
        let before = self.tick();
        self.hub.set_time(micros(now));
        self.hub.parted.clear();
        let resumes = self.gather();
        self.hub.watch_peers();
        self.try_next_round();
        self.hub.update_roster();
        let mut is_first = self.hub.try_start() || resumes;
        while matches!(self.hub.phase, Phase::Running { .. }) {
            if self.hub.last_tick == Some(self.tick()) {
                self.finish();
            } else if std::mem::take(&mut is_first) || self.hub.next_tick_at().is_some_and(|due| due <= self.hub.now) {
                self.authority.fix_tick(&mut self.hub);
                after_tick(self);
            } else {
                break;
            }
        }
        if self.candidacy.is_none() {
            self.authority.serve(&mut self.hub);
        }
        self.hub.send(self.tick() > before);
    }

    /// The next packet to send, and to whom.
    pub fn poll_packet(&mut self) -> Option<(PeerId, Packet)> {
        while let Some((_, packet)) = self.hub.packets.pop_front_if(|(peer, _)| *peer == PeerId::LOCAL) {
            self.local.push(packet);
        }
        self.hub.packets.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<HostEvent<R::Event>> {
        self.hub.events.pop_front().map(|event| event.map(R::show))
    }

    /// Passes packets both ways between this host and a client on the same machine, which is how the host plays too.
    /// Call it once a frame. That client is [`PeerId::LOCAL`], and its packets never reach the transport.
    pub fn exchange<G: Playable + ?Sized>(&mut self, now: Duration, client: &mut Client<G>) {
        // Nothing is damaged on this path. What is refused has outlived its connection.
        while let Some(packet) = client.poll_packet() {
            let _ = self.handle_packet(now, PeerId::LOCAL, packet.channel, &packet.bytes);
        }
        for (peer, packet) in std::mem::take(&mut self.hub.packets) {
            match peer {
                PeerId::LOCAL => self.local.push(packet),
                _ => self.hub.packets.push_back((peer, packet)),
            }
        }
        for packet in self.local.drain(..) {
            let _ = client.handle_packet(now, packet.channel, &packet.bytes);
        }
    }

    /// Starts at the next [`handle_time`](Self::handle_time) with whoever is ready. The rest can join late.
    pub fn start(&mut self) {
        if let Phase::Lobby { start_anyway, .. } = &mut self.hub.phase {
            *start_anyway = true;
        }
    }

    /// Ends the log here, and finishes any recording. Carry on until [`is_finished`](Self::is_finished), so that
    /// everyone gets the end and the last hashes are compared.
    pub fn finish(&mut self) {
        if self.candidacy.take().is_some() {
            self.hub.shut(&Reason::NotHosting);
        } else if !self.hub.is_over() {
            self.next_round = None;
            self.authority.finish(&mut self.hub);
            self.hub.end(true);
        }
    }

    /// Whether the log has ended and every client has gone.
    pub fn is_finished(&self) -> bool {
        self.hub.is_over() && self.hub.peers.is_empty()
    }

    /// Drops a client, which is given `message`, and frees its seats. Does nothing if it has already gone.
    pub fn remove(&mut self, peer: PeerId, message: &str) {
        self.hub.dismiss(peer, Reason::Removed(message.into()));
    }

    /// The next tick to be fixed. A simulating host's world is at this tick.
    pub fn tick(&self) -> u64 {
        self.hub.tick()
    }

    /// The players who have a seat, in order. Some may still be loading, or be away.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        let mut players = Vec::from_iter(self.hub.peers.values().flat_map(|peer| &peer.party.players).copied());
        players.sort();
        players.into_iter()
    }

    /// Everyone who has a seat, in order, as the clients were last told.
    pub fn lobby(&self) -> &[Member] {
        &self.hub.roster.members
    }

    /// The players whose inputs the next tick lacks, if this host [waits](HostSettings::wait_for_inputs) for them.
    pub fn waiting_for(&self) -> impl Iterator<Item = PlayerId> {
        self.hub.holding_up().flat_map(|(_, peer)| &peer.party.players).copied()
    }

    /// The id of the session. Each round has its own, and so has each host that takes over.
    pub fn session(&self) -> u64 {
        self.hub.lineage.session()
    }

    /// The time by which [`handle_time`](Self::handle_time) should be called again, if no packet comes first. `None` if
    /// there is nothing to do until one does.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let hub = &self.hub;
        let heartbeat = hub.sent_at.map_or(hub.now, |sent_at| sent_at + hub.pace.heartbeat());
        let starts =
            matches!(hub.phase, Phase::Lobby { start_anyway, .. } if start_anyway || hub.settings.players == 0);
        let is_busy = !hub.peers.is_empty() || self.next_round.is_some() || starts && hub.identity.is_some();
        is_busy.then_some(heartbeat).into_iter().chain(hub.next_tick_at()).min().map(duration)
    }

    /// The connection that a player last had.
    pub fn peer_of(&self, player: PlayerId) -> Option<PeerId> {
        self.hub.peers.iter().find(|(_, peer)| peer.party.players.contains(&player)).map(|(&id, _)| id)
    }

    /// Whether the session has a use for this connection. A transport can close one that has said hello and has none.
    pub fn has_peer(&self, peer: PeerId) -> bool {
        self.hub.peers.get(&peer).is_some_and(Peer::is_connected)
    }

    /// About what clients have made it hold: for the session as a whole, and for each of them.
    #[doc(hidden)]
    pub fn held_bytes(&self) -> (usize, Vec<(PeerId, usize)>) {
        let fetched = match &self.authority {
            Authority::Quorum(quorum) => quorum.transfer.as_ref().map_or(0, |transfer| transfer.shared_bytes()),
            Authority::Simulation(_) => 0,
        };
        let own = |peer: &Peer| peer.party.held_bytes() + peer.connection().map_or(0, |it| it.wire.held_bytes());
        (self.hub.tail.bytes + fetched, self.hub.peers.iter().map(|(&id, peer)| (id, own(peer))).collect())
    }

    /// How the link to a client is faring. `None` while it is away, or too new to tell.
    pub fn link(&self, peer: PeerId) -> Option<LinkStatistics> {
        self.hub.peers.get(&peer)?.connection()?.wire.statistics()
    }
}

#[cfg(test)]
mod tests;

impl<R: Role + ?Sized> fmt::Debug for Host<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host")
            .field("tick", &self.tick())
            .field("players", &Vec::from_iter(self.players()))
            .finish_non_exhaustive()
    }
}
