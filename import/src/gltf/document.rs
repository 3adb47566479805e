//! The JSON of a glTF file, as it is written. No index in it has been checked.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::physics::{Collider, Dialect, Library, NodeJoint, NodePhysics, Whole};
use crate::diagnostic::{self, Diagnostic, Reason};

pub type Others = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub asset: Asset,
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Named>,
    pub animations: Vec<Named>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    pub extensions: Extensions,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
}

impl Document {
    pub fn node(&self, index: usize) -> diagnostic::Node {
        diagnostic::Node { index, name: self.nodes[index].name.clone() }
    }

    pub fn about(&self, node: usize, reason: impl ToString) -> Diagnostic {
        Diagnostic { node: Some(self.node(node)), reason: reason.to_string() }
    }
}

pub fn item<'a, T>(list: &'a [T], Whole(index): Whole, what: &str) -> Reason<&'a T> {
    list.get(index).ok_or_else(|| format!("there is no {what} {index}: the file has {}", list.len()))
}

#[derive(Default, Deserialize)]
pub struct Asset {
    pub version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extensions {
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub khr_bodies: Library,
    #[serde(rename = "KHR_implicit_shapes")]
    pub khr_shapes: Library,
    #[serde(rename = "OMI_physics_body")]
    pub omi_bodies: Library,
    #[serde(rename = "OMI_physics_shape")]
    pub omi_shapes: Library,
    #[serde(rename = "OMI_physics_joint")]
    pub omi_joints: Library,
}

impl Extensions {
    pub fn bodies(&self, dialect: Dialect) -> &Library {
        if dialect == Dialect::Khr { &self.khr_bodies } else { &self.omi_bodies }
    }

    pub fn shapes(&self, dialect: Dialect) -> &Library {
        if dialect == Dialect::Khr { &self.khr_shapes } else { &self.omi_shapes }
    }

    pub fn joints(&self, dialect: Dialect) -> &Library {
        if dialect == Dialect::Khr { &self.khr_bodies } else { &self.omi_joints }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub name: Option<String>,
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub camera: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
    pub extras: Extras,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub khr: Option<Box<NodePhysics>>,
    #[serde(rename = "OMI_physics_body")]
    pub omi_body: Option<Box<NodePhysics>>,
    /// Where the first draft put a collider.
    #[serde(rename = "OMI_physics_shape")]
    pub omi_shape: Option<Box<Collider>>,
    #[serde(rename = "OMI_physics_joint")]
    pub omi_joint: Option<Box<NodeJoint>>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(flatten)]
    pub others: Others,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: BTreeMap<String, Whole>,
}

/// What Blender calls custom properties, and Godot metadata. It may hold anything.
#[derive(Default, Deserialize)]
pub struct Extras(Option<Box<RawValue>>);

impl Extras {
    /// None, unless it is an object.
    pub fn entries(&self) -> BTreeMap<String, &RawValue> {
        self.0.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn numbers<const N: usize>(&self, keys: [&str; N]) -> Reason<[Option<f64>; N]> {
        let (map, mut numbers) = (self.entries(), [None; N]);
        for (number, key) in numbers.iter_mut().zip(keys) {
            if let Some(raw) = map.get(key) {
                let value = raw.get().trim_matches('"').parse().ok().filter(|value: &f64| value.is_finite());
                *number = Some(value.ok_or_else(|| format!("the custom property `{key}` must be a number"))?);
            }
        }
        Ok(numbers)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: Option<String>,
    pub extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
    pub extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    pub material: Option<Whole>,
    pub extensions: Others,
}

#[derive(Default, Deserialize)]
pub struct Attributes {
    #[serde(rename = "POSITION")]
    pub position: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
    #[serde(default)]
    pub extensions: Others,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Whole,
}
