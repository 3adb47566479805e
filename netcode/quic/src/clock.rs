//! The caller's time, as QUIC wants it.

use std::thread;
use std::time::{Duration, Instant};

/// Only differences of `Instant`s matter to QUIC, so the caller's clock can be a virtual one.
pub(super) struct Clock {
    instant: Instant,
    /// The caller's latest time.
    time: Option<Duration>,
}

impl Clock {
    pub fn new() -> Self {
        Self { instant: Instant::now(), time: None }
    }

    /// Never goes back.
    pub fn advance(&mut self, now: Duration) -> Instant {
        const LONGEST_STEP: Duration = Duration::from_secs(3600);
        let before = self.time.replace(now).unwrap_or(now);
        self.instant += now.saturating_sub(before).min(LONGEST_STEP);
        self.instant
    }

    pub fn instant(&self) -> Instant {
        self.instant
    }

    pub fn time(&self) -> Duration {
        self.time.unwrap_or_default()
    }

    /// The caller's time at `instant`, or its latest if that has passed.
    pub fn time_of(&self, instant: Instant) -> Duration {
        self.time().saturating_add(instant.saturating_duration_since(self.instant))
    }
}

/// Runs frames in real time, counted on from `start`, until one says that it is done or `patience` is up.
pub(super) fn block_on(start: Duration, patience: Duration, mut frame: impl FnMut(Duration) -> bool) {
    let began = Instant::now();
    while !frame(start.saturating_add(began.elapsed())) && began.elapsed() < patience {
        thread::sleep(Duration::from_millis(2));
    }
}
