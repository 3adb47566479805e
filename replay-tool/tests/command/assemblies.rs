//! The fixtures of many joints do what mechanics says that they should. Index `n - 1` of a run is state `n`.

use glam::{DQuat, DVec3};
use serde_json::Value;

use crate::desk::{Desk, assert_near, named, number};

const G: f64 = 9.81;

fn states(desk: &Desk, scene: &str, ticks: u32) -> Vec<Value> {
    desk.ok(&format!("run {scene}.json --ticks {ticks} --every 1 --json")).lines()
}

fn vector(value: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|part| number(&value[part])))
}

fn position(object: &Value) -> DVec3 {
    vector(&object["position"])
}

/// A saved scene leaves out a rotation of none.
fn rotation(object: &Value) -> DQuat {
    let parts = object["rotation"].as_array().map(|parts| [0, 1, 2, 3].map(|part| number(&parts[part])));
    parts.map_or(DQuat::IDENTITY, DQuat::from_array)
}

/// The ragdoll's parts as its scene gives them, with each joint's zero.
fn ragdoll_parts(desk: &Desk) -> Vec<Value> {
    desk.ok("run ragdoll.json --ticks 0 --save saved.json");
    let saved: Value = serde_json::from_slice(&desk.read("saved.json")).unwrap();
    saved["objects"].as_array().unwrap()[1..].to_vec()
}

#[test]
fn the_ragdolls_centre_of_mass_flies_as_one_body_would() {
    let desk = Desk::new();
    let state = desk.json("run ragdoll.json --ticks 15");
    let momentum =
        |part: &Value| vector(&named(&state, part["name"].as_str().unwrap())["velocity"]) * number(&part["mass"]);
    let total: DVec3 = ragdoll_parts(&desk).iter().map(momentum).sum();
    assert_near(total.distance(DVec3::new(15.0, -71.0 * G * 0.25, -40.0)), 0.0, 0.05);
}

#[test]
fn the_ragdoll_stays_in_one_piece_and_within_its_limits_and_falls_asleep_on_the_ground() {
    let desk = Desk::new();
    let (parts, states) = (ragdoll_parts(&desk), states(&desk, "ragdoll", 600));
    // The widest gap, and how far a cone, a ball's twist and a hinge went past a limit.
    let mut worst = [0.0, f64::MIN, f64::MIN, f64::MIN];
    for (state, part) in states.iter().flat_map(|state| parts[1..].iter().map(move |part| (state, part))) {
        let (joint, own) = (&part["joint"], named(state, part["name"].as_str().unwrap()));
        let parent = state["objects"].as_array().unwrap().iter().find(|object| object["id"] == joint["to"]).unwrap();
        let (anchor, zero) = (vector(&joint["anchor"]), &joint["zero"]);
        let socket = position(parent) + rotation(parent) * (position(zero) + rotation(zero) * anchor);
        worst[0] = socket.distance(position(own) + rotation(own) * anchor).max(worst[0]);

        let turn = (rotation(parent) * rotation(zero)).inverse() * rotation(own);
        let past = |angle: f64| (number(&joint["min"]) - angle).max(angle - number(&joint["max"]));
        if joint["type"] == "ball" {
            worst[1] = ((turn * DVec3::Y).angle_between(DVec3::Y).to_degrees() - number(&joint["swing"])).max(worst[1]);
            worst[2] = past(2.0 * (turn.y / turn.w).atan().to_degrees()).max(worst[2]);
        } else {
            worst[3] = past(number(&own["joint_position"])).max(worst[3]);
        }
    }
    assert_near(worst[0], 0.0, 0.005);
    // Each kind of limit is met, and holds.
    worst[1..].iter().for_each(|&past| assert_near(past, 0.0, 0.25));
    for part in &states[599]["objects"].as_array().unwrap()[1..] {
        assert!(part["asleep"] == true && (0.03..0.4).contains(&position(part).y), "{part}");
    }
}

/// How far the bridge's middle plank hangs with this load on it, in kg. Each rope and plank slopes at the weight that
/// it carries over the horizontal pull, which is the one at which they span the gap.
fn funicular_sag(load: f64) -> f64 {
    let half = |pull: f64| {
        let links = (0..9).map(|link| ([0.13, 0.5][link % 2], load / 2.0 + 4.0 + 4.0 * link as f64));
        links.map(|(length, weight)| DVec3::new(pull, weight, 0.0).normalize() * length).sum::<DVec3>()
    };
    let (mut low, mut high) = (0.0, 1e5);
    while high - low > 1e-6 {
        let pull = (low + high) / 2.0;
        *if half(pull).x + 0.25 < 2.75 { &mut low } else { &mut high } = pull;
    }
    half(low).y
}

#[test]
fn the_rope_bridge_hangs_as_a_funicular_polygon_with_and_without_its_crate() {
    let states = states(&Desk::new(), "rope-bridge", 900);
    let middle = |state: usize| position(named(&states[state], "plank 5"));
    assert_near(1.95 - middle(179).y, funicular_sag(0.0), 0.005);
    assert_near(1.95 - middle(899).y, funicular_sag(100.0), 0.005);
    let load = named(&states[899], "crate");
    assert_near(position(load).distance(middle(899) + DVec3::Y * 0.225), 0.0, 0.01);
    assert_eq!(load["asleep"], true);
}

#[test]
fn the_car_sinks_on_its_springs_gains_speed_by_its_torque_and_turns_on_its_circle() {
    let states = states(&Desk::new(), "car", 720);
    let part = |state: usize, name| named(&states[state], name);
    for strut in ["front left strut", "front right strut", "rear left strut", "rear right strut"] {
        assert_near(number(&part(59, strut)["joint_position"]), 800.0 * G / 4.0 / 30_000.0, 0.001);
    }

    // Two wheels push with 300 N·m on 0.35 m. The car has 930 kg, and spinning a wheel counts as 0.4 of its mass more.
    let speed = |state| vector(&part(state, "body")["velocity"]).z;
    assert_near(speed(179) - speed(119), 2.0 * 300.0 / 0.35 / (930.0 + 4.0 * 0.4 * 20.0), 0.02);
    assert_near(speed(239), 720.0_f64.to_radians() * 0.35, 0.03);

    // The circle through three places of the rear axle's middle has the radius a / 2 sin A.
    let axle = |state| position(part(state, "rear left wheel")).midpoint(position(part(state, "rear right wheel")));
    let [a, b, c] = [360, 540, 719].map(axle);
    assert_near(b.distance(c) / (2.0 * (b - a).angle_between(c - a).sin()), 10.0, 0.1);
    assert!(b.x > 5.0, "it turns left");
}
