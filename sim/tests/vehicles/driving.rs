//! Torque, brakes, steering and grip. Each case runs in both solvers.

use lockjoint_sim::{Joint, Object, World};

use crate::rig::*;
use crate::support::*;

/// The car as it is, and with a slack rope, whose joint sends it to the direct solver.
fn both([car, road]: [Object; 2], rate: u32) -> [World; 2] {
    let tethered = car.clone().joint(Joint::rope().length(n(5000)));
    [car, tethered].map(|car| at_rate(rate, [car, road.clone()]))
}

fn on_road(car: Object) -> [World; 2] {
    both([car, road()], 60)
}

#[test]
fn a_car_accelerates_by_its_torque_and_shifts_its_weight_back() {
    let acceleration = 4.0 * 300.0 / RADIUS / MASS;
    for rate in [20, 60, 240] {
        for mut world in both([car().controls(torque(300)), road()], rate) {
            let car = world.after(3 * rate);
            near_vector(car.velocity, [0.0, 0.0, 3.0 * acceleration], 0.01, "velocity after 3 s");
            let shift = MASS * acceleration * car.position.y / WHEELBASE / 2.0;
            near(loads(&world, IT)[0], MASS * G / 4.0 + shift, 30, "load on a rear wheel");
            let wheel = world.wheels(IT)[0];
            near(wheel.spin.to_f64().to_radians() * RADIUS, car.velocity.z, 0.03, "speed of the tread");
            at_most(wheel.slip.to_f64(), 0.01, "slip");
        }
    }
}

#[test]
fn a_gentle_torque_is_not_lost_at_speed() {
    for mut world in on_road(car().velocity(v(0, 0, 60)).controls(torque(0.5))) {
        near(world.after(120).velocity.z - 60.0, 2.0 * 4.0 * 0.5 / RADIUS / MASS, 0.001, "speed gained");
    }
}

#[test]
fn too_much_torque_spins_the_wheels_and_gives_only_their_grip() {
    let car = car().vehicle(wheels(|wheel| wheel.grip(n(0.8)))).controls(torque(-3000));
    for mut world in both([car, road().friction(n(0.25))], 60) {
        near_vector(world.after(120).velocity, [0.0, 0.0, -2.0 * 0.2 * G], 0.03, "velocity");
        assert!(world.wheels(IT).iter().all(|wheel| wheel.slip > n(20) && wheel.spin < n(-4000)));
    }
}

#[test]
fn locked_wheels_stop_a_car_by_their_grip_whichever_way_it_slides() {
    for rate in [20, 60, 240] {
        for [x, z] in [[0.0, 20.0], [12.0, -16.0]] {
            for mut world in both([car().velocity(v(x, 0, z)).controls(brake(10_000)), road().friction(n(0.8))], rate) {
                world.run(rate);
                let (speed, wheel) = (world.body(IT).velocity.length(), world.wheels(IT)[1]);
                assert_eq!(wheel.spin, n(0));
                near(wheel.slip.to_f64(), speed, 0.3, "slip");
                let (car, seconds) = (world.after(5 * rate), 20.0 / 2.0 / (0.8 * G));
                near_vector(car.position, [x * seconds, HEIGHT, z * seconds], 0.25, "where it stops");
                assert!(car.asleep);
            }
        }
    }
}

#[test]
fn a_light_brake_and_rolling_resistance_slow_it_by_their_own_force() {
    for mut world in on_road(car().velocity(v(0, 0, 20)).controls(brake(210)).rolling_resistance(n(0.02))) {
        near(world.after(120).velocity.z, 20.0 - 2.0 * (4.0 * 210.0 / RADIUS / MASS + 0.02 * G), 0.02, "speed");
        at_most(world.wheels(IT)[0].slip.to_f64(), 0.01, "slip");
    }
}

fn radius(world: &mut World) -> f64 {
    let rate = world.settings().tick_rate;
    let car = world.after(3 * rate);
    car.velocity.length() / car.spin.y
}

#[test]
fn a_car_turns_on_its_geometric_circle() {
    for rate in [20, 60, 240] {
        for mut world in both([car().velocity(v(0, 0, 8)).controls(steer(6)), road()], rate) {
            near(radius(&mut world), WHEELBASE / 6_f64.to_radians().tan(), 0.5, "radius");
        }
    }
}

#[test]
fn at_full_lock_every_wheel_aims_at_one_centre_and_none_scrubs() {
    let rear = WHEELBASE / 35_f64.to_radians().tan();
    for mut world in on_road(car().velocity(v(0, 0, 2)).controls(steer(-35))) {
        near(radius(&mut world), -rear.hypot(WHEELBASE / 2.0), 0.06, "radius");
        near(world.wheels(IT)[1].steer.to_f64(), -(WHEELBASE / (rear - 0.8)).atan().to_degrees(), 0.01, "inner wheel");
        let speed = world.body(IT).velocity.length();
        near(world.after(120).velocity.length(), speed, 0.05, "speed 2 s later");
    }
}

#[test]
fn no_steering_turns_it_harder_than_its_grip() {
    for mut world in both([car().velocity(v(0, 0, 25)).controls(steer(20)), road().friction(n(0.5))], 60) {
        let path = world.track(90);
        let pulls = path.windows(2).skip(30).map(|two| (two[1].velocity - two[0].velocity).with_y(0.0).length() * 60.0);
        near(pulls.fold(0.0, f64::max), 0.48 * G, 0.03 * G, "the most acceleration");
    }
}

#[test]
fn a_braked_car_parks_on_a_hill_without_creeping() {
    for (pitch, roll, held) in [(20.0, 0.0, 2000), (0.0, 20.0, 0), (-15.0, 15.0, 2000)] {
        let parked = || tilted(car().controls(brake(held)), pitch, roll);
        for mut world in both(parked(), 60) {
            assert!(held == 0 || world.after(300).asleep, "on {pitch}° and {roll}°");
        }
        let [car, road] = parked();
        for mut world in both([car.can_sleep(false), road], 60) {
            let start = world.after(240).position;
            let moved = world.after(600).position - start;
            // With no brake it is free to roll along the level.
            at_most(if held == 0 { moved.with_z(0.0) } else { moved }.length(), 1e-4, "creep in 10 s");
        }
    }
}

#[test]
fn on_a_hill_it_rolls_with_too_little_brake_and_slides_with_too_little_grip() {
    let (sine, cosine) = 20_f64.to_radians().sin_cos();
    for mut world in both(tilted(car().controls(brake(105)), 20.0, 0.0), 60) {
        near(world.after(120).velocity.length(), 2.0 * (G * sine - 1.0), 0.02, "rolling speed");
    }
    let [car, road] = tilted(car().controls(brake(5000)), 20.0, 0.0);
    for mut world in both([car, road.friction(n(0.2))], 60) {
        near(world.after(120).velocity.length(), 2.0 * G * (sine - 0.2 * cosine), 0.03, "sliding speed");
    }
}

#[test]
fn a_wheels_pose_rolls_as_far_as_the_car_goes() {
    let mut world = world([car().velocity(v(0, 0, 3)), road()]);
    let gone = world.after(100).position.z;
    let (sine, cosine) = (gone / RADIUS).sin_cos();
    let pose = world.wheels(IT)[3].pose;
    near_vector(real(pose.position), [0.8, RADIUS, gone + 1.3], 1e-3, "its centre");
    near_vector(real(pose.rotation.rotate(v(0, 1, 0))), [0.0, cosine, sine], 1e-3, "the spoke that began upright");
}
