//! Coulomb's law over a patch that slides and spins, and on a surface that turns.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;
use lockjoint_sim::{Joint, Object, Vec3};

use crate::solids::*;
use crate::solvers::every_way;
use crate::support::*;

#[test]
fn side_spin_neither_turns_a_pool_ball_nor_is_lost() {
    for way @ (solver, rate) in every_way() {
        let ball = ball(0.0285).at(v(0, 0.0285, 0)).velocity(v(2, 0, 0)).angular_velocity(v(0, 3000, 0));
        let end = solver.world(rate, ball.friction(n(0.2)), ground().friction(n(0.2))).after(2 * rate);
        near_vector(end.velocity, [2.0 * 5.0 / 7.0, 0.0, 0.0], 0.002, &format!("{way:?}"));
        near(end.spin.y.to_degrees(), 3000, 3, &format!("{way:?}"));
    }
}

#[test]
fn a_spinning_face_slows_as_if_evenly_pressed() {
    // Each with its mean distance from the middle, and the square of its radius of gyration.
    let cases = [
        (cylinder(0.3, 0.05).at(v(0, 0.025, 0)), 0.2, 0.045),
        (cube(1).at(v(0, 0.5, 0)), 0.3826, 1.0 / 6.0),
        (block(0.5, 1, 0.5).dynamic().at(v(0, 0.5, 0)), 0.3826 * 0.5, 0.25 / 6.0),
        (cube(0.05).at(v(0, 0.025, 0)), 0.3826 * 0.05, 0.0025 / 6.0),
        (block(2, 0.02, 0.04).dynamic().at(v(0, 0.01, 0)), 0.5, 1.0 / 3.0),
    ];
    for way @ (solver, rate) in every_way() {
        for (object, radius, gyration) in cases.clone() {
            let spin: f64 = 0.5 * G * radius / gyration / 2.0;
            let path = solver.world(rate, object.angular_velocity(v(0, spin.to_degrees(), 0)), ground()).track(rate);
            let what = format!("{way:?} with a patch of {radius} m");
            near(path[rate as usize * 3 / 10 - 1].spin.y / spin, 0.4, 0.02, &what);
            at_most(path[rate as usize * 11 / 20].spin.length(), 0.01, &what);
        }
    }
}

/// How far a disc slides, by Coulomb's law at each of many points under even pressure.
fn summed_slide(radius: f64, mut speed: f64, mut spin: f64) -> f64 {
    let spot =
        |at: i32| DVec2::from_angle(f64::from(at) * TAU * 0.618_034) * radius * ((f64::from(at) + 0.5) / 400.0).sqrt();
    let (spots, mut distance): (Vec<_>, _) = ((0..400).map(spot).collect(), 0.0);
    while speed > 0.005 {
        let (mut force, mut torque) = (0.0, 0.0);
        for spot in &spots {
            let friction = -(DVec2::X * speed + spot.perp() * spin).normalize() * 0.5 * G / 400.0;
            (force, torque) = (force + friction.x, torque + spot.perp_dot(friction));
        }
        (speed, spin) = (speed + force / 1000.0, spin + torque / (radius * radius / 2.0) / 1000.0);
        distance += speed / 1000.0;
    }
    distance
}

#[test]
fn a_spinning_puck_slides_further() {
    for spin in [0.0, 10.0, 50_f64] {
        let distance = summed_slide(0.3, 2.0, spin);
        for way @ (solver, rate) in every_way() {
            let puck = cylinder(0.3, 0.05).at(v(0, 0.025, 0)).velocity(v(2, 0, 0));
            let end = solver.world(rate, puck.angular_velocity(v(0, spin.to_degrees(), 0)), ground()).after(3 * rate);
            // The ellipsoid is an approximation, and brakes a fast spinner's slide a little harder than the sum does.
            near(end.position.x, distance, distance * 0.2, &format!("{way:?} at {spin} rad/s"));
        }
    }
}

/// Bodies that lie on y = 0. The middle of the last two's patch is not under their centre of mass.
fn sliders() -> [Object; 3] {
    let wedge =
        hull([(0.0, 0.0), (1.0, 0.0), (0.0, 0.4)].into_iter().flat_map(|(x, y)| [-0.25, 0.25].map(|z| v(x, y, z))));
    let hammer = compound([(block(1, 0.05, 0.05), v(0, 0.025, 0)), (block(0.15, 0.05, 0.4), v(0.575, 0.025, 0))]);
    [cube(1).at(v(0, 0.5, 0)), wedge, hammer.dynamic()].map(|object| object.friction(n(0.3)))
}

#[test]
fn a_sliding_body_goes_straight_and_does_not_yaw() {
    for way @ (solver, rate) in every_way() {
        for object in sliders() {
            let end = solver.world(rate, object.velocity(v(1.8, 0, 2.4)), ground().friction(n(0.3))).after(2 * rate);
            let distance = 9.0 / (2.0 * 0.3 * G);
            near_vector(end.position.with_y(0.0), [0.6 * distance, 0.0, 0.8 * distance], 0.01, &format!("{way:?}"));
            at_most(end.rotation.y.abs() * 2.0, 0.005, &format!("yaw of {way:?}"));
        }
    }
}

#[test]
fn a_body_sticks_with_no_creep_up_to_the_angle_of_friction() {
    for way @ (solver, rate) in every_way() {
        for object in sliders() {
            let mut world = solver.slope(rate, 0.3 * 0.98, object.rotated(turn(0, 50, 0)), ground().friction(n(0.3)));
            let (settled, end) = (world.after(rate), world.after(4 * rate));
            // Lanes count speeds in steps of 2 µm/s, and a few of those go unnoticed.
            at_most(end.position.distance(settled.position) / 4.0, 1e-5, &format!("{way:?}"));
        }
    }
}

fn turntable() -> Object {
    cylinder(4.0, 0.2).kinematic().at(v(0, -0.1, 0)).angular_velocity(v(0, 90, 0)).friction(n(1))
}

#[test]
fn a_crate_keeps_its_place_on_a_turntable() {
    let riding =
        cube(0.2).at(v(2, 0.1, 0)).velocity(v(0, 0, -2.0 * FRAC_PI_2)).angular_velocity(v(0, 90, 0)).friction(n(1));
    for way @ (solver, rate) in every_way() {
        let end = solver.world(rate, riding.clone(), turntable()).after(16 * rate);
        near_vector(end.position, [2.0, 0.1, 0.0], 0.003, &format!("{way:?}"));
    }
    // Here the table is dynamic, and comes first in the pair.
    let mut world = sleepless([turntable().dynamic().joint(Joint::hinge()), riding]);
    let (table, end) = (world.after(960), world.body(OTHER));
    near_vector(end.position, table.point(2.0, 0.2, 0.0).into(), 0.003, "on a free table");
}

#[test]
fn a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    let speed = FRAC_PI_2 * 2.0 / 7.0;
    let spin = Vec3::X * n(((FRAC_PI_2 - speed) / 0.1).to_degrees());
    for way @ (solver, rate) in every_way() {
        let ball = ball(0.1).at(v(1, 0.1, 0)).velocity(v(0, 0, -speed)).angular_velocity(spin);
        let mut world = solver.world(rate, ball, turntable());
        near_vector(world.after(7 * rate).position, [-1.0, 0.1, 0.0], 0.005, &format!("{way:?}"));
        near_vector(world.after(7 * rate).position, [1.0, 0.1, 0.0], 0.005, &format!("{way:?}"));
    }
}
