//! What the phases of a tick share, and those that only hand it on. [`World::step`](super::World::step) calls the
//! phases in order. None is inlined, so that each shows in a profile.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::crowd::Crowds;
use super::joint_list::JointRun;
use super::pairs::Run;
use super::store::Store;
use super::surge::Surge;
use super::wheels::Wheels;
use crate::id::ObjectId;
use crate::island::{self, Comparison, Plan, Prediction, Roster};
use crate::narrowphase::NarrowPhase;
use crate::sets::Sets;
use crate::settings::Settings;
use crate::solver::{
    Body, Clock, ContactConstraint, ContactJacobian, IslandBatches, JointConstraint, Simd, Work, apply_drag, let_glide,
};
use crate::state::{Contact, Frame};
use crate::threads::Threads;

/// How many bodies ahead a pass asks for what it is going to read. A large world does not fit the cache.
pub(super) const AHEAD: usize = 8;
/// Bodies that one thread is worth starting for, when each takes little work.
pub(super) const LEAST_LIGHT_SHARE: usize = 128;

/// What a tick works on. Only the buffers last from one tick to the next.
#[derive(Clone, Default)]
pub(super) struct Tick {
    /// In id order.
    pub bodies: Vec<Body>,
    pub contact_constraints: Vec<ContactConstraint>,
    pub joints: Vec<JointConstraint>,
    pub wheels: Wheels,
    /// By body: whether its island has to stay awake.
    pub restless: Vec<bool>,
    /// By body: its id and slot.
    pub slots: Vec<(ObjectId, u32)>,
    pub narrow_phase: NarrowPhase,
    pub crowds: Crowds,
    /// In order: bodies that are going to bounce in this step.
    pub bouncing: Vec<u32>,
    /// By island: its loaded contacts between dynamic bodies, if any body is going to bounce.
    pub loaded: Vec<u32>,
    /// In order: sensors and objects that met at some moment of this step.
    pub crossings: Vec<(ObjectId, ObjectId)>,
    /// In the order of their bodies.
    pub surges: Vec<Surge>,
    sets: Sets,
    pub runs: Vec<Run>,
    pub joint_runs: Vec<JointRun>,
    comparison: Comparison,
    pub solver: IslandBatches,
    pub reached: Vec<ObjectId>,
}

impl Tick {
    pub fn roster(&self) -> Roster<'_> {
        Roster { bodies: &self.bodies, slots: &self.slots }
    }

    pub fn find_islands(&mut self) {
        island::find(
            &mut self.sets,
            &mut self.bodies,
            &self.contact_constraints,
            &self.joints,
            &self.wheels.constraints,
        );
    }

    /// Gives the bodies of each island that repeats the prediction their results from it.
    pub fn reuse(&mut self, store: &Store, plans: &[Arc<Plan>], prediction: &Prediction) {
        self.comparison.reuse(&mut self.bodies, &self.slots, (&store.state, &store.index, plans), prediction);
    }

    pub fn note_support(&mut self, settings: &Settings, contacts: &[Contact]) {
        if settings.sleep {
            island::note_support(
                &mut self.bodies,
                &self.contact_constraints,
                contacts,
                &self.joints,
                &self.wheels.constraints,
            );
        }
    }

    pub fn watch_calm(&mut self, settings: &Settings, frame: &Frame) {
        island::watch_calm(&mut self.bodies, settings, frame, &mut self.restless);
    }

    #[inline(never)]
    pub fn solve(
        &mut self,
        jacobians: &[ContactJacobian],
        clock: &Clock,
        simd: Simd,
        threads: Threads,
        contacts: &mut [Contact],
    ) {
        let Self { bodies, contact_constraints, joints, wheels: Wheels { constraints: wheels, .. }, solver, .. } = self;
        apply_drag(clock, bodies, joints);
        let_glide(bodies, contact_constraints);
        solver.solve(clock, simd, threads, Work { bodies, contacts, contact_constraints, jacobians, joints, wheels });
    }
}
