//! A client's world, and the second half of its frame: sending the inputs that are due, and predicting on.

use lockjoint_sim::World;

use super::audit::{Audit, Hearing};
use super::delay::Delay;
use super::event::ClientEvent;
use super::forecast::Forecast;
use super::ledger::Ledger;
use super::line::Line;
use super::settings::{ClientSettings, Statistics};
use super::timeline::Timeline;
use crate::bytes::Malformed;
use crate::desync::Contents;
use crate::game::{Game, View};
use crate::limits::MAX_TICK;
use crate::log::Slot;
use crate::player::PlayerId;
use crate::replay::{Origin, Recorder, ReplayError, Tape};
use crate::rules::{Rules, read_game};
use crate::storable::write_input;
use crate::time::{Micros, Pace};
use crate::wire::{Note, Welcome};

/// After a pause, inputs that are older than this are skipped. They would be late anyway.
const MAX_INPUTS_AT_ONCE: u64 = 32;

/// Where a frame's results go.
pub(super) struct Outlets<E> {
    pub ledger: Ledger<E>,
    pub statistics: Statistics,
    pub tape: Tape,
}

impl<E> Outlets<E> {
    pub fn tell(&mut self, event: ClientEvent<E>) {
        self.ledger.news.push_back(event);
    }

    pub fn record(&mut self, write: impl FnOnce(&mut Recorder) -> Result<(), ReplayError>) {
        if self.tape.write(write).is_err() {
            self.tell(ClientEvent::RecordingFailed);
        }
    }
}

/// The ticks before a panic are its evidence, so the replay is finished.
impl<E> Drop for Outlets<E> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.tape.close();
        }
    }
}

/// What outlasts a connection.
pub(super) struct Play<G: Game> {
    pub players: Vec<PlayerId>,
    pub pace: Pace,
    pub relayed: bool,
    pub forecast: Forecast,
    pub timeline: Timeline<G>,
    pub audit: Audit,
    pub hearing: Hearing,
    pub delay: Delay,
    pub has_started: bool,
    pub has_ended: bool,
    session: u64,
    last_tick: u64,
}

impl<G: Game> Play<G> {
    pub fn new(welcome: &Welcome, pace: Pace, start: Contents, settings: &ClientSettings) -> Result<Self, Malformed> {
        let mut world = World::from(&start.state.world);
        world.set_simd(settings.simd);
        #[cfg(feature = "parallel")]
        world.set_parallel(settings.parallel);
        Ok(Self {
            players: welcome.players.clone(),
            pace,
            relayed: welcome.relayed,
            forecast: Forecast::default(),
            timeline: Timeline::new(world, Rules::read(&start.state.game, &start.config)?),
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
        Origin::client::<G>(self.session, &self.players, self.pace, &self.timeline.rules.config)
    }

    /// Goes back to the confirmed state, and expects nothing that was predicted to happen again.
    pub fn stop_predicting(&mut self, out: &mut Outlets<G::Event>) {
        self.timeline.roll_back(0, &mut out.ledger);
        out.ledger.cancel_undone();
    }

    /// Starts a connection's log from `snapshot`, or else from the confirmed state.
    pub fn restart(
        &mut self,
        line: &mut Line,
        snapshot: Option<Contents>,
        out: &mut Outlets<G::Event>,
    ) -> Result<(), Malformed> {
        self.stop_predicting(out);
        self.audit.drop_dispute();
        if let Some(Contents { state, epilogue, .. }) = snapshot {
            self.check_old_state(epilogue, out)?;
            self.timeline.skip_faults();
            self.timeline.rules.game = read_game(&state.game)?;
            self.timeline.world.restore(&state.world);
            self.timeline.adopt();
            out.record(|recorder| recorder.record_reconnect(&state));
            self.audit = Audit::new(state, self.pace, self.relayed);
        }
        self.hearing.differed.into_iter().for_each(|(verdict, _)| line.connection.write_note(&Note::Differed(verdict)));
        (line.is_loaded, line.host_expects) = (true, self.timeline.confirmed_tick());
        self.forecast.restart(line.host_expects, line.last_command);
        Ok(())
    }

    /// Inputs follow the clock even while the window is full, so that a stall does not make them late as well. Says
    /// whether any was sent.
    pub fn advance(
        &mut self,
        line: &mut Line,
        now: Micros,
        settings: &ClientSettings,
        mut input: impl FnMut(&View<'_, G>) -> G::Input,
        out: &mut Outlets<G::Event>,
    ) -> Result<bool, Malformed> {
        let confirmed = self.timeline.confirmed_tick();
        let (Some(next), Some(clock)) = (line.next_input, line.clock.read(now, confirmed)) else { return Ok(false) };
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
            self.send_inputs(line, tick, &mut input);
        }
        line.next_input = Some(next.max(end));
        self.timeline.predict_until(shown(due), &self.forecast, &mut out.ledger)?;
        out.statistics.stalls += line.count_stalls(due, delay, self.timeline.world.tick());
        out.statistics.input_delay = out.statistics.input_delay.max(self.delay.target(settings));
        Ok(first < end && !self.players.is_empty())
    }

    /// Commands travel with an input, so a client that is leaving sends one more for those that have not gone.
    pub fn send_last_commands(&mut self, line: &mut Line) {
        if let Some(tick) = line.next_input.filter(|_| self.forecast.has_unsent_commands()) {
            self.send_inputs(line, tick, &mut |_| G::Input::default());
        }
    }

    fn send_inputs(&mut self, line: &mut Line, tick: u64, input: &mut impl FnMut(&View<'_, G>) -> G::Input) {
        if self.players.is_empty() {
            return;
        }
        let Timeline { world, rules, .. } = &self.timeline;
        let slot = |&player: &PlayerId| {
            let chosen = input(&View { player, tick, world, game: &rules.game, config: &rules.config });
            Slot { player, filled_in: false, input: write_input::<G>(&chosen).into() }
        };
        let slots = self.players.iter().map(slot).collect();
        if std::mem::replace(&mut line.host_expects, tick + 1) != tick {
            line.connection.write_note(&Note::SkipTo(tick));
        }
        line.first_input.get_or_insert(tick);
        line.connection.write_entry(&self.forecast.add_inputs(tick, slots));
    }
}
