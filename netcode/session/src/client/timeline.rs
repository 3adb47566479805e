//! The confirmed state, the predicted ticks after it, and rolling those back.

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::log::Entry;
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::{Checkpoint, CommandId, GameState, PlayerId};
use lockjoint_sim::{Edit, Snapshot, World};

use super::event::EventStatus;
use super::forecast::Forecast;
use super::ledger::Ledger;

/// A tick that has run, and the state after it.
pub(super) struct Played {
    pub entry: Arc<Entry>,
    pub edits: Vec<Edit>,
    pub failures: Vec<(PlayerId, CommandId, String)>,
    pub kept_tick_rate: bool,
    pub world: Snapshot,
    pub game: Box<dyn Checkpoint>,
}

impl Played {
    /// A state that no tick here led to.
    fn given(world: &World, game: &dyn GameState) -> Self {
        let (edits, failures) = (Vec::new(), Vec::new());
        Self {
            entry: Arc::default(),
            edits,
            failures,
            kept_tick_rate: false,
            world: world.save(),
            game: game.checkpoint(),
        }
    }

    pub fn state(&self) -> State {
        State { world: self.world.clone(), game: self.game.save() }
    }
}

/// `world` and `runner` always stand after the last predicted tick.
pub(super) struct Timeline {
    pub world: World,
    pub runner: Runner,
    pub confirmed: Played,
    /// The state before that one, which a renderer starts from when nothing is predicted.
    previous: Option<Snapshot>,
    predicted: VecDeque<Played>,
    /// Whether it distrusts every prediction and checkpoint.
    is_sync_test: bool,
}

impl Timeline {
    pub fn new(world: World, runner: Runner, is_sync_test: bool) -> Self {
        let confirmed = Played::given(&world, &*runner.game);
        Self { world, runner, confirmed, previous: None, predicted: VecDeque::new(), is_sync_test }
    }

    /// Makes the world and the game, as they now stand, the confirmed state. Nothing may be predicted.
    pub fn adopt(&mut self) {
        (self.confirmed, self.previous) = (Played::given(&self.world, &*self.runner.game), None);
    }

    pub fn snapshot_at(&self, tick: u64) -> Option<&Snapshot> {
        let played = self.predicted.iter().rev().chain([&self.confirmed]).map(|played| &played.world);
        played.chain(&self.previous).find(|world| world.tick() == tick)
    }

    pub fn confirmed_tick(&self) -> u64 {
        self.confirmed.world.tick()
    }

    /// Takes the next entry of the log, and gives the number of ticks rolled back. If it was predicted, nothing runs.
    pub fn confirm(&mut self, entry: Arc<Entry>, ledger: &mut Ledger) -> Result<usize, Malformed> {
        self.previous = Some(self.confirmed.world.clone());
        if let Some(played) = self.predicted.pop_front_if(|played| played.entry == entry) {
            ledger.confirm(self.confirmed_tick());
            self.confirmed = played;
            return Ok(0);
        }
        let undone = self.roll_back(0, ledger);
        self.confirmed = self.play(entry, EventStatus::Confirmed, ledger)?;
        Ok(undone)
    }

    /// Rolls back from the first tick that would now be predicted otherwise, and gives the number of ticks.
    pub fn revise(&mut self, forecast: &Forecast, ledger: &mut Ledger) -> usize {
        let ticks = self.predicted.iter().zip(self.confirmed_tick()..);
        let kept = ticks.take_while(|(played, tick)| *played.entry == forecast.entry(*tick)).count();
        self.roll_back(if self.is_sync_test { 0 } else { kept }, ledger)
    }

    /// Whether the next tick must not be predicted.
    pub fn awaits_confirmation(&self) -> bool {
        self.runner.game.awaits_confirmation(self.world.tick())
    }

    pub fn predict_until(&mut self, tick: u64, forecast: &Forecast, ledger: &mut Ledger) -> Result<(), Malformed> {
        while self.world.tick() < tick && !self.awaits_confirmation() {
            let played = self.play(forecast.entry(self.world.tick()).into(), EventStatus::Predicted, ledger)?;
            self.predicted.push_back(played);
        }
        Ok(())
    }

    /// Undoes all but the first `kept` predicted ticks, and gives how many that was.
    pub fn roll_back(&mut self, kept: usize, ledger: &mut Ledger) -> usize {
        let undone = self.predicted.len() - kept;
        if undone > 0 {
            self.predicted.truncate(kept);
            let last = self.predicted.back().unwrap_or(&self.confirmed);
            self.world.restore(&last.world);
            if self.is_sync_test {
                self.runner
                    .game
                    .load(&last.game.save())
                    .unwrap_or_else(|why| panic!("the game cannot load what it saved: {why}"));
            } else {
                self.runner.game.restore(&*last.game);
            }
            ledger.undo(self.world.tick());
        }
        undone
    }

    fn play(&mut self, entry: Arc<Entry>, status: EventStatus, ledger: &mut Ledger) -> Result<Played, Malformed> {
        let tick = self.world.tick();
        let outcome = self.runner.play(&mut self.world, &entry)?;
        self.world.step();
        ledger.emit(tick, outcome.events, self.world.touches(), status);
        let (world, game) = (self.world.save(), self.runner.game.checkpoint());
        Ok(Played {
            entry,
            edits: outcome.edits,
            failures: outcome.failures,
            kept_tick_rate: outcome.kept_tick_rate,
            world,
            game,
        })
    }
}
