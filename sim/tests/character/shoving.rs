//! What a character's mass does: blows, crowds, ropes, see-saws and crushers.

use lockjoint_sim::{Character, Joint, Motor, Object, Settings, World};

use crate::rig::*;
use crate::support::*;

const MASS: f64 = 70.0;
const STRENGTH: f64 = 600.0;

#[test]
fn a_five_tonne_ball_shares_its_momentum_wherever_in_the_tick_it_arrives() {
    for (rate, phase) in [20, 60, 240].into_iter().flat_map(|rate| (0..5).map(move |at| (rate, 0.05 * f64::from(at)))) {
        let ball = ball(0.5).at(v(-2.0 - phase, 0.9, 0)).mass(n(5000)).gravity_scale(n(0)).velocity(v(15, 0, 0));
        let mut world = world_with(Settings::default().tick_rate(rate), [walker(0, 0, 0), ball, ground()]);
        near(world.run(rate / 5).body(OTHER).velocity.x, 15.0 * 5000.0 / 5070.0, 0.03, &format!("{rate} Hz, {phase}"));
    }
}

#[test]
fn it_does_not_jam_a_strong_door() {
    let hinge = Joint::hinge().anchor(v(-1, 0, 0)).motor(Motor::target(n(90))).force(n(3000));
    let door = block(2, 2, 0.1).at(v(1, 1.05, 0)).mass(n(25)).joint(hinge);
    near(world([door, walker(1.2, 0, -0.7), ground()]).after(120).joint(), 90, 1, "the door");
}

fn piston(x: f64, speed: f64) -> Object {
    block(0.4, 3, 30).at(v(x - 0.2, 1.5, 0)).kinematic().velocity(v(speed, 0, 0))
}

#[test]
fn a_moving_wall_pushes_a_row_and_a_crowd_before_it() {
    let mut row = world([walker(0, 0, 0), walker(0.7, 0, 0), piston(-2.0, 2.0), ground()]);
    near(row.after(120).position.x, 2.0 + RADIUS, 0.005, "the first");
    near(row.body(OTHER).position.x, 2.0 + 3.0 * RADIUS, 0.005, "the second");

    let place = |at: i32| walker(0.65 * f64::from(at / 4), 0, 0.65 * f64::from(at % 4) + 0.07 * f64::from(at / 4 % 3));
    let mut crowd =
        world((0..20).map(|at| place(at).controls(going(-(at % 2), 0))).chain([piston(-0.5, 2.0), ground()]));
    for tick in 1..=100 {
        for person in crowd.run(1).objects().take(20) {
            at_most(f64::from(tick) / 30.0 - 0.5 + RADIUS - person.position().x.to_f64(), 0.01, "depth in the wall");
            assert!(!Character::is_squeezed(&person) && person.position().y < n(0.92));
        }
    }
}

#[test]
fn a_punch_throws_it_as_far_as_its_speeds_say() {
    for up in [0.0, 1.0, 2.9, 3.1] {
        let mut world = world([walker(0, 0, 0), ground()]);
        world.run(40).apply_impulse(IT, v(8.0 * MASS, up * MASS, 0)).unwrap();
        // A flight, and then a stop at 60 m/s².
        near(world.after(60).position.x, 8.0 * 2.0 * up / G + 64.0 / 120.0, 0.1, "distance");
    }
}

