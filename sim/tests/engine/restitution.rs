//! What bounces, what does not, and what friction does meanwhile.

use lockjoint_sim::Settings;

use crate::solvers::every_way;
use crate::support::*;

#[test]
fn a_slow_ball_bounces_off_a_cushion() {
    for (way @ (solver, rate), speed) in every_way().flat_map(|way| [0.02, 0.2].map(|speed| (way, speed))) {
        let ball = ball(0.03).at(v(-0.03 - speed / 3.0, 0.03, 0)).velocity(v(speed, 0, 1)).friction(n(0));
        let mut world = solver.world(rate, ball.restitution(n(0.9)), ground());
        world.spawn(block(1, 1, 20).at(v(0.5, 0, 0))).unwrap();
        near(world.after(rate).velocity.x, -0.9 * speed, speed / 100.0, &format!("{way:?}"));
    }
}

#[test]
fn backspin_may_use_the_whole_impulse_of_a_bounce() {
    for (way @ (solver, rate), friction) in every_way().flat_map(|way| [0.1, 0.3, 0.8].map(|friction| (way, friction)))
    {
        let ball = ball(0.1).at(v(0, 0.31, 0)).velocity(v(2, -2, 0)).angular_velocity(v(0, 0, 60_f64.to_degrees()));
        let ball = ball.gravity_scale(n(0)).restitution(n(0.8)).friction(n(friction));
        let end = solver.world(rate, ball, ground().friction(n(friction))).after(rate / 2);
        let impulse = f64::min(friction * 1.8 * 2.0, 8.0 * 2.0 / 7.0);
        near_vector(end.velocity, [2.0 - impulse, 1.6, 0.0], 0.03, &format!("{way:?} with friction {friction}"));
    }
}

#[test]
fn bouncing_goes_on_down_to_millimetres_and_then_ends() {
    for way @ (solver, rate) in every_way() {
        let path = solver.world(rate, ball(0.02).at(v(0, 0.04, 0)).restitution(n(0.8)), ground()).track(2 * rate);
        near(highest(&path, |ball| ball.velocity.y), 0.8 * f64::sqrt(2.0 * G * 0.02), 0.2, &format!("{way:?}"));
        at_most(highest(&path[rate as usize..], |ball| ball.velocity.length()), 1e-3, &format!("{way:?}"));
    }
}

#[test]
fn a_springy_stack_and_heap_come_to_rest() {
    for rate in [50, 60, 240] {
        let settings = Settings::default().tick_rate(rate);
        let stack = (0..8).rev().map(|i| cube(0.5).at(v(0, 0.25 + 0.5 * f64::from(i), 0)).restitution(n(0.9)));
        assert!(world_with(settings, stack.chain([ground()])).after(4 * rate).asleep, "the stack at {rate} Hz");
        let heap =
            (0..27).map(|i| cube(0.5).rotated(turn(i * 40, i * 7, 0)).at(v(i % 2, 1 + i, 0)).restitution(n(0.6)));
        let mut world = world_with(settings, heap.chain([ground()]));
        assert!(world.run(15 * rate).objects().take(27).all(|cube| cube.is_asleep()), "the heap at {rate} Hz");
    }
}
