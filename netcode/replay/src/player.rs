//! Rebuilding the states that a replay recorded.

use std::sync::Arc;

use lockjoint_rules::log::hash_bytes;
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::{AnyEvent, Description, Malformed, Part, Rules};
use lockjoint_sim::{Edit, Snapshot, World};

use super::chunk::Flaw;
use super::cursor::{Cursor, Piece, ReplayFile};
use super::error::ReplayError;
use super::fields::{FieldChange, field_changes};
use super::header::Level;
use super::index::{Index, Mark};
use super::record::Record;

/// How the next state is made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Stored,
    Edits,
    Logic,
}

impl Method {
    /// The way that is surest to give what was recorded.
    pub fn usual(level: Level) -> Self {
        match level {
            Level::Full => Self::Stored,
            Level::Edits => Self::Edits,
            Level::Inputs => Self::Logic,
        }
    }
}

/// What it takes to make a [`Player`], on any thread.
#[derive(Clone)]
pub(crate) struct PlayerSetup {
    pub file: Arc<ReplayFile>,
    pub description: Arc<Description>,
    pub game: Option<Arc<dyn Rules>>,
    pub simd: bool,
}

impl PlayerSetup {
    pub fn logic(&self) -> Result<Option<Runner>, ReplayError> {
        let open =
            |rules| Runner::open(rules, &self.file.start.state.game, &self.file.header.config).map_err(other_types);
        self.game.as_ref().map(open).transpose()
    }

    pub fn world(&self, state: &Snapshot) -> World {
        let mut world = World::from(state);
        world.set_simd(self.simd);
        world
    }

    pub fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        self.description.to_json(part, bytes).or_else(|| self.game.as_ref()?.to_json(part, bytes))
    }

    pub fn field_changes(&self, states: [&[u8]; 2]) -> Vec<FieldChange> {
        field_changes(states.map(|state| (state, self.to_json(Part::State, state))))
    }

    /// A player on the starting state.
    pub fn player(&self, method: Method) -> Result<Player, ReplayError> {
        let mut cursor = Cursor::new(&self.file, self.file.beginning());
        let stored = cursor.next_state()?.state;
        let world = self.world(&stored.world);
        Ok(Player { cursor, method, world, logic: self.logic()?, stored, events: Vec::new(), is_lost: false })
    }

    /// One that re-runs the game's logic if there is any, and otherwise applies the recorded edits.
    pub fn simulator(&self) -> Result<Player, ReplayError> {
        self.player(if self.game.is_some() { Method::Logic } else { Method::Edits })
    }
}

pub(crate) struct Player {
    pub cursor: Cursor,
    method: Method,
    pub world: World,
    pub logic: Option<Runner>,
    /// The last state that was read from the file.
    pub stored: State,
    /// What the game emitted in the last tick that its logic ran.
    pub events: Vec<AnyEvent>,
    /// Set while a tick is under way. After a failure the world no longer stands where the cursor does.
    is_lost: bool,
}

impl Player {
    pub fn jump(&mut self, mark: Mark) -> Result<(), ReplayError> {
        (self.cursor, self.is_lost) = (Cursor::new(&self.cursor.file, mark.place), true);
        let keyframe = self.cursor.next_state()?;
        self.load(keyframe.state)?;
        self.is_lost = false;
        Ok(())
    }

    pub fn load(&mut self, state: State) -> Result<(), ReplayError> {
        self.world.restore(&state.world);
        self.stored = state;
        self.logic.as_mut().map_or(Ok(()), |logic| logic.game.load(&self.stored.game).map_err(other_types))
    }

    /// Plays on from here if that is nearer than the keyframe before `tick`.
    pub fn seek(&mut self, index: &Index, tick: u64) -> Result<(), ReplayError> {
        index.require_tick(tick)?;
        let mark = index.mark_before(tick);
        if self.is_lost || self.cursor.tick() > tick || self.cursor.place.offset <= mark.place.offset {
            self.jump(mark)?;
        }
        while self.cursor.tick() < tick && self.step(index)?.is_some() {}
        Ok(())
    }

    pub fn step(&mut self, index: &Index) -> Result<Option<Record>, ReplayError> {
        if self.is_lost {
            self.seek(index, self.world.tick())?;
        }
        self.is_lost = true;
        let record = loop {
            match self.cursor.next()? {
                Some(Piece::Tick(record)) => break Some(record),
                Some(Piece::Resync(_, keyframe)) => self.load(keyframe.state)?,
                Some(Piece::Keyframe(_) | Piece::HostChecks(_)) => {}
                None => break None,
            }
        };
        record.iter().try_for_each(|record| self.play(record))?;
        self.is_lost = false;
        Ok(record)
    }

    fn play(&mut self, record: &Record) -> Result<(), ReplayError> {
        if self.method == Method::Stored {
            self.follow_stored(record)?;
            self.world.restore(&self.stored.world);
            return Ok(());
        }
        self.edit(record)?;
        self.world.step();
        if self.world.hash() != record.after.world
            || self.method == Method::Logic && hash_bytes(&self.latest_game().1) != record.after.game
        {
            self.cursor.file.require_same_simulation()?;
            return Err(ReplayError::NotReproduced { tick: record.tick });
        }
        Ok(())
    }

    /// The game's state at the present tick, if its logic is being run or the replay stores it.
    pub fn game(&self) -> Option<Vec<u8>> {
        Some(self.latest_game()).filter(|(tick, _)| *tick == self.world.tick()).map(|(_, game)| game)
    }

    /// The game, if its logic is being run.
    pub fn running(&self) -> Option<&Runner> {
        self.logic.as_ref().filter(|_| self.method == Method::Logic)
    }

    pub fn latest_game(&self) -> (u64, Vec<u8>) {
        match self.running() {
            Some(logic) => (self.world.tick(), logic.game.save()),
            None => (self.cursor.game.tick, self.cursor.game.bytes.clone()),
        }
    }

    /// Moves `stored` past `record`, if the replay stores every state.
    pub fn follow_stored(&mut self, record: &Record) -> Result<(), ReplayError> {
        let located = |flaw: Flaw| flaw.after(Some(record.tick));
        if let Some(state) = record.stored_state(&self.stored).map_err(located)? {
            if state.hashes() != record.after && self.cursor.file.require_same_simulation().is_ok() {
                return Err(located(Flaw::Damaged("a stored state does not have its recorded hash")));
            }
            self.stored = state;
        }
        Ok(())
    }

    /// Plays a tick up to its step, and gives the edits that applied.
    pub fn edit(&mut self, record: &Record) -> Result<Vec<Edit>, ReplayError> {
        match (self.method, &mut self.logic, record.edits()) {
            (Method::Logic, Some(logic), _) => {
                let outcome = logic.play(&mut self.world, &record.entry).map_err(other_types)?;
                self.events = outcome.events;
                Ok(outcome.edits)
            }
            (Method::Stored | Method::Edits, _, Some(edits)) => {
                Ok(edits.iter().filter(|edit| self.world.apply(edit).is_ok()).cloned().collect())
            }
            _ => Err(ReplayError::NeedsGame {}),
        }
    }
}

pub(crate) fn other_types(Malformed(why): Malformed) -> ReplayError {
    ReplayError::OtherTypes { why }
}
