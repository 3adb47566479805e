//! What a game implements, and what it sees of a tick.

use std::fmt::{self, Display};

use lockjoint_sim::{Touch, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::player::{CommandId, PlayerCommand, PlayerId, PlayerInput};

/// A game's rules. The implementing type is the game's own state, which is saved, rolled back and hashed with the world.
///
/// The state and [`tick`](Self::tick) must be the same on every machine: no floats, clocks or `HashMap` order, and
/// nothing that matters left out of `Serialize`.
///
/// The state, config, input and command are stored with `postcard`, which cannot read `#[serde(tag)]`, `untagged`,
/// `flatten` or `skip_serializing_if`. A host or client for such a game is refused with
/// [`Error::Unstorable`](crate::Error::Unstorable), even if no value holds that part yet. A state or an input that
/// is found not to read back only in play causes a panic with the same words.
pub trait Game: Clone + Serialize + DeserializeOwned + Send + 'static {
    /// Names the game. A host turns away clients of another, and a replay says which it is of.
    const ID: &'static str;
    /// Raise it whenever the same inputs would give another result, or a stored type changes.
    const RULES_VERSION: u32 = 1;

    /// What a player holds down in one tick: at most 256 bytes, and best a few. The default means "nothing".
    type Input: Clone + Default + Serialize + DeserializeOwned + Send;
    /// Something that a player does once, and that must not be lost. `()` if there is none.
    type Command: Serialize + DeserializeOwned + Send;
    /// What the host chooses for the whole session. It is sent once and never rolled back.
    type Config: Serialize + DeserializeOwned + Send;
    /// What a tick tells the rest of the program, for sounds and effects. Events never leave the machine.
    type Event: Clone + PartialEq + Send;

    /// Plays one tick by editing `world`. The session steps the world afterwards, so do not step or restore it here.
    /// A tick runs again whenever it is rolled back. A session keeps its tick rate: a change to it is undone before the
    /// step, and told by a `TickRateKept` event.
    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>);

    /// Stands in for a missing input, given the player's last. Clear one-off actions here, or they will repeat.
    fn guess(last: &Self::Input) -> Self::Input {
        last.clone()
    }

    /// Judges a command on the state before its tick. A reason keeps it from running, and is given to its sender. This
    /// runs on a simulating host alone, but under a relay on every client, where it must be as repeatable as a tick.
    fn veto(&self, world: &World, config: &Self::Config, player: PlayerId, command: &Self::Command) -> Option<String> {
        let _ = (world, config, player, command);
        None
    }
}

/// What happens in one tick. The lists outlive the borrow of `self`, so a game can emit events while it walks them.
pub struct Tick<'a, G: Game> {
    pub(crate) number: u64,
    pub(crate) config: &'a G::Config,
    pub(crate) inputs: &'a [PlayerInput<G::Input>],
    pub(crate) commands: &'a [PlayerCommand<G::Command>],
    pub(crate) joined: &'a [PlayerId],
    pub(crate) left: &'a [PlayerId],
    pub(crate) touches: &'a [Touch],
    pub(crate) events: Vec<G::Event>,
    pub(crate) failures: Vec<(PlayerId, CommandId, String)>,
}

impl<'a, G: Game> Tick<'a, G> {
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

/// What a player or a bot has to go on when choosing an input.
#[non_exhaustive]
pub struct View<'a, G: Game> {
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

impl<G: Game> fmt::Debug for Tick<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tick")
            .field("number", &self.number)
            .field("joined", &self.joined)
            .field("left", &self.left)
            .finish_non_exhaustive()
    }
}

impl<G: Game> fmt::Debug for View<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("player", &self.player)
            .field("tick", &self.tick)
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
