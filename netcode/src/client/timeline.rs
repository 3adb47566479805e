//! The confirmed state, the predicted ticks after it, and rolling those back.

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_sim::{Edit, Fx, ObjectId, Property, Snapshot, Vec3, World};

use super::event::EventStatus;
use super::forecast::Forecast;
use super::ledger::Ledger;
use crate::bytes::{Malformed, encode};
use crate::game::Game;
use crate::log::Entry;
use crate::player::{CommandId, PlayerId};
use crate::rules::{Rules, State};

/// A tick that has run, and the state after it.
pub(super) struct Played<G> {
    pub entry: Arc<Entry>,
    pub edits: Vec<Edit>,
    pub failures: Vec<(PlayerId, CommandId, String)>,
    pub kept_tick_rate: bool,
    pub world: Snapshot,
    pub game: G,
}

impl<G: Game> Played<G> {
    /// A state that no tick here led to.
    fn given(world: &World, game: &G) -> Self {
        let (edits, failures) = (Vec::new(), Vec::new());
        Self { entry: Arc::default(), edits, failures, kept_tick_rate: false, world: world.save(), game: game.clone() }
    }

    pub fn state(&self) -> State {
        State { world: self.world.clone(), game: encode(&self.game) }
    }
}

/// One least bit added to an object's `velocity.x` on this machine alone, to exercise desync detection.
#[derive(Clone, Copy)]
pub(crate) struct Fault {
    pub tick: u64,
    pub object: ObjectId,
    /// Whether it applied when its tick last ran.
    pub planted: bool,
}

/// `world` and `rules` always stand after the last predicted tick.
pub(super) struct Timeline<G: Game> {
    pub world: World,
    pub rules: Rules<G>,
    pub confirmed: Played<G>,
    /// The state before that one, which a renderer starts from when nothing is predicted.
    previous: Option<Snapshot>,
    predicted: VecDeque<Played<G>>,
    pub faults: Vec<Fault>,
}

impl<G: Game> Timeline<G> {
    pub fn new(world: World, rules: Rules<G>) -> Self {
        let confirmed = Played::given(&world, &rules.game);
        Self { world, rules, confirmed, previous: None, predicted: VecDeque::new(), faults: Vec::new() }
    }

    /// Makes the world and the game, as they now stand, the confirmed state. Nothing may be predicted.
    pub fn adopt(&mut self) {
        (self.confirmed, self.previous) = (Played::given(&self.world, &self.rules.game), None);
    }

    /// The ticks after the confirmed one may be jumped over, and with them any fault that was only predicted.
    pub fn skip_faults(&mut self) {
        let confirmed = self.confirmed_tick();
        self.faults.iter_mut().for_each(|fault| fault.planted &= fault.tick < confirmed);
    }

    pub fn snapshot_at(&self, tick: u64) -> Option<&Snapshot> {
        let played = self.predicted.iter().rev().chain([&self.confirmed]).map(|played| &played.world);
        played.chain(&self.previous).find(|world| world.tick() == tick)
    }

    pub fn confirmed_tick(&self) -> u64 {
        self.confirmed.world.tick()
    }

    /// Takes the next entry of the log, and gives the number of ticks rolled back. If it was predicted, nothing runs.
    pub fn confirm(&mut self, entry: Arc<Entry>, ledger: &mut Ledger<G::Event>) -> Result<usize, Malformed> {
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
    pub fn revise(&mut self, forecast: &Forecast, ledger: &mut Ledger<G::Event>) -> usize {
        let ticks = self.predicted.iter().zip(self.confirmed_tick()..);
        let kept = ticks.take_while(|(played, tick)| *played.entry == forecast.entry(*tick)).count();
        self.roll_back(kept, ledger)
    }

    pub fn predict_until(
        &mut self,
        tick: u64,
        forecast: &Forecast,
        ledger: &mut Ledger<G::Event>,
    ) -> Result<(), Malformed> {
        while self.world.tick() < tick {
            let played = self.play(forecast.entry(self.world.tick()).into(), EventStatus::Predicted, ledger)?;
            self.predicted.push_back(played);
        }
        Ok(())
    }

    /// Undoes all but the first `kept` predicted ticks, and gives how many that was.
    pub fn roll_back(&mut self, kept: usize, ledger: &mut Ledger<G::Event>) -> usize {
        let undone = self.predicted.len() - kept;
        if undone > 0 {
            self.predicted.truncate(kept);
            let last = self.predicted.back().unwrap_or(&self.confirmed);
            self.world.restore(&last.world);
            self.rules.game.clone_from(&last.game);
            ledger.undo(self.world.tick());
        }
        undone
    }

    fn play(
        &mut self,
        entry: Arc<Entry>,
        status: EventStatus,
        ledger: &mut Ledger<G::Event>,
    ) -> Result<Played<G>, Malformed> {
        let tick = self.world.tick();
        let mut outcome = self.rules.play(&mut self.world, &entry)?;
        for fault in self.faults.iter_mut().filter(|fault| fault.tick == tick) {
            let edit = nudge(&mut self.world, fault.object);
            fault.planted = edit.is_some();
            outcome.edits.extend(edit);
        }
        self.world.step();
        ledger.emit(tick, outcome.events, status);
        let (world, game) = (self.world.save(), self.rules.game.clone());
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

fn nudge(world: &mut World, object: ObjectId) -> Option<Edit> {
    let velocity = world.object(object)?.velocity() + Vec3::new(Fx::from_bits(1), Fx::ZERO, Fx::ZERO);
    let edit = Edit::Set(object, Property::Velocity(velocity));
    (world.apply(&edit).is_ok() && world.object(object)?.velocity() == velocity).then_some(edit)
}
