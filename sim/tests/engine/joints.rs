//! What each of the six joints holds and leaves free.

use std::f64::consts::TAU;

use glam::DVec3;
use lockjoint_sim::{Joint, Object, Vec3};

use crate::scenes::{door, pendulum};
use crate::support::*;

#[test]
fn a_pendulum_has_the_textbook_period() {
    let want = TAU * (1.001 / G).sqrt() * (1.0 + 5_f64.to_radians().powi(2) / 16.0);
    near(period(&sleepless([pendulum(5.0)]).track(1200), |bob| bob.position.x), want, want / 1000.0, "period");
}

#[test]
fn a_pendulum_keeps_its_energy_for_a_minute() {
    let path = sleepless([pendulum(90.0)]).run(3420).track(180);
    near(highest(&path, |bob| bob.position.y), 0, 0.01, "height of the last swings");
}

#[test]
fn a_pendulum_swings_the_same_at_any_mass() {
    let swing = |mass: f64| period(&sleepless([pendulum(10.0).mass(n(mass))]).track(600), |bob| bob.position.x);
    for mass in [1e-4, 0.001, 1e5, 1e9] {
        near(swing(mass), swing(1.0), 0.001, "period");
    }
}

#[test]
fn a_door_turns_counter_clockwise_and_stops_at_its_limit() {
    let swing = world([door(120.0, Joint::hinge().limits(n(0), n(100)))]).track(120);
    near(swing[29].joint(), 60, 1, "angle after half a second");
    near(swing[29].position.z, -0.5 * 60_f64.to_radians().sin(), 0.01, "where the door is");
    near(highest(&swing, Body::joint), 100, 1, "widest angle");
    at_most(highest(&swing, |door| door.point(-0.5, 0.0, 0.0).length()), 0.003, "gap at the hinge");
}

#[test]
fn a_hinge_reads_its_total_angle_its_wrapped_angle_and_its_speed() {
    let mut world = world([door(-200.0, Joint::hinge())]);
    let reading = world.run(180).joint_reading(IT).unwrap();
    near(reading.position().unwrap().to_f64(), -600, 1, "total angle");
    near(reading.wrapped_angle().unwrap().to_f64(), 120, 1, "wrapped angle");
    near(reading.speed().unwrap().to_f64(), -200, 0.5, "speed");
}

#[test]
fn a_joint_reads_the_load_that_it_carries() {
    let mut world = sleepless([cube(1).mass(n(10)).joint(Joint::weld().anchor(v(-2, 0, 0)))]);
    let reading = world.run(30).joint_reading(IT).unwrap();
    near_vector(real(reading.force()), [0.0, 10.0 * G, 0.0], 0.1, "force");
    near_vector(real(reading.torque()), [0.0, 0.0, 20.0 * G], 0.2, "torque about the anchor");
    assert_eq!(reading.position(), None);
}

#[test]
fn a_hinge_between_differently_turned_bodies_starts_at_rest() {
    let hinge = Joint::hinge().to(OTHER).axis(v(1, 2, 3)).anchor(v(-1, 0, 0));
    let held = cube(1).at(v(3, 0, 0)).rotated(turn(-60, 10, 45)).joint(hinge);
    let end = weightless([held, cube(1).rotated(turn(20, 75, -130))]).after(120);
    near_vector(end.position, [3.0, 0.0, 0.0], 1e-4, "position");
    near(end.joint(), 0, 0.01, "angle");
}

#[test]
fn a_slider_runs_along_its_own_axis_to_its_limit() {
    let path = world([cube(1).rotated(turn(0, 0, 30)).joint(Joint::slider().axis(v(3, 0, 0)).min(n(-2)))]).track(240);
    near(path[29].velocity.length(), G / 4.0, 0.01, "speed after half a second");
    near(path[239].joint(), -2, 0.01, "offset");
    near_vector(path[239].position, [-(3_f64.sqrt()), -1.0, 0.0], 0.01, "the rail's end");
}

