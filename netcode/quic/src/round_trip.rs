//! Tells a queue from the ordinary unevenness of round trips.

use std::time::{Duration, Instant};

use super::limits::FIRST_ROUND_TRIP;

/// Shorter round trips count as this, which keeps rates finite.
pub(super) const SHORTEST: Duration = Duration::from_millis(2);
/// The base is the least round trip of one to two such periods, so that it follows a route that changes.
const BASE_PERIOD: Duration = Duration::from_secs(1);
/// A delay must last this long to be a queue. One long frame delays all that is read after it.
const LASTING: Duration = Duration::from_millis(15);
/// Jitter is the mean of about this many differences, as in RTP.
const JITTER_SAMPLES: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delay {
    None,
    Passing,
    Lasting,
}

pub(super) struct RoundTrips {
    /// The least of the last period and of this one.
    least: [Option<Duration>; 2],
    period_began: Instant,
    last: Option<Duration>,
    jitter: Duration,
    samples: u32,
    delayed_since: Option<Instant>,
}

impl RoundTrips {
    pub fn new(now: Instant) -> Self {
        Self {
            least: [None; 2],
            period_began: now,
            last: None,
            jitter: Duration::ZERO,
            samples: 0,
            delayed_since: None,
        }
    }

    /// The round trip with no queue.
    pub fn base(&self) -> Duration {
        self.least.into_iter().flatten().min().unwrap_or(FIRST_ROUND_TRIP)
    }

    /// Takes the least round trip of the packets that were acknowledged together, since the tail of a burst always waits
    /// behind its head. It is delayed if it is over the base by more than `target` and what jitter explains.
    pub fn add(&mut self, now: Instant, round_trip: Duration, target: Duration) -> Delay {
        if now.saturating_duration_since(self.period_began) >= BASE_PERIOD.max(6 * self.base()) {
            (self.least, self.period_began) = ([self.least[1], None], now);
        }
        self.least[1] = Some(self.least[1].map_or(round_trip, |least| least.min(round_trip)));
        // A queue that grows only makes round trips longer, so jitter is measured by how they fall.
        if let Some(last) = self.last.replace(round_trip) {
            self.samples = (self.samples + 1).min(JITTER_SAMPLES);
            let fall = last.saturating_sub(round_trip).min(3 * target);
            self.jitter = (self.jitter * (self.samples - 1) + 2 * fall) / self.samples;
        }
        if round_trip <= self.base() + target.max(target / 2 + 4 * self.jitter) {
            self.delayed_since = None;
            Delay::None
        } else if now < *self.delayed_since.get_or_insert(now) + LASTING + self.jitter {
            Delay::Passing
        } else {
            Delay::Lasting
        }
    }

    /// Forgets the delay so far, which has been acted on.
    pub fn forget_delay(&mut self) {
        (self.delayed_since, self.last) = (None, None);
    }
}
