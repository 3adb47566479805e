//! A seated client's frame: read the log, correct the prediction, then send the inputs that are due and predict on.

use lockjoint_sim::{Settings, Snapshot, World};

use super::clock::Clock;
use super::event::{ClientEvent, CommandOutcome};
use super::forecast::Forecast;
use super::ledger::Ledger;
use super::settings::{ClientSettings, Statistics};
use super::timeline::Timeline;
use crate::bytes::{Malformed, encode, require};
use crate::game::{Game, View};
use crate::limits::MAX_TICK;
use crate::log::{Check, Entry, History};
use crate::player::PlayerId;
use crate::replay::{Origin, Recorder, ReplayError, Tape};
use crate::rules::Rules;
use crate::time::{Micros, Pace};
use crate::wire::{Connection, Frame, Note, Side, Welcome};

/// After a pause, inputs that are older than this are skipped. They would be late anyway.
const MAX_INPUTS_AT_ONCE: u64 = 32;

/// Where a frame's results go.
pub(super) struct Outlets<E> {
    pub ledger: Ledger<E>,
    pub statistics: Statistics,
    pub tape: Tape,
}

impl<E> Outlets<E> {
    pub fn record(&mut self, write: impl FnOnce(&mut Recorder) -> Result<(), ReplayError>) {
        if self.tape.write(write).is_err() {
            self.ledger.news.push_back(ClientEvent::RecordingFailed);
        }
    }
}

pub(super) struct Play<G: Game> {
    pub player: PlayerId,
    pub pace: Pace,
    pub connection: Connection,
    pub clock: Clock,
    pub forecast: Forecast,
    pub timeline: Timeline<G>,
    session: u64,
    last_tick: u64,
    check_interval: u64,
    history: History,
    agrees: bool,
    /// The tick of the next input. `None` until the log has this player in it.
    next_input: Option<u64>,
    /// The tick that the host will take the next input to be for.
    host_expects: u64,
    /// The clock's last tick, and where the world stood then.
    was_due: Option<u64>,
    shown_tick: u64,
}

impl<G: Game> Play<G> {
    pub fn new(welcome: &Welcome, settings: &ClientSettings) -> Result<Self, Malformed> {
        let start = Snapshot::from_bytes(&welcome.world).map_err(|_| Malformed("the starting world is unreadable"))?;
        let (tick, pace, mut world) = (start.tick(), Pace(welcome.tick_rate), World::from(&start));
        let mut paced = Settings::default();
        paced.tick_rate = pace.0;
        require(tick < MAX_TICK && World::with_settings(paced).is_ok(), "the tick or the tick rate is out of range")?;
        world.set_simd(settings.simd);
        #[cfg(feature = "parallel")]
        world.set_parallel(settings.parallel);
        Ok(Self {
            player: welcome.player,
            pace,
            connection: Connection::new(Side::Client, welcome.session, welcome.player, settings.packet_bytes),
            clock: Clock::new(pace),
            forecast: Forecast::new(welcome.player, tick),
            timeline: Timeline::new(world, Rules::read(&welcome.game, &welcome.config)?),
            session: welcome.session,
            last_tick: welcome.last_tick.unwrap_or(MAX_TICK),
            check_interval: welcome.check_interval.into(),
            history: History::new(tick),
            agrees: true,
            next_input: None,
            host_expects: tick,
            was_due: None,
            shown_tick: tick,
        })
    }

    pub fn origin(&self) -> Origin {
        Origin::client::<G>(self.session, &[self.player], self.pace, &self.timeline.rules.config)
    }

    /// Confirms what has arrived and predicts again up to where the world stood. Says whether the log has ended.
    pub fn catch_up(&mut self, out: &mut Outlets<G::Event>) -> Result<bool, Malformed> {
        let (head, mut undone, mut heard) = (self.timeline.world.tick(), 0, false);
        while let Some(frame) = self.connection.read()? {
            heard = true;
            match frame {
                Frame::Entry(entry) => undone += self.confirm(entry, out)?,
                Frame::Note(Note::Check(check)) => self.judge(check, out),
                Frame::Note(Note::Vetoed(id, reason)) => {
                    if self.forecast.settle_command(id) {
                        out.ledger.news.push_back(ClientEvent::Command { id, outcome: CommandOutcome::Vetoed(reason) });
                    }
                }
                Frame::Note(Note::End) => return Ok(true),
                Frame::Note(Note::SkipTo(_)) => return Err(Malformed("the log skipped a tick")),
            }
        }
        if heard {
            undone += self.timeline.revise(&self.forecast, &mut out.ledger);
            self.timeline.predict_until(head, &self.forecast, &mut out.ledger)?;
            out.statistics.rollbacks += u64::from(undone > 0);
            out.statistics.deepest_rollback = out.statistics.deepest_rollback.max(undone as u32);
        }
        Ok(false)
    }

