//! Rules in another language. They call out to [`Callbacks`], and their state is keyed values that Lockjoint owns. So rollback,
//! hashing and diffs need nothing of the game, and games in different languages can share a session.
//!
//! The state and the config are [`Values`]. An input is up to 256 bytes, of which none means "nothing", and a command is bytes too.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use lockjoint_netcode::{AnyEvent, Checkpoint, Description, GameId, GameState, Malformed, Part, PlayerId, Rules, Tick};
use lockjoint_rules::bytes::{Reader, decode, encode};
use lockjoint_sim::{Fx, ObjectId, Vec3, World};
use serde::{Deserialize, Serialize};

use crate::mode::Start;

/// One value of a game's state. There are no floats.
// Stored files hold each variant's position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number in fixed point.
    Number(Fx),
    /// Three of those.
    Vector(Vec3),
    /// Text.
    Text(String),
    /// An object.
    Id(ObjectId),
    /// Anything else.
    Bytes(Vec<u8>),
}

/// Values by key, in the order of the keys' bytes. A clone shares them until either is changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(Arc<BTreeMap<String, Value>>);

impl Values {
    /// The value under a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Adds or replaces one.
    pub fn set(&mut self, key: &str, value: Value) {
        if self.get(key) != Some(&value) {
            Arc::make_mut(&mut self.0).insert(key.into(), value);
        }
    }

    /// Removes one, and says whether it was there.
    pub fn remove(&mut self, key: &str) -> bool {
        self.0.contains_key(key) && Arc::make_mut(&mut self.0).remove(key).is_some()
    }

    /// All of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// As a state or a config is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(&*self.0)
    }
}

/// What the rules emit, for a sound or a spark. An equal one that a rollback emits again is the same effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    /// What happened.
    pub name: String,
    /// Any detail.
    pub value: Option<Value>,
}

/// The game's code. It is called only within calls to the [`Driver`](crate::Driver), on the caller's thread.
///
/// A machine may hold several states at once, so all that a tick remembers belongs in the state that it is given.
pub trait Callbacks: Send + Sync + 'static {
    /// As [`Game::tick`](lockjoint_netcode::Game::tick).
    fn tick(&self, world: &mut World, state: &mut Values, tick: &mut KeyedTick<'_, '_>);

    /// As [`Game::guess`](lockjoint_netcode::Game::guess).
    fn guess(&self, last: &[u8]) -> Vec<u8> {
        last.into()
    }

    /// As [`Game::veto`](lockjoint_netcode::Game::veto).
    fn veto(&self, world: &World, game: KeyedGame<'_>, player: PlayerId, command: &[u8]) -> Option<String> {
        let _ = (world, game, player, command);
        None
    }
}

/// A running game, to read.
#[derive(Clone, Copy, Debug)]
pub struct KeyedGame<'a> {
    /// Its state.
    pub state: &'a Values,
    /// What the host chose for the whole session.
    pub config: &'a Values,
}

impl<'a> KeyedGame<'a> {
    /// That of a state from [`Driver::game`](crate::Driver::game) or a `View`, if its rules are from [`rules`].
    pub fn of(state: &'a dyn GameState) -> Option<Self> {
        (state.wrapped().unwrap_or(state) as &dyn Any).downcast_ref().map(Running::game)
    }
}

/// What happens in one tick.
pub struct KeyedTick<'a, 't> {
    /// Its number, inputs, commands, touches, and who joined and left.
    pub tick: &'a mut Tick<'t, dyn GameState>,
    /// What the host chose for the whole session.
    pub config: &'a Values,
    /// As [`Tick::deferred`].
    pub deferred: &'a [Vec<u8>],
    waiting: &'a mut Vec<(u64, Vec<u8>)>,
}

impl KeyedTick<'_, '_> {
    /// Reports an effect. The driver's event holds it as an [`Effect`].
    pub fn emit(&mut self, name: impl Into<String>, value: Option<Value>) {
        self.tick.emit(AnyEvent::new(Effect { name: name.into(), value }));
    }

