//! Going from one round to the next on the same connections. Each round is a session of its own, with the same seats.

use lockjoint_rules::bytes::require;
use lockjoint_rules::limits::MAX_TICK;
use lockjoint_rules::runner::Runner;
use lockjoint_rules::time::micros;
use lockjoint_rules::{Game, GameState, Playable, storable};
use lockjoint_sim::World;

use super::event::HostEvent;
use super::hub::{Hub, Phase};
use super::peer::{Peer, Presence};
use super::role::Authority;
use super::supply::CLOSING_TIME;
use super::{Host, Role};
use crate::error::{Error, Reason, invalid};
use crate::wire::{Identity, Note, Offer, Payload, PeerId};

impl<G: Game> Host<G> {
    /// Ends this round, and takes everyone back to the lobby for one that starts from `world` and `game`, with the same
    /// seats, settings and config. [`HostEvent::NextRound`] follows once the last hashes are compared.
    ///
    /// # Errors
    ///
    /// The session or the round has ended, or the state [cannot be stored](Error::Unstorable).
    pub fn next_round(&mut self, world: World, game: G) -> Result<(), Error> {
        self.end_round(world, &storable::write("state", &game)?)
    }
}

impl Host<dyn GameState> {
    /// As [`next_round`](Self::next_round), from the bytes of a state.
    ///
    /// # Errors
    ///
    /// The session or the round has ended, or the rules cannot read the state.
    pub fn next_round_with(&mut self, world: World, state: &[u8]) -> Result<(), Error> {
        self.end_round(world, state)
    }
}

impl<G: Playable + ?Sized> Host<G> {
    fn end_round(&mut self, world: World, state: &[u8]) -> Result<(), Error> {
        if !matches!(self.hub.phase, Phase::Lobby { .. } | Phase::Running { .. }) {
            return Err(Error::NotRunning);
        }
        let last_tick = world.tick().saturating_add(self.hub.settings.ticks.unwrap_or(0));
        require(last_tick < MAX_TICK, "ticks must stay below 2^62").map_err(invalid)?;
        let Runner { rules, config, .. } = &self.simulation().runner;
        self.next_round = Some((world, Runner::open(rules, state, config).map_err(invalid)?).into());
        self.authority.finish(&mut self.hub);
        self.hub.end(false);
        Ok(())
    }
}

impl<R: Role + ?Sized> Host<R> {
    /// Opens the next round's lobby, once everyone's last state is known to be right or they have had their time.
    pub(super) fn try_next_round(&mut self) {
        let Self { hub, authority: Authority::Simulation(simulation), next_round, .. } = self else { return };
        let Phase::Ended { at, is_last: false } = hub.phase else { return };
        let is_settled = hub.now - at > CLOSING_TIME || hub.peers.values().all(|peer| peer.is_settled(hub.tick()));
        let Some((world, runner)) = next_round.take_if(|_| is_settled).map(|next| *next) else { return };
        let offer = Offer { tick: world.tick(), tick_rate: world.settings().tick_rate };
        hub.open(Identity::of(&*runner.rules), offer).expect("its ticks were checked, and a world's rate is in range");
        hub.recall_peers();
        simulation.restart(world, runner, hub.pace);
    }
}

impl Hub {
    /// Whether a new round's world is for successors alone as yet. If another client had it first and the host were lost, a
    /// successor in the old round could do nothing for that client.
    pub fn serves_successors_first(&self) -> bool {
        let is_new = matches!(self.phase, Phase::Lobby { expects_until: Some(until), .. } if self.now < until);
        let mut successors =
            self.peers.range(..PeerId::LOCAL).map(|(_, peer)| peer).filter(|peer| peer.profile.standby.is_some());
        is_new
            && self.lineage.handovers.is_empty()
            && self.roster.succession.is_some()
            && successors.clone().any(|peer| peer.is_recalled || peer.connection().is_some())
            && !successors.any(Peer::is_ready)
    }

    /// Holds every seat, and has each client ask for its own again.
    fn recall_peers(&mut self) {
        for (&id, peer) in &mut self.peers {
            if let Presence::Here(connection) = &mut peer.presence {
                // One that is still loading could not read a note.
                let packets = if !connection.is_ready() {
                    vec![connection.wire.carry(Payload::Suspended)]
                } else {
                    connection.wire.write_note(&Note::NextRound);
                    connection.wire.flush()
                };
                self.packets.extend(packets.into_iter().map(|packet| (id, packet)));
                (peer.presence, peer.is_recalled) =
                    (Presence::Away { since: self.now, reason: Reason::TimedOut }, true);
            }
            peer.party = peer.party.renewed();
            (peer.agrees, peer.blamed_until, peer.remembers_from, peer.confirmed) = (true, 0, 0, 0);
        }
        self.leaving.clear();
        self.checks.clear();
        (self.lineage, self.roster_due) = (self.lineage.next_round(), None);
        self.phase =
            Phase::Lobby { start_anyway: false, expects_until: Some(self.now + micros(self.settings.timeout)) };
        self.events.push_back(HostEvent::NextRound);
    }
}
