//! The JSON of the physics extensions. Khronos's and OMI's are near enough to share these types, and so are their drafts.

use serde::{Deserialize, Deserializer};

/// Whose extension it is, where their defaults differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Khr,
    Omi,
}

/// An index or a count. glTF lets it be written as `3.0`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        match f64::from(value as u32) == value {
            true => Ok(Self(value as usize)),
            false => Err(format!("{value:?} is not a whole number from 0 to {}", u32::MAX)),
        }
    }
}

/// OMI writes −1 for none.
fn index<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Whole>, D::Error> {
    let value = Option::<f64>::deserialize(deserializer)?.filter(|&value| value != -1.0);
    value.map(Whole::try_from).transpose().map_err(serde::de::Error::custom)
}

/// The lists that an extension keeps at the top of the file.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Library {
    pub shapes: Vec<Shape>,
    pub physics_materials: Vec<Material>,
    pub collision_filters: Vec<Filter>,
    pub physics_joints: Vec<JointSettings>,
    /// The limits of OMI's first draft.
    pub constraints: Vec<Limit>,
}

#[derive(Deserialize)]
pub struct Shape {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "box", alias = "sphere", alias = "capsule", alias = "cylinder", alias = "plane")]
    #[serde(alias = "convex", alias = "trimesh")]
    pub nested: Option<Box<Dimensions>>,
    /// OMI's first draft has them beside the type.
    #[serde(flatten)]
    pub flat: Box<Dimensions>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Dimensions {
    pub size: Option<[f64; 3]>,
    pub radius: Option<f64>,
    pub radius_top: Option<f64>,
    pub radius_bottom: Option<f64>,
    pub height: Option<f64>,
    pub size_x: Option<f64>,
    pub size_z: Option<f64>,
    pub double_sided: bool,
    #[serde(deserialize_with = "index")]
    pub mesh: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub name: Option<String>,
    pub static_friction: Option<f64>,
    pub dynamic_friction: Option<f64>,
    pub restitution: f64,
    pub friction_combine: Option<String>,
    pub restitution_combine: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub collision_systems: Vec<String>,
    pub collide_with_systems: Option<Vec<String>>,
    pub not_collide_with_systems: Vec<String>,
}

#[derive(Deserialize)]
pub struct NodePhysics {
    pub motion: Option<Motion>,
    pub collider: Option<Collider>,
    pub trigger: Option<Collider>,
    pub joint: Option<NodeJoint>,
    /// OMI's first draft has the motion here, if it has a type.
    #[serde(flatten)]
    pub flat: Motion,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Motion {
    #[serde(rename = "type")]
    pub kind: Option<MotionType>,
    pub is_kinematic: bool,
    pub mass: Option<f64>,
    pub center_of_mass: Option<[f64; 3]>,
    pub inertia_diagonal: Option<[f64; 3]>,
    pub inertia_orientation: Option<[f64; 4]>,
    pub inertia_tensor: Option<[f64; 9]>,
    pub linear_velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    pub gravity_factor: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MotionType {
    Static,
    #[serde(alias = "character", alias = "animatable")]
    Kinematic,
    #[serde(alias = "rigid", alias = "vehicle")]
    Dynamic,
    Trigger,
}

/// Or a trigger.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Collider {
    #[serde(deserialize_with = "index")]
    pub shape: Option<Whole>,
    pub geometry: Option<Geometry>,
    #[serde(deserialize_with = "index")]
    pub physics_material: Option<Whole>,
    #[serde(deserialize_with = "index")]
    pub collision_filter: Option<Whole>,
    /// The members of a compound trigger.
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Geometry {
    pub shape: Option<Whole>,
    pub mesh: Option<Whole>,
    /// The draft before `mesh`.
    pub node: Option<Whole>,
    pub convex_hull: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeJoint {
    pub connected_node: Option<Whole>,
    pub joint: Option<Whole>,
    pub enable_collision: bool,
    /// These three are OMI's first draft.
    pub node_a: Option<Whole>,
    pub node_b: Option<Whole>,
    pub constraints: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct JointSettings {
    pub limits: Vec<Limit>,
    pub drives: Vec<Drive>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limit {
    pub linear_axes: Vec<Whole>,
    pub angular_axes: Vec<Whole>,
    #[serde(alias = "lowerLimit")]
    pub min: Option<f64>,
    #[serde(alias = "upperLimit")]
    pub max: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drive {
    #[serde(rename = "type")]
    pub kind: DriveType,
    pub mode: Option<DriveMode>,
    pub axis: Whole,
    pub max_force: Option<f64>,
    pub position_target: Option<f64>,
    pub velocity_target: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DriveType {
    Linear,
    Angular,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DriveMode {
    Force,
    Acceleration,
}
