//! Host migration: a client becomes the host, gathers the others, and goes on from the longest log that they confirmed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::Entry;
use lockjoint_rules::time::{Micros, micros};
use lockjoint_rules::{Playable, PlayerId};

use super::event::HostEvent;
use super::hub::{Hub, Phase};
use super::party::Party;
use super::peer::{Peer, Presence};
use super::role::Authority;
use super::simulation::Simulation;
use super::{Host, HostSettings, Role};
use crate::client::{Client, Heritage, Inheritance, Loss};
use crate::desync::{Epilogue, StateTransfer};
use crate::error::{Error, Reason, invalid, valid};
use crate::limits::{CANDIDACY_TIME, GATHER_TIME};
use crate::wire::{Identity, LoggedCommand, Machine, Message, Offer, PeerId, Roster, Seat, Succession};

/// The old host may have made a few more connections than the successor has heard of.
const EPOCH_GAP: u64 = 1024;
/// Clients set their clocks in a pause of this part of the countdown, and no longer than this.
const COUNTDOWN_ONE_IN: u32 = 2;
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Candidacy {
    id: [u64; 2],
    since: Option<Micros>,
    /// The machines that were present, each with whether it counts toward the quorum.
    expected: Vec<(u64, bool)>,
    quorum: usize,
    commands: Vec<LoggedCommand>,
    round_had_ended: bool,
}

impl<G: Playable + ?Sized> Client<G> {
    /// Makes this machine's host, once the [`destination`](Self::destination) is [`Own`](crate::Destination::Own). Run it
    /// where the standby address leads, and [`exchange`](Host::exchange) with this client.
    ///
    /// It simulates, whichever kind the old host was, and has that one's settings. It goes on with
    /// [`HostEvent::TookOver`] if enough of the others come. Otherwise it finishes, and this client is redirected.
    ///
    /// # Errors
    ///
    /// It is not this client's turn, or its state is in doubt. The client goes on to the next successor by itself.
    pub fn take_over(&mut self) -> Result<Host<G>, Error> {
        let Inheritance {
            world,
            runner,
            archive,
            heritage,
            roster,
            welcome,
            loss,
            round_had_ended,
            is_last_resort,
            candidacy,
        } = self.inheritance()?;
        let (Heritage { tail, commands }, Roster { members, succession }) = (heritage, roster);
        let Succession { successors, machines, settings, first_tick, epochs, .. } =
            succession.ok_or(Error::NotRunning)?;
        let knows_seats = tail.end() == first_tick || tail.entries().next().is_some();
        valid(
            knows_seats && tail.end() == world.tick(),
            "this client has too little of the log, so another must take over",
        )?;

        let settings = HostSettings::read(&settings).map_err(invalid)?.session(welcome.lineage.first);
        let mut hub = Hub::new(settings, Some(runner.rules.clone()))?;
        hub.open(Identity::of(&*runner.rules), Offer { tick: first_tick, tick_rate: welcome.tick_rate })
            .map_err(invalid)?;
        (hub.tail, hub.lineage, hub.relayed) = (tail, welcome.lineage, welcome.relayed);
        (hub.phase, hub.epochs) = (Phase::Gathering, epochs + EPOCH_GAP);
        let idle: Arc<[u8]> = runner.rules.idle_input().into();
        for (machine, id) in machines.iter().zip(1 << 63..) {
            let party = Party::new(machine.players.clone(), idle.clone());
            let away = Presence::Away { since: 0, reason: Reason::Lost };
            let mut peer = Peer::new(party, machine.ticket_hash, machine.id, away);
            (peer.restarted_after, peer.party.joined_at) = (machine.restarted_after, machine.joined_at);
            peer.is_awaited = machine.is_present;
            let own = members.iter().filter(|member| machine.players.contains(&member.player));
            peer.profile.seats =
                own.map(|member| Seat { name: member.name.clone(), choice: member.choice.clone() }).collect();
            hub.peers.insert(PeerId(id), peer);
        }

        let votes = |it: &Machine| !it.players.is_empty() || successors.iter().any(|(id, _)| *id == it.id);
        let present = machines.iter().filter(|machine| machine.is_present || machine.id == welcome.machine);
        let expected = Vec::from_iter(present.map(|machine| (machine.id, votes(machine))));
        let voters = expected.iter().filter(|(_, votes)| *votes).count();
        // A machine that is only cut off must not go on alone. After a farewell there is no other match to return to.
        let quorum = match loss {
            Loss::HandedOver | Loss::Gone if is_last_resort => 1,
            Loss::HandedOver => voters.div_ceil(2).max(2).min(voters),
            _ => voters / 2 + 1,
        };
        let mut host = Host::of(hub, Authority::Simulation(Simulation::new(world, runner, archive).into()));
        host.candidacy = Some(Candidacy { id: candidacy, since: None, expected, quorum, commands, round_had_ended });
        Ok(host)
    }
}

