//! A client's world, and the second half of its frame: sending the inputs that are due, and predicting on.

use std::sync::Arc;

use lockjoint_recording::Recording;
use lockjoint_recording::internal::{Origin, SessionRecorder, Stopped};
use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::log::{Entry, Slot};
use lockjoint_rules::runner::{Runner, State};
use lockjoint_rules::time::{Micros, Pace, Position};
use lockjoint_rules::{AnyEvent, CommandId, PlayerId, Rules};
use lockjoint_sim::World;

use super::audit::{Audit, Verdicts};
use super::connection::{HostConnection, Stage};
use super::delay::Delay;
use super::event::{ClientEvent, CommandOutcome};
use super::forecast::Forecast;
use super::ledger::Ledger;
use super::search::Heritage;
use super::settings::{ClientSettings, Statistics};
use super::timeline::Timeline;
use crate::desync::Contents;
use crate::limits::MAX_TICK;
use crate::wire::{Lineage, Note, Roster, Welcome};

/// After a pause, inputs that are older than this are skipped. They would be late anyway.
pub(super) const MAX_INPUTS_AT_ONCE: u64 = 32;
/// An event that was rolled back can happen again, as the same event, until the log is this part of a second past it.
const EVENT_GRACE_ONE_IN: u64 = 4;

/// Chooses a player's input for a tick.
pub(super) type InputSource<'a> = dyn FnMut(&Runner, &World, PlayerId, u64) -> Arc<[u8]> + 'a;

/// Where a frame's results go.
pub(super) struct Output {
    pub ledger: Ledger,
    pub statistics: Statistics,
    pub recorder: SessionRecorder,
}

impl Output {
    pub fn tell(&mut self, event: ClientEvent<AnyEvent>) {
        self.ledger.news.push_back(event);
    }

    pub fn record(&mut self, write: impl FnOnce(&mut SessionRecorder) -> Result<(), Stopped>) {
        if write(&mut self.recorder).is_err() {
            self.tell(ClientEvent::RecordingFailed);
        }
    }
}

/// The ticks before a panic are its evidence, so the replay is finished.
impl Drop for Output {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.recorder.close();
        }
    }
}

/// How far the log has gone.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Course {
    Lobby,
    Started,
    /// It has ended, and another round follows.
    RoundOver,
    Over,
}

/// What outlasts a connection, until the round ends.
pub(super) struct Play {
    pub players: Vec<PlayerId>,
    pub pace: Pace,
    pub relayed: bool,
    pub forecast: Forecast,
    pub timeline: Timeline,
    pub audit: Audit,
    pub verdicts: Verdicts,
    pub delay: Delay,
    pub course: Course,
    pub lineage: Lineage,
    pub last_tick: u64,
    /// These two are the host's: whether it waits for inputs, and the largest state that it takes.
    pub waits: bool,
    pub snapshot_bytes: u64,
    pub roster: Roster,
    /// `None` unless the roster has a succession.
    pub heritage: Option<Heritage>,
}

