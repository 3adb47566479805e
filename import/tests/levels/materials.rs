//! Materials by triangle and by part.

use lockjoint_sim::{Filter, Fx, Object, Shape, Vec3, World, fx, vec3};
use serde_json::json;

use crate::file::*;

/// The name and friction of what is under a point of the X axis.
fn material(world: &World, x: f64) -> (Option<&str>, Option<Fx>) {
    let hit = world.cast_ray(fixed([x, 9.0, 0.3].into()), -Vec3::Y, fx!(20), Filter::default()).unwrap();
    world.hit_material(&hit).map(|it| (it.name.as_deref(), it.friction)).unwrap()
}

#[test]
fn one_track_has_ice_and_mud() {
    let mut file = File::new(json!([{ "mesh": 0, "extras": { "friction": 2 } }]));
    let [ice, mud] =
        [0.0, 10.0].map(|x| file.points(square(5.0).map(|it| it.map(|[a, y, z]| [a + x, y, z])).as_flattened()));
    let primitive = |positions, material| json!({ "attributes": { "POSITION": positions }, "material": material });
    let mut world = file
        .with("meshes", json!([{ "primitives": [primitive(mud, 0), primitive(ice, 1)] }]))
        .with("materials", json!([{ "name": "mud" }, { "name": "ice", "extras": { "friction": 0 } }]))
        .world();
    assert_eq!([0.0, 10.0].map(|x| material(&world, x)), [(Some("ice"), Some(fx!(0))), (Some("mud"), None)]);

    // The mud has the node's friction, which mixes with the puck's to 1.
    let puck =
        Object::new(Shape::cuboid(vec3!(0.2, 0.02, 0.2))).dynamic().at(vec3!(0, 0.01, 0)).velocity(vec3!(8, 0, 0));
    let puck = world.spawn(puck).unwrap();
    assert_near(stepped(world, 120).object(puck).unwrap().position().x.to_f64(), 5.0 + 64.0 / (2.0 * G), 0.2);
}

#[test]
fn each_collider_of_a_body_keeps_its_material() {
    let part = |x: i32, material| {
        let collider = json!({ "geometry": { "shape": 0 }, "physicsMaterial": material });
        json!({ "translation": [x, 0, 0], "extensions": khr(json!({ "collider": collider })) })
    };
    let body = json!({ "children": [1, 2], "extensions": khr(json!({ "motion": {} })) });
    let materials = json!([{ "name": "steel", "dynamicFriction": 0.25 }, { "name": "rubber", "dynamicFriction": 1 }]);
    let world = File::new(json!([body, part(0, 1), part(2, 0)]))
        .khr_shapes(json!([{ "type": "box" }]))
        .with("extensions/KHR_physics_rigid_bodies/physicsMaterials", materials)
        .world();
    assert_eq!(
        [0.0, 2.0].map(|x| material(&world, x)),
        [(Some("rubber"), Some(fx!(1))), (Some("steel"), Some(fx!(0.25)))]
    );
}

#[test]
fn a_hull_takes_the_material_of_its_mesh() {
    let world = (File::new(json!([{ "name": "it-rigid", "mesh": 0 }])).mesh(&cube()))
        .with("meshes/0/primitives/0/material", json!(0))
        .with("materials", json!([{ "extras": { "restitution": 0.75 } }]))
        .world();
    assert_eq!(named(&world, "it").to_object().restitution, fx!(0.75));
}
