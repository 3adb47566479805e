//! Islands: the sets of dynamic bodies that touch, are jointed or stand on each other. Each is solved, sleeps and is reused as one.

mod plan;
mod prediction;
mod reuse;
mod sleep;

pub(crate) use self::plan::{Action, Finish, Plan, Seen};
pub(crate) use self::prediction::{Prediction, Predictions};
pub(crate) use self::reuse::Comparison;
pub(crate) use self::sleep::{note_support, watch_calm};
use crate::id::ObjectId;
use crate::sets::Sets;
use crate::solver::{Body, ContactConstraint, JointConstraint, WheelConstraint};

/// A tick's bodies, in id order.
#[derive(Clone, Copy)]
pub(crate) struct Roster<'a> {
    pub bodies: &'a [Body],
    /// By body: its id, and its slot in the broad phase.
    pub slots: &'a [(ObjectId, u32)],
}

impl Roster<'_> {
    /// The index of the body with this id. It is quickest if `near` is that of a body made at about the same time.
    #[inline]
    pub fn body_of(&self, id: ObjectId, near: u32) -> Option<u32> {
        let guess = u64::from(near).wrapping_add(id.get()).wrapping_sub(self.slots.get(near as usize)?.0.get()) as u32;
        if self.slots.get(guess as usize).is_some_and(|found| found.0 == id) {
            return Some(guess);
        }
        self.slots.binary_search_by_key(&id, |found| found.0).ok().map(|at| at as u32)
    }
}

/// Gives each body the index of the first body of its island.
#[inline(never)]
pub(crate) fn find(
    sets: &mut Sets,
    bodies: &mut [Body],
    contacts: &[ContactConstraint],
    joints: &[JointConstraint],
    wheels: &[WheelConstraint],
) {
    sets.reset(bodies.len());
    for constraint in contacts {
        match constraint.b {
            Some(b) if bodies[b as usize].dynamic => _ = sets.unite(constraint.a, b),
            Some(_) => bodies[constraint.a as usize].driven = true,
            None => {}
        }
    }
    for joint in joints {
        sets.unite(joint.body, joint.dynamic_partner().unwrap_or(joint.body));
    }
    wheels.iter().for_each(|wheel| _ = sets.unite(wheel.a, wheel.b.unwrap_or(wheel.a)));
    bodies.iter_mut().zip(sets.roots()).for_each(|(body, &root)| body.island = root);
}
