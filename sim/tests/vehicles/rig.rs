//! The car that most tests drive.

use lockjoint_sim::{Controls, Object, ObjectId, Property, Settings, Vehicle, Wheel, World};

use crate::support::*;

pub const MASS: f64 = 1200.0;
pub const RADIUS: f64 = 0.35;
pub const WHEELBASE: f64 = 2.6;
pub const STIFFNESS: f64 = 30_000.0;
/// Metres that its weight compresses each spring by, and the height of its centre then.
pub const SAG: f64 = MASS * G / 4.0 / STIFFNESS;
pub const HEIGHT: f64 = 0.75 - SAG;

/// Rear and front on the −X side, then the same on the other.
pub fn wheels(change: impl Fn(Wheel) -> Wheel) -> Vehicle {
    let places = [-0.8, 0.8].into_iter().flat_map(|x| [-1.3, 1.3].map(|z| (x, z)));
    Vehicle::new(places.map(|(x, z)| change(Wheel::default().at(v(x, -0.4, z)).driven(true).steers(z > 0.0))))
}

/// It faces +Z, and rests on the plane y = 0.
pub fn car() -> Object {
    block(1.6, 0.4, 3.8).dynamic().at(v(0, HEIGHT, 0)).mass(n(MASS)).vehicle(wheels(|wheel| wheel))
}

pub fn road() -> Object {
    block(2000, 2, 2000).at(v(0, -1, 0)).friction(n(1))
}

/// The car, and the road under it, each turned about the origin by these degrees.
pub fn tilted(car: Object, x: f64, z: f64) -> [Object; 2] {
    let rotation = turn(x, 0, z);
    [car, road()].map(|object| {
        let position = rotation.rotate(object.position);
        object.at(position).rotated(rotation)
    })
}

pub fn torque(newton_metres: impl Into<f64>) -> Controls {
    Controls::default().torque(n(newton_metres))
}

pub fn brake(newton_metres: impl Into<f64>) -> Controls {
    Controls::default().brake(n(newton_metres))
}

pub fn steer(degrees: impl Into<f64>) -> Controls {
    Controls::default().steer(n(degrees))
}

pub fn control(world: &mut World, controls: Controls) {
    world.set(IT, Property::Controls(controls)).unwrap();
}

pub fn at_rate(rate: u32, objects: impl IntoIterator<Item = Object>) -> World {
    world_with(Settings::default().tick_rate(rate), objects)
}

pub fn loads(world: &World, vehicle: ObjectId) -> Vec<f64> {
    world.wheels(vehicle).iter().map(|wheel| wheel.load.to_f64()).collect()
}

/// The car's joules: of motion, of height, and in its springs.
pub fn energy(world: &World) -> f64 {
    let body = world.body(IT);
    let moments = glam::DVec3::new(0.16 + 14.44, 2.56 + 14.44, 2.56 + 0.16) * MASS / 12.0;
    let spin = body.rotation.inverse() * body.spin;
    let springs: f64 = world.wheels(IT).iter().map(|wheel| STIFFNESS * wheel.compression.to_f64().powi(2)).sum();
    (MASS * body.velocity.length_squared() + moments.dot(spin * spin) + springs) / 2.0 + MASS * G * body.position.y
}
