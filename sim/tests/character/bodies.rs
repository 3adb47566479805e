//! Pushing dynamic bodies, standing on them and being struck by them.

use lockjoint_sim::{Joint, Property, TouchKind};

use crate::rig::*;
use crate::support::*;

fn crate_of(mass: f64) -> lockjoint_sim::Object {
    cube(1).at(v(1.5, 0.5, 0)).mass(n(mass))
}

#[test]
fn it_pushes_with_its_strength_and_no_more() {
    let mut rig = Rig::new(person(0, 0, 0), [crate_of(600.0).friction(n(0)), ground()]).settled();
    rig.path(walk(5, 0), 30);
    let before = rig.world.body(OTHER).velocity.x;
    rig.path(walk(5, 0), 120);
    near(rig.world.body(OTHER).velocity.x - before, 2, 0.02, "600 N on 600 kg for 2 s");
}

#[test]
fn it_moves_a_crate_only_if_it_is_stronger_than_friction() {
    // 600 N slides 122 kg.
    for (mass, speed) in [(5.0, 2.0), (100.0, 2.0), (140.0, 0.0)] {
        let mut rig = Rig::new(person(0, 0, 0), [crate_of(mass), ground()]).settled();
        rig.path(walk(2, 0), 180);
        let before = rig.world.body(OTHER).position;
        let (end, body) = (rig.after(walk(2, 0), 60), rig.world.body(OTHER));
        // It lags by what friction takes in a tick.
        near_vector(body.position - before, [speed, 0.0, 0.0], 0.1, "a second's travel");
        near(body.position.x - 0.5 - end.feet.x, CLEAR + speed / 60.0, 0.01, "the gap");
        near(end.feet.y, 0, MM, "height");
    }
}

#[test]
fn it_cannot_crush_a_body_through_a_wall() {
    for (made, mass) in WITH_RISERS.into_iter().flat_map(|made| [(made, 0.01), (made, 20.0)]) {
        let thing = cube(0.5).at(v(1, 0.25, 0)).mass(n(mass));
        let mut rig = Rig::new(person(0, 0, 0), [thing].into_iter().chain(ledge(made, 3.0))).settled();
        let end = rig.after(walk(4, 0), 180);
        near_vector(rig.world.body(OTHER).position, [1.75, 0.25, 0.0], 0.01, "the cube");
        near(end.feet.x, 1.5 - CLEAR, 0.01, "the character");
    }
}

#[test]
fn it_opens_a_hinged_door_and_walks_through_but_not_past_the_doors_limit() {
    let door = block(0.05, 2, 1.2).at(v(2, 1.05, 0)).mass(n(30));
    let frame = [-1.0, 1.0].map(|side| block(0.2, 3, 4).at(v(2, 1.5, side * 2.65)));
    let through = |least: f64, most: f64| {
        let door = door.clone().joint(Joint::hinge().anchor(v(0, 0, -0.55)).limits(n(least), n(most)));
        let mut rig = Rig::new(person(0, 0, 0.1), [door, ground()].into_iter().chain(frame.clone())).settled();
        let angles: Vec<_> = (0..180).map(|_| (rig.tick(walk(2, 0)), rig.world.body(OTHER).joint()).1).collect();
        (rig.world.body(IT).position.x, angles.into_iter().fold(0.0, f64::max))
    };
    let (x, angle) = through(0.0, 90.0);
    assert!(x > 5.0 && angle > 60.0, "{x} {angle}");
    let (x, angle) = through(-90.0, 0.0);
    near(x, 2.0 - 0.025 - CLEAR, 0.005, "at a door that opens the other way");
    at_most(angle, 0.25, "past the limit");
}

#[test]
fn meeting_a_body_is_a_touch() {
    let mut rig = Rig::new(person(0, 0, 0), [crate_of(500.0), ground()]).settled();
    let mut touches = Vec::new();
    for _ in 0..60 {
        rig.tick(walk(3, 0));
        touches.extend(rig.world.touches().iter().filter(|touch| touch.a == IT).map(|touch| (touch.b, touch.kind)));
    }
    assert_eq!(touches, [(OTHER, TouchKind::Began)]);
}

#[test]
fn it_walks_through_a_sensor_and_sets_it_off() {
    let mut rig = Rig::new(person(0, 0, 0), [block(2, 4, 2).at(v(2, 1, 0)).sensor(true), ground()]).settled();
    let mut events = Vec::new();
    for _ in 0..240 {
        let x = rig.tick(walk(1, 0)).feet.x;
        events.extend(rig.world.touches().iter().filter(|touch| touch.a == IT).map(|touch| (touch.kind, x)));
    }
    let [(TouchKind::Entered, entered), (TouchKind::Left, left)] = events[..] else { panic!("{events:?}") };
    near(entered, 1.0 - RADIUS, 0.02, "entering");
    near(left, 3.0 + RADIUS, 0.02, "leaving");
}

