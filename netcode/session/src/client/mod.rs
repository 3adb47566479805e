//! The client: it runs ahead of the host on guesses, and rolls back when the log says otherwise.

mod audit;
mod clock;
mod connect;
mod connection;
mod delay;
mod event;
mod follow;
mod forecast;
mod ledger;
mod lobby;
mod lockstep;
mod play;
mod search;
mod settings;
mod state;
mod timeline;
mod touches;

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

pub use event::{ClientEvent, CommandOutcome, EventStatus, GameEvent};
use lockjoint_recording::internal::SessionRecorder;
use lockjoint_recording::{Recording, ReplayError};
use lockjoint_rules::runner::State;
use lockjoint_rules::time::{Micros, micros, stamp};
use lockjoint_rules::{CommandId, Game, GameState, Playable, PlayerId, Rules, View, rules_of, storable};
use lockjoint_sim::{Changes, Snapshot, Touch, World};
pub use search::Destination;
pub(crate) use search::{Heritage, Inheritance, Loss};
pub use settings::{ClientSettings, Statistics};

use self::connect::Phase;
use self::connection::Purpose;
use self::follow::Progress;
use self::ledger::Ledger;
use self::play::{InputSource, MAX_INPUTS_AT_ONCE, Output, Play};
use crate::desync::StateTransfer;
use crate::error::{Error, Reason, invalid, valid};
use crate::limits::MAX_PACKET_BYTES;
use crate::wire::{Channel, Message, Note, Offer, Packet, Profile, Welcome};

/// A client that is far behind plays at most this much of the log in a frame, so that it goes on drawing and answering.
const MAX_CONFIRMED_AT_ONCE: u64 = 120;

/// One machine in a session, with any number of players or none. It touches no socket and no clock.
///
/// Each frame, give it what arrived with [`handle_packet`](Self::handle_packet), call
/// [`handle_time`](Self::handle_time), drain [`poll_packet`](Self::poll_packet) and [`poll_event`](Self::poll_event),
/// and draw [`world`](Self::world). Times count from any fixed moment, which need not be the host's.
pub struct Client<G: Playable + ?Sized> {
    rules: Arc<dyn Rules>,
    types: PhantomData<fn(&G)>,
    settings: ClientSettings,
    /// The world that it would open a relay's session with.
    offer: Option<(Offer, StateTransfer)>,
    /// The host's last.
    welcome: Option<Welcome>,
    phase: Phase,
    /// Whom it is talking to, and who last welcomed it.
    destination: Destination,
    home: Destination,
    redirections: u64,
    /// What it has to say of itself, and what it has said.
    profile: Profile,
    told_profile: Profile,
    /// `None` until the world is loaded.
    play: Option<Play>,
    out: Output,
    attempts: u64,
    /// The time of its last frame.
    now: Micros,
    heard_at: Micros,
    sent_at: Option<Micros>,
    packets: VecDeque<Packet>,
    drawn: Snapshot,
    /// What was asked for before there was a world.
    early_recording: Option<Recording>,
}

impl<G: Game> Client<G> {
    /// A client whose first packet asks to join. The world and the config come from the host.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or one of the game's types [cannot be stored](Error::Unstorable).
    pub fn new(settings: ClientSettings) -> Result<Self, Error> {
        storable::check_types::<G>()?;
        Self::offering(rules_of::<G>(), None, settings)
    }

    /// A client that opens a [relay](crate::Host::relay)'s session with this state and config. If the host already has
    /// a session, it joins that instead.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with_world(world: &World, game: &G, config: &G::Config, settings: ClientSettings) -> Result<Self, Error> {
        let (game, config) = storable::write_start(game, config)?;
        Self::offering(rules_of::<G>(), Some((world, &game, &config)), settings)
    }
}

impl Client<dyn GameState> {
    /// As [`new`](Self::new), for rules that are a value. Inputs, commands and the config are then bytes. With a `start`,
    /// which is a world, a state and a config, it is as [`with_world`](Self::with_world).
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the rules cannot read the start.
    pub fn with_rules(
        rules: Arc<dyn Rules>,
        start: Option<(&World, &[u8], &[u8])>,
        settings: ClientSettings,
    ) -> Result<Self, Error> {
        start.iter().try_for_each(|(_, state, config)| rules.open(state, config).map(drop).map_err(invalid))?;
        Self::offering(rules, start, settings)
    }
}

impl<G: Playable + ?Sized> Client<G> {
    pub(crate) fn offering(
        rules: Arc<dyn Rules>,
        start: Option<(&World, &[u8], &[u8])>,
        settings: ClientSettings,
    ) -> Result<Self, Error> {
        settings.check()?;
        let offer = start.map(|(world, game, config)| {
            let offer = Offer { tick: world.tick(), tick_rate: world.settings().tick_rate };
            (offer, StateTransfer::new(&State { world: world.save(), game: game.into() }, config, None))
        });
        let ledger = Ledger::new(settings.touches);
        let statistics = Statistics { input_delay: settings.input_delay, ..Statistics::default() };
        let mut client = Self {
            rules,
            types: PhantomData,
            profile: settings.profile.clone(),
            told_profile: Profile::default(),
            settings,
            offer,
            welcome: None,
            phase: Phase::dialling(Purpose::Join),
            destination: Destination::Host,
            home: Destination::Host,
            redirections: 0,
            play: None,
            out: Output { ledger, statistics, recorder: SessionRecorder::default() },
            attempts: 0,
            now: 0,
            heard_at: 0,
            sent_at: None,
            packets: VecDeque::new(),
            drawn: World::new().save(),
            early_recording: None,
        };
        client.say_hello();
        Ok(client)
    }

