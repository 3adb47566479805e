//! Springs, dampers and stops.

use std::f64::consts::TAU;

use lockjoint_sim::{Fx, Object, Shape, Vec3};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_parked_car_sits_on_its_springs_and_sleeps_at_any_tick_rate() {
    for rate in [20, 60, 240] {
        let mut world = at_rate(rate, [car().at(v(0, 0.75, 0)), road()]);
        let car = world.after(4 * rate);
        near_vector(car.position, [0.0, HEIGHT, 0.0], 1e-4, "where it stands");
        assert!(car.asleep, "at {rate} Hz");
        for wheel in world.wheels(IT) {
            near(wheel.load.to_f64(), MASS * G / 4.0, 3, "load");
            near(wheel.pose.position.y.to_f64(), RADIUS, 1e-4, "height of a wheel");
            assert_eq!((wheel.ground, wheel.slip), (Some(OTHER), Fx::ZERO));
        }
    }
}

#[test]
fn it_heaves_with_the_period_and_the_decay_of_its_springs_and_dampers() {
    let car = car().at(v(0, HEIGHT + 0.05, 0)).vehicle(wheels(|wheel| wheel.damping(n(300))));
    let (path, swing) = (world([car, road()]).track(180), (4.0 * STIFFNESS / MASS).sqrt());
    near(period(&path, |car| car.position.y - HEIGHT), TAU / swing, 0.003, "period");
    // The backward Euler method adds ω² h / 2 to the rate of decay.
    let decay = 4.0 * 300.0 / MASS / 2.0 + swing * swing / 480.0;
    let peak = highest(&path[20..60], |car| car.position.y - HEIGHT);
    near(peak, 0.05 * (-decay * TAU / swing).exp(), 5e-4, "height after one swing");
}

#[test]
fn its_weight_is_shared_by_the_law_of_the_lever() {
    // The shape's centre is 0.4 m ahead of the middle of the wheels.
    let nose =
        Shape::compound([(Shape::cuboid(v(1.6, 0.4, 3)), lockjoint_sim::Pose::new(v(0, 0, 0.4), turn(0, 0, 0)))]);
    let mut heavy = car();
    heavy.shape = nose.unwrap();
    let mut world = world([heavy, road()]);
    assert!(world.after(300).asleep);
    // Pitching moves its centre a little further over the front wheels.
    let centre = world.object(IT).unwrap().centre_of_mass().z.to_f64();
    let [rear, front] = [0, 1].map(|at| world.wheels(IT)[at].pose.position.z.to_f64());
    near(centre - rear, 1.7, 0.02, "lever");
    near(loads(&world, IT)[1], MASS * G / 2.0 * (centre - rear) / (front - rear), 5, "load on a front wheel");
}

#[test]
fn a_toy_and_a_mining_truck_sit_and_drive_as_a_car_does() {
    for (mass, size) in [(0.02, 0.02), (1200.0, 1.0), (6e5, 5.0)] {
        let (stiffness, sag) = (mass * G / 4.0 / (SAG * size), SAG * size);
        let wheels = wheels(|wheel| {
            let wheel = wheel.at(wheel.position * n(size)).radius(n(RADIUS * size)).travel(n(0.3 * size));
            wheel.stiffness(n(stiffness)).damping(n((stiffness * mass / 4.0).sqrt()))
        });
        let body = block(1.6 * size, 0.4 * size, 3.8 * size).dynamic().at(v(0, 0.75 * size, 0));
        let mut world = world([body.mass(n(mass)).vehicle(wheels), road()]);
        let parked = world.after(400);
        near(parked.position.y, 0.75 * size - sag, sag / 200.0, "ride height");
        assert!(parked.asleep, "{mass} kg");
        control(&mut world, torque(2.0 * mass / 4.0 * RADIUS * size));
        near(world.after(120).velocity.z, 4, 0.02, "speed after 2 s at 2 m/s²");
    }
}

#[test]
fn an_overloaded_car_rests_on_its_stops_and_still_drives() {
    let mut world = world([car().mass(n(20_000)), road()]);
    let parked = world.after(180);
    near(parked.position.y, 0.75 - 0.3, 0.001, "ride height");
    near(loads(&world, IT).iter().sum(), 20_000.0 * G, 200, "load");
    assert!(parked.asleep);
    control(&mut world, torque(1750));
    near(world.after(60).velocity.z, 1, 0.01, "speed");
}

#[test]
fn a_hard_landing_ends_on_the_stops_and_gains_no_energy() {
    for rate in [20, 60, 240] {
        let mut world = at_rate(rate, [car().at(v(0, 2, 0)).velocity(v(0, -12, 10)), road()]);
        let (start, mut lowest) = (energy(&world), f64::MAX);
        for _ in 0..3 * rate {
            lowest = lowest.min(world.after(1).position.y);
            at_most(energy(&world), start, "joules");
        }
        assert!(lowest > 0.445 && (rate < 240 || lowest < 0.46), "{lowest} m at {rate} Hz");
        near_vector(world.body(IT).velocity, [0.0, 0.0, 10.0], 0.02, "velocity afterwards");
    }
}

#[test]
fn springs_far_too_stiff_for_a_substep_hold_a_car_still() {
    let stiff = car().at(v(0, 0.76, 0)).vehicle(wheels(|wheel| wheel.stiffness(n(2e9)).damping(n(0))));
    let parked = world([stiff, road()]).after(120);
    near_vector(parked.position, [0.0, 0.75, 0.0], 0.001, "where it stands");
    assert!(parked.asleep);
}

#[test]
fn on_its_roof_it_goes_nowhere_and_sleeps_once_its_wheels_run_down() {
    let mut world = world([car().at(v(0, 0.2, 0)).rotated(turn(0, 0, 180)).controls(torque(300)), road()]);
    let car = world.after(60);
    near_vector(car.position, [0.0, 0.2, 0.0], 0.001, "where it lies");
    assert!(!car.asleep && world.wheels(IT).iter().all(|wheel| wheel.ground.is_none() && wheel.spin > n(1000)));
    control(&mut world, torque(0));
    assert!(world.after(600).asleep);
}

#[test]
fn wheels_do_nothing_for_a_body_that_is_not_dynamic_or_touches_nothing() {
    let ghost = |car: Object| world([car.controls(torque(300)), road()]).after(60).velocity;
    near_vector(ghost(car().collide(false)), [0.0, -G, 0.0], 1e-6, "velocity with `collide` off");
    near_vector(ghost(car().mask(2)), [0.0, -G, 0.0], 1e-6, "velocity on other layers");
    near_vector(ghost(car().kinematic().velocity(Vec3::X)), [1.0, 0.0, 0.0], 0.0, "kinematic velocity");
}