#[test]
fn its_weight_presses_a_sprung_platform_down_by_hookes_law() {
    let spring = Joint::spring().to_anchor(v(0, -2.1, 0)).length(n(2)).stiffness(n(4000)).damping(n(300));
    let deck = block(3, 0.2, 3).at(v(0, -0.1, 0)).mass(n(20)).joint(Joint::slider()).named_joint("spring", spring);
    let path = Rig::new(person(0, 0, 0), [deck]).path(stand(), 240);
    near(path[239].feet.y, -90.0 * G / 4000.0, 2.0 * MM, "sag");
    assert!(path[5..].iter().all(Moment::stands));
}

#[test]
fn it_tips_a_seesaw_as_it_crosses() {
    let hinge = Joint::hinge().axis(v(0, 0, 1)).limits(n(-10), n(10));
    let plank = block(5, 0.1, 1).at(v(0, 0.55, 0)).mass(n(40)).joint(hinge);
    let mut rig = Rig::new(person(-2, 0.6, 0), [plank, ground()]);
    rig.path(stand(), 30);
    at_most(most(&rig.path(stand(), 90), |moment| moment.velocity.length()), 0.02, "speed at the stop");
    near(rig.world.body(OTHER).joint(), 10, 0.3, "its own end down");
    rig.path(walk(2, 0), 110);
    let end = rig.after(stand(), 120);
    near(rig.world.body(OTHER).joint(), -10, 0.3, "the other end down");
    assert_eq!(end.stride.ground.map(|ground| ground.object), Some(OTHER));
}

#[test]
fn it_rides_a_sliding_raft_and_does_not_hurry_a_falling_one() {
    let raft = block(4, 0.2, 4).at(v(0, 0.1, 0)).dynamic().mass(n(100)).friction(n(0));
    let mut rig = Rig::new(person(0, 0.2, 0), [raft.clone(), ground()]).settled();
    rig.world.set(OTHER, Property::Velocity(v(1, 0, 0))).unwrap();
    near_vector(rig.after(stand(), 120).feet, [2.0, 0.2, 0.0], 0.01, "place");

    rig.world.remove(id(3)).unwrap();
    let path = rig.path(stand(), 90);
    near(path[89].velocity.y - path[29].velocity.y, -G, 0.01, "speed gained in 1 s");
    assert!(path.iter().all(Moment::stands));
}

#[test]
fn a_light_body_bounces_off_it_and_a_heavy_one_carries_it_along() {
    let thrown = |mass| cube(1).at(v(-2, 0.5, 0)).mass(n(mass)).friction(n(0)).velocity(v(4, 0, 0));
    let mut rig = Rig::new(person(0, 0, 0), [thrown(5), ground()]);
    near(rig.after(stand(), 60).feet.x, 0, MM, "struck by 5 kg");
    at_most(rig.world.body(OTHER).position.x, -0.5 - RADIUS + 0.005, "the light one");

    let mut rig = Rig::new(person(0, 0, 0), [thrown(1200), ground()]);
    rig.path(stand(), 30);
    let before = rig.world.body(OTHER).velocity.x;
    let (end, body) = (rig.after(stand(), 60), rig.world.body(OTHER));
    near(end.feet.x - body.position.x, 0.5 + CLEAR, 0.005, "ahead of 1,200 kg");
    near(before - body.velocity.x, 0.5, 0.02, "what 600 N takes in 1 s");
}

#[test]
fn it_crosses_a_bridge_of_light_planks_and_can_stand_still_on_it() {
    let planks = (0..10_u32).map(|at| {
        let hinge = |x| Joint::hinge().axis(v(0, 0, 1)).anchor(v(x, 0, 0));
        let near_end = if at == 0 { hinge(-0.25) } else { hinge(-0.25).to(id(u64::from(at) + 1)) };
        let plank = block(0.48, 0.06, 1.2).at(v(0.25 + 0.5 * f64::from(at), -0.03, 0)).mass(n(6)).joint(near_end);
        let rope = Joint::rope().anchor(v(0.25, 0, 0)).to_anchor(v(5, -0.03, 0)).length(n(0.04));
        if at == 9 { plank.named_joint("far end", rope) } else { plank }
    });
    let banks = [-2.55, 7.6].map(|x| block(5, 1, 5).at(v(x, -0.5, 0)));
    let mut rig = Rig::new(person(-1, 0, 0), planks.chain(banks)).settled();
    rig.path(walk(2, 0), 100);
    rig.path(stand(), 240);
    let resting = rig.path(stand(), 60);
    assert!(resting.iter().all(Moment::stands));
    at_most(most(&resting, |moment| moment.feet.distance(resting[0].feet)), 0.02, "sway");
    let end = rig.after(walk(2, 0), 150);
    assert!(end.stands() && end.feet.x > 6.0 && end.feet.y.abs() < MM, "{end:?}");
}

#[test]
fn a_body_that_is_welded_to_it_is_not_in_its_way() {
    let held = cube(0.4).at(v(0.4, 1, 0)).mass(n(2)).joint(Joint::weld().to(IT));
    let mut rig = Rig::new(person(0, 0, 0), [held, ground()]).settled();
    near(rig.after(walk(1, 0), 60).feet.x, 1, MM, "the character");
    near(rig.world.body(OTHER).position.x, 1.4, 0.005, "what it holds");
}
