//! Checking many replays at once on rayon's threads, with the results in the order of the files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::case::Case;
use super::plan::{self, Member, Shard};
use super::session;
use crate::code::Code;
use crate::console::Progress;
use crate::failure::Exit;
use crate::files;
use crate::report::count;

/// The bar moves by this many ticks at a time, so that threads seldom wait for it.
const PROGRESS_TICKS: u64 = 64;

/// Gives a case for each replay and then for each session, and shows `report` each as soon as those before it are done.
pub fn check_all(paths: &[PathBuf], shard: Option<Shard>, code: &Code, report: impl FnMut(&Case) + Send) -> Vec<Case> {
    let mut unreadable = Vec::new();
    let found = files::find_replays(paths, |path, failure| unreadable.push(Case::unchecked(path, &failure)));
    let members = plan::members(found, shard);
    let progress = Progress::new("verifying", members.iter().map(|member| member.ticks).sum());
    let queue = Mutex::new(Queue { done: Vec::new(), early: BTreeMap::new(), report, progress, ticks: 0 });

    let first_member = unreadable.len();
    unreadable.into_iter().enumerate().for_each(|(at, case)| lock(&queue).deliver(at, case));
    let advance = |done: u64| {
        if done.is_multiple_of(PROGRESS_TICKS) {
            lock(&queue).advance();
        }
    };
    let check = |(at, member): (usize, &Member)| {
        let case = Case::of_replay(&member.path, code, advance);
        let exit = case.exit;
        lock(&queue).deliver(first_member + at, case);
        exit
    };
    let exits: Vec<_> = members.par_iter().enumerate().with_max_len(1).map(check).collect();

    // One that is cut short or damaged is compared as far as it goes. One of another version is bound to differ.
    let is_comparable = |&at: &usize| exits[at] != Exit::OtherVersion;
    let sessions =
        plan::sessions(&members).into_iter().map(|group| Vec::from_iter(group.into_iter().filter(is_comparable)));
    let sessions = Vec::from_iter(sessions.filter(|group| group.len() > 1));
    sessions.into_par_iter().enumerate().for_each(|(at, mut group)| {
        group.sort_by_key(|&at| (exits[at], std::cmp::Reverse(members[at].ticks)));
        let case = session::check(&Vec::from_iter(group.iter().map(|&at| &members[at])), code);
        lock(&queue).deliver(first_member + members.len() + at, case);
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).done
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Queue<F> {
    done: Vec<Case>,
    /// Those that finished before their turn.
    early: BTreeMap<usize, Case>,
    report: F,
    progress: Progress,
    ticks: u64,
}

impl<F: FnMut(&Case)> Queue<F> {
    fn deliver(&mut self, place: usize, case: Case) {
        self.early.insert(place, case);
        while let Some(case) = self.early.remove(&self.done.len()) {
            self.progress.suspend(|| (self.report)(&case));
            self.done.push(case);
        }
    }

    fn advance(&mut self) {
        self.ticks += PROGRESS_TICKS;
        self.progress.reach(self.ticks);
    }
}

/// The counts are of replays. The exit code takes in the sessions as well.
#[derive(Clone, Copy)]
pub struct Tally {
    pub agreed: u64,
    pub diverged: u64,
    pub unchecked: u64,
    pub exit: Exit,
}

impl Tally {
    pub fn of(cases: &[Case]) -> Self {
        let exits = || cases.iter().filter(|case| !case.is_session).map(|case| case.exit);
        let [agreed, diverged] =
            [Exit::Agreed, Exit::Diverged].map(|kind| exits().filter(|&exit| exit == kind).count() as u64);
        let exit = cases.iter().fold(Exit::Agreed, |exit, case| exit.and(case.exit));
        Self { agreed, diverged, unchecked: exits().count() as u64 - agreed - diverged, exit }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} agreed", count(self.agreed, "replay"))?;
        if self.exit == Exit::Diverged && self.diverged == 0 {
            f.write_str(" alone, but not with each other")?;
        }
        let rest = [(self.diverged, "diverged"), (self.unchecked, "could not be checked")];
        rest.iter().filter(|(number, _)| *number > 0).try_for_each(|(number, what)| write!(f, ", {number} {what}"))
    }
}
