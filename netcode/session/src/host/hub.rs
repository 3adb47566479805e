//! The part of a host that needs no game: its clock, and the drafting and sending of each tick of the log.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::{Check, Command, Entry, Item};
use lockjoint_rules::time::{Micros, Pace, SECOND, micros};
use lockjoint_rules::{AnyEvent, Rules};

use super::event::HostEvent;
use super::party::Party;
use super::peer::{Peer, Purpose};
use super::settings::HostSettings;
use crate::desync::StateTransfer;
use crate::error::{Error, Reason, shortened};
use crate::limits::{MAX_TAIL_SECONDS, MAX_TICK};
use crate::tail::{Tail, Verdict};
use crate::wire::{Identity, Lineage, Note, Offer, Packet, PeerId, Roster};

/// A host that falls further behind than this lets the session's clock slip, and does not race through ticks that
/// nobody could have sent inputs for.
const MAX_CATCH_UP_TICKS: u64 = 15;
/// A client that has missed no more than this is sent the log and no snapshot, and its replay has no gap.
pub(super) const RESUME_SECONDS: u64 = 5;
/// A host that waits for inputs lets them take the log this far ahead of its own clock.
const WAITING_SLACK: Micros = SECOND;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// A successor is collecting the clients and their logs.
    Gathering,
    /// Until the time given, it waits for those who had seats in the last round.
    Lobby {
        start_anyway: bool,
        expects_until: Option<Micros>,
    },
    /// `origin` is the caller's time at session time 0.
    Running {
        origin: Micros,
    },
    Ended {
        at: Micros,
        is_last: bool,
    },
}

pub(super) struct Hub {
    pub settings: HostSettings,
    pub lineage: Lineage,
    /// Whether clients screen the log themselves, as they must under a relay and go on doing under its successors.
    pub relayed: bool,
    /// `None` on a relay that nobody has opened.
    pub identity: Option<Identity>,
    /// `None` on a relay.
    pub rules: Option<Arc<dyn Rules>>,
    pub pace: Pace,
    pub first_tick: u64,
    pub last_tick: Option<u64>,
    pub phase: Phase,
    pub tail: Tail,
    /// The caller's time in its last call.
    pub now: Micros,
    /// `None` if there is something to send at once.
    pub sent_at: Option<Micros>,
    pub peers: BTreeMap<PeerId, Peer>,
    pub leaving: Vec<Party>,
    /// Connections that have ended since the last frame. The transport may not have heard yet, and a hello behind the
    /// packet that ended one would start it afresh, with new limits.
    pub parted: BTreeSet<PeerId>,
    pub epochs: u64,
    /// As the clients were last told, and when to look for changes again.
    pub roster: Roster,
    pub roster_due: Option<Micros>,
    /// When the log last grew.
    pub fixed_at: Micros,
    /// What a hello is told once it is over.
    pub refusal: Reason,
    /// When the peers were last held to their limits.
    pub watched_at: Micros,
    /// Checks, and answers to fetches, that the authority has not seen yet.
    pub checks: Vec<(PeerId, Check)>,
    pub answers: Vec<(PeerId, Purpose, StateTransfer)>,
    pub packets: VecDeque<(PeerId, Packet)>,
    pub events: VecDeque<HostEvent<AnyEvent>>,
}

