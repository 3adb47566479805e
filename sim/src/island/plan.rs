//! A character's move in one step, with all that it was worked out from, so that a rollback need not work it out again.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::id::ObjectId;
use crate::math::Vec3;
use crate::object::{Definition, Motion};

/// An object as a character found it.
pub(crate) type Seen = (ObjectId, Arc<Definition>, Motion);

#[derive(Debug)]
pub(crate) struct Plan {
    pub own: Seen,
    /// What its joints pulled it with in the last step, if it has any.
    pub pull: Option<Vec3>,
    /// A dynamic body that pressed on it hard enough to crush it in that step.
    pub crusher: Option<ObjectId>,
    /// Every solid object around it, in id order. `None` if it looked further, or the plan is not going to be kept.
    pub around: Option<Vec<Seen>>,
    pub action: Action,
}

/// What a character hands to the solver, and what is done to it afterwards.
#[derive(Clone, Debug, Default)]
pub(crate) struct Action {
    pub start: Vec3,
    pub velocity: Vec3,
    /// On itself and on others, each at a point or else at the centre.
    pub forces: Vec<(ObjectId, Vec3, Option<Vec3>)>,
    pub finish: Finish,
    pub grounded: bool,
    pub squeezed: bool,
    pub jumped: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Finish {
    /// It stays as the solver leaves it.
    #[default]
    Solved,
    /// If the solver has left it near the first point, it goes down to the ground by the second.
    Snap(Vec3, Vec3),
    /// It ends at this position with this velocity, whatever the solver did.
    Exactly(Vec3, Vec3),
}
