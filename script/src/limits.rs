//! What a script may use.

use std::time::Duration;

/// One script's edits in one tick. Each is sent to every client and kept in every replay.
pub(crate) const MAX_EDITS: usize = 1024;
/// Those edits' size as JSON.
pub(crate) const MAX_EDIT_BYTES: usize = 1 << 20;
/// What a script may grow its object's `data` to. That memory is the world's, so the allocator does not count it.
pub(crate) const MAX_DATA_BYTES: usize = 1 << 20;
/// One script's `print` calls in one tick. The rest are dropped.
pub(crate) const MAX_PRINTS: usize = 100;
/// A message is cut to this length.
pub(crate) const MAX_MESSAGE_BYTES: usize = 1000;

/// Limits on time and memory. A script that passes one is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) steps: u64,
    pub(crate) time: Duration,
    pub(crate) memory_bytes: usize,
    pub(crate) total_memory_bytes: usize,
}

impl Limits {
    /// The defaults.
    pub const fn new() -> Self {
        Self { steps: 1_000_000, time: Duration::from_secs(1), memory_bytes: 16 << 20, total_memory_bytes: 1 << 30 }
    }

    /// The calls, returns and turns of a loop that one script may make in one tick: 1,000,000 by default. The count is
    /// the same on every machine.
    pub const fn steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// The time that one script may take in one tick: 1 s by default. It catches a few steps that are each slow.
    /// A pause of the whole process, however long, counts as a twentieth of it at most.
    pub const fn time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// One script's memory: 16 MiB by default. Garbage does not count.
    pub const fn memory_bytes(self, memory_bytes: usize) -> Self {
        Self { memory_bytes, ..self }
    }

    /// The memory of all scripts together: 1 GiB by default.
    pub const fn total_memory_bytes(self, total_memory_bytes: usize) -> Self {
        Self { total_memory_bytes, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
