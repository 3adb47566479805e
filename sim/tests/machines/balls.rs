//! A ball joint at the ends of its range: half a turn of twist, half a turn of swing, and motors that have to go round.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use lockjoint_sim::{Joint, Motor, Object, Rng};

use crate::rig::*;
use crate::support::*;

fn knob(joint: Joint) -> Object {
    block(0.5, 0.4, 0.45).dynamic().mass(n(10)).joint(joint.drag(n(0)))
}

/// In degrees about Y after each tick, with whole turns.
fn twists(path: &[Body]) -> Vec<f64> {
    let follow = |total: &mut f64, it: &Body| {
        *total += (2.0 * it.rotation.y.atan2(it.rotation.w) - *total + PI).rem_euclid(TAU) - PI;
        Some(total.to_degrees())
    };
    path.iter().scan(0.0, follow).collect()
}

fn swing(body: &Body) -> f64 {
    (body.rotation * DVec3::Y).angle_between(DVec3::Y).to_degrees()
}

/// A twist about Y, and then a swing toward a bearing, all in degrees.
fn pose(twist: f64, swing: f64, bearing: f64) -> DQuat {
    let across = DQuat::from_rotation_y(bearing.to_radians()) * DVec3::X;
    DQuat::from_axis_angle(across, swing.to_radians()) * DQuat::from_rotation_y(twist.to_radians())
}

#[test]
fn a_twist_limit_at_or_near_half_a_turn_stops_it_from_either_side_at_any_speed() {
    let mut misses = Misses::default();
    let ranges = [(0_f64, 180_f64), (-180.0, 0.0), (-180.0, 180.0), (-179.0, 179.9), (-30.0, 178.0), (-180.0, 90.0)];
    let joints = ranges.map(|(min, max)| (Joint::ball().limits(n(min), n(max)), [min, max]));
    let open = [(Joint::ball().max(n(90)), [-180.0, 90.0]), (Joint::ball().min(n(-180)), [-180.0, 180.0])];
    for (joint, ends) in joints.into_iter().chain(open) {
        for (speed, side) in [200_f64, 1234.0, 19_000.0].into_iter().flat_map(|speed| [(-speed, 0), (speed, 1)]) {
            let spun = knob(joint.clone()).angular_velocity(v(0, speed, 0));
            for (solver, mut world) in both_solvers(world_with(at_rate(240).gravity(v(0, 0, 0)), [spun])) {
                // It is then pressed against the limit.
                let press = |_| {
                    world.apply_torque(IT, v(0, 3.0 * speed.signum(), 0)).unwrap();
                    world.after(1)
                };
                let path = twists(&(0..300).map(press).collect::<Vec<_>>());
                let what = format!("{ends:?} at {speed}°/s, {solver}");
                misses.near(most(path.iter().map(|twist| twist * speed.signum())), ends[side].abs(), 0.25, &what);
                misses.near(path[299], ends[side], 0.25, &what);
            }
        }
    }
    misses.assert_none();
}

