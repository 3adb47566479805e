//! What a driver or a player asks of an object.

use crate::constants::MAX_FORCE;
use crate::math::{Fx, Vec3};
use crate::table::{Range, record};

const TORQUE: Range = Range::each_within(MAX_FORCE, "must be within ±1e9 N·m");
const BRAKE: Range = Range::between(Fx::ZERO, MAX_FORCE, "must be from 0 to 1e9 N·m");
const STEER: Range = Range::each_within(Fx::from_int(90), "must be within ±90");
const JUMP: Range = Range { least: Some(Fx::ZERO), rule: "must be from 0 to 400 m/s", ..Range::VELOCITY };

record! {
    /// What drives a vehicle or a character. They are held until they are set again.
    #[derive(Copy)]
    pub struct Controls as Control {
        /// On each of a vehicle's driven wheels.
        Torque torque: Fx = Fx::ZERO, "N·m", TORQUE, torque(Fx);
        /// On each of a vehicle's wheels.
        Brake brake: Fx = Fx::ZERO, "N·m", BRAKE, brake(Fx);
        /// The angle of a vehicle's steered wheels. A positive one turns it toward its +X.
        Steer steer: Fx = Fx::ZERO, "degrees", STEER, steer(Fx);
        /// The velocity that a character wants over the ground, in the world's frame.
        Walk walk: Vec3 = Vec3::ZERO, "m/s", Range::VELOCITY, walk(Vec3);
        /// The speed at which a character leaves the ground. It is spent when that happens.
        Jump jump: Fx = Fx::ZERO, "m/s", JUMP, jump(Fx);
    }
}