impl<R: Role + ?Sized> Host<R> {
    /// Leaves the session to a client that [stands by](crate::ClientSettings::standby), and says whether there is one. If
    /// so, this host is finished once its packets are sent, and so is its own client. If not, nothing has changed.
    pub fn hand_over(&mut self) -> bool {
        let hub = &mut self.hub;
        hub.roster_due = None;
        hub.update_roster();
        let successors = hub.roster.succession.iter().flat_map(|succession| &succession.successors);
        let has_world = |peer: &Peer| {
            peer.following().is_some() || peer.is_recalled || peer.connection().is_some() && hub.lineage.round > 0
        };
        let is_here = |id: u64| hub.peers.values().any(|peer| peer.seniority == id && peer.agrees && has_world(peer));
        if hub.is_over() || !successors.into_iter().any(|&(id, _)| is_here(id)) {
            return false;
        }
        self.authority.finish(hub);
        for (&id, peer) in &mut hub.peers {
            let packets = peer.connection_mut().into_iter().flat_map(|connection| connection.wire.flush());
            hub.packets.extend(packets.map(|packet| (id, packet)));
        }
        hub.shut(&Reason::HostLeft);
        true
    }

    /// Says whether the next tick is to be fixed at once.
    pub(super) fn gather(&mut self) -> bool {
        let Self { hub, authority, candidacy: standing, .. } = self;
        let (Authority::Simulation(simulation), Some(candidacy)) = (authority, &mut *standing) else { return false };
        if candidacy.since.is_none() {
            for peer in hub.peers.values_mut().filter(|peer| peer.connection().is_none()) {
                peer.presence = Presence::Away { since: hub.now, reason: Reason::Lost };
            }
        }
        let waited = hub.now - *candidacy.since.get_or_insert(hub.now);
        for (id, _, log) in std::mem::take(&mut hub.answers) {
            adopt(simulation, hub, &log).unwrap_or_else(|fault| hub.dismiss(id, fault.into()));
        }
        let connection = |id: u64| hub.peers.values().find(|peer| peer.seniority == id).map(Peer::connection);
        // One that has said farewell is waited for no longer.
        let has_answered = |id: u64| connection(id).is_none_or(|it| it.is_some_and(|it| it.fetch.is_none()));
        let votes = candidacy
            .expected
            .iter()
            .filter(|&&(id, votes)| votes && connection(id).is_some() && has_answered(id))
            .count();
        let is_fetching = hub.peers.values().filter_map(Peer::connection).any(|connection| connection.fetch.is_some());
        let is_complete = candidacy.expected.iter().all(|&(id, _)| has_answered(id));
        let is_time = waited >= CANDIDACY_TIME || !is_fetching && (is_complete || waited >= GATHER_TIME);
        let has_quorum = votes >= candidacy.quorum;
        match standing.take_if(|_| is_time && has_quorum || waited >= CANDIDACY_TIME) {
            Some(candidacy) if has_quorum => {
                let has_started = hub.go_on(&candidacy);
                simulation.note_handover(hub);
                return has_started && !hub.settings.waits;
            }
            Some(_) => hub.shut(&Reason::NotHosting),
            None => {}
        }
        false
    }
}

/// Plays what a client has confirmed beyond this host's log.
fn adopt(simulation: &mut Simulation, hub: &mut Hub, log: &StateTransfer) -> Result<(), Malformed> {
    require(log.tick <= hub.tick(), "its log does not join on")?;
    let (known, Epilogue { entries, .. }) = (hub.tick() - log.tick, Epilogue::read(&log.bytes)?);
    require(entries.len() as u64 <= hub.kept_ticks(), "its log is longer than any that is kept")?;
    let new = entries.into_iter().skip(known.try_into().unwrap_or(usize::MAX));
    for entry in new {
        require(hub.last_tick != Some(hub.tick()), "the log went on after its end")?;
        let last = hub.tail.entries().next_back().map(|(_, last)| last.clone()).unwrap_or_default();
        require(follows(&last, &entry), "its log has players who are not in the game")?;
        simulation.play(hub, entry, Vec::new())?;
    }
    Ok(())
}