impl Hub {
    pub fn new(settings: HostSettings, rules: Option<Arc<dyn Rules>>) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            lineage: Lineage::new(settings.session.map_or_else(getrandom::u64, Ok).map_err(|_| Error::NoRandomness)?),
            relayed: rules.is_none(),
            roster: Roster::default(),
            roster_due: None,
            fixed_at: 0,
            refusal: Reason::Ended,
            settings,
            identity: None,
            rules,
            pace: Pace(60),
            first_tick: 0,
            last_tick: None,
            phase: Phase::Lobby { start_anyway: false, expects_until: None },
            tail: Tail::new(0, 0),
            now: 0,
            sent_at: None,
            peers: BTreeMap::new(),
            leaving: Vec::new(),
            parted: BTreeSet::new(),
            epochs: 0,
            watched_at: 0,
            checks: Vec::new(),
            answers: Vec::new(),
            packets: VecDeque::new(),
            events: VecDeque::new(),
        })
    }

    /// Settles what is played, and from when. An error changes nothing.
    pub fn open(&mut self, identity: Identity, Offer { tick, tick_rate }: Offer) -> Result<(), Malformed> {
        let ticks = self.settings.ticks;
        let (pace, last_tick) = (Pace::checked(tick_rate)?, ticks.map(|ticks| tick.saturating_add(ticks)));
        require(last_tick.unwrap_or(tick) < MAX_TICK, "ticks must stay below 2^62")?;
        (self.identity, self.pace, self.first_tick, self.last_tick) = (Some(identity), pace, tick, last_tick);
        self.tail = Tail::new(tick, self.kept_ticks());
        Ok(())
    }

    pub fn kept_ticks(&self) -> u64 {
        let held = self.settings.timeout.saturating_add(self.settings.reconnect_window).as_secs();
        self.pace.ticks(held.saturating_add(RESUME_SECONDS).min(MAX_TAIL_SECONDS))
    }

    pub fn tick(&self) -> u64 {
        self.tail.end()
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended { .. })
    }

    pub fn set_time(&mut self, now: Micros) {
        self.now = now;
        let due_at = self.pace.time_of(self.tick());
        if let Phase::Running { origin } = &mut self.phase
            && now - *origin - due_at > self.pace.time_of(MAX_CATCH_UP_TICKS)
        {
            *origin = now - due_at;
        }
    }

    /// Starts the clock, so that the tick after the next is due after this `pause`.
    pub fn run_after(&mut self, pause: Duration) {
        let pause = if self.settings.waits { 0 } else { micros(pause) };
        self.phase = Phase::Running { origin: self.now + pause - self.pace.time_of(self.tick()) };
    }

    /// The clients that the next tick needs inputs from, if this host waits.
    fn awaited(&self) -> impl Iterator<Item = (PeerId, &Peer)> {
        let peers =
            self.peers.iter().take_while(|_| self.settings.waits && matches!(self.phase, Phase::Running { .. }));
        peers.filter(|(_, peer)| peer.party.joined_at.is_some() && peer.is_awaited).map(|(&id, peer)| (id, peer))
    }

    /// Those of them whose inputs have not come.
    pub fn holding_up(&self) -> impl Iterator<Item = (PeerId, &Peer)> {
        self.awaited().filter(|(_, peer)| !peer.party.has_inputs())
    }

    /// The caller's time at which the next tick is due. `None` while it waits for something else.
    pub fn next_tick_at(&self) -> Option<Micros> {
        let (Phase::Running { origin }, None) = (self.phase, self.holding_up().next()) else { return None };
        let slack = if self.awaited().next().is_some() { WAITING_SLACK } else { 0 };
        let rate = Micros::from(self.pace.0);
        Some(origin - slack + (Micros::from(self.tick()) * SECOND + rate - 1) / rate)
    }

    /// The players' part in the next tick.
    pub fn draft(&mut self, veto: impl Fn(&Command) -> Option<String>) -> Entry {
        let (tick, time, mut entry) = (self.tick(), self.pace.time_of(self.tick()), Entry::default());
        self.log_arrivals_and_departures(&mut entry);
        let mut commands = Vec::new();
        let mut gather = |party: &mut Party| {
            let mut vetoes = Vec::new();
            entry.slots.extend(party.take_inputs(tick));
            while let Some(command) = party.take_command(tick, time) {
                let reason = veto(&command).map(|reason| shortened(&reason));
                party.remember(command.id, reason.clone().map_or(Ok(tick), Err));
                match reason {
                    Some(reason) => vetoes.push(Note::Vetoed(command.id, reason)),
                    None => commands.push(command),
                }
            }
            vetoes
        };
        for peer in self.peers.values_mut().filter(|peer| peer.party.joined_at.is_some()) {
            gather(&mut peer.party).iter().for_each(|note| peer.tell(note));
        }
        self.leaving.iter_mut().for_each(|party| drop(gather(party)));
        entry.slots.sort_by_key(|slot| slot.player);
        commands.sort_by_key(|command| command.player);
        entry.items.extend(commands.into_iter().map(Item::Command));
        entry
    }

    fn log_arrivals_and_departures(&mut self, entry: &mut Entry) {
        let (tick, mut joined) = (self.tick(), Vec::new());
        for peer in self.peers.values_mut() {
            let is_taken = |seat| self.leaving.iter().any(|party| party.players.contains(seat));
            let has_seats = !peer.party.players.is_empty() && !peer.party.players.iter().any(is_taken);
            if peer.is_willing() && peer.party.joined_at.is_none() && has_seats {
                peer.party.join(tick, &peer.profile.seats);
                peer.tell(&Note::Seated(tick));
                joined.extend(&peer.party.players);
            }
        }
        let gone = self.leaving.extract_if(.., |party| !party.has_commands());
        let mut left = Vec::from_iter(gone.flat_map(|party| party.players));
        joined.sort();
        left.sort();
        entry.items.extend(joined.into_iter().map(Item::Join).chain(left.into_iter().map(Item::Leave)));
    }

    /// Adds the next tick to the log.
    pub fn publish(&mut self, entry: Arc<Entry>) {
        self.peers
            .values_mut()
            .filter_map(Peer::following_mut)
            .for_each(|connection| connection.wire.write_entry(&entry));
        self.tail.push(entry);
        self.fixed_at = self.now;
    }

    /// Tells everyone which check is right.
    pub fn publish_verdict(&mut self, verdict: Verdict) {
        for peer in self.peers.values_mut() {
            let weight = peer.weight();
            peer.following_mut().into_iter().for_each(|connection| verdict.write(weight, &mut connection.wire));
        }
        self.tail.push_verdict(verdict);
    }

    /// Ends the log, which `is_last` unless another round follows.
    pub fn end(&mut self, is_last: bool) {
        self.phase = Phase::Ended { at: self.now, is_last };
        if let Some(note) = self.end_note() {
            self.peers.values_mut().for_each(|peer| peer.tell(&note));
        }
        self.events.extend(is_last.then_some(HostEvent::Finished));
    }

    pub fn end_note(&self) -> Option<Note> {
        let Phase::Ended { is_last, .. } = self.phase else { return None };
        Some(if is_last { Note::End } else { Note::RoundEnd })
    }

    /// Whether the last round has ended.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Ended { is_last: true, .. })
    }

    /// Sends if the log has grown, or if it has been quiet for too long.
    pub fn send(&mut self, has_grown: bool) {
        if !has_grown && self.sent_at.is_some_and(|sent_at| self.now - sent_at < self.pace.heartbeat()) {
            return;
        }
        self.sent_at = Some(self.now);
        for (&id, peer) in &mut self.peers {
            if let Some(connection) = peer.connection_mut() {
                let packets = connection.wire.send(self.now, connection.lead.take());
                self.packets.extend(packets.into_iter().map(|packet| (id, packet)));
            }
        }
    }
}