    fn confirm(&mut self, entry: Entry, out: &mut Outlets<G::Event>) -> Result<usize, Malformed> {
        let tick = self.timeline.confirmed_tick();
        self.forecast.learn::<G>(&entry)?;
        let undone = self.timeline.confirm(entry, &mut out.ledger)?;
        let played = &self.timeline.confirmed;

        let state = played.state();
        self.history.push(state.hashes());
        out.record(|recorder| recorder.record(&played.entry, &played.edits, &state));
        if let Some(slot) = played.entry.slots.iter().find(|slot| slot.player == self.player) {
            if self.next_input.is_none() {
                self.next_input = Some(tick + 1);
                out.ledger.news.push_back(ClientEvent::Started);
            } else if slot.filled_in {
                out.statistics.late_inputs += 1;
            }
        }
        for id in played.entry.commands().filter(|command| command.player == self.player).map(|command| command.id) {
            let failure = played.failures.iter().find(|failure| (failure.0, failure.1) == (self.player, id));
            let outcome =
                failure.map_or(CommandOutcome::Confirmed(tick), |failure| CommandOutcome::Failed(failure.2.clone()));
            self.forecast.settle_command(id);
            out.ledger.news.push_back(ClientEvent::Command { id, outcome });
        }
        self.issue_check(self.check_interval);
        Ok(undone)
    }

    fn judge(&mut self, check: Check, out: &mut Outlets<G::Event>) {
        out.record(|recorder| recorder.record_host_check(check));
        let agrees = self.history.agrees(&check).unwrap_or(self.agrees);
        if std::mem::replace(&mut self.agrees, agrees) && !agrees {
            out.ledger.news.push_back(ClientEvent::Desync(check.blame(Some(self.player))));
        }
    }

    fn issue_check(&mut self, interval: u64) {
        if let Some(check) = self.history.issue(interval) {
            self.connection.write_note(&Note::Check(check));
        }
    }

    /// Goes back to the confirmed state for good, and gives the host the hashes that it has not had.
    pub fn stop(&mut self, out: &mut Outlets<G::Event>) {
        self.timeline.roll_back(0, &mut out.ledger);
        out.ledger.cancel_undone();
        self.issue_check(self.check_interval.min(1));
    }

    /// Inputs follow the clock even while the window is full, so that a stall does not make them late as well. Says
    /// whether any was due.
    pub fn advance(
        &mut self,
        now: Micros,
        settings: &ClientSettings,
        mut input: impl FnMut(&View<'_, G>) -> G::Input,
        out: &mut Outlets<G::Event>,
    ) -> Result<bool, Malformed> {
        let confirmed = self.timeline.confirmed_tick();
        let (Some(next), Some(due)) = (self.next_input, self.clock.due(now, confirmed)) else { return Ok(false) };
        let due = due.min(self.last_tick);
        let (delay, limit) = (u64::from(settings.input_delay), confirmed + u64::from(settings.window));
        // A host that has paused would later have to play out whatever is sent now, so a second is all that it gets.
        let end = due.min(limit + delay + u64::from(self.pace.0));
        let first = next.max(confirmed).max(end.saturating_sub(MAX_INPUTS_AT_ONCE));
        let shown = |inputs: u64| inputs.saturating_sub(delay).min(limit);

        for tick in first..end {
            self.timeline.predict_until(shown(tick), &self.forecast, &mut out.ledger)?;
            let Timeline { world, rules, .. } = &self.timeline;
            let chosen = input(&View { player: self.player, tick, world, game: &rules.game, config: &rules.config });
            if std::mem::replace(&mut self.host_expects, tick + 1) != tick {
                self.connection.write_note(&Note::SkipTo(tick));
            }
            self.connection.write_entry(&self.forecast.add_input(tick, encode(&chosen).into()));
        }
        self.next_input = Some(next.max(end));
        self.timeline.predict_until(shown(due), &self.forecast, &mut out.ledger)?;
        out.statistics.stalls += self.count_stalls(due, delay);
        Ok(first < end)
    }

    /// The ticks that the clock has just passed and the world has not, unless the world is where it should be.
    fn count_stalls(&mut self, due: u64, delay: u64) -> u64 {
        let (was_due, head) = (self.was_due.replace(due).unwrap_or(due), self.timeline.world.tick());
        if due <= was_due {
            return 0;
        }
        let moved = head - std::mem::replace(&mut self.shown_tick, head);
        if head + delay < due { (due - was_due).saturating_sub(moved) } else { 0 }
    }
}
