//! Motion, materials, filters and triggers, from the two families of extensions.

use glam::DVec3;
use lockjoint_sim::{BodyKind, Object, Shape, fx, scene, vec3};
use serde_json::{Value, json};

use crate::file::*;

fn boxed(nodes: Value) -> File {
    let shapes = json!([{ "type": "box" }, { "type": "box", "box": { "size": [40, 1, 40] } }]);
    File::new(nodes).khr_shapes(shapes.clone()).omi_shapes(shapes)
}

#[test]
fn a_body_gathers_the_colliders_under_it_but_not_those_of_another_body() {
    let collider = khr(json!({ "collider": { "geometry": { "shape": 0 } } }));
    let world = boxed(json!([
        { "name": "outer", "translation": [0, 5, 0], "children": [1, 2, 4], "extensions": khr(json!({ "motion": {} })) },
        { "translation": [-2, 0, 0], "extensions": collider },
        { "translation": [2, 0, 0], "scale": [1, 3, 1], "children": [3] },
        { "extensions": collider },
        { "name": "inner", "translation": [0, 0, 9], "children": [5], "extensions": khr(json!({ "motion": { "mass": 7 } })) },
        { "extensions": collider },
    ]))
    .world();
    let (outer, inner) = (named(&world, "outer"), named(&world, "inner"));
    assert_at(outer.position(), [0.0, 5.0, 0.0], 0.0);
    assert_at(outer.centre_of_mass(), [1.0, 5.0, 0.0], 1e-5);
    assert_near(outer.mass().to_f64(), 4000.0, 0.01);
    assert_eq!((inner.position(), inner.mass(), world.len()), (vec3!(0, 5, 9), fx!(7), 2));
}

#[test]
fn khronos_velocities_turn_and_mirror_with_the_node_and_omis_do_not() {
    let motion =
        json!({ "type": "dynamic", "linearVelocity": [1, 2, 0], "angularVelocity": [1, 2, 0], "gravityFactor": 0.5 });
    let physics = json!({ "motion": motion, "collider": { "shape": 0 } });
    for (physics, scale, velocity, spin) in [
        (khr(physics.clone()), [2, 2, 2], [0.0, 2.0, -1.0], [0.0, 2.0, -1.0]),
        (khr(physics.clone()), [1, -1, 1], [0.0, -2.0, -1.0], [0.0, 2.0, 1.0]),
        (omi(physics), [1, 1, 1], [1.0, 2.0, 0.0], [1.0, 2.0, 0.0]),
    ] {
        let node = json!({ "name": "it", "rotation": turn(DVec3::Y, 90.0), "scale": scale, "extensions": physics });
        let world = stepped(boxed(json!([node])).world(), 60);
        assert_at(named(&world, "it").velocity(), DVec3::from(velocity) - DVec3::Y * G / 2.0, 1e-3);
        assert_at(named(&world, "it").angular_velocity(), spin.map(f64::to_degrees), 0.5);
    }
}

#[test]
fn omis_first_draft_gives_the_same_scene_as_its_present_one() {
    let level = |body: Value, collider: Value, area: Value, trigger: Value| {
        let nodes = json!([
            { "name": "crate", "children": [1], "extensions": omi(body) },
            { "extensions": collider },
            { "name": "goal", "children": [3], "extensions": omi(area) },
            { "extensions": trigger },
        ]);
        boxed(nodes).world()
    };
    let (bare, shape) = (json!({ "OMI_physics_shape": { "shape": 0 } }), json!({ "shape": 0 }));
    let first = level(json!({ "type": "rigid" }), bare.clone(), json!({ "type": "trigger" }), bare);
    let (collider, trigger) = (omi(json!({ "collider": shape })), omi(json!({ "trigger": shape })));
    let present = level(json!({ "motion": { "type": "dynamic" } }), collider, json!({ "trigger": {} }), trigger);
    assert_eq!(scene::to_json(&first), scene::to_json(&present));
    assert_eq!((named(&first, "crate").mass(), named(&first, "goal").to_object().sensor), (fx!(1), true));
}

#[test]
fn a_crate_slides_as_far_as_its_materials_say() {
    let collider = |shape, material| json!({ "geometry": { "shape": shape }, "physicsMaterial": material });
    let crate_ = khr(json!({ "motion": { "linearVelocity": [4, 0, 0] }, "collider": collider(0, 1) }));
    let file = boxed(json!([
        { "translation": [0, -0.5, 0], "extensions": khr(json!({ "collider": collider(1, 0) })) },
        { "name": "it", "translation": [0, 0.5, 0], "extensions": crate_ },
    ]));
    let materials = json!([{ "dynamicFriction": 0.1 }, { "dynamicFriction": 0.4, "staticFriction": 0.9 }]);
    let level = file.with("extensions/KHR_physics_rigid_bodies/physicsMaterials", materials).level();
    assert_warns(&level, &["\"it\"", "static friction"]);
    assert_at(named(&stepped(level.world, 150), "it").position(), [16.0 / (2.0 * 0.2 * G), 0.5, 0.0], 0.05);
}

