//! Ropes with motors.

use lockjoint_sim::{Joint, Motor, Object};

use crate::rig::*;
use crate::support::*;

/// 10 kg, 2 m under its winch.
fn load(motor: Motor, force: f64) -> Object {
    ball(0.1)
        .mass(n(10))
        .at(v(0, 1, 0))
        .joint(Joint::rope().length(n(2)).to_anchor(v(0, 3, 0)).motor(motor).force(n(force)))
}

#[test]
fn a_winch_takes_a_load_to_its_length_either_way_and_lets_it_sleep() {
    for length in [0.5, 2.0, 4.0] {
        for (how, mut world) in both_solvers(world([load(Motor::target(n(length)), 400.0)])) {
            let end = world.after(200);
            near(end.joint(), length, 0.003, how);
            near(world.joint_reading(IT).unwrap().force().y.to_f64(), 10.0 * G, 1, how);
            assert!(end.asleep, "{how}");
        }
    }
}

#[test]
fn a_winch_pulls_with_no_more_than_its_force() {
    for (how, mut world) in both_solvers(world([load(Motor::speed(n(-50)), 150.0)])) {
        near(world.after(20).velocity.y, (15.0 - G) / 3.0, 0.01, how);
    }
    for (how, mut world) in both_solvers(world([load(Motor::target(n(1)), 90.0)])) {
        near(world.after(60).joint(), 2, 0.002, how);
    }
}

#[test]
fn a_winch_does_not_push() {
    let resting = [load(Motor::target(n(5)), 400.0), block(9, 1, 9).at(v(0, 0.4, 0))];
    for (how, mut world) in both_solvers(world(resting)) {
        assert!(world.after(90).asleep, "{how}");
        near(world.joint_reading(IT).unwrap().force().length().to_f64(), 0, 0.01, how);
    }
    for (how, mut world) in both_solvers(weightless([load(Motor::speed(n(0)), 400.0).velocity(v(0, 1, 0))])) {
        near(world.after(60).velocity.y, 1, 1e-3, how);
    }
}

#[test]
fn a_whirling_ball_keeps_its_angular_momentum_as_it_is_reeled_in() {
    for (how, mut world) in both_solvers(weightless([load(Motor::target(n(1)), 5000.0).velocity(v(2, 0, 0))])) {
        let end = world.after(180);
        near(end.joint(), 1, 0.005, how);
        near(end.velocity.length(), 4, 0.08, how);
    }
}

#[test]
fn a_winch_that_runs_at_a_speed_stops_when_the_rope_is_in() {
    for (how, mut world) in both_solvers(world([load(Motor::speed(n(-2)), 400.0)])) {
        near(world.after(30).velocity.y, 2, 0.01, how);
        world.run(90);
        at_most(highest(&world.track(30), |body| body.joint() + body.velocity.length()), 0.2, how);
    }
}
