//! The one place that knows of threads. Work is split into shares that read the same data and write only their own,
//! so no result depends on how many there are or on the order in which they run.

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
