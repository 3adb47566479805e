//! What a game sees of a tick.

use std::fmt::{self, Display};

use lockjoint_sim::{Touch, World};

use crate::game::Game;
use crate::playable::Playable;
use crate::player::{CommandId, PlayerCommand, PlayerId, PlayerInput};

/// What happens in one tick. The lists outlive the borrow of `self`, so a game can emit events while it walks them.
pub struct Tick<'a, G: Playable + ?Sized> {
    pub(crate) number: u64,
    pub(crate) config: &'a G::Config,
    pub(crate) inputs: &'a [PlayerInput<G::Input>],
    pub(crate) commands: &'a [PlayerCommand<G::Command>],
    pub(crate) joined: &'a [PlayerId],
    pub(crate) left: &'a [PlayerId],
    pub(crate) touches: &'a [Touch],
    pub(crate) events: Vec<G::Event>,
    pub(crate) failures: Vec<(PlayerId, CommandId, String)>,
    /// The deferred commands that are due, and those that this tick adds, each with its tick.
    pub(crate) due: &'a [G::Command],
    pub(crate) deferred: Vec<(u64, G::Command)>,
}

impl<'a, G: Playable + ?Sized> Tick<'a, G> {
    /// The tick of the state that is being edited.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The session's config.
    pub fn config(&self) -> &'a G::Config {
        self.config
    }

    /// An input for each player present, in order of player.
    pub fn inputs(&self) -> &'a [PlayerInput<G::Input>] {
        self.inputs
    }

    /// The commands to carry out, by player and then in the order sent.
    pub fn commands(&self) -> &'a [PlayerCommand<G::Command>] {
        self.commands
    }

    /// Who has an input for the first time. Those who start a session join in its first tick.
    pub fn joined(&self) -> &'a [PlayerId] {
        self.joined
    }

    /// Who had an input in the last tick and has none now.
    pub fn left(&self) -> &'a [PlayerId] {
        self.left
    }

    /// The touches that began or ended in the last step.
    pub fn touches(&self) -> &'a [Touch] {
        self.touches
    }

    /// Reports an event. When a rollback emits an equal one again, it counts as the same event, so leave out details
    /// that a small correction would change.
    pub fn emit(&mut self, event: G::Event) {
        self.events.push(event);
    }

    /// Tells a command's sender that it did nothing, once this tick is confirmed.
    pub fn fail(&mut self, command: &PlayerCommand<G::Command>, reason: impl Display) {
        self.failures.push((command.player, command.id, reason.to_string()));
    }
}

impl<'a, G: Game> Tick<'a, G> {
    /// Asks for something that must not be done on a guess, such as a change of level. The command is in
    /// [`deferred`](Self::deferred) this many `ticks` later, and at least one.
    ///
    /// No machine predicts that tick. So it runs once on each, and only if this one turned out as it has here. A client's
    /// world waits there for about a round trip. With half a second or more, a wrong guess is undone before anyone waits.
    pub fn defer(&mut self, ticks: u32, command: G::Command) {
        self.deferred.push((self.number.saturating_add(ticks.max(1).into()), command));
    }

    /// The commands that earlier ticks [deferred](Self::defer) to this one, in the order asked. If there are any, this tick
    /// is confirmed.
    pub fn deferred(&self) -> &'a [G::Command] {
        self.due
    }
}

/// What a player or a bot has to go on when choosing an input.
#[non_exhaustive]
pub struct View<'a, G: Playable + ?Sized> {
    /// Whose input is wanted.
    pub player: PlayerId,
    /// The tick that it is for.
    pub tick: u64,
    /// The world as predicted so far.
    pub world: &'a World,
    /// The game's state, as predicted so far.
    pub game: &'a G,
    /// The session's config.
    pub config: &'a G::Config,
}

impl<G: Playable + ?Sized> fmt::Debug for Tick<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tick")
            .field("number", &self.number)
            .field("joined", &self.joined)
            .field("left", &self.left)
            .finish_non_exhaustive()
    }
}

impl<G: Playable + ?Sized> fmt::Debug for View<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("player", &self.player)
            .field("tick", &self.tick)
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
