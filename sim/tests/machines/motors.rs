//! Motors that press, grip and lift.

use lockjoint_sim::{Joint, Motor, Object, Property, Settings, Vec3};

use crate::rig::*;
use crate::support::*;

fn ram(axis: Vec3, speed: f64) -> Joint {
    Joint::slider().axis(axis).motor(Motor::speed(n(speed)))
}

#[test]
fn a_light_ram_that_presses_with_ten_kilonewtons_is_stopped_by_the_floor() {
    let press = cube(0.2).mass(n(1)).at(v(0, 0.5, 0)).joint(ram(Vec3::Y, -0.5).force(n(10_000)));
    let path = world([press, block(4, 0.2, 4).at(v(0, -0.1, 0))]).track(180);
    near(highest(&path, |press| 0.1 - press.position.y), 0, 0.005, "greatest depth");
}

#[test]
fn small_fingers_lift_a_cube_without_sinking_into_it() {
    let finger = |side: f64| {
        let joint = ram(v(-side, 0, 0), 0.1).to(OTHER).limits(n(0), n(0.03)).force(n(20));
        block(0.01, 0.04, 0.03).mass(n(0.1)).friction(n(1)).at(v(side * 0.03, 0.025, 0)).joint(joint)
    };
    let palm = block(0.1, 0.02, 0.04).kinematic().at(v(0, 0.08, 0));
    let held = cube(0.04).mass(n(0.1)).friction(n(1)).at(v(0, 0.02, 0));
    let mut world = world([held, palm, finger(-1.0), finger(1.0), ground()]);
    world.run(30).set(OTHER, Property::Velocity(v(0, 0.2, 0))).unwrap();
    world.run(60).set(OTHER, Property::Velocity(Vec3::ZERO)).unwrap();
    near(world.after(150).position.y, 0.22, 0.005, "height of the cube");
    let apart = world.body(id(4)).position.x - world.body(id(3)).position.x;
    at_most((0.05 - apart) / 2.0, 0.002, "depth of each finger");
}

#[test]
fn friction_between_two_fingers_carries_a_box_for_ten_seconds() {
    // They press with 300 N, so they could carry 600 N, and the box weighs 98.
    let finger = |side: f64, motor: Motor, force: i32| {
        let joint = Joint::slider().to(OTHER).axis(v(-side, 0, 0)).motor(motor).force(n(force));
        block(0.04, 0.3, 0.2).mass(n(0.2)).friction(n(1)).at(v(side * 0.13, 0.22, 0)).joint(joint)
    };
    let hoist = Joint::slider().motor(Motor::target(n(0))).force(n(5000));
    let mut world = world([
        cube(0.2).mass(n(10)).friction(n(1)).at(v(0, 0.1, 0)),
        block(0.6, 0.1, 0.2).mass(n(5)).at(v(0, 0.5, 0)).joint(hoist),
        finger(-1.0, Motor::target(n(0.01)), 900),
        finger(1.0, Motor::speed(n(0.2)), 300),
        ground(),
    ]);
    world.run(60).set_motor(OTHER, Some(Motor::speed(n(0.5)))).unwrap();
    world.run(120).set_motor(OTHER, Some(Motor::speed(n(0)))).unwrap();
    near(world.after(600).position.y, 1.1, 0.01, "height of the box");
}

#[test]
fn a_motor_with_no_force_holds_a_spring_out_after_a_pebble_lands_on_it() {
    let slide = Joint::slider().axis(Vec3::X).motor(Motor::target(n(0.5)));
    let spring = Joint::spring().to_anchor(-Vec3::X).stiffness(n(2000));
    let mut world = world([block(2, 0.1, 1).mass(n(1)).joint(slide).named_joint("spring", spring)]);
    world.run(120).spawn(cube(0.04).mass(n(0.01)).at(v(0.5, 0.08, 0))).unwrap();
    at_most(highest(&world.track(180), |slide| (slide.joint() - 0.5).abs()), 0.005, "distance from the target");
}

