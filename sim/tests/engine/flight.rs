//! Bodies that touch nothing.

use glam::DVec3;
use lockjoint_sim::{Edit, Settings, Vec3};

use crate::support::*;

#[test]
fn a_dropped_ball_falls_by_the_book_at_any_tick_rate() {
    for rate in [20, 30, 50, 60, 144, 240] {
        let ball = world_with(Settings::default().tick_rate(rate), [ball(0.5)]).after(rate);
        near(ball.velocity.y, -G, 1e-4, "speed after 1 s");
        near(ball.position.y, -G / 2.0, 0.025, "height after 1 s");
    }
}

#[test]
fn gravity_scale_multiplies_gravity() {
    for scale in [0.0, -1.0, 2.5] {
        near(world([ball(0.5).gravity_scale(n(scale))]).after(60).velocity.y, -G * scale, 1e-4, "speed after 1 s");
    }
}

#[test]
fn a_slow_ball_far_from_the_origin_still_moves() {
    let end = weightless([ball(0.5).at(v(999_999_000, 0, 0)).velocity(v(0.1, 0, 0))]).after(600);
    near(end.position.x, 999_999_001, 1e-5, "position after 10 s");
}

#[test]
fn damping_decays_speed_exponentially() {
    let moving = ball(0.5).velocity(v(10, 0, 0)).angular_velocity(v(0, 1000, 0));
    let end = weightless([moving.linear_damping(n(0.5)).angular_damping(n(1))]).after(120);
    near(end.velocity.x, 10.0 * (-1.0_f64).exp(), 0.02, "speed after 2 s");
    near(end.spin.y.to_degrees(), 1000.0 * (-2.0_f64).exp(), 2.5, "spin after 2 s");
}

#[test]
fn a_spinning_body_turns_at_its_angular_velocity() {
    for (object, degrees) in [(cube(1), 90.0_f64), (cube(1).kinematic(), 90.0), (ball(1), 3000.0)] {
        let end = weightless([object.angular_velocity(v(0, degrees, 0))]).after(60);
        let (sin, cos) = degrees.to_radians().sin_cos();
        near_vector(end.rotation * DVec3::X, [cos, 0.0, -sin], degrees * 1e-5, "where its X axis points");
    }
}

#[test]
fn a_box_spun_about_its_middle_axis_tumbles_and_keeps_its_angular_momentum() {
    let inertia = DVec3::new(4.0 + 9.0, 1.0 + 9.0, 1.0 + 4.0);
    let momentum = |body: &Body| body.rotation * (inertia * (body.rotation.inverse() * body.spin));
    let mut world = weightless([block(1, 2, 3).dynamic().angular_velocity(v(2, 180, 0))]);
    let (start, path) = (world.body(IT), world.track(600));
    at_most(0.9, highest(&path, |body| -(body.rotation * DVec3::Y).y), "how far it flipped");
    let drift = highest(&path, |body| momentum(body).distance(momentum(&start)));
    at_most(drift / momentum(&start).length(), 0.03, "change of angular momentum");
    let energy = |body: &Body| momentum(body).dot(body.spin);
    at_most(highest(&path, energy) / energy(&start), 1.0001, "energy");
}

#[test]
fn an_impulse_off_centre_also_spins() {
    let mut world = weightless([block(2, 1, 1).dynamic().mass(n(12)).at(v(10, 0, 0)).rotated(turn(90, 0, 0))]);
    world.apply_impulse_at(IT, v(0, 6, 0), v(11, 0, 0)).unwrap();
    near_vector(world.body(IT).velocity, [0.0, 0.5, 0.0], 1e-6, "velocity");
    near_vector(world.body(IT).spin, [0.0, 0.0, 6.0 / 5.0], 1e-6, "spin");
    world.apply(&Edit::AngularImpulse(IT, v(4, 0, -6))).unwrap();
    near_vector(world.body(IT).spin, [2.0, 0.0, 0.0], 1e-6, "spin after an angular impulse");
}

#[test]
fn forces_add_up_and_last_one_step() {
    let mut world = weightless([cube(1).mass(n(6))]);
    world.apply_force(IT, v(360, 0, 0)).unwrap();
    world.apply(&Edit::Force(IT, v(360, 0, 0), Some(v(0, 0, 0.5)))).unwrap();
    world.apply_torque(IT, v(0, -60, 0)).unwrap();
    assert_eq!(world.body(IT).velocity, DVec3::ZERO);
    for body in world.track(3) {
        near_vector(body.velocity, [2.0, 0.0, 0.0], 1e-6, "velocity");
        near_vector(body.spin, [0.0, 2.0, 0.0], 1e-6, "spin");
    }
}

#[test]
fn only_dynamic_bodies_feel_gravity_and_pushes() {
    let mut world = world([cube(1).kinematic().velocity(Vec3::X), block(1, 1, 1).at(v(1, 0, 0))]);
    for id in [IT, OTHER] {
        world.apply_impulse(id, v(0, 1e6, 0)).unwrap();
        world.apply_torque(id, v(0, 1e6, 0)).unwrap();
    }
    near_vector(world.after(120).position, [2.0, 0.0, 0.0], 1e-6, "the kinematic body");
    assert_eq!((world.body(OTHER).position, world.body(IT).spin), (DVec3::X, DVec3::ZERO));
}
