//! A host that plays the log itself. It is the authority: it vetoes commands, adds edits, and its state is right.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_recording::internal::{Origin, SessionRecorder};
use lockjoint_recording::{Recording, ReplayError};
use lockjoint_rules::bytes::{decode, encode};
use lockjoint_rules::log::{Check, Entry, Item};
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::{Game, GameState, Playable, Rules, rules_of, storable};
use lockjoint_sim::{Edit, World};

use super::event::{EditId, HostEvent};
use super::hub::Hub;
use super::role::Authority;
use super::verdict::Verdict;
use super::{Host, HostSettings};
use crate::desync::{Archive, StateTransfer};
use crate::error::{Error, invalid, valid};
use crate::limits::MAX_EDIT_BYTES;
use crate::wire::{Identity, Offer};

struct QueuedEdit {
    id: EditId,
    edit: Edit,
    bytes: usize,
}

pub(super) struct Simulation {
    world: World,
    runner: Runner,
    archive: Archive,
    /// The last checkpoint, once a joiner has needed it, so that many joiners cost one encoding.
    transfer: Option<StateTransfer>,
    edits: VecDeque<QueuedEdit>,
    edits_queued: u64,
    recorder: SessionRecorder,
}

impl Simulation {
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
        let (tick, mut entry) = (hub.tick(), hub.draft(|command| self.runner.veto(&self.world, command)));
        let edits = self.log_edits(&mut entry);
        let outcome =
            self.runner.play(&mut self.world, &entry).expect("inputs and commands were read when they arrived");
        self.world.step();
        let game = self.runner.game.checkpoint();
        game.audit(tick + 1, (tick + 1).is_multiple_of(Check::interval(hub.pace)));

        let (entry, state) = (Arc::new(entry), State { world: self.world.save(), game: game.save() });
        if self.recorder.record(&entry, &outcome.edits, &state).is_err() {
            hub.events.push_back(HostEvent::RecordingFailed);
        }
        hub.publish(entry.clone());
        self.archive.agreed = tick + 1;
        if let Some(check) = self.archive.push(entry, &state) {
            hub.publish_verdict(Verdict::certain(check));
            self.transfer = None;
        }
        let results = edits.into_iter().zip(outcome.logged);
        hub.events.extend(results.map(|(edit, result)| HostEvent::Edited { edit, result }));
        hub.events.extend(outcome.events.into_iter().map(|event| HostEvent::Game { tick, event }));
        hub.events.extend(outcome.kept_tick_rate.then_some(HostEvent::TickRateKept { tick }));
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
                self.transfer.get_or_insert_with(|| self.archive.testify(None, &mut self.runner, false)),
            ));
        }
        // One a frame, since each simulates up to half a second again.
        if let Some((purpose, dispute)) = hub.disputes().first() {
            hub.answer(*purpose, Some(self.archive.testify(Some(dispute), &mut self.runner, false)));
        }
        hub.release(false);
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
        (mut world, game, config): (World, &[u8], &[u8]),
        settings: HostSettings,
    ) -> Result<Self, Error> {
        let runner = Runner::open(&rules, game, config).map_err(invalid)?;
        world.take_edits();
        let mut hub = Hub::new(settings, Some(rules.clone()))?;
        let offer = Offer { tick: world.tick(), tick_rate: world.settings().tick_rate };
        hub.open(Identity::of(&*rules), offer).map_err(invalid)?;
        let simulation = Simulation {
            archive: Archive::new(runner.state(&world), hub.pace, true),
            world,
            runner,
            transfer: None,
            edits: VecDeque::new(),
            edits_queued: 0,
            recorder: SessionRecorder::default(),
        };
        Ok(Self::of(hub, Authority::Simulation(simulation.into())))
    }

    fn simulation(&self) -> &Simulation {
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
        let (session, pace) = (self.hub.session, self.hub.pace);
        let Simulation { world, runner, recorder, .. } = self.simulation_mut();
        recorder.finish()?;
        let origin = Origin::host(session, pace, runner);
        recorder.start(recording, origin, &runner.state(world)).or_else(|_| recorder.finish())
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
