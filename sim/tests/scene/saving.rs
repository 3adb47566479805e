//! A world's properties written as a scene, and read again.

use lockjoint_sim::scene::to_json;
use lockjoint_sim::{Object, ObjectId, Shape, Spawner, World, fx};

use crate::{played, scene};

pub const EVERYTHING: &str = r#"{
  "world": { "tick_rate": 50, "gravity": [0.1, -3, 0] },
  "objects": [
    { "name": "a \"quoted\"\n\u0007 näme", "shape": { "type": "box", "size": [9, 1, 9] }, "position": [0, -3, 0], "friction": 0.9 },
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
