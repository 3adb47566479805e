//! The client: it runs ahead of the host on guesses, and rolls back when the log says otherwise.

mod clock;
mod event;
mod forecast;
mod ledger;
mod play;
mod settings;
mod timeline;

use std::collections::VecDeque;
use std::time::Duration;

pub use event::{ClientEvent, CommandOutcome, EventStatus, GameEvent};
use lockjoint_sim::{Changes, SIMULATION_VERSION, Snapshot, World};
pub use settings::{ClientSettings, Statistics};
pub(crate) use timeline::Fault;

use self::ledger::Ledger;
use self::play::{Outlets, Play};
use crate::bytes::{Malformed, decode, encode};
use crate::error::{Error, Reason, invalid};
use crate::game::{Game, View};
use crate::player::{CommandId, PlayerId};
use crate::replay::{Recording, ReplayError, Tape};
use crate::time::{Micros, micros, stamp};
use crate::wire::{Channel, Hello, Message, PROTOCOL_VERSION, Packet, Welcome};

/// One player's machine in a session. It touches no socket and no clock.
///
/// Each frame, give it what arrived with [`handle_packet`](Self::handle_packet), call
/// [`handle_time`](Self::handle_time), drain [`poll_packet`](Self::poll_packet) and [`poll_event`](Self::poll_event),
/// and draw [`world`](Self::world). Times count from any fixed moment, which need not be the host's.
pub struct Client<G: Game> {
    settings: ClientSettings,
    /// `None` until the host's welcome.
    play: Option<Play<G>>,
    out: Outlets<G::Event>,
    closed: bool,
    heard_at: Option<Micros>,
    sent_at: Option<Micros>,
    packets: VecDeque<Packet>,
    drawn: Snapshot,
    /// What was asked for before there was a world.
    early_recording: Option<Recording>,
    early_faults: Vec<Fault>,
}

impl<G: Game> Client<G> {
    /// A client whose first packet asks for a seat. The world and the config come from the host.
    pub fn new(settings: ClientSettings) -> Result<Self, Error> {
        settings.check()?;
        let hello = Hello {
            protocol_version: PROTOCOL_VERSION,
            simulation_version: SIMULATION_VERSION,
            game: G::ID.into(),
            rules_version: G::RULES_VERSION,
            seat: settings.seat,
        };
        let statistics = Statistics { input_delay: settings.input_delay, ..Statistics::default() };
        Ok(Self {
            settings,
            play: None,
            out: Outlets { ledger: Ledger::new(), statistics, tape: Tape::default() },
            closed: false,
            heard_at: None,
            sent_at: None,
            packets: VecDeque::from([Message::Hello(hello).packet()]),
            drawn: World::new().save(),
            early_recording: None,
            early_faults: Vec::new(),
        })
    }

    /// Takes a packet from the host. A damaged one gives an error and changes nothing.
    pub fn handle_packet(&mut self, now: Duration, channel: Channel, bytes: &[u8]) -> Result<(), Error> {
        match (channel, &mut self.play) {
            _ if self.closed => return Ok(()),
            (Channel::Reliable, _) => self.handle_message(bytes)?,
            (Channel::Unreliable, None) => return Err(Error::BadPacket("it came before the host's welcome")),
            (Channel::Unreliable, Some(play)) => {
                if let Some(lead) = play.connection.accept_datagram(bytes)? {
                    play.clock.report(lead);
                }
            }
        }
        self.heard_at = Some(micros(now));
        self.out.statistics.bytes_received += bytes.len() as u64;
        Ok(())
    }

    fn handle_message(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let handled = match (Message::read(bytes)?, &mut self.play) {
            (None, _) => Ok(()),
            (Some(Message::Welcome(welcome)), None) => self.sit(&welcome),
            (Some(Message::Stream { offset, bytes }), Some(play)) => play.connection.accept_backlog(offset, &bytes),
            (Some(Message::Close { code, text }), _) => {
                self.hang_up(Reason::from_wire(code, &text));
                Ok(())
            }
            _ => return Err(Error::BadPacket("it is out of turn")),
        };
        handled.unwrap_or_else(|fault| self.part(fault.into()));
        Ok(())
    }

    fn sit(&mut self, welcome: &Welcome) -> Result<(), Malformed> {
        let play = self.play.insert(Play::new(welcome, &self.settings)?);
        play.timeline.faults.append(&mut self.early_faults);
        self.out.ledger.news.push_back(ClientEvent::Seated(play.player));
        if let Some(recording) = self.early_recording.take()
            && self.out.tape.start(recording, play.origin(), &play.timeline.confirmed.state()).is_err()
        {
            self.out.ledger.news.push_back(ClientEvent::RecordingFailed);
        }
        Ok(())
    }

    /// Takes the transport's word that the connection is gone.
    pub fn handle_disconnect(&mut self) {
        self.hang_up(Reason::Lost);
    }

