//! Joints from limits and drives. Each is checked by where the bodies go.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use lockjoint_sim::{JointKind, World};
use serde_json::{Value, json};

use crate::file::*;

/// A weightless ball of 2 kg and 0.5 m radius, named `it`, whose node 1 is tied to node 2, which is fixed.
fn rig(motion: Value, settings: Value) -> File {
    let mut all = json!({ "mass": 2, "gravityFactor": 0 });
    all.as_object_mut().unwrap().extend(motion.as_object().unwrap().clone());
    let nodes = json!([
        { "name": "it", "children": [1], "extensions": khr(json!({ "motion": all, "collider": { "geometry": { "shape": 0 } } })) },
        {},
        { "name": "pin", "extensions": khr(json!({ "joint": { "connectedNode": 1, "joint": 0 } })) },
    ]);
    let file = File::new(nodes).khr_shapes(json!([{ "type": "sphere" }]));
    file.with("extensions/KHR_physics_rigid_bodies/physicsJoints", json!([settings]))
}

/// With the joint on the ball's side.
fn swapped(file: File) -> File {
    let joint = khr(json!({ "joint": { "connectedNode": 2, "joint": 0 } }));
    file.with("nodes/2/extensions", json!({})).with("nodes/1/extensions", joint)
}

fn turned(file: File, rotation: [f64; 4]) -> File {
    file.with("nodes/1/rotation", json!(rotation)).with("nodes/2/rotation", json!(rotation))
}

fn lock(linear: &[u8], angular: &[u8]) -> Vec<Value> {
    vec![json!({ "linearAxes": linear, "min": 0, "max": 0 }), json!({ "angularAxes": angular, "min": 0, "max": 0 })]
}

fn limits(mut locked: Vec<Value>, more: Value) -> Value {
    locked.extend(more.as_array().unwrap().clone());
    json!({ "limits": locked })
}

fn kind(world: &World) -> JointKind {
    world.joint(named(world, "it").id()).unwrap().kind
}

/// As an axis times an angle in radians.
fn turn_of(world: &World) -> DVec3 {
    let q = named(world, "it").rotation();
    let q = DQuat::from_array([q.x, q.y, q.z, q.w].map(|part| part.to_f64())).normalize();
    (q * q.w.signum()).to_scaled_axis()
}

#[test]
fn a_limit_counts_the_connected_node_from_the_joints_own() {
    let slider = limits(lock(&[1, 2], &[0, 1, 2]), json!([{ "linearAxes": [0], "min": -1, "max": 0.25 }]));
    let file = || turned(rig(json!({ "linearVelocity": [0, 3, 0] }), slider.clone()), turn(DVec3::Z, 90.0));
    for (file, stop) in [(file(), 0.25), (swapped(file()), 1.0)] {
        let world = stepped(file.world(), 40);
        assert_eq!(kind(&world), JointKind::Slider);
        assert_at(named(&world, "it").position(), [0.0, stop, 0.0], 0.003);
    }
}

#[test]
fn a_door_that_starts_ajar_stops_at_the_files_angle_and_so_does_its_mirror_image() {
    let hinge = limits(lock(&[0, 1, 2], &[0, 2]), json!([{ "angularAxes": [1], "min": -0.1, "max": FRAC_PI_2 }]));
    for mirror in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [1.0, -1.0, 1.0]] {
        let mut file = (rig(json!({ "angularVelocity": [0, 2, 0], "linearVelocity": [0, 0, -2] }), hinge.clone()))
            .with("nodes/0/translation", json!([0.6_f64.cos(), 0, -0.6_f64.sin()]))
            .with("nodes/0/rotation", json!(turn(DVec3::Y, 0.6_f64.to_degrees())))
            .with("nodes/1/translation", json!([-1, 0, 0]));
        file.push("nodes", json!({ "children": [0, 2], "scale": mirror }));
        let world = stepped(file.world(), 60);
        assert_eq!(kind(&world), JointKind::Hinge);
        assert_at(named(&world, "it").position(), -DVec3::Z * DVec3::from(mirror), 0.005);
    }
}

