//! Opening a replay, and rebuilding the states that it recorded.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use lockjoint_sim::{Edit, SIMULATION_VERSION, World};

use super::chunk::{MAGIC, Source};
use super::cursor::{Cursor, Piece, Summary};
use super::error::ReplayError;
use super::header::{Header, Level};
use super::logic::{Logic, other_types};
use super::record::Record;
use crate::bytes::Malformed;
use crate::game::Game;
use crate::log::hash_bytes;
use crate::rules::{Rules, State};

/// How the next state is made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Stored,
    Edits,
    Logic,
}

/// A replay that is open for reading. It holds its starting state and one chunk in memory, however long it is.
pub struct Replay {
    pub(super) source: Source,
    pub(super) header: Header,
    pub(super) summary: Summary,
    /// A cursor on the first keyframe.
    pub(super) start: Cursor,
    pub(super) logic: Option<Box<dyn Logic>>,
    pub(super) world: World,
    /// Where `world` stands. `None` after a failure, or after work that left it elsewhere.
    pub(super) cursor: Option<Cursor>,
    /// The last state that was read from the file.
    pub(super) stored: State,
}

impl Replay {
    /// Whether `bytes` begin as a replay does. Eight are enough.
    pub fn is_replay(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::new(File::open(path)?)
    }

