//! `lockjoint import`. What a level becomes is tested in its own crate.

use serde_json::json;

use crate::desk::{Desk, assert_near, assert_no_command, named, number};

/// A floor of one triangle, in `floor.bin`, and a ball above it.
fn desk(ball: &str, shape: u32) -> Desk {
    let desk = Desk::new();
    let corners = [-9.0_f32, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0];
    desk.write("art/floor.bin", corners.map(f32::to_le_bytes).as_flattened());
    let physics = json!({ "motion": { "mass": 3 }, "collider": { "geometry": { "shape": shape } } });
    let level = json!({
        "asset": { "version": "2.0" },
        "nodes": [
            { "name": "floor", "mesh": 0 },
            { "name": ball, "translation": [0, 2, 0], "extensions": { "KHR_physics_rigid_bodies": physics, "X_glow": {} } },
            { "name": ball, "camera": 0 },
        ],
        "extensions": { "KHR_implicit_shapes": { "shapes": [{ "type": "sphere" }] } },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "floor.bin", "byteLength": 36 }],
    });
    desk.write("art/level.gltf", level.to_string());
    desk
}

#[test]
fn an_imported_level_runs() {
    let desk = desk("ball", 0);
    let report = desk.json("import art/level.gltf --out level.json");
    assert_eq!([&report["objects"], &report["dynamic"], &report["joints"]], [2, 1, 0]);
    assert_eq!((&report["warnings"][0]["name"], &report["visuals"][0]["node"]), (&json!("ball"), &json!(2)));
    let height = || number(&named(&desk.json("run level.json --ticks 60"), "ball")["position"][1]);
    assert_near(height(), 0.5, 0.005);

    assert!(desk.ok("import art/level.gltf --out level.json --marked-only").out.contains("\"floor\""));
    assert_near(height(), 2.0 - 9.81 / 2.0, 0.05);
}

#[test]
fn a_bad_or_empty_level_writes_nothing() {
    let desk = desk("ball", 4);
    desk.write("empty.gltf", r#"{ "asset": { "version": "2.0" } }"#);
    let before = (desk.list("."), desk.read("drift.json"));
    for out in ["new.json", "drift.json"] {
        let said = desk.exits(2, &format!("import art/level.gltf --out {out}"));
        assert!(said.err.contains("level.gltf: node \"ball\": there is no shape 4"), "{}", said.err);
        desk.exits(2, &format!("import empty.gltf --out {out}"));
    }
    assert_eq!((desk.list("."), desk.read("drift.json")), before);
}

#[test]
fn a_level_with_nothing_solid_is_refused_with_what_it_only_draws() {
    let desk = Desk::new();
    desk.write("lit.gltf", r#"{ "asset": { "version": "2.0" }, "nodes": [{ "name": "eye", "camera": 0 }] }"#);
    let said = desk.exits(2, "import lit.gltf --out level.json");
    assert!(said.err.lines().any(|line| line.starts_with(" note: ") && line.contains("eye")), "{}", said.err);
}

#[test]
fn it_replaces_neither_what_it_read_nor_a_file_of_another_kind() {
    let desk = desk("ball", 0);
    for out in ["art/level.gltf", "art/floor.bin", "door.lua"] {
        let before = desk.read(out);
        desk.exits(2, &format!("import art/level.gltf --out {out}"));
        assert_eq!(desk.read(out), before);
    }
}

#[test]
fn a_nodes_name_stays_text() {
    for (shape, code) in [(0, 0), (4, 2)] {
        let desk = desk("\u{1b}[2J\n::error::##[error]", shape);
        for flag in ["", "--json"] {
            let said = desk.exits(code, &format!("import art/level.gltf --out level.json {flag}"));
            assert!(said.err.contains("::error::"), "{}", said.err);
            assert_no_command(&(said.out + &said.err));
        }
    }
}