    /// Takes a packet from the host.
    ///
    /// # Errors
    ///
    /// The packet is damaged, or is not of this connection. It changes nothing, so the error can be ignored.
    pub fn handle_packet(&mut self, now: Duration, channel: Channel, bytes: &[u8]) -> Result<(), Error> {
        match channel {
            _ if self.is_finished() => return Ok(()),
            _ if bytes.len() > MAX_PACKET_BYTES => self.part(Reason::Violation("a packet is over 16 KiB".into())),
            Channel::Reliable => {
                let message = Message::read(bytes)?;
                self.heard_at = micros(now);
                if let Some(Err(fault)) = message.map(|message| self.handle_message(message)) {
                    self.part(fault.into());
                }
            }
            Channel::Unreliable => {
                let wire = self.phase.wire().ok_or(Error::BadPacket("it came before the host's welcome"))?;
                if let (Some(lead), Some(connection)) =
                    (wire.accept_datagram(micros(now), bytes)?, self.phase.connection())
                {
                    connection.clock.report(lead);
                }
                self.heard_at = micros(now);
            }
        }
        self.out.statistics.bytes_received += bytes.len() as u64;
        Ok(())
    }

    /// Takes the transport's word that the connection is gone for good. If it will dial again, call
    /// [`reconnect`](Self::reconnect) instead. That ends the session here, unless somebody stands by to take it over.
    pub fn handle_disconnect(&mut self) {
        self.lose_host(Loss::Gone, Reason::Lost);
    }

    /// Takes the transport's word that the host will have no more to do with this client. That host is still there for the
    /// others, so nobody takes over, and the session ends here.
    pub fn handle_refusal(&mut self) {
        if self.phase.search().is_some() { self.take_refusal() } else { self.hang_up(Reason::Lost) }
    }

    /// Starts on a new connection to the same host: drops the packets that were queued for the old one, and asks for
    /// the same seats. The reconnect window counts from the interruption, however often this is called.
    pub fn reconnect(&mut self) {
        if !self.is_finished() {
            self.packets.clear();
            self.interrupt(Loss::Unlikely);
        }
    }