#[test]
fn a_crushed_character_is_reported_stays_out_of_the_level_and_never_outruns_the_crusher() {
    let press = |speed: f64| block(3, 0.4, 3).at(v(1, 2.3, 0)).kinematic().velocity(v(0, -speed, 0));
    let cases = [(Made::Boxes, 60, 1.0), (Made::Mesh, 60, 4.0), (Made::Mesh, 20, 2.0), (Made::Boxes, 240, 2.0)];
    for (made, rate, speed) in cases {
        for (crusher, room) in [(piston(0.5, speed), 1.5 - 2.0 * RADIUS), (press(speed), 2.1 - HEIGHT)] {
            let all = [walker(1, 0, 0), crusher].into_iter().chain(ledge(made, 3.0));
            let (mut world, mut first) = (world_with(Settings::default().tick_rate(rate), all), None);
            for tick in 1..=(3.0 / speed * f64::from(rate)) as u32 {
                let (before, now) = (world.body(IT), world.after(1));
                let what = format!("{made:?} at {rate} Hz, {speed} m/s, {room} m, tick {tick}");
                // Once it is free it may fall.
                for velocity in [(now.position - before.position) * f64::from(rate), now.velocity] {
                    at_most(velocity.with_y(velocity.y.max(0.0)).length(), speed * 1.02, &what);
                }
                at_most((now.position.x + RADIUS - 2.0).max(-feet(&now).y), speed / 60.0 + 0.01, &what);
                first = first.or(Character::is_squeezed(&world.object(IT).unwrap()).then_some(tick));
            }
            near(f64::from(first.unwrap()) / f64::from(rate), room / speed + 0.03, 0.04, "when it is reported");
            assert!(!Character::is_squeezed(&world.object(IT).unwrap()));
        }
    }
}

#[test]
fn a_dynamic_press_crushes_it_with_ten_times_its_weight_and_not_with_less() {
    for (mass, crushed) in [(600.0, false), (900.0, true), (20_000.0, true)] {
        let press = block(3, 0.4, 3).at(v(0, HEIGHT + 0.22, 0)).mass(n(mass)).joint(Joint::slider());
        let mut world = world([walker(0, 0, 0), press, ground()]);
        near_vector(feet(&world.after(30)), [0.0; 3], 0.01, "it stays where it is");
        for _ in 0..60 {
            assert_eq!(Character::is_squeezed(&world.run(1).object(IT).unwrap()), crushed, "{mass} kg");
        }
        world.remove(OTHER).unwrap();
        assert!(!Character::is_squeezed(&world.run(2).object(IT).unwrap()));
    }
}

/// The acceleration along X over half a second, once things have met.
fn gain(world: &mut World) -> f64 {
    let before = world.after(15).velocity.x;
    (world.after(30).velocity.x - before) * 2.0
}

#[test]
fn it_pushes_a_crate_with_its_strength_and_no_more() {
    let sledge = cube(1).at(v(0.81, 0.5, 0)).mass(n(530)).friction(n(0));
    near(gain(&mut world([walker(0, 0, 0).controls(going(5, 0)), sledge, ground()])), STRENGTH / 600.0, 0.02, "m/s²");
    // 600 N slides 122 kg.
    for (mass, speed) in [(20.0, 2.0), (140.0, 0.0)] {
        let mut world =
            world([walker(0, 0, 0).controls(going(2, 0)), cube(1).at(v(1, 0.5, 0)).mass(n(mass)), ground()]);
        let before = world.after(120).position.x;
        near(world.after(60).position.x - before, speed, 0.001 + speed / 30.0, "a second's travel");
    }
}

#[test]
fn one_who_walks_pushes_or_drags_one_who_stands_and_equals_hold_each_other() {
    let rope = Joint::rope().to(IT).to_anchor(v(0, 0, 0)).length(n(1));
    for other in [walker(0.61, 0, 0), walker(-1, 0, 0).joint(rope)] {
        let mut world = world([walker(0, 0, 0).controls(going(5, 0)), other.clone(), ground()]);
        near(gain(&mut world), STRENGTH / 2.0 / (2.0 * MASS), 0.05, "against half its strength");
        let mut world =
            crate::support::world([walker(0, 0, 0).controls(going(5, 0)), other.controls(going(-5, 0)), ground()]);
        near(world.after(60).position.x, 0, 0.01, "against all of it");
    }
}

