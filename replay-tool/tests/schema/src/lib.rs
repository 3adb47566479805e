//! The JSON Schema says what the scene reader does. Both are given sample scenes that hold every key, changed in every
//! small way, and must agree.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use jsonschema::Validator;
use lockjoint_sim::scene::{self, Diagnostic, Scene};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Words of the reader's rules that look at several values at once, or at another object or file. The schema leaves them
/// to the reader.
const BEYOND_THE_SCHEMA: &[&str] = &[
    // A vector's length, or a distance.
    "must be at most 400 m/s",
    "must be at most 20,000 degrees",
    "must be at most 10,000 m/s²",
    "must be within ±1e9 m",
    "must be within 20 km of the joint",
    "a quaternion cannot be all zeros",
    "`one_way` must not be zero",
    // Geometry.
    "a shape's size must be at most",
    "a shape's points must be within",
    "a dynamic body's size",
    "at least twice its radius",
    "a hull must have volume",
    "at least one triangle with area",
    "uses vertex",
    "heights, but the first has",
    "a heightfield's points must be at least",
    // Two keys together.
    "must not be above `max`",
    "both `dynamic` and `kinematic`",
    "its body cannot be dynamic",
    "must be a capsule for a character",
    "there is no material",
    "needs the index of a material for each",
    // Other objects, and what an event does to them.
    "no object has the id",
    "no object is named",
    "no shape is named",
    "`shape` needs a map in braces, { ... }, not the text",
    "several objects are named",
    "is the object itself",
    "has no such joint",
    "joint has no `motor`",
    "must be a number, except on a ball",
    // Other files.
    "there is no file",
    "the file has no faces",
    "is not a Lua file",
    "is not an OBJ file",
];

struct Schema(Value, Validator);

impl Schema {
    fn admits(&self, scene: &Value) -> bool {
        self.1.is_valid(scene)
    }
}

