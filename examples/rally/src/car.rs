//! A car, and what its driver's keys do.

use lockjoint_sim::{
    Controls, Edit, Error, Fx, Object, ObjectId, Pose, Property, Shape, Vec3, Vehicle, Wheel, World, fx, vec3,
};
use serde::{Deserialize, Serialize};

/// Metres a second, forward and back.
const TOP_SPEEDS: [Fx; 2] = [fx!(16), fx!(5)];

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// Each is -1, 0 or 1.
    pub throttle: i8,
    pub left: i8,
    /// Asks to be put back on the track.
    pub rescue: bool,
}

pub fn car(at: Pose) -> Object {
    let wheel = |x, z| Wheel::default().at(Vec3::new(x, fx!(-0.3), z)).grip(fx!(1.2)).driven(true).steers(z > Fx::ZERO);
    let wheels = [fx!(-0.8), fx!(0.8)].into_iter().flat_map(|x| [fx!(-1.1), fx!(1.1)].map(|z| wheel(x, z)));
    let body = Object::new(Shape::cuboid(vec3!(1.8, 0.5, 3.2))).dynamic().mass(fx!(900)).friction(fx!(0.2));
    let body = body.centre_of_mass(vec3!(0, -0.25, 0)).rolling_resistance(fx!(0.03));
    body.vehicle(Vehicle::new(wheels)).at(at.position).rotated(at.rotation).named("car")
}

pub fn drive(world: &mut World, id: ObjectId, keys: Keys) -> Result<(), Error> {
    let Some(car) = world.object(id) else { return Ok(()) };
    let speed = car.velocity().dot(car.rotation().rotate(Vec3::Z));
    // An input comes from another machine, so the game bounds it.
    let [throttle, left] = [keys.throttle, keys.left].map(|key| i32::from(key.signum()));
    let is_braking = speed * throttle < -Fx::ONE;
    let has_power = !is_braking && speed * throttle < TOP_SPEEDS[usize::from(throttle < 0)];
    let controls = Controls::default()
        .torque(fx!(450) * if has_power { throttle } else { 0 })
        .brake(fx!(700) * i32::from(is_braking))
        .steer(if speed > fx!(11) { fx!(12) } else { fx!(25) } * left);
    // A replay need not hold an edit that changes nothing.
    if car.controls() == controls { Ok(()) } else { world.set(id, Property::Controls(controls)) }
}

pub fn put_down(world: &mut World, id: ObjectId, at: Pose) -> Result<(), Error> {
    let (still, placed) = (Vec3::ZERO, [Property::Position(at.position), Property::Rotation(at.rotation)]);
    let properties = placed.into_iter().chain([Property::Velocity(still), Property::AngularVelocity(still)]);
    world.apply(&Edit::Batch(properties.map(|property| Edit::Set(id, property)).collect())).map(drop)
}
