//! What the keys of a scene mean.

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{BodyKind, Fx, Joint, Motor, Object, ObjectId, Quat, Settings, Shape, Vec3, fx, vec3};

use crate::{BALL, file, named, scene};

#[test]
fn only_objects_and_their_shapes_are_required() {
    let world = scene(r#"{ "objects": [{ BALL }] }"#).world();
    assert_eq!(world.settings(), Settings::default());
    assert_eq!(world.object(ObjectId::new(1)).unwrap().to_object(), Object::new(Shape::sphere(fx!(0.5))));
}

#[test]
fn every_key_reaches_its_property() {
    let text = r#"{
        "world": { "tick_rate": 30, "gravity": [1, -2, 3], "sleep": false },
        "objects": [{
            "name": "it", "shape": { "type": "capsule", "radius": 0.25, "height": 2 }, "position": [1, 2, 3],
            "rotation": [0, 1, 0, 0], "dynamic": true, "mass": 7, "density": 500, "velocity": [4, 5, 6],
            "angular_velocity": [70, 80, 90], "friction": 0.3, "restitution": 0.4, "linear_damping": 0.1,
            "angular_damping": 0.2, "gravity_scale": -1, "collide": false, "layers": 6, "mask": 4294967294,
            "can_sleep": false, "sensor": false, "script": "return 1",
            "data": { "open": true, "score": 1.5, "home": [1, 0, 0], "label": "12" }
        }]
    }"#;
    let world = scene(text).world();
    assert_eq!(world.settings(), Settings::default().tick_rate(30).gravity(vec3!(1, -2, 3)).sleep(false));
    let moving = Object::new(Shape::capsule(fx!(0.25), fx!(2)))
        .at(vec3!(1, 2, 3))
        .rotated(Quat::from_xyzw(Fx::ZERO, Fx::ONE, Fx::ZERO, Fx::ZERO))
        .velocity(vec3!(4, 5, 6))
        .angular_velocity(vec3!(70, 80, 90));
    let material = moving.dynamic().mass(fx!(7)).density(fx!(500)).friction(fx!(0.3)).restitution(fx!(0.4));
    let damped = material.linear_damping(fx!(0.1)).angular_damping(fx!(0.2)).gravity_scale(fx!(-1));
    let filtered = damped.collide(false).layers(6).mask(u32::MAX - 1).can_sleep(false).script("return 1");
    let wanted =
        filtered.named("it").data("open", true).data("score", fx!(1.5)).data("home", Vec3::X).data("label", "12");
    assert_eq!(named(&world, "it"), wanted);
}

