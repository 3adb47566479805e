//! One session of any mode, frame by frame.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::{Client, ClientSettings, CommandId, GameState, Host, HostSettings, PlayerId, Rules, View};
use lockjoint_sim::{Changes, Snapshot, World};

use crate::error::Error;
use crate::event::Event;
use crate::live::Live;
use crate::machine::Machine;
use crate::mode::{Mode, Start};
use crate::playback::Playback;
use crate::recording::Record;

/// A session's settings. A mode uses those that it has a use for.
#[derive(Clone, Debug)]
pub struct Options {
    /// This machine's. With no network, its input delay is 0.
    pub client: ClientSettings,
    /// The host's. By default it starts as soon as its own player is ready, and has 8 seats. With no network, it waits for no others.
    pub host: HostSettings,
    /// Whether it leaves a replay.
    pub record: Record,
    /// How corrections are drawn.
    pub smoother: Smoother,
}

impl Default for Options {
    fn default() -> Self {
        let host = HostSettings::new(1).seats(8);
        Self { client: ClientSettings::new(), host, record: Record::default(), smoother: Smoother::new() }
    }
}

/// How far a session has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The world has not arrived.
    Connecting,
    /// It has, and this machine is not yet in the game.
    Lobby,
    /// Ticks are being played.
    Playing,
    /// The connection is lost, and is being made again.
    Interrupted,
    /// It is over. The world stays as it ended.
    Ended,
}

/// What an engine has to change in its scene after a frame.
#[derive(Debug, Default)]
pub struct Frame {
    /// Whether every object from before is gone, as in a new round. All that there is is then in `changes.spawned`.
    pub is_new_world: bool,
    /// What differs from the last frame, net of rollbacks.
    pub changes: Changes,
}

enum Source {
    Live(Live),
    Playback(Box<Playback>),
}

/// Runs a session. Dropping it is as [`close`](Self::close), with no word of an error.
pub struct Driver {
    /// `None` once it is closed.
    source: Option<Source>,
    smoother: Smoother,
    fresh_smoother: Smoother,
    events: VecDeque<Event>,
}

impl Driver {
    /// Starts a session. It blocks only to look up a name or to read a replay's index.
    ///
    /// # Errors
    ///
    /// The mode [needs](Mode::needs_world) a `start` and has none, or a setting, an address or a file is refused.
    pub fn start(rules: Arc<dyn Rules>, mode: Mode, start: Option<Start>, options: Options) -> Result<Self, Error> {
        let (Options { client, host, record, smoother }, mut events) = (options, VecDeque::new());
        let source = if let Mode::Replay(path) = mode {
            Source::Playback(Box::new(Playback::open(path, rules, &mut events)?))
        } else {
            let record =
                if matches!((&mode, &record), (Mode::Alone, Record::OnDesync)) { Record::Never } else { record };
            let is_networked = mode.is_networked();
            let machine = Machine::new(&rules, mode, start, (client.touches(true), host))?;
            Source::Live(Live::new(machine, is_networked, record, &mut events)?)
        };
        Ok(Self { source: Some(source), fresh_smoother: smoother.clone(), smoother, events })
    }

