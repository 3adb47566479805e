//! A machine's recent past: a state at each check and the log between them, from which any state can be had again.

use std::collections::VecDeque;
use std::sync::Arc;

use lockjoint_rules::log::{Check, Dispute, Entry, History};
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::time::Pace;
use lockjoint_sim::{Edit, World};

use super::transfer::StateTransfer;

/// A witness can answer for 5 s.
const WITNESS_CHECKPOINTS: usize = 10;
/// A minute's worth are kept while no verdict comes, or a repair is on its way.
const MAX_CHECKPOINTS: usize = 120;

#[derive(Clone)]
pub(crate) struct Archive {
    pub history: History,
    /// The newest state that is known to be right.
    pub agreed: u64,
    interval: u64,
    kept: usize,
    checkpoints: VecDeque<State>,
    /// From the first checkpoint on.
    entries: VecDeque<Arc<Entry>>,
}

impl Archive {
    /// One that is no `witness` keeps only what its own repair needs.
    pub fn new(state: State, pace: Pace, witness: bool) -> Self {
        let tick = state.world.tick();
        Self {
            history: History::new(tick),
            agreed: tick,
            interval: Check::interval(pace),
            kept: if witness { WITNESS_CHECKPOINTS } else { 1 },
            checkpoints: VecDeque::from([state]),
            entries: VecDeque::new(),
        }
    }

    pub fn become_witness(&mut self) {
        self.kept = WITNESS_CHECKPOINTS;
    }

    /// Adds a tick and the state after it, and gives the check that is due, if any.
    pub fn push(&mut self, entry: Arc<Entry>, state: &State) -> Option<Check> {
        self.history.push(state.hashes());
        self.entries.push_back(entry);
        if state.world.tick().is_multiple_of(self.interval) {
            self.checkpoints.push_back(state.clone());
        }
        while self.checkpoints.len() > self.kept
            && (self.checkpoints[1].world.tick() <= self.agreed || self.checkpoints.len() > MAX_CHECKPOINTS)
        {
            self.entries.drain(..(self.checkpoints[1].world.tick() - self.first_tick()) as usize);
            self.checkpoints.pop_front();
        }
        self.history.issue(self.interval)
    }

    fn first_tick(&self) -> u64 {
        self.checkpoints[0].world.tick()
    }

    fn checkpoint_by(&self, tick: u64) -> Option<&State> {
        self.checkpoints.iter().rfind(|state| state.world.tick() <= tick)
    }

    /// The newest checkpoint that is known to be right.
    pub fn checkpoint(&self) -> &State {
        self.checkpoint_by(self.agreed).unwrap_or(&self.checkpoints[0])
    }

    /// The log from `tick` to the present, if it is all here.
    pub fn entries_from(&self, tick: u64) -> Option<impl Iterator<Item = &Arc<Entry>>> {
        let skipped = usize::try_from(tick.checked_sub(self.first_tick())?).ok()?;
        (skipped <= self.entries.len()).then(|| self.entries.range(skipped..))
    }

    /// The first state that `dispute` has wrong, or failing that the checkpoint. `runner` is left as it was.
    pub fn state_for(&self, dispute: Option<&Dispute>, runner: &mut Runner, relayed: bool) -> StateTransfer {
        let (present, config) = (runner.game.checkpoint(), runner.config.clone());
        let tick = dispute.and_then(|dispute| self.history.first_difference(dispute));
        let rebuilt = tick.and_then(|tick| self.rebuild(tick, runner, relayed));
        runner.game.restore(&*present);
        match rebuilt {
            Some((state, edits)) => StateTransfer::new(&state, &config, Some(&edits)),
            None => StateTransfer::new(self.checkpoint(), &config, None),
        }
    }

    /// The state at `tick` and the edits just before it. `None` if it is too old, or does not come out as it did.
    fn rebuild(&self, tick: u64, runner: &mut Runner, relayed: bool) -> Option<(State, Vec<Edit>)> {
        let start = self.checkpoint_by(tick - 1)?;
        let (mut world, mut edits) = (World::from(&start.world), Vec::new());
        runner.game.load(&start.game).ok()?;
        for entry in self.entries_from(world.tick())?.take((tick - world.tick()) as usize) {
            edits = runner.play_again(&mut world, entry, relayed).ok()?;
        }
        let (state, mut again) = (runner.state(&world), History::new(tick - 1));
        again.push(state.hashes());
        self.history.agrees(&again.issue(1)?)?.then_some((state, edits))
    }
}