#[test]
fn a_decimal_goes_to_the_nearest_bit_without_passing_through_a_float() {
    // 999999999 + 2^-32 needs 62 bits, which no double has.
    let world =
        scene(r#"{ "objects": [{ "name": "it", BALL, "position": [999999999.0000000002, 0.1, -1e-3] }] }"#).world();
    let bits = named(&world, "it").position.to_array().map(Fx::to_bits);
    assert_eq!(bits, [(999_999_999 << 32) + 1, 429_496_730, -4_294_967]);
}

#[test]
fn three_angles_turn_about_z_then_x_then_y() {
    let world = scene(r#"{ "objects": [{ "name": "it", BALL, "rotation": [90, 90, 90] }] }"#).world();
    let rotation = named(&world, "it").rotation;
    // X goes to Y, to Z, to X. Y goes to -X, stays, and goes to Z.
    for (from, to) in [(Vec3::X, Vec3::X), (Vec3::Y, Vec3::Z)] {
        assert!((rotation.rotate(from) - to).length() < fx!(0.00000001), "{from} went to {}", rotation.rotate(from));
    }
}

#[test]
fn an_object_without_an_id_gets_one_above_the_highest_given() {
    let world = scene(r#"{ "objects": [{ BALL }, { "id": 7, BALL }, { BALL }, { "id": 2, BALL }] }"#).world();
    assert_eq!(world.objects().map(|object| object.id().get()).collect::<Vec<_>>(), [2, 7, 8, 9]);
}

#[test]
fn a_joint_may_point_forward_and_makes_its_object_dynamic() {
    let text = r#"{ "objects": [
        { "name": "door", BALL,
          "joint": { "type": "hinge", "to": "post", "anchor": [1, 0, 0], "axis": [0, 0, 2], "min": -10, "max": 100,
                     "motor": { "target": 45, "stiffness": 3, "damping": 4 }, "force": 50, "collide": true,
                     "break_force": 900, "break_torque": 800, "drag": 2 },
          "joints": { "closer": { "type": "spring", "to": 2, "length": 2, "stiffness": 9, "damping": 1, "to_anchor": [0, 1, 0] } } },
        { "name": "post", BALL, "position": [1, 0, 0] }
    ] }"#;
    let door = named(&scene(text).world(), "door");
    assert_eq!(door.kind, BodyKind::Dynamic);
    let (post, zero) = (ObjectId::new(2), door.joint.as_ref().unwrap().zero.unwrap());
    assert_eq!(zero.position, -Vec3::X);
    let hinge = Joint::hinge().to(post).anchor(Vec3::X).axis(vec3!(0, 0, 2)).limits(fx!(-10), fx!(100)).zero(zero);
    let driven = hinge.motor(Motor::target(fx!(45)).spring(fx!(3), fx!(4))).force(fx!(50));
    assert_eq!(door.joint, Some(driven.collide(true).break_force(fx!(900)).break_torque(fx!(800)).drag(fx!(2))));
    let spring = Joint::spring().to(post).length(fx!(2)).stiffness(fx!(9)).damping(fx!(1)).to_anchor(Vec3::Y);
    assert_eq!(door.joints["closer"], spring.zero(zero));
}

#[test]
fn a_script_file_is_found_beside_the_scene_with_its_line_ends_made_plain() {
    file("scripted/lua/door.lua", "a = 1\r\nb = 2\r");
    let text = format!(r#"{{ "objects": [{{ "name": "it", {BALL}, "script": {{ "file": "lua\\door.lua" }} }}] }}"#);
    let scene = Scene::load(file("scripted/scene.json", text)).unwrap();
    assert_eq!(named(&scene.world(), "it").script.as_deref(), Some("a = 1\nb = 2\n"));
}

#[test]
fn likely_mistakes_load_with_a_warning() {
    let cases = [
        (r#""joint": { "type": "hinge", "axis": [0, 0, 0] }"#, "points up"),
        (r#""rotation": [0, 1, 0, 90]"#, "far from length 1"),
        (r#""velocity": [1, 0, 0]"#, "static"),
        (r#""mass": 5"#, "static"),
        (r#""vehicle": { "wheels": [{}] }"#, "static"),
        (r#""vehicle": { "wheels": [{}] }, "kinematic": true"#, "only a dynamic"),
        (r#""dynamic": true, "controls": { "torque": 5 }"#, "without a `vehicle`"),
        (r#""dynamic": true, "vehicle": { "wheels": [{}] }, "controls": { "jump": 5 }"#, "without a `character`"),
    ];
    for (keys, word) in cases {
        let scene = scene(&format!(r#"{{ "objects": [{{ BALL, {keys} }}] }}"#));
        assert!(matches!(scene.warnings(), [only] if only.reason().contains(word)), "{keys}: {:?}", scene.warnings());
    }
    assert_eq!(scene(r#"{ "objects": [{ BALL, "mass": 5, "dynamic": true }] }"#).warnings(), []);
}

#[test]
fn a_characters_mass_is_no_mistake() {
    let walker = r#"{ "shape": { "type": "capsule", "radius": 0.3, "height": 1.8 }, "mass": 70, "character": {} }"#;
    assert!(scene(&format!(r#"{{ "objects": [{walker}] }}"#)).warnings().is_empty());
}
