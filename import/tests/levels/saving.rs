//! One level, saved in many ways, gives one scene.

use std::fs;

use lockjoint_import::{Importer, Level};
use lockjoint_sim::scene;
use serde_json::{Value, json};

use crate::file::*;

/// A tent of three triangles, which can be written as a strip and as a fan.
const POINTS: [[f32; 3]; 5] = [[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [2.0, 3.0, 0.0], [4.0, 0.0, 4.0], [4.0, 0.0, 0.0]];

fn plain() -> File {
    let triangles = [[0, 1, 2], [2, 1, 3], [2, 3, 4]].map(|corners| corners.map(|at| POINTS[at]));
    File::new(json!([{ "name": "tent", "mesh": 0 }])).mesh(&triangles)
}

#[track_caller]
fn assert_same(level: Level) {
    assert_eq!(level.warnings, []);
    assert_eq!(scene::to_json(&level.world), scene::to_json(&plain().world()));
    assert_near(height(&level.world, 2.0, 2.0).unwrap(), 1.5, 1e-6);
}

/// `positions` writes [`POINTS`], and returns their accessor.
fn indexed(mode: u8, indices: &[u8], positions: impl FnOnce(&mut File) -> Value) -> File {
    let mut file = File::new(json!([{ "name": "tent", "mesh": 0 }]));
    let mut positions = positions(&mut file);
    (positions["type"], positions["count"]) = (json!("VEC3"), json!(5));
    let view = file.view(&Vec::from_iter(indices.iter().flat_map(|&index| [index, 0])));
    let indices = json!({ "bufferView": view, "componentType": 5123, "type": "SCALAR", "count": indices.len() });
    let primitive = json!({ "attributes": { "POSITION": 0.0 }, "indices": 1, "mode": mode });
    file.with("accessors", json!([positions, indices])).with("meshes", json!([{ "primitives": [primitive] }]))
}

fn packed(file: &mut File) -> Value {
    json!({ "bufferView": file.view(&floats(POINTS.as_flattened())), "componentType": 5126 })
}

#[test]
fn lists_strips_and_fans_agree() {
    assert_same(indexed(4, &[4, 2, 3, 1, 2, 0, 3, 2, 1], packed).level());
    assert_same(indexed(5, &[0, 1, 2, 3, 4], packed).level());
    assert_same(indexed(5, &[0, 1, 2, 2, 1, 1, 1, 3, 2, 4], packed).level());
    assert_same(indexed(6, &[2, 0, 1, 3, 4], packed).level());
}

#[test]
fn strided_quantised_and_sparse_accessors_agree() {
    let strided = |file: &mut File| {
        let view = file.view(&floats(&Vec::from_iter(POINTS.iter().flat_map(|&[x, y, z]| [9.0, 9.0, x, y, z]))));
        file.json["bufferViews"][view]["byteStride"] = json!(20);
        json!({ "bufferView": view, "byteOffset": 8, "componentType": 5126 })
    };
    let quantised = |file: &mut File| json!({ "bufferView": file.view(POINTS.map(|point| point.map(|part| part as u8)).as_flattened()), "componentType": 5121 });
    let sparse = |file: &mut File, mut accessor: Value, places: &[u8]| {
        let values = Vec::from_iter(places.iter().flat_map(|&at| POINTS[usize::from(at)]));
        let indices = json!({ "bufferView": file.view(places), "componentType": 5121 });
        accessor["sparse"] = json!({ "count": places.len(), "indices": indices, "values": { "bufferView": file.view(&floats(&values)) } });
        accessor
    };
    let over_zeros = |file: &mut File| sparse(file, json!({ "componentType": 5126 }), &[1, 2, 3, 4]);
    let over_others = |file: &mut File| {
        let accessor = packed(file);
        file.bytes[24..36].fill(7);
        sparse(file, accessor, &[2])
    };
    for positions in [&strided as &dyn Fn(&mut File) -> Value, &quantised, &over_zeros, &over_others] {
        assert_same(indexed(5, &[0, 1, 2, 3, 4], positions).level());
    }
}

#[test]
fn a_normalised_accessor_counts_from_minus_one_to_one() {
    let file = indexed(5, &[0, 1, 2, 3, 4], |file| {
        let bytes = POINTS.as_flattened().iter().flat_map(|part| ((part / -4.0 * 32767.0) as i16).to_le_bytes());
        json!({ "bufferView": file.view(&Vec::from_iter(bytes)), "componentType": 5122, "normalized": true })
    });
    assert_near(height(&file.with("nodes/0/scale", json!([-4, -4, -4])).world(), 2.0, 2.0).unwrap(), 1.5, 1e-3);
}

#[test]
fn embedded_external_and_binary_files_agree() {
    let (file, folder) = (plain(), tempfile::tempdir().unwrap());
    assert_same(read(&file.embedded()).unwrap());
    assert_same(read(&["\u{feff}".as_bytes(), &file.embedded(), b"\r\n"].concat()).unwrap());

    let (level, buffer) = (folder.path().join("level.gltf"), folder.path().join("my data/Tür 1+1%.bin"));
    fs::create_dir(buffer.parent().unwrap()).unwrap();
    fs::write(&buffer, &file.bytes).unwrap();
    for uri in ["my%20data/T%C3%BCr%201%2B1%25.bin", "my data/Tür 1+1%.bin", ".\\my data\\..\\my data\\Tür 1+1%.bin"]
    {
        fs::write(&level, file.text(Some(uri))).unwrap();
        let loaded = Importer::default().load(&level).unwrap();
        assert_eq!(loaded.files, [&level, &buffer].map(|path| path.canonicalize().unwrap()));
        assert_same(loaded);
    }
}

#[test]
fn what_only_a_renderer_needs_may_be_missing() {
    let file = plain()
        .with("images", json!([{ "uri": "gone.png" }]))
        .with("extensionsRequired", json!(["KHR_texture_basisu", "KHR_lights_punctual"]))
        .with("buffers", json!([{ "byteLength": 108 }, { "byteLength": 4, "uri": "gone.bin" }]));
    assert_same(file.level());
}
