//! What Blender, Godot and their users write that no schema leads one to expect.

use lockjoint_import::Level;
use lockjoint_sim::fx;
use serde_json::json;

use crate::file::*;

fn warnings(level: &Level) -> Vec<String> {
    level.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn shapes_that_godot_could_not_write_are_named_and_the_rest_is_imported() {
    let file = File::new(json!([
        { "name": "Zone", "children": [1], "extensions": omi(json!({ "trigger": { "nodes": [1.0] } })) },
        { "name": "Bounds", "extensions": omi(json!({ "trigger": null })) },
        { "name": "Floor", "extensions": omi(json!({ "collider": { "shape": 0 } })) },
        { "name": "Hills", "extensions": omi(json!({ "collider": { "shape": 1 } })) },
    ]));
    let level = file.omi_shapes(json!([{ "type": "box" }, { "type": "", "": {} }])).level();
    assert_eq!((level.world.len(), height(&level.world, 0.1, 0.2)), (1, Some(0.5)));
    assert_warns(&level, &["\"Bounds\"", "no shape"]);
    assert_warns(&level, &["\"Zone\"", "left out"]);
    assert_warns(&level, &["\"Hills\"", "height map"]);
}

#[test]
fn a_collider_under_a_rigid_empty_takes_the_place_of_the_meshes_beside_it() {
    let file = File::new(json!([
        { "name": "Cart-rigid", "children": [1, 2] },
        { "name": "Look", "mesh": 0, "scale": [2, 2, 2] },
        { "name": "Hull-convcolonly", "mesh": 0 },
    ]));
    let level = file.mesh(&cube()).level();
    assert_near(named(&level.world, "Cart").mass().to_f64(), 1000.0, 0.01);
    assert_eq!(Vec::from_iter(level.visuals.iter().map(|node| node.index)), [1]);
}

#[test]
fn a_plain_mesh_beside_a_static_collider_is_said_to_be_solid() {
    let floor = khr(json!({ "collider": { "geometry": { "mesh": 0 } } }));
    let file = File::new(json!([{ "name": "Floor", "mesh": 0, "extensions": floor }, { "name": "Fern", "mesh": 0 }]));
    assert_warns(&file.mesh(&cube()).level(), &["\"Fern\"", "--marked-only"]);
}

#[test]
fn a_custom_property_that_has_no_effect_is_named() {
    let file = File::new(json!([
        { "name": "Group", "children": [1], "extras": { "friction": 0.1, "colour": "red" } },
        { "name": "Crate-rigid", "mesh": 0, "children": [2], "extras": { "mass": 5, "Restitution": 1 } },
        { "name": "Lid", "mesh": 0, "extras": { "mass": 2, "friction": 0.2 } },
    ]));
    let level = (file.mesh(&cube()).with("meshes/0/extras", json!({ "friction": 0.3 })))
        .with("meshes/0/primitives/0/material", json!(0))
        .with("materials", json!([{ "extras": { "mass": 9, "restitution": 0.5 } }]))
        .level();
    assert_eq!(named(&level.world, "Crate").mass(), fx!(5));
    assert_eq!(
        warnings(&level),
        [
            "node \"Group\": its custom property `friction` is left out, because it is neither a body nor a collider",
            "node \"Crate-rigid\": its custom property `Restitution` is left out, because its name must be in lower case",
            "node \"Crate-rigid\": its mesh's custom property `friction` is left out, because it belongs on the object",
            "node \"Crate-rigid\": its material's custom property `mass` is left out, because it belongs on the object",
            "node \"Lid\": its custom property `mass` is left out, because it is not a solid body itself",
        ]
    );
}

#[test]
fn a_decal_on_a_dynamic_body_is_left_out_and_a_sheet_alone_is_refused() {
    let file = |nodes| File::new(nodes).mesh(&cube()).mesh(&square(2.0));
    let level =
        file(json!([{ "name": "Crate-rigid", "mesh": 0, "children": [1] }, { "name": "Decal", "mesh": 1 }])).level();
    assert_near(named(&level.world, "Crate").mass().to_f64(), 1000.0, 0.01);
    assert_eq!((level.world.len(), height(&level.world, 1.5, 0.2)), (1, None));
    assert_warns(&level, &["\"Decal\"", "left out", "flat"]);
    assert_says(&file(json!([{ "name": "Paper-rigid", "mesh": 1 }])).refusal(), &["\"Paper-rigid\"", "flat"]);
}

#[test]
fn a_closed_mesh_that_faces_inward_is_named_and_a_mirrored_or_open_one_is_not() {
    let inward = Vec::from_iter(cube().into_iter().map(|[a, b, c]| [a, c, b]));
    let file = File::new(json!([
        { "name": "Flipped", "mesh": 0 },
        { "name": "Room", "mesh": 1 },
        { "name": "Mirrored", "mesh": 2, "scale": [-1, 1, 1] },
    ]));
    let level = file.mesh(&inward).mesh(&inward[2..]).mesh(&cube()).level();
    assert_eq!(
        warnings(&level),
        ["node \"Flipped\": its mesh is closed and faces inward, so it is solid only from within"]
    );
}

#[test]
fn the_instances_of_a_rigid_node_are_said_to_be_one_body() {
    let mut file = File::new(json!([{ "name": "Crates-rigid", "mesh": 0 }])).mesh(&cube());
    let places = file.points(&[[0.0; 3], [3.0, 0.0, 0.0]]);
    let level = file.with("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", json!(places)).level();
    assert_at(named(&level.world, "Crates").centre_of_mass(), [1.5, 0.0, 0.0], 1e-5);
    assert_warns(&level, &["\"Crates-rigid\"", "one body"]);
}

#[test]
fn a_moment_that_godot_leaves_at_zero_is_the_shapes_own() {
    let motion = json!({ "type": "dynamic", "mass": 12, "inertiaDiagonal": [0, 40, 0] });
    let physics = omi(json!({ "motion": motion, "collider": { "shape": 0 } }));
    let file = File::new(json!([{ "name": "Door", "rotation": turn(glam::DVec3::ONE, 50.0), "extensions": physics }]));
    let world = file.omi_shapes(json!([{ "type": "box", "box": { "size": [1, 2, 3] } }])).world();
    // A box has m(b² + c²)/12.
    assert_at(named(&world, "Door").to_object().inertia.unwrap(), [13.0, 40.0, 5.0], 0.01);
}