#[test]
fn a_filter_decides_who_falls_through_the_floor() {
    let collider = |shape, filter: Value| json!({ "geometry": { "shape": shape }, "collisionFilter": filter });
    let body = |x: i32, filter| json!({ "translation": [x, 1, 0], "extensions": khr(json!({ "motion": {}, "collider": collider(0, filter) })) });
    let floor = json!({ "extensions": khr(json!({ "collider": collider(1, json!(0)) })) });
    let filters = json!([
        { "collisionSystems": ["land"], "notCollideWithSystems": ["ghost"] },
        { "collisionSystems": ["ghost"] },
        { "collisionSystems": ["fish"], "collideWithSystems": ["water"] },
        { "collisionSystems": ["fish"], "collideWithSystems": ["water", "land"] },
    ]);
    let file = boxed(json!([floor, body(0, json!(1)), body(2, json!(2)), body(4, json!(3)), body(6, Value::Null)]));
    let world = stepped(file.with("extensions/KHR_physics_rigid_bodies/collisionFilters", filters).world(), 40);
    assert_eq!(
        Vec::from_iter(world.objects().skip(1).map(|it| it.position().y > fx!(0.9))),
        [false, false, true, true]
    );
}

#[test]
fn a_compound_trigger_is_one_sensor_and_one_that_it_does_not_list_is_another() {
    let member = |name: &str, x: i32| json!({ "name": name, "translation": [x, 0, 0], "extensions": omi(json!({ "trigger": { "shape": 0 } })) });
    let whole =
        json!({ "name": "whole", "children": [1, 2, 3], "extensions": omi(json!({ "trigger": { "nodes": [1, 2] } })) });
    let mut world = boxed(json!([whole, member("a", 0), member("b", 3), member("apart", 6)])).world();
    let balls = [0.0, 3.0, 6.0].map(|x| Object::new(Shape::sphere(fx!(0.1))).dynamic().at(fixed(DVec3::X * x)));
    let balls = balls.map(|ball| world.spawn(ball).unwrap());
    world.step();
    assert_eq!(
        [world.sensed(named(&world, "whole").id()), world.sensed(named(&world, "apart").id())],
        [&balls[..2], &balls[2..]]
    );
}

#[test]
fn a_trigger_goes_with_its_body_and_does_not_slow_it() {
    for is_kinematic in [false, true] {
        let motion = json!({ "isKinematic": is_kinematic, "linearVelocity": [3, 0, 0], "angularVelocity": [0, 1, 0], "gravityFactor": 0 });
        let body = khr(json!({ "motion": motion, "collider": { "geometry": { "shape": 0 } } }));
        let file = boxed(json!([
            { "name": "body", "children": [1], "extensions": body },
            { "name": "aura", "translation": [0, 0, 0.8], "extensions": khr(json!({ "trigger": { "geometry": { "shape": 0 } } })) },
        ]));
        let world = stepped(file.world(), 60);
        assert_at(named(&world, "body").position(), [3.0, 0.0, 0.0], 0.002);
        assert_at(named(&world, "aura").position(), [3.0 + 0.8 * 1_f64.sin(), 0.0, 0.8 * 1_f64.cos()], 0.01);
    }
}

#[test]
fn a_kinematic_mesh_turns_about_its_bodys_origin() {
    let motion = json!({ "isKinematic": true, "angularVelocity": [0, std::f64::consts::PI, 0] });
    let file = File::new(json!([
        { "name": "it", "children": [1], "extensions": khr(json!({ "motion": motion })) },
        { "translation": [5, 1, 0], "extensions": khr(json!({ "collider": { "geometry": { "mesh": 0 } } })) },
    ]));
    let world = stepped(file.mesh(&square(1.0)).world(), 60);
    assert_eq!((named(&world, "it").kind(), height(&world, 5.0, 0.3)), (BodyKind::Kinematic, None));
    assert_near(height(&world, -5.0, 0.3).unwrap(), 1.0, 1e-4);
}

#[test]
fn whatever_is_left_out_is_named() {
    let collider = |shape| khr(json!({ "collider": { "geometry": { "shape": shape } } }));
    let file = File::new(json!([
        { "name": "blob", "extensions": collider(0) },
        { "name": "nothing", "scale": [0, 0, 0], "mesh": 0 },
        { "name": "wire", "mesh": 1 },
        { "name": "seat", "extensions": { "OMI_seat": {} } },
        { "name": "ghost", "extensions": khr(json!({ "motion": {} })) },
        { "name": "smile", "mesh": 0, "weights": [1] },
        { "name": "eye", "camera": 0 },
        { "name": "hero", "mesh": 0, "skin": 0 },
        { "name": "elsewhere", "mesh": 0 },
        { "name": "stray", "mesh": 0 },
    ]));
    let level = (file.mesh(&cube()).mesh(&cube()).khr_shapes(json!([{ "type": "metaball" }])))
        .with("meshes/1/primitives/0/mode", json!(1))
        .with("scenes", json!([{ "nodes": [0, 1, 2, 3, 4, 5, 6, 7] }, { "name": "attic", "nodes": [8] }]))
        .with("animations", json!([{ "name": "wave" }]))
        .with("extensionsUsed", json!(["OMI_physics_gravity"]))
        .level();
    for parts in [
        ["\"blob\"", "metaball"],
        ["\"nothing\"", "scale is 0"],
        ["\"wire\"", "lines"],
        ["\"seat\"", "OMI_seat"],
        ["\"ghost\"", "no collider"],
        ["\"smile\"", "morph"],
        ["\"stray\"", "no scene"],
        ["scene", "attic"],
        ["animation", "wave"],
        ["extension", "OMI_physics_gravity"],
    ] {
        assert_warns(&level, &parts);
    }
    assert_eq!(Vec::from_iter(level.visuals.iter().map(|node| node.index)), [6, 7]);
    assert_eq!(Vec::from_iter(level.nodes.values().map(|node| node.index)), [4, 5]);
}
