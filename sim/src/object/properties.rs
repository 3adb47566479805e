//! The table of an object's properties. A row here gives a field of [`Object`], a [`Property`] to edit it with, its check, its
//! scene and Lua key, its line of the schema, and its row in a diff and in the viewer. `table::record!` says
//! how a row reads.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::declare::declare;
use super::{BodyKind, Character, Controls, Value, Vehicle};
use crate::constants::{MAX_COEFFICIENT, MAX_MASS, MAX_SPIN_DEGREES, MIN_MASS};
use crate::error::Error;
use crate::joint::Joint;
use crate::math::{Fx, Quat, Vec3};
use crate::shape::Shape;
use crate::table::{Datum, Key, Range, Typed, key, setter};

pub(super) const MASS: Range = Range::between(MIN_MASS, MAX_MASS, "must be from 0.0001 to 1e9 kg");
const SPIN: Range = Range::at_most(MAX_SPIN_DEGREES, "must be at most 20,000 degrees a second");
const SCALE: Range = Range::each_within(MAX_COEFFICIENT, "must be within ±10,000");

// Stored files hold each row's position, so new ones go last. The shape and the data keep their places between the groups.
declare! {
    {
        /// A label for people and scripts. Names may repeat.
        Name name: Option<String> = None, "", Range::NAME;
    }
    Shape
    {
        /// Of its origin. Setting it leaves joints to the world where they are.
        Position position: Vec3 = Vec3::ZERO, "m", Range::POSITION, at(Vec3);
        /// Its orientation.
        Rotation rotation: Quat = Quat::IDENTITY, "", Range::ANY, rotated(Quat);
        /// What moves it. Static by default. An object with a joint or a `character` is always dynamic.
        Kind kind: BodyKind = BodyKind::Static, "", Range::ANY, kind(BodyKind);
        /// In kilograms. Without it, the mass follows from the density.
        Mass mass: Option<Fx> = None, "kg", MASS, mass(Fx);
        /// Its mass for each cubic metre. 1000 kg by default.
        Density density: Fx = Fx::from_int(1000), "kg/m³", Range::POSITIVE, density(Fx);
        /// Of its centre of mass, in metres a second, in the world's frame.
        Velocity velocity: Vec3 = Vec3::ZERO, "m/s", Range::VELOCITY, velocity(Vec3);
        /// In degrees a second, in the world's frame.
        AngularVelocity angular_velocity: Vec3 = Vec3::ZERO, "°/s", SPIN, angular_velocity(Vec3);
        /// Mixed with the other object's by geometric mean. 0.5 by default.
        Friction friction: Fx = Fx::HALF, "", Range::COEFFICIENT, friction(Fx);
        /// How much it bounces: from 0, the default, to 1. The larger of the two objects' counts.
        Restitution restitution: Fx = Fx::ZERO, "", Range::SHARE, restitution(Fx);
        /// The rate at which velocity decays, per second.
        LinearDamping linear_damping: Fx = Fx::ZERO, "1/s", Range::COEFFICIENT, linear_damping(Fx);
        /// The rate at which angular velocity decays, per second.
        AngularDamping angular_damping: Fx = Fx::ZERO, "1/s", Range::COEFFICIENT, angular_damping(Fx);
        /// Multiplies gravity.
        GravityScale gravity_scale: Fx = Fx::ONE, "", SCALE, gravity_scale(Fx);
        /// If false, the object touches nothing.
        Collide collide: bool = true, "", Range::ANY, collide(bool);
        /// The layers that it is on, one bit each. The first by default.
        Layers layers: u32 = 1, "", Range::ANY, layers(u32);
        /// The layers that it meets. Two objects meet if each one's `layers` meet the other's `mask`. All by default.
        Mask mask: u32 = u32::MAX, "", Range::ANY, mask(u32);
        /// If false, the object keeps its island awake.
        CanSleep can_sleep: bool = true, "", Range::ANY, can_sleep(bool);
    }
    Data
    {
        /// Source text for the authority to run. The simulation only stores it.
        Script script: Option<String> = None, "", Range::TEXT;
        /// If true, it pushes nothing and nothing pushes it. It reports the dynamic and kinematic objects that enter and leave.
        Sensor sensor: bool = false, "", Range::ANY, sensor(bool);
        /// Has it swept against moving objects even in an island of over 128 bodies, where others are swept only against static
        /// ones. A smaller island needs no such flag.
        Continuous continuous: bool = false, "", Range::ANY, continuous(bool);
        /// The world's axes along which a dynamic body's centre is kept from moving.
        LockedPosition locked_position: [bool; 3] = [false; 3], "", Range::ANY, locked_position([bool; 3]);
        /// The world's axes about which a dynamic body is kept from turning.
        LockedRotation locked_rotation: [bool; 3] = [false; 3], "", Range::ANY, locked_rotation([bool; 3]);
        /// The torque that resists rolling, over the pressing force and the body's radius. 0 by default; 0.01 suits a hard floor,
        /// and 0.1 grass. The larger of the two objects' counts.
        RollingResistance rolling_resistance: Fx = Fx::ZERO, "", Range::SHARE, rolling_resistance(Fx);
        /// A dynamic body's centre of mass, in its own frame, in place of its shape's. A low one keeps a car on its wheels.
        CentreOfMass centre_of_mass: Option<Vec3> = None, "m", Range::POSITION, centre_of_mass(Vec3);
        /// A dynamic body's moments of inertia about its own three axes through its centre of mass, in place of its shape's.
        Inertia inertia: Option<Vec3> = None, "kg·m²", Range::ANY, inertia(Vec3);
        /// What touches it is dragged as if its surface moved at this velocity, in its own frame: a conveyor.
        SurfaceVelocity surface_velocity: Vec3 = Vec3::ZERO, "m/s", Range::VELOCITY, surface_velocity(Vec3);
        /// A direction in its own frame, of any length. It is solid only to what comes from that side.
        OneWay one_way: Option<Vec3> = None, "", Range::ANY, one_way(Vec3);
        /// What drives it, if it is a vehicle or a character.
        Controls controls: Controls = Controls::default(), "", Range::ANY, controls(Controls);
        /// Makes a capsule a character, which the step drives by its `controls`. With a `mass`, blows, joints and other characters
        /// move it.
        Character character: Option<Character> = None, "", Range::ANY, character(Character);
        /// Wheels that carry it, if it is dynamic.
        Vehicle vehicle: Option<Vehicle> = None, "", Range::ANY, vehicle(Vehicle);
        /// Makes it a part of the object that its unnamed joint ties it to. It goes along when that one is put somewhere, is removed
        /// with it, and as a sensor does not notice it.
        Mounted mounted: bool = false, "", Range::ANY, mounted(bool);
    }
}
