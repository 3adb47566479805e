//! Shapes under node trees that scale, shear and mirror.

use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use lockjoint_sim::{Geometry, Object, Shape, fx, scene, vec3};
use serde_json::{Value, json};

use crate::file::*;

#[test]
fn every_corner_lands_where_the_product_of_the_matrices_puts_it() {
    let turns = [turn(DVec3::new(1.0, 2.0, 3.0), 40.0), turn(DVec3::new(-2.0, 1.0, 0.5), 110.0)];
    for outer in [[2.0, 2.0, 2.0], [1.0, 3.0, 0.5], [1.0, -3.0, 0.5], [-1.0, -1.0, 2.0], [-1.0, -1.0, -1.0]] {
        let inner =
            DMat4::from_scale_rotation_translation([1.5, 1.0, 0.7].into(), DQuat::from_array(turns[1]), DVec3::Y);
        let whole =
            DMat4::from_scale_rotation_translation(outer.into(), DQuat::from_array(turns[0]), DVec3::X * 5.0) * inner;
        let nodes = json!([
            { "children": [1], "scale": outer, "rotation": turns[0], "translation": [5, 0, 0] },
            { "name": "it", "mesh": 0, "matrix": inner.to_cols_array() },
        ]);
        let world = File::new(nodes).mesh(&block([0.0; 3], [1.0, 2.0, 3.0])).world();
        let it = named(&world, "it");
        let Geometry::Mesh(mesh) = it.shape().geometry() else { panic!("no mesh") };
        let at = |index: u32| float(it.pose().transform(mesh.vertices()[index as usize]));
        for corner in block([0.0; 3], [1.0, 2.0, 3.0]).as_flattened() {
            let wanted = whole.transform_point3(corner.map(f64::from).into());
            assert!((0..8).any(|index| at(index).distance(wanted) < 1e-4), "{outer:?}");
        }
        // It is positive only if the triangles face out.
        let volume = mesh.triangles().iter().map(|&[a, b, c]| at(a).dot(at(b).cross(at(c))) / 6.0).sum();
        assert_near(volume, 6.0 * whole.determinant().abs(), 1e-3);
    }
}

#[test]
fn a_ball_rests_on_a_floor_that_is_mirrored_or_flattened() {
    for scale in [[-1, 1, 1], [1, 1, -1], [1, 0, 1]] {
        let mut world = File::new(json!([{ "mesh": 0, "scale": scale }])).mesh(&square(2.0)).world();
        let ball = world.spawn(Object::new(Shape::sphere(fx!(0.5))).dynamic().at(vec3!(0, 1, 0))).unwrap();
        assert_at(stepped(world, 60).object(ball).unwrap().position(), [0.0, 0.5, 0.0], 0.005);
    }
}

#[test]
fn instances_are_stored_once_however_they_are_turned_and_rounded() {
    let node = |at: u32| {
        let scale = DVec3::new(if at.is_multiple_of(2) { 1.5 } else { -1.5 }, 2.0, 1.0);
        let rotation = DQuat::from_array(turn(DVec3::new(1.0, at.into(), 2.0), f64::from(at) * 37.0));
        let matrix = DMat4::from(DAffine3::from_scale_rotation_translation(scale, rotation, DVec3::X * f64::from(at)));
        json!({ "mesh": 0, "matrix": matrix.to_cols_array().map(|value| value as f32) })
    };
    let world = File::new((0..40).map(node).collect()).mesh(&block([0.0; 3], [1.0, 2.0, 3.0])).world();
    assert_eq!(world.len(), 40);
    // One, and its mirror image.
    assert_eq!(scene::to_json(&world).matches("\"vertices\"").count(), 2);
}

#[test]
fn gpu_instances_each_get_an_object() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1, "SCALE": 2 } } });
    let mut file = File::new(json!([{ "mesh": 0, "translation": [0, 1, 0], "extensions": instancing }])).mesh(&cube());
    file.points(&[[3.0, 0.0, 0.0], [6.0, 0.0, 0.0]]);
    file.points(&[[1.0; 3], [1.0, 4.0, 1.0]]);
    let world = file.world();
    assert_eq!(
        [0.1, 3.1, 6.1].map(|x| height(&world, x, 0.2).map(|y| (y * 10.0).round())),
        [None, Some(15.0), Some(30.0)]
    );
}

fn solid(shape: Value, scale: [f64; 3]) -> File {
    let physics = khr(json!({ "motion": {}, "collider": { "geometry": { "shape": 0 } } }));
    File::new(json!([{ "name": "it", "scale": scale, "extensions": physics }])).khr_shapes(json!([shape]))
}

