//! The part of a host that needs no game: its clock, and the drafting and sending of each tick of the log.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use lockjoint_rules::bytes::{Malformed, require};
use lockjoint_rules::log::{Check, Command, Entry, Item};
use lockjoint_rules::time::{Micros, Pace, micros};
use lockjoint_rules::{AnyEvent, Rules};

use super::event::HostEvent;
use super::party::Party;
use super::peer::{Peer, Purpose};
use super::settings::HostSettings;
use super::tail::Tail;
use super::verdict::Verdict;
use crate::desync::StateTransfer;
use crate::error::{Error, shortened};
use crate::limits::MAX_TICK;
use crate::wire::{Identity, Note, Offer, Packet, PeerId};

/// A host that falls further behind than this lets the session's clock slip, and does not race through ticks that
/// nobody could have sent inputs for.
const MAX_CATCH_UP_TICKS: u64 = 15;
/// A client that has missed no more than this is sent the log and no snapshot, and its replay has no gap.
pub(super) const RESUME_SECONDS: u64 = 5;
/// The log is kept for as long as a seat is held, up to this. A client that returns needs it to check its old state, and
/// a relay may have no snapshot to give.
const MAX_TAIL_SECONDS: u64 = 300;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Lobby {
        start_anyway: bool,
    },
    /// `origin` is the caller's time at session time 0.
    Running {
        origin: Micros,
    },
    Ended {
        at: Micros,
    },
}

pub(super) struct Hub {
    pub settings: HostSettings,
    pub session: u64,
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
    /// When the peers were last held to their limits.
    pub watched_at: Micros,
    /// Checks, and answers to fetches, that the authority has not seen yet.
    pub checks: Vec<(PeerId, Check)>,
    pub answers: Vec<(Purpose, StateTransfer)>,
    pub packets: VecDeque<(PeerId, Packet)>,
    pub events: VecDeque<HostEvent<AnyEvent>>,
}

impl Hub {
    pub fn new(settings: HostSettings, rules: Option<Arc<dyn Rules>>) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            session: settings.session.map_or_else(getrandom::u64, Ok).map_err(|_| Error::NoRandomness)?,
            settings,
            identity: None,
            rules,
            pace: Pace(60),
            first_tick: 0,
            last_tick: None,
            phase: Phase::Lobby { start_anyway: false },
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
        let HostSettings { ticks, timeout, reconnect_window, .. } = self.settings;
        let (pace, last_tick) = (Pace::checked(tick_rate)?, ticks.map(|ticks| tick.saturating_add(ticks)));
        require(last_tick.unwrap_or(tick) < MAX_TICK, "ticks must stay below 2^62")?;
        let held = timeout.saturating_add(reconnect_window).as_secs().min(MAX_TAIL_SECONDS);
        self.tail = Tail::new(tick, pace.ticks(RESUME_SECONDS + held));
        (self.identity, self.pace, self.first_tick, self.last_tick) = (Some(identity), pace, tick, last_tick);
        Ok(())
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

    /// Says whether the session starts now. Its first tick holds the joins and no real input, and is fixed at once so
    /// that nobody has to guess who plays.
    pub fn try_start(&mut self) -> bool {
        let Phase::Lobby { start_anyway } = self.phase else { return false };
        let ready: usize =
            self.peers.values().filter(|peer| peer.is_ready()).map(|peer| peer.party.players.len()).sum();
        let starts = self.identity.is_some() && (start_anyway || ready >= usize::from(self.settings.players));
        if starts {
            let origin = self.now + micros(self.settings.countdown) - self.pace.time_of(self.tick());
            self.phase = Phase::Running { origin };
            self.events.push_back(HostEvent::Started);
        }
        starts
    }

    pub fn is_tick_due(&self) -> bool {
        matches!(self.phase, Phase::Running { origin } if self.tick() < self.pace.due_by(self.now - origin))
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
            if peer.is_ready() && peer.party.joined_at.is_none() && !peer.party.players.is_empty() {
                peer.party.joined_at = Some(tick);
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
    }

    /// Tells everyone which check is right.
    pub fn publish_verdict(&mut self, verdict: Verdict) {
        for peer in self.peers.values_mut() {
            let weight = peer.weight();
            peer.following_mut().into_iter().for_each(|connection| verdict.write(weight, &mut connection.wire));
        }
        self.tail.push_verdict(verdict);
    }

    pub fn end(&mut self) {
        self.phase = Phase::Ended { at: self.now };
        self.peers.values_mut().for_each(|peer| peer.tell(&Note::End));
        self.events.push_back(HostEvent::Finished);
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
