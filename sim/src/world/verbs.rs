//! Short ways to make the common edits.

use alloc::boxed::Box;

use super::World;
use crate::edit::Edit;
use crate::error::Error;
use crate::id::{JointId, ObjectId, Spawner};
use crate::joint::{Joint, Motor};
use crate::math::Vec3;
use crate::object::{Object, Property};

/// Each of these is [`World::apply`] with the [`Edit`] of that name, and has its errors. After an error the
/// world is as it was.
impl World {
    fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.apply(edit).map(drop)
    }

    /// Adds an object under the scene's next id.
    ///
    /// # Errors
    ///
    /// As [`Self::spawn_as`].
    pub fn spawn(&mut self, object: Object) -> Result<ObjectId, Error> {
        self.spawn_as(Spawner::SCENE, object)
    }

    /// Adds an object under the spawner's next id. In a session, use the player who caused it.
    ///
    /// # Errors
    ///
    /// A property, the shape or a joint is invalid, or the world is full.
    pub fn spawn_as(&mut self, spawner: Spawner, object: Object) -> Result<ObjectId, Error> {
        self.apply(&Edit::Spawn(spawner, Box::new(object))).map(|ids| ids[0])
    }

    /// Removes an object and the joints tied to it.
    ///
    /// # Errors
    ///
    /// There is no such object.
    pub fn remove(&mut self, id: ObjectId) -> Result<(), Error> {
        self.edit(&Edit::Remove(id))
    }

    /// Sets one property. Setting the value that it has changes nothing and wakes nothing.
    ///
    /// # Errors
    ///
    /// There is no such object, or it cannot have this value.
    pub fn set(&mut self, id: ObjectId, property: Property) -> Result<(), Error> {
        self.edit(&Edit::Set(id, property))
    }

    /// Applies an impulse, in N·s, at the centre of mass.
    ///
    /// # Errors
    ///
    /// There is no such object.
    pub fn apply_impulse(&mut self, id: ObjectId, impulse: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Impulse(id, impulse, None))
    }

    /// Applies an impulse at a point in the world.
    ///
    /// # Errors
    ///
    /// There is no such object, or the point is beyond ±1e9 m.
    pub fn apply_impulse_at(&mut self, id: ObjectId, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Impulse(id, impulse, Some(point)))
    }

    /// Applies a force, in N, at the centre of mass throughout the next step.
    ///
    /// # Errors
    ///
    /// There is no such object.
    pub fn apply_force(&mut self, id: ObjectId, force: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Force(id, force, None))
    }

    /// Applies a torque, in N·m, throughout the next step.
    ///
    /// # Errors
    ///
    /// There is no such object.
    pub fn apply_torque(&mut self, id: ObjectId, torque: Vec3) -> Result<(), Error> {
        self.edit(&Edit::Torque(id, torque))
    }

    /// Sets a joint, records its zero, and makes the object dynamic. `id` is an [`ObjectId`], or `(id, "name")`.
    ///
    /// # Errors
    ///
    /// There is no such object, [`Joint::check`] refuses the joint, its `to` is missing or is the object itself, or the
    /// object cannot be dynamic.
    pub fn set_joint(&mut self, id: impl Into<JointId>, mut joint: Joint) -> Result<(), Error> {
        // Applying the edit would do it too, but then the record of the edit would be longer.
        joint.drop_stale_zero();
        self.edit(&Edit::SetJoint(id.into(), Box::new(joint)))
    }

    /// Changes a joint's options and keeps its zero.
    ///
    /// # Errors
    ///
    /// There is no such joint, or the changed one is invalid or has another type or `to`.
    pub fn update_joint(&mut self, id: impl Into<JointId>, change: impl FnOnce(&mut Joint)) -> Result<(), Error> {
        let id = id.into();
        let mut joint = self.store.joint(&id)?.clone();
        change(&mut joint);
        self.edit(&Edit::UpdateJoint(id, Box::new(joint)))
    }

    /// Changes a joint's motor alone. `None` turns it off.
    ///
    /// # Errors
    ///
    /// There is no such joint, or it cannot have this motor.
    pub fn set_motor(&mut self, id: impl Into<JointId>, motor: Option<Motor>) -> Result<(), Error> {
        self.edit(&Edit::SetMotor(id.into(), motor))
    }

    /// Removes a joint, if there is one. The object stays dynamic.
    ///
    /// # Errors
    ///
    /// There is no such object.
    pub fn clear_joint(&mut self, id: impl Into<JointId>) -> Result<(), Error> {
        self.edit(&Edit::ClearJoint(id.into()))
    }
}