fn schema() -> Schema {
    let rules = serde_json::from_str(&scene::schema()).unwrap();
    let validator = jsonschema::validator_for(&rules).unwrap();
    Schema(rules, validator)
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

/// A folder with the files that the samples name.
fn desk() -> TempDir {
    let desk = TempDir::new().unwrap();
    for name in ["door.lua", "yard.obj"] {
        fs::copy(in_repository("fixtures/scenes").join(name), desk.path().join(name)).unwrap();
    }
    desk
}

fn samples() -> Vec<Value> {
    serde_json::from_str(include_str!("samples.json")).unwrap()
}

fn read(desk: &TempDir, scene: &Value) -> Result<Scene, Diagnostic> {
    let text = scene.to_string();
    if !text.contains(r#""file""#) {
        return text.parse();
    }
    let path = desk.path().join("scene.json");
    fs::write(&path, text).unwrap();
    Scene::load(path)
}

/// Every value within `value`, itself among them, with its JSON pointer.
fn places(value: &Value) -> Vec<(String, &Value)> {
    let entries = value.as_object().into_iter().flatten().map(|(key, item)| (key.clone(), item));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let inner = entries
        .chain(items)
        .flat_map(|(step, item)| places(item).into_iter().map(move |(rest, found)| (format!("/{step}{rest}"), found)));
    [(String::new(), value)].into_iter().chain(inner).collect()
}

/// Every key of every map within `value`, with each value that it has.
fn entries(value: &Value) -> BTreeMap<(String, String), &Value> {
    let all = places(value).into_iter().filter_map(|(_, found)| found.as_object()).flatten();
    all.map(|(key, item)| ((key.clone(), item.to_string()), item)).collect()
}

fn changed(scene: &Value, pointer: &str, change: impl FnOnce(&mut Value)) -> Value {
    let mut scene = scene.clone();
    change(scene.pointer_mut(pointer).unwrap());
    scene
}

/// `changes` gives the scenes to try for one place in a sample.
fn assert_agreed(schema: &Schema, changes: impl Fn(&Value, &str, &Value) -> Vec<Value>) {
    let (desk, mut disputes, mut verdicts) = (desk(), BTreeMap::new(), BTreeSet::new());
    for sample in samples() {
        for (pointer, found) in places(&sample) {
            for scene in changes(&sample, &pointer, found) {
                let (admitted, refusal) = (schema.admits(&scene), read(&desk, &scene).err());
                let dispute = match refusal.as_ref().map(Diagnostic::reason) {
                    None if !admitted => format!("only the schema refuses a change at {pointer}"),
                    Some(reason) if admitted && !BEYOND_THE_SCHEMA.iter().any(|rule| reason.contains(rule)) => {
                        reason.into()
                    }
                    _ => {
                        verdicts.insert(admitted);
                        continue;
                    }
                };
                disputes.insert(dispute, scene.pointer(&pointer).map(Value::to_string));
            }
        }
    }
    assert!(disputes.is_empty() && verdicts.len() == 2, "{disputes:#?}");
}

#[test]
fn the_samples_hold_every_key_and_type_of_the_reader_and_of_the_schema() {
    let (desk, schema, all) = (desk(), schema(), Value::from(samples()));
    let types = entries(&all).into_iter().filter(|((key, _), _)| key == "type").filter_map(|(_, name)| name.as_str());
    let keys = entries(&all).into_keys().map(|(key, _)| key).filter(|key| key != "own");
    let sampled: BTreeSet<String> = keys.chain(types.map(String::from)).collect();

    // The reader lists its choices when it is given something that is like none of them.
    let mut known = BTreeSet::new();
    for sample in samples() {
        assert!(schema.admits(&sample) && read(&desk, &sample).is_ok(), "{sample}");
        for (pointer, _) in places(&sample).into_iter().filter(|(_, found)| found.is_object()) {
            for key in ["qqqqqq", "type"] {
                let refusal = read(&desk, &changed(&sample, &pointer, |map| map[key] = json!("qqqqqq"))).err();
                let choices = refusal.as_ref().and_then(|refusal| refusal.help()?.strip_prefix("the choices are "));
                known.extend(choices.into_iter().flat_map(|choices| choices.split(", ")).map(String::from));
            }
        }
    }
    assert_eq!(known, sampled);

    let maps = places(&schema.0).into_iter().filter_map(|(_, found)| found.get("properties")?.as_object());
    let types =
        ["shape", "joint"].map(|name| schema.0["$defs"][name]["properties"]["type"]["enum"].as_array().unwrap());
    let types = types.into_iter().flatten().map(|name| name.as_str().unwrap().into());
    assert_eq!(maps.flat_map(|map| map.keys().cloned()).chain(types).collect::<BTreeSet<_>>(), sampled);
}

#[test]
fn they_agree_on_which_keys_go_where_and_which_are_required() {
    let all = Value::from(samples());
    let entries = entries(&all);
    assert_agreed(&schema(), |sample, pointer, found| {
        let Some(map) = found.as_object() else { return Vec::new() };
        let removed =
            map.keys().map(|key| changed(sample, pointer, |map| drop(map.as_object_mut().unwrap().remove(key))));
        let added = entries.iter().map(|((key, _), &item)| changed(sample, pointer, |map| map[key] = item.clone()));
        removed.chain(added).collect()
    });
}

#[test]
fn they_agree_on_the_type_and_range_of_every_value() {
    let schema = schema();
    let bounds = entries(&schema.0).into_iter().filter(|((key, _), _)| key.ends_with("imum"));
    // Beyond ±2³¹, only a whole number can be read.
    let bounds = bounds.filter_map(|(_, bound)| bound.as_f64()).filter(|bound| bound.abs() < 2e9);
    let numbers = bounds.flat_map(|bound| [-1.0, -0.00005, 0.0, 0.00005, 1.0].map(|step| json!(bound + step)));
    let others = json!([true, false, "qqqqqq", {}, [], [1], [1, 1], [1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1, 1]]);
    let values: Vec<Value> = numbers.chain(others.as_array().unwrap().iter().cloned()).collect();
    assert_agreed(&schema, |sample, pointer, _| {
        values.iter().map(|value| changed(sample, pointer, |place| *place = value.clone())).collect()
    });
}

#[test]
fn a_default_in_the_schema_is_what_leaving_the_key_out_gives() {
    let (desk, schema) = (desk(), schema());
    let bare = json!({ "world": {}, "objects": [{ "shape": { "type": "sphere", "radius": 1 } }] });
    let hash = |scene: &Value| read(&desk, scene).unwrap().world().hash();
    for (rules, pointer) in [(&schema.0["properties"]["world"], "/world"), (&schema.0["$defs"]["keys"], "/objects/0")] {
        let defaults = rules["properties"].as_object().unwrap().iter();
        let full: Value = defaults.filter_map(|(key, rule)| Some((key, rule.get("default")?.clone()))).collect();
        assert!(full.as_object().unwrap().len() >= 3);
        let extend = |map: &mut Value| map.as_object_mut().unwrap().extend(full.as_object().unwrap().clone());
        assert_eq!(hash(&changed(&bare, pointer, extend)), hash(&bare), "{full}");
    }
}

#[test]
fn the_schema_is_valid_json_schema() {
    jsonschema::meta::validate(&schema().0).unwrap();
}

#[test]
fn every_fixture_fits_the_schema_and_so_does_what_it_saves() {
    let schema = schema();
    let files = fs::read_dir(in_repository("fixtures/scenes")).unwrap().map(|entry| entry.unwrap().path());
    let scenes = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|ending| ending == "json")));
    assert!(scenes.len() > 10);
    for path in scenes.into_iter().chain([in_repository("replay-tool/assets/playground.json")]) {
        let mut world = Scene::load(&path).unwrap().world();
        for _ in 0..30 {
            world.step();
        }
        for text in [fs::read_to_string(&path).unwrap(), scene::to_json(&world)] {
            let plain: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let written = serde_json::from_str(&plain).unwrap();
            schema.1.validate(&written).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
    }
}