#[test]
fn a_cone_holds_its_axis() {
    let cone = limits(lock(&[0, 1, 2], &[]), json!([{ "angularAxes": [0, 2], "max": 0.5 }]));
    let world = stepped(rig(json!({ "angularVelocity": [1.2, 0, 1.6] }), cone).world(), 40);
    assert_eq!(kind(&world), JointKind::Ball);
    assert_at(fixed(turn_of(&world)), [0.3, 0.0, 0.4], 0.01);
}

#[test]
fn a_limit_on_distance_is_a_rope_a_rod_or_a_spring() {
    for (limit, gravity, end) in [
        (json!({ "linearAxes": [0, 1, 2], "max": 2 }), 1, -2.0),
        (json!({ "linearAxes": [0, 1, 2], "min": 1, "max": 1 }), -1, -1.0),
        (
            json!({ "linearAxes": [0, 1, 2], "min": 1, "max": 1, "stiffness": 100, "damping": 20 }),
            1,
            -1.0 - 2.0 * G / 100.0,
        ),
    ] {
        let file = rig(json!({ "gravityFactor": gravity }), json!({ "limits": [limit] }));
        let world = stepped(file.with("nodes/0/translation", json!([0, -1, 0])).world(), 120);
        assert_at(named(&world, "it").position(), [0.0, end, 0.0], 0.003);
    }
}

#[test]
fn a_plunger_slides_and_turns_along_its_joints_axis_however_that_lies_in_the_body() {
    let ranges = json!([{ "linearAxes": [0], "min": -2, "max": 0.5 }, { "angularAxes": [0], "min": -2, "max": 0.7 }]);
    let plunger = limits(lock(&[1, 2], &[1, 2]), ranges);
    let slanted = turn(DVec3::new(1.0, 2.0, 3.0), 50.0);
    for rotation in [turn(DVec3::Y, 0.0), turn(DVec3::Y, 90.0), turn(DVec3::ONE, 120.0), slanted] {
        let axis = DQuat::from_array(rotation) * DVec3::X;
        let push = (axis * 2.0 + axis.any_orthonormal_vector()).to_array();
        let level =
            turned(rig(json!({ "linearVelocity": push, "angularVelocity": push }), plunger.clone()), rotation).level();
        assert_eq!(level.warnings.len(), usize::from(rotation == slanted));
        let world = stepped(level.world, 40);
        assert_at(named(&world, "it").position(), axis * 0.5, 0.005);
        assert_at(fixed(turn_of(&world)), axis * 0.7, 0.01);
    }
}

fn driven(drive: Value) -> File {
    rig(json!({}), json!({ "limits": lock(&[0, 1, 2], &[0, 2]), "drives": [drive] }))
}

#[test]
fn a_drive_is_a_spring_in_radians_by_force_or_by_acceleration() {
    // The ball is 1 m from the hinge, so its moment is 0.2 + 2 kg·m². Both swing at 3 rad/s.
    for (mode, stiffness) in [("force", 9.0 * 2.2), ("acceleration", 9.0)] {
        let file = driven(
            json!({ "type": "angular", "mode": mode, "axis": 1, "positionTarget": 0.4, "stiffness": stiffness }),
        );
        let file = file.with("nodes/0/translation", json!([1, 0, 0])).with("nodes/1/translation", json!([-1, 0, 0]));
        assert_near(turn_of(&stepped(file.world(), 30)).y, 0.4 * (1.0 - 1.5_f64.cos()), 0.008);
    }
}

#[test]
fn a_drive_reaches_its_speed_with_no_more_than_its_force() {
    let drive =
        json!({ "type": "angular", "mode": "force", "axis": 1, "velocityTarget": 3, "damping": 1000, "maxForce": 0.8 });
    for (file, sign) in [(driven(drive.clone()), 1.0), (swapped(driven(drive)), -1.0)] {
        let spin = |ticks| named(&stepped(file.world(), ticks), "it").angular_velocity().y.to_f64().to_radians();
        assert_near(spin(30), sign * 0.5 * 0.8 / 0.2, 0.02);
        assert_near(spin(60), sign * 3.0, 0.01);
    }
}

