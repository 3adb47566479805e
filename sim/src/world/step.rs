//! What the phases of a tick share, and those that only hand it on. [`World::step`](super::World::step) calls the
//! phases in order. None is inlined, so that each shows in a profile.

use alloc::vec::Vec;
use core::ops::Range;

use super::crowd::Crowds;
use super::pairs::Run;
use super::store::Store;
use super::surge::Surge;
use crate::id::ObjectId;
use crate::island::{self, Comparison, Prediction, Roster};
use crate::narrowphase::NarrowPhase;
use crate::object::Motion;
use crate::sets::Sets;
use crate::settings::Settings;
use crate::solver::{
    Body, Clock, ContactConstraint, IslandBatches, JointConstraint, Simd, Work, apply_drag, resist_rolling,
};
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
    pub contact_constraints: Vec<ContactConstraint>,
    pub joints: Vec<JointConstraint>,
    /// By body: whether its island has to stay awake.
    pub restless: Vec<bool>,
    /// By body: its id and slot.
    pub slots: Vec<(ObjectId, u32)>,
    pub narrow_phase: NarrowPhase,
    pub crowds: Crowds,
    /// Bodies that went through something, and where they are put back.
    pub stops: Vec<(usize, Motion)>,
    /// In the order of their bodies.
    pub surges: Vec<Surge>,
    sets: Sets,
    pub runs: Vec<Run>,
    /// The joints that each thread found.
    pub joint_runs: Vec<(Range<usize>, Vec<JointConstraint>)>,
    comparison: Comparison,
    solver: IslandBatches,
    pub reached: Vec<ObjectId>,
}

impl Tick {
    pub fn roster(&self) -> Roster<'_> {
        Roster { bodies: &self.bodies, slots: &self.slots }
    }

    pub fn find_islands(&mut self) {
        island::find(&mut self.sets, &mut self.bodies, &self.contact_constraints, &self.joints);
    }

    /// Gives the bodies of each island that repeats the prediction their results from it.
    pub fn reuse(&mut self, store: &Store, prediction: &Prediction) {
        self.comparison.reuse(&mut self.bodies, &self.slots, (&store.state, &store.index), prediction);
    }

    pub fn watch_calm(&mut self, settings: &Settings, frame: &Frame) {
        island::watch_calm(&mut self.bodies, settings, frame, &mut self.restless);
    }

    #[inline(never)]
    pub fn solve(&mut self, store: &Store, clock: &Clock, simd: Simd, threads: Threads, frame: &mut Frame) {
        let Self { bodies, contact_constraints, joints, solver, .. } = self;
        resist_rolling(clock, bodies, &frame.contacts, contact_constraints);
        apply_drag(clock, bodies, joints);
        let work = Work {
            bodies,
            contacts: &mut frame.contacts,
            contact_constraints,
            jacobians: &store.jacobians.all,
            joints,
        };
        solver.solve(clock, simd, threads, work);
    }
}
