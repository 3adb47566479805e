//! A host that plays the log itself. It is the authority: it vetoes commands, adds edits, and its state is right.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_recording::internal::{Origin, SessionRecorder};
use lockjoint_recording::{Recording, ReplayError};
use lockjoint_rules::bytes::{Malformed, decode, encode};
use lockjoint_rules::log::{Check, Entry, Item};
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::time::Pace;
use lockjoint_rules::{Game, GameState, Playable, Rules, rules_of, storable};
use lockjoint_sim::{Edit, World};

use super::event::{EditId, HostEvent};
use super::hub::{Hub, Phase};
use super::role::Authority;
use super::{Host, HostSettings};
use crate::desync::{Archive, StateTransfer};
use crate::error::{Error, invalid, valid};
use crate::limits::MAX_EDIT_BYTES;
use crate::tail::Verdict;
use crate::wire::{Identity, Lineage, Offer};

struct QueuedEdit {
    id: EditId,
    edit: Edit,
    bytes: usize,
}

pub(super) struct Simulation {
    world: World,
    pub runner: Runner,
    archive: Archive,
    /// The last checkpoint, once a joiner has needed it, so that many joiners cost one encoding.
    transfer: Option<StateTransfer>,
    edits: VecDeque<QueuedEdit>,
    edits_queued: u64,
    recorder: SessionRecorder,
}

impl Simulation {
    pub fn new(mut world: World, runner: Runner, mut archive: Archive) -> Self {
        world.take_edits();
        archive.become_witness();
        archive.agreed = world.tick();
        let (edits, recorder) = (VecDeque::new(), SessionRecorder::default());
        Self { world, runner, archive, transfer: None, edits, edits_queued: 0, recorder }
    }

    /// For a new round.
    pub fn restart(&mut self, mut world: World, runner: Runner, pace: Pace) {
        world.take_edits();
        (self.archive, self.transfer) = (Archive::new(runner.state(&world), pace, true), None);
        (self.world, self.runner) = (world, runner);
        self.edits.clear();
    }

    fn log_edits(&mut self, entry: &mut Entry) -> Vec<EditId> {
        let (mut room, mut ids) = (MAX_EDIT_BYTES, Vec::new());
        while let Some(queued) = self.edits.pop_front_if(|queued| queued.bytes <= room) {
            room -= queued.bytes;
            ids.push(queued.id);
            entry.items.push(Item::Edit(queued.edit));
        }
        ids
    }
}

/// The ticks before a panic are its evidence, so the replay is finished.
impl Drop for Simulation {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.recorder.close();
        }
    }
}

fn sets_other_tick_rate(edit: &Edit, tick_rate: u32) -> bool {
    match edit {
        Edit::Settings(settings) => settings.tick_rate != tick_rate,
        Edit::Batch(edits) => edits.iter().any(|edit| sets_other_tick_rate(edit, tick_rate)),
        _ => false,
    }
}

impl Simulation {
    pub fn fix_tick(&mut self, hub: &mut Hub) {
        let mut entry = hub.draft(|command| self.runner.veto(&self.world, command));
        let edits = self.log_edits(&mut entry);
        self.play(hub, entry.into(), edits).expect("inputs and commands were read when they arrived");
    }

    /// Plays the next tick and publishes it. An error changes nothing.
    pub fn play(&mut self, hub: &mut Hub, sent: Arc<Entry>, edits: Vec<EditId>) -> Result<(), Malformed> {
        // Only a relay's entries have yet to be screened, and those come before this host's own.
        let is_relays = hub.relayed && matches!(hub.phase, Phase::Gathering);
        let entry = if is_relays { self.runner.screen(&self.world, &sent, |_, _| {}).into() } else { sent.clone() };
        let (tick, outcome) = (hub.tick(), self.runner.play(&mut self.world, &entry)?);
        self.world.step();
        let game = self.runner.game.checkpoint();
        game.audit(tick + 1, (tick + 1).is_multiple_of(Check::interval(hub.pace)));

        let state = State { world: self.world.save(), game: game.save() };
        if self.recorder.record(&entry, &outcome.edits, &state).is_err() {
            hub.events.push_back(HostEvent::RecordingFailed);
        }
        hub.publish(sent.clone());
        self.archive.agreed = tick + 1;
        if let Some(check) = self.archive.push(sent, &state) {
            hub.publish_verdict(Verdict::certain(check));
            self.transfer = None;
        }
        let results = edits.into_iter().zip(outcome.logged);
        hub.events.extend(results.map(|(edit, result)| HostEvent::Edited { edit, result }));
        hub.events.extend(outcome.events.into_iter().map(|event| HostEvent::Game { tick, event }));
        hub.events.extend(outcome.kept_tick_rate.then_some(HostEvent::TickRateKept { tick }));
        Ok(())
    }

    pub fn hear_checks(&mut self, hub: &mut Hub) {
        for (id, check) in std::mem::take(&mut hub.checks) {
            if let Some(is_right) = self.archive.history.agrees(&check) {
                hub.judge(id, &check, is_right);
            }
        }
    }

    pub fn serve(&mut self, hub: &mut Hub) {
        hub.resume_recent();
        if !hub.waiting().is_empty() {
            hub.hand_out(Some(
                self.transfer.get_or_insert_with(|| self.archive.state_for(None, &mut self.runner, hub.relayed)),
            ));
        }
        // One a frame, since each simulates up to half a second again.
        if let Some((purpose, dispute)) = hub.disputes().first() {
            hub.answer(*purpose, Some(self.archive.state_for(Some(dispute), &mut self.runner, hub.relayed)));
        }
        hub.release(false);
    }

