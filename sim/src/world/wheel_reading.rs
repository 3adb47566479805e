//! Reading a vehicle's wheels.

use alloc::vec::Vec;

use super::World;
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::Chassis;
use crate::snapshot::Snapshot;
use crate::state::{State, WheelState};

/// A wheel as the last step left it, for drawing and sound. From [`World::wheels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelReading {
    /// Of its centre, in the world, with its steering and how far it has rolled. Its axle is this pose's X.
    pub pose: Pose,
    /// In metres.
    pub radius: Fx,
    /// How far it is from fully extended, in metres.
    pub compression: Fx,
    /// In degrees. A positive angle is toward the vehicle's +X.
    pub steer: Fx,
    /// About its axle, in degrees a second. It is positive when it rolls toward the vehicle's +Z.
    pub spin: Fx,
    /// What it presses on.
    pub ground: Option<ObjectId>,
    /// The unit normal there, in the world, or zero. The tyre touches one radius from its centre, against this.
    pub normal: Vec3,
    /// How hard it presses, in newtons.
    pub load: Fx,
    /// How fast its tread slides over the ground, in m/s.
    pub slip: Fx,
}

impl World {
    /// A vehicle's wheels, in the order of [`Vehicle::wheels`](crate::Vehicle::wheels). Any other id has none.
    ///
    /// They are part of the state, so every machine reads the same, before and after a restore.
    pub fn wheels(&self, vehicle: ObjectId) -> Vec<WheelReading> {
        read(&self.store.state, vehicle).unwrap_or_default()
    }
}

impl Snapshot {
    /// As [`World::wheels`], in this state.
    pub fn wheels(&self, vehicle: ObjectId) -> Vec<WheelReading> {
        read(&self.0, vehicle).unwrap_or_default()
    }
}

fn read(state: &State, id: ObjectId) -> Option<Vec<WheelReading>> {
    let (entry, motion) = state.object(id)?;
    let (chassis, states) = (entry.definition.wheels.as_deref()?, state.wheels_of(id));
    let steer = Chassis::steering(entry.definition.controls().steer);
    let readings = (0..).zip(&chassis.mounts).map(|(index, mount)| {
        let (wheel, last) =
            (&mount.wheel, states.get(usize::from(index)).copied().unwrap_or(WheelState::new(id, index)));
        let (heading, compression) = (chassis.heading(wheel, steer), last.compression.min(wheel.travel));
        let (steer, ground) =
            (heading.x.atan2(heading.z).to_degrees(), last.ground.filter(|_| last.forces[0] > Fx::ZERO));
        let turn = Quat::from_axis_angle(Vec3::Y, steer) * Quat::from_axis_angle(Vec3::X, last.angle.to_degrees());
        WheelReading {
            pose: motion.pose.after(&Pose::new(wheel.position + Vec3::Y * compression, turn)),
            radius: wheel.radius,
            compression,
            steer,
            spin: last.spin.to_degrees(),
            ground,
            normal: ground.map_or(Vec3::ZERO, |_| last.normal),
            load: last.forces[0] * entry.definition.mass,
            slip: last.slip,
        }
    });
    Some(readings.collect())
}