#[test]
fn a_primitive_stays_one_where_its_scale_allows() {
    let round = json!({ "height": 2, "radiusTop": 0.5, "radiusBottom": 0.5 });
    for (shape, scale, wanted) in [
        (json!({ "type": "box", "box": { "size": [1, 1, 2] } }), [1.0, -2.0, 3.0], Shape::cuboid(vec3!(1, 2, 6))),
        (json!({ "type": "sphere" }), [-3.0; 3], Shape::sphere(fx!(1.5))),
        (json!({ "type": "capsule", "capsule": round }), [2.0; 3], Shape::capsule(fx!(1), fx!(6))),
        (json!({ "type": "cylinder", "cylinder": round }), [2.0, 5.0, 2.0], Shape::cylinder(fx!(1), fx!(10))),
    ] {
        assert_eq!(named(&solid(shape, scale).world(), "it").shape(), &wanted);
    }
}

#[test]
fn an_ellipsoid_and_a_cone_become_hulls_of_about_their_volume() {
    let cone = json!({ "type": "cylinder", "cylinder": { "height": 3, "radiusTop": 0, "radiusBottom": 1 } });
    for (shape, scale, volume, centre) in
        [(json!({ "type": "sphere" }), [2.0, 4.0, 6.0], 8.0 * PI, 0.0), (cone, [1.0; 3], PI, -0.75)]
    {
        let level = solid(shape, scale).level();
        assert_warns(&level, &["\"it\"", "hull"]);
        assert_near(named(&level.world, "it").mass().to_f64() / 1000.0, volume, 0.03 * volume);
        assert_at(named(&level.world, "it").centre_of_mass(), [0.0, centre, 0.0], 1e-4);
    }
}

#[test]
fn a_capsules_height_is_read_as_each_draft_means_it() {
    let nodes = json!([{ "name": "it", "extensions": omi(json!({ "collider": { "shape": 0 } })) }]);
    for shape in [
        json!({ "type": "capsule", "height": 3, "radius": 1 }),
        json!({ "type": "capsule", "capsule": { "height": 3, "radius": 1 } }),
        json!({ "type": "capsule", "capsule": { "height": 1, "radiusTop": 1, "radiusBottom": 1 } }),
    ] {
        let world = File::new(nodes.clone()).omi_shapes(json!([shape])).world();
        assert_eq!(named(&world, "it").shape(), &Shape::capsule(fx!(1), fx!(3)));
    }
}

#[test]
fn a_plane_has_its_size_and_holds_a_ball() {
    let nodes = json!([{ "extensions": khr(json!({ "collider": { "geometry": { "shape": 0 } } })) }]);
    let plane = |plane| File::new(nodes.clone()).khr_shapes(json!([{ "type": "plane", "plane": plane }]));
    let world = plane(json!({ "sizeX": 4, "sizeZ": 2 })).world();
    assert_eq!([(1.9, 0.9), (2.1, 0.0), (0.0, 1.1)].map(|(x, z)| height(&world, x, z).is_some()), [true, false, false]);

    let mut level = plane(json!({})).level();
    assert_warns(&level, &["10 km"]);
    let ball = level.world.spawn(Object::new(Shape::sphere(fx!(0.5))).dynamic().at(vec3!(900, 1, 7))).unwrap();
    assert_at(stepped(level.world, 60).object(ball).unwrap().position(), [900.0, 0.5, 7.0], 0.005);
}

#[test]
fn both_drafts_of_a_mesh_collider_give_one_shape() {
    let collider = |geometry| khr(json!({ "collider": { "geometry": geometry } }));
    let [low, high] = [block([0.0; 3], [1.0; 3]), block([2.0, 0.0, 0.0], [3.0, 2.0, 1.0])];
    for (convex, gap) in [(false, None), (true, Some(17.0))] {
        let by_mesh = json!([{ "name": "it", "extensions": collider(json!({ "mesh": 0, "convexHull": convex })) }]);
        let by_mesh = File::new(by_mesh).mesh(&[low.clone(), high.clone()].concat()).world();
        let by_node = json!([
            { "name": "it", "extensions": collider(json!({ "node": 1, "convexHull": convex })) },
            { "mesh": 0, "children": [2] },
            { "mesh": 0, "translation": [2, 0, 0], "scale": [1, 2, 1] },
        ]);
        assert_eq!(scene::to_json(&File::new(by_node).mesh(&low).world()), scene::to_json(&by_mesh));
        assert_eq!(height(&by_mesh, 1.4, 0.5).map(|y| (y * 10.0).round()), gap);
    }
}
