//! What a game written in Rust implements.

use lockjoint_sim::World;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::player::PlayerId;
use crate::tick::Tick;

/// A game's rules. The implementing type is the game's own state, which is saved, rolled back and hashed with the world.
///
/// The state and [`tick`](Self::tick) must be the same on every machine: no floats, clocks or `HashMap` order, and
/// nothing that matters left out of `Serialize`.
///
/// The state, config, input and command are stored with `postcard`, which cannot read `#[serde(tag)]`, `untagged`,
/// `flatten` or `skip_serializing_if`. A host or client for such a game is refused with
/// `Error::Unstorable`, even if no value holds that part yet. A state or an input that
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