#[test]
fn a_motor_with_no_force_lifts_and_then_holds_whatever_stands_on_it() {
    for load in [1, 100, 10_000] {
        let platform = block(2, 0.2, 2).mass(n(1)).at(v(0, -0.1, 0)).joint(ram(Vec3::Y, 0.5));
        let mut world = sleepless([cube(1).mass(n(load)).at(v(0.2, 0.5, 0)), platform]);
        near(world.after(120).position.y, 1.5, 0.005, &format!("height of {load} kg after 2 s"));
        world.set_motor(OTHER, Some(Motor::speed(n(0)))).unwrap();
        near(world.after(300).position.y, 1.5, 0.005, &format!("height of {load} kg after 5 s on the brake"));
    }
}

#[test]
fn a_motor_with_no_force_turns_against_any_spring_while_it_carries_something() {
    for stiffness in [1e2, 1e4, 1e5] {
        let spring = Joint::spring().anchor(Vec3::X).to_anchor(v(1, 0, 2)).length(n(2)).stiffness(n(stiffness));
        let arm = block(2, 0.1, 1).mass(n(10)).joint(Joint::hinge().motor(Motor::target(n(30))));
        let end = world([arm.named_joint("spring", spring), cube(0.1).at(v(0, 0.1, 0))]).after(180);
        near(end.joint(), 30, 0.2, &format!("angle against {stiffness} N/m"));
    }
}

#[test]
fn a_motor_with_no_force_stalls_against_a_wall() {
    let mut world = weightless([cube(0.2).mass(n(5)).joint(ram(Vec3::X, 1.0)), block(0.2, 2, 2).at(v(1.2, 0, 0))]);
    let path = world.track(300);
    at_most(highest(&path[70..], |ram| (ram.position.x - 1.0).abs()), 0.01, "distance from the wall");
    at_most(top_speed(&path[120..]), 0.02, "speed once stalled");
}

#[test]
fn a_motor_with_no_force_pushes_a_crate_to_a_wall_and_stalls_there() {
    let pusher = cube(0.4).mass(n(1)).at(v(0, 0.5, 0)).joint(ram(Vec3::X, 0.5));
    let load = cube(1).mass(n(500)).at(v(0.8, 0.5, 0));
    let mut world = world([pusher, load, block(1, 4, 4).at(v(2.3, 2, 0)), ground()]);
    near(world.after(60).position.x, 0.5, 0.005, "the ram as it pushes");
    near(world.after(180).position.x, 0.6, 0.01, "the stalled ram");
    near_vector(world.body(OTHER).position, [1.3, 0.5, 0.0], 0.01, "the crate");
}

#[test]
fn a_scissor_lift_takes_half_a_tonne_to_the_height_that_its_arms_give() {
    // Three stages of 2 m arms whose feet are w apart stand 3 √(4 − w²) high.
    let (rise, width) = (2.0 * 20_f64.to_radians().sin(), 2.0 * 20_f64.to_radians().cos());
    let (deck, foot) = (OTHER, id(3));
    let [rising, falling] = [5, 6].map(|first| move |stage: u32| id(first + 2 * u64::from(stage)));
    let shoe = |y: f64| cube(0.1).mass(n(2)).collide(false).at(v(width / 2.0, y, 0));
    let mut parts: Vec<Object> = vec![
        cube(0.6).mass(n(500)).at(v(-0.4, 3.0 * rise + 0.35, 0)),
        block(2.2, 0.1, 1).mass(n(20)).at(v(0, 3.0 * rise, 0)).joint(pin(-width / 2.0).to(falling(2))),
        shoe(0.0).joint(ram(Vec3::X, -0.2).min(n(-0.8)).force(n(100_000))),
        shoe(3.0 * rise).joint(pin(0.0).to(rising(2))).named_joint("rail", Joint::slider().axis(Vec3::X).to(deck)),
    ];
    for stage in 0..3 {
        let arm = block(2, 0.08, 0.08).mass(n(5)).collide(false).at(v(0, rise * (f64::from(stage) + 0.5), 0));
        let (left, right) = match stage {
            0 => (pin(-1.0), pin(1.0).to(foot)),
            _ => (pin(-1.0).to(falling(stage - 1)), pin(1.0).to(rising(stage - 1))),
        };
        parts.push(arm.clone().rotated(turn(0, 0, 20)).joint(left));
        parts.push(arm.rotated(turn(0, 0, -20)).joint(right).named_joint("middle", pin(0.0).to(rising(stage))));
    }
    let want = 3.0 * (4.0 - (width - 0.8).powi(2)).sqrt() + 0.35;
    near(world(parts).after(400).position.y, want, 0.01, "height of the load");
}

