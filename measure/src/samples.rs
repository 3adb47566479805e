//! Times of one kind of work, and their statistics in milliseconds. With no samples, each is zero.

use std::time::{Duration, Instant};

/// In the order taken.
#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Samples {
    /// Runs `work`, and adds how long it took.
    pub fn time(&mut self, work: impl FnOnce()) {
        let started = Instant::now();
        work();
        self.0.push(started.elapsed());
    }

    /// The least sample that has `percent` of them before it in order, or else the last.
    pub fn percentile_ms(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied().map_or(0.0, ms)
    }

    /// The middle sample.
    pub fn median_ms(&self) -> f64 {
        self.percentile_ms(50)
    }

    /// The longest sample.
    pub fn worst_ms(&self) -> f64 {
        self.percentile_ms(100)
    }

    /// Their sum over their count.
    pub fn mean_ms(&self) -> f64 {
        ms(self.0.iter().sum::<Duration>() / self.0.len().max(1) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_sample_shows_in_the_mean_and_the_worst_but_not_in_the_median() {
        let statistics = |of: Samples| [of.median_ms(), of.mean_ms(), of.worst_ms()];
        assert_eq!(statistics(Samples([2, 40, 1, 4, 3].map(Duration::from_millis).into())), [3.0, 10.0, 40.0]);
        assert_eq!(statistics(Samples::default()), [0.0; 3]);
    }
}
