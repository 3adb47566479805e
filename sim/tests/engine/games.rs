//! Things that games build, which mix joints, motors and contacts.

use lockjoint_sim::{Joint, Motor, Object, Property, Settings, Vec3};

use crate::scenes::{door, heap, ragdoll};
use crate::support::*;

/// A chassis, and four wheels of radius 0.4 m that drive it along +X.
fn car(axle: &Joint) -> Vec<Object> {
    let wheel = |(x, z): (f64, f64)| {
        ball(0.4).mass(n(20)).friction(n(2)).at(v(x, 0.4, z)).joint(axle.clone().to(IT).axis(-Vec3::Z))
    };
    let wheels = [(-1.3, -0.9), (-1.3, 0.9), (1.3, -0.9), (1.3, 0.9)].map(wheel);
    [&[block(4, 0.5, 1.6).dynamic().mass(n(1000)).at(v(0, 0.6, 0))], &wheels[..], &[ground()]].concat()
}

#[test]
fn a_car_speeds_up_by_its_torque_and_drives_straight() {
    let path = world(car(&Joint::hinge().motor(Motor::speed(n(1432.4))).force(n(300)))).track(480);
    near(path[119].velocity.x, 2.0 * 4.0 * 300.0 / 0.4 / (1000.0 + 80.0 * 1.4), 0.1, "speed after 2 s");
    near_vector(path[479].velocity, [10.0, 0.0, 0.0], 0.1, "top speed");
    near(path[479].position.y, 0.6, 0.01, "ride height");
}

#[test]
fn a_braked_car_stays_on_a_hill_and_sleeps() {
    let end =
        world_with(Settings::default().gravity(v(3, -9, 0)), car(&Joint::hinge().motor(Motor::speed(n(0))))).after(300);
    assert!(end.asleep && end.position.x.abs() < 0.01, "{end:?}");
}

#[test]
fn a_thrown_ragdoll_stays_together_and_comes_to_rest() {
    for rate in [20, 60] {
        let parts = ragdoll(1, v(0, 2, 0));
        let anchors: Vec<_> = parts.iter().filter_map(|part| Some((part.joint.clone()?, part.position))).collect();
        let mut world = world_with(Settings::default().tick_rate(rate), parts.iter().cloned().chain([ground()]));
        world.apply_impulse(id(3), v(60, 20, 90)).unwrap();
        for _ in 0..rate * 15 {
            world.step();
            for (own, (joint, start)) in (2..).zip(&anchors) {
                let to = joint.to.unwrap();
                let (here, there) =
                    (real(joint.anchor), real(*start + joint.anchor - parts[to.get() as usize - 1].position));
                let gap =
                    world.body(id(own)).point(here.x, here.y, here.z) - world.body(to).point(there.x, there.y, there.z);
                at_most(gap.length(), 0.02, "gap at a joint");
            }
        }
        let pelvis = world.body(IT);
        assert!(pelvis.asleep && (0.09..0.4).contains(&pelvis.position.y), "at {rate} Hz: {pelvis:?}");
    }
}

#[test]
fn a_heap_in_a_bin_settles_above_the_floor_and_sleeps() {
    let walls = [-1.0, 2.2].into_iter().flat_map(|at| [block(1, 9, 9).at(v(at, 4, 0)), block(9, 9, 1).at(v(0, 4, at))]);
    let mut world = world(heap(72).map(|object| object.angular_damping(n(0.5))).chain(walls).chain([ground()]));
    world.run(900);
    for body in (1..=72).map(|i| world.body(id(i))) {
        let inside = (body.position - 0.6).with_y(0.0).abs().max_element() < 1.0;
        assert!(body.asleep && inside && body.position.y > 0.12, "{body:?}");
    }
}

#[test]
fn crates_balls_and_players_slide_over_a_tiled_floor_without_catching() {
    for (slider, height) in [(cube(0.8), 0.4), (ball(0.4), 0.4), (capsule(0.4, 1.8), 0.9)] {
        for speed in [1.0, 12.0] {
            let slider = slider.clone().friction(n(0)).at(v(0, height, 0.3)).velocity(v(speed, 0, speed / 20.0));
            let tiles = (0..120).map(|i| block(1, 1, 1).at(v(i / 3, -0.5, i % 3)));
            let path = world([slider].into_iter().chain(tiles)).track(180);
            near_vector(path[179].velocity, [speed, 0.0, speed / 20.0], speed / 100.0, "velocity");
            at_most(highest(&path, |slider| slider.position.y), height + 0.002, "greatest height");
        }
    }
}

