//! Frames that no snapshot holds any more, for steps to write into without allocating.

use alloc::collections::VecDeque;
use alloc::sync::Arc;

use crate::state::Frame;

/// Frames that are watched, whoever holds them. It is more than any rollback window.
const WATCHED: usize = 256;
/// Unheld frames that are kept. A rollback can free as many as it is deep, all at once.
const SPARE: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Pool {
    /// Oldest first.
    frames: VecDeque<Arc<Frame>>,
}

/// A copy that watched the same frames would keep either from ever finding one free.
impl Clone for Pool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Pool {
    /// An empty frame that nothing else holds.
    pub fn take(&mut self) -> Arc<Frame> {
        let is_free = |frame: &Arc<Frame>| Arc::strong_count(frame) == 1;
        let mut free = 0;
        self.frames.retain(|frame| {
            free += usize::from(is_free(frame));
            free <= SPARE || !is_free(frame)
        });
        // The newest is the likeliest to be in the CPU's cache.
        let mut frame = self.frames.iter().rposition(is_free).and_then(|at| self.frames.remove(at)).unwrap_or_default();
        Arc::make_mut(&mut frame).clear();
        frame
    }

    pub fn watch(&mut self, frame: &Arc<Frame>) {
        if self.frames.len() == WATCHED {
            self.frames.pop_front();
        }
        self.frames.push_back(frame.clone());
    }
}