impl Play {
    pub fn new(
        rules: &Arc<dyn Rules>,
        welcome: &Welcome,
        pace: Pace,
        start: Contents,
        settings: &ClientSettings,
    ) -> Result<Self, Malformed> {
        let world = settings.world_from(&start.state.world);
        Ok(Self {
            players: welcome.players.clone(),
            pace,
            relayed: welcome.relayed,
            forecast: Forecast::default(),
            timeline: Timeline::new(world, Runner::open(rules, &start.state.game, &start.config)?, settings.sync_test),
            audit: Audit::new(start.state, pace, welcome.relayed),
            verdicts: Verdicts::default(),
            delay: Delay::new(pace),
            course: Course::Lobby,
            lineage: welcome.lineage.clone(),
            waits: welcome.waits,
            snapshot_bytes: welcome.snapshot_bytes,
            roster: Roster::default(),
            heritage: None,
            last_tick: welcome.last_tick.unwrap_or(MAX_TICK).min(MAX_TICK),
        })
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.course, Course::RoundOver | Course::Over)
    }

    pub fn start_recording(&self, recording: Recording, recorder: &mut SessionRecorder) -> Result<(), Stopped> {
        let origin = Origin::client(self.lineage.first, &self.players, self.pace, &self.timeline.runner);
        recorder.start(recording, origin, &self.timeline.confirmed.state())?;
        self.lineage.handovers.iter().try_for_each(|&(tick, session)| recorder.record_handover(tick, session))
    }

    /// Goes back to the confirmed state, and expects nothing that was predicted to happen again.
    pub fn stop_predicting(&mut self, out: &mut Output) {
        self.timeline.roll_back(0, &mut out.ledger);
        out.ledger.cancel_undone(u64::MAX);
    }

    /// Ends all that the round has left open: its guesses, its touches and its commands.
    pub fn give_way(&mut self, out: &mut Output) {
        self.stop_predicting(out);
        out.ledger.jump_to(&World::new());
        // A client that has not read the log to its end cannot know what became of them.
        for id in self.forecast.passed_over(CommandId(u64::MAX)).into_iter().filter(|_| self.has_ended()) {
            out.tell(ClientEvent::Command { id, outcome: CommandOutcome::Vetoed("the round ended first".into()) });
        }
    }

    /// Cancels the events that were rolled back, once it is too late for a correction to have only moved them.
    pub fn cancel_stale_events(&self, out: &mut Output) {
        out.ledger
            .cancel_undone(self.timeline.confirmed_tick().saturating_sub(self.pace.ticks(1) / EVENT_GRACE_ONE_IN));
    }

    /// Takes another machine's state as the confirmed one, and plays `entries` on from it. Nothing may be predicted.
    pub fn install(&mut self, state: State, entries: Vec<Arc<Entry>>, out: &mut Output) -> Result<(), Malformed> {
        let Timeline { world, runner, .. } = &mut self.timeline;
        runner.game.load(&state.game)?;
        world.restore(&state.world);
        self.audit = Audit::new(state, self.pace, self.relayed);
        for entry in entries {
            let edits = runner.play_again(world, &entry, self.relayed)?;
            // The host has had its checks of these ticks.
            self.audit.push(entry, runner.state(world), &edits);
        }
        self.timeline.adopt();
        out.ledger.jump_to(&self.timeline.world);
        Ok(())
    }

    /// Starts a connection's log from `snapshot`, or else from the confirmed state.
    pub fn restart(
        &mut self,
        connection: &mut HostConnection,
        welcome: &Welcome,
        snapshot: Option<Contents>,
        out: &mut Output,
    ) -> Result<(), Malformed> {
        self.timeline.roll_back(0, &mut out.ledger);
        self.audit.drop_dispute();
        for &(tick, session) in welcome.lineage.handovers.iter().filter(|it| !self.lineage.handovers.contains(it)) {
            out.record(|recorder| recorder.record_handover(tick, session));
        }
        self.lineage.clone_from(&welcome.lineage);
        // A successor plays on in a round that had ended, until its program calls `next_round`.
        if self.course == Course::RoundOver {
            self.course = Course::Started;
        }
        if let Some(Contents { state, epilogue, .. }) = snapshot {
            out.ledger.cancel_undone(u64::MAX);
            self.check_old_state(epilogue, out)?;
            self.install(state.clone(), Vec::new(), out)?;
            out.record(|recorder| recorder.record_reconnect(&state));
            self.heritage = None;
        }
        self.verdicts
            .differed
            .into_iter()
            .for_each(|(verdict, _)| connection.wire.write_note(&Note::Differed(verdict)));
        (connection.stage, connection.host_expects) = (Stage::CatchingUp, self.timeline.confirmed_tick());
        self.forecast.restart(connection.host_expects, connection.last_command);
        Ok(())
    }

    pub fn read_clock(&mut self, connection: &mut HostConnection, now: Micros) -> Option<Position> {
        let clock = connection.clock.read(now, self.timeline.confirmed_tick());
        self.delay.absorb(connection.clock.take_leap());
        clock
    }

    /// Inputs follow the clock even while the window is full, so that a stall does not make them late as well. Says
    /// whether any was sent.
    pub fn advance(
        &mut self,
        connection: &mut HostConnection,
        now: Micros,
        settings: &ClientSettings,
        input: &mut InputSource<'_>,
        out: &mut Output,
    ) -> Result<bool, Malformed> {
        if self.waits {
            return Ok(self.send_delayed_inputs(connection, settings, input));
        }
        let confirmed = self.timeline.confirmed_tick();
        let (Some(next), Some(clock)) = (connection.next_input, self.read_clock(connection, now)) else {
            return Ok(false);
        };
        let delay = clock.due() - self.delay.apply(now, clock, settings).due();
        let due = clock.due().min(self.last_tick);
        let limit = confirmed + u64::from(settings.window);
        // A host that has paused would later have to play out whatever is sent now, so a second is all that it gets.
        let end = due.min(limit + delay + self.pace.ticks(1));
        let first = next.max(confirmed).max(end.saturating_sub(MAX_INPUTS_AT_ONCE));
        let shown = |inputs: u64| inputs.saturating_sub(delay).min(limit);

        for tick in first..end {
            self.timeline.predict_until(shown(tick), &self.forecast, &mut out.ledger)?;
            self.delay.observe(due - confirmed, settings);
            self.send_inputs(connection, tick, input);
        }
        connection.next_input = Some(next.max(end));
        self.timeline.predict_until(shown(due), &self.forecast, &mut out.ledger)?;
        let stalls = connection.count_stalls(due, delay, self.timeline.world.tick());
        out.statistics.stalls += if self.timeline.awaits_confirmation() { 0 } else { stalls };
        out.statistics.input_delay = out.statistics.input_delay.max(self.delay.target(settings));
        Ok(first < end && !self.players.is_empty())
    }

    /// Commands travel with an input, so a client that is leaving sends one more for those that have not gone.
    pub fn send_last_commands(&mut self, connection: &mut HostConnection) {
        if let Some(tick) = connection.next_input.filter(|_| self.forecast.has_unsent_commands()) {
            self.send_idle_inputs(connection, tick);
        }
    }

    pub fn send_idle_inputs(&mut self, connection: &mut HostConnection, tick: u64) {
        self.send_inputs(connection, tick, &mut |runner, _, _, _| runner.rules.idle_input().into());
    }

    pub fn send_inputs(&mut self, connection: &mut HostConnection, tick: u64, input: &mut InputSource<'_>) {
        if self.players.is_empty() {
            return;
        }
        let Timeline { world, runner, .. } = &self.timeline;
        let slot = |&player: &PlayerId| Slot { player, filled_in: false, input: input(runner, world, player, tick) };
        let slots = self.players.iter().map(slot).collect();
        if std::mem::replace(&mut connection.host_expects, tick + 1) != tick {
            connection.wire.write_note(&Note::SkipTo(tick));
        }
        connection.first_input.get_or_insert(tick);
        connection.wire.write_entry(&self.forecast.add_inputs(tick, slots));
    }
}