#[test]
fn a_row_of_dominoes_falls_to_the_last() {
    let dominoes = (0..15).map(|i| block(0.008, 0.048, 0.024).dynamic().at(v(f64::from(i) * 0.03, 0.024, 0)));
    let mut world = world(dominoes.chain([ground()]));
    assert!(world.after(60).asleep);
    world.set(IT, Property::AngularVelocity(v(0, 0, -1500))).unwrap();
    near(world.run(300).body(id(15)).position.y, 0.004, 0.001, "height of the last domino");
}

#[test]
fn a_seesaw_balances_by_the_law_of_the_lever() {
    let tilt = |mass: i32| {
        let plank = block(6, 0.1, 1).mass(n(10)).joint(Joint::hinge().axis(Vec3::Z).limits(n(-10), n(10)));
        let load = |x: i32, mass: i32| cube(0.4).mass(n(mass)).at(v(x, 0.25, 0));
        world([plank, load(-1, 40), load(2, mass)]).after(60).joint()
    };
    near(tilt(20), 0, 0.5, "tilt in balance");
    near(tilt(15), 10, 0.5, "tilt toward the heavy side");
    near(tilt(26), -10, 0.5, "tilt toward the long side");
}

#[test]
fn a_motorised_door_stalls_against_a_wall() {
    for force in [Some(n(200)), None] {
        let mut hinge = Joint::hinge().motor(Motor::speed(n(90)));
        hinge.force = force;
        // The wall's corner is 0.7 m from the hinge, and the door's face meets it a little before 90°.
        let path = world([door(0.0, hinge), block(1, 2, 1).at(v(-0.5, 0, -1.2))]).track(240);
        near(
            highest(&path, Body::joint),
            90.0 - (0.025_f64 / 0.7).asin().to_degrees(),
            2,
            &format!("angle with force {force:?}"),
        );
    }
}

#[test]
fn a_lift_raises_a_load_much_heavier_than_itself() {
    let platform = block(3, 0.2, 3).mass(n(20)).at(v(0, -0.1, 0)).joint(Joint::slider().motor(Motor::speed(n(1))));
    let load = world([cube(1).mass(n(1000)).at(v(0.5, 0.5, 0)), platform]).after(180);
    near_vector(load.position, [0.5, 3.5, 0.0], 0.03, "the load after 3 s");
}

#[test]
fn a_grabbed_crate_follows_the_hand_and_flies_on_when_let_go() {
    let mut world = world([cube(0.5).at(v(0, 0.25, 0)), ball(0.1).kinematic().at(v(0, 1, 0)), ground()]);
    world.run(60).set_joint(IT, Joint::weld().to(OTHER)).unwrap();
    world.set(OTHER, Property::Velocity(v(4, 4, 0))).unwrap();
    near_vector(world.after(30).position, [2.0, 2.25, 0.0], 0.01, "the held crate");
    world.clear_joint(IT).unwrap();
    near_vector(world.after(30).velocity, [4.0, 4.0 - G / 2.0, 0.0], 0.01, "the thrown crate");
}

#[test]
fn a_wrecking_ball_on_a_rope_knocks_down_a_wall() {
    let rope = Joint::rope().to_anchor(v(0, 6, 0)).length(n(5));
    let bricks = (0..12).map(|i| cube(0.5).at(v(0, 0.25 + f64::from(i / 3) / 2.0, f64::from(i % 3 - 1) / 2.0)));
    let mut world =
        world([ball(0.5).mass(n(2000)).at(v(-5, 6, 0)).joint(rope)].into_iter().chain(bricks).chain([ground()]));
    let path = world.track(300);
    at_most(highest(&path, Body::joint), 5.01, "length of the rope");
    at_most(highest(&path[60..], |ball| ball.position.y), 5.5, "height of the swing after the blow");
    at_most(world.body(id(12)).position.y, 0.8, "height of the top brick");
}
