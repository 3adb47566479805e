//! The host: it fixes each tick of the log on its own clock, and waits for nobody.

mod event;
mod fix;
mod peers;
mod seat;
mod settings;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub use event::{EditId, HostEvent};
use lockjoint_sim::{Edit, World};
pub use settings::HostSettings;

use self::event::Events;
use self::peers::Peer;
use self::seat::Seat;
use crate::bytes::{decode, encode};
use crate::error::{Error, Reason, invalid, valid};
use crate::game::Game;
use crate::limits::{CHECKS_PER_SECOND, MAX_EDIT_BYTES, MAX_TICK};
use crate::log::History;
use crate::player::PlayerId;
use crate::replay::{Origin, Recording, ReplayError, Tape};
use crate::rules::{Rules, read_input};
use crate::time::{Micros, Pace, micros};
use crate::wire::{Channel, Note, Packet, PeerId};

/// A host that falls further behind than this lets the session's clock slip, and does not race through ticks that
/// nobody could have sent inputs for.
const MAX_CATCH_UP_TICKS: u64 = 15;

#[derive(Clone, Copy)]
enum Phase {
    Lobby {
        start_anyway: bool,
    },
    /// `origin` is the caller's time at session time 0.
    Running {
        origin: Micros,
    },
    Ended,
}

struct QueuedEdit {
    id: EditId,
    edit: Edit,
    bytes: usize,
}

/// Orders a session and simulates it. It touches no socket and no clock.
///
/// Each frame, give it what arrived with [`handle_packet`](Self::handle_packet), call
/// [`handle_time`](Self::handle_time), and drain [`poll_packet`](Self::poll_packet) and
/// [`poll_event`](Self::poll_event). Times count from any fixed moment.
pub struct Host<G: Game> {
    settings: HostSettings,
    pace: Pace,
    check_interval: u32,
    last_tick: Option<u64>,
    phase: Phase,
    world: World,
    rules: Rules<G>,
    history: History,
    peers: BTreeMap<PeerId, Peer>,
    seats: BTreeMap<PlayerId, Seat>,
    edits: VecDeque<QueuedEdit>,
    edits_queued: u64,
    sent_at: Micros,
    tape: Tape,
    packets: VecDeque<(PeerId, Packet)>,
    events: Events<G>,
}

impl<G: Game> Host<G> {
    /// A session that will start from `world` and `game`, and keep to the tick rate that the world has now.
    pub fn new(mut world: World, game: G, config: G::Config, settings: HostSettings) -> Result<Self, Error> {
        settings.check()?;
        let last_tick = settings.ticks.map(|ticks| world.tick().saturating_add(ticks));
        valid(last_tick.unwrap_or(world.tick()) < MAX_TICK, "ticks must stay below 2^62")?;
        // The host starts from the same bytes as its clients, so a field that is not stored cannot set it apart.
        let rules = read_input::<G>(&encode(&G::Input::default()))
            .and_then(|_| Rules::read(&encode(&game), &encode(&config)))
            .map_err(invalid)?;
        world.take_edits();
        let pace = Pace(world.settings().tick_rate);
        Ok(Self {
            pace,
            check_interval: if settings.detect_desyncs { pace.0 / CHECKS_PER_SECOND } else { 0 },
            last_tick,
            phase: Phase::Lobby { start_anyway: false },
            history: History::new(world.tick()),
            settings,
            world,
            rules,
            peers: BTreeMap::new(),
            seats: BTreeMap::new(),
            edits: VecDeque::new(),
            edits_queued: 0,
            sent_at: 0,
            tape: Tape::default(),
            packets: VecDeque::new(),
            events: VecDeque::new(),
        })
    }

    /// Takes a packet from `peer`. A peer needs no introduction: its first packet asks for a seat.
    ///
    /// A damaged packet gives an error and changes nothing. An intact one that breaks the protocol gets its sender
    /// dropped, with an event.
    pub fn handle_packet(&mut self, now: Duration, peer: PeerId, channel: Channel, bytes: &[u8]) -> Result<(), Error> {
        match channel {
            Channel::Reliable => self.handle_message(micros(now), peer, bytes),
            Channel::Unreliable => self.handle_datagram(micros(now), peer, bytes),
        }
    }

    /// Takes the transport's word that a connection is gone.
    pub fn handle_disconnect(&mut self, peer: PeerId) {
        self.forget(peer, Reason::Lost);
    }

    /// Fixes and plays every tick that is due. Call it about once a tick, or more often.
    pub fn handle_time(&mut self, now: Duration) {
        self.handle_time_with(now, |_| {});
    }

    /// Like [`handle_time`](Self::handle_time), and calls `after_tick` on each confirmed state. Edits that it queues go
    /// into the next tick.
    pub fn handle_time_with(&mut self, now: Duration, mut after_tick: impl FnMut(&mut Self)) {
        let (now, before) = (micros(now), self.tick());
        self.drop_silent_peers(now);
        self.excuse_pause(now);
        while self.next_tick_is_due(now) {
            self.fix_tick();
            after_tick(self);
        }
        let is_time = self.tick() > before || now - self.sent_at >= self.pace.heartbeat();
        if is_time && !matches!(self.phase, Phase::Ended) {
            self.sent_at = now;
            self.send_datagrams();
        }
    }

