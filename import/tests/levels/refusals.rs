//! Bad files. Each gets its cause, and the node's name where there is one.

use std::fs;

use lockjoint_import::Importer;
use serde_json::{Value, json};

use crate::file::*;

fn good() -> File {
    let collider = json!({ "geometry": { "mesh": 0 }, "physicsMaterial": 0, "collisionFilter": 0 });
    let physics = khr(
        json!({ "motion": { "mass": 2, "centerOfMass": [0, 0, 0], "inertiaDiagonal": [1, 1, 1] }, "collider": collider, "joint": { "connectedNode": 0, "joint": 0 } }),
    );
    let joint = json!({ "limits": [{ "linearAxes": [0], "min": 0, "max": 1 }], "drives": [{ "type": "angular", "axis": 1, "damping": 1, "mode": "acceleration" }] });
    let library =
        json!({ "physicsMaterials": [{ "restitution": 0 }], "collisionFilters": [{}], "physicsJoints": [joint] });
    let nodes = json!([{ "name": "root", "children": [1] }, { "name": "it", "scale": [1, 1, 1], "rotation": [0, 0, 0, 1], "extensions": physics }]);
    File::new(nodes).mesh(&cube()).with("extensions/KHR_physics_rigid_bodies", library)
}

#[test]
fn a_fault_is_told_with_its_node() {
    good().level();
    let (node, library) = ("nodes/1/extensions/KHR_physics_rigid_bodies", "extensions/KHR_physics_rigid_bodies");
    for (path, value, cause) in [
        ("nodes/1/translation".into(), json!([0, "up", 0]), "nodes[1].translation[1]"),
        ("nodes/1/translation".into(), json!([0, 2e9, 0]), "`position`"),
        ("nodes/1/rotation".into(), json!([0, 0, 0, 0]), "rotation"),
        ("nodes/1/scale".into(), json!([1, 1e300, 1]), "too large"),
        ("nodes/1/scale".into(), json!([1, 500, 1]), "100 m"),
        ("nodes/1/scale".into(), json!([1, 0, 1]), "flat"),
        ("nodes/1/children".into(), json!([7]), "no node 7"),
        ("nodes/1/extras".into(), json!({ "mass": "heavy" }), "`mass`"),
        ("meshes/0/primitives/0/material".into(), json!(0), "no material 0"),
        ("nodes/0/children".into(), json!([1, 1]), "one parent"),
        (format!("{node}/motion/mass"), json!(-1), "`mass`"),
        (format!("{node}/collider/geometry"), json!({ "shape": 3 }), "no shape 3"),
        (format!("{node}/collider/physicsMaterial"), json!(1), "no physics material 1"),
        (format!("{node}/joint/connectedNode"), json!(2), "no node 2"),
        (format!("{node}/trigger"), json!({ "nodes": [0] }), "no trigger under it"),
        (format!("{library}/physicsJoints/0/limits/0/linearAxes"), json!([3]), "0, 1 and 2"),
        (format!("{library}/physicsJoints/0/limits/0/min"), json!(2), "above its `max`"),
        (format!("{library}/collisionFilters/0/collisionSystems"), (0..32).map(|at| at.to_string()).collect(), "31"),
        ("accessors/0/count".into(), json!(39), "do not fit"),
        ("accessors/0/count".into(), json!(35), "whole triangles"),
        ("accessors/0/count".into(), json!(4_000_000_000_u32), "at most 4000000 triangles"),
        ("accessors/0/type".into(), json!("VEC2"), "VEC3"),
        ("bufferViews/0/byteStride".into(), json!(4), "stride"),
        ("bufferViews/0/byteOffset".into(), json!(4), "past the end"),
        ("buffers".into(), json!([{ "byteLength": 999 }]), "432 of its 999"),
        ("buffers".into(), json!([{ "byteLength": 2_000_000_000, "uri": "a.bin" }]), "1 GiB"),
        ("meshes/0/primitives/0/extensions".into(), json!({ "KHR_draco_mesh_compression": {} }), "Draco"),
    ] {
        assert_says(&good().with(&path, value).refusal(), &["node \"it\": ", cause]);
    }
    let mut file = good();
    file.bytes[4..8].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_says(&file.refusal(), &["\"it\"", "finite"]);
}

