//! Timed events.

use lockjoint_sim::{BodyKind, Fx, Motor, ObjectId, Vec3, fx, vec3};

use crate::{named, played, scene};

fn weightless(objects: &str, events: &str) -> lockjoint_sim::scene::Scene {
    scene(&format!(r#"{{ "world": {{ "gravity": [0, 0, 0] }}, "objects": [{objects}], "events": [{events}] }}"#))
}

#[test]
fn an_event_at_a_tick_applies_after_that_state_and_before_the_next_step() {
    let ball = r#"{ "name": "it", BALL, "dynamic": true, "mass": 2 }"#;
    let scene = weightless(ball, r#"{ "tick": 5, "object": "it", "impulse": [6, 0, 0] }"#);
    assert_eq!(named(&played(&scene, 5), "it").velocity, Vec3::ZERO);
    let after = named(&played(&scene, 6), "it");
    assert_eq!(after.velocity, vec3!(3, 0, 0));
    assert!((after.position.x - fx!(0.05)).abs() < fx!(0.000001));
}

#[test]
fn an_impulse_at_a_point_spins_the_object() {
    let ball = r#"{ "name": "it", BALL, "position": [5, 0, 0], "dynamic": true, "mass": 10 }"#;
    let scene = weightless(ball, r#"{ "tick": 0, "object": "it", "impulse": [0, 2, 0], "at": [5.5, 0, 0] }"#);
    // 1 N·m·s on 0.4 · 10 · 0.5² = 1 kg·m².
    let spin = named(&played(&scene, 1), "it").angular_velocity;
    assert!((spin - Vec3::Z * Fx::ONE.to_degrees()).length() < fx!(0.001), "{spin}");
}

#[test]
fn events_happen_by_tick_and_then_in_the_order_of_the_file() {
    let events = r#"{ "tick": 2, "object": "second", "set": { "name": "third" } },
                    { "tick": 1, "object": 1, "set": { "name": "first" } },
                    { "tick": 1, "object": "first", "set": { "name": "second" } }"#;
    assert_eq!(played(&weightless("{ BALL }", events), 3).named("third").count(), 1);
}

#[test]
fn a_spawned_object_can_be_joined_to_and_removed() {
    let events = r#"{ "tick": 1, "spawn": { "name": "post", BALL, "position": [3, 0, 0] } },
                    { "tick": 2, "object": "it", "set": { "joint": { "type": "weld", "to": "post" } } },
                    { "tick": 3, "object": "post", "remove": true }"#;
    let scene = weightless(r#"{ "name": "it", BALL }"#, events);
    assert_eq!(named(&played(&scene, 3), "it").joint.unwrap().to, Some(ObjectId::new(2)));
    let end = played(&scene, 4);
    assert_eq!((end.len(), named(&end, "it").joint, named(&end, "it").kind), (1, None, BodyKind::Dynamic));
}

#[test]
fn null_clears_a_motor_a_joint_a_named_joint_and_data() {
    let ball = r#"{ "name": "it", BALL, "joint": { "type": "hinge" }, "data": { "a": 1, "b": 2 },
                    "joints": { "x": { "type": "rope" }, "y": { "type": "rope" } } }"#;
    let events = r#"{ "tick": 0, "object": "it", "set": { "motor": { "speed": 10 } } },
                    { "tick": 1, "object": "it", "set": { "motor": null } },
                    { "tick": 2, "object": "it", "set": { "joint": null, "joints": { "x": null }, "data": { "a": null } } }"#;
    let at = |tick| named(&played(&weightless(ball, events), tick), "it");
    assert_eq!(at(1).joint.unwrap().motor, Some(Motor::speed(fx!(10))));
    assert_eq!(at(2).joint.unwrap().motor, None);
    let end = at(3);
    assert_eq!(end.joint, None);
    assert_eq!(end.joints.keys().chain(end.data.keys()).collect::<Vec<_>>(), ["y", "b"]);
}

#[test]
fn the_order_of_keys_in_a_set_does_not_matter() {
    let mut keys = [
        r#""motor": { "speed": 1 }"#,
        r#""velocity": [0, 1, 0]"#,
        r#""joint": { "type": "slider" }"#,
        r#""position": [4, 0, 0]"#,
    ];
    let mut hashes = Vec::new();
    for _ in 0..keys.len() {
        keys.rotate_left(1);
        let event = format!(r#"{{ "tick": 0, "object": "it", "set": {{ {} }} }}"#, keys.join(", "));
        let world = played(&weightless(r#"{ "name": "it", BALL }"#, &event), 1);
        assert_eq!(named(&world, "it").joint.unwrap().zero.unwrap().position, vec3!(4, 0, 0));
        hashes.push(world.hash());
    }
    assert!(hashes.iter().all(|&hash| hash == hashes[0]));
}

#[test]
fn one_set_can_take_the_joint_away_and_make_the_object_static() {
    let event = r#"{ "tick": 0, "object": "it", "set": { "dynamic": false, "joint": null } }"#;
    let world = played(&weightless(r#"{ "name": "it", BALL, "joint": { "type": "hinge" } }"#, event), 1);
    assert_eq!(named(&world, "it").kind, BodyKind::Static);
}