#[test]
fn a_motor_that_starts_from_rest_strikes_the_ball_in_front_of_it() {
    for rate in [30, 60, 240] {
        let settings = Settings::default().tick_rate(rate).gravity(Vec3::ZERO);
        let plunger = cube(0.05).mass(n(1)).joint(Joint::slider().axis(Vec3::X).max(n(0.5)).motor(Motor::speed(n(10))));
        let mut world = world_with(settings, [ball(0.02).mass(n(0.1)).at(v(0.095, 0, 0)), plunger]);
        near(world.run(rate / 5).body(IT).velocity.x, 10, 0.1, &format!("speed from a plunger at {rate} Hz"));

        // The motor is in the hip, and the foot that strikes is welded to the leg. It meets the ball 0.9 m out, at 15.7 m/s.
        // A ball that slid out along it to the toe would leave at 20.6.
        let hip = Joint::hinge().anchor(v(-0.4, 0, 0)).limits(n(0), n(80)).motor(Motor::speed(n(1000)));
        let leg = block(0.8, 0.1, 0.1).mass(n(5)).at(v(0.4, 0, 0)).joint(hip);
        let foot = block(0.2, 0.1, 0.1).mass(n(1)).friction(n(0)).at(v(0.9, 0, 0)).joint(Joint::weld().to(OTHER));
        let mut world = world_with(settings, [ball(0.05).mass(n(0.4)).at(v(0.9, 0, -0.15)), leg, foot]);
        near(world.run(rate / 5).body(IT).velocity.length(), 18, 2.7, &format!("speed from a kick at {rate} Hz"));
    }
}

#[test]
fn a_light_ram_exerts_the_force_that_it_is_given() {
    for (force, breaks) in [(80_000, false), (120_000, true)] {
        let pane = cube(0.2).mass(n(1)).at(v(0.25, 0, 0)).joint(Joint::weld().break_force(n(100_000)));
        let ram = cube(0.2).mass(n(1)).joint(Joint::slider().axis(Vec3::X).motor(Motor::speed(n(0.5))).force(n(force)));
        assert_eq!(weightless([pane, ram]).run(60).joint(IT).is_none(), breaks, "at {force} N");
    }
}

#[test]
fn a_braked_cart_stays_where_it_is_on_a_turntable() {
    let table = cylinder(5.0, 0.2).kinematic().friction(n(1)).at(v(0, -0.1, 0)).angular_velocity(v(0, 60, 0));
    let riding = |part: Object, x: f64, y: f64, z: f64| {
        let rate = 60_f64.to_radians();
        part.at(v(x, y, z)).velocity(v(rate * z, 0, -rate * x)).angular_velocity(v(0, 60, 0))
    };
    let wheels = [(1.6, -0.3), (1.6, 0.3), (2.4, -0.3), (2.4, 0.3)].map(|(x, z)| {
        let wheel = cylinder(0.15, 0.05).mass(n(1)).friction(n(1)).rotated(turn(90, 0, 0));
        riding(wheel, x, 0.15, z).joint(Joint::hinge().to(IT).motor(Motor::speed(n(0))))
    });
    let cart = riding(block(1, 0.1, 0.5).mass(n(100)), 2.0, 0.2, 0.0);
    let end = world([cart, table].into_iter().chain(wheels)).after(720);
    near(end.position.with_y(0.0).length(), 2, 0.03, "radius after two turns");
}
