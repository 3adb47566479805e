//! The running session, in the game's own types.

use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use lockjoint_driver::{Driver, Error as SessionError, Phase, Playback};
use lockjoint_netcode::{Client, CommandId, Error, Game, GameState, Member, Playable, PlayerId, Tick};
use lockjoint_rules::storable;
use lockjoint_sim as sim;

/// A [`Game`] whose types Bevy's systems can share. Nearly every game is one.
pub trait SyncGame: Game<Input: Sync, Event: Sync, Config: Sync> + Sync {}

impl<G: Game<Input: Sync, Event: Sync, Config: Sync> + Sync> SyncGame for G {}

/// The game with no rules, for physics alone, or to watch any game's replay.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct NoRules;

impl Game for NoRules {
    const ID: &'static str = "lockjoint-bevy.no-rules";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut sim::World, _: &mut Tick<'_, Self>) {}
}

/// How far the session has got.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SessionState {
    /// There is none.
    #[default]
    Idle,
    /// A [`StartSession`](crate::StartSession) is waiting for the level's assets.
    Loading,
    /// The world has not arrived.
    Connecting,
    /// It has, and this machine is not yet in the game.
    Lobby,
    /// Ticks are being played.
    Playing,
    /// The connection is lost, and is being made again.
    Interrupted,
    /// It is over, and the entities stay as it left them. Or it could not start.
    Ended,
}

impl From<Phase> for SessionState {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Connecting => Self::Connecting,
            Phase::Lobby => Self::Lobby,
            Phase::Playing => Self::Playing,
            Phase::Interrupted => Self::Interrupted,
            Phase::Ended => Self::Ended,
        }
    }
}

/// The session that a [`StartSession`](crate::StartSession) became. Remove this resource to leave it: its replay is finished,
/// what the rules spawned is despawned, and the level's entities go back to where they were authored.
#[derive(Resource)]
pub struct Session<G: SyncGame> {
    driver: Mutex<Driver>,
    pub(crate) is_networked: bool,
    /// The last that the game was told of.
    pub(crate) told_invite: Option<String>,
    start: Option<sim::Snapshot>,
    game: PhantomData<G>,
}

impl<G: SyncGame> Session<G> {
    pub(crate) fn new(driver: Driver, is_networked: bool, start: Option<sim::Snapshot>) -> Self {
        Self { driver: Mutex::new(driver), is_networked, told_invite: None, start, game: PhantomData }
    }

    fn driver(&self) -> MutexGuard<'_, Driver> {
        self.driver.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn driver_mut(&mut self) -> &mut Driver {
        self.driver.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn client_mut(&mut self) -> Result<&mut Client<dyn GameState>, Error> {
        self.driver_mut().client_mut().ok_or(Error::NotRunning)
    }

    /// A copy of the game's state, as predicted. `None` until the world arrives, and in the replay of another game.
    pub fn game(&self) -> Option<G> {
        self.driver().game().map(|(state, config)| G::show(state, config).0.clone())
    }

    /// A copy of the config that the host chose.
    pub fn config(&self) -> Option<G::Config>
    where
        G::Config: Clone,
    {
        self.driver().game().map(|(state, config)| G::show(state, config).1.clone())
    }

    /// The first of this machine's players. A spectator has none.
    pub fn player(&self) -> Option<PlayerId> {
        self.driver().players().first().copied()
    }

    /// This machine's players, in the order of [`LocalInputs`](crate::LocalInputs).
    pub fn players(&self) -> Vec<PlayerId> {
        self.driver().players().into()
    }

    /// Everyone who has a seat.
    pub fn lobby(&self) -> Vec<Member> {
        self.driver().client().map_or_else(Vec::new, |client| client.lobby().into())
    }

    /// What others need to join, if this machine hosts.
    pub fn invite(&self) -> Option<String> {
        self.driver().invite()
    }

    /// The newest state of the world that will not be rolled back.
    pub fn confirmed_world(&self) -> Option<sim::Snapshot> {
        self.driver().confirmed_world()
    }

    /// The level as this machine baked it, before the game's state was made from it. A machine that can never host has none.
    pub fn starting_world(&self) -> Option<sim::World> {
        self.start.as_ref().map(Into::into)
    }

    /// Says whether this machine's players are ready. They are from the start, unless the client's settings say otherwise.
    pub fn set_ready(&mut self, is_ready: bool) {
        self.client_mut().into_iter().for_each(|client| client.set_ready(is_ready));
    }

    /// Has the rules carry out a command of the first player's, once. A [`CommandSettled`](crate::CommandSettled) follows.
    ///
    /// # Errors
    ///
    /// This machine is not playing, or the command is too long.
    pub fn send_command(&mut self, command: &G::Command) -> Result<CommandId, SessionError> {
        self.driver_mut().send_command(None, G::write_command(command).map_err(Error::from)?)
    }

    /// As [`send_command`](Self::send_command), from any of this machine's players.
    ///
    /// # Errors
    ///
    /// The same, or the player is not this machine's.
    pub fn send_command_as(&mut self, player: PlayerId, command: &G::Command) -> Result<CommandId, SessionError> {
        self.driver_mut().send_command(Some(player), G::write_command(command).map_err(Error::from)?)
    }

    /// Makes a player's choice in the lobby: a command that is carried out as they join.
    ///
    /// # Errors
    ///
    /// The player is not this machine's, or the command is too long.
    pub fn choose(&mut self, player: PlayerId, choice: &G::Command) -> Result<(), SessionError> {
        Ok(self.client_mut()?.choose(player, &G::write_command(choice).map_err(Error::from)?)?)
    }

    /// Ends the round, and takes everyone back to the lobby for one that starts from these.
    ///
    /// # Errors
    ///
    /// This machine neither hosts nor plays alone, or the round is over.
    pub fn next_round(&mut self, world: sim::World, game: &G) -> Result<(), SessionError> {
        let state = storable::write("state", game).map_err(Error::from)?;
        self.driver_mut().next_round(world, &state)
    }

    /// Ends the session for everyone.
    ///
    /// # Errors
    ///
    /// This machine neither hosts nor plays alone.
    pub fn finish(&mut self) -> Result<(), SessionError> {
        self.driver_mut().finish()
    }

    /// The replay, to pause or seek in, if that is what the session plays.
    pub fn playback(&mut self) -> Option<&mut Playback> {
        self.driver_mut().playback_mut()
    }
}

impl<G: SyncGame> Drop for Session<G> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.driver_mut().close().unwrap_or_else(|why| error!("{why}"));
        }
    }
}
