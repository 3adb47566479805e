//! Levels as Blender's own exporter writes them: meshes, names and custom properties.

use lockjoint_import::Importer;
use lockjoint_sim::{BodyKind, Geometry, World, fx};
use serde_json::json;

use crate::file::*;

fn names(world: &World) -> Vec<&str> {
    world.objects().filter_map(|object| object.name()).collect()
}

#[test]
fn each_suffix_gives_its_kind_of_object() {
    let given =
        ["a-col", "b-convcol", "c-colonly", "d-convcolonly", "e-rigid.001", "f-navmesh", "g-noimp", "h-wheel", "i"];
    let level = File::new(given.iter().map(|name| json!({ "name": name, "mesh": 0 })).collect()).mesh(&cube()).level();
    let kinds = level
        .world
        .objects()
        .map(|it| (matches!(it.shape().geometry(), Geometry::Hull(_)), it.kind() == BodyKind::Dynamic));
    assert_eq!(names(&level.world), ["a", "b", "c", "d", "e.001", "i"]);
    assert_eq!(
        Vec::from_iter(kinds),
        [(false, false), (true, false), (false, false), (true, false), (true, true), (false, false)]
    );
    assert_warns(&level, &["g-noimp", "left out"]);
    assert_warns(&level, &["h-wheel", "not imported"]);
    assert_warns(&level, &["\"i\"", "--marked-only"]);
}

#[test]
fn a_mesh_that_has_a_collider_in_its_place_is_only_drawn() {
    let file = File::new(json!([
        { "name": "tree", "mesh": 0, "scale": [1, 8, 1], "children": [1] },
        { "name": "trunk-convcolonly", "mesh": 0, "scale": [1, 0.5, 1] },
        { "name": "wall", "mesh": 0, "translation": [5, 0, 0], "children": [3] },
        { "name": "StaticBody3D", "children": [4, 5], "extensions": omi(json!({ "motion": { "type": "static" } })) },
        { "extensions": omi(json!({ "collider": { "shape": 0 } })) },
        { "name": "ivy", "mesh": 0 },
    ]));
    let level = file.mesh(&cube()).omi_shapes(json!([{ "type": "box" }])).level();
    assert_eq!(names(&level.world), ["trunk", "StaticBody3D"]);
    assert_eq!(Vec::from_iter(level.visuals.iter().map(|node| node.index)), [0, 2, 5]);
    assert_near(height(&level.world, 0.1, 0.2).unwrap(), 2.0, 1e-6);
}

#[test]
fn marked_only_leaves_plain_meshes_out_and_names_them() {
    let file =
        File::new(json!([{ "name": "floor", "mesh": 1 }, { "name": "grass", "mesh": 0 }])).mesh(&cube()).mesh(&cube());
    let file = file.with("meshes/1/name", json!("Plane-col"));
    let level = Importer::default().marked_only(true).read(&file.glb(), |_, _| unreachable!()).unwrap();
    assert_eq!((names(&level.world), level.visuals[0].index), (vec!["floor"], 1));
    assert_eq!(names(&file.world()), ["floor", "grass"]);
}

#[test]
fn a_rigid_node_takes_in_the_meshes_under_it() {
    let nodes = json!([{ "name": "pair-rigid", "mesh": 0, "children": [1] }, { "mesh": 0, "translation": [3, 0, 0], "scale": [1, 2, 1] }]);
    let world = File::new(nodes).mesh(&cube()).world();
    assert_at(named(&world, "pair").centre_of_mass(), [2.0, 0.0, 0.0], 1e-5);
    assert_eq!(world.len(), 1);
}

#[test]
fn custom_properties_set_mass_and_bounce() {
    let file = File::new(json!([
        { "mesh": 1, "extras": { "restitution": 0.5, "note": [1] } },
        { "name": "crate-rigid", "mesh": 0, "translation": [0, 2.5, 0], "extras": { "mass": "20" } },
    ]));
    let world = stepped(file.mesh(&cube()).mesh(&square(3.0)).world(), 57);
    assert_eq!(named(&world, "crate").mass(), fx!(20));
    // It falls 2 m in 0.64 s, and takes half as long to rise by a quarter of that.
    assert_near(named(&world, "crate").position().y.to_f64(), 1.0, 0.03);
}