#[test]
fn a_ball_joint_stays_in_its_cone() {
    let arm = block(0.1, 1, 0.1).at(v(0, -0.5, 0)).velocity(v(3, 0, 2));
    let path = world([arm.joint(Joint::ball().anchor(v(0, 0.5, 0)).swing(n(30)))]).track(180);
    near(highest(&path, |arm| arm.position.angle_between(DVec3::NEG_Y).to_degrees()), 30, 1, "widest swing");
}

#[test]
fn a_ball_joint_twists_only_to_its_limits() {
    for (spin, limit) in [(400, 70.0_f64), (-400, -20.0)] {
        let end =
            weightless([cube(1).angular_velocity(v(0, spin, 0)).joint(Joint::ball().limits(n(-20), n(70)))]).after(60);
        near(end.rotation.to_scaled_axis().y.to_degrees(), limit, 1, "twist");
    }
}

#[test]
fn a_rope_is_free_until_it_is_tight() {
    let rope = Joint::rope().anchor(v(0, 0.3, 0)).length(n(2));
    let fall = world([ball(0.3).at(v(0, 5, 0)).mass(n(1)).joint(rope)]).track(300);
    near(fall[29].velocity.y, -G / 2.0, 1e-3, "speed while slack");
    near(fall[299].position.y, 3, 0.005, "resting height");
    at_most(highest(&fall, Body::joint), 2.01, "longest span");
}

#[test]
fn a_spring_has_the_textbook_sag_and_period() {
    let hung = |spring: Joint| sleepless([ball(0.1).at(v(0, -1, 0)).mass(n(2)).joint(spring.to_anchor(Vec3::ZERO))]);
    let rest = 1.0 + 2.0 * G / 50.0;
    near(hung(Joint::spring()).after(900).joint(), rest, 0.005, "length at rest");
    let bounce = hung(Joint::spring().damping(n(0))).track(600);
    near(period(&bounce, |bob| bob.position.y + rest), TAU / 5.0, 0.01, "period");
}

#[test]
fn a_very_stiff_spring_on_a_light_body_is_stable() {
    let spring = Joint::spring().to_anchor(Vec3::ZERO).stiffness(n(1e9)).damping(n(0));
    let path = world([ball(0.1).at(v(0, -1.01, 0)).mass(n(0.001)).joint(spring)]).track(120);
    at_most(highest(&path, |bob| (bob.joint() - 1.0).abs()), 0.0101, "stretch");
}

#[test]
fn a_spring_whose_ends_coincide_exerts_no_force() {
    assert_eq!(weightless([ball(0.1).joint(Joint::spring())]).after(30).position, DVec3::ZERO);
}

#[test]
fn welded_bodies_move_as_one() {
    let welded = cube(1).mass(n(1)).at(v(2, 0, 0)).rotated(turn(10, 40, 70)).joint(Joint::weld().to(IT));
    let mut world = weightless([cube(1).mass(n(1)).velocity(v(0, 2, 0)), welded]);
    let (a, b) = (world.after(300), world.body(OTHER));
    at_most(a.point(2.0, 0.0, 0.0).distance(b.position), 0.002, "slip");
    near(a.velocity.y + b.velocity.y, 2, 0.002, "momentum");
    near(a.spin.z, -2.0 / (2.0 + 2.0 / 6.0), 0.01, "spin, from angular momentum");
}

#[test]
fn jointed_objects_collide_only_on_a_rope_or_spring_unless_told_otherwise() {
    let lands = |joint: Joint| {
        let held: Object = cube(1).at(Vec3::Y).joint(joint.to(OTHER));
        world([held, ground()]).after(60).position.y > 0.4
    };
    assert!(lands(Joint::rope().length(n(9))) && lands(Joint::spring()) && lands(Joint::slider().collide(true)));
    assert!(!lands(Joint::slider()) && !lands(Joint::rope().length(n(9)).collide(false)));
}
