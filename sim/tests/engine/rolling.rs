//! Rolling resistance on a slope.

use crate::solids::cylinder;
use crate::solvers::every_way;
use crate::support::*;

#[test]
fn it_holds_a_ball_or_a_barrel_up_to_its_limit_and_slows_it_past_that() {
    for way @ (solver, rate) in every_way() {
        for (round, share) in [(ball(0.11), 5.0 / 7.0), (cylinder(0.11, 0.5).rotated(turn(90, 0, 0)), 2.0 / 3.0)] {
            let round = round.at(v(0, 0.11, 0)).rolling_resistance(n(0.1));
            let held = solver.slope(rate, 0.095, round.clone(), ground()).after(5 * rate);
            at_most(held.position.x.abs(), 5e-4, &format!("{way:?}"));
            let speed = 3.0 * share * G * 0.12_f64.atan().cos() * 0.02;
            near(
                solver.slope(rate, 0.12, round, ground()).after(3 * rate).velocity.x,
                speed,
                speed / 40.0,
                &format!("{way:?}"),
            );
        }
    }
}

#[test]
fn it_carries_a_ball_round_with_a_turning_table() {
    for way @ (solver, rate) in every_way() {
        let table = cylinder(2.0, 0.2).kinematic().at(v(0, -0.1, 0)).angular_velocity(v(0, 20, 0));
        let end = solver.world(rate, ball(0.1).at(v(1, 0.1, 0)).rolling_resistance(n(0.1)), table).after(3 * rate);
        near_vector(end.spin, [0.0, 20_f64.to_radians(), 0.0], 0.005, &format!("{way:?}"));
    }
}
