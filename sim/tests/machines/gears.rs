//! Gears, against the ratios and the inertias that theory gives.

use lockjoint_sim::{Fx, Joint, Motor, Object, Property, Snapshot, World};

use crate::support::*;

/// It turns about Y, with a moment of `mass` / 6.
fn wheel(x: f64, mass: f64) -> Object {
    block(1, 0.2, 1).at(v(x, 0, 0)).mass(n(mass)).collide(false).joint(Joint::hinge())
}

fn meshed(object: Object, to: u64, ratio: f64) -> Object {
    object.named_joint("mesh", Joint::gear(id(to), n(ratio)))
}

fn driven(mut object: Object, speed: f64, force: Option<f64>) -> Object {
    object.joint = object.joint.map(|joint| joint.motor(Motor::speed(n(speed))));
    object.joint.iter_mut().for_each(|joint| joint.force = force.map(n));
    object
}

fn position(world: &World, number: u64) -> f64 {
    world.body(id(number)).joint()
}

#[test]
fn a_gear_keeps_its_ratio_over_many_turns_and_through_a_save() {
    for ratio in [-2.5, 0.01, 7.0] {
        let mut world = weightless([driven(wheel(0.0, 10.0), 720.0, None), meshed(wheel(3.0, 500.0), 1, ratio)]);
        let mut world = World::from(&Snapshot::from_bytes(&world.run(150).save().to_bytes()).unwrap());
        near(position(world.run(150), 1), 3600, 20, "the drive's angle");
        near(position(&world, 2), ratio * position(&world, 1), 0.02, "the driven angle");
    }
}

#[test]
fn a_motor_feels_the_load_times_the_square_of_the_ratio() {
    let mut world = weightless([driven(wheel(0.0, 6.0), 9000.0, Some(20.0)), meshed(wheel(3.0, 6.0), 1, -3.0)]);
    near(world.after(60).spin.y, 20.0 / (1.0 + 9.0), 0.01, "spin after 1 s");
    near(world.joint_reading((id(2), "mesh")).unwrap().torque().y.to_f64(), -6, 0.05, "torque on the driven wheel");
}

#[test]
fn a_weight_on_a_rack_falls_as_the_pinions_inertia_lets_it() {
    // 0.5 m of radius, so the pinion's 1 kg·m² counts as 4 kg.
    let rack = meshed(cube(0.2).at(v(3, 0, 0)).mass(n(4)).joint(Joint::slider()), 1, 0.5_f64.to_radians());
    let mut world = world([wheel(0.0, 6.0), rack]);
    near(world.run(60).body(id(2)).velocity.y, -G / 2.0, 0.01, "speed after 1 s");
    near(position(&world, 2), 0.5 * position(&world, 1).to_radians(), 1e-3, "the rack's offset");
}

#[test]
fn gears_on_a_free_carrier_keep_its_angular_momentum() {
    let on_carrier = |x: f64, mass: f64| wheel(x, mass).joint(Joint::hinge().to(id(1)));
    let carrier = block(1, 0.2, 1).mass(n(60)).dynamic().collide(false);
    let mut world =
        weightless([carrier, driven(on_carrier(0.0, 6.0), 360.0, Some(50.0)), meshed(on_carrier(0.0, 12.0), 2, -2.0)]);
    world.run(120);
    // 10 ω + 1 (ω + s) + 2 (ω − 2 s) = 0
    near(world.body(IT).spin.y, 3.0 * std::f64::consts::TAU / 13.0, 0.005, "the carrier's spin");
    near(position(&world, 3), -2.0 * position(&world, 2), 0.05, "the driven angle");
}

#[test]
fn a_gear_joins_wheels_on_two_carriers_that_turn_by_themselves() {
    let carrier = |x: f64, spin: f64| wheel(x, 60.0).angular_velocity(v(0, spin, 0));
    let on = |x: f64, to: u64| wheel(x, 6.0).joint(Joint::hinge().to(id(to)));
    let kinematic = block(1, 1, 1).at(v(3, 0, 0)).kinematic().collide(false).angular_velocity(v(0, -50, 0));
    for other in [carrier(3.0, -50.0), kinematic] {
        let mut world =
            weightless([carrier(0.0, 100.0), other, driven(on(0.0, 1), 200.0, None), meshed(on(3.0, 2), 3, 1.5)]);
        near(position(world.run(120), 3), 400, 2, "the drive's angle");
        near(position(&world, 4), 1.5 * position(&world, 3), 0.05, "the driven angle");
    }
}

#[test]
fn a_limit_on_one_wheel_stops_a_train_of_them() {
    let last = meshed(wheel(6.0, 1.0).joint(Joint::hinge().max(n(600))), 2, -3.0);
    let mut world = weightless([driven(wheel(0.0, 50.0), 200.0, Some(500.0)), meshed(wheel(3.0, 5.0), 1, -2.0), last]);
    near(position(world.run(120), 1), 100, 0.2, "the first wheel's angle");
}

#[test]
fn a_gear_is_engaged_and_changed_where_the_wheels_stand() {
    let mut world = weightless([driven(wheel(0.0, 10.0), 90.0, None), wheel(3.0, 1.0)]);
    world.run(60).set_joint((id(2), "mesh"), Joint::gear(IT, n(2))).unwrap();
    near(position(world.run(60), 2), 180, 0.5, "after a second in low gear");
    world.update_joint((id(2), "mesh"), |joint| joint.ratio = Some(n(-1))).unwrap();
    near(position(world.run(60), 2), 90, 0.5, "after a second in reverse");
}

#[test]
fn a_gear_with_nothing_to_mesh_with_does_nothing_and_one_at_rest_sleeps() {
    let mut world = weightless([wheel(0.0, 6.0), meshed(wheel(3.0, 6.0), 1, 2.0)]);
    assert!(world.after(120).asleep);
    world.clear_joint(IT).unwrap();
    world.set(id(2), Property::AngularVelocity(v(0, 90, 0))).unwrap();
    near(position(world.run(60), 2), 90, 0.01, "the free wheel's angle");
    assert_eq!(world.body(IT).spin.length(), 0.0);
    for wrong in [
        Joint::gear(IT, Fx::ZERO),
        Joint::gear(IT, n(1)).break_torque(n(1)),
        Joint::new(lockjoint_sim::JointKind::Gear),
    ] {
        assert!(world.set_joint((id(2), "mesh"), wrong).is_err());
    }
}

#[test]
fn the_crane_slews_by_its_gear_lifts_by_its_winch_and_its_cab_sags_by_its_weight() {
    let mut world =
        include_str!("../../../fixtures/scenes/crane.json").parse::<lockjoint_sim::scene::Scene>().unwrap().world();
    near(position(world.run(420), 3), 90, 0.3, "the jib's angle");
    near(position(&world, 4), 1.5, 0.01, "the rope's length");
    near(world.body(id(5)).position.y, 4.8 - 100.0 * G / 10_000.0, 2e-3, "the cab's height");
}