    pub fn note_handover(&mut self, hub: &mut Hub) {
        if let Some(&(tick, session)) = hub.lineage.handovers.last()
            && self.recorder.record_handover(tick, session).is_err()
        {
            hub.events.push_back(HostEvent::RecordingFailed);
        }
    }

    pub fn finish(&mut self, hub: &mut Hub) {
        if let Some(check) = self.archive.history.issue(1) {
            hub.publish_verdict(Verdict::certain(check));
        }
        if self.recorder.close().is_err() {
            hub.events.push_back(HostEvent::RecordingFailed);
        }
    }
}

impl<G: Game> Host<G> {
    /// A session that will start from `world` and `game`, and keep to the tick rate that the world has now.
    ///
    /// # Errors
    ///
    /// A setting is out of range, one of the game's types [cannot be stored](Error::Unstorable), or the system gives no
    /// random numbers.
    pub fn new(world: World, game: G, config: G::Config, settings: HostSettings) -> Result<Self, Error> {
        // The host starts from the same bytes as its clients, so a field that is not stored cannot set it apart.
        let (game, config) = storable::write_start(&game, &config)?;
        Self::simulating(rules_of::<G>(), (world, &game, &config), settings)
    }
}

impl Host<dyn GameState> {
    /// As [`new`](Self::new), for rules that are a value. The `start` is a world, and the bytes of a state and a config.
    ///
    /// # Errors
    ///
    /// A setting is out of range, the rules cannot read the start, or the system gives no random numbers.
    pub fn with_rules(
        rules: Arc<dyn Rules>,
        start: (World, &[u8], &[u8]),
        settings: HostSettings,
    ) -> Result<Self, Error> {
        Self::simulating(rules, start, settings)
    }
}

/// What only a host that simulates can do.
impl<G: Playable + ?Sized> Host<G> {
    fn simulating(
        rules: Arc<dyn Rules>,
        (world, game, config): (World, &[u8], &[u8]),
        settings: HostSettings,
    ) -> Result<Self, Error> {
        let runner = Runner::open(&rules, game, config).map_err(invalid)?;
        let mut hub = Hub::new(settings, Some(rules.clone()))?;
        let offer = Offer { tick: world.tick(), tick_rate: world.settings().tick_rate };
        hub.open(Identity::of(&*rules), offer).map_err(invalid)?;
        let archive = Archive::new(runner.state(&world), hub.pace, true);
        let simulation = Simulation::new(world, runner, archive);
        Ok(Self::of(hub, Authority::Simulation(simulation.into())))
    }

    pub(super) fn simulation(&self) -> &Simulation {
        let Authority::Simulation(simulation) = &self.authority else { unreachable!("only a relay has none") };
        simulation
    }

    fn simulation_mut(&mut self) -> &mut Simulation {
        let Authority::Simulation(simulation) = &mut self.authority else { unreachable!("only a relay has none") };
        simulation
    }

    /// Like [`handle_time`](Self::handle_time), and calls `after_tick` on each confirmed state. Edits that it queues go
    /// into the next tick.
    pub fn handle_time_with(&mut self, now: Duration, after_tick: impl FnMut(&mut Self)) {
        self.run_frame(now, after_tick);
    }

    /// Puts an edit of up to 16 MiB in the next tick, where it applies before the game runs. [`HostEvent::Edited`]
    /// says what came of it.
    ///
    /// # Errors
    ///
    /// The session has ended, or the edit is too large, holds a value that cannot be sent, or changes the tick rate.
    pub fn queue_edit(&mut self, edit: Edit) -> Result<EditId, Error> {
        if self.hub.has_ended() {
            return Err(Error::NotRunning);
        }
        let sent = encode(&edit);
        // With the most that the log adds around it.
        let bytes = sent.len() + 8;
        valid(bytes <= MAX_EDIT_BYTES, "an edit must be under 16 MiB")?;
        // The host applies what its clients will read.
        let edit = decode(&sent, "the edit holds a value that cannot be sent").map_err(invalid)?;
        valid(!sets_other_tick_rate(&edit, self.hub.pace.0), "`tick_rate` cannot change during a session")?;
        let simulation = self.simulation_mut();
        simulation.edits_queued += 1;
        let id = EditId(simulation.edits_queued);
        simulation.edits.push_back(QueuedEdit { id, edit, bytes });
        Ok(id)
    }

    /// Records from the present state on. A recording that is under way is finished first. A panic that unwinds
    /// past the host finishes it too. Dropping the host in any other way leaves a replay that reads as cut short.
    ///
    /// # Errors
    ///
    /// The recording that was under way had failed, or the start of this one cannot be written.
    pub fn record(&mut self, recording: Recording) -> Result<(), ReplayError> {
        let (Lineage { first, handovers, .. }, pace) = (self.hub.lineage.clone(), self.hub.pace);
        let Simulation { world, runner, recorder, .. } = self.simulation_mut();
        recorder.finish()?;
        let origin = Origin::host(first, pace, runner);
        let started = recorder.start(recording, origin, &runner.state(world));
        let marked =
            started.and_then(|()| handovers.iter().try_for_each(|&(tick, id)| recorder.record_handover(tick, id)));
        marked.or_else(|_| recorder.finish())
    }

    /// Finishes the recording, unless the end of the session already has, and gives any error that stopped it.
    pub fn finish_recording(&mut self) -> Result<(), ReplayError> {
        self.simulation_mut().recorder.finish()
    }

    /// The confirmed world.
    pub fn world(&self) -> &World {
        &self.simulation().world
    }

    /// The game's confirmed state.
    pub fn game(&self) -> &G {
        self.simulation().runner.show::<G>().0
    }
}
