//! Each shape, each set of an object's lasting properties, and each text of a game's, once, as JSON.

use std::collections::HashMap;

use lockjoint_sim::scene::{joint_to_json, properties_to_json, shape_to_json};
use lockjoint_sim::{BodyKind, Fx, Geometry, Object, Shape, Value};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;
use twox_hash::XxHash3_128;

use super::{json, terrain};

#[derive(Default, Serialize)]
pub struct Catalogue {
    shapes: Vec<Box<RawValue>>,
    definitions: Vec<Box<RawValue>>,
    texts: Vec<String>,
    #[serde(skip)]
    text_places: HashMap<u128, usize>,
    #[serde(skip)]
    shape_places: HashMap<Shape, usize>,
    #[serde(skip)]
    definition_places: HashMap<u128, usize>,
    /// What it adds to the page.
    #[serde(skip)]
    pub bytes: usize,
}

impl Catalogue {
    /// The place of a shape.
    pub fn shape(&mut self, shape: &Shape) -> usize {
        *self
            .shape_places
            .entry(shape.clone())
            .or_insert_with(|| keep(&mut self.shapes, shape_json(shape), &mut self.bytes))
    }

    /// The place of everything about an object but its motion.
    pub fn definition(&mut self, object: &Object, mass: Option<Fx>) -> usize {
        let shape = self.shape(&object.shape);
        let named = object.joints.iter().map(|(name, joint)| (format!("joints.{name}"), joint));
        let joints = object.joint.iter().map(|joint| ("joint".into(), joint)).chain(named);
        let text = json!({
            "name": object.name,
            "shape": shape,
            "kind": format!("{:?}", object.kind).to_lowercase(),
            "sensor": object.sensor,
            // As text, because JavaScript would round the numbers that the page lists.
            "joints": Vec::from_iter(joints.map(|(path, joint)| [path, joint_to_json(joint)])),
            "rows": rows(object, mass),
        })
        .to_string();
        *self
            .definition_places
            .entry(XxHash3_128::oneshot(text.as_bytes()))
            .or_insert_with(|| keep(&mut self.definitions, text, &mut self.bytes))
    }

    /// The place of a text.
    pub fn text(&mut self, text: &str) -> usize {
        *self.text_places.entry(XxHash3_128::oneshot(text.as_bytes())).or_insert_with(|| {
            self.bytes += json::size(&text) + 1;
            self.texts.push(text.into());
            self.texts.len() - 1
        })
    }
}

fn keep(list: &mut Vec<Box<RawValue>>, text: String, bytes: &mut usize) -> usize {
    let value = RawValue::from_string(text).unwrap_or_default();
    *bytes += json::size(&value) + 1;
    list.push(value);
    list.len() - 1
}

/// As in a scene file, but a hull has its faces.
fn shape_json(shape: &Shape) -> String {
    match shape.geometry() {
        Geometry::Hull(hull) => {
            let vertices = Vec::from_iter(hull.vertices().iter().map(|point| point.to_array().map(|at| at.to_f64())));
            json!({ "type": "hull", "vertices": vertices, "polygons": Vec::from_iter(hull.polygons()) }).to_string()
        }
        Geometry::Compound(compound) => {
            let parts = compound.parts().iter().map(|(part, pose)| {
                let (position, q) = (pose.position.to_array(), pose.rotation);
                let (shape, rotation) = (shape_json(part), [q.x, q.y, q.z, q.w]);
                format!(r#"{{"shape":{shape},"position":{position:?},"rotation":{rotation:?}}}"#)
            });
            format!(r#"{{"type":"compound","parts":[{}]}}"#, Vec::from_iter(parts).join(","))
        }
        _ => shape_to_json(terrain::thinned(shape).as_ref().unwrap_or(shape)),
    }
}

/// Keys as in a scene file. Those at their defaults are left out.
fn rows(object: &Object, mass: Option<Fx>) -> Vec<[String; 2]> {
    let mut rows = Vec::new();
    rows.extend(mass.filter(|_| object.kind == BodyKind::Dynamic).map(|mass| ["mass".into(), mass.to_string()]));
    // The panel has these in other ways.
    let is_row =
        |key: &str| !["name", "position", "rotation", "velocity", "angular_velocity", "mass", "script"].contains(&key);
    rows.extend(properties_to_json(object).filter(|(key, _)| is_row(key)).map(|(key, value)| [key.into(), value]));
    rows.extend(object.data.iter().map(|(key, value)| [format!("data.{key}"), shown(value)]));
    rows.extend(object.script.iter().map(|source| ["script".into(), source.clone()]));
    rows
}

pub fn shown(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Vector(vector) => format!("{:?}", vector.to_array()),
        Value::Text(text) => format!("\"{text}\""),
        other => format!("{other:?}"),
    }
}
