//! Writes small glTF files, and reads what became of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;
use lockjoint_import::{Diagnostic, Importer, Level};
use lockjoint_sim::{Filter, Fx, ObjectRef, Vec3, World, fx};
use serde_json::{Value, json};

pub const G: f64 = 9.81;
pub type Triangle = [[f32; 3]; 3];

pub struct File {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl File {
    /// It has no scene, so each node without a parent is a root.
    pub fn new(nodes: Value) -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "nodes": nodes }), bytes: Vec::new() }
    }

    /// Sets what is at a path such as `extensions/KHR_implicit_shapes/shapes`.
    pub fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.json, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        }) = value;
        self
    }

    pub fn khr_shapes(self, shapes: Value) -> Self {
        self.with("extensions/KHR_implicit_shapes/shapes", shapes)
    }

    pub fn omi_shapes(self, shapes: Value) -> Self {
        self.with("extensions/OMI_physics_shape/shapes", shapes)
    }

    pub fn push(&mut self, list: &str, value: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.bytes.len();
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }))
    }

    pub fn points(&mut self, points: &[[f32; 3]]) -> usize {
        let view = self.view(&floats(points.as_flattened()));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "type": "VEC3", "count": points.len() }),
        )
    }

    pub fn mesh(mut self, triangles: &[Triangle]) -> Self {
        let positions = self.points(triangles.as_flattened());
        self.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": positions } }] }));
        self
    }

    pub fn text(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{ "byteLength": self.bytes.len(), "uri": uri }]);
        }
        serde_json::to_vec(&json).unwrap()
    }

    pub fn embedded(&self) -> Vec<u8> {
        self.text(Some(&format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.bytes))))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None);
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| u32::try_from(value).unwrap().to_le_bytes();
        let (total, lengths) = (word(28 + json.len() + self.bytes.len()), [json.len(), self.bytes.len()].map(word));
        [&b"glTF"[..], &word(2), &total, &lengths[0], b"JSON", &json, &lengths[1], b"BIN\0", &self.bytes].concat()
    }

    #[track_caller]
    pub fn level(&self) -> Level {
        read(&self.glb()).unwrap()
    }

    /// Of a level that gives no warning.
    #[track_caller]
    pub fn world(&self) -> World {
        let level = self.level();
        assert_eq!(level.warnings, []);
        level.world
    }

    #[track_caller]
    pub fn refusal(&self) -> String {
        read(&self.glb()).unwrap_err().to_string()
    }
}

pub fn read(bytes: &[u8]) -> Result<Level, Diagnostic> {
    Importer::default().read(bytes, |_, _| Err(std::io::ErrorKind::NotFound.into()))
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Level at height 0, and facing up.
pub fn square(half: f32) -> [Triangle; 2] {
    let [a, b, c, d] = [[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]];
    [[a, b, c], [a, c, d]]
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Vec<Triangle> {
    let corner = |at: usize| std::array::from_fn(|axis| if at >> axis & 1 == 0 { min[axis] } else { max[axis] });
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

pub fn cube() -> Vec<Triangle> {
    block([-0.5; 3], [0.5; 3])
}

pub fn khr(physics: Value) -> Value {
    json!({ "KHR_physics_rigid_bodies": physics })
}

pub fn omi(physics: Value) -> Value {
    json!({ "OMI_physics_body": physics })
}

pub fn turn(axis: DVec3, degrees: f64) -> [f64; 4] {
    glam::DQuat::from_axis_angle(axis.normalize(), degrees.to_radians()).to_array()
}

pub fn stepped(mut world: World, ticks: u32) -> World {
    (0..ticks).for_each(|_| world.step());
    world
}

#[track_caller]
pub fn named<'a>(world: &'a World, name: &'a str) -> ObjectRef<'a> {
    world.named(name).next().expect(name)
}

pub fn float(vector: Vec3) -> DVec3 {
    vector.to_array().map(Fx::to_f64).into()
}

pub fn fixed(vector: DVec3) -> Vec3 {
    Vec3::from_array(vector.to_array().map(Fx::from_f64))
}

/// Of the topmost surface over a point.
pub fn height(world: &World, x: f64, z: f64) -> Option<f64> {
    let hit = world.cast_ray(fixed(DVec3::new(x, 50.0, z)), -Vec3::Y, fx!(100), Filter::default());
    hit.map(|hit| hit.point.y.to_f64())
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "got {got}, wanted {wanted} within {within}");
}

#[track_caller]
pub fn assert_at(got: Vec3, wanted: impl Into<DVec3>, within: f64) {
    let wanted = wanted.into();
    assert!(float(got).distance(wanted) <= within, "got {got:?}, wanted {wanted} within {within}");
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

#[track_caller]
pub fn assert_warns(level: &Level, parts: &[&str]) {
    let says_all = |warning: &Diagnostic| parts.iter().all(|part| warning.to_string().contains(part));
    assert!(level.warnings.iter().any(says_all), "no warning has {parts:?}: {:?}", level.warnings);
}
