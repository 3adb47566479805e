//! Keeps threads of the pool looking for work between the phases of a step. Waking one takes as long as a short phase.

use core::sync::atomic::{AtomicBool, Ordering};

use rayon::Yield;

/// How many times in a row a thread finds nothing before it gives up: about a millisecond. A thread may come to keep watch
/// while the step is waiting for other work of its own, so there has to be a limit.
const PATIENCE: u32 = 4096;
const PAUSES: u32 = 8;

pub(super) fn run(helpers: usize, step: impl FnOnce() + Send) {
    let is_over = &AtomicBool::new(false);
    rayon::scope(|scope| {
        let stepping = rayon::current_thread_index();
        for _ in 0..helpers {
            scope.spawn(move |_| {
                let mut idle = 0;
                while idle < PATIENCE && !is_over.load(Ordering::Relaxed) && rayon::current_thread_index() != stepping {
                    idle = if rayon::yield_now() == Some(Yield::Executed) { 0 } else { idle + 1 };
                    (0..PAUSES).for_each(|_| core::hint::spin_loop());
                }
            });
        }
        step();
        is_over.store(true, Ordering::Relaxed);
    });
}
