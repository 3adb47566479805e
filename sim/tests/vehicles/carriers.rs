//! What a vehicle stands on, carries and tows.

use lockjoint_sim::{Joint, Motor, Object, Vehicle, Wheel};

use crate::rig::*;
use crate::support::*;

fn deck(length: f64) -> Object {
    block(4, 0.2, length).at(v(0, -0.1, 0)).friction(n(1))
}

#[test]
fn a_car_weighs_on_what_it_stands_on() {
    for (rate, mass) in [(20, 200.0), (60, 200.0), (240, 200.0), (60, 1.0)] {
        let sprung = Joint::slider().motor(Motor::target(n(0)).spring(n(100_000), n(10_000)));
        let mut world = at_rate(rate, [car(), deck(6.0).mass(n(mass)).joint(sprung)]);
        let deck = world.run(7 * rate).body(OTHER);
        near(deck.joint(), -(MASS + mass) * G / 100_000.0, 2e-4, "sag of the deck");
        assert!(deck.asleep, "{mass} kg at {rate} Hz");
    }
}

#[test]
fn a_car_tips_a_see_saw_once_it_is_past_the_middle() {
    let hinge = Joint::hinge().axis(v(1, 0, 0)).limits(n(0), n(8));
    let car = car().at(v(0, HEIGHT, -3)).velocity(v(0, 0, 1));
    let mut world = world([car, deck(14.0).mass(n(100)).joint(hinge)]);
    at_most(world.run(170).body(OTHER).joint().abs(), 0.05, "tilt before the middle");
    near(world.run(130).body(OTHER).joint(), 8, 0.1, "tilt after it");
}

#[test]
fn driving_along_a_raft_pushes_it_back_with_the_same_momentum() {
    // With a load of crates, the island is too large for the direct solver.
    for crates in [0, 40] {
        let raft = block(9, 0.2, 30).dynamic().at(v(0, -0.1, 0)).friction(n(1)).mass(n(2400 - 10 * crates));
        let ice = road().at(v(0, -1.2, 0)).friction(n(0));
        let load = (0..crates).map(|at| cube(0.5).mass(n(10)).at(v(at % 2 * 6 - 3, 0.25, at / 2 - 10)));
        let mut world = world([car().controls(torque(210)), raft, ice].into_iter().chain(load));
        near(world.after(90).velocity.z, 3, 0.02, "speed of the car");
        near(world.body(OTHER).velocity.z, -1.5, 0.02, "speed of the raft");
        near(world.body(IT).position.y, HEIGHT, 0.003, "ride height");
    }
}

#[test]
fn a_wheel_rests_on_a_plank_a_thousandth_of_its_load() {
    let plank = block(0.5, 0.04, 0.5).dynamic().mass(n(0.3)).at(v(0.8, 0.02, 1.3));
    let mut world = world([car().at(v(0, 0.8, 0)).controls(brake(2000)), road(), plank]);
    assert!(world.after(300).asleep);
    near_vector(world.body(id(3)).position, [0.8, 0.02, 1.3], 0.01, "where the plank is");
    near(world.wheels(IT)[3].pose.position.y.to_f64(), RADIUS + 0.04, 0.001, "height of its wheel");
}

#[test]
fn a_braked_car_rides_a_moving_platform_and_a_free_one_is_left_behind() {
    let lift = || deck(60.0).kinematic().velocity(v(0, 1, 2));
    let carried = world([car().controls(brake(2000)), lift()]).after(180);
    near_vector(carried.velocity, [0.0, 1.0, 2.0], 0.001, "velocity");
    near(carried.position.y, HEIGHT + 3.0, 0.001, "height");
    near_vector(world([car(), lift()]).after(180).velocity, [0.0, 1.0, 0.0], 0.001, "velocity with no brake");
}

#[test]
fn a_braked_car_keeps_its_place_on_a_turntable() {
    let table = block(30, 1, 30).at(v(0, -0.5, 0)).friction(n(1)).kinematic().angular_velocity(v(0, 30, 0));
    let mut world = world([car().at(v(6, HEIGHT, 0)).controls(brake(3000)), table]);
    let mut place = |ticks| {
        let car = world.after(ticks);
        world.body(OTHER).rotation.inverse() * car.position
    };
    let start = place(240);
    near_vector(place(600), start.to_array(), 0.01, "place on the table 10 s later");
}

#[test]
fn a_load_on_its_roof_lowers_it_and_goes_along() {
    let load = cube(0.8).mass(n(400)).at(v(0, HEIGHT + 0.6, 0));
    let mut world = world([car(), road(), load]);
    let parked = world.after(300);
    near(parked.position.y, 0.75 - 1600.0 * G / 4.0 / STIFFNESS, 2e-4, "ride height");
    assert!(parked.asleep);
    control(&mut world, torque(140));
    near(world.run(120).body(id(3)).velocity.z, 2, 0.02, "speed of the load");
}

fn trailer() -> Object {
    let axle = [-0.8, 0.8].map(|x| Wheel::default().at(v(x, -0.4, -0.2)));
    let hitch = Joint::ball().to(IT).anchor(v(0, 0, 2));
    block(1.6, 0.4, 2).at(v(0, HEIGHT, -4)).mass(n(600)).vehicle(Vehicle::new(axle)).joint(hitch)
}

#[test]
fn a_trailer_adds_its_mass_and_runs_straight_at_speed() {
    for rate in [20, 60, 240] {
        let mut world = at_rate(rate, [car().controls(torque(315)), road(), trailer()]);
        near(world.after(10 * rate).velocity.z, 20, 0.05, "speed");
        near(world.joint_reading(id(3)).unwrap().force().z.to_f64().abs(), 1200, 30, "pull of the hitch");
        world.apply_impulse(id(3), v(600, 0, 0)).unwrap();
        at_most(world.run(3 * rate).body(id(3)).spin.y.abs(), 0.005, "sway 3 s after a push");
    }
}

#[test]
fn a_trailer_cuts_the_corner_by_its_geometry() {
    let moving = v(0, 0, 3);
    let mut world = world([car().velocity(moving).controls(steer(20)), road(), trailer().velocity(moving)]);
    let trailer = world.run(420).body(id(3));
    let axle = trailer.velocity + trailer.spin.cross(trailer.point(0.0, 0.0, -0.2) - trailer.position);
    let rear = WHEELBASE / 20_f64.to_radians().tan();
    near(axle.length() / trailer.spin.y, (rear * rear + 0.7 * 0.7 - 2.2 * 2.2).sqrt(), 0.1, "radius of its axle");
}
