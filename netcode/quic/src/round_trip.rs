//! Tells a queue from the ordinary unevenness of round trips.
//!
//! Both ends read their sockets once a frame, so round trips come in steps of a frame. A little jitter makes one in
//! many a whole step shorter, and as the two frame clocks drift, all of them become a step longer.

use std::time::{Duration, Instant};

use super::limits::FIRST_ROUND_TRIP;

/// Shorter round trips count as this, which keeps rates finite.
pub(super) const SHORTEST: Duration = Duration::from_millis(2);
/// The base is the least smoothed round trip of one to two such periods, so that it follows a route that changes.
const BASE_PERIOD: Duration = Duration::from_secs(1);
/// A delay must last this long to be a queue. One long frame delays all that is read after it.
const LASTING: Duration = Duration::from_millis(15);
/// The most delay that the drift of frames explains: a frame at 30 a second.
const DRIFT: Duration = Duration::from_millis(35);
/// The smoothed round trip and the jitter are means of about this many samples, as in TCP and RTP.
const SMOOTHED_SAMPLES: u32 = 8;
const JITTER_SAMPLES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delay {
    None,
    /// Reason not to speed up.
    Passing,
    /// Reason to slow down.
    Lasting,
}

pub(super) struct RoundTrips {
    /// The least smoothed round trips of the last period and of this one.
    least: [Option<Duration>; 2],
    period_began: Instant,
    last: Option<Duration>,
    smoothed: Duration,
    jitter: Duration,
    samples: u32,
    delayed_since: Option<Instant>,
    /// The round trip at which the sender last slowed down, if the delay has not ended since.
    slowed_at: Option<Duration>,
}

/// Moves a mean of `samples` toward the last of them.
fn blend(mean: Duration, sample: Duration, samples: u32) -> Duration {
    (mean * (samples - 1) + sample) / samples
}

impl RoundTrips {
    pub fn new(now: Instant) -> Self {
        Self {
            least: [None; 2],
            period_began: now,
            last: None,
            smoothed: Duration::ZERO,
            jitter: Duration::ZERO,
            samples: 0,
            delayed_since: None,
            slowed_at: None,
        }
    }

    /// The round trip with no queue.
    pub fn base(&self) -> Duration {
        self.least.into_iter().flatten().min().unwrap_or(FIRST_ROUND_TRIP)
    }

    /// Takes the least round trip of the packets that were acknowledged together, since the tail of a burst always waits
    /// behind its head. It is delayed if it is over the base by more than `target` and what jitter explains.
    pub fn add(&mut self, now: Instant, round_trip: Duration, target: Duration) -> Delay {
        self.samples = (self.samples + 1).min(JITTER_SAMPLES);
        self.smoothed = blend(self.smoothed, round_trip, self.samples.min(SMOOTHED_SAMPLES));
        // A queue that grows only makes round trips longer, so jitter is measured by how they fall.
        if let Some(last) = self.last.replace(round_trip) {
            self.jitter = blend(self.jitter, 2 * last.saturating_sub(round_trip).min(3 * target), self.samples);
        }
        if now.saturating_duration_since(self.period_began) >= BASE_PERIOD.max(6 * self.base()) {
            (self.least, self.period_began) = ([self.least[1], None], now);
        }
        self.least[1] = Some(self.least[1].map_or(self.smoothed, |least| least.min(self.smoothed)));

        if round_trip <= self.base() + target.max(target / 2 + 2 * self.jitter) {
            (self.delayed_since, self.slowed_at) = (None, None);
            let is_rising = self.smoothed > self.base() + (target + self.jitter) / 2;
            return if is_rising { Delay::Passing } else { Delay::None };
        }
        if now < *self.delayed_since.get_or_insert(now) + LASTING + self.jitter {
            return Delay::Passing;
        }
        // A small delay that slowing down has not shortened is not this sender's queue.
        if round_trip <= self.base() + DRIFT && self.slowed_at.is_some_and(|before| round_trip + target / 2 > before) {
            (self.least, self.smoothed, self.period_began) = ([None, Some(round_trip)], round_trip, now);
            return Delay::Passing;
        }
        Delay::Lasting
    }

    /// Takes word that the sender has slowed down, and that later samples are of packets sent since.
    pub fn on_slowed(&mut self) {
        self.slowed_at = self.last.take().filter(|_| self.delayed_since.is_some());
        self.delayed_since = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the number of times that a sender slows down, on these round trips in frames.
    fn slowings(round_trips: impl Iterator<Item = u32>) -> usize {
        const FRAME: Duration = Duration::from_micros(16_667);
        let (start, target) = (Instant::now(), Duration::from_millis(10));
        let mut measured = RoundTrips::new(start);
        let slows = |&(frames, frame): &(u32, u32)| {
            let is_lasting = measured.add(start + FRAME * frame, FRAME * frames, target) == Delay::Lasting;
            is_lasting.then(|| measured.on_slowed()).is_some()
        };
        round_trips.zip(0..).filter(slows).count()
    }

    #[test]
    fn a_rare_short_round_trip_and_a_long_frame_are_no_queue() {
        assert_eq!(slowings((0..600).map(|frame| if frame % 40 == 39 { 3 } else { 4 })), 0);
        assert_eq!(slowings((0..600).map(|frame| if frame % 40 == 39 { 12 } else { 4 })), 0);
    }

    #[test]
    fn a_step_of_one_frame_slows_the_sender_once_and_a_long_queue_again_and_again() {
        assert_eq!(slowings((0..60).map(|frame| if frame < 30 { 4 } else { 5 })), 1);
        assert!(slowings((0..60).map(|frame| if frame < 30 { 4 } else { 10 })) > 5);
    }
}
