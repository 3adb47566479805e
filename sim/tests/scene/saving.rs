//! A world's properties written as a scene, and read again.

use lockjoint_sim::scene::{Scene, to_json, try_to_json};
use lockjoint_sim::{Object, ObjectId, Pose, Shape, Spawner, Vec3, World, fx};

use crate::{played, scene};

pub const EVERYTHING: &str = r#"{
  "world": { "tick_rate": 50, "gravity": [0.1, -3, 0] },
  "objects": [
    { "name": "a \"quoted\"\n\u0007 näme", "shape": { "type": "box", "size": [9, 1, 9] }, "position": [0, -3, 0], "friction": 0.9 },
    { BALL, "dynamic": true, "position": [2, -1, 0], "controls": { "torque": 9, "steer": -4 },
      "vehicle": { "wheels": [{}, { "position": [1, -0.4, 1], "radius": 0.2, "grip": 2, "driven": true, "steers": true }] } },
    { "name": "lift", BALL, "kinematic": true, "position": [20, 0, 0], "velocity": [0, 0.3, 0], "layers": 2, "mask": 5 },
    { "name": "mill", BALL, "rotation": [10, 20, 30], "data": { "n": 0.1, "v": [1, 2, 3], "t": "7", "b": false },
      "joint": { "type": "hinge", "axis": [1, 2, 3], "max": 720, "motor": { "speed": 225 }, "force": 1e6 } },
    { "shape": { "type": "capsule", "radius": 0.1, "height": 1 }, "position": [21, 0, 0], "density": 300, "script": "x = 1\n",
      "joint": { "type": "ball", "to": "lift", "swing": 40, "min": -5, "motor": { "target": [5, 0, 9], "stiffness": 2, "damping": 1 } },
      "joints": { "stay": { "type": "spring", "length": 2, "stiffness": 4, "damping": 1, "to_anchor": [21, 2, 0], "collide": false } } },
    { BALL, "position": [-9, 0, 0], "mass": 3, "restitution": 0.2, "linear_damping": 1, "angular_damping": 2, "gravity_scale": 0.5,
      "collide": false, "can_sleep": false, "joint": { "type": "ball", "motor": { "speed": [0, 9, 0] }, "break_force": 1e5, "break_torque": 1e5, "drag": 0.5 } }
  ],
  "events": [{ "tick": 3, "spawn": { BALL, "position": [3, 0, 3], "joint": { "type": "slider", "motor": { "target": 0.5 } } } }]
}"#;

fn objects(world: &World) -> Vec<(ObjectId, Object)> {
    world.objects().map(|object| (object.id(), object.to_object())).collect()
}

#[test]
fn a_saved_world_loads_with_the_same_properties_bit_for_bit() {
    for ticks in [0, 1, 100] {
        let world = played(&scene(EVERYTHING), ticks);
        let saved = to_json(&world);
        let loaded = scene(&saved).world();
        assert_eq!(objects(&loaded), objects(&world));
        assert_eq!(loaded.settings(), world.settings());
        assert_eq!(to_json(&loaded), saved);
    }
}

#[test]
fn a_players_object_keeps_its_id() {
    let mut world = World::new();
    world.spawn_as(Spawner::player(255), Object::new(Shape::sphere(fx!(1)))).unwrap();
    assert_eq!(objects(&scene(&to_json(&world)).world()), objects(&world));
}

#[test]
fn defaults_are_left_out() {
    insta::assert_snapshot!(to_json(
        &scene(r#"{ "objects": [{ BALL }, { BALL, "mass": 0.1, "dynamic": true }] }"#).world()
    ));
    assert!(scene(&to_json(&World::new())).world().is_empty());
}

#[test]
fn a_shape_that_is_used_again_is_written_once() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let (rock, hull) = (Shape::mesh(corners.to_vec(), vec![[0, 1, 2]]).unwrap(), Shape::hull(&corners).unwrap());
    let pile = |radius| Shape::compound([hull.clone(), Shape::sphere(radius)].map(|part| (part, Pose::IDENTITY)));
    let mut world = World::new();
    for shape in [vec![rock; 700], vec![pile(fx!(1)).unwrap(); 2], vec![pile(fx!(2)).unwrap()]].concat() {
        world.spawn(Object::new(shape)).unwrap();
    }
    let saved = try_to_json(&world).unwrap();
    assert_eq!(["triangles", "points", "parts"].map(|key| saved.matches(key).count()), [1, 1, 2]);
    assert_eq!(scene(&saved).world().hash(), world.hash());
}

#[test]
fn a_named_shape_serves_objects_parts_and_events() {
    let text = r#"{ "objects": [{ "shape": PEA }, { "shape": { "type": "compound", "parts": [{ "shape": PEA }] } }, { BALL }],
        "events": [{ "tick": 0, "object": 3, "set": { "shape": PEA } }, { "tick": 0, "spawn": { "shape": PEA } }],
        "shapes": { "pea": { "type": "sphere", "radius": 0.1 } } }"#;
    let [named, spelled] =
        [r#""pea""#, r#"{ "type": "sphere", "radius": 0.1 }"#].map(|pea| played(&scene(&text.replace("PEA", pea)), 1));
    assert_eq!(named.hash(), spelled.hash());
    let error = text.replace("BALL", crate::BALL).replace("PEA", r#""pee""#).parse::<Scene>().unwrap_err();
    assert_eq!((error.reason(), error.help()), ("no shape is named `pee`", Some("did you mean `pea`?")));
}

#[test]
fn a_world_too_large_for_a_file_is_refused_before_it_is_stored() {
    let mut world = World::new();
    for at in 0..257 {
        world.spawn(Object::new(Shape::sphere(fx!(1))).named(at.to_string()).script("-".repeat(1 << 20))).unwrap();
    }
    assert!(try_to_json(&world).unwrap_err().reason().contains("larger than the limit of 256 MiB"));
    assert_eq!(world.save().try_to_bytes().err(), Some(lockjoint_sim::SnapshotError::TooLarge));
}
