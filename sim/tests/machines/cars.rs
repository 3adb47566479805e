//! A car made of joints: sprung struts, steered front wheels and cylinders for tyres.

use lockjoint_sim::{Joint, Motor, Object, ObjectId, Settings, Shape, World};

use crate::meter::widest_gap;
use crate::rig::*;
use crate::support::*;

const WHEELBASE: f64 = 2.6;
const TYRE: f64 = 0.35;

/// 1,340 kg, rolling along +X at `speed`. The chassis is [`IT`], and the road comes after the car.
fn car(speed: f64, axle: &Joint, road: Object) -> Vec<Object> {
    let mut parts = vec![block(3.8, 0.5, 1.5).dynamic().mass(n(1200)).at(v(0, 0.75, 0))];
    let last = |parts: &[Object]| id(parts.len() as u64);
    for (x, z) in [(-0.5, -0.9), (-0.5, 0.9), (0.5, -0.9), (0.5, 0.9)] {
        let hub = v(x * WHEELBASE, TYRE, z);
        let carrier = cube(0.15).mass(n(10)).collide(false).at(hub);
        let spring = Motor::target(n(-0.08)).spring(n(36_000), n(3000));
        parts.push(carrier.clone().joint(Joint::slider().to(IT).limits(n(-0.15), n(0.2)).motor(spring)));
        if x > 0.0 {
            let kingpin = Joint::hinge().to(last(&parts)).limits(n(-35), n(35)).motor(Motor::target(n(0)));
            parts.push(carrier.named("steering").joint(kingpin.force(n(5000))));
        }
        let wheel = cylinder(TYRE, 0.25).mass(n(20)).friction(n(1)).layers(2).mask(4).at(hub).rotated(turn(90, 0, 0));
        let spin = v(0, 0, -(speed / TYRE).to_degrees());
        parts.push(wheel.angular_velocity(spin).joint(axle.clone().to(last(&parts))));
    }
    parts.into_iter().map(|part| part.velocity(v(speed, 0, 0))).chain([road.friction(n(1)).layers(5)]).collect()
}

fn steer(world: &mut World, degrees: f64) {
    let kingpins: Vec<ObjectId> = world.named("steering").map(|part| part.id()).collect();
    kingpins.into_iter().for_each(|kingpin| world.set_motor(kingpin, Some(Motor::target(n(degrees)))).unwrap());
}

/// 200 m square, in cells of 2 m.
fn field(height: impl Fn(f64, f64) -> f64) -> Object {
    let heights: Vec<_> = (0..101 * 101).map(|i| n(height(f64::from(i % 101), f64::from(i / 101)))).collect();
    Object::new(Shape::heightfield(heights, 101, [n(200); 2]).unwrap())
}

#[test]
fn free_wheels_lose_no_speed_and_no_heading_on_a_flat_heightfield() {
    let end = world(car(50.0, &Joint::hinge(), field(|_, _| 0.0).at(v(90, 0, 0.3)))).after(180);
    near(end.velocity.x, 50, 0.3, "speed");
    near(end.position.z, 0, 0.1, "veer");
}

#[test]
fn the_turning_circle_is_the_wheelbase_over_the_tangent_of_the_steering() {
    let mut world = world(car(15.0, &Joint::hinge(), ground()));
    steer(world.run(30), 4.0);
    let path = world.run(90).track(120);
    let [way, angle] =
        path.iter().fold([0.0; 2], |[way, angle], car| [way + car.velocity.length(), angle + car.spin.y]);
    near(way / angle, WHEELBASE / 4_f64.to_radians().tan(), 1.5, "radius");
}

#[test]
fn torque_sets_the_acceleration_until_friction_does() {
    // Each wheel's inertia counts as half its mass again.
    for (torque, want) in [(300, 4.0 * 300.0 / TYRE / 1380.0), (5000, G)] {
        let axle = Joint::hinge().motor(Motor::speed(n(-8000))).force(n(torque));
        let end = world(car(0.0, &axle, ground())).after(120);
        near(end.velocity.x / 2.0, want, want / 40.0, &format!("acceleration with {torque} N·m"));
    }
}

#[test]
fn brakes_hold_a_car_that_is_awake_on_a_slope_of_twenty_degrees() {
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    let brake = Joint::hinge().motor(Motor::speed(n(0))).force(n(10_000));
    let settings = Settings::default().gravity(v(G * sin, -G * cos, 0)).sleep(false);
    let path = world_with(settings, car(0.0, &brake, ground())).track(600);
    near(path[599].position.x, path[179].position.x, 0.005, "place after 7 s more");
}

#[test]
fn a_car_that_is_driven_round_rough_ground_stays_closed() {
    let rough = field(|x, z| 0.5 * (x / 3.0).sin() * (z / 4.0).cos() + 0.06 * (1.3 * x + 0.9 * z).sin() - 0.6);
    let mut world = sleepless(car(0.0, &Joint::hinge().motor(Motor::speed(n(-1000))).force(n(400)), rough));
    steer(&mut world, 8.0);
    at_most(widest_gap(&mut world, 420), 0.005, "widest gap");
    at_most(15.0, world.body(IT).position.length(), "the least distance that it should have gone");
}