#[test]
fn a_motor_goes_between_any_two_legal_targets_within_the_limits() {
    let (mut misses, mut rng) = (Misses::default(), Rng::new(1));
    // The most twist and swing, where 0 is no limit.
    let limits = [
        (120.0, 10.0),
        (170.0, 60.0),
        (180.0, 100.0),
        (150.0, 0.0),
        (30.0, 0.0),
        (85.0, 0.0),
        (180.0, 0.0),
        (0.0, 130.0),
        (20.0, 170.0),
    ];
    for ((twist, cone), case) in limits.into_iter().flat_map(|limits| (0..18).map(move |case| (limits, case))) {
        let mut joint = if twist > 0.0 { Joint::ball().limits(n(-twist), n(twist)) } else { Joint::ball() };
        joint.swing = (cone > 0.0).then_some(n(cone));
        joint.force = (case % 3 == 1).then_some(n(40));
        let [wide, far] = [twist, cone].map(|limit| if limit > 0.0 { limit } else { 180.0 });
        let mut share = || rng.fraction().to_f64();
        let targets = [1.0, -1.0, 1.0].map(|side| match case / 3 {
            0 => pose(side * wide, 0.0, 0.0),
            1 => pose(0.0, side * far * 0.9, 0.0),
            2 => pose(side * wide * 0.95, far * 0.5, 40.0),
            _ => pose(side * wide * share(), far * share(), 360.0 * share()),
        });
        for (solver, mut world) in both_solvers(world([knob(joint)])) {
            for (leg, target) in targets.into_iter().enumerate() {
                let motor = Motor::rotation(fixed_turn(target));
                world.set_motor(IT, Some(if case % 3 == 2 { motor.spring(n(0.5), n(0.1)) } else { motor })).unwrap();
                let (path, what) =
                    (world.track(180), format!("twist {twist}, cone {cone}, case {case}, leg {leg}, {solver}"));
                misses.at_most(
                    path[179].rotation.angle_between(target).to_degrees(),
                    0.3,
                    &format!("miss with {what}"),
                );
                misses.at_most(highest(&path, swing), far + 0.3, &format!("swing with {what}"));
                if case == 0 && twist > 0.0 {
                    misses.at_most(highest(&path, swing), 0.1, &format!("wobble with {what}"));
                }
            }
        }
    }
    misses.assert_none();
}

#[test]
fn a_target_of_half_a_turn_is_on_the_side_that_the_limits_leave() {
    for (min, max, target, want) in
        [(0, 180, 180, 180), (0, 180, -180, 180), (-180, 0, 180, -180), (-180, 180, -180, -180), (0, 170, -175, 170)]
    {
        let joint = Joint::ball().limits(n(min), n(max)).motor(Motor::rotation(turn(0, target, 0)));
        near(twists(&world([knob(joint)]).track(120))[119], want, 0.25, &format!("{target} within {min} to {max}"));
    }
}

#[test]
fn a_twist_limit_holds_and_gives_no_energy_through_half_a_turn_of_swing() {
    let (mut misses, mut rng) = (Misses::default(), Rng::new(2));
    for case in 0..40 {
        let limit = [0_f64, 5.0, 30.0, 90.0][case % 4];
        let [x, y] = [0; 2].map(|_| rng.between(n(-1), n(1)).to_f64() * [0.0, 1.0, 10.0, 60.0, 200.0][case / 8]);
        let spun = ball(0.3).joint(Joint::ball().limits(n(-limit), n(limit))).angular_velocity(v(x, y, 400));
        for (solver, mut world) in both_solvers(weightless([spun])) {
            let (start, path) = (world.body(IT).spin.length(), world.track(120));
            // The turn that would bring it back within the limit. A substep turns it by 1.7°.
            let past = |Body { rotation: q, .. }: &Body| {
                2.0 * q.y.hypot(q.w) * (q.y.abs().atan2(q.w.abs()) - limit.to_radians() / 2.0).sin()
            };
            misses.at_most(highest(&path, past).to_degrees(), 1.0, &format!("past the limit in case {case}, {solver}"));
            misses.at_most(
                highest(&path, |it| it.spin.length()) / start,
                1.01,
                &format!("spin in case {case}, {solver}"),
            );
            if case < 8 {
                misses.near(path[119].spin.length() / start, 1, 0.01, &format!("plain swing in case {case}, {solver}"));
            }
        }
    }
    misses.assert_none();
}

#[test]
fn a_bat_on_a_ball_joint_does_not_start_through_the_ball_in_front_of_it() {
    for motor in [Motor::spin(v(0, 1500, 0)), Motor::rotation(turn(0, 170, 0))] {
        let joint = Joint::ball().anchor(v(-1, 0, 0)).motor(motor);
        let bat = block(2, 0.1, 0.02).dynamic().mass(n(5)).at(v(1, 0, 0)).joint(joint);
        let mut world = weightless([ball(0.03).mass(n(0.05)).at(v(1.8, 0, -0.15)), bat]);
        let speed = world.after(2).velocity.length();
        at_most(0.8 * 1.8 * world.body(OTHER).spin.y, speed, "the bat's speed there, beside the ball's");
    }
}