#[test]
fn a_damper_and_a_spring_with_a_target_speed_follow_the_drives_formula() {
    for (drive, end) in [
        (json!({ "velocityTarget": 0, "damping": 20 }), 2.0 * 3.0 / 20.0),
        (json!({ "positionTarget": 1, "stiffness": 100, "velocityTarget": 2, "damping": 25 }), 1.5),
    ] {
        let file = rig(
            json!({ "linearVelocity": [3, 0, 0] }),
            json!({ "limits": lock(&[1, 2], &[0, 1, 2]), "drives": [drive] }),
        );
        let path = "extensions/KHR_physics_rigid_bodies/physicsJoints/0/drives/0";
        let file = file.with(&format!("{path}/type"), json!("linear")).with(&format!("{path}/axis"), json!(0));
        assert_at(named(&stepped(file.world(), 120), "it").position(), [end, 0.0, 0.0], 0.01);
    }
}

#[test]
fn jointed_bodies_collide_only_if_the_joint_says_so() {
    for (collides, end) in [(false, -3.0), (true, -1.0)] {
        let slider = limits(lock(&[0, 2], &[0, 1, 2]), json!([{ "linearAxes": [1], "min": -3 }]));
        let mut file = (rig(json!({ "gravityFactor": 1 }), slider))
            .with("nodes/2/translation", json!([0, 2, 0]))
            .with("nodes/2/extensions/KHR_physics_rigid_bodies/joint/enableCollision", json!(collides));
        let post = khr(json!({ "collider": { "geometry": { "shape": 0 } } }));
        file.push("nodes", json!({ "translation": [0, -2, 0], "children": [2], "extensions": post }));
        assert_at(named(&stepped(file.world(), 70), "it").position(), [0.0, end, 0.0], 0.01);
    }
}

#[test]
fn both_of_omis_drafts_hang_one_body_from_another() {
    let body = |kind: &str| omi(json!({ "motion": { "type": kind }, "collider": { "shape": 0 } }));
    let pin = |joint: Value| json!({ "name": "pin", "translation": [0, -1, 0], "extensions": { "OMI_physics_joint": joint } });
    let present = [json!({ "connectedNode": 5, "joint": 0 }), json!({ "connectedNode": 6, "joint": 0 })];
    let first =
        [json!({ "nodeA": 0, "nodeB": 1, "constraints": [0] }), json!({ "nodeA": 1, "nodeB": 2, "constraints": [0] })];
    for [upper, lower] in [present, first] {
        let file = File::new(json!([
            { "children": [3], "extensions": body("static") },
            { "name": "it", "translation": [0, -2, 0], "children": [4, 5], "extensions": body("dynamic") },
            { "name": "end", "translation": [0, -4, 0], "children": [6], "extensions": body("dynamic") },
            pin(upper),
            pin(lower),
            { "translation": [0, 1, 0] },
            { "translation": [0, 1, 0] },
        ]));
        let limit = json!({ "linearAxes": [0, 1, 2], "min": 0, "max": 0, "stiffness": 0.3 });
        let library = json!({ "physicsJoints": [{ "limits": [limit] }], "constraints": [{ "linearAxes": [0, 1, 2], "stiffness": 0.3 }] });
        let level = file.omi_shapes(json!([{ "type": "box" }])).with("extensions/OMI_physics_joint", library).level();
        assert_warns(&level, &["\"pin\"", "rigid"]);
        let world = stepped(level.world, 20);
        assert_at(named(&world, "end").position(), [0.0, -4.0, 0.0], 0.002);
        assert_at(world.joint_reading(named(&world, "it").id()).unwrap().force(), [0.0, 2.0 * G, 0.0], 0.1);
    }
}

#[test]
fn a_second_joint_on_a_body_is_named_and_one_that_holds_nothing_is_reported() {
    let mut file = rig(json!({}), json!({ "limits": lock(&[0, 1, 2], &[]) }));
    for (name, other) in [("pin", 1), ("pin", 1), ("idle", 2)] {
        file.push(
            "nodes",
            json!({ "name": name, "extensions": khr(json!({ "joint": { "connectedNode": other, "joint": 0 } })) }),
        );
    }
    let level = file.level();
    assert_eq!(Vec::from_iter(named(&level.world, "it").to_object().joints.into_keys()), ["pin", "pin 4"]);
    assert_warns(&level, &["\"idle\"", "left out"]);
}
