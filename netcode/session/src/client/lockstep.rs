//! Play with no prediction. The log arrives unevenly, so it is held back and played at an even pace.

use lockjoint_rules::time::{Micros, Pace, Position};

use super::connection::HostConnection;
use super::delay::Delay;
use super::play::{InputSource, Output, Play};
use super::settings::ClientSettings;

/// The buffer is this much more than the latest arrival needed.
const SPARE_TICKS: u64 = 1;
/// It shrinks when it has been too large for this long.
const MEMORY_SECONDS: u64 = 4;

/// Finds how far behind its clock a client has to play, under a host that does not wait.
#[derive(Default)]
pub(super) struct JitterBuffer {
    /// The clock's tick and the end of the log at the last look, and the clock's tick when that end last moved.
    due: u64,
    arrived: (u64, u64),
    /// The ticks that it has looked at, and the most that the latest of them needed.
    seen: u64,
    peak: u64,
}

impl JitterBuffer {
    fn observe(&mut self, due: u64, arrived: u64, pace: Pace, delay: &mut Delay) {
        if arrived > self.arrived.0 {
            self.arrived = (arrived, due);
        }
        if std::mem::replace(&mut self.due, due) >= due || due < arrived {
            return;
        }
        self.seen += 1;
        let needed = due - arrived + SPARE_TICKS;
        if self.seen <= pace.ticks(1) {
            // The log has yet to show how late it runs.
            delay.raise_to(needed);
        } else if due > self.arrived.1 + pace.ticks(1) / 4 {
            // An outage is no guide.
            return;
        }
        self.peak = self.peak.max(needed.min(delay.applied() + SPARE_TICKS + 2));
        delay.buffer = delay.buffer.max(self.peak);
        if self.seen.is_multiple_of(pace.ticks(MEMORY_SECONDS)) {
            delay.buffer = delay.buffer.min(std::mem::take(&mut self.peak) + 1);
        }
    }
}

/// The client's own pace, under a host that waits. Time that is lost in waiting is not made up.
#[derive(Default)]
pub(super) struct Metronome {
    /// When the next tick is due, in the units of a [`Position`] on the caller's clock.
    next: Option<i128>,
    has_played: bool,
}

impl Metronome {
    /// How many of the ticks `at_hand` to play now, and how many beats were missed for want of more.
    fn beat(&mut self, now: Position, at_hand: u64) -> (u64, u64) {
        let next = self.next.get_or_insert(now.0);
        let due = Position(now.0 - *next).due();
        // The last beat stays owed, so a tick that is a little late costs nothing.
        let (played, missed) = (due.min(at_hand), due.saturating_sub(at_hand + 1));
        *next += i128::from(played + missed) * Position::TICK;
        let stalls = if self.has_played { missed } else { 0 };
        self.has_played |= played > 0;
        (played, stalls)
    }

    pub fn next_tick_at(&self, pace: Pace) -> Option<Micros> {
        Some(self.next? / i128::from(pace.0) + 1)
    }
}

impl Play {
    /// The tick to play the log up to in this frame, if not all that has arrived.
    pub(super) fn lockstep_limit(
        &mut self,
        connection: &mut HostConnection,
        now: Micros,
        settings: &ClientSettings,
        out: &mut Output,
    ) -> Option<u64> {
        connection.next_input.filter(|_| self.waits || settings.window == 0)?;
        let confirmed = self.timeline.confirmed_tick();
        let arrived = confirmed + connection.wire.unread_entries();
        if self.waits {
            let (played, stalls) = connection.metronome.beat(self.pace.position(now), arrived - confirmed);
            out.statistics.stalls += if self.has_ended() { 0 } else { stalls };
            // A host that waits for this client cannot be further ahead than its inputs.
            let most = if self.players.is_empty() { self.pace.ticks(1) } else { u64::from(settings.input_delay) + 1 };
            return Some((confirmed + played).max(arrived.saturating_sub(most)));
        }
        let clock = self.read_clock(connection, now)?;
        self.delay.apply(now, clock, settings);
        connection.jitter_buffer.observe(clock.due().min(self.last_tick), arrived, self.pace, &mut self.delay);
        Some(self.delay.apply(now, clock, settings).due())
    }

    /// Under a host that waits, an input is for the tick `input_delay` after the one shown. Says whether any was sent.
    pub(super) fn send_delayed_inputs(
        &mut self,
        connection: &mut HostConnection,
        settings: &ClientSettings,
        input: &mut InputSource<'_>,
    ) -> bool {
        let confirmed = self.timeline.confirmed_tick();
        // The host may be waiting for a client that has returned, with no more of the log to give it.
        let returned = connection.seated_from.filter(|&from| from < confirmed).map(|_| confirmed);
        let Some(next) = connection.next_input.or(returned) else { return false };
        let (first, end) = (next.max(confirmed), (confirmed + u64::from(settings.input_delay) + 1).min(self.last_tick));
        let is_new = connection.first_input.is_none();
        for tick in first..end {
            if is_new && tick + 1 < end {
                self.send_idle_inputs(connection, tick);
            } else {
                self.send_inputs(connection, tick, input);
            }
        }
        connection.next_input = Some(next.max(end));
        first < end && !self.players.is_empty()
    }
}
