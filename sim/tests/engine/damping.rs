//! Damping gives the same motion at any tick rate.

use lockjoint_sim::{Joint, Motor, Settings};

use crate::scenes::wheel;
use crate::solvers::{Solver, every_way};
use crate::support::*;

#[test]
fn free_flight_follows_the_exact_solution() {
    for (rate, d) in [20, 50, 60, 240].into_iter().flat_map(|rate| [0.2, 10.0, 3000.0].map(|d| (rate, d))) {
        let thrown = ball(0.2).velocity(v(10, 0, 0)).angular_velocity(v(0, 30, 0));
        let thrown = thrown.linear_damping(n(d)).angular_damping(n(d));
        let end = world_with(Settings::default().tick_rate(rate), [thrown]).after(rate);
        let (left, what) = (f64::exp(-d), format!("{d} a second at {rate} Hz"));
        let time = (1.0 - left) / d;
        near_vector(end.velocity, [10.0 * left, -G * time, 0.0], 1e-5, &what);
        near_vector(end.position, [10.0 * time, -G * (1.0 - time) / d, 0.0], 1e-5, &what);
        near(end.rotation.y.asin().to_degrees() * 2.0, 30.0 * time, 1e-4, &what);
    }
}

#[test]
fn a_puck_on_ice_coasts_v_over_d_and_slides_down_at_g_over_d() {
    for (way @ (solver, rate), d) in every_way().flat_map(|way| [2.0, 10.0, 40.0].map(|d| (way, d))) {
        let puck = cube(0.2).at(v(0, 0.1, 0)).friction(n(0)).linear_damping(n(d));
        let (within, what) = (if solver == Solver::JointedLanes { 0.012 } else { 0.002 }, format!("{way:?} with {d}"));
        near(
            solver.world(rate, puck.clone().velocity(v(d, 0, 0)), ground()).after(5 * rate).position.x,
            1,
            within,
            &what,
        );
        let speed = solver.slope(rate, 0.1, puck, ground()).after(5 * rate).velocity.x;
        near(speed * d / (G * 0.1_f64.atan().sin()), 1, within, &what);
    }
}

#[test]
fn damping_changes_neither_a_weight_nor_the_speed_of_a_motor() {
    for (rate, d) in [50, 240].into_iter().flat_map(|rate| [3, 50].map(|d| (rate, d))) {
        let driven = wheel(Joint::hinge().motor(Motor::speed(n(90)))).mass(n(10));
        let mut world =
            world_with(Settings::default().tick_rate(rate), [driven.linear_damping(n(d)).angular_damping(n(d))]);
        near(world.after(rate).spin.y.to_degrees(), 90, 0.01, "speed");
        near(real(world.joint_reading(IT).unwrap().force()).length(), 10.0 * G, 0.05, "weight");
    }
}
