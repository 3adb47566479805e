//! A client's world, and the second half of its frame: sending the inputs that are due, and predicting on.

use std::sync::Arc;

use lockjoint_recording::internal::{Origin, SessionRecorder, Stopped};
use lockjoint_rules::bytes::Malformed;
use lockjoint_rules::log::Slot;
use lockjoint_rules::runner::Runner;
use lockjoint_rules::time::{Micros, Pace};
use lockjoint_rules::{AnyEvent, PlayerId, Rules};
use lockjoint_sim::World;

use super::audit::{Audit, Hearing};
use super::connection::HostConnection;
use super::delay::Delay;
use super::event::ClientEvent;
use super::forecast::Forecast;
use super::ledger::Ledger;
use super::settings::{ClientSettings, Statistics};
use super::timeline::Timeline;
use crate::desync::Contents;
use crate::limits::MAX_TICK;
use crate::wire::{Note, Welcome};

/// After a pause, inputs that are older than this are skipped. They would be late anyway.
const MAX_INPUTS_AT_ONCE: u64 = 32;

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

/// What outlasts a connection.
pub(super) struct Play {
    pub players: Vec<PlayerId>,
    pub pace: Pace,
    pub relayed: bool,
    pub forecast: Forecast,
    pub timeline: Timeline,
    pub audit: Audit,
    pub hearing: Hearing,
    pub delay: Delay,
    pub has_started: bool,
    pub has_ended: bool,
    session: u64,
    last_tick: u64,
}

impl Play {
    pub fn new(
        rules: &Arc<dyn Rules>,
        welcome: &Welcome,
        pace: Pace,
        start: Contents,
        settings: &ClientSettings,
    ) -> Result<Self, Malformed> {
        let mut world = World::from(&start.state.world);
        world.set_simd(settings.simd);
        #[cfg(feature = "parallel")]
        world.set_parallel(settings.parallel);
        Ok(Self {
            players: welcome.players.clone(),
            pace,
            relayed: welcome.relayed,
            forecast: Forecast::default(),
            timeline: Timeline::new(world, Runner::open(rules, &start.state.game, &start.config)?),
            audit: Audit::new(start.state, pace, welcome.relayed),
            hearing: Hearing::default(),
            delay: Delay::new(pace),
            has_started: false,
            has_ended: false,
            session: welcome.session,
            last_tick: welcome.last_tick.unwrap_or(MAX_TICK).min(MAX_TICK),
        })
    }

    pub fn origin(&self) -> Origin {
        Origin::client(self.session, &self.players, self.pace, &self.timeline.runner)
    }

    /// Goes back to the confirmed state, and expects nothing that was predicted to happen again.
    pub fn stop_predicting(&mut self, out: &mut Output) {
        self.timeline.roll_back(0, &mut out.ledger);
        out.ledger.cancel_undone();
    }

    /// Starts a connection's log from `snapshot`, or else from the confirmed state.
    pub fn restart(
        &mut self,
        connection: &mut HostConnection,
        snapshot: Option<Contents>,
        out: &mut Output,
    ) -> Result<(), Malformed> {
        self.stop_predicting(out);
        self.audit.drop_dispute();
        if let Some(Contents { state, epilogue, .. }) = snapshot {
            self.check_old_state(epilogue, out)?;
            self.timeline.runner.game.load(&state.game)?;
            self.timeline.world.restore(&state.world);
            self.timeline.adopt();
            out.record(|recorder| recorder.record_reconnect(&state));
            self.audit = Audit::new(state, self.pace, self.relayed);
        }
        self.hearing.differed.into_iter().for_each(|(verdict, _)| connection.wire.write_note(&Note::Differed(verdict)));
        (connection.is_loaded, connection.host_expects) = (true, self.timeline.confirmed_tick());
        self.forecast.restart(connection.host_expects, connection.last_command);
        Ok(())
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
        let confirmed = self.timeline.confirmed_tick();
        let (Some(next), Some(clock)) = (connection.next_input, connection.clock.read(now, confirmed)) else {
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
        out.statistics.stalls += connection.count_stalls(due, delay, self.timeline.world.tick());
        out.statistics.input_delay = out.statistics.input_delay.max(self.delay.target(settings));
        Ok(first < end && !self.players.is_empty())
    }

    /// Commands travel with an input, so a client that is leaving sends one more for those that have not gone.
    pub fn send_last_commands(&mut self, connection: &mut HostConnection) {
        if let Some(tick) = connection.next_input.filter(|_| self.forecast.has_unsent_commands()) {
            self.send_inputs(connection, tick, &mut |runner, _, _, _| runner.rules.idle_input().into());
        }
    }

    fn send_inputs(&mut self, connection: &mut HostConnection, tick: u64, input: &mut InputSource<'_>) {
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