#[test]
fn a_file_of_another_kind_is_told_what_it_is() {
    for (bytes, cause) in [
        (&b"v 0 0 0"[..], "not a `.gltf`"),
        (br#"{ "objects": [] }"#, "not a glTF"),
        (br#"{ "asset": { "version": "1.0" } }"#, "only 2"),
        (br#"{ "asset": { "version": "2.0" }, "extensionsRequired": ["X_portal"] }"#, "X_portal"),
        (br#"{ "asset": "#, "line 1"),
        (b"\xff\xfe{\0", "UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ] {
        assert_says(&read(bytes).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn a_cycle_is_named_by_a_node_within_it() {
    let nodes =
        json!([{ "name": "leaf" }, { "name": "ring", "children": [2] }, { "name": "ring", "children": [1, 0] }]);
    assert_says(&File::new(nodes).refusal(), &["\"ring\"", "cycle"]);
    assert_says(&File::new(json!([{ "children": [0] }])).refusal(), &["node 0", "cycle"]);
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let links = (1..=30_000).map(|child| json!({ "children": [child], "translation": [0, 0.001, 0] }));
    let world = File::new(links.chain([json!({ "mesh": 0 })]).collect()).mesh(&square(1.0)).world();
    assert_near(height(&world, 0.1, 0.2).unwrap(), 30.0, 1e-6);
}

#[test]
fn a_small_file_that_asks_for_much_work_is_refused_before_any_buffer_is_read() {
    let scaled = File::new((1..100).map(|scale| json!({ "mesh": 0, "scale": [scale, 1, 1] })).collect()).mesh(&cube());
    let collider = khr(json!({ "collider": { "geometry": { "node": 0 } } }));
    let root = json!({ "children": Vec::from_iter(1..=500) });
    let shared = [root].into_iter().chain((0..500).map(|_| json!({ "mesh": 0, "extensions": collider })));
    let many = |count| {
        format!(r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{}{{}}] }}"#, "{},".repeat(count)).into_bytes()
    };
    for (bytes, limit) in [
        (scaled.with("accessors/0/count", json!(300_000)).text(Some("a.bin")), "4000000 triangles"),
        (File::new(shared.collect()).mesh(&cube()).text(Some("a.bin")), "200000 colliders"),
        (many(200_000), "200000 nodes"),
        (many(2_000_000), "2000000 objects"),
    ] {
        let refusal = Importer::default().read(&bytes, |_, _| panic!("a buffer was read")).unwrap_err();
        assert_says(&refusal.reason, &[limit]);
    }
}

#[test]
fn no_buffer_is_read_from_outside_the_levels_folder() {
    let (file, top) = (good(), tempfile::tempdir().unwrap());
    let (folder, outside) = (top.path().join("level"), top.path().join("outside.bin"));
    fs::create_dir(&folder).unwrap();
    fs::write(&outside, &file.bytes).unwrap();
    let load = |uri: &str| {
        fs::write(folder.join("level.gltf"), file.text(Some(uri))).unwrap();
        Importer::default().load(folder.join("level.gltf")).map_err(|error| error.to_string())
    };
    let absolute = outside.to_str().unwrap();
    for uri in
        ["../outside.bin", "%2e%2e%2foutside.bin", "a\\..\\..\\outside.bin", absolute, &format!("file://{absolute}")]
    {
        assert_says(&load(uri).unwrap_err(), &["\"it\"", "own folder"]);
    }
    assert_says(&load(".").unwrap_err(), &["regular file"]);
    #[cfg(unix)]
    {
        fs::write(folder.join("inside.bin"), &file.bytes).unwrap();
        for (target, link) in [("../outside.bin", "out.bin"), ("..", "up"), ("inside.bin", "in.bin")] {
            std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        }
        assert_says(&load("out.bin").unwrap_err(), &["link leads out"]);
        assert_says(&load("up/outside.bin").unwrap_err(), &["link leads out"]);
        load("in.bin").unwrap();
    }
}

#[test]
fn a_name_cannot_steer_a_terminal() {
    let refusal = File::new(json!([{ "name": "a\u{1b}[2J\nb", "mesh": 0 }])).refusal();
    assert_says(&refusal, &[r#""a\u{1b}[2J\nb""#]);
}

#[test]
fn no_cut_and_no_odd_value_panics() {
    fn paths(value: &Value, path: String) -> Vec<String> {
        let below: Vec<_> = match value {
            Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), value)).collect(),
            Value::Array(list) => list.iter().enumerate().map(|(at, value)| (at.to_string(), value)).collect(),
            _ => Vec::new(),
        };
        below.into_iter().flat_map(|(key, value)| paths(value, format!("{path}/{key}"))).chain([path.clone()]).collect()
    }

    let whole = good().glb();
    assert!((0..whole.len()).all(|length| read(&whole[..length]).is_err()));
    for path in paths(&good().json, String::new()).iter().filter_map(|path| path.strip_prefix('/')) {
        for value in [
            json!(0),
            json!(1),
            json!(-1),
            json!(1e-300),
            json!(1e30),
            json!(u32::MAX),
            json!([]),
            json!({}),
            Value::Null,
        ] {
            if let Ok(level) = read(&good().with(path, value).glb()) {
                lockjoint_sim::scene::try_to_json(&stepped(level.world, 1)).expect(path);
            }
        }
    }
}