    fn next_tick_is_due(&mut self, now: Micros) -> bool {
        let ready = self.peers.values().filter(|peer| peer.ready).count();
        let due = match self.phase {
            Phase::Lobby { start_anyway } if start_anyway || ready == usize::from(self.settings.players) => {
                // The first tick holds the joins and no real input. It is fixed now, so nobody has to guess who plays.
                let origin = now + micros(self.settings.countdown) - self.pace.time_of(self.tick());
                self.phase = Phase::Running { origin };
                self.events.push_back(HostEvent::Started);
                true
            }
            Phase::Running { origin } => self.tick() < self.pace.due_by(now - origin),
            Phase::Lobby { .. } | Phase::Ended => return false,
        };
        if self.last_tick == Some(self.tick()) {
            self.finish();
            return false;
        }
        due
    }

    fn excuse_pause(&mut self, now: Micros) {
        let due_at = self.pace.time_of(self.tick());
        if let Phase::Running { origin } = &mut self.phase
            && now - *origin - due_at > self.pace.time_of(MAX_CATCH_UP_TICKS)
        {
            *origin = now - due_at;
        }
    }

    /// The next packet to send, and to whom.
    pub fn poll_packet(&mut self) -> Option<(PeerId, Packet)> {
        self.packets.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<HostEvent<G::Event>> {
        self.events.pop_front()
    }

    /// Starts at the next [`handle_time`](Self::handle_time) with whoever is seated, without waiting for the rest.
    pub fn start(&mut self) {
        if let Phase::Lobby { start_anyway } = &mut self.phase {
            *start_anyway = true;
        }
    }

    /// Ends the log here, and finishes any recording. Carry on until [`is_finished`](Self::is_finished), so that
    /// everyone gets the end and the last hashes are compared.
    pub fn finish(&mut self) {
        if matches!(std::mem::replace(&mut self.phase, Phase::Ended), Phase::Ended) {
            return;
        }
        self.issue_check(self.check_interval.min(1));
        for (&id, peer) in &mut self.peers {
            peer.connection.write_note(&Note::End);
            self.packets.push_back((id, peer.connection.flush()));
        }
        if self.tape.close().is_err() {
            self.events.push_back(HostEvent::RecordingFailed);
        }
        self.events.push_back(HostEvent::Finished);
    }

    /// Whether the log has ended and every client has gone.
    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Ended) && self.peers.is_empty()
    }

    /// Drops a player, who is given `message`. Does nothing if they are not connected.
    pub fn remove_player(&mut self, player: PlayerId, message: &str) {
        if let Some(peer) = self.seats.get(&player).and_then(|seat| seat.peer) {
            self.dismiss(peer, Reason::Removed(message.into()));
        }
    }

    /// Puts an edit of up to 16 MiB in the next tick, where it applies before the game runs. [`HostEvent::Edited`]
    /// says what came of it.
    pub fn queue_edit(&mut self, edit: Edit) -> Result<EditId, Error> {
        if matches!(self.phase, Phase::Ended) {
            return Err(Error::NotRunning);
        }
        let sent = encode(&edit);
        // With the most that the log adds around it.
        let bytes = sent.len() + 8;
        valid(bytes <= MAX_EDIT_BYTES, "an edit must be under 16 MiB")?;
        // The host applies what its clients will read.
        let edit = decode(&sent, "the edit holds a value that cannot be sent").map_err(invalid)?;
        self.edits_queued += 1;
        let id = EditId(self.edits_queued);
        self.edits.push_back(QueuedEdit { id, edit, bytes });
        Ok(id)
    }

    /// Records from the present state on. A recording that is under way is finished first. Dropping the
    /// host in the middle of one leaves a replay that reads as cut short.
    pub fn record(&mut self, recording: Recording) -> Result<(), ReplayError> {
        self.tape.finish()?;
        let origin = Origin::host::<G>(self.settings.session, self.pace, &self.rules.config);
        self.tape.start(recording, origin, &self.rules.state(&self.world)).or_else(|_| self.tape.finish())
    }

    /// Finishes the recording, unless the end of the session already has, and gives any error that stopped it.
    pub fn finish_recording(&mut self) -> Result<(), ReplayError> {
        self.tape.finish()
    }

    /// The tick of the present state, which is the next to be fixed.
    pub fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// The confirmed world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The game's confirmed state.
    pub fn game(&self) -> &G {
        &self.rules.game
    }

    /// The players who are connected, in order.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.seats.iter().filter(|(_, seat)| seat.peer.is_some()).map(|(&player, _)| player)
    }
}

#[cfg(test)]
mod tests;