    /// Opens bytes in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, ReplayError> {
        Self::new(io::Cursor::new(bytes))
    }

    /// Opens a replay at its first tick. One that is cut or damaged later on opens, and gives what comes before.
    pub fn new(source: impl Read + Seek + Send + 'static) -> Result<Self, ReplayError> {
        let mut source = Source::new(Box::new(source))?;
        let (header, stored, start) = Cursor::open(&mut source)?;
        let summary = start.clone().scan(&mut source, |_| {})?;
        let (world, cursor) = (World::from(&stored.world), Some(start.clone()));
        Ok(Self { source, header, summary, start, logic: None, world, cursor, stored })
    }

    /// What the replay says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its extent.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The world at the present tick.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether playing may use SIMD, as it does by default. The bits are the same either way.
    pub fn set_simd(&mut self, simd: bool) {
        self.world.set_simd(simd);
    }

    /// Supplies the game's code. [`verify`](Self::verify) then re-runs its logic from the inputs, a replay of inputs
    /// alone can be played, and divergences name fields of the game's state.
    pub fn attach_game<G: Game>(&mut self) -> Result<(), ReplayError> {
        let game = self.header.game.as_ref().filter(|game| game.id == G::ID);
        let recorded = game.ok_or(ReplayError::OtherGame { expected: G::ID })?.rules_version;
        if recorded != G::RULES_VERSION {
            return Err(ReplayError::OtherRules { recorded, current: G::RULES_VERSION });
        }
        self.logic = Some(Box::new(Rules::<G>::read(&self.stored.game, &self.header.config).map_err(other_types)?));
        self.cursor = None;
        Ok(())
    }

    /// Every tick from the start, without simulating any. It ends after its first error.
    pub fn records(&mut self) -> impl Iterator<Item = Result<Record, ReplayError>> {
        let mut cursor = Some(self.start.clone());
        std::iter::from_fn(move || {
            let record = cursor.as_mut()?.next_record(&mut self.source);
            cursor.take_if(|_| record.is_err());
            record.transpose()
        })
    }

    /// Goes to the state at `tick`, from the keyframe before it. Each tick on the way is held to its recorded hash.
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        self.cursor = None;
        self.cursor = Some(self.reach(tick, self.usual_method())?);
        Ok(())
    }

    /// Plays one tick and gives its record, or `None` at the end.
    pub fn step(&mut self) -> Result<Option<Record>, ReplayError> {
        let method = self.usual_method();
        let mut cursor = self.cursor.take().map_or_else(|| self.reach(self.world.tick(), method), Ok)?;
        let record = cursor.next_record(&mut self.source)?;
        if let Some(record) = &record {
            self.play(record, method)?;
        }
        self.cursor = Some(cursor);
        Ok(record)
    }

    /// The way that is surest to give what was recorded.
    pub(super) fn usual_method(&self) -> Method {
        match self.header.level {
            Level::Full => Method::Stored,
            Level::Edits => Method::Edits,
            Level::Inputs => Method::Logic,
        }
    }

    pub(super) fn require_same_simulation(&self) -> Result<(), ReplayError> {
        match self.header.simulation_version {
            SIMULATION_VERSION => Ok(()),
            recorded => Err(ReplayError::OtherSimulation { recorded, current: SIMULATION_VERSION }),
        }
    }

    /// A cursor on the last keyframe at or before `tick`, or else on the first.
    pub(super) fn keyframe_before(&mut self, tick: u64) -> Result<Cursor, ReplayError> {
        let mut found = self.start.clone();
        self.start.clone().scan(&mut self.source, |keyframe| {
            if keyframe.tick <= tick {
                found = keyframe.clone();
            }
        })?;
        Ok(found)
    }

    /// Puts the world and the game at the keyframe that `cursor` is on.
    pub(super) fn load(&mut self, cursor: &mut Cursor) -> Result<(), ReplayError> {
        let Some(Piece::Keyframe(state)) = cursor.next(&mut self.source)? else {
            return Err(cursor.damaged(Malformed("the file changed while it was open")));
        };
        self.world.restore(&state.world);
        self.stored = state;
        self.logic.as_mut().map_or(Ok(()), |logic| logic.load(&self.stored.game))
    }

    pub(super) fn reach(&mut self, tick: u64, method: Method) -> Result<Cursor, ReplayError> {
        let Summary { first_tick: first, last_tick: last, .. } = self.summary;
        let missing = || ReplayError::NoSuchTick { tick, first, last };
        if !(first..=last).contains(&tick) {
            return Err(missing());
        }
        let mut cursor = self.keyframe_before(tick)?;
        self.load(&mut cursor)?;
        while cursor.tick < tick {
            let record = cursor.next_record(&mut self.source)?.ok_or_else(missing)?;
            self.play(&record, method)?;
        }
        Ok(cursor)
    }

    fn play(&mut self, record: &Record, method: Method) -> Result<(), ReplayError> {
        if method == Method::Stored {
            self.follow_stored(record)?;
            self.world.restore(&self.stored.world);
            return Ok(());
        }
        self.edit(record, method)?;
        self.world.step();
        let logic = self.logic.as_ref().filter(|_| method == Method::Logic);
        if self.world.hash() != record.after.world
            || logic.is_some_and(|logic| hash_bytes(&logic.save()) != record.after.game)
        {
            self.require_same_simulation()?;
            return Err(ReplayError::NotReproduced { tick: record.tick });
        }
        Ok(())
    }

    /// Moves `stored` past `record`, if the replay stores every state.
    pub(super) fn follow_stored(&mut self, record: &Record) -> Result<(), ReplayError> {
        let damaged = |Malformed(why)| ReplayError::Damaged { whole_until: Some(record.tick), why };
        if let Some(state) = record.stored_state(&self.stored).map_err(damaged)? {
            if state.hashes() != record.after && self.require_same_simulation().is_ok() {
                return Err(damaged(Malformed("a stored state does not have its recorded hash")));
            }
            self.stored = state;
        }
        Ok(())
    }

    /// Plays a tick up to its step, and gives the edits that applied.
    pub(super) fn edit(&mut self, record: &Record, method: Method) -> Result<Vec<Edit>, ReplayError> {
        match (method, &mut self.logic, record.edits()) {
            (Method::Logic, Some(logic), _) => logic.run(&mut self.world, &record.entry),
            (Method::Stored | Method::Edits, _, Some(edits)) => {
                Ok(edits.iter().filter(|edit| self.world.apply(edit).is_ok()).cloned().collect())
            }
            _ => Err(ReplayError::NeedsGame {}),
        }
    }
}