    /// As [`Tick::defer`].
    pub fn defer(&mut self, ticks: u32, command: Vec<u8>) {
        self.waiting.push((self.tick.number().saturating_add(ticks.max(1).into()), command));
    }
}

/// The rules of the game with this name and version.
pub fn rules(id: GameId, callbacks: Arc<dyn Callbacks>) -> Arc<dyn Rules> {
    Arc::new(Keyed { id, callbacks })
}

/// What a session of such rules starts from.
pub fn start(world: World, state: &Values, config: &Values) -> Start {
    Start { world, state: state.to_bytes(), config: config.to_bytes() }
}

struct Keyed {
    id: GameId,
    callbacks: Arc<dyn Callbacks>,
}

/// Its bytes are laid out as those of a game in Rust: the values, and then any deferred commands with their ticks.
#[derive(Clone)]
struct Stored {
    values: Values,
    deferred: Vec<(u64, Vec<u8>)>,
}

impl Stored {
    fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let (mut reader, unreadable) = (Reader(bytes), Malformed("the game's state is not keyed values"));
        let values = Values(Arc::new(reader.value().map_err(|_| unreadable)?));
        let deferred = if reader.0.is_empty() { Vec::new() } else { decode(reader.0, unreadable.0)? };
        Some(Self { values, deferred }).filter(|stored| stored.save() == bytes).ok_or(unreadable)
    }
}

impl Checkpoint for Stored {
    fn save(&self) -> Vec<u8> {
        let mut bytes = self.values.to_bytes();
        if !self.deferred.is_empty() {
            bytes.extend(encode(&self.deferred));
        }
        bytes
    }
}

impl Rules for Keyed {
    fn id(&self) -> GameId {
        self.id.clone()
    }

    fn open(&self, state: &[u8], config: &[u8]) -> Result<Box<dyn GameState>, Malformed> {
        let config = Values(Arc::new(decode(config, "the game's config is not keyed values")?));
        Ok(Box::new(Running { stored: Stored::read(state)?, config, callbacks: self.callbacks.clone() }))
    }

    fn idle_input(&self) -> Vec<u8> {
        Vec::new()
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        self.callbacks.guess(last)
    }

    fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        let mut description = Description::default();
        self.describe(part, bytes, &mut description);
        description.to_json(part, bytes)
    }

    fn describe(&self, part: Part, bytes: &[u8], description: &mut Description) {
        if matches!(part, Part::State | Part::Config)
            && let Ok(stored) = Stored::read(bytes)
        {
            description.add(part, &*stored.values.0);
        }
    }
}

struct Running {
    stored: Stored,
    config: Values,
    callbacks: Arc<dyn Callbacks>,
}

impl Running {
    fn game(&self) -> KeyedGame<'_> {
        KeyedGame { state: &self.stored.values, config: &self.config }
    }
}

impl GameState for Running {
    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, dyn GameState>) -> Result<(), Malformed> {
        let Stored { values, deferred: waiting } = &mut self.stored;
        let due = Vec::from_iter(waiting.extract_if(.., |(at, _)| *at <= tick.number()).map(|(_, command)| command));
        self.callbacks.tick(world, values, &mut KeyedTick { tick, config: &self.config, deferred: &due, waiting });
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        self.stored.save()
    }

    fn load(&mut self, state: &[u8]) -> Result<(), Malformed> {
        Stored::read(state).map(|stored| self.stored = stored)
    }

    fn veto(&self, world: &World, player: PlayerId, command: &[u8]) -> Option<String> {
        self.callbacks.veto(world, self.game(), player, command)
    }

    fn awaits_confirmation(&self, tick: u64) -> bool {
        self.stored.deferred.iter().any(|(due, _)| *due <= tick)
    }

    fn checkpoint(&self) -> Box<dyn Checkpoint> {
        Box::new(self.stored.clone())
    }

    fn restore(&mut self, checkpoint: &dyn Checkpoint) {
        self.stored.clone_from((checkpoint as &dyn Any).downcast_ref().expect("a state is given its own checkpoints"));
    }
}
