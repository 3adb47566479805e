//! Short ways to make the common edits.

use alloc::boxed::Box;

use super::World;
use crate::edit::Edit;
use crate::error::Error;
use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::{Joint, Motor};
use crate::math::Vec3;
use crate::object::{Object, Property};

/// Each of these is [`World::apply`] with the [`Edit`] of that name, and has its errors.
impl World {
    fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.apply(edit).map(drop)
    }

    /// Adds an object under the scene's next id.
    pub fn spawn(&mut self, object: Object) -> Result<ObjectId, Error> {
        self.spawn_as(Spawner::SCENE, object)
    }

    /// Adds an object under the spawner's next id. In a session, use the player who caused it.
    pub fn spawn_as(&mut self, spawner: Spawner, object: Object) -> Result<ObjectId, Error> {
        self.apply(&Edit::Spawn(spawner, Box::new(object))).map(|ids| ids[0])
    }

    /// Removes an object and the joints tied to it.
    pub fn remove(&mut self, id: ObjectId) -> Result<(), Error> {
        self.edit(&Edit::Remove(id))
    }

    /// Sets one property. Setting the value that it has changes nothing and wakes nothing.
    pub fn set(&mut self, id: ObjectId, property: Property) -> Result<(), Error> {
        self.edit(&Edit::Set(id, property))
    }

    /// Applies an impulse, in N·s, at the centre of mass.
    pub fn apply_impulse(&mut self, id: ObjectId, impulse: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Impulse(id, impulse, None))
    }

    /// Applies an impulse at a point in the world.
    pub fn apply_impulse_at(&mut self, id: ObjectId, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Impulse(id, impulse, Some(point)))
    }

    /// Applies a force, in N, at the centre of mass throughout the next step.
    pub fn apply_force(&mut self, id: ObjectId, force: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Force(id, force, None))
    }

    /// Applies a torque, in N·m, throughout the next step.
    pub fn apply_torque(&mut self, id: ObjectId, torque: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Torque(id, torque))
    }

    /// Sets a joint, records its zero, and makes the object dynamic. `id` is an [`ObjectId`], or `(id, "name")`.
    pub fn set_joint(&mut self, id: impl Into<JointId>, joint: Joint) -> Result<(), Error> {
        self.edit(&Edit::SetJoint(id.into(), Box::new(joint)))
    }

    /// Changes a joint's options and keeps its zero.
    pub fn update_joint(&mut self, id: impl Into<JointId>, change: impl FnOnce(&mut Joint)) -> Result<(), Error> {
        let id = id.into();
        let mut joint = self.store.joint(&id)?.clone();
        change(&mut joint);
        self.edit(&Edit::UpdateJoint(id, Box::new(joint)))
    }

    /// Changes a joint's motor alone. `None` turns it off.
    pub fn set_motor(&mut self, id: impl Into<JointId>, motor: Option<Motor>) -> Result<(), Error> {
        self.edit(&Edit::SetMotor(id.into(), motor))
    }

    /// Removes a joint, if there is one. The object stays dynamic.
    pub fn clear_joint(&mut self, id: impl Into<JointId>) -> Result<(), Error> {
        self.edit(&Edit::ClearJoint(id.into()))
    }
}