    /// Confirms, rolls back and predicts, and calls `input` for each player once for each tick that is due: not at all
    /// in a short frame, and several times in a long one. Call it every frame.
    pub fn handle_time(&mut self, now: Duration, mut input: impl FnMut(&View<'_, G>) -> G::Input) {
        let now = micros(now);
        self.now = now;
        let playing = self.play.as_mut().zip(self.phase.connection().filter(|connection| connection.is_loaded()));
        let limit =
            playing.and_then(|(play, connection)| play.lockstep_limit(connection, now, &self.settings, &mut self.out));
        let input: &mut InputSource<'_> =
            &mut |runner, world, player, tick| G::write_input(input(&runner.view(world, player, tick)));
        // Under a host that waits, each tick that is played is shown to the choice of an input.
        let waiting = self.play.as_ref().filter(|play| play.waits).map(|play| play.timeline.confirmed_tick());
        let mut has_news = false;
        for stop in
            waiting.zip(limit).map_or(0..0, |(confirmed, limit)| confirmed + 1..limit).take(MAX_INPUTS_AT_ONCE as usize)
        {
            has_news |= self.catch_up(MAX_CONFIRMED_AT_ONCE, Some(stop)) == Progress::CaughtUp && self.advance(input);
        }
        let progress = self.catch_up(MAX_CONFIRMED_AT_ONCE, limit);
        self.watch_silence(now);
        has_news |= progress == Progress::CaughtUp && self.advance(input);
        let is_due = has_news || self.sent_at.is_none_or(|sent_at| now - sent_at >= self.pace().heartbeat());
        if let Some(wire) = self.phase.wire().filter(|_| is_due) {
            self.sent_at = Some(now);
            self.packets.extend(wire.send(now, Some(stamp(now))));
        }
    }

    /// Says what the client has to say, predicts on, and tells whether that sent an input.
    fn advance(&mut self, input: &mut InputSource<'_>) -> bool {
        let (Some(play), Some(connection)) = (&mut self.play, self.phase.connection()) else { return false };
        if self.profile != self.told_profile {
            self.told_profile.clone_from(&self.profile);
            connection.wire.write_note(&Note::Profile(self.profile.clone()));
        }
        if play.has_ended() {
            return false;
        }
        connection.say_ready();
        let sent = play.advance(connection, self.now, &self.settings, input, &mut self.out);
        play.cancel_stale_events(&mut self.out);
        sent.map_err(|fault| self.part(fault.into())).unwrap_or(false)
    }

    fn catch_up(&mut self, most: u64, limit: Option<u64>) -> Progress {
        let connection = self.phase.connection().filter(|connection| connection.is_loaded());
        let (Some(play), Some(connection)) = (&mut self.play, connection) else { return Progress::Behind };
        match play.catch_up(connection, (most, limit), &mut self.out) {
            Ok(Progress::Done) => self.part(Reason::Left),
            Ok(Progress::NextRound) => {
                self.phase = Phase::dialling(Purpose::NextRound);
                self.say_hello();
            }
            Ok(progress) => return progress,
            Err(fault) => self.part(fault.into()),
        }
        Progress::Done
    }

    /// Leaves the session and gives up the seats. Send the packets that this queues, or the host will hold them.
    /// Its commands still reach the log, unless it is not yet in the game or is reconnecting.
    pub fn leave(&mut self) {
        if let (Some(play), Some(connection)) = (&mut self.play, self.phase.connection()) {
            play.send_last_commands(connection);
        }
        self.part(Reason::Left);
    }

    /// The next packet to send to the host.
    pub fn poll_packet(&mut self) -> Option<Packet> {
        self.packets.pop_front().inspect(|packet| self.out.statistics.bytes_sent += packet.bytes.len() as u64)
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent<G::Event>> {
        self.out.ledger.news.pop_front().map(|event| event.map(G::show_event))
    }

    /// The next touch to begin or end, if [`ClientSettings::touches`] asked for them.
    ///
    /// Each begins once and ends once, however often its tick is played. A beginning comes as soon as it is predicted, and an end
    /// when it is confirmed. A beginning that turns out not to have happened is followed by an end too. After a late join, a
    /// repair or a new round, what differs from the touches told so far begins or ends at once, with no point or impulse.
    pub fn poll_touch(&mut self) -> Option<Touch> {
        self.out.ledger.touches.as_mut()?.news.pop_front()
    }

    /// What was spawned, removed and moved since the last call, net of rollbacks. At first everything is spawned.
    pub fn poll_changes(&mut self) -> Changes {
        let shown = self.world().map_or_else(|| self.drawn.clone(), World::save);
        let before = std::mem::replace(&mut self.drawn, shown);
        self.drawn.changes_since(&before)
    }

    /// Sends a command from this client's first player with the next input, and predicts it. [`ClientEvent::Command`]
    /// says what came of it.
    ///
    /// # Errors
    ///
    /// The session is not running, this client is a spectator, too many commands are waiting, or the command cannot be
    /// read back from its own bytes.
    pub fn send_command(&mut self, command: &G::Command) -> Result<CommandId, Error> {
        self.play.as_ref().ok_or(Error::NotRunning)?;
        self.send_command_as(self.player().ok_or(Error::Invalid("a spectator cannot send commands"))?, command)
    }

    /// Like [`send_command`](Self::send_command), from any of this client's players.
    ///
    /// # Errors
    ///
    /// As [`send_command`](Self::send_command), or the player is not this client's.
    pub fn send_command_as(&mut self, player: PlayerId, command: &G::Command) -> Result<CommandId, Error> {
        let is_open = !self.is_finished();
        let play = self.play.as_mut().filter(|play| is_open && !play.has_ended()).ok_or(Error::NotRunning)?;
        valid(play.players.contains(&player), "a client may send only its own players' commands")?;
        play.forecast.add_command(player, G::write_command(command)?)
    }

    /// Changes [`ClientSettings::input_delay`] in play. The world runs a tenth slow or fast until it has the new delay.
    ///
    /// # Errors
    ///
    /// The delay is over 240 ticks.
    pub fn set_input_delay(&mut self, ticks: u32) -> Result<(), Error> {
        let settings = self.settings.clone().input_delay(ticks);
        settings.check().map(|()| self.settings = settings)
    }

    /// Records confirmed ticks from now on, or from the start if this client has no world yet. A recording that is under
    /// way is finished first. A panic that unwinds past the client finishes it too. Dropping the client in any other
    /// way leaves a replay that reads as cut short.
    ///
    /// # Errors
    ///
    /// The recording that was under way had failed, or the start of this one cannot be written.
    pub fn record(&mut self, recording: Recording) -> Result<(), ReplayError> {
        self.out.recorder.finish()?;
        let Some(play) = &self.play else {
            self.early_recording = Some(recording);
            return Ok(());
        };
        let started = play.start_recording(recording, &mut self.out.recorder);
        started.or_else(|_| self.out.recorder.finish())
    }

    /// Finishes the recording, unless the end of the session already has, and gives any error that stopped it.
    pub fn finish_recording(&mut self) -> Result<(), ReplayError> {
        match self.early_recording.take() {
            Some(_) => Err(ReplayError::NothingRecorded),
            None => self.out.recorder.finish(),
        }
    }
}
