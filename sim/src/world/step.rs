//! What the phases of a tick share, and the two that lead into the solver. [`World::step`](super::World::step) calls the
//! phases in order. None is inlined, so that each shows in a profile.

use alloc::vec::Vec;
use core::ops::Range;

use super::index::Index;
use super::pairs::Run;
use super::reuse::Comparison;
use crate::id::ObjectId;
use crate::object::Motion;
use crate::sets::Sets;
use crate::solver::{Body, Clock, Coupling, Lots, Meeting, Simd, Tie, Work, resist_rolling};
use crate::state::Frame;
use crate::threads::Threads;

/// How many bodies ahead a pass asks for what it is going to read. A large world does not fit the cache.
pub(super) const AHEAD: usize = 4;
/// Bodies that one thread is worth starting for, when each takes little work.
pub(super) const LEAST_LIGHT_SHARE: usize = 512;

/// What a tick works on. Only the buffers last from one tick to the next.
#[derive(Clone, Default)]
pub(super) struct Tick {
    /// In id order.
    pub bodies: Vec<Body>,
    pub couplings: Vec<Coupling>,
    pub ties: Vec<Tie>,
    /// By body: whether its island has to stay awake.
    pub restless: Vec<bool>,
    /// By body: its id and slot.
    pub slots: Vec<(ObjectId, u32)>,
    pub meeting: Meeting,
    /// Bodies that went through something, and where they are put back.
    pub stops: Vec<(usize, Motion)>,
    sets: Sets,
    pub runs: Vec<Run>,
    /// The ties that each thread found.
    pub tie_runs: Vec<(Range<usize>, Vec<Tie>)>,
    pub comparison: Comparison,
    solver: Lots,
    pub reached: Vec<ObjectId>,
}

/// Looks up rising keys in a sorted list, in one pass.
pub(super) struct Cursor<'a, T>(pub &'a [T]);

impl<'a, T> Cursor<'a, T> {
    #[inline]
    pub fn seek<K: Ord>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> Option<&'a T> {
        while let [first, rest @ ..] = self.0
            && key(first) < wanted
        {
            self.0 = rest;
        }
        self.0.first().filter(|first| key(first) == wanted)
    }

    /// All the items with this key.
    #[inline]
    pub fn run<K: Ord + Copy>(&mut self, wanted: K, key: impl Fn(&T) -> K) -> &'a [T] {
        self.seek(wanted, &key);
        let run;
        (run, self.0) = self.0.split_at(self.0.iter().take_while(|item| key(item) == wanted).count());
        run
    }
}

impl Tick {
    /// The index of the body with this id. It is quickest if `near` is that of a body made at about the same time.
    #[inline]
    pub fn body_of(&self, id: ObjectId, near: u32) -> Option<u32> {
        let guess = u64::from(near).wrapping_add(id.get()).wrapping_sub(self.slots.get(near as usize)?.0.get()) as u32;
        if self.slots.get(guess as usize).is_some_and(|found| found.0 == id) {
            return Some(guess);
        }
        self.slots.binary_search_by_key(&id, |found| found.0).ok().map(|at| at as u32)
    }

    /// Groups the dynamic bodies that touch or are jointed.
    #[inline(never)]
    pub fn find_islands(&mut self) {
        self.sets.reset(self.bodies.len());
        for coupling in &self.couplings {
            match coupling.b {
                Some(b) if self.bodies[b as usize].dynamic => _ = self.sets.unite(coupling.a, b),
                Some(_) => self.bodies[coupling.a as usize].driven = true,
                None => {}
            }
        }
        for tie in &self.ties {
            self.sets.unite(tie.body, tie.dynamic_partner().unwrap_or(tie.body));
        }
        self.bodies.iter_mut().zip(self.sets.roots()).for_each(|(body, &root)| body.island = root);
    }

    #[inline(never)]
    pub fn solve(&mut self, index: &Index, clock: &Clock, simd: Simd, threads: Threads, frame: &mut Frame) {
        let Self { bodies, couplings, ties, solver, .. } = self;
        resist_rolling(clock, bodies, &frame.contacts, couplings);
        let work = Work { bodies, contacts: &mut frame.contacts, couplings, patches: &index.patches.all, ties };
        solver.solve(clock, simd, threads, work);
    }
}
