//! A vehicle's wheels, as users describe them.

use alloc::vec::Vec;

use crate::constants::{MAX_FORCE, MAX_WHEEL_REACH, MAX_WHEELS, MIN_WHEEL_RADIUS};
use crate::math::{Fx, Vec3};
use crate::table::{Range, record};

const COUNT: Range = Range::at_most(Fx::from_int(MAX_WHEELS as i32), "must be at most 32");
const PLACE: Range = Range::each_within(MAX_WHEEL_REACH, "must be within ±100 m");
const RADIUS: Range = Range::between(MIN_WHEEL_RADIUS, MAX_WHEEL_REACH, "must be from 0.005 to 100 m");
const TRAVEL: Range = Range::between(Fx::ZERO, MAX_WHEEL_REACH, "must be from 0 to 100 m");
const RATE: Range = Range::between(Fx::ZERO, MAX_FORCE, "must be from 0 to 2e9");

record! {
    /// Wheels that carry a dynamic body. Its [`Controls`](super::Controls) drive them.
    pub struct Vehicle as VehicleField {
        /// In the order in which they are read back.
        Wheels wheels: Vec<Wheel> = Vec::new(), "", COUNT;
    }
}

impl Vehicle {
    /// A vehicle with these wheels.
    pub fn new(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        Self { wheels: wheels.into_iter().collect() }
    }
}

record! {
    /// One wheel of a [`Vehicle`]. It slides along the vehicle's Y, rolls along its Z, and has no mass. The defaults suit a
    /// quarter of a car of 1,200 kg.
    #[derive(Copy)]
    pub struct Wheel as WheelField {
        /// Its centre in the vehicle's frame, with its spring fully extended.
        Position position: Vec3 = Vec3::ZERO, "m", PLACE, at(Vec3);
        /// Of its tyre, which meets the ground as a ball would.
        Radius radius: Fx = Fx::from_ratio(35, 100), "m", RADIUS, radius(Fx);
        /// How far it can rise before it meets a rigid stop.
        Travel travel: Fx = Fx::from_ratio(3, 10), "m", TRAVEL, travel(Fx);
        /// Of its spring.
        Stiffness stiffness: Fx = Fx::from_int(30_000), "N/m", RATE, stiffness(Fx);
        /// Of its damper.
        Damping damping: Fx = Fx::from_int(3000), "N·s/m", RATE, damping(Fx);
        /// Its friction against a surface of friction 1. It multiplies the friction of any other.
        Grip grip: Fx = Fx::ONE, "", Range::COEFFICIENT, grip(Fx);
        /// Whether the controls' `torque` turns it.
        Driven driven: bool = false, "", Range::ANY, driven(bool);
        /// Whether the controls' `steer` turns it.
        Steers steers: bool = false, "", Range::ANY, steers(bool);
    }
}
