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
        if shares == 1 {
            return work(0, items);
        }
        let length = items.len().div_ceil(shares).max(1);
        let mut runs: alloc::vec::Vec<_> = items.chunks_mut(length).enumerate().collect();
        self.each(&mut runs, |(at, run)| work(*at * length, run));
    }

    pub fn each<T: Send>(self, shares: &mut [T], work: impl Fn(&mut T) + Sync + Send) {
        #[cfg(feature = "parallel")]
        if shares.len() > 1 {
            return rayon::iter::ParallelIterator::for_each(
                rayon::iter::IntoParallelIterator::into_par_iter(shares),
                work,
            );
        }
        shares.iter_mut().for_each(work);
    }
}