    /// Confirms, rolls back and predicts, and calls `input` once for each tick that is due: not at all in a short
    /// frame, and several times in a long one. Call it every frame.
    pub fn handle_time(&mut self, now: Duration, input: impl FnMut(&View<'_, G>) -> G::Input) {
        let now = micros(now);
        self.catch_up();
        if now - *self.heard_at.get_or_insert(now) > micros(self.settings.timeout) {
            self.part(Reason::TimedOut);
        }
        let Some(play) = self.play.as_mut().filter(|_| !self.closed) else { return };
        match play.advance(now, &self.settings, input, &mut self.out) {
            Ok(has_input) => {
                if has_input || self.sent_at.is_none_or(|sent_at| now - sent_at >= play.pace.heartbeat()) {
                    self.sent_at = Some(now);
                    self.packets.extend(play.connection.send(Some(stamp(now))));
                }
                self.out.ledger.cancel_undone();
            }
            Err(fault) => self.part(fault.into()),
        }
    }

    fn catch_up(&mut self) {
        let Some(play) = self.play.as_mut().filter(|_| !self.closed) else { return };
        match play.catch_up(&mut self.out) {
            Ok(false) => {}
            Ok(true) => self.close(Some(&Reason::Left), ClientEvent::Finished),
            Err(fault) => self.part(fault.into()),
        }
    }

    /// Leaves the session. Send the packets that this queues, or the host has to wait for its timeout.
    pub fn leave(&mut self) {
        self.part(Reason::Left);
    }

    fn part(&mut self, reason: Reason) {
        self.close(Some(&reason.clone()), ClientEvent::Disconnected(reason));
    }

    /// The other side has gone. What it sent first still counts, and may be the end of the session.
    fn hang_up(&mut self, reason: Reason) {
        self.catch_up();
        self.close(None, ClientEvent::Disconnected(reason));
    }

    fn close(&mut self, farewell: Option<&Reason>, event: ClientEvent<G::Event>) {
        if std::mem::replace(&mut self.closed, true) {
            return;
        }
        if let Some(play) = &mut self.play {
            play.stop(&mut self.out);
            self.packets.extend(farewell.map(|_| play.connection.flush()));
        }
        self.packets.extend(farewell.map(|reason| Message::close(reason).packet()));
        if self.out.tape.close().is_err() {
            self.out.ledger.news.push_back(ClientEvent::RecordingFailed);
        }
        self.out.ledger.news.push_back(event);
    }

    /// The next packet to send to the host.
    pub fn poll_packet(&mut self) -> Option<Packet> {
        self.packets.pop_front().inspect(|packet| self.out.statistics.bytes_sent += packet.bytes.len() as u64)
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent<G::Event>> {
        self.out.ledger.news.pop_front()
    }

    /// What was spawned, removed and moved since the last call, net of rollbacks. At first everything is spawned.
    pub fn poll_changes(&mut self) -> Changes {
        let shown = self.world().map_or_else(|| self.drawn.clone(), World::save);
        let before = std::mem::replace(&mut self.drawn, shown);
        self.drawn.changes_since(&before)
    }

    /// Sends a command with the next input, and predicts it. [`ClientEvent::Command`] says what came of it.
    pub fn send_command(&mut self, command: &G::Command) -> Result<CommandId, Error> {
        let play = self.play.as_mut().filter(|_| !self.closed).ok_or(Error::NotRunning)?;
        let bytes = encode(command);
        decode::<G::Command>(&bytes, "the game cannot read this command back").map_err(invalid)?;
        play.forecast.add_command(bytes)
    }

    /// Records confirmed ticks from now on, or from the start if this client has no seat yet. A recording that is under
    /// way is finished first. Dropping the client in the middle of one leaves a replay that reads as cut short.
    pub fn record(&mut self, recording: Recording) -> Result<(), ReplayError> {
        self.out.tape.finish()?;
        let Some(play) = &self.play else {
            self.early_recording = Some(recording);
            return Ok(());
        };
        let started = self.out.tape.start(recording, play.origin(), &play.timeline.confirmed.state());
        started.or_else(|_| self.out.tape.finish())
    }

    /// Finishes the recording, unless the end of the session already has, and gives any error that stopped it.
    pub fn finish_recording(&mut self) -> Result<(), ReplayError> {
        match self.early_recording.take() {
            Some(_) => Err(ReplayError::NothingRecorded),
            None => self.out.tape.finish(),
        }
    }

    /// Whether the session or the connection has ended.
    pub fn is_finished(&self) -> bool {
        self.closed
    }

    /// This client's seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        Some(self.play.as_ref()?.player)
    }

    /// The world to draw: as predicted, once this client is seated.
    pub fn world(&self) -> Option<&World> {
        Some(&self.play.as_ref()?.timeline.world)
    }

    /// The game's state that goes with [`world`](Self::world).
    pub fn game(&self) -> Option<&G> {
        Some(&self.play.as_ref()?.timeline.rules.game)
    }

    /// The session's config.
    pub fn config(&self) -> Option<&G::Config> {
        Some(&self.play.as_ref()?.timeline.rules.config)
    }

    /// The newest world that will never be rolled back.
    pub fn confirmed_world(&self) -> Option<&Snapshot> {
        Some(&self.play.as_ref()?.timeline.confirmed.world)
    }

    /// The game's state that goes with [`confirmed_world`](Self::confirmed_world).
    pub fn confirmed_game(&self) -> Option<&G> {
        Some(&self.play.as_ref()?.timeline.confirmed.game)
    }

    /// How this client has fared.
    pub fn statistics(&self) -> Statistics {
        self.out.statistics
    }

    pub(crate) fn faults(&mut self) -> &mut Vec<Fault> {
        self.play.as_mut().map_or(&mut self.early_faults, |play| &mut play.timeline.faults)
    }
}
