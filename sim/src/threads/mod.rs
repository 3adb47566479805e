//! The one place that knows of threads. Work is split into shares that read the same data and write only their own,
//! so no result depends on how many there are or on the order in which they run.

#[cfg(feature = "parallel")]
mod stages;
#[cfg(feature = "parallel")]
mod vigil;

/// Shares for each thread, so that one that finishes early can take another.
#[cfg(feature = "parallel")]
const SHARES_EACH: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Threads {
    #[cfg(feature = "parallel")]
    pub allowed: bool,
}

impl Threads {
    /// How many shares to make, of work that is worth at most this many.
    pub fn shares(self, worth: usize) -> usize {
        #[cfg(feature = "parallel")]
        if self.allowed && rayon::current_num_threads() > 1 {
            return worth.clamp(1, rayon::current_num_threads() * SHARES_EACH);
        }
        let _ = worth;
        1
    }

    /// How many shares can run at the same time, of work that is worth at most this many.
    pub fn at_once(self, worth: usize) -> usize {
        #[cfg(feature = "parallel")]
        if self.allowed {
            return worth.clamp(1, rayon::current_num_threads());
        }
        let _ = worth;
        1
    }

    /// Does a step's work with the pool's threads awake, if it is worth more than one.
    pub fn awake(self, worth: usize, step: impl FnOnce() + Send) {
        #[cfg(feature = "parallel")]
        if self.at_once(worth) > 1 {
            return vigil::run(self.at_once(worth) - 1, step);
        }
        let _ = worth;
        step();
    }

    /// Takes every share through one stage before any begins the next.
    pub fn in_stages<T: Send>(
        self,
        mut shares: impl Iterator<Item = T>,
        stages: usize,
        work: impl Fn(&mut T, usize) + Sync + Send,
    ) {
        #[cfg(feature = "parallel")]
        if shares.size_hint().0 > 1 {
            return stages::run(shares, stages, &work);
        }
        if let Some(mut only) = shares.next() {
            debug_assert!(shares.next().is_none());
            (0..stages).for_each(|stage| work(&mut only, stage));
        }
    }

    /// Does two jobs, each of which is worth a thread.
    pub fn both(self, one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
        #[cfg(feature = "parallel")]
        if self.allowed {
            return rayon::join(one, other).0;
        }
        one();
        other();
    }

    /// Splits `items` into this many runs, and calls `work` with each and the index that it starts at.
    pub fn runs<T: Send>(self, items: &mut [T], shares: usize, work: impl Fn(usize, &mut [T]) + Sync + Send) {
        let length = items.len().div_ceil(shares).max(1);
        self.each(items.chunks_mut(length).enumerate(), |(at, run)| work(at * length, run));
    }

    /// Has the `workers` take `jobs`, each the next as soon as it is free.
    pub fn share_out<W: Send, T>(
        self,
        workers: &mut [W],
        jobs: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut W, T) + Sync + Send,
    ) {
        #[cfg(feature = "parallel")]
        if workers.len() > 1 {
            let jobs = std::sync::Mutex::new(jobs);
            let next = || jobs.lock().ok()?.next();
            let workers = workers.iter_mut().take(rayon::current_num_threads());
            return self.each(workers, |worker| core::iter::from_fn(next).for_each(|job| work(worker, job)));
        }
        jobs.for_each(|job| work(&mut workers[0], job));
    }

    pub fn each<T: Send>(self, shares: impl ExactSizeIterator<Item = T>, work: impl Fn(T) + Sync + Send) {
        #[cfg(feature = "parallel")]
        if shares.len() > 1 {
            let shares: alloc::vec::Vec<T> = shares.collect();
            return rayon::iter::ParallelIterator::for_each(
                rayon::iter::IntoParallelIterator::into_par_iter(shares),
                work,
            );
        }
        shares.for_each(work);
    }
}
