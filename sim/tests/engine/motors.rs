//! Motors and limits.

use lockjoint_sim::{Joint, Motor, Vec3};

use crate::scenes::{door, wheel};
use crate::support::*;

fn driven(motor: Motor) -> Joint {
    Joint::hinge().motor(motor)
}

#[test]
fn a_speed_motor_keeps_its_speed() {
    near(weightless([wheel(driven(Motor::speed(n(45))))]).after(120).joint(), 90, 0.5, "angle after 2 s");
}

#[test]
fn a_second_target_counts_from_the_same_zero() {
    let mut world = weightless([wheel(driven(Motor::target(n(60))))]);
    near(world.after(180).joint(), 60, 0.5, "first target");
    world.set_motor(IT, Some(Motor::target(n(-30)))).unwrap();
    near(world.after(180).joint(), -30, 0.5, "second target");
}

#[test]
fn a_motor_respects_its_force() {
    let lift = cube(1).mass(n(10)).joint(Joint::slider().motor(Motor::speed(n(5))).force(n(118.1)));
    near(world([lift]).after(60).velocity.y, 2, 0.03, "speed with 20 N to spare");
    let wheel = wheel(driven(Motor::speed(n(9000))).force(n(5)));
    near(weightless([wheel]).after(60).spin.y, 3, 0.01, "spin under 5 N·m");
}

#[test]
fn a_motor_between_free_bodies_turns_both() {
    let mut world = weightless([wheel(driven(Motor::speed(n(120))).to(OTHER)), block(1, 0.2, 1).dynamic().mass(n(30))]);
    near(world.after(60).spin.y.to_degrees(), 90, 0.1, "the light wheel");
    near(world.body(OTHER).spin.y.to_degrees(), -30, 0.1, "the heavy wheel");
}

#[test]
fn limits_count_whole_turns() {
    for limit in [180, 270, 720] {
        let hinge = driven(Motor::speed(n(180))).force(n(200)).limits(n(0), n(limit));
        near(weightless([wheel(hinge)]).after(400).joint(), limit, 0.5, "angle");
    }
}

#[test]
fn targets_count_whole_turns_and_are_not_overshot() {
    for target in [135, 180, -179, 450, 720] {
        let path = weightless([wheel(driven(Motor::target(n(target))))]).track(180);
        near(path[119].joint(), target, 0.5, "angle after 2 s");
        at_most(highest(&path, |wheel| wheel.joint().abs()), f64::from(target).abs() + 0.5, "furthest angle");
    }
}

#[test]
fn a_motor_with_modest_force_does_not_overshoot() {
    // Speeding up and braking at 30 rad/s² covers 180° in 0.65 s.
    let path = weightless([wheel(driven(Motor::target(n(180))).force(n(50)))]).track(120);
    near(path[119].joint(), 180, 0.5, "angle after 2 s");
    at_most(highest(&path, Body::joint), 180.5, "furthest angle");
}

#[test]
fn an_unlimited_motor_stops_at_a_limit() {
    for motor in [Motor::target(n(200)), Motor::speed(n(300))] {
        let path = weightless([wheel(driven(motor).max(n(50)))]).track(120);
        near(path[119].joint(), 50, 0.5, "angle");
        at_most(highest(&path, Body::joint), 50.5, "furthest angle");
    }
}

#[test]
fn a_target_with_stiffness_pulls_like_a_spring() {
    let lift = |damping: i32| {
        sleepless([cube(1).mass(n(2)).joint(Joint::slider().motor(Motor::target(n(1)).spring(n(50), n(damping))))])
    };
    let rest = 1.0 - 2.0 * G / 50.0;
    near(lift(10).after(300).joint(), rest, 0.002, "offset at rest");
    near(period(&lift(0).track(600), |lift| lift.joint() - rest), std::f64::consts::TAU / 5.0, 0.01, "period");

    let mut world = weightless([wheel(driven(Motor::target(n(0)).spring(n(2), n(0.5))))]);
    for _ in 0..300 {
        world.apply_torque(IT, v(0, 30, 0)).unwrap();
        world.step();
    }
    near(world.body(IT).joint(), 15, 0.1, "angle under 30 N·m, at 2 N·m a degree");
}

#[test]
fn a_slammed_door_does_not_pass_its_limit() {
    for spin in [560.0, 573.0, 590.0, 2300.0, 10_000.0] {
        let path = world([door(spin, Joint::hinge().limits(n(-175), n(175)))]).track(60);
        at_most(highest(&path, Body::joint), 175.25, &format!("angle at {spin}°/s"));
    }
}

#[test]
fn a_ball_motor_lifts_an_arm() {
    let shoulder = Joint::ball().anchor(v(0, 0.5, 0)).motor(Motor::rotation(turn(0, 0, 90)));
    let end = world([block(0.1, 1, 0.1).at(v(0, -0.5, 0)).joint(shoulder)]).after(180);
    near_vector(end.position, [0.5, 0.0, 0.0], 0.01, "the arm");
}

#[test]
fn a_ball_motor_keeps_a_spin() {
    for (motor, want) in [(Motor::spin(v(30, 0, 40)), [30.0, 0.0, 40.0]), (Motor::speed(n(70)), [0.0, 70.0, 0.0])] {
        let end = world([cube(1).joint(Joint::ball().motor(motor))]).after(400);
        near_vector(end.spin.map(f64::to_degrees), want, 0.1, "spin");
    }
}

#[test]
fn a_brake_holds_a_long_lever() {
    let knob = ball(0.05).at(Vec3::X).joint(driven(Motor::speed(n(0))).axis(Vec3::Z).anchor(-Vec3::X));
    near(sleepless([knob]).after(600).joint(), 0, 0.5, "angle under the brake");
}
