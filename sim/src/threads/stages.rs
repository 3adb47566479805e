//! Stages of a few microseconds each, which is too short to go to sleep between them.
//!
//! Each thread keeps to one share, so that its data stays in that core's cache. A thread never waits for one that has not
//! come: it takes that share's stage itself. So a busy pool costs speed, and cannot hang.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, TryLockError};

/// How many times a thread looks for the end of a stage before it tries the other shares, and then before it lets another
/// thread have its core.
const PATIENCE: u32 = 64;
const LONG_WAIT: u32 = 4096;

/// Keeps what different threads write on different cache lines.
#[repr(align(128))]
struct Apart<T>(T);

pub(super) fn run<T: Send>(shares: impl Iterator<Item = T>, stages: usize, work: &(impl Fn(&mut T, usize) + Sync)) {
    // Each with the stage that it is ready for.
    let shares: Vec<_> = shares.map(|share| Apart(Mutex::new((share, 0)))).collect();
    let (count, done) = (shares.len(), Apart(AtomicUsize::new(0)));
    // Whether it did the work, or `None` if that has panicked. The scope passes the panic on.
    let attempt = |at: usize, stage: usize| match shares[at].0.try_lock() {
        Ok(mut share) if share.1 == stage => {
            work(&mut share.0, stage);
            share.1 += 1;
            drop(share);
            done.0.fetch_add(1, Ordering::AcqRel);
            Some(true)
        }
        Err(TryLockError::Poisoned(_)) => None,
        _ => Some(false),
    };
    let take_part = |own: usize| {
        let (stage_now, mut stood_in) = (|| done.0.load(Ordering::Acquire) / count, false);
        while let stage = stage_now()
            && stage < stages
        {
            let mut waited = if core::mem::take(&mut stood_in) { PATIENCE - 1 } else { 0 };
            attempt(own, stage)?;
            while stage_now() == stage {
                waited = waited.wrapping_add(1);
                for at in (own..own + count).take_while(|_| waited % PATIENCE == 0) {
                    stood_in |= attempt(at % count, stage)?;
                }
                if waited > LONG_WAIT { std::thread::yield_now() } else { core::hint::spin_loop() }
            }
        }
        Some(())
    };
    rayon::in_place_scope(|scope| {
        (1..count).for_each(|own| scope.spawn(move |_| _ = take_part(own)));
        take_part(0);
    });
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;

    use super::*;

    #[test]
    fn no_share_begins_a_stage_before_all_have_ended_the_last() {
        for threads in [1, 2, 5] {
            let (ended, mut counts) = (AtomicUsize::new(0), [0; 3]);
            ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                run(counts.iter_mut(), 500, &|count, stage| {
                    assert_eq!((**count, ended.fetch_add(1, Ordering::Relaxed) / 3), (stage, stage));
                    **count += 1;
                });
            });
            assert_eq!(counts, [500; 3]);
        }
    }

    #[test]
    #[should_panic = "in the second share"]
    fn a_panic_in_one_share_stops_the_others() {
        run(0..3, 100, &|share, stage| assert!((*share, stage) != (1, 50), "in the second share"));
    }
}