    /// Plays a frame that took this long. It calls `input` for each of this machine's players, once for each tick that is due.
    pub fn update(&mut self, elapsed: Duration, mut input: impl FnMut(&View<'_, dyn GameState>) -> Arc<[u8]>) -> Frame {
        match &mut self.source {
            Some(Source::Live(live)) => {
                let is_new_world = live.update(elapsed, &mut input, &mut self.events);
                if is_new_world {
                    self.smoother = self.fresh_smoother.clone();
                }
                Frame { is_new_world, changes: self.smoother.update(live.now, live.machine.client()) }
            }
            Some(Source::Playback(playback)) => {
                playback.update(elapsed, &mut self.events);
                let saved = |tick| playback.previous.clone().filter(|state| state.tick() == tick);
                Frame {
                    is_new_world: false,
                    changes: self.smoother.update_from(playback.now, playback.replay.world(), saved),
                }
            }
            None => Frame::default(),
        }
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// How far the session has got.
    pub fn phase(&self) -> Phase {
        match &self.source {
            Some(Source::Live(Live { machine, has_started, .. })) => match machine.client() {
                client if client.is_finished() => Phase::Ended,
                client if client.world().is_none() => Phase::Connecting,
                client if client.is_interrupted() => Phase::Interrupted,
                _ if *has_started => Phase::Playing,
                _ => Phase::Lobby,
            },
            Some(Source::Playback(playback)) if !playback.has_ended => Phase::Playing,
            _ => Phase::Ended,
        }
    }

    /// Where to draw each object.
    pub fn smoother(&self) -> &Smoother {
        &self.smoother
    }

    /// The world, as predicted.
    pub fn world(&self) -> Option<&World> {
        self.playback().map(|playback| playback.replay.world()).or_else(|| self.client()?.world())
    }

    /// The newest world that will not be rolled back.
    pub fn confirmed_world(&self) -> Option<Snapshot> {
        self.client().map_or_else(|| self.world().map(World::save), |client| client.confirmed_world().cloned())
    }

    /// The game's state that goes with [`world`](Self::world), and the config. A replay of other rules has neither.
    pub fn game(&self) -> Option<(&dyn GameState, &[u8])> {
        match self.source.as_ref()? {
            Source::Live(live) => live.machine.client().game().zip(live.machine.client().config()),
            Source::Playback(playback) => Some((playback.replay.game()?, playback.replay.config())),
        }
    }

    /// This machine's players, or in a replay those of the machine that recorded it.
    pub fn players(&self) -> &[PlayerId] {
        let recorded = self.playback().map(|playback| &*playback.replay.header().players);
        recorded.or_else(|| self.client().map(Client::players)).unwrap_or_default()
    }

    /// What others need to join, while this machine hosts over QUIC and can be reached.
    pub fn invite(&self) -> Option<String> {
        self.machine()?.invite()
    }

    /// The client, for its lobby and statistics. A replay has none.
    pub fn client(&self) -> Option<&Client<dyn GameState>> {
        self.machine().map(Machine::client)
    }

    /// The client, for its choices in the lobby.
    pub fn client_mut(&mut self) -> Option<&mut Client<dyn GameState>> {
        self.machine_mut().map(Machine::client_mut)
    }

    /// The host, while this machine runs one that simulates. [`Mode::Alone`] has none.
    pub fn host_mut(&mut self) -> Option<&mut Host<dyn GameState>> {
        self.machine_mut()?.host_mut()
    }

    /// Sends a command, by default from this machine's first player. One [`Event::Command`] follows, with a refusal if the round
    /// or the session ends first.
    ///
    /// # Errors
    ///
    /// As [`Client::send_command`], or the session is a replay.
    pub fn send_command(&mut self, player: Option<PlayerId>, command: Vec<u8>) -> Result<CommandId, Error> {
        let Some(Source::Live(live)) = &mut self.source else {
            return Err(Error::NotLive);
        };
        let client = live.machine.client_mut();
        let id = match player {
            Some(player) => client.send_command_as(player, &command)?,
            None => client.send_command(&command)?,
        };
        Ok(live.commands.add(id))
    }

    /// Ends the session for everyone.
    ///
    /// # Errors
    ///
    /// This machine neither hosts nor plays alone.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.machine_mut().ok_or(Error::NotHost)?.finish()
    }

    /// Ends the round, and takes everyone to the lobby of one that starts from this world and the bytes of this state.
    ///
    /// # Errors
    ///
    /// As [`finish`](Self::finish), or the round is over, or the rules cannot read the state.
    pub fn next_round(&mut self, world: World, state: &[u8]) -> Result<(), Error> {
        let Some(Source::Live(live)) = &mut self.source else { return Err(Error::NotHost) };
        live.next_round(world, state, &mut self.events)
    }

    /// The replay, if that is what it plays.
    pub fn playback(&self) -> Option<&Playback> {
        if let Some(Source::Playback(playback)) = &self.source { Some(playback) } else { None }
    }

    /// The same, to seek in.
    pub fn playback_mut(&mut self) -> Option<&mut Playback> {
        if let Some(Source::Playback(playback)) = &mut self.source { Some(playback) } else { None }
    }

    fn machine(&self) -> Option<&Machine> {
        if let Some(Source::Live(live)) = &self.source { Some(&live.machine) } else { None }
    }

    fn machine_mut(&mut self) -> Option<&mut Machine> {
        if let Some(Source::Live(live)) = &mut self.source { Some(&mut live.machine) } else { None }
    }

    /// Leaves the session and finishes its replay. Over QUIC it blocks for up to 2 s while the others hear of it.
    ///
    /// # Errors
    ///
    /// The replay could not be written.
    pub fn close(&mut self) -> Result<(), Error> {
        if let Some(Source::Live(live)) = self.source.take() { live.close() } else { Ok(()) }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // A panic finishes the recording by itself, and may have left the session half way through a tick.
        if !std::thread::panicking() {
            self.close().ok();
        }
    }
}