/// Whether the players of `next` are those of `last`, but for its joins and leaves.
fn follows(last: &Entry, next: &Entry) -> bool {
    let mut players = BTreeSet::from_iter(last.slots.iter().map(|slot| slot.player));
    next.joined().all(|player| players.insert(player))
        && next.left().all(|player| players.remove(&player))
        && next.commands().all(|command| players.contains(&command.player))
        && next.slots.iter().map(|slot| slot.player).eq(players)
}

impl Hub {
    /// Ends with no last tick, for the clients to look elsewhere.
    pub(super) fn shut(&mut self, reason: &Reason) {
        Vec::from_iter(self.peers.keys().copied()).into_iter().for_each(|id| self.dismiss(id, reason.clone()));
        self.end(true);
        self.refusal = reason.clone();
    }

    /// Takes the session over at the end of the log, and says whether it had started.
    fn go_on(&mut self, candidacy: &Candidacy) -> bool {
        let (tick, has_started) = (self.tick(), self.tick() > self.first_tick);
        self.lineage.hand_over(tick, candidacy.id);
        self.match_seats_to_log(&candidacy.commands);
        self.fixed_at = self.now;
        if has_started {
            self.run_after((self.settings.countdown / COUNTDOWN_ONE_IN).min(LONGEST_PAUSE));
        } else {
            self.phase =
                Phase::Lobby { start_anyway: false, expects_until: Some(self.now + micros(self.settings.timeout)) };
        }
        self.events.push_back(HostEvent::TookOver { tick, round_had_ended: candidacy.round_had_ended });
        for (id, waiting) in self.waiting() {
            let attempt = self.peers[&id].connection().map_or(0, |connection| connection.attempt);
            if waiting.have > Some(tick) {
                self.packets.push_back((id, Message::close(&Reason::Forked).packet()));
                self.peers
                    .entry(id)
                    .and_modify(|peer| peer.presence = Presence::Away { since: self.now, reason: Reason::Lost });
                continue;
            }
            let connection = self.new_connection(attempt, waiting.have);
            self.peers.entry(id).and_modify(|peer| peer.presence = Presence::Here(connection.into()));
            self.welcome(id);
        }
        has_started
    }

    /// The roster may be older or newer than the log, which alone says who is in the game and which commands have run.
    fn match_seats_to_log(&mut self, earlier: &[LoggedCommand]) {
        let (end, last) =
            (self.tick(), self.tail.entries().next_back().map(|(_, entry)| entry.clone()).unwrap_or_default());
        let mut unclaimed = Vec::from_iter(last.slots.iter().map(|slot| slot.player));
        let commands_of =
            |(tick, entry): (u64, &Arc<Entry>)| Vec::from_iter(entry.commands().map(|it| (it.player, it.id, tick)));
        let mut commands = Vec::from_iter(earlier.iter().copied().chain(self.tail.entries().flat_map(commands_of)));
        commands.sort_by_key(|&(_, id, _)| id);
        let mut gone = Vec::new();
        for (&id, Peer { party, .. }) in self.peers.iter_mut().filter(|(_, peer)| peer.player().is_some()) {
            let had_joined = party.joined_at.take().filter(|&tick| tick < end);
            if !party.players.iter().all(|player| unclaimed.contains(player)) {
                gone.extend(had_joined.map(|_| id));
                continue;
            }
            unclaimed.retain(|player| !party.players.contains(player));
            let joins =
                |player: PlayerId| self.tail.entries().rfind(|(_, entry)| entry.joined().any(|it| it == player));
            let joined_at = joins(party.players[0]).map(|(tick, _)| tick).or(had_joined).unwrap_or(self.first_tick);
            party.joined_at = Some(joined_at);
            for &(player, id, tick) in &commands {
                if party.players.contains(&player) && (joined_at..end).contains(&tick) && id > party.last_command {
                    party.last_command = id;
                    party.remember(id, Ok(tick));
                }
            }
        }
        gone.into_iter().for_each(|id| self.dismiss(id, Reason::NotHeld));
        // The old host's own players are among these. They leave in the next tick, so they need no input.
        self.leaving.clear();
        self.leaving.extend((!unclaimed.is_empty()).then(|| Party::new(unclaimed, Arc::default())));
    }
}