#[test]
fn a_rope_swings_it_lifts_it_and_drags_it_only_if_it_pulls_hard_enough() {
    let rope = |x: f64, y: f64| Joint::rope().to_anchor(v(x, y + HEIGHT / 2.0 + SKIN, 0)).length(n(x.hypot(y)));
    let swing = world([walker(0.2, 0, 0).joint(rope(0.0, 2.0).length(n(2.01)))]).track(480);
    near(period(&swing, |it| it.position.x), std::f64::consts::TAU * (2.01 / G).sqrt(), 0.02, "period");
    near(highest(&swing[300..], |it| it.position.x), 0.2, 0.005, "amplitude");

    let mut hoist = world([walker(0, 0, 0).joint(rope(0.0, 5.0).motor(Motor::speed(n(-0.2)))), ground()]);
    near(feet(&hoist.after(120)).y, 0.4, 0.02, "height");

    let winch = |force: f64| {
        world([walker(0, 0, 0).joint(rope(30.0, 0.0).motor(Motor::speed(n(-9))).force(n(force))), ground()])
    };
    near(winch(250.0).after(120).position.x, 0, 0.01, "held");
    near(gain(&mut winch(440.0)), (440.0 - STRENGTH / 2.0) / MASS, 0.05, "dragged");
}

fn seesaw() -> Object {
    block(5, 0.1, 1).at(v(0, 0.95, 0)).mass(n(12)).joint(Joint::hinge().axis(v(0, 0, 1)).limits(n(-12), n(12)))
}

#[test]
fn a_weight_on_a_seesaw_throws_it_by_their_angular_momentum() {
    let weight = ball(0.2).at(v(2, 1.21, 0)).mass(n(300)).velocity(v(0, -6, 0));
    let mut world = world([walker(-2, 1, 0), seesaw(), weight]);
    // The plank's moment of inertia is that of 6.25 kg at 2 m.
    near(world.after(2).velocity.y, 6.0 * 300.0 / 376.25 + G * 230.0 / 376.25 / 30.0, 0.15, "speed");
    assert!(highest(&world.track(60), |it| feet(it).y) > 2.5);
}

#[test]
fn it_tips_a_seesaw_as_it_crosses_and_sleeps_on_it() {
    let mut world = world([walker(-2, 1, 0), seesaw()]);
    assert!(world.after(120).asleep);
    near(world.body(OTHER).joint(), 12, 0.3, "its own end down");
    steer(&mut world, IT, going(2, 0));
    steer(world.run(110), IT, going(0, 0));
    assert!(world.after(150).asleep && Character::is_grounded(&world.object(IT).unwrap()));
    near(world.body(OTHER).joint(), -12, 0.3, "the other end down");
}

#[test]
fn it_cannot_drive_a_raft_by_pushing_what_is_fixed_to_it() {
    let raft = block(4, 0.2, 4).at(v(0, -0.1, 0)).dynamic().mass(n(300)).gravity_scale(n(0));
    let raft = raft.locked_position([false, true, false]).locked_rotation([true; 3]);
    let mast = block(0.2, 2, 2).at(v(0.401, 1, 0)).mass(n(10)).joint(Joint::weld().to(OTHER));
    let mut world = world([walker(0, 0, 0).controls(going(3, 0)), raft, mast]);
    near(gain(&mut world), 0, 0.02, "m/s²");
}

#[test]
fn it_crosses_a_bridge_of_light_planks() {
    let planks = (0..6_u32).map(|at| {
        let hinge = Joint::hinge().axis(v(0, 0, 1)).anchor(v(-0.25, 0, 0));
        let near_end = if at == 0 { hinge } else { hinge.to(id(u64::from(at) + 1)) };
        let plank = block(0.48, 0.06, 1.2).at(v(0.25 + 0.5 * f64::from(at), -0.03, 0)).mass(n(6)).joint(near_end);
        let rope = Joint::rope().anchor(v(0.25, 0, 0)).to_anchor(v(3, -0.03, 0)).length(n(0.04));
        if at == 5 { plank.named_joint("far end", rope) } else { plank }
    });
    let banks = [-2.55, 5.6].map(|x| block(5, 1, 5).at(v(x, -0.5, 0)));
    let mut world = world([walker(-1, 0, 0).controls(going(2, 0))].into_iter().chain(planks).chain(banks));
    let path = world.track(180);
    at_most(highest(&path, |it| it.velocity.length()), 3.5, "speed");
    near_vector(feet(&path[179]), [5.0, 0.0, 0.0], 0.25, "the far bank");
}
